# The volume that the webhook adds, and what becomes of it when the webhook meets it again.

- name: a new volume is mounted in every container that has no /dev/shm
  pod:
    spec:
      initContainers: [{name: init}, {name: sidecar, restartPolicy: Always}]
      containers:
        - &main {name: main, resources: {limits: {memory: 8Gi}}}
        - {name: own, volumeMounts: [{name: mine, mountPath: $path}]}
      volumes: [{name: mine, emptyDir: {medium: Memory, sizeLimit: 1Gi}}]
  gets:
    mounts: {init: shm-injector, sidecar: shm-injector, main: shm-injector, own: mine}
    volumes: {shm-injector: 4Gi, mine: 1Gi}
    annotations:
      shm-injector.io/applied: added shm-injector 4Gi
      shm-injector.io/reason: 50% of the 8Gi memory limit of container "main"
  policyMayMiss: $odd
  rows: [{path: /dev/shm, odd: false}, {path: /dev//shm/, odd: true}]

- name: our name gets a number if another volume has it, or a mount whose volume may come later
  pod:
    spec:
      containers: [{<<: *main, volumeMounts: [{name: shm-injector-2, mountPath: /claim}]}]
      volumes: [{name: shm-injector, emptyDir: {medium: Memory}}]
  gets:
    mounts: {main: shm-injector-3}
    size: 4Gi
    annotations: {backup.velero.io/backup-volumes-excludes: shm-injector-3}
  invalid: true

- name: a container that came later shares our volume, whose size follows the main container
  pod:
    metadata: &added {annotations: {shm-injector.io/applied: added shm-injector 4Gi}}
    spec:
      containers:
        - {<<: *main, volumeMounts: &mounted [{name: shm-injector, mountPath: /dev/shm}]}
        - {name: $later, resources: $resources}
      volumes: &ours [{name: shm-injector, emptyDir: {medium: Memory, sizeLimit: 4Gi}}]
  gets:
    reason: $reason
    mounts: {main: shm-injector, $later: shm-injector}
    volumes: {shm-injector: $size}
  rows:
    - {later: istio-proxy, resources: {}, reason: mounted, size: 4Gi}
    - {later: big, resources: {limits: {memory: 32Gi}}, reason: resized, size: 16Gi}

- name: our size follows a new limit, but never gives less than no volume would
  pod:
    metadata: *added
    spec: &under-another-limit
      containers: [{name: main, resources: {limits: {memory: $limit}}, volumeMounts: *mounted}]
      volumes: *ours
  gets: {size: $size, annotations: {shm-injector.io/applied: $applied}}
  rows:
    - {limit: 16Gi, size: 8Gi, applied: added shm-injector 8Gi}
    - {limit: 200Mi, size: 100Mi, applied: added shm-injector 100Mi}
    - {limit: 100Mi, size: 64Mi, applied: added shm-injector 64Mi}
    - {limit: 60Mi, size: 27Mi, applied: added shm-injector 27Mi}

- name: a size that the applied annotation does not record is its author's
  pod: {metadata: {annotations: $annotations}, spec: *under-another-limit}
  gets: {reason: author-sized, volumes: {shm-injector: 4Gi}}
  rows:
    - {limit: 16Gi, annotations: {}}
    - {limit: 16Gi, annotations: {shm-injector.io/applied: added shm-injector 2Gi}}

- name: our volume is used again if it has lost its mounts
  pod: {metadata: *added, spec: {containers: [*main], volumes: *ours}}
  gets: {mounts: {main: shm-injector}, volumes: {shm-injector: 4Gi}}
  policyMayMiss: true

- name: the annotations of a Notebook's Pod are stale, so they never change a size that is there
  pod:
    metadata: &stale
      labels: {notebook-name: lab}
      annotations: {shm-injector.io/size: 1Gi, shm-injector.io/applied: added shm-injector 6Gi}
    spec:
      containers:
        - name: main
          resources: {limits: {memory: $limit}}
          volumeMounts: [{name: $volume, mountPath: /dev/shm}]
      volumes: [{name: $volume, emptyDir: {medium: Memory, sizeLimit: $before}}]
  gets: $gets
  policyMayMiss: true
  rows:
    - {volume: shm-injector, before: 6Gi, limit: 8Gi, gets: {reason: up-to-date, size: 6Gi}}
    - {volume: shm-injector, before: 2Gi, limit: 1Gi, gets: {size: 988Mi}}
    - {volume: dshm, before: 6Gi, limit: 8Gi, gets: {size: unchanged}}
    - {volume: dshm, before: 6Gi, limit: 1Gi, gets: {size: unchanged, warnings: [is not under]}}
    - {volume: dshm, before: null, limit: 8Gi, gets: {size: 8128Mi}}

- name: once the recorded volume has left its spec, a Notebook no longer asks for a size
  pod: {metadata: *stale, spec: {containers: [*main]}}
  gets: {size: 4Gi}
  policyMayMiss: true

- name: a Notebook's Pod is held under joblib's threshold for what a PodDefault gave it
  pod:
    metadata: {<<: *added, labels: {notebook-name: lab}}
    spec:
      containers:
        - <<: *main
          envFrom: [{configMapRef: {name: a}}]
          volumeMounts: [{name: shm-injector, mountPath: /dev/shm}, {name: home, mountPath: /home}]
      volumes:
        - {name: shm-injector, emptyDir: {medium: Memory, sizeLimit: 4Gi}}
        - {name: home, persistentVolumeClaim: {claimName: home}}
  gets: {size: 1907Mi}
  policyMayMiss: true
