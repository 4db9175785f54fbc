# Generated from charts/shm-injector/templates/deployment.yaml by "make manifests".
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shm-injector
  namespace: "shm-injector"
  labels:
    app.kubernetes.io/instance: shm-injector
    app.kubernetes.io/name: shm-injector
    app.kubernetes.io/version: 0.4.0
    shm-injector.io/release: shm-injector
spec:
  replicas: 2
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: shm-injector
      app.kubernetes.io/instance: "shm-injector"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: shm-injector
        app.kubernetes.io/name: shm-injector
        app.kubernetes.io/version: 0.4.0
        istio.io/dataplane-mode: none
        shm-injector.io/release: shm-injector
        sidecar.istio.io/inject: "false"
      annotations:
        shm-injector.io/config: |
          {}
    spec:
      serviceAccountName: shm-injector
      automountServiceAccountToken: true
      enableServiceLinks: false
      terminationGracePeriodSeconds: 120
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: shm-injector
              app.kubernetes.io/instance: "shm-injector"
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: shm-injector
              app.kubernetes.io/instance: "shm-injector"
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
        sysctls:
        - name: net.ipv4.ip_unprivileged_port_start
          value: "443"
      containers:
        - name: shm-injector
          image: "registry.example.com/shm-injector:0.4.0"
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --listen=:443
            - --ops-listen=:8080
            - --config=/etc/shm-injector/config/config.yaml
            - --watch-nodes
            - --log-format=text
            - --log-level=info
            - --max-connections=512
            - --drain-delay=5s
            - --drain-timeout=95s
            - --cert-secret=shm-injector-keys
            - --webhook-configuration=zz-shm-injector
            - --dns-name=shm-injector.shm-injector.svc
            - --ca-lifetime=87600h
            - --cert-lifetime=2160h
            - --ca-grace-period=10m
          ports:
            - name: webhook
              containerPort: 443
            - name: ops
              containerPort: 8080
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
            limits:
              memory: 256Mi
            requests:
              cpu: 50m
              memory: 32Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - name: config
              mountPath: /etc/shm-injector/config
              readOnly: true
      volumes:
        # This is not a ConfigMap, so that an old pod that restarts during a bad rollout keeps its
        # own configuration.
        - name: config
          downwardAPI:
            items:
              - path: config.yaml
                fieldRef:
                  fieldPath: metadata.annotations['shm-injector.io/config']
