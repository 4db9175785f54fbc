# Each row has the labels of a real pod. Add a new platform's rows to one of the first three cases.

- name: these platforms match at the level true
  level: "true"
  pod: &labelled {metadata: {labels: $labels}, spec: {containers: [{name: node}]}}
  gets: &matched {preset: $preset}
  rows: &at-true
    - {preset: kubeflow-notebooks, labels: {notebook-name: x}}
    - {preset: kubeflow-notebooks, labels: {notebooks.kubeflow.org/workspace-name: x}}
    - {preset: kubeflow-notebooks, labels: {opendatahub.io/workbenches: "true"}}
    - {preset: kubeflow-training, labels: {training.kubeflow.org/operator-name: x}}
    - {preset: kubeflow-training, labels: {training.kubeflow.org/job-name: x}}
    - {preset: kubeflow-training, labels: {jobset.sigs.k8s.io/replicatedjob-name: node}}
    - {preset: kubeflow-training, labels: {jobset.sigs.k8s.io/replicatedjob-name: launcher}}
    - {preset: kubeflow-pipelines, labels: {pipelines.kubeflow.org/v2_component: "true"}}
    - {preset: kubeflow-pipelines, labels: {pipeline/runid: x}}
    - {preset: kserve, labels: {serving.kserve.io/inferenceservice: x}}
    - {preset: kserve, labels: {kserve.io/component: workload}}
    - {preset: kserve, labels: {modelmesh-service: x}}
    - {preset: kserve, labels: {serving.kubeflow.org/inferenceservice: x}}
    - {preset: jupyterhub, labels: {component: singleuser-server}}
    - {preset: jupyterhub, labels: {app.kubernetes.io/component: singleuser-server}}
    - {preset: flyte, labels: {flyte.org/managed: "true"}}
    - {preset: flyte, labels: {execution-id: x, task-name: x}}

- name: these platforms match at the level auto
  level: auto
  pod: *labelled
  gets: *matched
  rows: &at-auto
    - {preset: katib, labels: {katib.kubeflow.org/trial: x}}
    - {preset: kuberay, labels: {ray.io/is-ray-node: "yes"}}
    - {preset: metaflow, labels: {app.kubernetes.io/name: metaflow-task, workflows.argoproj.io/workflow: x}}
    - {preset: zenml, labels: {step_name: x, run_id: x, run_name: x, pipeline: x, project_id: x}}
    - {preset: zenml, labels: {run: x, pipeline: x}}
    - {preset: mlrun, labels: {mlrun/class: job}}
    - {preset: clearml, labels: {clearml-agent-queue: x}}
    - {preset: clearml, labels: {CLEARML: agent}}
    - {preset: wandb-launch, labels: {wandb.ai/monitor: "true"}}
    - {preset: determined, labels: {determined: x}}
    - {preset: polyaxon, labels: {app.kubernetes.io/part-of: polyaxon-runs, app.kubernetes.io/component: polyaxon-jobs}}
    - {preset: skypilot, labels: {skypilot-cluster-name: x}}
    - {preset: skypilot, labels: {parent: skypilot}}
    - {preset: torchx, labels: {torchx.pytorch.org/app-name: x, volcano.sh/job-name: x}}
    - {preset: hyperpod, labels: {HPJob: x}}
    - {preset: seldon, labels: {seldon-deployment-id: x}}
    - {preset: seldon, labels: {seldon-server-name: x}}
    - {preset: yatai, labels: {yatai.ai/bento-deployment: x}}
    - {preset: kubeai, labels: {app.kubernetes.io/managed-by: kubeai, app: model}}
    - {preset: kaito, labels: {kaito.sh/workspace: x}}
    - {preset: kaito, labels: {kaito.sh/ragengine: x}}
    - {preset: nim, labels: {app.kubernetes.io/part-of: nim-service}}
    - {preset: dynamo, labels: {nvidia.com/dynamo-component-type: worker}}
    - {preset: dynamo, labels: {nvidia.com/dynamo-component-type: decode}}
    - {preset: ome, labels: {ome.io/inferenceservice: x, component: engine}}
    - {preset: vllm-production-stack, labels: {app.kubernetes.io/component: serving-engine}}
    - {preset: vllm-production-stack, labels: {helm-release-name: x, model: x}}
    - {preset: aibrix, labels: {model.aibrix.ai/name: x}}
    - {preset: aibrix, labels: {storm-service-name: x}}
    - {preset: llm-d, labels: {llm-d.ai/role: prefill}}
    - {preset: llm-d, labels: {llm-d.ai/role: encode}}
    - {preset: llm-d, labels: {llm-d.ai/role: prefill-decode}}
    - {preset: llm-d, labels: {llm-d.ai/role: encode-prefill}}
    - {preset: llm-d, labels: {llm-d.ai/role: encode-prefill-decode}}
    - {preset: llm-d, labels: {llm-d.ai/role: both}}
    - {preset: llm-d, labels: {llm-d.ai/engine-type: sglang}}
    - {preset: llm-d, labels: {llm-d.ai/inferenceServing: "true"}}
    - {preset: kthena, labels: {modelserving.volcano.sh/name: x, modelserving.volcano.sh/role: prefill}}
    - preset: kthena
      labels: {modelserving.volcano.sh/name: x, modelserving.volcano.sh/role: leader, workload.serving.volcano.sh/model-name: x}
    - {preset: rolebasedgroup, labels: {rbg.workloads.x-k8s.io/group-name: x}}
    - {preset: rolebasedgroup, labels: {rolebasedgroup.workloads.x-k8s.io/name: x}}
    - {preset: leaderworkerset, labels: {leaderworkerset.sigs.k8s.io/name: x}}
    - {preset: jobset, labels: {jobset.sigs.k8s.io/jobset-name: x, jobset.sigs.k8s.io/replicatedjob-name: workers}}

- name: these general-purpose systems match when the admin names them
  level: "true"
  config: &naming-it {match: {presets: [$preset]}}
  pod: *labelled
  gets: *matched
  rows: &when-named
    - {preset: argo, labels: {workflows.argoproj.io/workflow: x}}
    - {preset: tekton, labels: {tekton.dev/taskRun: x}}
    - {preset: airflow, labels: {kubernetes_pod_operator: "True"}}
    - {preset: airflow, labels: {kubernetes_executor: "True"}}
    - {preset: prefect, labels: {prefect.io/flow-run-id: x}}
    - {preset: dagster, labels: {dagster/run-id: x}}
    - {preset: spark, labels: {spark-role: driver}}
    - {preset: spark, labels: {spark-role: executor}}
    - {preset: dask, labels: {dask.org/component: worker}}
    - {preset: dask, labels: {gateway.dask.org/cluster: x}}
    - {preset: volcano, labels: {volcano.sh/job-name: x}}
    - {preset: appwrapper, labels: {workload.codeflare.dev/appwrapper: x}}
    - {preset: grove, labels: {grove.io/podclique: x}}
    - {preset: slinky, labels: {app.kubernetes.io/name: slurmd, app.kubernetes.io/component: worker}}
    - {preset: knative, labels: {serving.knative.dev/revision: x}}
    - {preset: kueue, labels: {kueue.x-k8s.io/managed: "true"}}
    - {preset: kai, labels: {kai.scheduler/queue: x}}
    - {preset: kai, labels: {runai/queue: x}}

- name: an ML platform of the level auto does not match at true
  level: "true"
  pod: *labelled
  gets: &not-ml {reason: not-ml}
  rows: *at-auto

- name: an ML platform of the level auto matches at true when the admin names it
  level: "true"
  config: *naming-it
  pod: *labelled
  gets: *matched
  rows: *at-auto

- name: a general-purpose system does not match at auto
  level: auto
  pod: *labelled
  gets: *not-ml
  rows: *when-named

- name: the admin's presets replace the default ones
  level: "true"
  config: {match: {presets: []}}
  pod: *labelled
  gets: *not-ml
  rows: *at-true

- name: the level auto takes every ML platform, whatever the presets are
  level: auto
  config: {match: {presets: []}}
  pod: *labelled
  gets: *matched
  rows: *at-true

- name: a JobSet's job with one of Trainer's names is not Trainer's without its container
  level: $level
  pod:
    metadata:
      labels: {jobset.sigs.k8s.io/jobset-name: x, jobset.sigs.k8s.io/replicatedjob-name: $job}
    spec: {containers: [{name: launcher}]}
  gets: $gets
  rows:
    - {job: node, level: "true", gets: *not-ml}
    - {job: launcher, level: "true", gets: *not-ml}
    - {job: node, level: auto, gets: {preset: jobset}}
    - {job: launcher, level: auto, gets: {preset: jobset}}

- name: a pod of the Training Operator needs no container of a particular name
  level: "true"
  pod: {metadata: {labels: {training.kubeflow.org/job-name: x}}, spec: {containers: [{name: main}]}}
  gets: {preset: kubeflow-training}

- name: a platform's controllers, routers and downloaders do not match, even when it is named
  level: auto
  config:
    match:
      presets: [argo, tekton, airflow, prefect, dagster, spark, dask, volcano,
                appwrapper, grove, slinky, knative, kueue, kai]
  pod: {metadata: {labels: $labels}, spec: {containers: [{name: main}]}}
  gets: *not-ml
  rows:
    - labels: {execution-id: x}
    - labels: {component: hub}
    - labels: {katib.kubeflow.org/experiment: x}
    - labels: {app.kubernetes.io/part-of: metaflow}
    - labels: {mlrun/class: build}
    - labels: {app.kubernetes.io/part-of: polyaxon-runs, app.kubernetes.io/component: polyaxon-cleaners}
    - labels: {app.kubernetes.io/managed-by: k8s-nim-operator}
    - labels: {nvidia.com/dynamo-component-type: frontend}
    - labels: {ome.io/inferenceservice: x, component: router}
    - labels: {app.kubernetes.io/component: router, helm-release-name: x}
    - labels: {workflows.argoproj.io/workflow: x, workflows.argoproj.io/component: agent}
    - labels: {app.kubernetes.io/name: dask-gateway}
    - labels: {jobset.sigs.k8s.io/jobset-name: x, jobset.sigs.k8s.io/replicatedjob-name: dataset-initializer}
    - labels: {jobset.sigs.k8s.io/jobset-name: x, jobset.sigs.k8s.io/replicatedjob-name: model-initializer}
    - labels: {llm-d.ai/igw-mode: llm-d-router-gateway}
    - labels: {llm-d.ai/role: router}
    - labels: {app: llm-d-coordinator}
    - labels: {app.kubernetes.io/component: kthena-router}
    - labels: {app.kubernetes.io/component: kthena-controller-manager}
    - labels: {modelserving.volcano.sh/name: x, modelserving.volcano.sh/role: lb}
    - labels: {modelserving.volcano.sh/name: x, modelserving.volcano.sh/role: router}
    - labels: {modelserving.volcano.sh/name: x, modelserving.volcano.sh/role: proxy}
    - labels: {app: kai-resource-reservation, runai-gpu-group: x}
    - labels: {app: scaling-pod, shared-gpu-pod-name: x}
    - labels: {run: nginx}
