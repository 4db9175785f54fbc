# Generated from charts/shm-injector/templates/clusterrole.yaml by "make manifests".
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zz-shm-injector
  labels:
    app.kubernetes.io/instance: shm-injector
    app.kubernetes.io/name: shm-injector
    app.kubernetes.io/version: 0.4.0
    shm-injector.io/release: shm-injector
rules:
  # The webhook watches nodes to learn which of them share their GPUs by MPS.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [zz-shm-injector]
    verbs: [get, list, watch, patch]
