{{- if .Values.fallback.enabled }}
{{- $levels := include "shm-injector.levels" . | fromJsonArray }}
{{- $namespaces := include "shm-injector.namespaceSelector" (dict "root" . "level" "true") | fromYaml }}
{{- if has "auto" $levels }}
  {{- $atAnyLevel := dict "key" "shm-injector.io/enabled" "operator" "In" "values" $levels }}
  {{- $namespaces = dict "matchExpressions" (append $namespaces.matchExpressions $atAnyLevel) }}
{{- end -}}
apiVersion: {{ include "shm-injector.fallback.apiVersion" . }}
kind: MutatingAdmissionPolicy
metadata:
  {{- include "shm-injector.clusterMetadata" (dict "root" .) | nindent 2 }}
spec:
  failurePolicy: Ignore
  reinvocationPolicy: IfNeeded
  paramKind:
    apiVersion: apps/v1
    kind: Deployment
  matchConstraints:
    matchPolicy: Equivalent
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [CREATE]
        scope: Namespaced
    namespaceSelector:
      {{- toYaml $namespaces | nindent 6 }}
    objectSelector:
      {{- .Values.webhook.objectSelector | default dict | toYaml | nindent 6 }}
  matchConditions:
    - name: shm-injector.io/no-ready-replica
      expression: params.?status.?availableReplicas.orValue(0) == 0
    {{- with .Values.webhook.matchConditions }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  variables:
    {{- include "shm-injector.fallback.variables" . | nindent 4 }}
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          {{- include "shm-injector.fallback.patch" . | nindent 10 }}
---
apiVersion: {{ include "shm-injector.fallback.apiVersion" . }}
kind: MutatingAdmissionPolicyBinding
metadata:
  {{- include "shm-injector.clusterMetadata" (dict "root" .) | nindent 2 }}
spec:
  policyName: {{ include "shm-injector.clusterName" . }}
  paramRef:
    name: {{ include "shm-injector.fullname" . }}
    namespace: {{ .Release.Namespace | quote }}
    parameterNotFoundAction: Allow
{{- end }}
