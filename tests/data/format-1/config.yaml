# Every key that version 0.1.0 knew, each with a value that shows in some decision.
mode: apply
size: {percent: 60%, fallback: 3Gi, perAccelerator: 5Gi, min: 256Mi, max: 40Gi}
existing: cap
match:
  presets: [kubeflow-notebooks, kubeflow-training, kubeflow-pipelines, kserve, jupyterhub]
  selectors:
    - matchLabels: {team: vision}
    - matchExpressions: [{key: app, operator: In, values: [serve]}]
  accelerators: true
  all: false
helperContainers: [shipper]
acceleratorResources: ["example.com/chip-*"]
namespaces:
  - {names: ["pilot-*"], mode: report}
  - {names: [wide], size: {percent: 25}, existing: keep, match: {all: true}}
