{{- $dashboard := .Values.grafanaDashboard | default dict }}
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
    {{- .Files.Get "dashboard.json" | trim | nindent 4 }}
{{- end }}
