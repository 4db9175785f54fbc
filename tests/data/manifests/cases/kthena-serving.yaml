apiVersion: workload.serving.volcano.sh/v1alpha1
kind: ModelServing
metadata: {name: chat}
spec:
  template:
    roles:
      - name: lb
        entryTemplate:
          spec:
            containers: [{name: lb, image: nginx}]
      - name: decode
        entryTemplate:
          spec:
            containers:
              - {name: runtime, image: example.com/runtime}
              - {name: engine, image: example.com/engine, resources: {limits: {memory: 1Gi}}}
        workerTemplate:
          spec:
            containers:
              - {name: worker, image: example.com/engine, resources: {limits: {memory: 8Gi}}}
