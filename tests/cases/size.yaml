# How large a new volume is. CONTRIBUTING.md explains the fields of a case.

- name: the size is half the memory limit, in whole MiB
  pod:
    spec:
      containers:
        - {name: main, resources: {limits: {memory: $limit}}}
  gets: {reason: added, size: $size}
  rows:
    - {limit: 8Gi, size: 4Gi}
    - {limit: 1288490188800m, size: 614Mi}
    - {limit: 130Mi, size: 65Mi}

- name: the largest limit does not overflow
  pod:
    spec:
      containers:
        - {name: main, resources: {limits: {memory: 8Ei}}}
  gets: {size: 4398046511103Mi}
  policyMayMiss: true

- name: a request or an accelerator does not matter beside a limit
  pod: {spec: {containers: [{name: main, resources: $resources}]}}
  gets: {size: $size}
  rows:
    - {resources: {limits: {memory: 12G}, requests: {memory: 8G}}, size: 5722Mi}
    - {resources: {limits: {memory: 8Gi, nvidia.com/gpu: 8}}, size: 4Gi}

- name: a volume that is no larger than the default 64Mi is not added
  pod: {spec: {containers: [{name: main, resources: {limits: {memory: $limit}}}]}}
  gets: {reason: too-small, size: unchanged}
  rows: [{limit: 128Mi}, {limit: 129Mi}]

- name: the limit is the smaller of the container's and the pod's
  pod:
    spec:
      resources: {limits: {memory: 6Gi}}
      containers: [{name: main, resources: $resources}]
  gets: {size: $size, sentence: $sentence}
  rows:
    - {resources: {}, size: 3Gi, sentence: 50% of the 6Gi memory limit of the pod}
    - {resources: {limits: {memory: 2Gi}}, size: 1Gi, sentence: 2Gi memory limit of container}

- name: a container's limit that is above the pod's does not count
  pod:
    spec:
      resources: {limits: {memory: 6Gi}}
      containers: [{name: main, resources: {limits: {memory: 8Gi}}}]
  gets: {size: 3Gi}
  invalid: true

- name: with no limit, the size is the largest of 2Gi, 8Gi for each accelerator and half the request
  pod: {spec: {containers: [{name: main, resources: $resources}]}}
  gets: {size: $size}
  rows:
    - {resources: {}, size: 2Gi}
    - {resources: {limits: {memory: "0"}}, size: 2Gi}
    - {resources: {requests: {memory: 1Gi}}, size: 2Gi}
    - {resources: {limits: {nvidia.com/gpu: 4}}, size: 32Gi}
    - {resources: {limits: {nvidia.com/gpu: 4, nvidia.com/gpu.shared: "2"}}, size: 32Gi}
    - {resources: {limits: {nvidia.com/gpu: 4}, requests: {memory: 100Gi}}, size: 50Gi}

- name: an accelerator counts as a request too, and their number does not overflow
  pod: {spec: {containers: [{name: main, resources: {requests: {nvidia.com/gpu: $count}}}]}}
  gets: {size: $size}
  rows: [{count: 4, size: 32Gi}, {count: 1E, size: 8796093022207Mi}]
  invalid: true

- name: the pod's request counts where the container states none
  pod:
    spec:
      resources: {requests: {memory: 200Gi}}
      containers: [{name: main, resources: $resources}]
  gets: {size: $size, sentence: $sentence}
  rows:
    - {resources: {}, size: 100Gi, sentence: 50% of the 200Gi memory request of the pod}
    - {resources: {requests: {memory: 10Gi}}, size: 5Gi, sentence: 10Gi memory request of container}

- name: the admin sets the sizes for a container with no limit
  config: {size: {fallback: 1Gi, perAccelerator: 3Gi}}
  pod: {spec: {containers: [{name: main, resources: $resources}]}}
  gets: {size: $size}
  rows:
    - {resources: {}, size: 1Gi}
    - {resources: {limits: {nvidia.com/gpu: 2}}, size: 6Gi}

- name: the minimum raises a derived size, the maximum lowers it, and the ceiling wins
  config: {size: {min: 2Gi, max: 6Gi}}
  pod: {spec: {containers: [{name: main, resources: {limits: {memory: $limit}}}]}}
  gets: {size: $size}
  rows:
    - {limit: 3Gi, size: 2Gi}
    - {limit: 1Gi, size: 988Mi}
    - {limit: 64Gi, size: 6Gi}

- name: the admin's share stays under the ceiling
  config: {size: {percent: $percent}}
  pod: {spec: {containers: [{name: main, resources: {limits: {memory: 64Gi}}}]}}
  gets: {size: $size}
  rows: [{percent: 62.5, size: 40Gi}, {percent: 100, size: 65248Mi}]
