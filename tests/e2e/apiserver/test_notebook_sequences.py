"""An update that would not restart a notebook without us never restarts it with us.

Each random sequence of updates goes to two Notebooks, and only one is in an opted-in namespace.
A new generation is what makes the controller restart a notebook.
"""

import copy
import json
import os
import random

import pytest
from harness.cluster import OPT_IN
from harness.objects import container, notebook, pod_spec, shm_sizes
from harness.webhook import Webhook, install_notebook_crd, registered

SEQUENCES = int(os.environ.get("NOTEBOOK_SEQUENCES", "40"))
STEPS = 25
STOPPED = "kubeflow-resource-stopped"
MERGE = "application/merge-patch+json"
CHOICES = {
    "name": ["lab", "lab", "renamed"],
    "limit": ["8Gi", "16Gi", "1.2Gi", "100Mi", None],
    "volume": [None, None, "dshm", "dshm", "shm-injector"],
    "sizeLimit": [None, None, "1Gi", "4Gi", "8128Mi"],
    "sidecar": [False, True],
    "hostIPC": [False] * 5 + [True],
    "labels": [{}, {"shm-injector.io/workload": "ml"}],
    "shm-injector.io/size": [None, None, "2Gi", "75%", "lots"],
    "shm-injector.io/inject": [None] * 3 + ["false"],
    "gpu-fraction": [None] * 5 + ["0.5"],
    # It leaves room for the other keys here, and none for ours.
    "notes": [None] * 3 + ["x" * (256 * 1024 - 150)],
}
ANNOTATIONS = list(CHOICES)[-4:]


@pytest.fixture(scope="module")
def namespaces(cluster, tmp_path_factory):
    install_notebook_crd(cluster)
    with (
        Webhook(tmp_path_factory.mktemp("webhook")) as server,
        registered(cluster, server, failurePolicy="Fail"),
    ):
        yield cluster.create_namespace(), cluster.create_namespace(OPT_IN)


def manifest_of(name, state):
    main, spec = container(state["name"], state["limit"]), {"hostIPC": state["hostIPC"]}
    if state["volume"]:
        main["volumeMounts"] = [{"name": state["volume"], "mountPath": "/dev/shm"}]
        size = {"sizeLimit": state["sizeLimit"]} if state["sizeLimit"] else {}
        spec["volumes"] = [{"name": state["volume"], "emptyDir": {"medium": "Memory"} | size}]
    others = [container("side", "2Gi")] if state["sidecar"] else []
    annotations = {key: state[key] for key in ANNOTATIONS if state[key]}
    return notebook(main, *others, **spec) | {
        "metadata": {"name": name, "labels": state["labels"], "annotations": annotations}
    }


def as_merge_patch(manifest, earlier):
    """What `kubectl apply` sends for a custom resource: the manifest, and null for what it lost."""
    patch = copy.deepcopy(manifest)
    for part, before in (
        (patch["metadata"]["annotations"], earlier["metadata"]["annotations"]),
        (patch["metadata"]["labels"], earlier["metadata"]["labels"]),
        (pod_spec(patch), pod_spec(earlier)),
    ):
        part.update(dict.fromkeys(before.keys() - part.keys()))
    return patch


class Twin:
    def __init__(self, cluster, namespace, manifest):
        self.cluster = cluster
        self.path = (
            f"/apis/kubeflow.org/v1/namespaces/{namespace}/notebooks/{manifest['metadata']['name']}"
        )
        self.live = cluster.call("POST", self.path.rpartition("/")[0], manifest)

    def send(self, verb, body):
        """Whether the notebook restarts, or None if the API server refuses the update."""
        before = self.live["metadata"]
        if verb == "replace":
            metadata = body["metadata"] | {"resourceVersion": before["resourceVersion"]}
            reply = self.cluster.request("PUT", self.path, body | {"metadata": metadata})
        elif verb == "server-side":
            path = f"{self.path}?fieldManager=git&force=true"
            reply = self.cluster.request("PATCH", path, body, "application/apply-patch+yaml")
        else:
            reply = self.cluster.request("PATCH", self.path, body, MERGE)
        if reply.status == 422 and "Too long" in reply.text:
            return None
        assert reply.status == 200, reply.text
        self.live = reply.json
        after = self.live["metadata"]
        was_running = all(STOPPED not in each.get("annotations", {}) for each in (before, after))
        return was_running and after["generation"] != before["generation"]


def next_update(chance, name, state):
    earlier = manifest_of(name, state)
    verb = chance.choice(["apply", "apply", "replace", "server-side", "annotate", "stop or start"])
    if verb == "stop or start":
        return verb, {"metadata": {"annotations": {STOPPED: chance.choice(["now", None, None])}}}
    for key in chance.sample(
        ANNOTATIONS if verb == "annotate" else list(CHOICES), chance.randrange(3)
    ):
        state[key] = chance.choice(CHOICES[key])
    patch = as_merge_patch(manifest_of(name, state), earlier)
    if verb == "annotate":
        return verb, {"metadata": patch["metadata"]}
    return verb, patch if verb == "apply" else manifest_of(name, state)


def test_only_an_update_that_restarts_a_notebook_anyway_restarts_it(cluster, namespaces):
    at_stake = 0
    for seed in range(SEQUENCES):
        chance, name = random.Random(seed), f"lab-{seed}"
        state = {key: chance.choice(values) for key, values in CHOICES.items()}
        history = [manifest_of(name, state)]
        plain, ours = (Twin(cluster, namespace, history[0]) for namespace in namespaces)
        for _ in range(STEPS):
            verb, body = next_update(chance, name, state)
            differed = plain.live["spec"] != ours.live["spec"]
            # Our annotations may take the last room, and the update then reaches neither.
            if (restarted := ours.send(verb, body)) is None:
                break
            history.append([verb, body, shm_sizes(ours.live)])
            if not plain.send(verb, body):
                assert not restarted, json.dumps(history).replace(CHOICES["notes"][-1], "...")
                at_stake += differed and verb in ("apply", "replace", "server-side")
    assert at_stake > 2 * SEQUENCES
