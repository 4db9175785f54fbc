# A pod whose author has already mounted something at /dev/shm.

- name: a Memory emptyDir with no size is capped at the ceiling, whatever size.max says
  config: $config
  pod: &sized
    spec:
      containers:
        - &main
          name: main
          resources: {limits: {memory: 8Gi}}
          volumeMounts: &mounted [{name: dshm, mountPath: /dev/shm}]
      volumes: [{name: dshm, emptyDir: {medium: Memory, sizeLimit: $before}}]
  gets: {reason: capped, size: 8128Mi, annotations: {shm-injector.io/applied: capped dshm 8128Mi}}
  policyMayMiss: true
  rows:
    - {before: null, config: {}}
    - {before: "0", config: {}}
    - {before: null, config: {size: {max: 1Gi}}}
    - {before: null, config: {existing: raise}}

- name: our cap follows the limit, until the author changes the size
  pod:
    metadata: &capped {annotations: {shm-injector.io/applied: capped dshm 8128Mi}}
    spec: &sized-under-limit
      containers: [{<<: *main, resources: {limits: {memory: $limit}}}]
      volumes: [{name: dshm, emptyDir: {medium: Memory, sizeLimit: $before}}]
  gets: $gets
  policyMayMiss: true
  rows:
    - {before: 8128Mi, limit: 64Gi, gets: {size: 65248Mi}}
    - {before: 1Gi, limit: 8Gi, gets: {reason: author-sized, size: unchanged}}

- name: a cap changes no mount
  pod:
    spec:
      containers: [*main, {name: logs}]
      volumes: &unsized [{name: dshm, emptyDir: {medium: Memory}}]
  gets: {mounts: {main: dshm}, size: 8128Mi}
  policyMayMiss: true

- name: a pod whose containers never restart needs no cap, and no warning
  pod:
    spec:
      restartPolicy: Never
      containers: [*main]
      volumes: [{name: dshm, emptyDir: {medium: Memory, sizeLimit: $before}}]
  gets: {reason: $reason, size: unchanged}
  rows: [{before: null, reason: uncapped-no-restart}, {before: 8Gi, reason: author-sized}]

- name: a pod needs the cap if any of its containers can restart
  pod: {spec: $spec}
  gets: {reason: capped}
  policyMayMiss: true
  rows:
    - spec: {restartPolicy: OnFailure, containers: [*main], volumes: *unsized}
    - spec:
        restartPolicy: Never
        initContainers: [{name: side, restartPolicy: Always}]
        containers: [*main]
        volumes: *unsized
    - spec:
        restartPolicy: Never
        containers:
          - <<: *main
            restartPolicy: Never
            restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [42]}}]
        volumes: *unsized

- name: a volume needs no cap if a helper writes to it under a limit of its own
  pod:
    spec:
      containers: [*main, {name: istio-proxy, resources: $resources, volumeMounts: *mounted}]
      volumes: *unsized
  gets: {reason: $reason}
  policyMayMiss: true
  rows:
    - {resources: {limits: {memory: 1Gi}}, reason: uncapped-shared}
    - {resources: {}, reason: capped}

- name: a volume that cannot be capped is left, with a warning
  pod: {spec: {containers: $containers, volumes: *unsized}}
  gets: {reason: $reason, size: unchanged, warnings: [$warning]}
  rows:
    - containers:
        - *main
        - &loader
          name: loader
          resources: {limits: {memory: 1Gi}}
          volumeMounts: [{name: dshm, mountPath: /shm}]
      reason: uncapped-shared
      warning: '"loader" mounts it too'
    - containers: [{name: main, volumeMounts: *mounted}]
      reason: uncapped-no-limit
      warning: has no memory limit
    - containers:
        - &with-tmp
          <<: *main
          volumeMounts:
            - {name: dshm, mountPath: /dev/shm}
            - {name: dshm, mountPath: /tmp, subPath: tmp}
      reason: uncapped-shared
      warning: was not capped, as it also backs "/tmp"

- name: the admin can keep every unsized volume as it is
  config: {existing: keep}
  pod: {spec: {containers: [*main], volumes: *unsized}}
  gets: {reason: uncapped-kept, size: unchanged}

- name: a cap of ours that no longer fits, and cannot be moved, draws a warning
  config: $config
  pod:
    metadata: *capped
    spec:
      containers: [{<<: *main, resources: {limits: {memory: 2Gi}}}, $other]
      volumes: [{name: dshm, emptyDir: {medium: Memory, sizeLimit: 8128Mi}}]
  gets: {size: unchanged, warnings: $warnings}
  rows:
    - {config: {}, other: *loader, warnings: [stays at 8128Mi, is not under the 2Gi]}
    - {config: {existing: keep}, other: {name: logs}, warnings: [is not under the 2Gi]}

- name: an author's size is left, with a warning if it is dangerous
  pod: *sized
  gets: {reason: author-sized, size: unchanged, warnings: $warnings}
  rows:
    - {before: 1Gi, warnings: []}
    - {before: 8Gi, warnings: [is not under, use 8128Mi or less]}
    - {before: 1G, warnings: [not page-aligned, use 953Mi]}

- name: KubeRay's volume at the limit draws no warning, and another author's does
  pod:
    metadata: {labels: $labels}
    spec:
      containers:
        - name: main
          resources: {limits: {memory: 8G}}
          volumeMounts: [{name: shared-mem, mountPath: /dev/shm}]
      volumes: [{name: shared-mem, emptyDir: {medium: Memory, sizeLimit: 8G}}]
  gets: {size: unchanged, warnings: $warnings}
  rows:
    - {labels: {ray.io/is-ray-node: "yes"}, warnings: []}
    - {labels: {}, warnings: [is not under]}

- name: any other kind of volume is left, even if the pod asks for a size
  pod:
    metadata: &asking {annotations: {shm-injector.io/size: 2Gi}}
    spec: {containers: [*main], volumes: $volumes}
  gets: {reason: other-volume, size: unchanged, warnings: $warnings}
  invalid: $missing
  rows:
    - {volumes: [{name: dshm, hostPath: {path: /dev/shm}}], warnings: [], missing: false}
    - {volumes: [{name: dshm, emptyDir: {}}], warnings: [on disk], missing: false}
    - {volumes: [], warnings: [], missing: true}

- name: a read-only mount draws a warning
  pod:
    spec:
      containers: [{<<: *main, volumeMounts: [{name: dshm, mountPath: /dev/shm, readOnly: true}]}]
      volumes: &one-gi [{name: dshm, emptyDir: {medium: Memory, sizeLimit: 1Gi}}]
  gets: {size: unchanged, warnings: [read-only]}

- name: the size annotation sets the size of any Memory emptyDir, whatever the admin keeps
  config: {existing: keep}
  pod:
    metadata: *asking
    spec:
      containers:
        - {name: main, resources: $resources, volumeMounts: [{name: $volume, mountPath: /dev/shm}]}
      volumes: [{name: $volume, emptyDir: {medium: Memory, sizeLimit: $before}}]
  gets: {reason: resized, size: 2Gi}
  policyMayMiss: true
  rows:
    - {volume: dshm, before: null, resources: {limits: {memory: 8Gi}}}
    - {volume: dshm, before: null, resources: {}}
    - {volume: dshm, before: 1Gi, resources: {limits: {memory: 8Gi}}}
    - {volume: shm-injector, before: 1Gi, resources: {limits: {memory: 8Gi}}}

- name: the size label does so too
  pod:
    metadata: {labels: {shm-injector.io/size: 6g}}
    spec: {containers: [*main], volumes: *one-gi}
  gets: {size: 6Gi, annotations: {shm-injector.io/applied: resized dshm 6Gi}}
  policyMayMiss: true

- name: a copy of a resized pod that no longer asks for the size is capped
  pod:
    metadata: {annotations: {shm-injector.io/applied: resized dshm 1Gi}}
    spec: {containers: [*main], volumes: *one-gi}
  gets: {annotations: {shm-injector.io/applied: capped dshm 8128Mi}}
  policyMayMiss: true

- name: with hostIPC, a pod is judged by its own volume, and gets no mount
  pod:
    spec:
      hostIPC: true
      containers:
        - {<<: *main, volumeMounts: [{name: $volume, mountPath: /dev/shm}]}
        - {name: logs, resources: {limits: {memory: 1Gi}}}
      volumes: [{name: $volume, emptyDir: {medium: Memory, sizeLimit: $before}}]
  gets: {reason: $reason, mounts: {main: $volume}, volumes: {$volume: $size}}
  policyMayMiss: true
  rows:
    - {volume: dshm, before: 1Gi, reason: author-sized, size: 1Gi}
    - {volume: dshm, before: null, reason: capped, size: 8128Mi}
    - {volume: shm-injector, before: 1Gi, reason: author-sized, size: 1Gi}

- name: the admin can have a hard-coded size raised to the derived one, and none is lowered
  config: &raise {existing: raise}
  pod: *sized
  gets: $gets
  rows:
    - {before: 256M, gets: {size: 4Gi, annotations: {shm-injector.io/applied: resized dshm 4Gi}}}
    - {before: 6Gi, gets: {reason: author-sized, size: unchanged}}
    - {before: 16Gi, gets: {reason: author-sized, size: unchanged, warnings: [is not under]}}

- name: a size is raised no further than size.max
  config: {existing: raise, size: {max: 3Gi}}
  pod: {spec: {containers: [*main], volumes: *one-gi}}
  gets: {size: 3Gi}

- name: a raised size is held under joblib's threshold, unless the volume was over it already
  config: *raise
  pod:
    spec:
      containers: [{<<: *main, securityContext: {readOnlyRootFilesystem: true}}]
      volumes: [{name: dshm, emptyDir: {medium: Memory, sizeLimit: $before}}]
  gets: {size: $size}
  rows: [{before: 1Gi, size: 1907Mi}, {before: 2Gi, size: 4Gi}]

- name: a size is not raised if it was asked for, is a Notebook's, or also backs another path
  config: *raise
  pod: {metadata: $metadata, spec: {containers: [$container], volumes: *one-gi}}
  gets: {size: unchanged}
  rows:
    - {metadata: {annotations: {shm-injector.io/size: 1Gi}}, container: *main}
    - {metadata: {labels: {notebook-name: lab}}, container: *main}
    - {metadata: {}, container: *with-tmp}

- name: a size that is asked for wins over the raised one
  config: *raise
  pod:
    metadata: {annotations: {shm-injector.io/size: 512Mi}}
    spec: {containers: [*main], volumes: *one-gi}
  gets: {size: 512Mi}
  policyMayMiss: true

- name: a copy of a raised pod keeps its size, as long as that fits under its limit
  config: *raise
  pod:
    metadata: {annotations: {shm-injector.io/applied: resized dshm 4Gi}}
    spec: *sized-under-limit
  gets: $gets
  policyMayMiss: true
  rows:
    - {before: 4Gi, limit: 8Gi, gets: {reason: up-to-date, size: 4Gi}}
    - {before: 4Gi, limit: 6Gi, gets: {reason: up-to-date, size: 4Gi}}
    - {before: 4Gi, limit: 2Gi, gets: {size: 2008Mi}}
