{{- define "shm-injector.monitor.name" -}}
{{ include "shm-injector.fullname" . | trunc 55 | trimSuffix "-" }}-monitor
{{- end -}}

{{- define "shm-injector.monitor.metadata" -}}
{{ include "shm-injector.metadata" (dict "root" .root "part" "monitor" "name" (include "shm-injector.monitor.name" .root)
  "labels" .labels "annotations" .annotations) }}
{{- end -}}
