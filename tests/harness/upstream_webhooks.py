"""Points other projects' webhook registrations at a process on loopback."""

import base64
import contextlib
import copy

import yaml

from harness import eventually
from harness.certificates import make_pair
from harness.node import PATIENCE
from harness.sockets import is_listening
from harness.upstream import running

KINDS = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")


def kustomized(cluster, folder):
    return list(yaml.safe_load_all(cluster.run("kubectl", "kustomize", folder).stdout))


def certificate_folder(folder):
    """Where controller-runtime looks for tls.crt and tls.key when TMPDIR is `folder`."""
    return folder / "k8s-webhook-server/serving-certs"


def _tripwire(name, port):
    """An entry that fails one marked ConfigMap, to show when the registration is in force."""
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"]}
    return {
        "name": "tripwire.example.com",
        "clientConfig": {"url": f"https://127.0.0.1:{port}/"},
        "rules": [rule | {"operations": ["CREATE"]}],
        "objectSelector": {"matchLabels": {"tripwire": name}},
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
    }


def _is_tripped(cluster, name):
    marked = {"metadata": {"name": "tripwire", "labels": {"tripwire": name}}}
    reply = cluster.request("POST", "/api/v1/namespaces/default/configmaps?dryRun=All", marked)
    return "tripwire.example.com" in reply.text


@contextlib.contextmanager
def registered_at(cluster, documents, port, ca_file, prefix=""):
    """Registers the webhooks among `documents`, once something listens on the port.

    Mutating webhooks are called in the order of their registrations' names, which `prefix` starts.
    """
    eventually(lambda: is_listening("127.0.0.1", port), f"a webhook on port {port}", PATIENCE, 0.5)
    bundle = base64.b64encode(ca_file.read_bytes()).decode()
    with contextlib.ExitStack() as stack:
        for number, document in enumerate(d for d in documents if d and d["kind"] in KINDS):
            webhooks, mark = copy.deepcopy(document["webhooks"]), f"{port}-{number}"
            for each in webhooks:
                path = each["clientConfig"]["service"].get("path", "/")
                each["clientConfig"] = {
                    "url": f"https://127.0.0.1:{port}{path}",
                    "caBundle": bundle,
                }
            name = prefix + document["metadata"]["name"]
            collection = f"/apis/admissionregistration.k8s.io/v1/{document['kind'].lower()}s"
            body = {"metadata": {"name": name}, "webhooks": [*webhooks, _tripwire(mark, port)]}
            cluster.call("POST", collection, body)
            stack.callback(cluster.call, "DELETE", f"{collection}/{name}")
            eventually(lambda mark=mark: _is_tripped(cluster, mark), name, PATIENCE)
        yield


@contextlib.contextmanager
def running_with_webhooks(cluster, folder, documents, port, *command, prefix="", **env):
    """Runs a program built on controller-runtime, whose webhooks `command` puts on that port."""
    pair = make_pair(certificate_folder(folder))
    with (
        running(cluster, folder, *command, TMPDIR=str(folder), **env),
        registered_at(cluster, documents, port, pair.certificate, prefix),
    ):
        yield
