"""Kyverno's admission controller, which registers its own webhooks, and its sample policies."""

import contextlib
import json
from pathlib import Path

import yaml

from harness import eventually
from harness.node import PATIENCE
from harness.samples import as_list
from harness.upstream import given, install_crds, running

ITS_WEBHOOKS = [
    "mutatingwebhookconfigurations,validatingwebhookconfigurations",
    "--selector=webhook.kyverno.io/managed-by=kyverno",
]
FLAGS = [
    "--serverIP=127.0.0.1:9443",
    "--webhookServerHost=127.0.0.1",
    "--webhookTimeout=30",
    "--caSecretName=ca",
    "--tlsSecretName=tls",
    "--disableMetrics",
    "--disableLogColor",
    "--controllerRuntimeMetricsAddress=0",
    "--admissionReports=false",
]
# Kyverno requires these variables, though the objects that they name need not exist.
NAMES = dict.fromkeys(
    ["KYVERNO_SERVICEACCOUNT_NAME", "KYVERNO_DEPLOYMENT", "KYVERNO_POD_NAME", "INIT_CONFIG"],
    "kyverno",
) | {"METRICS_CONFIG": "metrics"}


@contextlib.contextmanager
def kyverno(cluster, folder):
    program = given("KYVERNO")
    for crds in (Path(given("KYVERNO_SOURCE")) / "config/crds").iterdir():
        install_crds(cluster, crds)
    home = cluster.create_namespace(prefix="kyverno")
    flags = [*FLAGS, f"--kubeconfig={cluster.kubeconfig}"]

    def has_registered():
        return "kyverno-resource-mutating" in cluster.run("kubectl", "get", *ITS_WEBHOOKS).stdout

    try:
        with running(cluster, folder, program, *flags, KYVERNO_NAMESPACE=home, **NAMES):
            eventually(has_registered, "Kyverno's webhooks", PATIENCE, 2)
            yield
    finally:
        cluster.run("kubectl", "delete", *ITS_WEBHOOKS)


def samples(*patterns):
    """The sample policies in these folders, changed from auditing to refusing."""
    root = Path(given("KYVERNO_POLICIES"))
    folders = [folder for pattern in patterns for folder in root.glob(pattern) if folder.is_dir()]
    policies = [yaml.safe_load((each / f"{each.name}.yaml").read_text()) for each in folders]
    assert policies, patterns
    refusing = {"validationFailureAction": "Enforce", "validationActions": ["Deny"]}
    for policy in policies:
        policy["spec"] |= {key: value for key, value in refusing.items() if key in policy["spec"]}
    return policies


def send(cluster, verb, policies):
    return cluster.run("kubectl", *verb, "--filename=-", stdin=as_list(policies)).stdout


def is_ready(policy):
    status = policy.get("status", {})
    conditions = status.get("conditionStatus", status).get("conditions", [])
    return any(
        each["type"] in ("Ready", "WebhookConfigured") and each["status"] == "True"
        for each in conditions
    )


@contextlib.contextmanager
def in_force(cluster, policies):
    def are_ready():
        found = json.loads(send(cluster, ["get", "--output=json"], policies))
        return all(map(is_ready, found.get("items", [found])))

    try:
        send(cluster, ["create"], policies)
        eventually(are_ready, "the policies", PATIENCE, 2)
        yield
    finally:
        send(cluster, ["delete", "--ignore-not-found"], policies)
