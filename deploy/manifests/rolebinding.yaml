# Generated from charts/shm-injector/templates/rolebinding.yaml by "make manifests".
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: shm-injector
  namespace: "shm-injector"
  labels:
    app.kubernetes.io/instance: shm-injector
    app.kubernetes.io/name: shm-injector
    app.kubernetes.io/version: 0.4.0
    shm-injector.io/release: shm-injector
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: shm-injector
subjects:
  - kind: ServiceAccount
    name: shm-injector
    namespace: "shm-injector"
