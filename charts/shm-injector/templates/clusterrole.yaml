apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "shm-injector.clusterMetadata" (dict "root" .) | nindent 2 }}
rules:
  # The webhook watches nodes to learn which of them share their GPUs by MPS.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  {{- if eq .Values.certificates.mode "selfManaged" }}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [{{ include "shm-injector.clusterName" . }}]
    verbs: [get, list, watch, patch]
  {{- end }}
