"""`explain` and `inject` against the real server, on the same objects and configuration."""

import copy
import itertools
import json

import yaml
from harness.manifests import explain, inject
from harness.objects import ML, container, notebook, pod, pod_spec, review, shm_sizes
from harness.webhook import Webhook

CONFIG = "size: {max: 20Gi}\nnamespaces: [{names: [team], size: {percent: 60}}]"
MOUNT = {"volumeMounts": [{"name": "own", "mountPath": "/dev/shm"}]}
EMPTY_DIRS = [None, {}, {"medium": "Memory"}, {"medium": "Memory", "sizeLimit": "9G"}]


def objects():
    for make, limit, size, empty_dir, sidecar in itertools.product(
        [pod, notebook],
        [None, "100Mi", "1.2Gi", "8Gi", "64Gi"],
        [None, "75%", "16Gi", "lots"],
        EMPTY_DIRS,
        [[], [container("istio-proxy", "1Gi")]],
    ):
        own = empty_dir is not None
        made = make(
            *sidecar,
            container(limit=limit, **(MOUNT if own else {})),
            annotations=size and {"shm-injector.io/size": size},
            volumes=[{"name": "own", "emptyDir": empty_dir}] if own else None,
        )
        yield made | {"metadata": made["metadata"] | {"labels": ML}}
    yield pod(labels=None)
    yield pod(labels=ML | {"shm-injector.io/inject": "false"})
    yield pod(hostIPC=True)
    yield pod(container(securityContext={"readOnlyRootFilesystem": True}))


def patched(obj, patch):
    obj = copy.deepcopy(obj)
    for operation in patch:
        *steps, last = operation["path"].split("/")[1:]
        target = obj
        for step in steps:
            target = target[int(step) if isinstance(target, list) else step]
        if last == "-":
            target.append(operation["value"])
        else:
            target[last] = operation["value"]
    return obj


def test_the_tools_agree_with_the_server(tmp_path):
    # Through JSON, so that the YAML has no aliases.
    originals = json.loads(json.dumps(list(objects())))
    with Webhook(tmp_path, "--log-format", "json", config=CONFIG) as webhook:
        connection = webhook.connect()
        answers = [webhook.answer(review(obj), connection) for obj in originals]
        connection.close()
    logged = [json.loads(line) for line in webhook.log.splitlines()]
    reasons = {entry["uid"]: entry["reason"] for entry in logged if "uid" in entry}

    manifest = yaml.safe_dump_all(originals).encode()
    flags = ["--config", tmp_path / "config.yaml", "-n", "team"]
    rows = explain(manifest, *flags)
    results = yaml.safe_load_all(inject(manifest, *flags))
    for obj, answer, row, result in zip(originals, answers, rows, results, strict=True):
        served = patched(obj, answer.get("patch", []))
        assert row["reason"] == reasons[answer["uid"]]
        assert row["changed"] == (served["spec"] != obj["spec"])
        assert [f"shm-injector: {text}" for text in row["warnings"]] == answer.get("warnings", [])
        if row["changed"]:
            assert row["size"] == shm_sizes(served)[row["mainContainer"]]
        if obj["kind"] == "Notebook":  # The webhook sets the variable in its Pod.
            for each in pod_spec(result)["containers"]:
                each.pop("env", None)
        renamed = json.dumps(pod_spec(served)).replace('"shm-injector"', '"dshm"')
        assert pod_spec(result) == json.loads(renamed)
        assert result["metadata"] == obj["metadata"]
    assert {"added", "capped", "resized", "too-small", "author-sized"} < set(reasons.values())
