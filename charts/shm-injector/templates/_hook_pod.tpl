{{/*
The labels and annotations of a hook's pod, from a dict of "root", "part" and optionally "annotations".
A mesh's sidecar would keep the pod from ending.
*/}}
{{- define "shm-injector.hookPodLabels" -}}
{{- include "shm-injector.labelsAndAnnotations" (dict "root" .root "part" .part
  "labels" (merge (include "shm-injector.outsideIstio" . | fromYaml) .root.Values.podLabels)
  "annotations" (merge (dict "linkerd.io/inject" "disabled") (.annotations | default dict) .root.Values.podAnnotations)) -}}
{{- end -}}

{{/* The spec of a pod that runs one command of ours, from a dict of "root", "account" and "args". */}}
{{- define "shm-injector.hookPodSpec" -}}
{{- $values := .root.Values -}}
restartPolicy: Never
serviceAccountName: {{ .account }}
automountServiceAccountToken: true
enableServiceLinks: false
terminationGracePeriodSeconds: 1
{{- if $values.hostNetwork.enabled }}
hostNetwork: true
{{- end }}
{{- with $values.priorityClassName }}
priorityClassName: {{ quote . }}
{{- end }}
{{- include "shm-injector.placement" .root }}
securityContext:
  {{- toYaml $values.podSecurityContext | nindent 2 }}
containers:
  - name: {{ first .args }}
    image: {{ include "shm-injector.image" .root | quote }}
    imagePullPolicy: {{ $values.image.pullPolicy }}
    args:
      {{- toYaml .args | nindent 6 }}
    terminationMessagePolicy: FallbackToLogsOnError
    resources:
      {{- toYaml $values.resources | nindent 6 }}
    securityContext:
      {{- toYaml $values.securityContext | nindent 6 }}
{{- end -}}
