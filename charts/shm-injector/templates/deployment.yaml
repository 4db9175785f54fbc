{{- $selfManaged := eq .Values.certificates.mode "selfManaged" }}
{{- $ports := include "shm-injector.ports" . | fromYaml }}
{{- $server := .Values.server -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "shm-injector.metadata" (dict "root" .) | nindent 2 }}
spec:
  replicas: {{ .Values.replicaCount }}
  {{- if .Values.fallback.enabled }}
  # The fallback policy acts until a replica is available, and kube-proxy needs time to route to a
  # new replica.
  minReadySeconds: {{ $server.drainDelaySeconds }}
  {{- end }}
  strategy:
    type: RollingUpdate
    rollingUpdate:
      {{- if .Values.hostNetwork.enabled }}
      # A new pod may need the ports that an old one holds.
      maxSurge: 0
      maxUnavailable: 1
      {{- else }}
      maxSurge: 1
      maxUnavailable: 0
      {{- end }}
  selector:
    matchLabels:
      {{- include "shm-injector.selectorLabels" (dict "root" .) | nindent 6 }}
  template:
    metadata:
      {{- $config := dict "shm-injector.io/config" (printf "%s\n" (toYaml .Values.config)) }}
      {{- include "shm-injector.labelsAndAnnotations" (dict "root" .
        "labels" (merge dict .Values.podLabels (include "shm-injector.outsideIstio" . | fromYaml))
        "annotations" (merge $config .Values.podAnnotations)) | nindent 6 }}
    spec:
      serviceAccountName: {{ include "shm-injector.fullname" . }}
      automountServiceAccountToken: true
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add $server.drainDelaySeconds $server.drainTimeoutSeconds 20 }}
      {{- if .Values.hostNetwork.enabled }}
      hostNetwork: true
      {{- end }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $key }}
      {{ $key }}:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "shm-injector.selectorLabels" (dict "root" $) | nindent 14 }}
        {{- end }}
        {{- end }}
      securityContext:
        {{- $security := deepCopy (.Values.podSecurityContext | default dict) }}
        {{- $sysctl := "net.ipv4.ip_unprivileged_port_start" }}
        {{- if and (lt (int $ports.webhook) 1024) (not .Values.hostNetwork.enabled) (not (contains $sysctl (toJson $security))) }}
          {{- $_ := set $security "sysctls" (append ($security.sysctls | default list) (dict "name" $sysctl "value" (toString $ports.webhook))) }}
        {{- end }}
        {{- toYaml $security | nindent 8 }}
      containers:
        - name: shm-injector
          image: {{ include "shm-injector.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --listen=:{{ $ports.webhook }}
            - --ops-listen=:{{ $ports.ops }}
            - --config=/etc/shm-injector/config/config.yaml
            - --watch-nodes
            - --log-format={{ $server.logFormat }}
            - --log-level={{ $server.logLevel }}
            - --max-connections={{ int $server.maxConnections }}
            - --drain-delay={{ $server.drainDelaySeconds }}s
            - --drain-timeout={{ $server.drainTimeoutSeconds }}s
            {{- if $selfManaged }}
            - --cert-secret={{ include "shm-injector.secretName" . }}
            - --webhook-configuration={{ include "shm-injector.clusterName" . }}
            - --dns-name={{ include "shm-injector.dnsName" . }}
            {{- with .Values.certificates.selfManaged }}
            - --ca-lifetime={{ .caLifetime }}
            - --cert-lifetime={{ .certLifetime }}
            - --ca-grace-period={{ .caGracePeriod }}
            {{- end }}
            {{- else }}
            - --tls-cert-file=/etc/shm-injector/tls/tls.crt
            - --tls-key-file=/etc/shm-injector/tls/tls.key
            {{- end }}
          ports:
            - name: webhook
              containerPort: {{ $ports.webhook }}
            - name: ops
              containerPort: {{ $ports.ops }}
          readinessProbe:
            httpGet:
              path: /readyz
              port: ops
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: ops
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          # This makes "kubectl describe pod" show why a configuration was refused.
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - name: config
              mountPath: /etc/shm-injector/config
              readOnly: true
            {{- if not $selfManaged }}
            - name: tls
              mountPath: /etc/shm-injector/tls
              readOnly: true
            {{- end }}
      volumes:
        # This is not a ConfigMap, so that an old pod that restarts during a bad rollout keeps its
        # own configuration.
        - name: config
          downwardAPI:
            items:
              - path: config.yaml
                fieldRef:
                  fieldPath: metadata.annotations['shm-injector.io/config']
        {{- if not $selfManaged }}
        - name: tls
          secret:
            secretName: {{ include "shm-injector.secretName" . | quote }}
        {{- end }}
