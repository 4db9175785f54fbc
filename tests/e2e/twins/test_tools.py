"""What the tools write keeps joblib where it was, as what the webhook writes does."""

import json
import uuid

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
    """The webhook never serves its namespace, so the tools must write the cure."""

    namespace = "kube-system"

    def __init__(self, cluster, options):
        self.cluster, self.name = cluster, f"fit-{uuid.uuid4().hex[:8]}"
        template = joblib_pod(command=STAYS, **options)
        template["metadata"] = {"labels": template["metadata"]["labels"] | {"app": self.name}}
        template["spec"] |= {"restartPolicy": "Always", "terminationGracePeriodSeconds": 0}
        spec = {"selector": {"matchLabels": template["metadata"]["labels"]}, "template": template}
        self.manifest = {"apiVersion": "apps/v1", "kind": "Deployment", "spec": spec}
        self.manifest["metadata"] = {"name": self.name}
        self.apply(json.dumps(self.manifest))

    def apply(self, text):
        self.kubectl("apply", "--filename=-", stdin=text)

    def kubectl(self, *arguments, **options):
        return self.cluster.run("kubectl", "--namespace", self.namespace, *arguments, **options)

    def pod(self):
        self.kubectl("rollout", "status", f"deployment/{self.name}", f"--timeout={PATIENCE}s")
        pods = self.cluster.call(
            "GET", f"/api/v1/namespaces/{self.namespace}/pods?labelSelector=app%3D{self.name}"
        )["items"]
        (name,) = (p["metadata"]["name"] for p in pods if "deletionTimestamp" not in p["metadata"])
        return Pod(self.cluster, self.namespace, name)


def by_inject(deployment):
    deployment.apply(inject(json.dumps(deployment.manifest).encode()).decode())


def by_audit(deployment):
    deployment.pod()
    findings = audit("-n", deployment.namespace, env=deployment.cluster.env)["findings"]
    (finding,) = (each for each in findings if each["owner"]["name"] == deployment.name)
    follow(deployment.cluster, finding["commands"])


def by_doctor(deployment):
    spec = yaml.safe_load("\n".join(advised_lines(doctor_pod(deployment.pod()))))
    spec["containers"][0]["name"] = "main"
    patch = json.dumps({"spec": {"template": {"spec": spec}}})
    deployment.kubectl("patch", "deployment", deployment.name, "--patch", patch)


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
        deployment.kubectl("delete", "deployment", deployment.name, "--wait=false")
