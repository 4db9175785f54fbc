{{- if include "shm-injector.hasRole" . -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "shm-injector.metadata" (dict "root" .) | nindent 2 }}
rules:
  {{- if eq .Values.certificates.mode "selfManaged" }}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ include "shm-injector.secretName" . }}]
    verbs: [get, list, watch, patch]
  {{- end }}
  {{- if .Values.installCheck.enabled }}
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [{{ include "shm-injector.fullname" . }}]
    verbs: [get]
  {{- end }}
{{- end }}
