# Generated from charts/shm-injector/templates/poddisruptionbudget.yaml by "make manifests".
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: shm-injector
  namespace: "shm-injector"
  labels:
    app.kubernetes.io/instance: shm-injector
    app.kubernetes.io/name: shm-injector
    app.kubernetes.io/version: 0.4.0
    shm-injector.io/release: shm-injector
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: shm-injector
      app.kubernetes.io/instance: "shm-injector"
