"""What users do with a notebook, with the webhook up and down. A new UID is a restart.

tests/e2e/kubeflow runs the same tests on the real controllers, with its own `new_lab`.
"""

import contextlib
import json
from functools import partial

import pytest
from harness.notebooks import (
    APPLY,
    INJECT,
    SERVER_SIDE,
    SIZE,
    VERBS,
    ChartWebhook,
    Lab,
    from_the_form,
    plain,
)
from harness.objects import ML, pod_spec, shm_sizes
from harness.webhook import install_notebook_crd

OFF = {INJECT: "false"}
UNASKED = pytest.mark.parametrize(
    ("make", "size", "doubled"),
    [(plain, "512Mi", "1Gi"), (from_the_form, "1192Mi", "2008Mi")],
    ids=["plain", "form"],
)


@pytest.fixture(scope="module")
def webhook(cluster, tmp_path_factory):
    with ChartWebhook(cluster, tmp_path_factory.mktemp("webhook")) as server:
        yield server


@pytest.fixture(scope="module")
def new_lab(cluster, webhook):
    install_notebook_crd(cluster)
    return partial(Lab, cluster)


def as_earlier_releases_patched(manifest):
    """They gave every Notebook what only one that asks gets now."""
    spec = pod_spec(manifest)
    if spec["volumes"][0]["name"] == "dshm":
        spec["volumes"][0]["emptyDir"]["sizeLimit"] = "1105Mi"
        applied = "capped dshm 1105Mi"
    else:
        empty_dir = {"medium": "Memory", "sizeLimit": "512Mi"}
        spec["volumes"].append({"name": "shm-injector", "emptyDir": empty_dir})
        mount = {"name": "shm-injector", "mountPath": "/dev/shm"}
        spec["containers"][0]["volumeMounts"].append(mount)
        applied = "added shm-injector 512Mi"
    manifest["metadata"].setdefault("annotations", {})["shm-injector.io/applied"] = applied
    return manifest


@pytest.fixture
def old_lab(new_lab, webhook):
    """Makes a Notebook as release 0.3.0 left it, with our change in it and in nobody's manifest."""

    def make(manifest):
        with webhook.down():
            lab = new_lab(as_earlier_releases_patched(manifest), ["create"])
            lab.patch({"metadata": {"managedFields": [{}]}})
        return lab

    return make


def assert_applying_restarts_nothing(lab, manifest):
    uid = lab.uid()
    for verb in VERBS:
        lab.send(manifest, verb)
        assert lab.uid() == uid, verb


def assert_applying_is_refused(lab, manifest):
    uid = lab.uid()
    for verb in (APPLY, ["replace"]):
        assert "guard.shm-injector.io" in lab.attempt(manifest, verb).stderr, verb
    # Open Data Hub's CRD merges the lists by name, so a server-side apply drops nothing there.
    merged = lab.attempt(manifest, [*SERVER_SIDE, "--dry-run=server"])
    if "guard.shm-injector.io" not in merged.stderr:
        assert shm_sizes(json.loads(merged.stdout)) == shm_sizes(lab.get())
    assert lab.uid() == uid


@UNASKED
def test_a_notebook_that_does_not_ask_keeps_its_spec(new_lab, webhook, make, size, doubled):
    lab = new_lab(make())
    assert lab.created["spec"] == make()["spec"]
    assert lab.shm() == size
    assert_applying_restarts_nothing(lab, make())
    for outage in (webhook.down, webhook.uninstalled):
        with outage():
            assert_applying_restarts_nothing(lab, make())
    for end in (lab.stop, lab.cull, lab.delete_pod):
        uid = lab.uid()
        end()
        lab.start()
        assert (lab.uid() != uid, lab.shm()) == (True, size)
    lab.send(make("2Gi"))
    assert lab.shm() == doubled


@UNASKED
def test_in_an_outage_a_notebook_starts_as_it_would_without_us(
    new_lab, webhook, make, size, doubled
):
    with webhook.down():
        lab = new_lab(make())
        assert lab.shm() is None
        for end in (lab.stop, lab.cull, lab.delete_pod):
            end()
            lab.start()
            assert lab.shm() is None
        lab.send(make("2Gi"))
        uid = lab.uid()
    assert_applying_restarts_nothing(lab, make("2Gi"))
    assert lab.uid() == uid
    lab.stop_and_start()
    assert lab.shm() == doubled


@pytest.mark.parametrize(
    ("make", "size", "doubled"),
    [
        (partial(plain, labels=ML), "512Mi", "1Gi"),
        (partial(plain, annotations={SIZE: "75%"}), "768Mi", "1536Mi"),
        (partial(from_the_form, labels=ML), "1192Mi", "2008Mi"),
        (partial(from_the_form, annotations={SIZE: "256Mi"}, size="0.5Gi"), "256Mi", "256Mi"),
    ],
    ids=["label", "size", "form-label", "form-size"],
)
def test_a_notebook_that_asks_is_patched_and_never_restarted(new_lab, webhook, make, size, doubled):
    lab = new_lab(make())
    assert shm_sizes(lab.created) == {"lab": size}
    assert lab.shm() == size
    assert_applying_restarts_nothing(lab, make())
    for config in ("size: {percent: 20, max: 128Mi}", "mode: report"):
        with webhook.running_as(config=config):
            assert_applying_restarts_nothing(lab, make())
    with webhook.down():
        assert_applying_is_refused(lab, make())
        for end in (lab.stop, lab.cull, lab.delete_pod):
            end()
            lab.start()
            assert lab.shm() == size
        assert_applying_is_refused(lab, make("2Gi"))
    lab.send(make("2Gi"))
    assert lab.shm() == doubled


@UNASKED
def test_an_earlier_release_s_change_stays_until_the_next_stop(
    old_lab, webhook, make, size, doubled
):
    lab = old_lab(make())
    assert shm_sizes(lab.get()) == {"lab": "512Mi" if make is plain else "1105Mi"}
    assert_applying_restarts_nothing(lab, make())
    with webhook.down():
        assert_applying_is_refused(lab, make())
    lab.cull()
    assert shm_sizes(lab.get()) == {"lab": None}
    lab.start()
    assert lab.shm() == size
    with webhook.uninstalled():
        assert_applying_restarts_nothing(lab, make())


@pytest.mark.parametrize("verb", [APPLY, SERVER_SIDE], ids=["client-side", "server-side"])
def test_our_volume_stays_if_the_manifest_holds_it(new_lab, webhook, verb):
    exported = as_earlier_releases_patched(plain())
    lab = new_lab(exported, verb)
    lab.stop_and_start()
    assert lab.shm() == "512Mi"
    with webhook.uninstalled():
        assert_applying_restarts_nothing(lab, exported)


@pytest.mark.parametrize("is_seen", [True, False], ids=["up", "down"])
@pytest.mark.parametrize(
    ("make", "steps"),
    [
        (plain, [({}, "512Mi"), ({SIZE: "75%"}, "768Mi"), (OFF, None), ({}, "512Mi")]),
        (plain, [({SIZE: "75%"}, "768Mi"), ({SIZE: "256Mi"}, "256Mi"), ({}, "512Mi")]),
        (plain, [(OFF, None), ({}, "512Mi"), ({SIZE: "75%"}, "768Mi"), (OFF, None)]),
        (from_the_form, [({SIZE: "256Mi"}, "256Mi"), ({}, "1192Mi"), (OFF, None)]),
        (partial(from_the_form, size="0.5Gi"), [({SIZE: "256Mi"}, "256Mi"), ({}, "512Mi")]),
    ],
    ids=["born-plain", "born-sized", "born-opted-out", "form", "own-size"],
)
def test_a_size_or_an_opt_out_applies_at_the_next_stop_and_start(
    new_lab, webhook, make, steps, is_seen
):
    (annotations, size), *later = steps
    lab = new_lab(make(annotations=annotations))
    assert lab.shm() == size
    for annotations, size in later:
        uid = lab.uid()
        with contextlib.nullcontext() if is_seen else webhook.down():
            lab.annotate({SIZE: None, INJECT: None} | annotations)
        assert lab.uid() == uid
        lab.stop_and_start()
        assert lab.shm() == size, annotations
        assert_applying_restarts_nothing(lab, make(annotations=annotations))


def test_the_opt_out_works_as_a_label_too(new_lab, webhook):
    lab = new_lab(plain())
    assert lab.shm() == "512Mi"
    assert "next stop and start" in lab.patch({"metadata": {"labels": OFF}}).warnings[0]
    lab.stop_and_start()
    assert lab.shm() is None
    with webhook.down():
        assert_applying_is_refused(lab, plain(labels=OFF))
    lab.patch({"metadata": {"labels": {INJECT: None}}})
    lab.stop_and_start()
    assert (lab.shm(), lab.volumes()) == ("512Mi", ["data"])


def test_a_second_field_manager_meets_no_conflict(new_lab):
    lab = new_lab(plain(), ["apply", "--server-side", "--field-manager=first"])
    uid = lab.uid()
    lab.send(plain(), ["apply", "--server-side", "--field-manager=second"])
    assert lab.uid() == uid
