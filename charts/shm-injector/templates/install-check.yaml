{{- /*
Helm creates two ConfigMaps that the API server admits only after a call to the webhook, so a call
that fails ends the install with the API server's own error. Helm waits for no hook but a Job or a
Pod, so a Job first holds it back until the new replicas are the ones that answer.
A rollback is never held up.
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
  # For a pod that never starts, since Argo CD would wait for it without end.
  activeDeadlineSeconds: {{ add $timeout $settle 50 }}
  # Helm leaves a hook that failed, even at an uninstall.
  ttlSecondsAfterFinished: 3600
  template:
    metadata:
      {{- /* A mesh's sidecar would keep the Job from ending. */}}
      {{- include "shm-injector.labelsAndAnnotations" (dict "root" . "part" "install-check"
        "labels" (merge (include "shm-injector.outsideIstio" . | fromYaml) .Values.podLabels)
        "annotations" (merge (dict "linkerd.io/inject" "disabled") .Values.podAnnotations)) | nindent 6 }}
    spec:
      restartPolicy: Never
      serviceAccountName: {{ include "shm-injector.fullname" . }}
      automountServiceAccountToken: true
      enableServiceLinks: false
      terminationGracePeriodSeconds: 1
      {{- if .Values.hostNetwork.enabled }}
      hostNetwork: true
      {{- end }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      {{- include "shm-injector.placement" . | trim | nindent 6 }}
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: await-rollout
          image: {{ include "shm-injector.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - await-rollout
            - --deployment={{ include "shm-injector.fullname" . }}
            - --timeout={{ $timeout }}s
            - --settle={{ $settle }}s
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
{{- /* The first call may use the connection of an earlier check. An old replica answers, and then closes it. */}}
{{- range $number := list "1" "2" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "shm-injector.metadata" (dict "root" $ "part" "install-check" "name" (printf "%s-%s" $name $number)
    "annotations" (merge (dict "helm.sh/hook-weight" $number) $hook)) | nindent 2 }}
{{- end }}
{{- end }}
