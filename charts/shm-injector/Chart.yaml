apiVersion: v2
name: shm-injector
description: A mutating admission webhook that gives ML pods a /dev/shm of the right size
type: application
# The only place where the version is written. CMake and the scripts read this line.
version: &version 0.4.0
appVersion: *version
kubeVersion: ">=1.25.0-0"
keywords: [shared-memory, pytorch, nccl, kubeflow, admission-webhook]
