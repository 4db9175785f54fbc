# Kubernetes' built-in CEL mutation doing the core of the job: half of the first container's limit,
# mounted in every app container. It is a JSON patch, which is faster than an apply configuration,
# and takes for granted that the lists exist.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata:
  name: cel
spec:
  failurePolicy: Fail
  reinvocationPolicy: Never
  matchConstraints:
    namespaceSelector:
      matchLabels: {peer: cel}
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  matchConditions:
    - name: not-mounted
      expression: >-
        !object.spec.containers.exists(c, c.?volumeMounts.orValue([]).exists(m, m.mountPath == "/dev/shm"))
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          [JSONPatch{op: "add", path: "/spec/volumes/-", value: Object.spec.volumes{
            name: "shm", emptyDir: Object.spec.volumes.emptyDir{
              medium: "Memory",
              sizeLimit: string(quantity(object.spec.containers[0].resources.limits.memory).asInteger() / 2097152) + "Mi"}}}]
          + object.spec.containers.transformList(i, c, JSONPatch{
            op: "add", path: "/spec/containers/" + string(i) + "/volumeMounts/-",
            value: Object.spec.containers.volumeMounts{name: "shm", mountPath: "/dev/shm"}})
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: cel
spec:
  policyName: cel
