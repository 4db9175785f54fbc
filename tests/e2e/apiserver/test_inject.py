"""What `inject` writes, as kubectl reads it and the real API server accepts it."""

import json

import pytest
from harness.manifests import SAMPLE, run
from harness.objects import pod, shm_sizes

SIZES = [
    {"fetch": "4Gi", "train": "4Gi"},
    {"serve": "614Mi"},
    {"lab": "10168Mi"},
    {"logs": None},
    {"train": "3Gi"},
    {"train": "16Gi"},
]
POD = json.dumps(pod(), indent=2).encode()


def pod_template(obj):
    spec = obj["spec"].get("jobTemplate", obj)["spec"]
    return {"kind": "Pod", "spec": spec.get("template", obj)["spec"]}


@pytest.mark.parametrize(
    ("files", "sizes"),
    [
        ([SAMPLE], SIZES),
        ([SAMPLE.decode().replace("\n", "\r\n").encode("utf-16")], SIZES),
        ([POD, SAMPLE], [{"train": "4Gi"}, *SIZES]),
        ([POD, POD], [{"train": "4Gi"}] * 2),
    ],
    ids=["yaml", "powershell", "json-then-yaml", "json-stream"],
)
def test_the_api_server_accepts_the_result(cluster, tmp_path, files, sizes):
    paths = [tmp_path / str(number) for number in range(len(files))]
    for path, contents in zip(paths, files, strict=True):
        path.write_bytes(contents)
    result = tmp_path / "result"
    result.write_bytes(run("inject", *paths)[0])

    flags = ["--dry-run=server", "--validate=strict", "--output", r'jsonpath={@}{"\n"}']
    namespace = cluster.create_namespace()
    created = cluster.run("kubectl", "create", "-n", namespace, "--filename", result, *flags)
    objects = [json.loads(line) for line in created.stdout.splitlines()]
    assert [shm_sizes(pod_template(obj)) for obj in objects] == sizes
