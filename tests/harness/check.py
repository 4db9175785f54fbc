"""Runs `check`, and makes the objects that it looks at."""

import json

from harness import eventually
from harness.diagnosis import run_tool
from harness.objects import ML, container, pod

POLICIES = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolic"
NO_MEMORY_VOLUME = (
    "!has(object.spec.volumes) || object.spec.volumes.all(v, "
    "!has(v.emptyDir) || !has(v.emptyDir.medium) || v.emptyDir.medium != 'Memory')"
)


def check(cluster, *flags):
    result = run_tool("check", "-o", "json", *flags, env=cluster.env)
    assert result.stdout, result.stderr
    report = json.loads(result.stdout)
    assert result.returncode == (1 if report["failed"] else 3 if report["notChecked"] else 0)
    return report


def lines(report, code=None, result=None):
    return [
        line
        for line in report["checks"]
        if code in (None, line["check"]) and result in (None, line["result"])
    ]


def names(line):
    return {workload["name"] for workload in line["workloads"]}


def gpu_pod(resource="nvidia.com/gpu", **options):
    """A GPU pod with no labels by default, so the level auto counts it as ML and true does not."""
    return pod(container(resources={"limits": {resource: 1}}), **{"labels": {}} | options)


def create_pod(cluster, namespace, name, manifest=None, **metadata):
    manifest = manifest or pod()
    manifest = manifest | {"metadata": manifest["metadata"] | {"name": name} | metadata}
    return cluster.call("POST", f"/api/v1/namespaces/{namespace}/pods", manifest)


def create_owner(cluster, namespace, kind, name, manifest=None, **fields):
    """Creates a Deployment, StatefulSet, DaemonSet, Job or CronJob. Returns its path."""
    manifest = manifest or pod(labels=ML)
    labels = manifest["metadata"]["labels"] | {"app": name}
    template = {"metadata": {"labels": labels}, "spec": manifest["spec"]}
    group, spec = "apps", {"selector": {"matchLabels": {"app": name}}, "template": template}
    if kind.endswith("Job"):
        template["spec"] = template["spec"] | {"restartPolicy": "Never"}
        group, spec = "batch", {"template": template}
    if kind == "CronJob":
        spec = {"schedule": "0 0 1 1 *", "jobTemplate": {"spec": spec}}
    path = f"/apis/{group}/v1/namespaces/{namespace}/{kind.lower()}s"
    cluster.call("POST", path, {"metadata": {"name": name}, "spec": spec | fields})
    return f"{path}/{name}"


def enforce(cluster, name, validations):
    """A ValidatingAdmissionPolicy for pods in the namespaces labelled `name`=on."""
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"]}
    probe = {"expression": "object.spec.containers[0].name != 'is-it-enforced'"}
    policy = {
        "matchConstraints": {"resourceRules": [rule | {"operations": ["CREATE"]}]},
        "validations": [*validations, probe],
    }
    binding = {
        "policyName": name,
        "validationActions": ["Deny"],
        "matchResources": {"namespaceSelector": {"matchLabels": {name: "on"}}},
    }
    cluster.call("POST", f"{POLICIES}ies", {"metadata": {"name": name}, "spec": policy})
    cluster.call("POST", f"{POLICIES}ybindings", {"metadata": {"name": name}, "spec": binding})
    path = f"/api/v1/namespaces/{cluster.create_namespace({name: 'on'})}/pods?dryRun=All"
    refused = pod(container("is-it-enforced"))
    eventually(lambda: cluster.request("POST", path, refused).status == 422, "the policy")
