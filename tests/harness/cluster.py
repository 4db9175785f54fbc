"""A client for a real API server, and a way to start one."""

import contextlib
import http.client
import json
import os
import ssl
import subprocess
import threading
import time
import uuid
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from harness import ROOT


def at_level(level):
    return {"shm-injector.io/enabled": level}


OPT_IN = at_level("true")
WITH_MUTATING_POLICIES = [
    "--feature-gates=MutatingAdmissionPolicy=true",
    "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
]


@dataclass
class Reply:
    status: int
    text: str
    warnings: list

    @property
    def json(self):
        return json.loads(self.text)


class Cluster:
    """Speaks to the API server of a kubeconfig that scripts/control-plane wrote."""

    def __init__(self, kubeconfig):
        self.kubeconfig = Path(kubeconfig)
        self.folder = self.kubeconfig.parent
        config = json.loads(self.kubeconfig.read_text())
        self.server = urlsplit(config["clusters"][0]["cluster"]["server"])
        self.ca_file = config["clusters"][0]["cluster"]["certificate-authority"]
        self.token = config["users"][0]["user"]["token"]
        self.env = os.environ | {
            "KUBECONFIG": str(self.kubeconfig),
            "KUBECACHEDIR": str(self.folder / "cache"),
            "HELM_CACHE_HOME": str(self.folder / "helm"),
            "HELM_CONFIG_HOME": str(self.folder / "helm"),
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }
        self._tls = ssl.create_default_context(cafile=self.ca_file)
        self._threads = threading.local()

    def request(self, method, path, body=None, content_type="application/json", token=None):
        """One call, never retried, over a connection that each thread keeps."""
        if not hasattr(self._threads, "connection"):
            self._threads.connection = http.client.HTTPSConnection(
                self.server.netloc, context=self._tls, timeout=120
            )
        connection = self._threads.connection
        # The API server closes a connection that has been idle for 90 s.
        if time.monotonic() - getattr(self._threads, "last_used", 0) > 30:
            connection.close()
        self._threads.last_used = time.monotonic()
        headers = {"Authorization": f"Bearer {token or self.token}", "Content-Type": content_type}
        try:
            payload = None if body is None else json.dumps(body).encode()
            connection.request(method, path, payload, headers)
            response = connection.getresponse()
            text = response.read().decode()
        except (OSError, http.client.HTTPException):
            connection.close()
            raise
        warnings = response.headers.get_all("Warning", [])
        return Reply(response.status, text, [json.loads(w.split(" ", 2)[2]) for w in warnings])

    def call(self, method, path, body=None, **options):
        """The JSON of a call that must succeed."""
        reply = self.request(method, path, body, **options)
        assert reply.status < 300, f"{method} {path}: {reply.status} {reply.text}"
        return reply.json

    def patch(self, path, merge_patch):
        return self.call("PATCH", path, merge_patch, content_type="application/merge-patch+json")

    def run(self, *command, stdin=None, check=True):
        """Runs kubectl, helm or the like against this cluster."""
        result = subprocess.run(
            [str(word) for word in command],
            input=stdin,
            env=self.env,
            capture_output=True,
            text=True,
        )
        assert not check or result.returncode == 0, f"{command}: {result.stdout}{result.stderr}"
        return result

    def create_namespace(self, labels=None, prefix="test"):
        name = f"{prefix}-{uuid.uuid4().hex[:8]}"
        self.call("POST", "/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})
        # Pods need this account. A controller, if there is one, may have been quicker.
        account = {"metadata": {"name": "default"}}
        reply = self.request("POST", f"/api/v1/namespaces/{name}/serviceaccounts", account)
        assert reply.status in (201, 409), reply.text
        return name

    def ensure_runtime_classes(self, *names):
        """The API server refuses a pod whose runtime class does not exist."""
        for name in names:
            runtime_class = {"metadata": {"name": name}, "handler": name}
            reply = self.request("POST", "/apis/node.k8s.io/v1/runtimeclasses", runtime_class)
            assert reply.status in (201, 409), reply.text

    def kubeconfig_for(self, namespace, folder, *roles):
        """A kubeconfig for the namespace's default account, bound to roles such as --role=a."""
        kubectl = ["kubectl", "--namespace", namespace, "create"]
        account = f"--serviceaccount={namespace}:default"
        for number, role in enumerate(roles):
            self.run(*kubectl, "rolebinding", f"user-{number}", role, account)
        config = json.loads(self.kubeconfig.read_text())
        config["users"][0]["user"]["token"] = self.run(*kubectl, "token", "default").stdout.strip()
        config["contexts"][0]["context"]["namespace"] = namespace
        (folder / "kubeconfig").write_text(json.dumps(config))
        return folder / "kubeconfig"

    def control(self, action):
        """Runs scripts/control-plane with `stop-apiserver` or `start-apiserver`."""
        subprocess.run([ROOT / "scripts/control-plane", action, self.folder], check=True)
        self._threads = threading.local()


@contextlib.contextmanager
def control_plane(folder, *flags, apiserver="kube-apiserver"):
    script = ROOT / "scripts/control-plane"
    env = os.environ | {"KUBE_APISERVER": str(apiserver)}
    try:
        subprocess.run([script, "start", folder, *flags], env=env, check=True)
        yield Cluster(Path(folder) / "kubeconfig")
    finally:
        subprocess.run([script, "stop", folder], check=True)
