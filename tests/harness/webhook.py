"""Runs `shm-injector serve` on loopback, and registers it with a real API server."""

import base64
import contextlib
import http.client
import json
import os
import re
import signal
import ssl
import subprocess
import uuid

from harness import BINARY, ROOT, eventually
from harness.certificates import make_pair
from harness.cluster import OPT_IN, at_level
from harness.metrics import sum_series
from harness.objects import pod, shm_sizes

REGISTRATIONS = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"


class Webhook:
    """A server process, with a certificate of its own unless `flags` bring one.

    A caller that passes `stderr` must copy the server's output from there to serve.log in `folder`.
    """

    def __init__(self, folder, *flags, config=None, env=None, binary=BINARY, stderr=None):
        folder.mkdir(parents=True, exist_ok=True)
        self.pair = None
        flags = list(flags)
        if "--cert-secret" not in flags and "--tls-cert-file" not in flags:
            self.pair = make_pair(folder)
            flags += self.pair.flags
        if config is not None:
            (folder / "config.yaml").write_text(config)
            flags += ["--config", folder / "config.yaml"]
        defaults = {"--listen": "127.0.0.1:0", "--ops-listen": "127.0.0.1:0", "--drain-delay": "0s"}
        for flag, value in defaults.items():
            if flag not in flags:
                flags += [flag, value]
        self._log = folder / "serve.log"
        self.clear_log()
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                [binary, "serve", *flags], stderr=stderr or log, env=env
            )
        self.port, self.ops_port = eventually(self._ports, "the server to listen", interval=0.01)

    def _ports(self):
        assert self.process.poll() is None, self.log
        found = re.search(r"listening.*webhook\S+?:(\d+)\b\W+ops\S+?:(\d+)\b", self.log)
        return found and (int(found[1]), int(found[2]))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        """Sends two signals, so that the server does not wait for idle API server connections."""
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGTERM)
            self.process.send_signal(signal.SIGINT)
        # A sanitizer's finding makes the exit code other than zero.
        assert self.process.wait(60) == 0, self.log[-8000:]

    @property
    def log(self):
        return self._log.read_text()

    def wait_for_log(self, text):
        """Waits for the text, since a log line is written in the background and can come late."""
        eventually(lambda: text in self.log, f"{text!r} in the log", interval=0.02)

    def clear_log(self):
        self._log.write_text("")

    def tls(self):
        return ssl.create_default_context(cafile=self.pair.certificate)

    def connect(self):
        return http.client.HTTPSConnection("127.0.0.1", self.port, context=self.tls(), timeout=60)

    def post(self, body, headers=None, connection=None, path="/mutate"):
        """The response and its body. Without a connection, one is opened and closed."""
        with contextlib.ExitStack() as stack:
            connection = connection or stack.enter_context(contextlib.closing(self.connect()))
            payload = body if isinstance(body, bytes) else json.dumps(body).encode()
            headers = {"Content-Type": "application/json"} | (headers or {})
            connection.request("POST", f"{path}?timeout=3s", payload, headers)
            response = connection.getresponse()
            return response, response.read()

    def answer(self, review, connection=None, path="/mutate"):
        """The `response` of a review, with its patch decoded."""
        response, body = self.post(review, connection=connection, path=path)
        assert response.status == 200, body
        answer = json.loads(body)["response"]
        if "patch" in answer:
            answer["patch"] = json.loads(base64.b64decode(answer["patch"]))
        return answer

    def ops(self, path):
        connection = http.client.HTTPConnection("127.0.0.1", self.ops_port, timeout=60)
        with contextlib.closing(connection):
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def is_ready(self):
        return self.ops("/readyz")[0] == 200

    def metric(self, name, **labels):
        return sum_series(self.ops("/metrics")[1], f"shm_injector_{name}", **labels)


def registration(name, port, selector=OPT_IN, ca_bundle=None, **overrides):
    """What the chart registers, but for a URL on loopback."""
    trust = {"caBundle": base64.b64encode(ca_bundle).decode()} if ca_bundle else {}

    def entry(level, group, versions, resource, operations):
        rule = {"apiGroups": [group], "apiVersions": versions, "resources": [resource]}
        path = f"/mutate/{level}" if level else "/mutate"
        return {
            "name": f"{level}.{resource}.shm-injector.io".lstrip("."),
            "clientConfig": {"url": f"https://127.0.0.1:{port}{path}"} | trust,
            "rules": [rule | {"operations": operations}],
            "namespaceSelector": {"matchLabels": at_level(level) if level else selector},
            "admissionReviewVersions": ["v1"],
            "failurePolicy": "Ignore",
            "reinvocationPolicy": "IfNeeded",
            "sideEffects": "None",
            "timeoutSeconds": 30,
        } | overrides

    return {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "MutatingWebhookConfiguration",
        "metadata": {"name": name, "labels": {"app.kubernetes.io/name": "shm-injector"}},
        "webhooks": [
            entry(level, *resource)
            for level in (["", "auto", "all"] if selector == OPT_IN else [""])
            for resource in [
                ("", ["v1"], "pods", ["CREATE"]),
                ("kubeflow.org", ["v1", "v1beta1", "v1alpha1"], "notebooks", ["CREATE", "UPDATE"]),
            ]
        ],
    }


def try_pod(cluster, namespace, obj=None):
    """The API server's reply to a dry run."""
    return cluster.request("POST", f"/api/v1/namespaces/{namespace}/pods?dryRun=All", obj or pod())


def is_injecting(cluster, namespace):
    reply = try_pod(cluster, namespace)
    assert reply.status == 201, reply.text
    return all(shm_sizes(reply.json).values())


@contextlib.contextmanager
def registered(cluster, webhook, selector=OPT_IN, **overrides):
    """Has the API server call `webhook` for namespaces with these labels. Yields the name."""
    name = f"zz-shm-injector-{uuid.uuid4().hex[:8]}"
    ca_bundle = webhook.pair.certificate.read_bytes()
    cluster.call(
        "POST", REGISTRATIONS, registration(name, webhook.port, selector, ca_bundle, **overrides)
    )
    try:
        probe = cluster.create_namespace(selector, prefix="probe")
        before = webhook.metric("requests_total")
        eventually(
            lambda: try_pod(cluster, probe) and webhook.metric("requests_total") > before,
            "the API server to call the webhook",
        )
        yield name
    finally:
        cluster.call("DELETE", f"{REGISTRATIONS}/{name}")


def install_notebook_crd(cluster):
    crd = os.environ.get("NOTEBOOK_CRD", ROOT / "tests/data/notebook-crd.yaml")
    cluster.run("kubectl", "apply", "--server-side", "--filename", crd)
    path = "/apis/kubeflow.org/v1/notebooks"
    eventually(lambda: cluster.request("GET", path).status == 200, "the Notebook resource")
