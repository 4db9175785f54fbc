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
      {{- include "shm-injector.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    {{- range $port, $peers := dict "webhook" $policy.webhookFrom "ops" $policy.metricsFrom }}
    - ports:
        - port: {{ get $.Values.ports $port }}
      {{- with $peers }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
  {{- if eq .Values.certificates.mode "selfManaged" }}
  egress:
    {{- include "shm-injector.egressRule" $toApiServer | nindent 4 }}
  {{- end }}
{{- $monitor := include "shm-injector.monitor.values" . | fromYaml }}
{{- if $monitor.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "shm-injector.monitor.metadata" (dict "root" .) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "shm-injector.monitor.selectorLabels" . | nindent 6 }}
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
