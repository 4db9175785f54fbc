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
