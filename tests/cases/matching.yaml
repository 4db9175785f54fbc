# Which pods count as ML. The platforms and the accelerators have files of their own.

- name: our label or size annotation marks a pod
  level: "true"
  pod:
    metadata: $metadata
    spec: &plain {containers: [{name: main}]}
  gets: {reason: $reason}
  rows:
    - {metadata: {}, reason: not-ml}
    - {metadata: {labels: {shm-injector.io/workload: ml}}, reason: added}
    - {metadata: {labels: {shm-injector.io/workload: ML}}, reason: added}
    - {metadata: {labels: {shm-injector.io/workload: web}}, reason: not-ml}
    - {metadata: {annotations: {shm-injector.io/size: 1Gi}}, reason: added}

- name: spaces around our label's value do not matter
  level: "true"
  pod: {metadata: {labels: {shm-injector.io/workload: " ML "}}, spec: *plain}
  gets: {reason: added}
  invalid: true

- name: the admin's selectors match at every level
  level: "true"
  config:
    match:
      selectors:
        - matchExpressions:
            - {key: team, operator: In, values: [a, b]}
            - {key: tier, operator: NotIn, values: [web]}
            - {key: skip, operator: DoesNotExist}
  pod: {metadata: {labels: $labels}, spec: *plain}
  gets: {reason: $reason}
  rows:
    - {labels: {team: b}, reason: added}
    - {labels: {team: b, tier: web}, reason: not-ml}
    - {labels: {team: b, skip: ""}, reason: not-ml}

- name: the admin's switches widen the match
  level: "true"
  config: {match: $match}
  pod: {spec: {containers: [{name: main, resources: {limits: $limits}}]}}
  gets: {reason: $reason}
  rows:
    - {match: {all: true}, limits: {}, reason: added}
    - {match: {}, limits: {nvidia.com/gpu: 2}, reason: not-ml}
    - {match: {auto: true}, limits: {nvidia.com/gpu: 2}, reason: added}
    - {match: {accelerators: true}, limits: {nvidia.com/gpu: 2}, reason: added}
    - {match: {accelerators: true}, limits: {nvidia.com/gpu: "0"}, reason: not-ml}
    - {match: {accelerators: true}, limits: {vpc.amazonaws.com/efa: 1}, reason: not-ml}

- name: a well-known image matches from the level auto on
  level: $level
  pod: &with-image {spec: {containers: [{name: main, image: $image}]}}
  gets: {reason: $reason}
  rows:
    - {level: "true", image: vllm/vllm-openai, reason: not-ml}
    - {level: auto, image: vllm/vllm-openai, reason: added}
    - {level: auto, image: "mirror.example.com:5000/pytorch/pytorch:2@sha256:ab", reason: added}

- name: what only works beside ML is not a known image
  level: auto
  pod: *with-image
  gets: {reason: not-ml}
  rows:
    - image: lmsysorg/sglang-router:1
    - image: ghcr.io/vllm-project/semantic-router/extproc
    - image: kubeflow/pytorch-operator
    - image: quay.io/kuberay/operator:v1
    - image: nvcr.io/nvidia/k8s/dcgm-exporter
    - image: nvcr.io/nvidia/k8s-device-plugin
    - image: nvidia/cuda:12.4.1-base
    - image: aibrix/vllm-mock
    - image: vllm/vllm-benchmark
    - image: llm-d/llm-d-inference-scheduler
    - image: volcano-sh/downloader
    - image: volcano-sh/kthena-router
    - image: kubeflownotebookswg/jupyter-web-app
    - image: postgres:pytorch
    - image: vllm.example.com:5000/nginx
    - image: example.com/ajax
    - image: example.com/xrayproject/ray
    - image: /
    - image: ":"
    - image: "@"

- name: the admin's images match at every level
  level: "true"
  config: {match: {images: [ml-team/*, "registry:5000/fit", "*/trainer-?"]}}
  pod: *with-image
  gets: $gets
  rows:
    - {image: "mirror/ml-team/a/b:1", gets: {matched: "image:ml-team/*"}}
    - {image: "registry:5000/fit@sha256:ab", gets: {matched: "image:registry:5000/fit"}}
    - {image: trainer-a, gets: {matched: "image:*/trainer-?"}}
    - {image: html-team/a, gets: {reason: not-ml}}

- name: an init container's image does not match
  level: auto
  pod: {spec: {<<: *plain, initContainers: [{name: fetch, image: pytorch/pytorch}]}}
  gets: {reason: not-ml}

- name: the level auto takes a pod that mounts memory at /dev/shm
  level: auto
  pod:
    spec:
      containers:
        - name: main
          resources: {limits: {memory: 8Gi}}
          volumeMounts: [{name: own, mountPath: $path}]
      volumes: [{name: own, emptyDir: $emptyDir}]
  gets: $gets
  policyMayMiss: true
  rows:
    - {path: /dev/shm, emptyDir: {medium: Memory}, gets: {matched: volume}}
    - {path: /dev/shm, emptyDir: {}, gets: {reason: not-ml}}
    - {path: /tmp, emptyDir: {medium: Memory}, gets: {reason: not-ml}}
