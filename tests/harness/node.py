"""Pods that really run, on the node of scripts/one-node-cluster."""

import base64
import http.client
import socket
import ssl
from pathlib import Path
from urllib.parse import urlencode

from harness import SLOWNESS, eventually
from harness.cluster import OPT_IN
from harness.helm import Release
from harness.metrics import sum_series
from harness.objects import ML

NODE = "/api/v1/nodes/node"
PATIENCE = 300 * SLOWNESS
MIB = 1 << 20
CGROUPS = Path("/sys/fs/cgroup")
IS_CGROUP_V2 = (CGROUPS / "cgroup.controllers").exists()


def busybox(name="main", memory="1Gi", **fields):
    """A container that sleeps, unless `fields` gives it a command. `memory` may be None."""
    resources = {"limits": {"memory": memory} if memory else {}, "requests": {"memory": "16Mi"}}
    return {"name": name, "image": "localhost/busybox:test", "resources": resources} | fields


def ml_pod(*containers, annotations=None, **spec):
    defaults = {"restartPolicy": "Never", "terminationGracePeriodSeconds": 1}
    return {
        "metadata": {"generateName": "train-", "labels": ML, "annotations": annotations},
        "spec": defaults | {"containers": list(containers) or [busybox()]} | spec,
    }


def granted_size(pod):
    """The sizeLimit of the webhook's volume in a pod's JSON, or None."""
    volumes = {volume["name"]: volume for volume in pod["spec"].get("volumes", [])}
    return volumes["shm-injector"]["emptyDir"]["sizeLimit"] if "shm-injector" in volumes else None


def container_id(status):
    return status.get("containerID", "none").removeprefix("containerd://")


def kill_container(cluster, status, check=True):
    command = ["ctr", "--namespace=k8s.io", "tasks", "kill", "--signal=KILL", container_id(status)]
    cluster.run(*command, check=check)


def running_pod(cluster, namespace, selector=""):
    """Waits for a pod with these labels to run, and gives its JSON. It must be the only one."""
    query = urlencode({"labelSelector": selector, "fieldSelector": "status.phase=Running"})
    path = f"/api/v1/namespaces/{namespace}/pods?{query}"
    what = f"a pod to run in {namespace}"
    (pod,) = eventually(lambda: cluster.call("GET", path)["items"], what, PATIENCE, 0.5)
    return pod


class Pod:
    def __init__(self, cluster, namespace, name):
        self.cluster = cluster
        self.namespace = namespace
        self.name = name
        self.path = f"/api/v1/namespaces/{namespace}/pods/{name}"

    @classmethod
    def create(cls, cluster, namespace, manifest):
        created = cluster.call("POST", f"/api/v1/namespaces/{namespace}/pods", manifest)
        return cls(cluster, namespace, created["metadata"]["name"])

    def get(self):
        return self.cluster.call("GET", self.path)

    def delete(self):
        self.cluster.call("DELETE", self.path)

    def status(self):
        """The status of the first container, or {} before the kubelet has reported."""
        return self.get()["status"].get("containerStatuses", [{}])[0]

    def wait_for(self, *phases):
        """Waits for the pod to reach one of these phases, and returns that phase."""

        def reached():
            phase = self.get()["status"]["phase"]
            return phase in phases and phase

        return eventually(reached, f"{self.name} to be one of {phases}", PATIENCE, 0.3)

    def kubectl(self, action, *arguments):
        command = ["kubectl", "--namespace", self.namespace, action, self.name, *arguments]
        return self.cluster.run(*command).stdout

    def logs(self, previous=False):
        """The first container's log. Tests poll it, so it avoids kubectl, which starts slowly."""
        first = self.get()["spec"]["containers"][0]["name"]
        reply = self.cluster.request(
            "GET", f"{self.path}/log?container={first}&previous={previous}"
        )
        assert reply.status == 200, reply.text
        return reply.text

    def shell(self, script, container="main"):
        return self.kubectl("exec", "--container", container, "--", "sh", "-c", script)

    def shm_size(self, container="main"):
        """The size of /dev/shm in bytes, as `df` in the container reports it."""
        return int(self.shell("df -Pk /dev/shm", container).splitlines()[1].split()[1]) * 1024


class Replica(Pod):
    """A pod of the webhook. The tests run in the node's network, so they can reach it."""

    def address(self, port_name):
        pod = self.get()
        ports = {port["name"]: port for port in pod["spec"]["containers"][0]["ports"]}
        return pod["status"]["podIP"], ports[port_name]["containerPort"]

    def metric(self, name):
        connection = http.client.HTTPConnection(*self.address("ops"), timeout=PATIENCE)
        connection.request("GET", "/metrics", headers={"Connection": "close"})
        return sum_series(connection.getresponse().read().decode(), f"shm_injector_{name}")

    def connect(self, ca_pem):
        """A TLS connection, verified as the API server would."""
        return ssl.create_default_context(cadata=ca_pem).wrap_socket(
            socket.create_connection(self.address("webhook"), PATIENCE),
            server_hostname=f"shm-injector.{self.namespace}.svc",
        )

    def certificate(self, ca_pem):
        with self.connect(ca_pem) as connection:
            return connection.getpeercert()

    def kill(self, check=True):
        kill_container(self.cluster, self.status(), check)

    def peak_memory(self):
        name = "memory.peak" if IS_CGROUP_V2 else "memory.max_usage_in_bytes"
        (peak,) = CGROUPS.rglob(f"{container_id(self.status())}/{name}")
        return int(peak.read_text())


class RunningRelease(Release):
    """A release whose replicas run, with an opted-in namespace to try it in."""

    def __init__(self, cluster, **options):
        super().__init__(cluster, **options)
        self.team = cluster.create_namespace(OPT_IN, prefix="team")

    def uninstall(self):
        super().uninstall()

        def are_gone():
            # Unless killed, the replicas would wait 90 s for the API server's idle connections.
            pods = self._pods()
            for pod in pods:
                for status in pod["status"].get("containerStatuses", []):
                    kill_container(self.cluster, status, check=False)
            return not pods

        eventually(are_gone, "the replicas to go", PATIENCE, 0.5)

    def start(self, values=None):
        self.install(values)
        self.wait_for_rollout()
        eventually(self.try_pod, "the API server to call the webhook", PATIENCE)
        return self

    def wait_for_rollout(self):
        self.kubectl("rollout", "status", "deployment/shm-injector", f"--timeout={PATIENCE}s")

    def replicas(self):
        """The release's pods that are not being deleted."""
        return [
            Replica(self.cluster, self.namespace, pod["metadata"]["name"])
            for pod in self._pods()
            if "deletionTimestamp" not in pod["metadata"]
        ]

    def busiest_replica(self):
        """The replica that holds the most of the API server's connections."""
        return max(self.replicas(), key=lambda each: each.metric("open_connections"))

    def try_pod(self):
        """The size that an ML pod with a limit of 1Gi would get, or None."""
        path = f"/api/v1/namespaces/{self.team}/pods?dryRun=All"
        return granted_size(self.cluster.call("POST", path, ml_pod()))

    def ca_pem(self):
        return base64.b64decode(self.ca_bundles()[0]).decode()

    def _pods(self):
        """The release's pods, except the hook pods, which Helm leaves behind if they fail."""
        pods = self.cluster.call("GET", f"/api/v1/namespaces/{self.namespace}/pods")["items"]
        return [pod for pod in pods if pod["spec"]["restartPolicy"] != "Never"]
