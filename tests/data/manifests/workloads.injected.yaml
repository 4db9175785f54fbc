# One of each built-in kind that makes pods, each in another style.
apiVersion: v1
kind: Pod
metadata:
  name: plain
  labels: {shm-injector.io/workload: ml}
spec:
  initContainers:
  - name: fetch
    image: example.com/fetch
    volumeMounts:
    - name: dshm
      mountPath: /dev/shm
    env:
    - name: JOBLIB_TEMP_FOLDER
      value: /tmp
  containers:
  - name: train   # the café model
    image: "example.com/train"
    env:
    - {name: VERBOSE, value: "on"}
    - {name: JOBLIB_TEMP_FOLDER, value: /tmp}
    resources:
      limits:
        memory: 8Gi
    args:
    - |
      # not a comment
      python train.py
    volumeMounts:
    - name: dshm
      mountPath: /dev/shm
  volumes:
  - name: dshm
    emptyDir:
      medium: Memory
      sizeLimit: 4Gi

---
apiVersion: apps/v1
kind: Deployment
metadata:
    name: wide
spec:
    selector:
        matchLabels: &labels
            shm-injector.io/workload: ml
    template:
        metadata:
            labels: *labels
        spec:
            volumes:
                -   name: dshm
                    configMap:
                        name: settings
                        defaultMode: 0644
                -   name: dshm-2
                    emptyDir:
                        medium: Memory
                        sizeLimit: 614Mi
            containers:
                -   name: serve
                    image: example.com/serve
                    volumeMounts:
                        -   name: dshm
                            mountPath: /etc/settings
                        -   name: dshm-2
                            mountPath: /dev/shm
                    resources: {limits: {memory: 1.2Gi}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: uncapped}
spec:
  selector: {matchLabels: {component: singleuser-server}}
  template:
    metadata: {labels: {component: singleuser-server}}
    spec:
      containers:
        - name: lab
          image: example.com/lab
          resources: {limits: {memory: 10Gi}}
          volumeMounts: [{name: shm, mountPath: /dev/shm}]
      volumes:
        - name: shm
          emptyDir:
            medium: Memory # as the form wrote it
            sizeLimit: 10168Mi
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: not-ml}
spec:
  selector: {matchLabels: {app: logs}}
  template:
    metadata: {labels: {app: logs}}
    spec:
      containers: [{name: logs, image: example.com/logs}]
---
apiVersion: v1
kind: List
items:
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: listed}
    spec:
      template:
        metadata:
          annotations: {shm-injector.io/size: 3g}
        spec:
          restartPolicy: Never
          containers:
            - name: train
              image: example.com/train
              volumeMounts:
                - name: dshm
                  mountPath: /dev/shm
              env:
                - name: JOBLIB_TEMP_FOLDER
                  value: /tmp
          volumes:
            - name: dshm
              emptyDir:
                medium: Memory
                sizeLimit: 3Gi
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: '0 3 * * *'
  jobTemplate:
    spec:
      template:
        metadata:
          labels: {shm-injector.io/workload: ml}
        spec:
          restartPolicy: Never
          volumes:
            - {name: data, emptyDir: {}}
            - {name: dshm, emptyDir: {medium: Memory, sizeLimit: 16Gi}}
          containers:
            - name: train
              image: example.com/train
              resources: {limits: {nvidia.com/gpu: 2}}
              volumeMounts:
                - name: dshm
                  mountPath: /dev/shm
              env:
                - name: JOBLIB_TEMP_FOLDER
                  value: /tmp
