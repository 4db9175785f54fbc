"""Pods through a real API server, beyond what a file in tests/cases can say."""

import json

import pytest
from harness import eventually
from harness.cluster import OPT_IN
from harness.objects import ML, container, pod, shm_sizes
from harness.other_webhook import add_sidecar, other_webhook
from harness.webhook import Webhook, is_injecting, registered, try_pod

CONFIG = """
namespaces:
  - {names: ["trial-*"], mode: report}
  - names: ["backed-*"]
    injectedAnnotations: {backup.velero.io/backup-volumes-excludes: shm-injector}
"""
SHM_MOUNT = [{"name": "dshm", "mountPath": "/dev/shm"}]


@pytest.fixture(scope="module")
def webhook(cluster, tmp_path_factory):
    with (
        Webhook(tmp_path_factory.mktemp("webhook"), config=CONFIG) as server,
        registered(cluster, server, failurePolicy="Fail"),
    ):
        yield server


@pytest.fixture
def namespace(cluster, webhook):
    return cluster.create_namespace(OPT_IN)


def create(cluster, namespace, obj):
    return cluster.call("POST", f"/api/v1/namespaces/{namespace}/pods", obj)


def test_an_ml_pod_gets_half_its_limit_in_every_container(cluster, namespace):
    init = [container("fetch", "1Gi"), container("proxy", None, restartPolicy="Always")]
    created = create(
        cluster, namespace, pod(container(), container("logs", "64Mi"), initContainers=init)
    )
    assert shm_sizes(created) == dict.fromkeys(["fetch", "proxy", "train", "logs"], "4Gi")
    assert created["metadata"]["annotations"] == {
        "shm-injector.io/applied": "added shm-injector 4Gi",
        "shm-injector.io/reason": '50% of the 8Gi memory limit of container "train"',
        "backup.velero.io/backup-volumes-excludes": "shm-injector",
    }


@pytest.mark.parametrize("flags", [[], ["--server-side"]], ids=["client", "server"])
def test_a_pod_with_our_variable_and_annotations_can_be_applied_again(cluster, webhook, flags):
    namespace = cluster.create_namespace(OPT_IN, "backed")
    own = [{"name": "TMPDIR", "value": "/var/tmp"}, {"name": "A", "value": "b"}]
    manifest = pod(container(env=own)) | {"metadata": {"name": "a", "labels": ML}}
    for _ in range(2):
        apply = ["kubectl", "-n", namespace, "apply", "-f-", "-ojson", *flags]
        stored = json.loads(cluster.run(*apply, stdin=json.dumps(manifest)).stdout)
        ours = {"name": "JOBLIB_TEMP_FOLDER", "value": "/var/tmp"}
        assert stored["spec"]["containers"][0]["env"] == [*own, ours]
        assert "backup.velero.io/backup-volumes-excludes" in stored["metadata"]["annotations"]


def test_a_pod_with_no_lists_to_append_to_is_patched(cluster, namespace):
    created = create(cluster, namespace, pod(automountServiceAccountToken=False))
    assert shm_sizes(created) == {"train": "4Gi"}


@pytest.mark.parametrize("labels", [None, {"shm-injector.io/enabled": "True"}])
def test_a_namespace_that_has_not_opted_in_is_left_alone(cluster, webhook, labels):
    namespace = cluster.create_namespace(labels)
    assert not is_injecting(cluster, namespace)
    cluster.patch(f"/api/v1/namespaces/{namespace}", {"metadata": {"labels": OPT_IN}})
    eventually(lambda: is_injecting(cluster, namespace), "the opt-in to take effect")


def test_a_limit_range_supplies_the_limit(cluster, namespace):
    limits = {"limits": [{"type": "Container", "default": {"memory": "3Gi"}}]}
    path = f"/api/v1/namespaces/{namespace}/limitranges"
    cluster.call("POST", path, {"metadata": {"name": "defaults"}, "spec": limits})
    eventually(
        lambda: (
            shm_sizes(try_pod(cluster, namespace, pod(container(limit=None))).json)
            == {"train": "1536Mi"}
        ),
        "the size to follow the default limit",
    )


@pytest.mark.parametrize("name", ["aa-sidecar", "zzz-sidecar"], ids=["before-us", "after-us"])
def test_a_sidecar_from_another_webhook_shares_the_one_volume(cluster, webhook, tmp_path, name):
    namespace = cluster.create_namespace(OPT_IN | {name: "on"})
    with other_webhook(cluster, tmp_path, name, add_sidecar):
        eventually(lambda: "istio-proxy" in shm_sizes(try_pod(cluster, namespace).json), name)
        created = create(cluster, namespace, pod())
    assert shm_sizes(created) == {"train": "4Gi", "istio-proxy": "4Gi"}
    assert [v["name"] for v in created["spec"]["volumes"] if "emptyDir" in v] == ["shm-injector"]


def test_warnings_reach_the_user_whatever_the_annotation_holds(cluster, namespace):
    reply = try_pod(cluster, namespace, pod(annotations={"shm-injector.io/size": "lots\né"}))
    assert shm_sizes(reply.json) == {"train": "4Gi"}
    assert reply.warnings == [
        'shm-injector: shm-injector.io/size "lots\\x0a\\xc3\\xa9" is not a size '
        "(write 8Gi or 75%); using 4Gi instead"
    ]


def test_a_pod_with_no_room_for_annotations_is_still_valid_and_patched(cluster, namespace):
    full = {"note": "x" * (256 * 1024 - len("note"))}
    created = create(cluster, namespace, pod(annotations=full))
    assert shm_sizes(created) == {"train": "4Gi"}
    assert created["metadata"]["annotations"] == full


def test_a_pod_made_from_our_output_is_not_patched_again(cluster, namespace):
    first = create(cluster, namespace, pod())
    copy = pod(annotations=first["metadata"]["annotations"]) | {"spec": first["spec"]}
    assert create(cluster, namespace, copy)["spec"] == first["spec"]


def test_report_mode_only_says_what_it_would_do(cluster, webhook):
    namespace = cluster.create_namespace(OPT_IN, prefix="trial")
    reply = try_pod(cluster, namespace)
    assert shm_sizes(reply.json) == {"train": None}
    assert "report mode, would set /dev/shm to 4Gi" in reply.warnings[0]
    webhook.wait_for_log(f"namespace={namespace} name=train- outcome=reported reason=added")
    assert webhook.metric("requests_total", outcome="reported", reason="added") == 1


@pytest.mark.parametrize("flags", [[], ["--server-side"]], ids=["client-side", "server-side"])
@pytest.mark.parametrize("size", ["1Gi", "2Gi", None])
def test_it_warns_exactly_where_a_bare_pod_cannot_be_applied_again(cluster, namespace, flags, size):
    empty_dir = {"medium": "Memory"} | ({"sizeLimit": size} if size else {})
    manifest = pod(
        container(volumeMounts=SHM_MOUNT), volumes=[{"name": "dshm", "emptyDir": empty_dir}]
    )
    name = f"bare-{len(flags)}-{str(size).lower()}"
    manifest["metadata"] = {"name": name, "annotations": {"shm-injector.io/size": "2Gi"}}
    command = ["kubectl", "apply", "-n", namespace, "-f", "-", *flags]
    first, second = (cluster.run(*command, stdin=json.dumps(manifest), check=False) for _ in "12")
    warned = "cannot be applied again until its manifest says sizeLimit: 2Gi" in first.stderr
    assert (first.returncode, warned, second.returncode != 0) == (0, size == "1Gi", size == "1Gi")
