# A Kubeflow Notebook needs no label. Its Pod gets half of its memory limit: 4Gi.
apiVersion: kubeflow.org/v1
kind: Notebook
metadata:
  name: research
spec:
  template:
    spec:
      containers:
        - name: research
          image: registry.example.com/jupyter-pytorch:latest
          resources:
            limits:
              memory: 8Gi
