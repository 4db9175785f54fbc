apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "shm-injector.clusterMetadata" (dict "root" .) | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "shm-injector.clusterName" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "shm-injector.fullname" . }}
    namespace: {{ .Release.Namespace | quote }}
