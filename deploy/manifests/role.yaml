# Generated from charts/shm-injector/templates/role.yaml by "make manifests".
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: shm-injector
  namespace: "shm-injector"
  labels:
    app.kubernetes.io/instance: shm-injector
    app.kubernetes.io/name: shm-injector
    app.kubernetes.io/version: 0.4.0
    shm-injector.io/release: shm-injector
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [shm-injector-keys]
    verbs: [get, list, watch, patch]
