exclude:
  resources: [nvidia.com/gpu.shared]
  runtimeClasses: ["kata-*"]
joblibTempFolder: false
injectedAnnotations:
  backup.velero.io/backup-volumes-excludes: shm-injector
