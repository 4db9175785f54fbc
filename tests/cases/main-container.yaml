# The container whose memory the size follows.

- name: an accelerator wins, then the most memory, and then the first container
  pod: {spec: {containers: [{name: a, resources: $a}, {name: b, resources: $b}]}}
  gets: {main: $main}
  rows:
    - {main: b, a: {limits: {memory: 64Gi}}, b: {limits: {memory: 1Gi, amd.com/gpu: 1}}}
    - {main: b, a: {limits: {memory: 2Gi, amd.com/gpu: 1}}, b: {limits: {memory: 4Gi, amd.com/gpu: 1}}}
    - {main: b, a: {}, b: {limits: {amd.com/gpu: 1}}}
    - {main: b, a: {limits: {memory: 2Gi}}, b: {limits: {memory: 4Gi}}}
    - {main: b, a: {limits: {memory: 2Gi}}, b: {requests: {memory: 4Gi}}}
    - {main: a, a: {limits: {memory: 4Gi}}, b: {limits: {memory: 4096Mi}}}

- name: a first container that states no memory wins over others of up to 1Gi
  pod:
    spec:
      containers:
        - {name: wait, resources: {limits: {memory: 2Gi}}}
        - {name: a}
        - {name: b, resources: {limits: {memory: $limit}}}
  gets: {main: $main}
  rows: [{limit: 1Gi, main: a}, {limit: 1025Mi, main: b}]

- name: a helper never wins over another container
  pod: &beside-a-helper
    spec:
      containers:
        - {name: $helper, resources: {limits: {memory: 64Gi}}}
        - {name: a, resources: {limits: {memory: 1Gi}}}
  gets: {main: a}
  rows:
    - helper: istio-proxy
    - helper: linkerd-proxy
    - helper: queue-proxy
    - helper: oauth-proxy
    - helper: kube-rbac-proxy
    - helper: vault-agent
    - helper: wait
    - helper: gke-gcsfuse-sidecar
    - helper: supervisor
    - helper: artifact-plugin-s3
    - helper: tcpxo-daemon

- name: the admin's helpers replace the default ones
  config: {helperContainers: [ship*]}
  pod: *beside-a-helper
  gets: {main: $main}
  rows: [{helper: shipper, main: a}, {helper: istio-proxy, main: istio-proxy}]

- name: a helper wins if it has an accelerator, or if there are only helpers
  pod:
    spec:
      containers:
        - {name: $first, resources: {limits: {memory: 1Gi}}}
        - {name: supervisor, resources: {limits: $limits}}
  gets: {main: supervisor, size: 8Gi}
  rows:
    - {first: logs, limits: {memory: 16Gi, amd.com/gpu: 1}}
    - {first: istio-proxy, limits: {memory: 16Gi}}

- name: a helper with an everyday name is one only on its own platform
  pod:
    metadata: {labels: $labels}
    spec:
      containers: [{name: $first}, {name: engine, resources: {limits: {memory: 1Gi}}}]
  gets: {main: $main}
  rows:
    - {first: agent, labels: {}, main: agent}
    - {first: agent, labels: {seldon-server-name: x}, main: engine}
    - {first: runtime, labels: {}, main: runtime}
    - {first: runtime, labels: {modelserving.volcano.sh/name: x}, main: engine}

- name: an init container never wins
  pod:
    spec:
      initContainers: [{name: init, resources: {limits: {memory: 64Gi}}}]
      containers: [{name: main, resources: {limits: {memory: 8Gi}}}]
  gets: {main: main, size: 4Gi}
