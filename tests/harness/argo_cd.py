"""Argo CD's application controller and repo server, with a Git repository in a folder."""

import contextlib
import json
import shutil
import uuid
from pathlib import Path

from harness import eventually
from harness.node import PATIENCE
from harness.upstream import given, install_crds, running

REDIS, REPO_SERVER = "--redis=127.0.0.1:6379", "127.0.0.1:8081"
REFRESH = "argocd.argoproj.io/refresh"


@contextlib.contextmanager
def argo_cd(cluster, folder):
    """Gives a function that makes an Application from a release's name and its namespace."""
    program, redis = given("ARGOCD"), given("REDIS_SERVER")
    source = Path(given("ARGOCD_SOURCE"))
    for kind in ("application", "appproject"):
        install_crds(cluster, source / f"manifests/crds/{kind}-crd.yaml")
    home = cluster.create_namespace(prefix="argocd")
    _configure(cluster, home)

    def part(name, *flags):
        (folder / name).symlink_to(program)
        env = {"ARGOCD_FAKE_IN_CLUSTER": "true", "ARGOCD_GPG_ENABLED": "false"}
        env |= {"TMPDIR": str(folder), "ARGOCD_ASK_PASS_SOCK": str(folder / "ask-pass")}
        env["PATH"] = f"{cluster.env['PATH']}:{source / 'hack'}"  # Its image has these scripts.
        return running(cluster, folder, folder / name, REDIS, *flags, **env)

    to_repo_server = [f"--repo-server={REPO_SERVER}", "--repo-server-plaintext"]
    with (
        running(cluster, folder, redis, "--bind", "127.0.0.1", "--save", ""),
        part("argocd-repo-server", "--address=127.0.0.1", "--disable-tls", "--client-ca-path="),
        part("argocd-application-controller", f"--namespace={home}", *to_repo_server),
    ):
        yield lambda name, namespace: Application(cluster, home, folder, name, namespace)


def _configure(cluster, home):
    def create(path, name, **fields):
        metadata = {"name": name, "labels": {"app.kubernetes.io/part-of": "argocd"}}
        cluster.call("POST", path.format(f"namespaces/{home}"), {"metadata": metadata} | fields)

    create("/api/v1/{}/configmaps", "argocd-cm")
    create("/api/v1/{}/secrets", "argocd-secret", stringData={"server.secretkey": "unused"})
    anything = {
        "sourceRepos": ["*"],
        "destinations": [{"server": "*", "namespace": "*"}],
        "clusterResourceWhitelist": [{"group": "*", "kind": "*"}],
    }
    kind = {"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject"}
    create("/apis/argoproj.io/v1alpha1/{}/appprojects", "default", spec=anything, **kind)


class Application:
    """An Argo CD Application that syncs by itself, prunes, heals and has no ignoreDifferences."""

    def __init__(self, cluster, home, folder, release, namespace):
        self.cluster, self.release, self.namespace = cluster, release, namespace
        self.name = f"app-{uuid.uuid4().hex[:8]}"
        self.collection = f"/apis/argoproj.io/v1alpha1/namespaces/{home}/applications"
        self.path = f"{self.collection}/{self.name}"
        self.repository = folder / self.name
        self.annotations = {}

    def deploy(self, chart, values):
        """Returns what Argo CD says of the sync if it fails, and otherwise None."""
        is_new, before = not self.repository.exists(), self.actions()
        shutil.copytree(chart, self.repository / "chart", dirs_exist_ok=True)
        (self.repository / "chart/site.yaml").write_text(json.dumps(values))
        git = ["git", "-C", self.repository, "-c", "user.name=a", "-c", "user.email=a@example.com"]
        for words in ("init --initial-branch=main", "add .", "commit --message=Deploy"):
            self.cluster.run(*git, *words.split())
        if is_new:
            self.cluster.call("POST", self.collection, self._manifest())
        self._refresh()
        return self._outcome_after(before)

    def retry(self):
        """Starts a sync, as the button "Sync" does, and returns its outcome as `deploy` does."""
        before = self.actions()
        self.cluster.patch(self.path, {"operation": {"sync": {}}})
        return self._outcome_after(before)

    def faults(self):
        """Refreshes the Application, and lists all that keeps it from being Synced and Healthy."""
        status = self._refresh()
        found = [
            f"{each['kind']}/{each['name']} is {each['status']}"
            for each in status.get("resources", [])
            if "Synced" not in (each.get("status", "Synced"), status["sync"]["status"])
        ]
        states = [status["sync"]["status"], status["health"]["status"]]
        found += [state for state in states if state not in ("Synced", "Healthy")]
        return found + [each["message"] for each in status.get("conditions", [])]

    def actions(self):
        """A value that changes with each sync, whether the sync deploys or heals."""
        return self._status().get("operationState", {}).get("startedAt")

    def remove(self):
        self.cluster.request("DELETE", self.path)
        eventually(lambda: not self._status(), f"{self.name} to go", PATIENCE, 1)

    def _manifest(self):
        helm = {"releaseName": self.release, "valueFiles": ["site.yaml"]}
        spec = {
            "project": "default",
            "source": {"repoURL": self.repository.as_uri(), "path": "chart", "helm": helm},
            "destination": {
                "server": "https://kubernetes.default.svc",
                "namespace": self.namespace,
            },
            "syncPolicy": {
                "automated": {"prune": True, "selfHeal": True},
                "retry": {"limit": 0},
            },
        }
        metadata = {"name": self.name, "annotations": self.annotations}
        # Otherwise the deletion would wait for the replicas to drain.
        metadata["finalizers"] = ["resources-finalizer.argocd.argoproj.io/background"]
        kind = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application"}
        return kind | {"metadata": metadata, "spec": spec}

    def _status(self):
        reply = self.cluster.request("GET", self.path)
        return reply.json.get("status", {}) if reply.status == 200 else {}

    def _refresh(self):
        def is_done():
            metadata = self.cluster.call("GET", self.path)["metadata"]
            return REFRESH not in metadata.get("annotations", {})

        self.cluster.patch(self.path, {"metadata": {"annotations": {REFRESH: "normal"}}})
        eventually(is_done, "Argo CD to compare", PATIENCE, 0.5)
        return self._status()

    def _outcome_after(self, before):
        def ended():
            state = self._status().get("operationState", {})
            return state.get("startedAt") != before and "finishedAt" in state and state

        state = eventually(ended, "the sync to end", PATIENCE, 1)
        if state["phase"] == "Succeeded":
            return None
        results = state.get("syncResult", {}).get("resources", [])
        failed = [each.get("message", "") for each in results if each.get("hookPhase") == "Failed"]
        return "\n".join([state["message"], *failed])
