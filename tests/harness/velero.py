"""Velero's server and node agent as pods, as `velero install` makes them, and MinIO beside them."""

import contextlib
import hashlib
import json
import shutil
import tarfile
import uuid

from harness import ROOT, eventually
from harness.node import NODE, PATIENCE
from harness.sockets import is_listening
from harness.upstream import given, running

IMAGE = "localhost/velero:test"
S3 = ("10.96.0.1", 9000)
OBJECTS = "/apis/velero.io/v1/namespaces/velero"


def load_image(cluster, folder):
    """One image serves for Velero and for its plugin, whose init container copies it to /target."""
    programs = {
        "velero": given("VELERO"),
        "velero-restore-helper": given("VELERO_RESTORE_HELPER"),
        "velero-plugin-for-aws": given("VELERO_AWS_PLUGIN"),
        "cp": shutil.which("busybox"),
    }
    with tarfile.open(folder / "layer.tar", "w", dereference=True) as layer:
        for name, program in programs.items():
            layer.add(program, name)
        layer.add("/tmp", "tmp", recursive=False)
    with (folder / "layer.tar").open("rb") as layer_file:
        digest = hashlib.file_digest(layer_file, "sha256").hexdigest()
    node = cluster.call("GET", NODE)["status"]["nodeInfo"]
    config = {
        "architecture": node["architecture"],
        "os": "linux",
        "config": {
            "Cmd": ["/cp", "/velero-plugin-for-aws", "/target/"],
            # The SDK would otherwise ask a cloud's metadata service for what it lacks.
            "Env": ["HOME=/tmp", "AWS_EC2_METADATA_DISABLED=true"],
        },
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{digest}"]},
    }
    manifest = [{"Config": "config.json", "RepoTags": [IMAGE], "Layers": ["layer.tar"]}]
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "manifest.json").write_text(json.dumps(manifest))
    with tarfile.open(folder / "image.tar", "w") as image:
        for name in ("manifest.json", "config.json", "layer.tar"):
            image.add(folder / name, name)
    cluster.run(ROOT / "scripts/one-node-cluster", "load", folder / "image.tar")


@contextlib.contextmanager
def minio(cluster, folder):
    """Yields a file of credentials for its bucket, which is named backups."""
    user, password = uuid.uuid4().hex, uuid.uuid4().hex
    (folder / "s3/backups").mkdir(parents=True)
    flags = ["server", folder / "s3", "--address={}:{}".format(*S3), f"--certs-dir={folder}/certs"]
    env = {"MINIO_ROOT_USER": user, "MINIO_ROOT_PASSWORD": password}
    env |= {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CALLHOME_ENABLE": "off"}
    credentials = folder / "credentials"
    credentials.write_text(
        f"[default]\naws_access_key_id={user}\naws_secret_access_key={password}\n"
    )
    with running(cluster, folder, given("MINIO"), *flags, **env):
        eventually(lambda: is_listening(*S3), "MinIO", PATIENCE)
        yield credentials


class Velero:
    def __init__(self, cluster):
        self.cluster = cluster

    def run(self, *arguments):
        return self.cluster.run(given("VELERO"), *arguments).stdout

    def install(self, credentials):
        location = "region=minio,s3ForcePathStyle=true,s3Url=http://{}:{}".format(*S3)
        self.run(
            "install",
            f"--image={IMAGE}",
            "--provider=aws",
            f"--plugins={IMAGE}",
            "--bucket=backups",
            f"--secret-file={credentials}",
            f"--backup-location-config={location}",
            "--use-volume-snapshots=false",
            "--use-node-agent",
            f"--kubelet-root-dir={self.cluster.folder}/kubelet",
            "--velero-pod-cpu-request=10m",
            "--velero-pod-mem-limit=2Gi",
            "--node-agent-pod-cpu-request=10m",
        )

        def is_available():
            status = self.cluster.call("GET", f"{OBJECTS}/backupstoragelocations/default")
            return status.get("status", {}).get("phase") == "Available"

        eventually(is_available, "the bucket", PATIENCE, 1)
        wait = ["rollout", "status", "daemonset/node-agent", f"--timeout={PATIENCE}s"]
        self.cluster.run("kubectl", "--namespace=velero", *wait)

    def back_up(self, namespace):
        """The backup has the namespace's name. Returns the pods and volumes that it copied."""
        flags = [f"--include-namespaces={namespace}", "--default-volumes-to-fs-backup"]
        self._complete("backup", namespace, *flags)
        path = f"{OBJECTS}/podvolumebackups?labelSelector=velero.io/backup-name={namespace}"
        copies = self.cluster.call("GET", path)["items"]
        return {(copy["spec"]["pod"]["name"], copy["spec"]["volume"]) for copy in copies}

    def restore(self, backup, namespace):
        flags = [f"--from-backup={backup}", f"--namespace-mappings={backup}:{namespace}"]
        self._complete("restore", namespace, *flags)

    def _complete(self, kind, name, *flags):
        self.run(kind, "create", name, *flags)

        def final_status():
            status = self.cluster.call("GET", f"{OBJECTS}/{kind}s/{name}").get("status", {})
            phase = status.get("phase", "")
            return (phase == "Completed" or "Failed" in phase) and status

        status = eventually(final_status, f"the {kind}", 2 * PATIENCE, 1)
        assert status["phase"] == "Completed", self.run(kind, "logs", name)


@contextlib.contextmanager
def velero(cluster, folder):
    load_image(cluster, folder)
    with minio(cluster, folder) as credentials:
        try:
            installed = Velero(cluster)
            installed.install(credentials)
            yield installed
        finally:
            cluster.run(
                "kubectl", "--namespace=velero", "delete", "deployments,daemonsets", "--all"
            )
