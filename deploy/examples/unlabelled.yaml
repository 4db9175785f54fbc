# No label marks this Pod as ML. In a namespace at the level auto, its GPU does.
apiVersion: v1
kind: Pod
metadata:
  name: serve
spec:
  containers:
    - name: vllm
      image: vllm/vllm-openai:v0.8.0
      resources:
        limits:
          memory: 24Gi
          nvidia.com/gpu: 1
