"""The commands that `audit` prints work, and none undoes another."""

import json
import shlex

from harness.diagnosis import audit
from harness.objects import ML, container, pod

NAMESPACE = {"kind": "Namespace", "metadata": {"name": "team"}}
SHM = {"volumeMounts": [{"name": "dshm", "mountPath": "/dev/shm"}]}


def stateful_set(name, *containers, injected=(), labels=ML, volumes=(), **spec):
    """It and its one pod."""
    metadata = {"name": name, "namespace": "team"}
    owner = {"apiVersion": "apps/v1", "kind": "StatefulSet"}
    template = pod(*containers, labels=labels, volumes=list(volumes))
    made = pod(*containers, *injected, labels=labels, volumes=list(volumes))
    made["metadata"] = metadata | {
        "labels": labels,
        "ownerReferences": [owner | {"name": name, "controller": True}],
    }
    return [owner | {"metadata": metadata, "spec": spec | {"template": template}}, made]


def findings(*objects):
    listing = json.dumps({"kind": "List", "items": objects})
    return {f["owner"]["name"]: f for f in audit("-f", "-", stdin=listing)["findings"]}


def test_every_fix_in_a_namespace_asks_for_the_same_level():
    unlabelled = stateful_set("b", container(image="vllm/vllm-openai"), labels={})
    found = findings(NAMESPACE, *stateful_set("a", container()), *unlabelled)
    assert [finding["commands"][0] for finding in found.values()] == [
        "kubectl label namespace team shm-injector.io/enabled=auto --overwrite"
    ] * 2


def test_what_was_not_read_is_neither_overwritten_nor_taken_for_safe():
    finding = findings(stateful_set("a", container())[1])["a"]
    assert finding["commands"][0] == "kubectl label namespace team shm-injector.io/enabled=true"
    assert "The StatefulSet was not read" in finding["advice"]


def test_a_partition_is_not_restarted():
    strategy = {"rollingUpdate": {"partition": 1}}
    finding = findings(NAMESPACE, *stateful_set("a", container(), updateStrategy=strategy))["a"]
    assert "partition" in finding["advice"]
    assert [command.split()[1] for command in finding["commands"]] == ["label"]


def test_a_patch_names_no_container_that_another_webhook_injected():
    volumes = [{"name": "dshm", "emptyDir": {"medium": "Memory", "sizeLimit": "4Gi"}}]
    options = {"injected": [container("daprd", "1Gi")], "volumes": volumes}
    found = findings(
        NAMESPACE,
        *stateful_set("a", container(**SHM), container("own", "1Gi"), **options),
        *stateful_set("b", container(**SHM), **options),
    )
    (command,) = found["a"]["commands"]
    patched = json.loads(shlex.split(command)[-1])["spec"]["template"]["spec"]["containers"]
    assert [each["name"] for each in patched] == ["own"]
    assert found["b"]["commands"] == []
    assert "Another webhook injects" in found["b"]["advice"]
