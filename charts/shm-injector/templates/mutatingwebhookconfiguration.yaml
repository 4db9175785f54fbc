{{- $webhook := .Values.webhook }}
{{- $certificates := .Values.certificates }}
{{- $annotations := deepCopy $webhook.annotations }}
{{- $caBundle := "" }}
{{- if eq $certificates.mode "certManager" }}
  {{- $_ := set $annotations "cert-manager.io/inject-ca-from" (printf "%s/%s" .Release.Namespace (include "shm-injector.fullname" .)) }}
{{- else if eq $certificates.mode "secret" }}
  {{- $caBundle = $certificates.secret.caBundle }}
  {{- if not (or $caBundle $annotations) }}
    {{- fail "certificates.mode=secret needs certificates.secret.caBundle, or webhook.annotations that have a controller fill it in" }}
  {{- end }}
{{- end }}
{{- $resources := $webhook.notebooks | ternary (list "pods" "resize" "notebooks") (list "pods" "resize") }}
{{- if semverCompare ">=1.28.0-0" .Capabilities.KubeVersion.Version }}{{ $resources = append $resources "guard" }}{{ end }}
{{- if and $webhook.matchConditions (semverCompare "<1.28.0-0" .Capabilities.KubeVersion.Version) }}
  {{- fail (printf "webhook.matchConditions needs Kubernetes 1.28, and this is %s" .Capabilities.KubeVersion.Version) }}
{{- end -}}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "shm-injector.clusterMetadata" (dict "root" . "annotations" $annotations) | nindent 2 }}
webhooks:
  {{- /* A namespace has one value of the label, so a pod gets one call. */}}
  {{- range $level := include "shm-injector.levels" . | fromJsonArray }}
  {{- range $resource := $resources }}
  - name: {{ if ne $level "true" }}{{ $level }}.{{ end }}{{ $resource }}.shm-injector.io
    rules:
      - resources: [{{ get (dict "resize" "pods/resize" "guard" "notebooks") $resource | default $resource }}]
        scope: Namespaced
        {{- if has $resource (list "notebooks" "guard") }}
        apiGroups: [kubeflow.org]
        apiVersions: [v1, v1beta1, v1alpha1]
        operations: [{{ if ne $resource "guard" }}CREATE, {{ end }}UPDATE]
        {{- else }}
        apiGroups: [""]
        apiVersions: [v1]
        operations: [{{ eq $resource "pods" | ternary "CREATE" "UPDATE" }}]
        {{- end }}
    clientConfig:
      {{- /*
      If another party writes the caBundle, the field must be absent. Even with an empty one here,
      Helm 3 would wipe the written value, and Helm 4 would report a conflict.
      */}}
      {{- with $caBundle }}
      caBundle: {{ b64enc . }}
      {{- end }}
      service:
        name: {{ include "shm-injector.fullname" $ }}
        namespace: {{ $.Release.Namespace | quote }}
        path: /mutate{{ if ne $level "true" }}/{{ $level }}{{ end }}
        port: 443
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    {{- /*
    A resize only gets a warning, so one call is enough, and a failed call must not refuse the resize.
    */}}
    reinvocationPolicy: {{ eq $resource "resize" | ternary "Never" "IfNeeded" }}
    failurePolicy: {{ get (dict "resize" "Ignore" "guard" "Fail") $resource | default $webhook.failurePolicy }}
    timeoutSeconds: {{ $webhook.timeoutSeconds }}
    namespaceSelector:
      {{- include "shm-injector.namespaceSelector" (dict "root" $ "level" $level) | nindent 6 }}
    {{- with $webhook.objectSelector }}
    objectSelector:
      {{- toYaml . | nindent 6 }}
    {{- end }}
    {{- with concat $webhook.matchConditions (eq $resource "guard" | ternary (include "shm-injector.notebookGuard" $ | fromYamlArray) list) }}
    matchConditions:
      {{- toYaml . | nindent 6 }}
    {{- end }}
  {{- end }}
  {{- end }}
  {{- if .Values.installCheck.enabled }}
  {{- /* This entry fails closed, but only for the ConfigMaps of install-check.yaml. */}}
  - name: install-check.shm-injector.io
    rules:
      - resources: [configmaps]
        scope: Namespaced
        apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
    clientConfig:
      {{- with $caBundle }}
      caBundle: {{ b64enc . }}
      {{- end }}
      service:
        name: {{ include "shm-injector.fullname" . }}
        namespace: {{ .Release.Namespace | quote }}
        path: /mutate
        port: 8443
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: {{ $webhook.timeoutSeconds }}
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: {{ .Release.Namespace | quote }}
    objectSelector:
      matchLabels:
        {{- include "shm-injector.objectLabels" (dict "root" . "part" "install-check") | nindent 8 }}
  {{- end }}
