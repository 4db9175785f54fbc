# Generated from charts/shm-injector/templates/mutatingwebhookconfiguration.yaml by "make manifests".
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: zz-shm-injector
  labels:
    app.kubernetes.io/instance: shm-injector
    app.kubernetes.io/name: shm-injector
    app.kubernetes.io/version: 0.4.0
    shm-injector.io/release: shm-injector
webhooks:
  - name: pods.shm-injector.io
    rules:
      - resources: [pods]
        scope: Namespaced
        apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
    clientConfig:
      service:
        name: shm-injector
        namespace: "shm-injector"
        path: /mutate
        port: 443
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    reinvocationPolicy: IfNeeded
    failurePolicy: Ignore
    timeoutSeconds: 3
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - shm-injector
      matchLabels:
        shm-injector.io/enabled: "true"
  - name: resize.shm-injector.io
    rules:
      - resources: [pods/resize]
        scope: Namespaced
        apiGroups: [""]
        apiVersions: [v1]
        operations: [UPDATE]
    clientConfig:
      service:
        name: shm-injector
        namespace: "shm-injector"
        path: /mutate
        port: 443
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    reinvocationPolicy: Never
    failurePolicy: Ignore
    timeoutSeconds: 3
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - shm-injector
      matchLabels:
        shm-injector.io/enabled: "true"
  - name: notebooks.shm-injector.io
    rules:
      - resources: [notebooks]
        scope: Namespaced
        apiGroups: [kubeflow.org]
        apiVersions: [v1, v1beta1, v1alpha1]
        operations: [CREATE, UPDATE]
    clientConfig:
      service:
        name: shm-injector
        namespace: "shm-injector"
        path: /mutate
        port: 443
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    reinvocationPolicy: IfNeeded
    failurePolicy: Ignore
    timeoutSeconds: 3
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - shm-injector
      matchLabels:
        shm-injector.io/enabled: "true"
  - name: guard.shm-injector.io
    rules:
      - resources: [notebooks]
        scope: Namespaced
        apiGroups: [kubeflow.org]
        apiVersions: [v1, v1beta1, v1alpha1]
        operations: [UPDATE]
    clientConfig:
      service:
        name: shm-injector
        namespace: "shm-injector"
        path: /mutate
        port: 443
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    reinvocationPolicy: IfNeeded
    failurePolicy: Fail
    timeoutSeconds: 3
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - shm-injector
      matchLabels:
        shm-injector.io/enabled: "true"
    matchConditions:
      - expression: |-
          [oldObject, object].all(o, !has(o.metadata.deletionTimestamp)
            && !(has(o.metadata.annotations) && 'kubeflow-resource-stopped' in o.metadata.annotations)
            && has(o.spec) && has(o.spec.template) && has(o.spec.template.spec))
        name: shm-injector.io/notebook-runs
      - expression: |-
          [[oldObject, object].map(o, o.spec.template.spec).map(s, {
            'volumes': has(s.volumes) ? s.volumes : [],
            'containers': (has(s.containers) ? s.containers : []) + (has(s.initContainers) ? s.initContainers : [])})
          ].exists(specs, specs[0].volumes.exists(old,
            old.name.matches('^shm-injector(-?[0-9]+|-on|-off)?$') && (
              !specs[1].volumes.exists(new, new.name == old.name)
              || specs[0].containers.exists(was, has(was.volumeMounts) && was.volumeMounts.exists(m, m.name == old.name)
                && specs[1].containers.exists(now, now.name == was.name
                  && !(has(now.volumeMounts) && now.volumeMounts.exists(m, m.name == old.name)))))
            || has(old.emptyDir) && has(old.emptyDir.medium) && has(oldObject.metadata.annotations)
              && ('shm-injector.io/manifest-size' in oldObject.metadata.annotations
                || 'shm-injector.io/applied' in oldObject.metadata.annotations)
              && specs[0].containers.exists(was, has(was.volumeMounts)
                && was.volumeMounts.exists(m, m.name == old.name && m.mountPath.matches('^/dev/shm/?$')))
              && specs[1].volumes.exists(new, new.name == old.name && has(new.emptyDir)
                && [[old, new].map(v, has(v.emptyDir.sizeLimit) ? string(v.emptyDir.sizeLimit) : '0')].exists(sizes,
                  sizes[0] != sizes[1]
                  && !(sizes.all(text, isQuantity(text)) && quantity(sizes[0]).compareTo(quantity(sizes[1])) == 0)))))
        name: shm-injector.io/update-drops-our-change
  - name: auto.pods.shm-injector.io
    rules:
      - resources: [pods]
        scope: Namespaced
        apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
    clientConfig:
      service:
        name: shm-injector
        namespace: "shm-injector"
        path: /mutate/auto
        port: 443
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    reinvocationPolicy: IfNeeded
    failurePolicy: Ignore
    timeoutSeconds: 3
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - shm-injector
      matchLabels:
        shm-injector.io/enabled: auto
  - name: auto.resize.shm-injector.io
    rules:
      - resources: [pods/resize]
        scope: Namespaced
        apiGroups: [""]
        apiVersions: [v1]
        operations: [UPDATE]
    clientConfig:
      service:
        name: shm-injector
        namespace: "shm-injector"
        path: /mutate/auto
        port: 443
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    reinvocationPolicy: Never
    failurePolicy: Ignore
    timeoutSeconds: 3
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - shm-injector
      matchLabels:
        shm-injector.io/enabled: auto
  - name: auto.notebooks.shm-injector.io
    rules:
      - resources: [notebooks]
        scope: Namespaced
        apiGroups: [kubeflow.org]
        apiVersions: [v1, v1beta1, v1alpha1]
        operations: [CREATE, UPDATE]
    clientConfig:
      service:
        name: shm-injector
        namespace: "shm-injector"
        path: /mutate/auto
        port: 443
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    reinvocationPolicy: IfNeeded
    failurePolicy: Ignore
    timeoutSeconds: 3
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - shm-injector
      matchLabels:
        shm-injector.io/enabled: auto
  - name: auto.guard.shm-injector.io
    rules:
      - resources: [notebooks]
        scope: Namespaced
        apiGroups: [kubeflow.org]
        apiVersions: [v1, v1beta1, v1alpha1]
        operations: [UPDATE]
    clientConfig:
      service:
        name: shm-injector
        namespace: "shm-injector"
        path: /mutate/auto
        port: 443
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    reinvocationPolicy: IfNeeded
    failurePolicy: Fail
    timeoutSeconds: 3
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - shm-injector
      matchLabels:
        shm-injector.io/enabled: auto
    matchConditions:
      - expression: |-
          [oldObject, object].all(o, !has(o.metadata.deletionTimestamp)
            && !(has(o.metadata.annotations) && 'kubeflow-resource-stopped' in o.metadata.annotations)
            && has(o.spec) && has(o.spec.template) && has(o.spec.template.spec))
        name: shm-injector.io/notebook-runs
      - expression: |-
          [[oldObject, object].map(o, o.spec.template.spec).map(s, {
            'volumes': has(s.volumes) ? s.volumes : [],
            'containers': (has(s.containers) ? s.containers : []) + (has(s.initContainers) ? s.initContainers : [])})
          ].exists(specs, specs[0].volumes.exists(old,
            old.name.matches('^shm-injector(-?[0-9]+|-on|-off)?$') && (
              !specs[1].volumes.exists(new, new.name == old.name)
              || specs[0].containers.exists(was, has(was.volumeMounts) && was.volumeMounts.exists(m, m.name == old.name)
                && specs[1].containers.exists(now, now.name == was.name
                  && !(has(now.volumeMounts) && now.volumeMounts.exists(m, m.name == old.name)))))
            || has(old.emptyDir) && has(old.emptyDir.medium) && has(oldObject.metadata.annotations)
              && ('shm-injector.io/manifest-size' in oldObject.metadata.annotations
                || 'shm-injector.io/applied' in oldObject.metadata.annotations)
              && specs[0].containers.exists(was, has(was.volumeMounts)
                && was.volumeMounts.exists(m, m.name == old.name && m.mountPath.matches('^/dev/shm/?$')))
              && specs[1].volumes.exists(new, new.name == old.name && has(new.emptyDir)
                && [[old, new].map(v, has(v.emptyDir.sizeLimit) ? string(v.emptyDir.sizeLimit) : '0')].exists(sizes,
                  sizes[0] != sizes[1]
                  && !(sizes.all(text, isQuantity(text)) && quantity(sizes[0]).compareTo(quantity(sizes[1])) == 0)))))
        name: shm-injector.io/update-drops-our-change
  - name: all.pods.shm-injector.io
    rules:
      - resources: [pods]
        scope: Namespaced
        apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
    clientConfig:
      service:
        name: shm-injector
        namespace: "shm-injector"
        path: /mutate/all
        port: 443
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    reinvocationPolicy: IfNeeded
    failurePolicy: Ignore
    timeoutSeconds: 3
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - shm-injector
      matchLabels:
        shm-injector.io/enabled: all
  - name: all.resize.shm-injector.io
    rules:
      - resources: [pods/resize]
        scope: Namespaced
        apiGroups: [""]
        apiVersions: [v1]
        operations: [UPDATE]
    clientConfig:
      service:
        name: shm-injector
        namespace: "shm-injector"
        path: /mutate/all
        port: 443
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    reinvocationPolicy: Never
    failurePolicy: Ignore
    timeoutSeconds: 3
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - shm-injector
      matchLabels:
        shm-injector.io/enabled: all
  - name: all.notebooks.shm-injector.io
    rules:
      - resources: [notebooks]
        scope: Namespaced
        apiGroups: [kubeflow.org]
        apiVersions: [v1, v1beta1, v1alpha1]
        operations: [CREATE, UPDATE]
    clientConfig:
      service:
        name: shm-injector
        namespace: "shm-injector"
        path: /mutate/all
        port: 443
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    reinvocationPolicy: IfNeeded
    failurePolicy: Ignore
    timeoutSeconds: 3
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - shm-injector
      matchLabels:
        shm-injector.io/enabled: all
  - name: all.guard.shm-injector.io
    rules:
      - resources: [notebooks]
        scope: Namespaced
        apiGroups: [kubeflow.org]
        apiVersions: [v1, v1beta1, v1alpha1]
        operations: [UPDATE]
    clientConfig:
      service:
        name: shm-injector
        namespace: "shm-injector"
        path: /mutate/all
        port: 443
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    reinvocationPolicy: IfNeeded
    failurePolicy: Fail
    timeoutSeconds: 3
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - shm-injector
      matchLabels:
        shm-injector.io/enabled: all
    matchConditions:
      - expression: |-
          [oldObject, object].all(o, !has(o.metadata.deletionTimestamp)
            && !(has(o.metadata.annotations) && 'kubeflow-resource-stopped' in o.metadata.annotations)
            && has(o.spec) && has(o.spec.template) && has(o.spec.template.spec))
        name: shm-injector.io/notebook-runs
      - expression: |-
          [[oldObject, object].map(o, o.spec.template.spec).map(s, {
            'volumes': has(s.volumes) ? s.volumes : [],
            'containers': (has(s.containers) ? s.containers : []) + (has(s.initContainers) ? s.initContainers : [])})
          ].exists(specs, specs[0].volumes.exists(old,
            old.name.matches('^shm-injector(-?[0-9]+|-on|-off)?$') && (
              !specs[1].volumes.exists(new, new.name == old.name)
              || specs[0].containers.exists(was, has(was.volumeMounts) && was.volumeMounts.exists(m, m.name == old.name)
                && specs[1].containers.exists(now, now.name == was.name
                  && !(has(now.volumeMounts) && now.volumeMounts.exists(m, m.name == old.name)))))
            || has(old.emptyDir) && has(old.emptyDir.medium) && has(oldObject.metadata.annotations)
              && ('shm-injector.io/manifest-size' in oldObject.metadata.annotations
                || 'shm-injector.io/applied' in oldObject.metadata.annotations)
              && specs[0].containers.exists(was, has(was.volumeMounts)
                && was.volumeMounts.exists(m, m.name == old.name && m.mountPath.matches('^/dev/shm/?$')))
              && specs[1].volumes.exists(new, new.name == old.name && has(new.emptyDir)
                && [[old, new].map(v, has(v.emptyDir.sizeLimit) ? string(v.emptyDir.sizeLimit) : '0')].exists(sizes,
                  sizes[0] != sizes[1]
                  && !(sizes.all(text, isQuantity(text)) && quantity(sizes[0]).compareTo(quantity(sizes[1])) == 0)))))
        name: shm-injector.io/update-drops-our-change
