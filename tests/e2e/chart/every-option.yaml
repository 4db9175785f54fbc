# Values that turn on everything which needs no CRD, and which Kubernetes 1.25 has.
image:
  repository: registry.example.com/shm-injector
  digest: sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
imagePullSecrets: [{name: registry}]
config:
  mode: report
  size: {percent: 62.5, fallback: 1Gi, perAccelerator: 4Gi, min: 128Mi, max: 68719476736}
  existing: keep
  match:
    presets: [kubeflow-notebooks, kubeflow-training, kubeflow-pipelines, kserve, jupyterhub, flyte]
    selectors:
      - matchLabels: {gpu: "true"}
        matchExpressions: [{key: team, operator: In, values: [vision, "on"]}]
    accelerators: true
    all: false
  helperContainers: [log-shipper]
  acceleratorResources: [example.com/npu-*]
  namespaces:
    - {names: [team-llm-*], mode: apply, size: {percent: 80, max: null}}
webhook:
  failurePolicy: Fail
  namespaceSelector: {matchLabels: {app.kubernetes.io/part-of: kubeflow-profile}}
  objectSelector: {matchExpressions: [{key: tier, operator: NotIn, values: [web]}]}
  annotations: {example.com/owner: platform}
tolerations: [{key: dedicated, operator: Exists}]
affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 1
        preference: {matchExpressions: [{key: pool, operator: In, values: [system]}]}
priorityClassName: system-cluster-critical
commonLabels: {team: platform}
commonAnnotations: {example.com/contact: platform}
podLabels: {sidecar.istio.io/inject: "false"}
podAnnotations: {prometheus.io/scrape: "true"}
serviceAnnotations: {example.com/internal: "true"}
networkPolicy:
  enabled: true
  webhookFrom: [{ipBlock: {cidr: 192.0.2.0/28}}]
  metricsFrom: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
  apiServerTo: [{ipBlock: {cidr: 192.0.2.0/28}}]
