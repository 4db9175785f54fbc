"""Flux's helm-controller and source-controller, with a Helm repository on loopback."""

import contextlib
import sys
import uuid
from pathlib import Path

import yaml

from harness import eventually
from harness.node import PATIENCE
from harness.upstream import given, install_crds, running

REPOSITORY_PORT, STORAGE = "8090", "127.0.0.1:9090"
QUIET = ["--metrics-addr=0", "--health-addr=0"]


@contextlib.contextmanager
def flux(cluster, folder):
    """Gives a function that makes a HelmRelease from a release's name and its namespace."""
    programs = {name: given(name) for name in ("HELM_CONTROLLER", "SOURCE_CONTROLLER")}
    for name in programs:
        install_crds(cluster, Path(given(f"{name}_SOURCE")) / "config/crd/bases")
    charts, storage = folder / "charts", folder / "storage"
    charts.mkdir()
    storage.mkdir()
    serve = ["-m", "http.server", "--bind=127.0.0.1", f"--directory={charts}", REPOSITORY_PORT]
    store = [f"--storage-path={storage}", f"--storage-addr={STORAGE}"]
    store.append(f"--storage-adv-addr={STORAGE}")
    with (
        running(cluster, folder, sys.executable, *serve),
        running(cluster, folder, programs["SOURCE_CONTROLLER"], *QUIET, *store),
        running(cluster, folder, programs["HELM_CONTROLLER"], *QUIET),
    ):
        yield lambda name, namespace: HelmRelease(cluster, charts, name, namespace)


class HelmRelease:
    """A Flux HelmRelease that detects and corrects drift, and ignores no field."""

    def __init__(self, cluster, charts, release, namespace):
        self.cluster, self.charts, self.name, self.namespace = cluster, charts, release, namespace
        self.path = f"/apis/helm.toolkit.fluxcd.io/v2/namespaces/{namespace}/helmreleases/{release}"
        self.options = {}

    def deploy(self, chart, values):
        """Returns what Flux says of the install or upgrade if it fails, and otherwise None."""
        source, about = self._publish(chart), yaml.safe_load((chart / "Chart.yaml").read_text())
        wanted = {"chart": about["name"], "version": about["version"], "sourceRef": source}
        spec = {
            "interval": "10m",
            "chart": {"spec": wanted},
            "values": values,
            "driftDetection": {"mode": "enabled"},
            # Otherwise the uninstall would wait for the replicas to drain.
            "uninstall": {"disableWait": True},
        }
        self._apply("helm.toolkit.fluxcd.io/v2", "HelmRelease", self.name, spec | self.options)
        return self._outcome()

    def retry(self):
        """Forces another attempt, as `flux reconcile helmrelease --force` does."""
        self._reconcile("forceAt")
        return self._outcome()

    def faults(self):
        """Reconciles the release, and lists all that keeps it from being Ready with no drift."""
        self._reconcile()
        conditions = self._conditions()
        return [
            conditions.get(kind, kind)
            for kind, status in (("Ready", "True"), ("Drifted", "False"))
            if conditions.get(kind, {}).get("status") != status
        ]

    def actions(self):
        """A value that changes with each revision of the release, and with each drift found."""
        path = f"/api/v1/namespaces/{self.namespace}/events?fieldSelector=reason=DriftDetected"
        drifts = [
            (each["message"], each["count"]) for each in self.cluster.call("GET", path)["items"]
        ]
        return self._get()["status"]["history"][0]["version"], drifts

    def remove(self):
        def is_gone():
            return self.cluster.request("DELETE", self.path).status == 404

        eventually(is_gone, f"{self.name} to go", PATIENCE, 1)

    def _publish(self, chart):
        """Publishes the chart in a new repository each time, so that Flux has no stale index."""
        name = f"charts-{uuid.uuid4().hex[:8]}"
        self.cluster.run("helm", "package", chart, "--destination", self.charts / name)
        self.cluster.run("helm", "repo", "index", self.charts / name)
        spec = {"url": f"http://127.0.0.1:{REPOSITORY_PORT}/{name}", "interval": "10m"}
        self._apply("source.toolkit.fluxcd.io/v1", "HelmRepository", name, spec)
        return {"kind": "HelmRepository", "name": name}

    def _apply(self, version, kind, name, spec):
        manifest = {"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec}
        apply = ["kubectl", "apply", "--namespace", self.namespace, "--filename=-"]
        self.cluster.run(*apply, stdin=yaml.safe_dump(manifest))

    def _get(self):
        return self.cluster.call("GET", self.path)

    def _conditions(self):
        found = self._get()
        return {
            each["type"]: each
            for each in found.get("status", {}).get("conditions", [])
            if each["observedGeneration"] == found["metadata"]["generation"]
        }

    def _reconcile(self, *requests):
        def is_done():
            is_handled = self._get()["status"].get("lastHandledReconcileAt") == token
            return is_handled and "Reconciling" not in self._conditions()

        token = uuid.uuid4().hex
        keys = [f"reconcile.fluxcd.io/{each}" for each in ("requestedAt", *requests)]
        self.cluster.patch(self.path, {"metadata": {"annotations": dict.fromkeys(keys, token)}})
        eventually(is_done, "Flux to reconcile", PATIENCE, 0.5)

    def _outcome(self):
        def ended():
            conditions = self._conditions()
            is_ready = conditions.get("Ready", {}).get("status") == "True"
            return (is_ready or "Stalled" in conditions) and conditions["Ready"]

        ready = eventually(ended, "the release to end", PATIENCE, 1)
        return None if ready["status"] == "True" else ready["message"]
