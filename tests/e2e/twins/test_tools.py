"""What the tools write keeps joblib where it was, as what the webhook writes does."""

import json
import re

import pytest
import yaml
from e2e.twins.rows import READ_ONLY, WORKLOADS, joblib_pod, maps_in
from harness import eventually
from harness.diagnosis import advised_lines, audit, doctor_pod, follow
from harness.manifests import inject
from harness.node import MIB, PATIENCE, Pod
from harness.programs import require_environment

STAYS = ["sh", "-c", f"python {WORKLOADS}/joblib_folder.py; exec sleep 3600"]


class Deployment:
    def __init__(self, cluster, options):
        self.cluster, self.namespace = cluster, cluster.create_namespace()
        template = joblib_pod(command=STAYS, **options)
        template["metadata"] = {"labels": template["metadata"]["labels"]}
        template["spec"] |= {"restartPolicy": "Always", "terminationGracePeriodSeconds": 0}
        spec = {"selector": {"matchLabels": template["metadata"]["labels"]}, "template": template}
        self.manifest = {"apiVersion": "apps/v1", "kind": "Deployment", "spec": spec}
        self.manifest["metadata"] = {"name": "fit"}
        self.apply(json.dumps(self.manifest))

    def apply(self, text):
        self.kubectl("apply", "--filename=-", stdin=text)

    def kubectl(self, *arguments, **options):
        return self.cluster.run("kubectl", "--namespace", self.namespace, *arguments, **options)

    def pod(self):
        self.kubectl("rollout", "status", "deployment/fit", f"--timeout={PATIENCE}s")
        pods = self.cluster.call("GET", f"/api/v1/namespaces/{self.namespace}/pods")["items"]
        (name,) = (p["metadata"]["name"] for p in pods if "deletionTimestamp" not in p["metadata"])
        return Pod(self.cluster, self.namespace, name)


def by_inject(deployment):
    deployment.apply(inject(json.dumps(deployment.manifest).encode()).decode())


def by_audit(deployment):
    deployment.pod()
    (finding,) = audit("-n", deployment.namespace, env=deployment.cluster.env)["findings"]
    follow(deployment.cluster, finding["commands"])


def by_doctor(deployment):
    lines = advised_lines(doctor_pod(deployment.pod()))
    snippet = yaml.safe_load(re.sub(r"(?m)^\s*#.*\n", "", "\n".join(lines) + "\n"))
    patch = {"spec": {"template": {"spec": snippet.get("spec", snippet)}}}
    deployment.kubectl("patch", "deployment/fit", "--patch", json.dumps(patch))


@pytest.mark.parametrize("cure", [by_inject, by_audit, by_doctor])
def test_joblib_stays_on_disk_after_the_cure(cluster, cure):
    require_environment("sklearn", "test-node")
    locked = {"securityContext": READ_ONLY, "workingDir": "/scratch"}
    cases = [({}, "/tmp", 2048), (locked, "/scratch", 1907)]
    deployments = [Deployment(cluster, options) for options, *_ in cases]
    for deployment in deployments:
        cure(deployment)
    for deployment, (_, folder, size) in zip(deployments, cases, strict=True):
        pod = deployment.pod()
        assert eventually(pod.logs, "joblib's answer", PATIENCE) == maps_in(folder)
        assert pod.shm_size() == size * MIB
        deployment.kubectl("delete", "deployment/fit", "--wait=false")
