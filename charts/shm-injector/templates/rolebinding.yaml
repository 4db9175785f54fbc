{{- if include "shm-injector.hasRole" . -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "shm-injector.metadata" (dict "root" .) | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "shm-injector.fullname" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "shm-injector.fullname" . }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
