# Generated from charts/shm-injector/templates/validatingadmissionpolicy.yaml by "make manifests".
# RBAC cannot limit the webhook to one field, so this policy lets it change only caBundle. It
# compares all keys, not a fixed list, so that it also covers the fields of later Kubernetes
# versions.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: zz-shm-injector
  labels:
    app.kubernetes.io/instance: shm-injector
    app.kubernetes.io/name: shm-injector
    app.kubernetes.io/version: 0.4.0
    shm-injector.io/release: shm-injector
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [admissionregistration.k8s.io]
        apiVersions: ["*"]
        resources: [mutatingwebhookconfigurations]
        resourceNames: [zz-shm-injector]
        operations: [UPDATE]
  matchConditions:
    - name: is-the-webhook
      expression: request.userInfo.username == 'system:serviceaccount:shm-injector:shm-injector'
  variables:
    - name: before
      expression: dyn(oldObject)
    - name: after
      expression: dyn(object)
  validations:
    - message: shm-injector may change only caBundle, not metadata
      reason: Forbidden
      expression: |-
        [variables.before.metadata, variables.after.metadata].all(side, side.all(key,
          key in ['generation', 'managedFields', 'resourceVersion'] ||
          variables.before.metadata[?key] == variables.after.metadata[?key]))
    - message: shm-injector may change only caBundle, not the list of webhooks
      reason: Forbidden
      expression: |-
        variables.before.?webhooks.orValue([]).map(entry, entry.name) ==
        variables.after.?webhooks.orValue([]).map(entry, entry.name)
    - message: shm-injector may change only caBundle, not the rest of a webhook
      reason: Forbidden
      expression: |-
        variables.after.?webhooks.orValue([]).all(after,
          variables.before.webhooks.exists(before, [before, after].all(side,
            side.all(key, key == 'clientConfig' || before[?key] == after[?key]) &&
            side.clientConfig.all(key,
              key == 'caBundle' || before.clientConfig[?key] == after.clientConfig[?key]))))
