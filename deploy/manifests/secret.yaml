# Generated from charts/shm-injector/templates/secret.yaml by "make manifests".
# The replicas fill this Secret. It has no data key here, so an upgrade leaves what they wrote.
apiVersion: v1
kind: Secret
metadata:
  name: shm-injector-keys
  namespace: "shm-injector"
  labels:
    app.kubernetes.io/instance: shm-injector
    app.kubernetes.io/name: shm-injector
    app.kubernetes.io/version: 0.4.0
    shm-injector.io/release: shm-injector
type: Opaque
