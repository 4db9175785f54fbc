"""Objects of other software in the cluster, such as GPU operators and the descheduler.

NEIGHBOUR_CRDS may name a folder of those projects' own CRDs to use.
"""

import os
from pathlib import Path

import yaml

from harness import eventually
from harness.check import create_owner
from harness.objects import container, pod

UPSTREAM = os.environ.get("NEIGHBOUR_CRDS")
CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
KINDS = {
    "ClusterPolicy": ("nvidia.com", "v1", "clusterpolicies"),
    "NVIDIADriver": ("nvidia.com", "v1alpha1", "nvidiadrivers"),
    "NicClusterPolicy": ("mellanox.com", "v1alpha1", "nicclusterpolicies"),
    "NicNodePolicy": ("mellanox.com", "v1alpha1", "nicnodepolicies"),
}
PARTS = "daemonsets dcgm dcgmExporter devicePlugin gfd nodeStatusExporter operator toolkit"
AUTO = {"autoUpgrade": True}
DELETES = {"deleteEmptyDir": True}


def small_crd(kind, group, version, plural):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": group,
        "names": {"kind": kind, "plural": plural},
        "scope": "Cluster",
        "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
    }
    return {"metadata": {"name": f"{plural}.{group}"}, "spec": spec}


class Neighbours:
    """Creates objects, and removes them at the end."""

    def __init__(self, cluster, stack):
        self.cluster, self.stack = cluster, stack
        self.home = cluster.create_namespace()

    def define(self, kind, upstream=None):
        group, version, plural = KINDS[kind]
        crd = small_crd(kind, group, version, plural)
        if upstream and (file := Path(upstream) / f"{group}_{plural}.yaml").exists():
            crd = yaml.safe_load(file.read_text())
        self.keep(CRDS, crd)
        eventually(lambda: self.cluster.request("GET", self.path_of(kind)).status == 200, kind)

    def path_of(self, kind):
        group, version, plural = KINDS[kind]
        return f"/apis/{group}/{version}/{plural}"

    def keep(self, path, manifest):
        self.cluster.call("POST", path, manifest)
        self.remove_later(f"{path}/{manifest['metadata']['name']}")

    def remove_later(self, path):
        def is_gone():
            return self.cluster.request("DELETE", path).status == 404

        self.stack.callback(eventually, is_gone, f"{path} to go", interval=0.02)

    def add(self, kind, name, spec):
        kinds = {"apiVersion": "/".join(KINDS[kind][:2]), "kind": kind}
        self.keep(self.path_of(kind), kinds | {"metadata": {"name": name}, "spec": spec})

    def run(self, kind, name, image, volumes=(), **fields):
        manifest = pod(container(image=image, **fields), labels={}, volumes=list(volumes))
        self.remove_later(create_owner(self.cluster, self.home, kind, name, manifest))

    def descheduler(self, kind, name, policy, image="descheduler:v0.33.0"):
        config = {"metadata": {"name": name}, "data": {"policy.yaml": yaml.safe_dump(policy)}}
        self.keep(f"/api/v1/namespaces/{self.home}/configmaps", config)
        volume = {"name": "policy", "configMap": {"name": name}}
        self.run(kind, name, f"registry.k8s.io/descheduler/{image}", [volume])
