# "make manifests" lists these values in README.md, the common ones with their first sentence.

image:
  # The repository to which you pushed the image. It is required, because no image is published.
  # Build one with "make image".
  repository: ""
  # The image's tag. If it is empty, the chart's appVersion is used.
  tag: ""
  # The image's digest, which starts with "sha256:". If it is set, the tag is ignored.
  digest: ""
  # When the kubelet pulls the image.
  pullPolicy: IfNotPresent
# The Secrets that hold the credentials for your registry.
imagePullSecrets: []

# The webhook's configuration, as docs/configuration.md describes it. A change replaces the replicas.
# If the new replicas refuse it, the old ones go on serving with the old configuration. For example:
#   config: {mode: report, size: {percent: 75}}
config: {}

webhook:
  # Whether pods are created (Ignore) or refused (Fail) while the webhook does not answer. With
  # Ignore they keep 64 MiB. With Fail, no pod at all can be created in the selected namespaces,
  # though a resize still passes.
  failurePolicy: Ignore
  # How long the API server waits for the webhook. If the webhook hangs, each pod waits this long.
  timeoutSeconds: 3
  # The namespaces that the webhook is called for. If this is empty, they are those whose label
  # shm-injector.io/enabled is true, auto or all. A selector replaces that label, and
  # config.match.auto or config.match.all then sets the level. kube-system and the release's
  # namespace are always excluded. This selects every Kubeflow profile:
  #   namespaceSelector: {matchLabels: {app.kubernetes.io/part-of: kubeflow-profile}}
  namespaceSelector: {}
  # The labels that a Pod or Notebook needs for the webhook to be called. It never sees any other,
  # even one that it would count as ML.
  objectSelector: {}
  # CEL conditions that a Pod or Notebook must also meet. They need Kubernetes 1.28.
  matchConditions: []
  # Whether the webhook sees Kubeflow Notebooks as well as their Pods. The Notebook CRD does not
  # have to exist. See docs/notebooks.md.
  notebooks: true
  # Annotations for the MutatingWebhookConfiguration.
  annotations: {}

installCheck:
  # Fails an install or upgrade if the API server cannot call the new replicas. A Job first runs
  # "shm-injector await-rollout" to wait for them. It uses Helm's hooks, so turn it off if you apply
  # the output of "helm template" with kubectl.
  enabled: true
  # How long the check waits for the new replicas. Keep Helm's --timeout a minute longer than this.
  timeoutSeconds: 240
  # Refuses a first install beside a GPU Operator that would stall. A hook runs "shm-injector
  # preflight" and prints the cure, which Argo CD and Helm 3.18 or later show. That hook exists only
  # where the operator does, and is independent of installCheck.enabled.
  gpuOperator: true

fallback:
  # Adds the fallback policy, which patches pods while no replica is ready. It goes on for
  # server.drainDelaySeconds after that, since kube-proxy needs time to route calls to a replica that
  # has come back. It needs Kubernetes 1.36, or 1.34 with MutatingAdmissionPolicy on, and adds a
  # little time to every create. See docs/operations.md.
  enabled: false

monitor:
  # Adds a Deployment that exports how full each /dev/shm is. See docs/monitoring.md.
  enabled: false
  # How often the monitor asks the kubelets, which measure about once a minute.
  intervalSeconds: 60
  # How full a volume must be to count as nearly full. Its pod then gets a Warning Event, the alert
  # fires and the dashboard shows it red.
  thresholdPercent: 80
  # Whether the monitor writes Events. If this is false, it does not get that permission either.
  events: true
  # Globs for the names of the volumes to watch, besides the webhook's own. If this is empty, the
  # usual names are watched, such as dshm, shm and shared-mem.
  volumeNames: []
  # The CA that signed the kubelets' certificates, as PEM. If it is empty, the cluster's CA is used.
  kubeletCaBundle: ""
  # Turns off the verification of the kubelets' certificates. That is needed where each kubelet signs
  # its own.
  kubeletInsecureTls: false
  # How long the whole call to one kubelet may take.
  kubeletTimeoutSeconds: 10
  # How many kubelets the monitor asks at once.
  concurrency: 64
  # The kubelets' addresses, for the NetworkPolicy. They are written as its peers, and an empty list
  # allows any address.
  kubeletTo: []
  # The kubelets' ports, for the NetworkPolicy.
  kubeletPorts: [10250]
  # Annotations for the monitor's Service.
  serviceAnnotations: {}
  # The monitor's resources. The limit is enough for 1,000 nodes with 50 watched volumes each.
  resources:
    requests:
      cpu: 20m
      memory: 32Mi
    limits:
      memory: 256Mi

grafanaDashboard:
  # Adds a ConfigMap with the dashboard, for Grafana's sidecar to load.
  enabled: false
  # Labels for that ConfigMap. If there are none, it gets grafana_dashboard: "1", which the sidecar
  # looks for by default.
  labels: {}
  # Annotations for that ConfigMap, such as the one that names a folder.
  annotations: {}

certificates:
  # Who issues the certificate: selfManaged, certManager or secret. With selfManaged the replicas
  # do, with certManager cert-manager does, and with secret you do. The same party renews it and
  # writes the caBundle. In the last two modes the webhook's pods may write nothing.
  mode: selfManaged
  selfManaged:
    # How long the CA is valid, in the units s, m, h or d. It is renewed when a third is left.
    caLifetime: 87600h
    # How long the certificate is valid. It too is renewed when a third is left.
    certLifetime: 2160h
    # How long the API servers get to learn of a new CA before it is used. This must be less than a
    # third of caLifetime.
    caGracePeriod: 10m
    # Lets the replicas change only the caBundle of their registration. Their permission to patch it
    # would allow rewriting all of it, so from Kubernetes 1.30 this adds a ValidatingAdmissionPolicy
    # that refuses every other change.
    admissionPolicy: true
  certManager:
    # The issuer of the certificate, which must put ca.crt into the Secret. If this is empty, the
    # release gets a CA of its own. For example:
    #   issuerRef: {kind: ClusterIssuer, name: internal-ca}
    issuerRef: {}
  secret:
    # The name of your TLS Secret. It holds tls.crt and tls.key for the name SERVICE.NAMESPACE.svc.
    # A change to the Secret needs no restart.
    name: ""
    # The certificate of your CA, as PEM. It may be empty if webhook.annotations asks a controller to
    # fill in the caBundle.
    caBundle: ""

# The number of replicas of the webhook. With two, one serves while the other is away.
replicaCount: 2

ports:
  # The port for admission reviews. A private GKE cluster's control plane reaches only 443 and 10250,
  # and on EKS Fargate 10250 is the kubelet's. For a port under 1024, the pods get the safe sysctl
  # net.ipv4.ip_unprivileged_port_start.
  webhook: 443
  # The port for probes and metrics, which the monitor uses too.
  ops: 8080

hostNetwork:
  # Runs the replicas on their nodes' network, for a control plane that cannot reach the addresses of
  # pods. This needs a node for each replica, and a namespace at the privileged Pod Security level.
  enabled: false
  ports:
    # The port for admission reviews on the node. There, 10250 belongs to the kubelet.
    webhook: 10271
    # The port for probes and metrics on the node. There, 8080 is likely to be taken.
    ops: 10272

server:
  # The form of the log, which is text or json.
  logFormat: text
  # The least severe lines that are logged: debug, info, warn or error. Decisions are logged at info.
  logLevel: info
  # The most connections that a replica keeps open. Each API server keeps up to 25 idle connections,
  # and opens more in a burst. If you raise this, raise the memory limit by 1 MiB for every six
  # connections that you add.
  maxConnections: 512
  # How long a stopping replica still accepts connections, while the endpoints catch up.
  drainDelaySeconds: 5
  # How long a stopping replica waits for its clients to hang up. The API server closes its idle
  # connections after 90 s, and closing one earlier can lose a call. The pod's grace period is worked
  # out from this value and the one before.
  drainTimeoutSeconds: 95

# The resources of each replica. The requests cover 75 busy connections and 500 calls a second; see
# docs/performance.md. The server bounds its connections and large requests so as to stay under the
# memory limit. There is no CPU limit, because throttling would delay every pod in the selected
# namespaces.
resources:
  requests:
    cpu: 50m
    memory: 32Mi
  limits:
    memory: 256Mi

# The pods' security context, which meets the restricted Pod Security level. It has no runAsUser,
# because the image names a numeric user and OpenShift assigns its own.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
# The containers' security context, which meets the same level.
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

# The labels of the nodes on which the pods may run.
nodeSelector:
  kubernetes.io/os: linux
# The taints that the pods tolerate.
tolerations: []
# The affinity of the webhook's replicas. The other pods follow only the nodeAffinity in it.
affinity: {}
# How the replicas are spread. If this is empty, they prefer different nodes and zones, but can still
# all run on a cluster of one node.
topologySpreadConstraints: []
# The priority class of the webhook's replicas. Set one if training jobs in your cluster preempt other pods.
priorityClassName: ""

podDisruptionBudget:
  # Adds a PodDisruptionBudget, so that node drains evict one replica at a time.
  enabled: true

# Replaces the chart's name in the names of resources. The label app.kubernetes.io/name never changes.
nameOverride: ""
# Replaces the whole name that the resources share, which is otherwise made from the release's name.
fullnameOverride: ""
# Labels for every resource.
commonLabels: {}
# Annotations for every resource.
commonAnnotations: {}
# Labels for the pods. Unless you set them otherwise here, the replicas have the labels
# sidecar.istio.io/inject: "false" and istio.io/dataplane-mode: none.
podLabels: {}
# Annotations for the pods.
podAnnotations: {}
# Annotations for the webhook's Service.
serviceAnnotations: {}

serviceMonitor:
  # Adds a ServiceMonitor, so that Prometheus scrapes the metrics. It needs the Prometheus Operator.
  enabled: false
  # How often Prometheus scrapes them.
  interval: 30s
  # Labels for the ServiceMonitor. Many installations of Prometheus select it by one.
  labels: {}
prometheusRule:
  # Adds a PrometheusRule with the alerts that docs/monitoring.md lists. It needs the Prometheus
  # Operator.
  enabled: false
  # Labels for the PrometheusRule. Many installations of Prometheus select it by one.
  labels: {}
  # An alert fires when a certificate has fewer days left than this. By default renewal starts 30
  # days ahead, so the alert fires only if renewal keeps failing.
  certificateExpiryDays: 7

networkPolicy:
  # Adds a NetworkPolicy that allows only the traffic that the pods need. The values below narrow it.
  # It cannot be used with hostNetwork.
  enabled: false
  # The peers that may call the webhook. If the list is empty, any address may, since no selector can
  # find an API server. Calls that pass through a tunnel such as Konnectivity come from its agent pods.
  webhookFrom: []
  # The peers that may read the metrics. If the list is empty, any address may.
  metricsFrom: []
  # The peers at which the pods may reach the API server. If the list is empty, that is any address.
  # The replicas make no other connection.
  apiServerTo: []
  # The ports on which the pods may reach the API server.
  apiServerPorts: [443, 6443]
