# What counts as an accelerator. A pod with no memory limit gets 8Gi for each one, so the size shows
# how many were counted.

- name: a resource that counts devices gives their number
  level: auto
  pod: &with-three {spec: {containers: [{name: main, resources: {limits: {$resource: 3}}}]}}
  gets: {size: 24Gi}
  rows:
    - resource: nvidia.com/gpu
    - resource: nvidia.com/gpu.shared
    - resource: nvidia.com/mig-1g.5gb
    - resource: amd.com/gpu
    - resource: amd.com/cpx_nps4
    - resource: intel.com/gpu
    - resource: intel.com/gaudi
    - resource: gpu.intel.com/i915
    - resource: gpu.intel.com/xe
    - resource: habana.ai/gaudi
    - resource: aws.amazon.com/neuron
    - resource: aws.amazon.com/neurondevice
    - resource: google.com/tpu
    - resource: huawei.com/Ascend910B4-1
    - resource: cambricon.com/mlu370
    - resource: volcano.sh/vgpu-number
    - resource: hygon.com/dcunum
    - resource: ibm.com/spyre_pf_tier0
    - resource: deviceclass.resource.kubernetes.io/gpu.nvidia.com
    - resource: deviceclass.resource.kubernetes.io/gaudi.intel.com

- name: a resource that counts memory or cores stands for one device
  level: auto
  pod: *with-three
  gets: {size: 8Gi}
  rows: &shares
    - resource: nvidia.com/gpumem
    - resource: nvidia.com/gpucores
    - resource: huawei.com/Ascend910B-memory
    - resource: aws.amazon.com/neuroncore
    - resource: cambricon.com/mlu.smlu.vmemory
    - resource: cambricon.com/mlumem
    - resource: aliyun.com/gpu-mem
    - resource: tencent.com/vcuda-core
    - resource: koordinator.sh/gpu

- name: such a resource adds nothing to the devices that are counted
  level: auto
  pod: {spec: {containers: [{name: main, resources: {limits: {$resource: 3000, nvidia.com/gpu: 2}}}]}}
  gets: {size: 16Gi}
  rows: *shares

- name: such a resource stands for one device even if the admin's globs take it in
  config: {acceleratorResources: ["*/*"]}
  pod: *with-three
  gets: {size: 8Gi}
  rows: *shares

- name: other devices are not accelerators
  level: auto
  pod: *with-three
  gets: {reason: not-ml}
  rows:
    - resource: intel.com/qat
    - resource: nvidia.com/priority
    - resource: gpu.intel.com/i915_monitoring
    - resource: rdma/hca
    - resource: deviceclass.resource.kubernetes.io/compute-domain-daemon.nvidia.com
    - resource: deviceclass.resource.kubernetes.io/dra.net

- name: a claim counts as one accelerator, and ranks below a named one
  level: auto
  pod:
    spec:
      resourceClaims: [{name: a, resourceClaimName: a}, {name: b, resourceClaimName: b}]
      containers: $containers
  gets: {size: $size}
  rows:
    - {size: 8Gi, containers: [&claiming {name: main, resources: {claims: [{name: a}]}}]}
    - {size: 8Gi, containers: [{name: logs, resources: {limits: {memory: 2Gi}}}, *claiming]}
    - size: 1Gi
      containers:
        - {name: a, resources: {limits: {memory: 64Gi}, claims: [{name: a}]}}
        - {name: b, resources: {limits: {memory: 2Gi, amd.com/gpu: 1}}}
    - size: 8Gi
      containers: [{name: a, resources: {limits: {amd.com/gpu: 1}, claims: [{name: a}, {name: b}]}}]

- name: a fraction of a GPU is asked for by annotation
  level: auto
  pod:
    metadata: {annotations: $annotations}
    spec: {containers: [{name: a}, {name: b, resources: {limits: {memory: 6Gi}}}]}
  gets: {size: $size}
  policyMayMiss: true
  rows:
    - {size: 8Gi, annotations: {gpu-fraction: "0.5"}}
    - {size: 16Gi, annotations: {gpu-memory: "2000", gpu-fraction-num-devices: "2"}}
    - {size: 3Gi, annotations: {gpu-fraction: "0.5", gpu-fraction-container-name: b}}
    - {size: unchanged, annotations: {gpu-memory: plenty}}
    - size: 16Gi
      annotations: {nvidia.com/container.a.gpu-memory.request: 40G, gpu-fraction-num-devices: "2"}
    - {size: 3Gi, annotations: {nvidia.com/container.b.gpu-memory.limit: 4Gi}}
    - {size: unchanged, annotations: {nvidia.com/container.c.gpu-memory.limit: 4Gi}}

- name: a pod that only holds a GPU for other pods is not ML
  level: auto
  pod: {spec: {containers: [{name: $container, resources: {limits: {nvidia.com/gpu: 2}}}]}}
  gets: {size: $size}
  rows:
    - {container: resource-reservation, size: unchanged}
    - {container: scaling-pod, size: unchanged}
    - {container: train, size: 16Gi}

- name: the fallback policy cannot see the nodes, so it leaves a single GPU unless MPS is ruled out
  pod:
    spec:
      nodeSelector: $nodeSelector
      containers: [{name: main, resources: {limits: {nvidia.com/gpu: 1}}}]
  gets: {size: 8Gi}
  policyMayMiss: $mayLandOnMps
  rows:
    - {nodeSelector: {}, mayLandOnMps: true}
    - {nodeSelector: {nvidia.com/mps.capable: "false"}, mayLandOnMps: false}
