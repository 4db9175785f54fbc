{{- /*
NVIDIA's GPU Operator evicts no pod with an emptyDir unless it is told to, and then stalls at its next
driver upgrade. A hook looks at its settings, because "lookup" finds nothing under Argo CD.
It is a Pod and not a Job, since only then does Argo CD show what it printed.
*/ -}}
{{- $apis := .Capabilities.APIVersions }}
{{- if and .Values.installCheck.gpuOperator (or ($apis.Has "nvidia.com/v1/ClusterPolicy") ($apis.Has "nvidia.com/v1alpha1/NVIDIADriver")) }}
{{- $part := "gpu-operator-check" }}
{{- $name := printf "%s-%s" (include "shm-injector.fullname" . | trunc 44 | trimSuffix "-") $part }}
{{- $when := dict "helm.sh/hook" "pre-install,pre-upgrade" }}
{{- $support := dict "root" . "part" $part "name" $name "annotations" (merge (dict "helm.sh/hook-weight" "0"
  "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded,hook-failed") $when) -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "shm-injector.metadata" $support | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  {{- include "shm-injector.labelsAndAnnotations" $support | nindent 2 }}
rules:
  - apiGroups: [nvidia.com]
    resources: [clusterpolicies, nvidiadrivers]
    verbs: [list]
  # The check reads nodes, since its advice has one more step if a driver upgrade has failed on one.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [{{ include "shm-injector.clusterName" . }}]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  {{- include "shm-injector.labelsAndAnnotations" $support | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ .Release.Namespace | quote }}
{{- with .Values.networkPolicy }}
{{- if .enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "shm-injector.metadata" $support | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "shm-injector.selectorLabels" $support | nindent 6 }}
  policyTypes: [Ingress, Egress]
  egress:
    {{- include "shm-injector.egressRule" (dict "ports" .apiServerPorts "to" .apiServerTo) | nindent 4 }}
{{- end }}
{{- end }}
---
apiVersion: v1
kind: Pod
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  {{- /* A failed pod is kept, so that its log can be read. */}}
  {{- include "shm-injector.hookPodLabels" (dict "root" . "part" $part "annotations" (merge (dict "helm.sh/hook-weight" "1"
    "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded") (include "shm-injector.printsLog" . | fromYaml) $when)) | nindent 2 }}
spec:
  # Without a deadline, Argo CD would wait forever for an image that cannot be pulled.
  activeDeadlineSeconds: {{ add .Values.installCheck.timeoutSeconds 50 }}
  {{- include "shm-injector.hookPodSpec" (dict "root" . "account" $name
    "args" (list "preflight" (print "--webhook-configuration=" (include "shm-injector.clusterName" .)))) | nindent 2 }}
{{- end }}
