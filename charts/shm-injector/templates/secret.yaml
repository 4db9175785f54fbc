{{- if eq .Values.certificates.mode "selfManaged" -}}
# The replicas fill this Secret. It has no data key here, so an upgrade leaves what they wrote.
apiVersion: v1
kind: Secret
metadata:
  {{- include "shm-injector.metadata" (dict "root" . "name" (include "shm-injector.secretName" .)) | nindent 2 }}
type: Opaque
{{- end }}
