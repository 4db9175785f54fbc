{{- if .Values.prometheusRule.enabled }}
{{- $ours := printf "{namespace=%q}" .Release.Namespace }}
{{- $failures := `apiserver_admission_webhook_fail_open_count{name=~"((auto|all)[.])?(pods|notebooks)[.]shm-injector[.]io"}` -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "shm-injector.metadata" (dict "root" . "labels" .Values.prometheusRule.labels) | nindent 2 }}
spec:
  groups:
    - name: shm-injector
      rules:
        - alert: ShmInjectorFailingOpen
          # The counter does not exist until the first failure, so increase() alone would miss that one.
          expr: |-
            sum by (name) (
              ({{ $failures }} unless {{ $failures }} offset 10m)
              or increase({{ $failures }}[10m])
            ) > 0
          labels:
            severity: warning
          annotations:
            summary: Calls to shm-injector failed, so pods may have kept a 64 MiB /dev/shm.
            description: Find them with "shm-injector audit -A". The API server logs the cause.
        - alert: ShmInjectorCertificateExpiring
          expr: |-
            min by (certificate) (shm_injector_certificate_expiry_timestamp_seconds{{ $ours }} > 0)
              - time() < {{ .Values.prometheusRule.certificateExpiryDays }} * 86400
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: A certificate of shm-injector is near its expiry and has not been renewed.
            description: The log of the replicas, or whatever issues the certificate, says why.
        - alert: ShmInjectorNoReadyReplica
          expr: absent(shm_injector_ready{{ $ours }} == 1)
          for: 2m
          labels:
            severity: critical
          annotations:
            summary: No replica of shm-injector is ready.
            description: New pods keep a 64 MiB /dev/shm, or are refused under failurePolicy Fail.
        - alert: ShmInjectorSecretMissing
          expr: max(shm_injector_certificate_secret_missing{{ $ours }}) == 1
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: The Secret of shm-injector is gone, so no new replica can become ready.
            description: Run "helm upgrade" to restore it, before the running replicas stop.
        {{- $monitor := .Values.monitor }}
        {{- if $monitor.enabled }}
        - alert: ShmInjectorVolumeNearlyFull
          expr: |-
            max by (namespace, pod, volume) (
              100 * shm_injector_volume_used_bytes / shm_injector_volume_size_bytes
            ) >= {{ $monitor.thresholdPercent }}
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: {{ `The /dev/shm of {{ $labels.namespace }}/{{ $labels.pod }} is {{ printf "%.0f" $value }}% full.` }}
            description: {{ `Run "shm-injector top -n {{ $labels.namespace }}", which suggests a size.` }}
        - alert: ShmInjectorMonitorBlind
          expr: |-
            absent(
              time() - shm_injector_monitor_last_success_timestamp_seconds{{ $ours }}
                < {{ add 300 (mul 2 $monitor.intervalSeconds) }}
            )
            or sum(shm_injector_monitor_nodes{namespace={{ quote .Release.Namespace }}, state="silent"})
              / sum(shm_injector_monitor_nodes{{ $ours }}) > 0.25
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: The monitor of shm-injector has no figures for over a quarter of the nodes.
            description: A full /dev/shm would go unseen there. If the monitor is running, its log says why.
        {{- end }}
{{- end }}
