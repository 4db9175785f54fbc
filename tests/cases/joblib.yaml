# joblib moves its files into any /dev/shm of over 2 GB. Setting JOBLIB_TEMP_FOLDER, or a smaller
# size, keeps them on disk.

- name: the variable comes only with a volume of ours that is large enough to draw joblib
  pod:
    metadata: {annotations: $annotations}
    spec: {containers: [{name: main, resources: {limits: $limits}}]}
  gets: {joblib: $joblib}
  rows:
    - {limits: {memory: 4Gi}, annotations: {}, joblib: {main: /tmp}}
    - {limits: {}, annotations: {}, joblib: {main: /tmp}}
    - {limits: {}, annotations: {shm-injector.io/size: 1908Mi}, joblib: {main: /tmp}}
    - {limits: {}, annotations: {shm-injector.io/size: 1907Mi}, joblib: {}}

- name: the admin can turn the variable off
  config: &turned-off {joblibTempFolder: false}
  pod: {spec: {containers: [&main {name: main, resources: {limits: {memory: 8Gi}}}]}}
  gets: {size: 4Gi, joblib: {}}

- name: an author's volume brings the variable only if we raise it over the threshold
  pod:
    metadata: {annotations: $annotations}
    spec:
      containers: [{<<: *main, volumeMounts: [{name: dshm, mountPath: /dev/shm}]}]
      volumes: [{name: dshm, emptyDir: {medium: Memory, sizeLimit: $before}}]
  gets: {joblib: $joblib}
  policyMayMiss: true
  rows:
    - {before: null, annotations: {}, joblib: {}}
    - {before: null, annotations: {shm-injector.io/size: 4Gi}, joblib: {}}
    - {before: 1Gi, annotations: {shm-injector.io/size: 4Gi}, joblib: {main: /tmp}}

- name: it is set in each container that has our mount and is no helper
  pod:
    spec:
      initContainers: [{name: fetch}]
      containers:
        - *main
        - {name: istio-proxy}
        - {name: own, volumeMounts: [{name: dshm, mountPath: /dev/shm}]}
      volumes: [{name: dshm, emptyDir: {medium: Memory}}]
  gets: {joblib: {fetch: /tmp, main: /tmp}}

- name: it names the folder that joblib would have used, and replaces no value of the author's
  pod: {spec: {containers: [{<<: *main, $field: $value}]}}
  gets: {size: 4Gi, joblib: {main: $folder}}
  policyMayMiss: true
  rows:
    - {field: env, value: [], folder: /tmp}
    - {field: env, value: null, folder: /tmp}
    - {field: envFrom, value: [{configMapRef: {name: a}}], folder: /tmp}
    - {field: env, value: [{name: TMPDIR, value: /a}, {name: TMPDIR, value: /tmp/b"}], folder: /tmp/b"}
    - {field: env, value: [{name: TMPDIR, value: ""}], folder: /tmp}
    - {field: env, value: [{name: TMP, value: /var/tmp}], folder: /var/tmp}
    - {field: args, value: [TMPDIR=/a python fit.py], folder: /tmp}
    - {field: env, value: [{name: JOBLIB_TEMP_FOLDER, value: /dev/shm}], folder: /dev/shm}
    - {field: env, value: [{name: JOBLIB_TEMP_FOLDER}], folder: ""}

- name: under a read-only root, the folder must be on a volume that can be written
  pod:
    spec:
      containers:
        - <<: *main
          securityContext: {readOnlyRootFilesystem: true}
          env: [{name: TMPDIR, value: $tmpdir}]
          volumeMounts: [{name: tmp, mountPath: $path, readOnly: $readOnly}]
      volumes: [{name: tmp, $kind: $source}]
  gets: {joblib: $joblib}
  policyMayMiss: true
  rows:
    - &writable {tmpdir: "", path: /tmp/, readOnly: false, kind: emptyDir, source: {}, joblib: {main: /tmp}}
    - {<<: *writable, readOnly: true, joblib: {}}
    - {<<: *writable, kind: configMap, source: {name: a}, joblib: {}}
    - {<<: *writable, kind: persistentVolumeClaim, source: {claimName: a, readOnly: true}, joblib: {}}
    - {<<: *writable, tmpdir: /a, joblib: {}}
    - {<<: *writable, tmpdir: /a, path: /a, joblib: {main: /a}}

- name: where no folder is known to be as good as joblib's own choice, the size is held
  pod:
    spec: &in-doubt
      containers: [{<<: *main, volumeMounts: &scratch [{name: scratch, mountPath: /scratch}], $field: $value}]
      volumes: &nfs [{name: scratch, nfs: {server: a, path: /a}}]
  gets: {size: 1907Mi, joblib: {}, sentence: $cause}
  policyMayMiss: true
  rows: &doubts
    - field: securityContext
      value: {readOnlyRootFilesystem: true}
      cause: container "main" cannot write to /tmp
    - field: env
      value: [{name: TMPDIR, value: /missing}]
      cause: container "main" may not be able to write to its temporary folder
    - field: env
      value: [{name: TMPDIR, value: $(HOME)/a}]
      cause: container "main" has a temporary folder that its spec does not show
    - field: env
      value: [{name: TMPDIR, valueFrom: {secretKeyRef: {name: a, key: b}}}]
      cause: container "main" has a temporary folder that its spec does not show
    - field: args
      value: [export TMPDIR=/scratch; python fit.py]
      cause: container "main" may name a temporary folder in its command or a ConfigMap
    - field: envFrom
      value: [{configMapRef: {name: a}}]
      cause: container "main" may name a temporary folder in its command or a ConfigMap

- name: a limit on ephemeral storage holds the size too, if another volume has more room
  pod:
    spec:
      containers:
        - {name: main, resources: {limits: {memory: 8Gi, ephemeral-storage: 1Gi}}, volumeMounts: *scratch}
      volumes: *nfs
  gets: {size: 1907Mi, joblib: {}, sentence: has less room in /tmp than on another of its volumes}
  policyMayMiss: true

- name: a size that was asked for is not held
  pod: {metadata: {annotations: {shm-injector.io/size: 5Gi}}, spec: *in-doubt}
  gets: {size: 5Gi}
  policyMayMiss: true
  rows: *doubts

- name: the size is not held if the admin has turned the variable off
  config: *turned-off
  pod: {spec: *in-doubt}
  gets: {size: 4Gi}
  rows: *doubts

- name: the size is not held in a pod with an accelerator
  pod:
    spec:
      containers:
        - {name: main, resources: {limits: {memory: 8Gi, amd.com/gpu: 1}}, volumeMounts: *scratch, $field: $value}
      volumes: *nfs
  gets: {size: 4Gi}
  policyMayMiss: true
  rows: *doubts

- name: the size is not held if the author has named joblib's folder
  pod:
    spec:
      containers:
        - <<: *main
          securityContext: {readOnlyRootFilesystem: true}
          env: [{name: JOBLIB_TEMP_FOLDER, value: /a}]
  gets: {size: 4Gi}

- name: a scratch volume alone, or a locked-down sidecar, holds no size down
  pod:
    spec:
      containers:
        - {<<: *main, volumeMounts: *scratch}
        - name: logs
          image: logs
          resources: {limits: {memory: 128Mi}}
          securityContext: {readOnlyRootFilesystem: true}
      volumes: *nfs
  gets: {size: 4Gi, joblib: {main: /tmp}}
  policyMayMiss: true
