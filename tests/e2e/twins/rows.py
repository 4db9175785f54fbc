"""The twins. The name of each known harm must stand in docs/side-effects.md."""

from functools import partial
from pathlib import Path

from harness.node import busybox, ml_pod
from harness.programs import program_pod
from harness.twins import KILLED, Ending, cured, known_harm, unchanged

WORKLOADS = Path(__file__).parent / "workloads"
NO_SPACE = "No space left on device"
CONFIG_MAPS = [
    {"metadata": {"name": "paths"}, "data": {"SCRATCH": "/scratch"}},
    {"metadata": {"name": "joblib"}, "data": {"JOBLIB_TEMP_FOLDER": "/scratch"}},
]
READ_ONLY = {"readOnlyRootFilesystem": True}

sklearn_pod = partial(program_pod, "sklearn", WORKLOADS)
pytorch_pod = partial(program_pod, "pytorch", WORKLOADS.parents[1] / "pytorch/workloads")
other_pod = partial(program_pod, "twins", WORKLOADS)


def shell(script, name="main", memory="1Gi", **fields):
    return busybox(name, memory, command=["sh", "-c", script], **fields)


def write(mebibytes, name="data"):
    return f"dd if=/dev/zero of=/dev/shm/{name} bs=1M count={mebibytes}"


def unlabelled(manifest):
    return manifest | {"metadata": {"generateName": "plain-"}}


def with_own_volume(*containers, **spec):
    """It is the usual hand-written one, with no size."""
    mounts = {"volumeMounts": [{"name": "dshm", "mountPath": "/dev/shm"}]}
    volumes = [{"name": "dshm", "emptyDir": {"medium": "Memory"}}]
    return unlabelled(ml_pod(*(each | mounts for each in containers), volumes=volumes, **spec))


def joblib_pod(before="", **options):
    """Says where joblib keeps its memory maps. Its volume is large enough to attract them."""
    script = f"{before} exec python {WORKLOADS}/joblib_folder.py"
    return sklearn_pod(script, "4Gi", **{"disks": ["/scratch"]} | options)


def maps_in(folder):
    return f"joblib's maps are in {folder}\n"


def variable(name, value):
    return {"name": name, "value": value}


def env_from(config_map):
    return [{"configMapRef": {"name": config_map}}]


# Each start leaves 90Mi behind and needs 350Mi of its own. The first start crashes.
LEAK = f"""
starts=$(ls /dev/shm | wc -l)
{write(90, "segment$starts")}
[ $starts -ge 1 ] || exit 1
exec dd if=/dev/zero of=/dev/null bs=350M count=1
"""
# A cache that takes what room there is, and is content when that runs out.
FILL_CACHE = f"{write(200)}; status=$?; [ $status = 1 ] || exit $status"

NEARLY_FULL, FULLER = shell(write(960)), shell(write(1000))
HELPER = shell(write(400), "queue-proxy")

BUSYBOX = [
    known_harm(
        "leak-loop",
        ml_pod(shell(LEAK, memory="512Mi"), restartPolicy="OnFailure"),
        says="1+0 records out",
        instead=Ending(KILLED),
    ),
    cured("large-file", ml_pod(shell(write(200))), NO_SPACE, "200+0 records out"),
    unchanged(
        "two-containers",
        ml_pod(shell("cat /dev/shm/a"), initContainers=[shell("echo shared >/dev/shm/a", "first")]),
        "shared",
    ),
    unchanged(
        "cap-95", with_own_volume(NEARLY_FULL, restartPolicy="OnFailure"), "960+0 records out"
    ),
    unchanged("no-restart", with_own_volume(FULLER), "1000+0 records out", is_patched=False),
    unchanged(
        "helper-writes",
        with_own_volume(shell("true", memory="256Mi"), HELPER, restartPolicy="OnFailure"),
        "400+0 records out",
        is_patched=False,
    ),
    known_harm(
        "small-sidecar",
        ml_pod(shell("true"), shell(FILL_CACHE, "cache", "128Mi")),
        says=NO_SPACE,
        instead=Ending(KILLED),
    ),
    known_harm(
        "exec-allowed",
        ml_pod(shell("cp /bin/busybox /dev/shm/true && ! /dev/shm/true")),
        says="Permission denied",
        instead=Ending(1),
    ),
]

# The array and a copy in /dev/shm do not fit under the limit together.
NEAR_THE_LIMIT = sklearn_pod("exec python cross_validation.py 1990", "4Gi")
SCRATCH_KEY = {"configMapKeyRef": {"name": "paths", "key": "SCRATCH"}}

JOBLIB = [
    unchanged("sklearn-near-the-limit", NEAR_THE_LIMIT, "scores"),
    # The array is larger than the volume of a pod with no limit.
    unchanged(
        "sklearn-no-limit", sklearn_pod("exec python cross_validation.py 2200", None), "scores"
    ),
    unchanged("tmpdir", joblib_pod(env=[variable("TMPDIR", "/scratch")]), maps_in("/scratch")),
    unchanged(
        "tmpdir-value-from",
        joblib_pod(env=[{"name": "TMPDIR", "valueFrom": SCRATCH_KEY}]),
        maps_in("/scratch"),
    ),
    unchanged(
        "tmpdir-reference",
        joblib_pod(env=[variable("DISK", "/scratch"), variable("TMPDIR", "$(DISK)")]),
        maps_in("/scratch"),
    ),
    unchanged(
        "own-joblib-folder",
        joblib_pod(env=[variable("JOBLIB_TEMP_FOLDER", "/scratch")]),
        maps_in("/scratch"),
    ),
    unchanged("beside-env-from", joblib_pod(envFrom=env_from("paths")), maps_in("/tmp")),
    unchanged(
        "read-only-root-with-tmp",
        joblib_pod(securityContext=READ_ONLY, disks=["/tmp"]),
        maps_in("/tmp"),
    ),
    # With no /tmp to write to, Python falls back on the working directory.
    unchanged(
        "read-only-root",
        joblib_pod(securityContext=READ_ONLY, workingDir="/scratch"),
        maps_in("/scratch"),
    ),
    unchanged("hidden-variable", joblib_pod(envFrom=env_from("joblib")), maps_in("/scratch")),
    unchanged("joblib-scratch", joblib_pod("export TMPDIR=/scratch;"), maps_in("/scratch")),
    # Python passes over a TMPDIR that it cannot use. joblib has no such fallback for its variable.
    unchanged(
        "unusable-tmpdir",
        joblib_pod(env=[variable("TMPDIR", "/missing")], securityContext={"runAsUser": 1000}),
        maps_in("/tmp"),
    ),
]

# "-m mpi4py" ends every rank when one fails.
MPIRUN = "exec mpirun --allow-run-as-root --oversubscribe -n 2 python -m mpi4py"

LARGE = [
    cured(
        "pytorch",
        pytorch_pod("exec python data_loader.py"),
        "unable to allocate shared memory(shm)",
        "loaded 512 images",
    ),
    cured(
        "multiprocessing-shared-memory",
        other_pod("exec python shared_block.py"),
        "the worker ended with -7",
        "the worker ended with 0",
    ),
    unchanged("multiprocessing-small-array", other_pod("exec python shared_array.py 200 0"), "sum"),
    known_harm(
        "multiprocessing-array",
        other_pod("exec python shared_array.py 450 650", "1Gi"),
        says="sum",
        instead=Ending(KILLED),
    ),
    unchanged("mpi-messages", other_pod(f"{MPIRUN} mpi_ranks.py reduce"), "total 2"),
    cured("mpi-window", other_pod(f"{MPIRUN} mpi_ranks.py window"), "not enough space", "total 2"),
    unchanged("dask", other_pod("exec python dask_sum.py"), "sum 33554432"),
    unchanged("xgboost", other_pod("exec python boosted_trees.py"), "trees 10"),
    cured(
        "postgresql",
        unlabelled(other_pod("exec sh parallel_join.sh")),
        "could not resize shared memory segment",
        "joined 3000000",
        level="all",
    ),
]
