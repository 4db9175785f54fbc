"""The rows of tests/data/manifests/cases/expected.tsv."""

import json
import re

import pytest
import yaml
from harness import ROOT
from harness.diagnosis import audit
from harness.manifests import CASES, explain, inject, run
from harness.objects import container, pod, review
from harness.webhook import Webhook

# The flags, each row's reason, size and main container, and words that the first row must have.
EXPLAINED = [
    ("vllm-deployment.yaml", ["--auto"], ["added 16Gi vllm"], "accelerator:nvidia.com/gpu"),
    ("vllm-deployment.yaml", [], ["not-ml"], "namespace NAMESPACE shm-injector.io/enabled=auto"),
    ("modelmesh-deployment.yaml", [], ["added 4Gi ovms"], "preset:kserve"),
    ("modelmesh-runtime.yaml", [], ["added 2Gi triton"], "preset:kserve"),
    ("trainer-v2-runtime.yaml", [], ["added 16Gi node"], "preset:kubeflow-training"),
    ("trainer-v2-job.yaml", [], ["added 4Gi node"], "preset:kubeflow-training"),
    (
        "kthena-serving.yaml",
        ["--auto"],
        ["not-ml", "added 512Mi engine", "added 4Gi worker"],
        "chat",
    ),
    ("katib-experiment.yaml", ["--auto"], ["added 4Gi pytorch"], "preset:katib"),
    ("kfserving-group.yaml", [], ["added 24Gi kfserving-container"], "preset:kserve"),
    ("torchx-pod.json", ["--auto"], ["uncapped-no-restart train-0"], "preset:torchx"),
    ("unsized-volume.yaml", ["--auto"], ["capped 266Mi main"], "preset:torchx"),
    ("dra.yaml", ["--auto"], ["added 32Gi train"] + ["added 8Gi train"] * 2, "accelerator:claim"),
    ("argo-workflow.yaml", ["--auto"], ["added 8Gi main"], "/spec/templates/0"),
    ("argo-embedded-text.yaml", [], ["no-pod-template"], "embeds as text was not judged"),
    ("tekton-task.yaml", ["--all"], ["no-pod-template"], "go in its own metadata"),
    ("spark-application.yaml", ["--all"], ["no-pod-template"], "spec.driver and spec.executor"),
    ("workspace-kind.yaml", [], ["no-pod-template"] * 2, r"unsized memory volume \"dshm\""),
    ("trainjob.yaml", [], ["no-pod-template"], "the webhook will see them, and size /dev/shm"),
    ("far-below.yaml", [], ["author-sized 2Gi pytorch"], "2Gi is far below the 128Gi"),
    ("misplaced-mounts.yaml", ["--all"], ["added 4Gi main"], "line 8 belongs in a container"),
]
OTHER_FILES = {"compose.yaml": "a Compose file.*shm_size", "helm-values.yaml": "helm template"}
WITH_TESTS_OF_THEIR_OWN = {
    "kuberay-request-sized.yaml",
    "workspace-pod.json",
    "vllm-offload.json",
    "patched-crash-loop.json",
    "host-ipc-own-volume.json",
    "runtimes.yaml",
    "kind-lowercase.yaml",
    "block-at-end.yaml",
    "tagged-null.yaml",
    "left-alone.yaml",
    "joblib-scratch.yaml",
}
ON_THE_NODE = ["limitrange.yaml", "label-on-deployment.yaml", "resize.yaml", "outage.yaml"]


def test_every_row_has_a_test():
    rows = {line.split("\t")[0] for line in (CASES / "expected.tsv").read_text().splitlines()[1:]}
    here = {case[0] for case in EXPLAINED} | {*OTHER_FILES, *WITH_TESTS_OF_THEIR_OWN}
    assert rows == here | set(ON_THE_NODE)
    node_tests = (ROOT / "tests/e2e/node/test_audit.py").read_text()
    assert all(name in node_tests for name in ON_THE_NODE)


@pytest.mark.parametrize(("name", "flags", "results", "words"), EXPLAINED)
def test_explain(name, flags, results, words):
    rows = explain((CASES / name).read_bytes(), *flags)
    fields = ("reason", "size", "mainContainer")
    assert [" ".join(row[field] for field in fields if row[field]) for row in rows] == results
    assert words in json.dumps(rows[0])


@pytest.mark.parametrize("command", ["explain", "inject"])
@pytest.mark.parametrize("name", OTHER_FILES)
def test_a_file_that_is_no_manifest_is_named(command, name):
    assert re.search(OTHER_FILES[name], run(command, CASES / name)[1])


def test_an_argo_workflow_is_edited_in_place():
    original = (CASES / "argo-workflow.yaml").read_bytes()
    edited = inject(original, "--auto")
    assert edited.startswith(original)
    (step,) = yaml.safe_load(edited)["spec"]["templates"]
    assert step["container"]["volumeMounts"] == [{"name": "dshm", "mountPath": "/dev/shm"}]
    assert step["volumes"] == [
        {"name": "dshm", "emptyDir": {"medium": "Memory", "sizeLimit": "8Gi"}}
    ]


def test_the_webhook_gives_a_modelmesh_pod_what_explain_says_of_its_runtime(tmp_path):
    runtime = (CASES / "modelmesh-runtime.yaml").read_bytes()
    beside = [container(name, "5Gi") for name in ("mm", "puller", "triton-adapter", "rest-proxy")]
    made = pod(
        *beside, *yaml.safe_load(runtime)["spec"]["containers"], labels={"modelmesh-service": "a"}
    )
    with Webhook(tmp_path) as webhook:
        (volume,) = webhook.answer(review(made))["patch"][0]["value"]
    assert volume["emptyDir"]["sizeLimit"] == explain(runtime)[0]["size"]


def test_audit_notes_a_kuberay_volume_that_follows_the_request():
    (finding,) = audit("--auto", "-f", CASES / "kuberay-request-sized.yaml")["findings"]
    assert (finding["level"], finding["code"]) == ("note", "platform-sized")
    assert "2Gi against the 12Gi memory limit" in finding["detail"]


def test_the_roles_of_one_object_get_a_row_each_only_if_they_fare_differently():
    spark = (CASES / "spark-application.yaml").read_bytes()
    marked = spark.replace(
        b"executor: {", b"executor: {labels: {shm-injector.io/inject: 'false'}, "
    )
    assert [row["reason"] for row in explain(marked, "--all")] == ["no-pod-template", "opted-out"]
    assert len(explain(spark + b"---\n" + spark)) == 2


def test_advice_for_a_workspace_names_no_notebook():
    _, workspace = explain((CASES / "workspace-kind.yaml").read_bytes())
    place = "the Workspace's spec.podTemplate.podMetadata"
    assert workspace["message"].endswith(place)
    assert workspace["warnings"] == [
        f"shm-injector.io/size on line 18 does not reach the pods; move it to {place}"
    ]
    advice = json.dumps(audit("-f", CASES / "workspace-pod.json"))
    assert "WorkspaceKind" in advice and "pause and resume the Workspace" in advice
    assert "the notebook" not in advice.lower()


@pytest.mark.parametrize("command", ["explain", "inject"])
@pytest.mark.parametrize(
    ("api", "kind", "cause"),
    [
        ("v1", "pod", 'line 3: the kind "pod" should be Pod'),
        ("v1", "Pdo", 'line 3: the kind "Pdo" should be Pod'),
        ("apps/v1", "Pod", 'line 2: the apiVersion "apps/v1" should be v1'),
        ("apps/v1", "deployments", 'the kind "deployments" should be Deployment'),
        ("kubeflow.org/v1", "PytorchJob", 'the kind "PytorchJob" should be PyTorchJob'),
    ],
)
def test_a_misspelt_kind_is_refused(command, api, kind, cause):
    text = (
        (CASES / "kind-lowercase.yaml").read_text().replace("v1\nkind: pod", f"{api}\nkind: {kind}")
    )
    assert cause in run(command, "-", stdin=text.encode(), code=2)[1]


@pytest.mark.parametrize("name", ["block-at-end.yaml", "tagged-null.yaml"])
def test_inject_adds_the_volume_and_changes_no_other_value(name):
    original = (CASES / name).read_bytes()
    edited = inject(original, "--all")
    assert b"!!null" not in edited
    spec = yaml.safe_load(edited)["spec"]
    assert spec["volumes"][0]["emptyDir"]["sizeLimit"] == "4Gi"
    del spec["containers"][0]["volumeMounts"], spec["containers"][0]["env"]
    assert spec["containers"] == yaml.safe_load(original)["spec"]["containers"]


def test_arguments_that_need_more_than_the_size_get_a_note():
    (row,) = explain((CASES / "vllm-offload.json").read_bytes())
    findings = {f["code"]: f for f in audit("-f", CASES / "vllm-offload.json")["findings"]}
    note = findings["below-arguments"]
    assert (row["size"], note["level"], note["size"]) == ("32Gi", "note", "50Gi")
    assert note["commands"] == findings["default-size"]["commands"]
    for text in (*row["notes"], f"{note['detail']} {note['advice']}"):
        assert "puts 40Gi into /dev/shm" in text and "shm-injector.io/size: 50Gi" in text
        assert "grow first, to 82Gi" in text


def test_audit_points_to_doctor_for_a_patched_pod_that_keeps_dying():
    (finding,) = audit("-f", CASES / "patched-crash-loop.json")["findings"]
    assert (finding["level"], finding["code"]) == ("note", "crash-loop")
    assert "shm-injector doctor -n team --pod gateway" in finding["advice"]


def test_a_host_ipc_pod_is_judged_by_its_own_volume():
    (row,) = explain((CASES / "host-ipc-own-volume.json").read_bytes(), "--auto")
    (finding,) = audit("--auto", "-f", CASES / "host-ipc-own-volume.json")["findings"]
    assert (row["reason"], row["size"], finding["code"]) == ("author-sized", "1Gi", "far-below")


def test_gvisor_is_left_alone_and_shared_gpus_once_they_are_excluded(tmp_path):
    def reasons(*flags):
        rows = explain((CASES / "runtimes.yaml").read_bytes(), "--auto", *flags)
        return sorted(row["reason"] for row in rows)

    assert reasons() == ["added", "added", "excluded-runtime-class"]
    (tmp_path / "config.yaml").write_text("exclude: {resources: ['*/*']}")
    assert reasons("--config", tmp_path / "config.yaml")[:2] == ["excluded-resource"] * 2
