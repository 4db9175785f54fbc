{{- /*
Once no bound policy takes a Deployment as its parameter, an API server stops watching Deployments,
and does not start again until it is restarted (kubernetes/kubernetes#130887). A fallback policy that
was removed and installed again would then never act. This anchor policy keeps the watch going: it
matches nothing, and Helm never deletes it. Argo CD heeds Helm's annotation when it deletes an
application, but not when it prunes.
*/ -}}
{{- if .Values.fallback.enabled }}
{{- $name := printf "%s-anchor.%s.%s" (include "shm-injector.clusterName" .) .Release.Name .Release.Namespace }}
{{- $metadata := dict "root" . "labels" (dict "app.kubernetes.io/component" "anchor")
  "annotations" (dict "helm.sh/resource-policy" "keep"
    "argocd.argoproj.io/sync-options" "Prune=false" "argocd.argoproj.io/compare-options" "IgnoreExtraneous") -}}
apiVersion: {{ include "shm-injector.fallback.apiVersion" . }}
kind: MutatingAdmissionPolicy
metadata:
  name: {{ $name }}
  {{- include "shm-injector.labelsAndAnnotations" $metadata | nindent 2 }}
spec:
  failurePolicy: Ignore
  reinvocationPolicy: Never
  paramKind:
    apiVersion: apps/v1
    kind: Deployment
  matchConstraints:
    resourceRules:
      - apiGroups: [nothing.shm-injector.io]
        apiVersions: [v1]
        resources: [nothing]
        operations: [CREATE]
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: "[JSONPatch{op: 'test', path: '/kind', value: 'Nothing'}]"
---
apiVersion: {{ include "shm-injector.fallback.apiVersion" . }}
kind: MutatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  {{- include "shm-injector.labelsAndAnnotations" $metadata | nindent 2 }}
spec:
  policyName: {{ $name }}
  paramRef:
    name: {{ include "shm-injector.fullname" . }}
    namespace: {{ .Release.Namespace | quote }}
    parameterNotFoundAction: Allow
{{- end }}
