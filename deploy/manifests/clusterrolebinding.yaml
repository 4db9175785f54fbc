# Generated from charts/shm-injector/templates/clusterrolebinding.yaml by "make manifests".
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: zz-shm-injector
  labels:
    app.kubernetes.io/instance: shm-injector
    app.kubernetes.io/name: shm-injector
    app.kubernetes.io/version: 0.4.0
    shm-injector.io/release: shm-injector
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: zz-shm-injector
subjects:
  - kind: ServiceAccount
    name: shm-injector
    namespace: "shm-injector"
