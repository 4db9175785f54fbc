{{/*
The values under "monitor", as YAML. The defaults are repeated here because an upgrade with
--reuse-values, from a release that had no monitor, leaves out those of values.yaml.
*/}}
{{- define "shm-injector.monitor.values" -}}
{{- $values := dict
  "enabled" false "intervalSeconds" 60 "thresholdPercent" 80 "events" true "volumeNames" list
  "kubeletCaBundle" "" "kubeletInsecureTls" false "kubeletTimeoutSeconds" 10 "concurrency" 64
  "kubeletTo" list "kubeletPorts" (list 10250)
  "resources" (dict "requests" (dict "cpu" "20m" "memory" "32Mi") "limits" (dict "memory" "256Mi")) -}}
{{- range $key, $value := .Values.monitor }}{{ $_ := set $values $key $value }}{{ end -}}
{{- toYaml $values -}}
{{- end -}}

{{- define "shm-injector.monitor.name" -}}
{{ include "shm-injector.fullname" . | trunc 55 | trimSuffix "-" }}-monitor
{{- end -}}

{{/* The name differs from the webhook's, so that nothing that selects the webhook finds these. */}}
{{- define "shm-injector.monitor.selectorLabels" -}}
app.kubernetes.io/name: shm-injector-monitor
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/* As "shm-injector.labelsAndAnnotations", with the monitor's name. */}}
{{- define "shm-injector.monitor.labelsAndAnnotations" -}}
{{- $selector := include "shm-injector.monitor.selectorLabels" .root | fromYaml -}}
{{- include "shm-injector.labelsAndAnnotations" . | fromYaml | merge (dict "labels" $selector) | toYaml -}}
{{- end -}}

{{- define "shm-injector.monitor.metadata" -}}
name: {{ include "shm-injector.monitor.name" .root }}
namespace: {{ .root.Release.Namespace | quote }}
{{ include "shm-injector.monitor.labelsAndAnnotations" . }}
{{- end -}}
