# The annotations that come with our volume.

- name: our volume is kept out of Velero's backups, beside whatever else is
  pod:
    metadata: {annotations: $annotations}
    spec: &plain {containers: [{name: main}]}
  gets: {annotations: {backup.velero.io/backup-volumes-excludes: $list}}
  rows:
    - {annotations: {}, list: shm-injector}
    - {annotations: {backup.velero.io/backup-volumes-excludes: ""}, list: shm-injector}
    - {annotations: {backup.velero.io/backup-volumes-excludes: "a,b"}, list: "a,b,shm-injector"}
    - {annotations: {backup.velero.io/backup-volumes-excludes: "shm-injector,a"}, list: "shm-injector,a"}

- name: the admin's annotations go with our volume, and replace none of the pod's
  config: &injecting
    injectedAnnotations: {a/b: "\"c\"\n", d: e, backup.velero.io/backup-volumes-excludes: cache}
  pod: {metadata: {annotations: $annotations}, spec: *plain}
  gets:
    annotations: {a/b: $text, d: e, backup.velero.io/backup-volumes-excludes: "cache,shm-injector"}
  rows:
    - {annotations: {}, text: "\"c\"\n"}
    - {annotations: {a/b: ""}, text: ""}

- name: a pod that gets no volume gets no annotation
  config: *injecting
  pod: {spec: {containers: [{name: main, resources: {limits: {memory: 100Mi}}}]}}
  gets: {size: unchanged}

- name: an author's volume brings neither kind of annotation
  config: *injecting
  pod:
    spec:
      containers:
        - name: main
          resources: {limits: {memory: 8Gi}}
          volumeMounts: [{name: dshm, mountPath: /dev/shm}]
      volumes: [{name: dshm, emptyDir: {medium: Memory}}]
  gets: {reason: capped, annotations: {d: null, backup.velero.io/backup-volumes-excludes: null}}
  policyMayMiss: true
