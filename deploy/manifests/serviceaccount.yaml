# Generated from charts/shm-injector/templates/serviceaccount.yaml by "make manifests".
apiVersion: v1
kind: ServiceAccount
metadata:
  name: shm-injector
  namespace: "shm-injector"
  labels:
    app.kubernetes.io/instance: shm-injector
    app.kubernetes.io/name: shm-injector
    app.kubernetes.io/version: 0.4.0
    shm-injector.io/release: shm-injector
automountServiceAccountToken: false
