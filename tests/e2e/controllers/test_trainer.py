"""The samples of Kubeflow Trainer and JobSet, on their real controllers and webhooks."""

import functools
import json
import re
from pathlib import Path

import pytest
from harness.node import NODE
from harness.samples import DEFAULT, everywhere, load, reconciles, stand_in_images
from harness.upstream import given, install_crds
from harness.upstream_webhooks import kustomized, running_with_webhooks

TRAIN_JOBS = "apis/trainer.kubeflow.org/v1alpha1/trainjobs"
JOB_SETS = "apis/jobset.x-k8s.io/v1alpha2/jobsets"
JOBS = "apis/batch/v1/jobs"
JOBSET_CONFIG = {
    "apiVersion": "config.jobset.x-k8s.io/v1alpha1",
    "internalCertManagement": {"enable": False},
    "webhook": {"host": "127.0.0.1", "port": 9441},
    "metrics": {"bindAddress": "127.0.0.1:8441"},
}
TRAINER_CONFIG = {
    "apiVersion": "config.trainer.kubeflow.org/v1alpha1",
    "certManagement": {"enable": False},
    "webhook": {"host": "127.0.0.1", "port": 9442},
    "metrics": {"bindAddress": "127.0.0.1:8442", "secureServing": False},
}


def upstream(path):
    return Path(given("TRAINER_SOURCE")) / path


def manager(cluster, folder, program, webhooks, config):
    common = {"kind": "Configuration", "health": {"healthProbeBindAddress": "0"}}
    common["leaderElection"] = {"leaderElect": False}
    (folder / "config.json").write_text(json.dumps(common | config))
    command = [program, f"--config={folder}/config.json"]
    documents, port = kustomized(cluster, webhooks), config["webhook"]["port"]
    return running_with_webhooks(cluster, folder, documents, port, *command)


@pytest.fixture(scope="module")
def platform(cluster, tmp_path_factory):
    trainer, jobset = given("TRAINER_CONTROLLER"), given("JOBSET_CONTROLLER")
    components = Path(given("JOBSET_SOURCE")) / "config/components"
    install_crds(cluster, components / "crd/bases")
    for path in upstream("manifests/base/crds").glob("trainer.*.yaml"):
        install_crds(cluster, path)
    folder = tmp_path_factory.mktemp
    with (
        manager(cluster, folder("jobset"), jobset, components / "webhook", JOBSET_CONFIG),
        manager(
            cluster, folder("trainer"), trainer, upstream("manifests/base/webhook"), TRAINER_CONFIG
        ),
        stand_in_images(cluster, folder("stand-in")),
    ):
        cluster.run("kubectl", "apply", "--kustomize", upstream("manifests/base/runtimes"))
        cluster.run("kubectl", "apply", "--filename", upstream("examples/flux/flux-runtime.yaml"))
        yield


@pytest.fixture
def node(cluster):
    """`node(subresource, patch)` makes the node look like one that a sample asks for."""
    yield lambda subresource, patch: cluster.patch(f"{NODE}{subresource}", patch)
    cluster.patch(NODE, {"metadata": {"labels": {"node-type": None}}})
    gone = {"nvidia.com/gpu": None}
    cluster.patch(f"{NODE}/status", {"status": {"capacity": gone, "allocatable": gone}})


def job_name(labels):
    return labels["jobset.sigs.k8s.io/replicatedjob-name"]


def assert_undisturbed(running, by_trainer=True):
    count = functools.partial(reconciles, running.cluster)
    nudges = {JOBS: lambda: count("https://127.0.0.1:8441/metrics", "jobset")}
    if by_trainer:
        nudges[TRAIN_JOBS] = lambda: count("http://127.0.0.1:8442/metrics", "trainjob_controller")
    running.assert_undisturbed([JOB_SETS, *nudges], nudges)


def train_job(runtime, **spec):
    return {
        "apiVersion": "trainer.kubeflow.org/v1alpha1",
        "kind": "TrainJob",
        "metadata": {"name": "fit"},
        "spec": {"runtimeRef": {"name": runtime}} | spec,
    }


def patches_that_ask_for(size):
    pods = {"metadata": {"annotations": {"shm-injector.io/size": size}}}
    jobs = [{"name": "node", "template": {"spec": {"template": pods}}}]
    runtime = {"template": {"spec": {"replicatedJobs": jobs}}}
    return [{"manager": "example.com/me", "trainingRuntimeSpec": runtime}]


def test_a_job_that_states_no_memory_gets_the_fallback_size(sample):
    documents = load(upstream("examples/yaml/01-multi-node.yaml"))
    running, control = sample(documents, "true"), sample(documents, None)
    assert running.sizes(3, job_name) == {"node": {"node": "2Gi"}}
    assert control.sizes(3, job_name) == {"node": {"node": DEFAULT}}
    assert (running.audit(), list(control.audit())) == ({}, ["default-size"])
    assert_undisturbed(running)


def test_the_nodes_get_half_of_the_limit_that_the_job_sets(sample, node):
    node("", {"metadata": {"labels": {"node-type": "training"}}})
    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "training-sa"}}
    running = sample([account, *load(upstream("examples/yaml/02-runtime-patches.yaml"))], "true")
    assert running.sizes(2, job_name) == {"node": {"node": "4Gi"}}
    assert_undisturbed(running)


@pytest.mark.parametrize("level", ["true", "auto"])
def test_a_node_with_two_gpus_gets_16gi_and_the_downloaders_nothing(
    cluster, sample, node, tmp_path, level
):
    node("/status", {"status": {"capacity": {"nvidia.com/gpu": "4"}}})
    disk = {"capacity": {"storage": "20Gi"}, "accessModes": ["ReadWriteOnce"]}
    disk["hostPath"] = {"path": str(tmp_path)}
    volume = {"metadata": {"generateName": "workspace-"}, "spec": disk}
    cluster.call("POST", "/api/v1/persistentvolumes", volume)
    running = sample([train_job("torchtune-llama3.2-1b")], level)
    assert running.sizes(3, job_name) == {
        "dataset-initializer": {"dataset-initializer": DEFAULT},
        "model-initializer": {"model-initializer": DEFAULT},
        "node": {"node": "16Gi"},
    }
    assert running.audit() == {}
    assert_undisturbed(running)


def test_an_mpi_launcher_gets_the_volume_since_it_trains_too(sample):
    trainer = {"numNodes": 2, "resourcesPerNode": {"limits": {"memory": "3Gi"}}}
    running = sample([train_job("deepspeed-distributed", trainer=trainer)], "true")
    assert running.sizes(2, job_name) == {
        "launcher": {"node": "1536Mi"},
        "node": {"node": "1536Mi"},
    }
    assert_undisturbed(running)


def test_the_unsized_volume_of_the_flux_policy_is_sized_as_audit_advises(sample):
    (job,) = load(upstream("examples/flux/lammps-train-job.yaml"))
    unsized, control = sample([job], "true"), sample([job], None)
    assert unsized.sizes(2, job_name) == control.sizes(2, job_name)
    advice = unsized.audit()["uncapped"]
    assert re.search(r"shm-injector.io/size\b.*2Gi.*spec.runtimePatches", advice), advice

    job["spec"]["runtimePatches"] = patches_that_ask_for("2Gi")
    cured = sample([job], "true")
    assert cured.sizes(2, job_name)["node"]["node"] == "2Gi"
    assert cured.audit() == {}
    assert_undisturbed(cured)


def test_the_size_annotation_works_in_runtime_patches_and_not_on_the_job(sample):
    job = train_job("torch-distributed")
    job["metadata"]["annotations"] = {"shm-injector.io/size": "3Gi"}
    annotated = sample([job], "true")
    job = train_job("torch-distributed", runtimePatches=patches_that_ask_for("3Gi"))
    assert sample([job], "true").sizes(1, job_name) == {"node": {"node": "3Gi"}}
    assert annotated.sizes(1, job_name) == {"node": {"node": "2Gi"}}


def test_a_plain_jobset_is_taken_only_at_auto(sample):
    path = Path(given("JOBSET_SOURCE")) / "site/static/examples/pytorch/cnn-mnist/mnist.yaml"
    running, control = sample(load(path), "auto"), sample(load(path), "true")
    sizes = running.sizes(4, job_name)
    assert sizes == {"workers": {"pytorch": "2Gi"}}
    assert control.sizes(4, job_name) == everywhere(DEFAULT, sizes)
    assert_undisturbed(running, by_trainer=False)
