"""cert-manager's controller, CA injector and webhook, run beside the node."""

import contextlib
import json
from pathlib import Path

from harness import eventually
from harness.certificates import make_pair
from harness.node import PATIENCE
from harness.upstream import given, install_crds, running
from harness.upstream_webhooks import registered_at

PORT = 10260


def _registration(kind, path, resources, *operations):
    rule = {"apiGroups": ["cert-manager.io"], "apiVersions": ["v1"], "resources": [resources]}
    entry = {
        "name": "webhook.cert-manager.io",
        "clientConfig": {"service": {"path": path}},
        "rules": [rule | {"operations": operations}],
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "timeoutSeconds": 30,
    }
    return {"kind": kind, "metadata": {"name": "cert-manager-webhook"}, "webhooks": [entry]}


REGISTRATIONS = [
    _registration("MutatingWebhookConfiguration", "/mutate", "certificaterequests", "CREATE"),
    _registration("ValidatingWebhookConfiguration", "/validate", "*/*", "CREATE", "UPDATE"),
]


@contextlib.contextmanager
def cert_manager(cluster, folder):
    def part(name, *flags):
        common = [f"--kubeconfig={cluster.kubeconfig}", "--metrics-listen-address=127.0.0.1:0"]
        return running(cluster, folder, given(f"CERT_MANAGER_{name}"), *common, *flags)

    install_crds(cluster, Path(given("CERT_MANAGER_SOURCE")) / "deploy/crds")
    pair = make_pair(folder)
    tls = [f"--tls-cert-file={pair.certificate}", f"--tls-private-key-file={pair.key}"]
    with (
        part("WEBHOOK", f"--secure-port={PORT}", *tls),
        registered_at(cluster, REGISTRATIONS, PORT, pair.certificate),
        part("CONTROLLER", "--leader-elect=false", "--cluster-issuer-ambient-credentials=false"),
        part("CAINJECTOR", "--leader-elect=false"),
    ):
        yield


def renew(cluster, namespace, name):
    """Sets the condition that cert-manager sets when a renewal is due, as `cmctl renew` does."""
    path = f"/apis/cert-manager.io/v1/namespaces/{namespace}/certificates/{name}"
    before = cluster.call("GET", path)["status"]["revision"]
    issuing = {"type": "Issuing", "status": "True", "reason": "ManuallyTriggered"}
    add = [{"op": "add", "path": "/status/conditions/-", "value": issuing}]
    cluster.call("PATCH", f"{path}/status", add, content_type="application/json-patch+json")

    def is_renewed():
        return cluster.call("GET", path)["status"]["revision"] > before

    eventually(is_renewed, f"cert-manager to renew {name}", PATIENCE, 0.5)


def create_issuer(release, name):
    """An admin's own CA, with cert-manager's default of a new key at each renewal."""
    root = {"isCA": True, "commonName": name, "secretName": name, "issuerRef": {"name": "self"}}
    for kind, own_name, spec in [
        ("Issuer", "self", {"selfSigned": {}}),
        ("Certificate", name, root),
        ("Issuer", name, {"ca": {"secretName": name}}),
    ]:
        manifest = {"apiVersion": "cert-manager.io/v1", "kind": kind, "spec": spec}
        manifest["metadata"] = {"name": own_name}
        release.kubectl("create", "--filename=-", stdin=json.dumps(manifest))
    return {"kind": "Issuer", "name": name}
