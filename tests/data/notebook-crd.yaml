# A stand-in for Kubeflow's Notebook resource. It has the same names and versions, and the same schema
# for the fields that the webhook touches: lists are atomic, quantities stay as they were written, and
# the template has no metadata. NOTEBOOK_CRD makes the tests use the real one.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: notebooks.kubeflow.org
spec:
  group: kubeflow.org
  scope: Namespaced
  names: {kind: Notebook, singular: notebook, plural: notebooks}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema: &schema
        openAPIV3Schema:
          type: object
          properties:
            status: &open {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              properties:
                template:
                  type: object
                  properties:
                    spec:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      required: [containers]
                      properties:
                        containers: &containers
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            required: [name]
                            properties:
                              name: {type: string}
                              volumeMounts:
                                type: array
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                  required: [name, mountPath]
                                  properties: {name: {type: string}, mountPath: {type: string}}
                        initContainers: *containers
                        volumes:
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            required: [name]
                            properties:
                              name: {type: string}
                              downwardAPI: *open
                              emptyDir:
                                type: object
                                properties:
                                  medium: {type: string}
                                  sizeLimit: {x-kubernetes-int-or-string: true}
    - {name: v1beta1, served: true, storage: false, subresources: {status: {}}, schema: *schema}
    - {name: v1alpha1, served: true, storage: false, subresources: {status: {}}, schema: *schema}
