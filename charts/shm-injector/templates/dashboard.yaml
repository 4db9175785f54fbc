{{- $dashboard := .Values.grafanaDashboard }}
{{- if $dashboard.enabled -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "shm-injector.metadata" (dict "root" .
    "name" (printf "%s-dashboard" (include "shm-injector.fullname" .))
    "labels" ($dashboard.labels | default (dict "grafana_dashboard" "1"))
    "annotations" $dashboard.annotations) | nindent 2 }}
data:
  shm-injector.json: |
    {{- /* The file holds the default threshold, so that it can also be imported as it is. */}}
    {{- $percent := .Values.monitor.thresholdPercent }}
    {{- .Files.Get "dashboard.json" | trim
      | replace "bool 0.8)" (printf "bool %v)" (divf $percent 100))
      | replace `"value": 0.8}` (printf `"value": %v}` (divf $percent 100))
      | replace "least 80%" (printf "least %v%%" $percent) | nindent 4 }}
{{- end }}
