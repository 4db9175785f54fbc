{{- $monitor := .Values.monitor }}
{{- if $monitor.enabled }}
{{- $role := printf "%s-monitor" (include "shm-injector.clusterName" .) -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "shm-injector.monitor.metadata" (dict "root" .) | nindent 2 }}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $role }}
  {{- include "shm-injector.labelsAndAnnotations" (dict "root" . "part" "monitor") | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list]
  # This avoids nodes/proxy, which would also allow running commands in any container.
  - apiGroups: [""]
    resources: [nodes/stats]
    verbs: [get]
  {{- if $monitor.events }}
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  # The monitor reads LimitRanges so that it does not advise a memory limit that would be refused.
  - apiGroups: [""]
    resources: [limitranges]
    verbs: [list]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $role }}
  {{- include "shm-injector.labelsAndAnnotations" (dict "root" . "part" "monitor") | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $role }}
subjects:
  - kind: ServiceAccount
    name: {{ include "shm-injector.monitor.name" . }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
