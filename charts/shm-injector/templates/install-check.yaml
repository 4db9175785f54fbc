{{- /*
Helm creates two ConfigMaps that the API server admits only after a call to the webhook, so a call
that fails ends the install with the API server's own error. Before that, a Job makes Helm wait until
only new replicas answer, since Helm waits for a hook only if it is a Job or a Pod. A rollback is
never held up.
*/ -}}
{{- if and .Values.installCheck.enabled (gt (int .Values.replicaCount) 0) }}
{{- $name := printf "%s-install-check" (include "shm-injector.fullname" . | trunc 49 | trimSuffix "-") }}
{{- $hook := dict "helm.sh/hook" "post-install,post-upgrade" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- $timeout := int .Values.installCheck.timeoutSeconds }}
{{- $settle := max 5 .Values.server.drainDelaySeconds -}}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "shm-injector.metadata" (dict "root" . "part" "install-check" "name" $name
    "annotations" (merge (dict "helm.sh/hook-weight" "0") (include "shm-injector.printsLog" . | fromYaml) $hook)) | nindent 2 }}
spec:
  backoffLimit: 0
  # Without a deadline, Argo CD would wait forever for a pod that never starts.
  activeDeadlineSeconds: {{ add $timeout $settle 50 }}
  # Helm does not delete a hook that failed, even at an uninstall.
  ttlSecondsAfterFinished: 3600
  template:
    metadata:
      {{- include "shm-injector.hookPodLabels" (dict "root" . "part" "install-check") | nindent 6 }}
    spec:
      {{- $fullname := include "shm-injector.fullname" . }}
      {{- include "shm-injector.hookPodSpec" (dict "root" . "account" $fullname "args" (list "await-rollout"
        (print "--deployment=" $fullname) (printf "--timeout=%ds" $timeout) (printf "--settle=%ds" $settle))) | nindent 6 }}
{{- /*
Two ConfigMaps are needed. The first call may reuse the connection of an earlier check, on which an
old replica answers and then closes it.
*/}}
{{- range $number := list "1" "2" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "shm-injector.metadata" (dict "root" $ "part" "install-check" "name" (printf "%s-%s" $name $number)
    "annotations" (merge (dict "helm.sh/hook-weight" $number) $hook)) | nindent 2 }}
{{- end }}
{{- end }}
