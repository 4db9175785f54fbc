{{- $monitor := .Values.monitor }}
{{- if $monitor.enabled }}
{{- if and $monitor.kubeletCaBundle $monitor.kubeletInsecureTls }}
  {{- fail "monitor.kubeletCaBundle has no effect with monitor.kubeletInsecureTls: set only one" }}
{{- end }}
{{- $files := dict "shm-injector.io/config" (printf "%s\n" (toYaml .Values.config)) }}
{{- with $monitor.kubeletCaBundle }}{{ $_ := set $files "shm-injector.io/kubelet-ca" . }}{{ end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "shm-injector.monitor.metadata" (dict "root" .) | nindent 2 }}
spec:
  replicas: 1
  selector:
    matchLabels:
      {{- include "shm-injector.selectorLabels" (dict "root" . "part" "monitor") | nindent 6 }}
  template:
    metadata:
      {{- include "shm-injector.labelsAndAnnotations" (dict "root" . "part" "monitor" "labels" .Values.podLabels
        "annotations" (merge dict $files .Values.podAnnotations)) | nindent 6 }}
    spec:
      serviceAccountName: {{ include "shm-injector.monitor.name" . }}
      automountServiceAccountToken: true
      enableServiceLinks: false
      {{- include "shm-injector.placement" . | trim | nindent 6 }}
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: monitor
          image: {{ include "shm-injector.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - monitor
            - --listen=:{{ .Values.ports.ops }}
            - --config=/etc/shm-injector/config
            - --log-format={{ .Values.server.logFormat }}
            - --log-level={{ .Values.server.logLevel }}
            - --interval={{ int $monitor.intervalSeconds }}s
            - --threshold={{ $monitor.thresholdPercent }}
            - --kubelet-timeout={{ int $monitor.kubeletTimeoutSeconds }}s
            - --concurrency={{ $monitor.concurrency }}
            {{- if not $monitor.events }}
            - --no-events
            {{- end }}
            {{- with $monitor.volumeNames }}
            - --volume-names={{ join "," . }}
            {{- end }}
            {{- if $monitor.kubeletCaBundle }}
            - --kubelet-ca-file=/etc/shm-injector/kubelet-ca
            {{- end }}
            {{- if $monitor.kubeletInsecureTls }}
            - --kubelet-insecure-tls
            {{- end }}
          ports:
            - name: ops
              containerPort: {{ .Values.ports.ops }}
          livenessProbe:
            httpGet:
              path: /healthz
              port: ops
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            {{- toYaml $monitor.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - name: files
              mountPath: /etc/shm-injector
              readOnly: true
      volumes:
        - name: files
          downwardAPI:
            items:
              {{- range $key, $_ := $files }}
              - path: {{ base $key }}
                fieldRef:
                  fieldPath: metadata.annotations['{{ $key }}']
              {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "shm-injector.monitor.metadata" (dict "root" . "annotations" $monitor.serviceAnnotations) | nindent 2 }}
spec:
  selector:
    {{- include "shm-injector.selectorLabels" (dict "root" . "part" "monitor") | nindent 4 }}
  ports:
    - name: ops
      port: 8080
      targetPort: ops
{{- end }}
