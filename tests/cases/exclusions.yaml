# Pods that get no patch although they count as ML.

- name: a label or an annotation can rule a pod out
  pod:
    metadata: $metadata
    spec: &plain {containers: [{name: main}]}
  gets: {reason: $reason, size: unchanged}
  rows:
    - {reason: opted-out, metadata: {labels: {shm-injector.io/inject: "false"}}}
    - reason: opted-out
      metadata: {annotations: {shm-injector.io/inject: " False ", shm-injector.io/size: 1Gi}}
    - reason: opted-out
      metadata:
        labels: {shm-injector.io/inject: "true"}
        annotations: {shm-injector.io/inject: "false"}
    - {reason: signed-policy, metadata: {annotations: {io.katacontainers.config.agent.policy: cG9saWN5}}}
    - reason: signed-policy
      metadata: {annotations: {io.katacontainers.config.hypervisor.cc_init_data: a}}
    - {reason: prebuilt-workload, metadata: {labels: {kueue.x-k8s.io/prebuilt-workload-name: w}}}
    - {reason: prebuilt-workload, metadata: {annotations: {kueue.x-k8s.io/prebuilt-workload-name: w}}}

- name: a mirror pod is left alone
  pod:
    metadata: {annotations: {kubernetes.io/config.mirror: hash}}
    spec: {<<: *plain, nodeName: a}
  gets: {reason: mirror-pod, size: unchanged}

- name: a field of the spec can rule a pod out
  pod: {spec: {<<: *plain, $field: $value}}
  gets: {reason: $reason, size: unchanged}
  rows:
    - {reason: host-ipc, field: hostIPC, value: true}
    - {reason: windows, field: os, value: {name: windows}}
    - {reason: windows, field: nodeSelector, value: {kubernetes.io/os: windows}}
    - {reason: mps, field: nodeSelector, value: {nvidia.com/mps.capable: "true"}}
    - {reason: excluded-runtime-class, field: runtimeClassName, value: gvisor}
    - {reason: excluded-runtime-class, field: runtimeClassName, value: gke-gvisor-gpu}
    - {reason: excluded-runtime-class, field: runtimeClassName, value: nvidia-runsc}

- name: a required affinity rules a pod out only if every node that it allows would
  pod:
    spec:
      <<: *plain
      nodeSelector: $nodeSelector
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [$expression]}]
  gets: {reason: $reason}
  policyMayMiss: true
  rows:
    - reason: added
      nodeSelector: {}
      expression: &either {key: kubernetes.io/os, operator: In, values: [linux, windows]}
    - {reason: windows, nodeSelector: {kubernetes.io/os: windows}, expression: *either}
    - reason: mps
      nodeSelector: {}
      expression: {key: nvidia.com/gpu.sharing-strategy, operator: In, values: [mps]}
    - reason: added
      nodeSelector: {}
      expression: {key: nvidia.com/mps.capable, operator: NotIn, values: ["true"]}

- name: a device at /dev/shm, or a /dev that propagates to the node, rules a pod out
  pod:
    spec:
      containers: [{name: main, securityContext: {privileged: true}, $field: [$entry]}]
      volumes: [{name: dev, persistentVolumeClaim: {claimName: dev}}]
  gets: {reason: $reason}
  rows:
    - {reason: device-at-shm, field: volumeDevices, entry: {name: dev, devicePath: /dev/shm/}}
    - reason: dev-propagation
      field: volumeMounts
      entry: {name: dev, mountPath: /dev/, mountPropagation: Bidirectional}
    - {reason: added, field: volumeMounts, entry: {name: dev, mountPath: /dev}}
    - {reason: added, field: volumeMounts, entry: {name: dev, mountPath: /dev/shm/cache}}

- name: a pod with no containers is left alone
  pod: {spec: {containers: []}}
  gets: {reason: no-containers, size: unchanged}
  invalid: true

- name: what only looks like an exclusion is patched
  pod: $pod
  gets: {reason: added}
  rows:
    - pod: {spec: {<<: *plain, hostIPC: false}}
    - pod: {spec: {<<: *plain, runtimeClassName: kata-qemu}}
    - pod:
        metadata:
          labels: {kueue.x-k8s.io/prebuilt-workload-name: w}
          annotations: {kueue.x-k8s.io/pod-group-name: g}
        spec: *plain

- name: the admin excludes pods by a resource of any of their containers
  config: {exclude: {resources: $excluded}}
  pod: {spec: {<<: *plain, initContainers: [{name: init, resources: {limits: $limits}}]}}
  gets: {reason: $reason}
  rows:
    - {excluded: [], limits: {nvidia.com/gpu.shared: 2}, reason: added}
    - {excluded: [nvidia.com/gpu.*], limits: {nvidia.com/gpu.shared: 2}, reason: excluded-resource}
    - {excluded: [nvidia.com/gpu.*], limits: {nvidia.com/gpu.shared: 0}, reason: added}
    - {excluded: [nvidia.com/gpu.*], limits: {nvidia.com/gpu: 2}, reason: added}

- name: the admin's runtime classes replace the default ones
  config: {exclude: {runtimeClasses: [$excluded]}}
  pod: {spec: {<<: *plain, runtimeClassName: $class}}
  gets: {reason: $reason}
  rows:
    - {excluded: kata*, class: kata-qemu, reason: excluded-runtime-class}
    - {excluded: kata*, class: gvisor, reason: added}
    - {excluded: "*", class: null, reason: added}
