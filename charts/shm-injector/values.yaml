image:
  # Required: no image is published. Build one with "make image" and push it to your registry.
  repository: ""
  # Empty means the chart's appVersion.
  tag: ""
  # sha256:... Takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The configuration file, described in docs/configuration.md. A change rolls the pods. If the new
# pods refuse it, the old ones go on serving with theirs. For example:
#   config: {mode: report, size: {percent: 75}}
config: {}

webhook:
  # Ignore: while the webhook is away, pods are still created, and keep 64 MiB.
  # Fail: while it is away, no pod at all can be created in the selected namespaces.
  failurePolicy: Ignore
  # What each pod waits if the webhook hangs.
  timeoutSeconds: 3
  # Empty means the namespaces whose label shm-injector.io/enabled is true, auto or all. A selector
  # replaces the label, and config.match.auto or config.match.all then sets the level. kube-system
  # and the release's namespace stay excluded. For every Kubeflow profile:
  #   namespaceSelector: {matchLabels: {app.kubernetes.io/part-of: kubeflow-profile}}
  namespaceSelector: {}
  # These two keep calls from being made, and so hide objects from the presets. They apply to both
  # Pods and Notebooks. matchConditions needs Kubernetes 1.28.
  objectSelector: {}
  matchConditions: []
  # false leaves Kubeflow Notebooks alone and patches only their Pods. The CRD need not exist.
  notebooks: true
  # On the MutatingWebhookConfiguration.
  annotations: {}

fallback:
  # Adds a MutatingAdmissionPolicy that patches pods inside the API server while no replica is
  # ready. It needs Kubernetes 1.36, or 1.34 with that feature on, and adds a little to every create.
  enabled: false

monitor:
  # Adds a Deployment that exports how full each /dev/shm is. See docs/usage.md.
  enabled: false
  # How often the kubelets are asked. They measure about once a minute.
  intervalSeconds: 60
  # From this share of its size, a pod gets a Warning Event and the alert fires.
  thresholdPercent: 80
  # false writes no Events, and takes that permission away.
  events: true
  # Globs for the volumes to watch beside the webhook's own. Empty means the usual names, such as
  # dshm, shm and shared-mem.
  volumeNames: []
  # The CA that signed the kubelets' certificates, as PEM. Empty means the cluster's CA.
  kubeletCaBundle: ""
  # true stops verifying those certificates, which is needed where kubelets sign their own.
  kubeletInsecureTls: false
  # How long the whole call to one kubelet may take.
  kubeletTimeoutSeconds: 10
  # How many kubelets are asked at once.
  concurrency: 64
  # With networkPolicy.enabled, the peers that are kubelets. Empty means any address.
  kubeletTo: []
  # With networkPolicy.enabled, the ports on which kubelets listen.
  kubeletPorts: [10250]
  # The limit is enough for 1,000 nodes with 50 watched volumes each.
  resources:
    requests:
      cpu: 20m
      memory: 32Mi
    limits:
      memory: 256Mi

grafanaDashboard:
  # Adds a ConfigMap with the dashboard, for Grafana's sidecar to load.
  enabled: false
  # Empty means grafana_dashboard: "1", which the sidecar looks for by default.
  labels: {}
  # Annotations on the ConfigMap, such as the one that names a folder.
  annotations: {}

certificates:
  # selfManaged: the replicas make and renew a CA and a certificate, and write the caBundle.
  # certManager: cert-manager does that.
  # secret:      you do.
  # In the last two the pods have no permissions and no token.
  mode: selfManaged
  selfManaged:
    # Each is renewed when a third of its lifetime is left. Units: s, m, h, d.
    caLifetime: 87600h
    certLifetime: 2160h
    # How long every API server gets to learn of a new CA. Under a third of caLifetime.
    caGracePeriod: 10m
    # The right to patch caBundle is the right to rewrite the whole registration. From Kubernetes
    # 1.30, a ValidatingAdmissionPolicy takes the rest away again.
    admissionPolicy: true
  certManager:
    # Empty means a CA of the release's own. An issuer must put ca.crt in the Secret.
    #   issuerRef: {kind: ClusterIssuer, name: internal-ca}
    issuerRef: {}
  secret:
    # A Secret with tls.crt and tls.key for SERVICE.NAMESPACE.svc. Changes need no restart.
    name: ""
    # The CA's certificate as PEM. May be empty if webhook.annotations has a controller fill it in.
    caBundle: ""

# One serves while the other is away.
replicaCount: 2

ports:
  # The default firewall of a private GKE cluster lets the control plane reach 443 and 10250 only.
  webhook: 10250
  # Probes and metrics.
  ops: 8080

# For control planes that cannot reach pod addresses. It needs a node for each replica, and a
# namespace at the privileged Pod Security level.
hostNetwork:
  enabled: false
  # On a node, 10250 is the kubelet's and 8080 is anybody's.
  ports:
    webhook: 10271
    ops: 10272

server:
  logFormat: text
  logLevel: info
  # Each API server parks up to 25 idle connections, and opens more in a burst.
  maxConnections: 512
  # How long a stopping replica still accepts connections, while endpoints catch up.
  drainDelaySeconds: 5
  # How long it then waits for clients to hang up. The API server drops idle connections after
  # 90 s; closing one earlier can lose a call. The pod's grace period follows from these two.
  drainTimeoutSeconds: 95

# The requests cover 75 busy connections and 500 calls a second; see docs/performance.md.
# No CPU limit: throttling would delay every pod in the selected namespaces.
resources:
  requests:
    cpu: 50m
    memory: 32Mi
  limits:
    # The server bounds its connections and large bodies so as to stay under this.
    memory: 256Mi

# The restricted Pod Security level. There is no runAsUser: the image names a numeric user, and
# OpenShift assigns its own.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
# Empty means a soft spread over nodes and zones, which a one-node cluster can still schedule.
topologySpreadConstraints: []
# Worth setting where training jobs preempt other pods.
priorityClassName: ""

# Node drains take one replica at a time.
podDisruptionBudget:
  enabled: true

# Both change the names of resources, and never the label app.kubernetes.io/name.
nameOverride: ""
fullnameOverride: ""
# On every resource.
commonLabels: {}
commonAnnotations: {}
podLabels: {}
podAnnotations: {}
serviceAnnotations: {}

# Both need the Prometheus Operator's CRDs. Its selectors often ask for a label.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
  # By default renewal starts 30 days ahead, so this fires only when it keeps failing.
  certificateExpiryDays: 7

networkPolicy:
  enabled: false
  # Lists of NetworkPolicy peers. Empty means any address, since no selector finds an API server.
  webhookFrom: []
  metricsFrom: []
  # The only egress, and only with self-managed certificates.
  apiServerTo: []
  apiServerPorts: [443, 6443]
