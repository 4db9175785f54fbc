# Leaves out what not every Kubernetes from 1.25 to 1.29 serves: admission policies and matchConditions.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target:
      kind: ValidatingAdmissionPolicy(Binding)?
    patch: |
      $patch: delete
      kind: ValidatingAdmissionPolicy
      metadata:
        name: any
  - patch: |
      apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingWebhookConfiguration
      metadata:
        name: zz-shm-injector
      webhooks:
        - {name: guard.shm-injector.io, $patch: delete}
        - {name: auto.guard.shm-injector.io, $patch: delete}
        - {name: all.guard.shm-injector.io, $patch: delete}
