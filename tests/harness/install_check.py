"""What the tests of the chart's hooks have in common."""

import contextlib
import re
import shutil
import subprocess

import yaml

from harness import BINARY
from harness.diagnosis import follow
from harness.helm import only, render

FAILED_CALL = 'failed calling webhook "install-check.shm-injector.io"'
# Values that the chart's schema accepts and the binary refuses.
REFUSED = {"config": {"size": {"min": "2Gi", "max": "1Gi"}}, "installCheck": {"timeoutSeconds": 1}}


@contextlib.contextmanager
def firewall(cluster, port):
    """Drops what the node, and so its API server, sends to this port of any pod."""
    rule = f"OUTPUT --destination 10.244.0.0/24 --protocol tcp --dport {port} --jump DROP".split()
    cluster.run("iptables", "--wait", "--insert", *rule)
    try:
        yield
    finally:
        cluster.run("iptables", "--wait", "--delete", *rule)


@contextlib.contextmanager
def gpu_operator_hook(cluster, folder):
    """Gives a function that runs the hook's command as a process, with the hook's permissions."""
    namespace = cluster.create_namespace()
    flags = [f"--namespace={namespace}", "--api-versions=nvidia.com/v1/ClusterPolicy"]
    hooks = render({}, *flags, "--show-only=templates/gpu-operator-check.yaml")
    pod, manifests = only("Pod", hooks)["spec"], yaml.safe_dump_all(hooks)
    cluster.run("kubectl", "create", "--filename=-", stdin=yaml.safe_dump_all(hooks[:-1]))
    account = f"/api/v1/namespaces/{namespace}/serviceaccounts/{pod['serviceAccountName']}"
    (folder / "token").write_text(cluster.call("POST", f"{account}/token", {})["status"]["token"])
    (folder / "namespace").write_text(namespace)
    shutil.copy(cluster.ca_file, folder / "ca.crt")
    env = {"KUBERNETES_SERVICE_HOST": "127.0.0.1"}
    env["KUBERNETES_SERVICE_PORT"] = str(cluster.server.port)
    command = [BINARY, *pod["containers"][0]["args"], "--service-account-dir", folder]
    try:
        yield lambda: subprocess.run(command, env=env, capture_output=True, text=True)
    finally:
        cluster.run("kubectl", "delete", "--ignore-not-found", "--filename=-", stdin=manifests)


def follow_refusal(cluster, refusal):
    """Runs the refusal's command to show the hook's log, then the patch commands in that log."""
    log = cluster.run(*re.search("kubectl --namespace .*-check", refusal)[0].split()).stdout
    follow(cluster, re.findall("kubectl patch .*", log))
