{{- define "shm-injector.fullname" -}}
{{- $name := .Values.nameOverride | default .Chart.Name -}}
{{- $derived := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) -}}
{{- .Values.fullnameOverride | default $derived | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{/*
The name of every cluster-wide resource. The API server calls webhook configurations in the order of
their names, so "zz" lets other injectors add their containers and their own /dev/shm first.
*/}}
{{- define "shm-injector.clusterName" -}}
zz-{{ include "shm-injector.fullname" . }}
{{- end -}}

{{/* The only name that the API server checks the certificate for. */}}
{{- define "shm-injector.dnsName" -}}
{{ include "shm-injector.fullname" . }}.{{ .Release.Namespace }}.svc
{{- end -}}

{{- define "shm-injector.secretName" -}}
{{- $certificates := .Values.certificates -}}
{{- if eq $certificates.mode "secret" -}}
{{ required "certificates.mode=secret needs certificates.secret.name" $certificates.secret.name }}
{{- else -}}
{{ include "shm-injector.fullname" . }}-{{ eq $certificates.mode "selfManaged" | ternary "keys" "tls" }}
{{- end -}}
{{- end -}}

{{- define "shm-injector.image" -}}
{{- $image := .Values.image -}}
{{- required "set image.repository to where you pushed the image that \"make image\" builds" $image.repository -}}
{{- if $image.digest }}@{{ $image.digest }}{{ else }}:{{ $image.tag | default .Chart.AppVersion }}{{ end -}}
{{- end -}}

{{- define "shm-injector.ports" -}}
{{- .Values.hostNetwork.enabled | ternary .Values.hostNetwork.ports .Values.ports | toYaml -}}
{{- end -}}

{{/*
The labels that select pods. Takes a dict of "root" and, for anything but the webhook, a "part" such
as "monitor". The tools find the replicas by the name label, so that label ignores nameOverride and
fullnameOverride.
*/}}
{{- define "shm-injector.selectorLabels" -}}
app.kubernetes.io/name: shm-injector{{ with .part }}-{{ . }}{{ end }}
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
{{- end -}}

{{/*
The labels that select objects other than pods. Takes the same dict. Argo CD may overwrite
app.kubernetes.io/instance on each object that it applies, though not in a pod template.
*/}}
{{- define "shm-injector.objectLabels" -}}
app.kubernetes.io/name: shm-injector{{ with .part }}-{{ . }}{{ end }}
shm-injector.io/release: {{ .root.Release.Name | quote }}
{{- end -}}

{{/*
Labels and annotations. Takes the same dict, and optionally "labels" and "annotations". If a key is
given twice, the chart's own value wins over the resource's, which wins over the common one.
*/}}
{{- define "shm-injector.labelsAndAnnotations" -}}
{{- $root := .root -}}
{{- $own := dict
  "app.kubernetes.io/version" $root.Chart.AppVersion
  "app.kubernetes.io/managed-by" $root.Release.Service
  "helm.sh/chart" (printf "%s-%s" $root.Chart.Name $root.Chart.Version | replace "+" "_") -}}
{{- $selector := merge (include "shm-injector.selectorLabels" . | fromYaml) (include "shm-injector.objectLabels" . | fromYaml) -}}
labels:
  {{- merge $selector $own (.labels | default dict) $root.Values.commonLabels | toYaml | nindent 2 }}
{{- with merge dict (.annotations | default dict) $root.Values.commonAnnotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end -}}

{{/* The metadata of a namespaced resource. Takes the same dict, and optionally "name". */}}
{{- define "shm-injector.metadata" -}}
name: {{ .name | default (include "shm-injector.fullname" .root) }}
namespace: {{ .root.Release.Namespace | quote }}
{{ include "shm-injector.labelsAndAnnotations" . }}
{{- end -}}

{{- define "shm-injector.clusterMetadata" -}}
name: {{ include "shm-injector.clusterName" .root }}
{{ include "shm-injector.labelsAndAnnotations" . }}
{{- end -}}

{{/*
Labels that keep a pod out of Istio, with sidecars or ambient. The API server is not part of the mesh.
*/}}
{{- define "shm-injector.outsideIstio" -}}
sidecar.istio.io/inject: "false"
istio.io/dataplane-mode: none
{{- end -}}

{{/*
Where a pod other than a replica runs. It gets only the node affinity, since the rest of the affinity
is meant for the replicas.
*/}}
{{- define "shm-injector.placement" -}}
{{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" }}
{{- with get $.Values $key }}
{{ $key }}:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
{{- with (.Values.affinity | default dict).nodeAffinity }}
affinity:
  nodeAffinity:
    {{- toYaml . | nindent 4 }}
{{- end }}
{{- end -}}

{{/*
The values of shm-injector.io/enabled that are registered, as JSON. A custom selector replaces the
label, and then there is only the lowest level, which config.match can widen.
*/}}
{{- define "shm-injector.levels" -}}
{{- $given := .Values.webhook.namespaceSelector -}}
{{- or $given.matchLabels $given.matchExpressions | empty | ternary (list "true" "auto" "all") (list "true") | toJson -}}
{{- end -}}

{{/*
The namespaceSelector for one level, from a dict of "root" and "level". It excludes our own namespace,
so that the replicas can start even under failurePolicy Fail.
*/}}
{{- define "shm-injector.namespaceSelector" -}}
{{- $given := .root.Values.webhook.namespaceSelector -}}
{{- $selector := dict "matchLabels" (dict "shm-injector.io/enabled" .level) -}}
{{- if or $given.matchLabels $given.matchExpressions }}{{ $selector = deepCopy $given }}{{ end -}}
{{- $excluded := dict "key" "kubernetes.io/metadata.name" "operator" "NotIn"
  "values" (list "kube-system" .root.Release.Namespace | uniq) -}}
{{- set $selector "matchExpressions" (append ($selector.matchExpressions | default list) $excluded) | toYaml -}}
{{- end -}}

{{/*
The annotation that makes Helm print the log of a failed hook. It crashes Flux's helm-controller,
which gives Helm's library nowhere to print. So it is set only if HelmVersion has a commit, which is
true only of a release of the helm command itself.
*/}}
{{- define "shm-injector.printsLog" -}}
{{- if .Capabilities.HelmVersion.GitCommit }}helm.sh/hook-output-log-policy: hook-failed{{ end -}}
{{- end -}}

{{- define "shm-injector.hasRole" -}}
{{- if or (eq .Values.certificates.mode "selfManaged") .Values.installCheck.enabled }}true{{ end -}}
{{- end -}}

{{- define "shm-injector.hasAdmissionPolicy" -}}
{{- $certificates := .Values.certificates -}}
{{- if and (eq $certificates.mode "selfManaged") $certificates.selfManaged.admissionPolicy
  (semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version) }}true{{ end -}}
{{- end -}}
