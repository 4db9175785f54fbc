# The size annotation, the label of the same name, and CRI-O's annotation.

- name: the annotation takes a quantity or a percentage
  pod: &asking-under-64Gi
    metadata: {annotations: {shm-injector.io/size: $asked}}
    spec: {containers: [{name: main, resources: {limits: {memory: 64Gi}}}]}
  gets: {size: $size}
  rows:
    - {asked: 8Gi, size: 8Gi}
    - {asked: 8G, size: 7629Mi}
    - {asked: 100M, size: 95Mi}
    - {asked: 75%, size: 48Gi}

- name: it also takes rarer quantities, and what people type from Docker
  pod: *asking-under-64Gi
  gets: {size: $size}
  policyMayMiss: true
  rows:
    - {asked: 8g, size: 8Gi}
    - {asked: 8gb, size: 8Gi}
    - {asked: 8GB, size: 8Gi}
    - {asked: 8GiB, size: 8Gi}
    - {asked: 8 Gi, size: 8Gi}
    - {asked: 8gi, size: 8Gi}
    - {asked: " 8Gi\n", size: 8Gi}
    - {asked: 512m, size: 512Mi}
    - {asked: 1.5g, size: 1536Mi}
    - {asked: "2e9", size: 1907Mi}
    - {asked: "1048576", size: 1Mi}
    - {asked: 12.5 %, size: 8Gi}
    - {asked: 1288490188800m, size: 1228Mi}

- name: a size that is asked for may be under 64Mi, but not over the ceiling
  pod: &asking
    metadata: {annotations: {shm-injector.io/size: $asked}}
    spec: {containers: [{name: main, resources: {limits: {memory: $limit}}}]}
  gets: $gets
  rows:
    - {asked: 32Mi, limit: 128Mi, gets: {size: 32Mi}}
    - {asked: 32Mi, limit: 1Mi, gets: {size: unchanged}}
    - {asked: 75%, limit: 8Gi, gets: {size: 6Gi}}
    - {asked: 100%, limit: 8Gi, gets: {size: 8128Mi, warnings: [was lowered to 8128Mi]}}
    - asked: 16Gi
      limit: 8Gi
      gets: {size: 8128Mi, warnings: ['"16Gi" was lowered to 8128Mi', write 8128Mi or less]}

- name: the admin's maximum lowers it, and the minimum does not raise it
  config: {size: {min: 2Gi, max: 6Gi}}
  pod: *asking
  gets: $gets
  rows:
    - {asked: 1Gi, limit: 8Gi, gets: {size: 1Gi}}
    - {asked: 7Gi, limit: 8Gi, gets: {size: 6Gi, warnings: [the configured maximum]}}

- name: an annotation that cannot be used counts as absent
  pod:
    metadata: {annotations: {shm-injector.io/size: $asked}}
    spec: &under-8Gi {containers: [{name: main, resources: {limits: {memory: 8Gi}}}]}
  gets: {size: 4Gi, warnings: [(write 8Gi or 75%); using 4Gi instead]}
  policyMayMiss: true
  rows:
    - {asked: "8"}
    - {asked: lots}
    - {asked: ""}
    - {asked: "0"}
    - {asked: -1Gi}
    - {asked: 1023Ki}
    - {asked: 101%}
    - {asked: -5%}
    - {asked: 0%}
    - {asked: "%"}
    - {asked: Gi}
    - {asked: 8Gi8}

- name: a percentage needs a limit
  pod:
    metadata: {annotations: {shm-injector.io/size: 75%}}
    spec: {containers: [{name: main}]}
  gets: {size: 2Gi, warnings: [needs a memory limit]}
  policyMayMiss: true

- name: the size is read from a label too, and the annotation wins
  level: "true"
  pod:
    metadata: {labels: {shm-injector.io/size: 1.5Gi}, annotations: $annotations}
    spec: *under-8Gi
  gets: {size: $size}
  rows:
    - {annotations: {}, size: 1536Mi}
    - {annotations: {shm-injector.io/size: 25%}, size: 2Gi}

- name: a label that cannot be used, or that a bad annotation hides, counts as absent
  level: "true"
  pod:
    metadata: {labels: {shm-injector.io/size: $label}, annotations: $annotations}
    spec: *under-8Gi
  gets: {size: 4Gi, warnings: [shm-injector.io/size "lots" is not a size]}
  policyMayMiss: true
  rows:
    - {label: lots, annotations: {}}
    - {label: 1Gi, annotations: {shm-injector.io/size: lots}}

- name: CRI-O's annotation asks for a size, and ours wins over it
  pod:
    metadata: {annotations: $annotations}
    spec: {containers: [{name: main}]}
  gets: $gets
  policyMayMiss: true
  rows:
    - {annotations: {io.kubernetes.cri-o.ShmSize: 16Gi}, gets: {size: 16Gi}}
    - {annotations: {shm-size.crio.io: 16Gi}, gets: {size: 16Gi}}
    - {annotations: {shm-size.crio.io: 16 gigs}, gets: {size: 2Gi}}
    - {annotations: {shm-size.crio.io: 16Gi, shm-injector.io/size: 1Gi}, gets: {size: 1Gi}}
    - annotations: {shm-size.crio.io: 16Gi, shm-injector.io/size: lots}
      gets: {size: 16Gi, warnings: [is not a size]}

- name: CRI-O's size stays under the ceiling
  pod: {metadata: &crio {annotations: {shm-size.crio.io: 16Gi}}, spec: *under-8Gi}
  gets: {size: 8128Mi, warnings: [was lowered to 8128Mi]}
  policyMayMiss: true

- name: CRI-O's annotation does not make a pod ML
  level: "true"
  pod: {metadata: *crio, spec: *under-8Gi}
  gets: {reason: not-ml, size: unchanged}

- name: CRI-O sizes only the default mount, so its annotation says nothing of an author's volume
  pod:
    metadata: *crio
    spec:
      containers: [{name: main, volumeMounts: [{name: dshm, mountPath: /dev/shm}]}]
      volumes: [{name: dshm, emptyDir: {medium: Memory, sizeLimit: 1Gi}}]
  gets: {reason: author-sized, size: unchanged}
