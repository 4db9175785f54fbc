# Generated from charts/shm-injector/templates/validatingadmissionpolicybinding.yaml by "make manifests".
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: zz-shm-injector
  labels:
    app.kubernetes.io/instance: shm-injector
    app.kubernetes.io/name: shm-injector
    app.kubernetes.io/version: 0.4.0
    shm-injector.io/release: shm-injector
spec:
  policyName: zz-shm-injector
  validationActions: [Deny]
