"""The chart, rendered or installed."""

import json
import subprocess

import yaml

from harness import ROOT, TOOLCHAIN

CHART = ROOT / "charts/shm-injector"
HELM_3 = TOOLCHAIN / "oldest/bin/helm"
HELM_4 = TOOLCHAIN / "cluster/bin/helm"
# What scripts/offline-image builds.
IMAGE = {"image": {"repository": "localhost/shm-injector", "tag": "test"}}
RESTRICTED = {
    "pod-security.kubernetes.io/enforce": "restricted",
    "pod-security.kubernetes.io/warn": "restricted",
}


def template(values=None, *flags, helm=HELM_4, kubernetes="1.34.0", chart=CHART):
    command = [helm, "template", "shm-injector", chart, "--namespace=system", "--values=-"]
    return subprocess.run(
        [*command, f"--kube-version={kubernetes}", *flags],
        input=json.dumps(IMAGE | (values or {})),
        capture_output=True,
        text=True,
    )


def render(values=None, *flags, **options):
    result = template(values, *flags, **options)
    assert result.returncode == 0, result.stderr
    return [each for each in yaml.load_all(result.stdout, yaml.CSafeLoader) if each]


def only(kind, documents):
    (document,) = (document for document in documents if document["kind"] == kind)
    return document


class Release:
    """The chart in a namespace of its own. As a context, it is uninstalled at the end.

    The install check needs a node and takes seconds, so it is off unless `checked` is set.
    """

    name = "shm-injector"
    registration_path = (
        "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/zz-shm-injector"
    )

    def __init__(self, cluster, helm=HELM_4, namespace_labels=RESTRICTED, checked=False):
        self.base_values = IMAGE if checked else IMAGE | {"installCheck": {"enabled": False}}
        self.cluster = cluster
        self.helm_program = helm
        self.namespace = cluster.create_namespace(namespace_labels, prefix="system")
        self.secret_path = f"/api/v1/namespaces/{self.namespace}/secrets/shm-injector-keys"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.uninstall()

    def helm(self, action, *arguments, **options):
        command = [self.helm_program, action, self.name, *arguments]
        return self.cluster.run(*command, "--namespace", self.namespace, **options)

    def kubectl(self, *arguments, **options):
        return self.cluster.run("kubectl", "--namespace", self.namespace, *arguments, **options)

    def install(self, values=None, *flags, chart=CHART, **options):
        return self.helm(
            "install", chart, "--values=-", *flags, stdin=self._json(values), **options
        )

    def upgrade(self, values=None, *flags, **options):
        return self.helm(
            "upgrade", CHART, "--values=-", *flags, stdin=self._json(values), **options
        )

    def uninstall(self):
        self.helm("uninstall", "--ignore-not-found")

    def registration(self):
        return self.cluster.call("GET", self.registration_path)

    def ca_bundles(self):
        return [entry["clientConfig"].get("caBundle") for entry in self.registration()["webhooks"]]

    def keys(self):
        return self.cluster.call("GET", self.secret_path).get("data")

    def _json(self, values):
        return json.dumps(self.base_values | (values or {}), ensure_ascii=False)
