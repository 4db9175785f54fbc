{{- define "shm-injector.egressRule" -}}
- ports:
    {{- range .ports }}
    - port: {{ . }}
    {{- end }}
  {{- with .to }}
  to:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end -}}

{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $toApiServer := dict "ports" $policy.apiServerPorts "to" $policy.apiServerTo }}
{{- if .Values.hostNetwork.enabled }}
  {{- fail "networkPolicy.enabled has no effect on pods with hostNetwork.enabled: turn one of them off" }}
{{- end -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "shm-injector.metadata" (dict "root" .) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/instance: {{ .Release.Name | quote }}
    matchExpressions:
      - key: app.kubernetes.io/name
        operator: In
        values: [shm-injector, shm-injector-install-check]
  policyTypes: [Ingress, Egress]
  ingress:
    {{- /* By name, so that old and new replicas are both reached while their port changes. */}}
    {{- range $port, $peers := dict "webhook" $policy.webhookFrom "ops" $policy.metricsFrom }}
    - ports:
        - port: {{ $port }}
      {{- with $peers }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
  egress:
    {{- include "shm-injector.egressRule" $toApiServer | nindent 4 }}
{{- $monitor := .Values.monitor }}
{{- if $monitor.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "shm-injector.monitor.metadata" (dict "root" .) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "shm-injector.selectorLabels" (dict "root" . "part" "monitor") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports:
        - port: {{ .Values.ports.ops }}
      {{- with $policy.metricsFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
  egress:
    {{- include "shm-injector.egressRule" $toApiServer | nindent 4 }}
    {{- include "shm-injector.egressRule" (dict "ports" $monitor.kubeletPorts "to" $monitor.kubeletTo) | nindent 4 }}
{{- end }}
{{- end }}
