"""The chart's fallback policy on a real API server, and a webhook to compare it with."""

import contextlib

from harness import eventually
from harness.cluster import at_level
from harness.helm import Release
from harness.objects import pod
from harness.webhook import Webhook, registered, try_pod

MARK = "shm-injector.io/fallback"
REASON = "shm-injector.io/reason"


def is_marked(admitted):
    return MARK in admitted["metadata"].get("annotations", {})


class Standby(Release):
    """A release with the fallback policy. No controller runs, so tests set its ready replicas."""

    def start(self, values=None, labels=None, **options):
        self.install({"fallback": {"enabled": True}} | (values or {}), **options)
        # No replica serves the registration, so each pod would wait for the call to fail.
        self.cluster.call("DELETE", self.registration_path)
        self._probe = self.cluster.create_namespace(labels or at_level("true"), "probe")
        return self.set_ready_replicas(0)

    @property
    def deployment_path(self):
        return f"/apis/apps/v1/namespaces/{self.namespace}/deployments/shm-injector"

    def config_file(self):
        """The text that the chart gives to the replicas."""
        template = self.cluster.call("GET", self.deployment_path)["spec"]["template"]
        return template["metadata"]["annotations"]["shm-injector.io/config"]

    def set_ready_replicas(self, count):
        status = {"replicas": count, "readyReplicas": count, "availableReplicas": count}
        self.cluster.patch(f"{self.deployment_path}/status", {"status": status})
        self.wait_until_it_acts(count == 0)
        return self

    def wait_until_it_acts(self, expected):
        eventually(
            lambda: is_marked(try_pod(self.cluster, self._probe, pod()).json) == expected,
            "the policy to start or stop acting",
        )


def admit_both_ways(cluster, folder, config, cases):
    """For each (namespace, pod), what the policy alone admits, and what the webhook alone does."""

    def admit_each():
        replies = [try_pod(cluster, namespace, manifest) for namespace, manifest in cases]
        refusals = [(c, r.text) for c, r in zip(cases, replies, strict=True) if r.status != 201]
        assert not refusals, refusals
        return [reply.json for reply in replies]

    with contextlib.ExitStack() as stack:
        standby = stack.enter_context(Standby(cluster)).start({"config": config})
        by_policy = admit_each()
        standby.set_ready_replicas(1)
        webhook = stack.enter_context(Webhook(folder, config=standby.config_file()))
        stack.enter_context(registered(cluster, webhook))
        return list(zip(by_policy, admit_each(), strict=True))


def shm_of(admitted):
    """What the policy or the webhook may change. The token's randomly named volume is left out."""

    def own(items):
        return [item for item in items or [] if not item["name"].startswith("kube-api-access")]

    spec = admitted["spec"]
    containers = (spec.get("initContainers") or []) + spec["containers"]
    annotations = admitted["metadata"].get("annotations") or {}
    return {
        "volumes": {volume["name"]: volume.get("emptyDir") for volume in own(spec.get("volumes"))},
        "mounts": [own(each.get("volumeMounts")) for each in containers],
        "env": [each.get("env") or [] for each in containers],
        "annotations": {key: annotations[key] for key in annotations.keys() - {MARK, REASON}},
    }


def applied(manifest):
    return shm_of(manifest)["annotations"].get("shm-injector.io/applied")


def is_changed(manifest, admitted):
    """Compares mostly by counts, since the API server rewrites quantities and fills in defaults."""

    def counts(shm):
        return [len(items) for items in [shm["annotations"], *shm["mounts"], *shm["env"]]]

    same_counts = counts(shm_of(manifest)) == counts(shm_of(admitted))
    return not same_counts or applied(manifest) != applied(admitted)
