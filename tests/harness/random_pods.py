"""Seeded random pods that the API server accepts, drawn to meet every rule of the decision."""

import json
import random
import re

from harness.helm import CHART

DATA = json.loads((CHART / "platforms.json").read_text())
MEMORY = ["100Mi", "128Mi", "130Mi", "1Gi", "1025Mi", "1.2Gi", "1.5Gi", "12G", "8Gi", "1.5Ti", "0"]
ASKED = ["2Gi", "1.2Gi", "75%", "100%", "0.1%", "100M", "32Mi", "0.5Mi", "900Gi", "8g", "lots", ""]
NAMES = ["train", "serve", "logs", "istio-proxy", "supervisor", "agent", "a-adapter", "shipper"]
NAMES += ["node", *DATA["placeholders"]]
PATHS = ["/data", "/dev/shm", "/dev/shm/", "/dev//shm", "dev/shm", "/dev/shm/a", "/dev/a/../shm"]
VOLUMES = ["data", "dshm", "shm-injector", "shm-injector-2"]
RUNTIME_CLASSES = ["gvisor-gpu", "runsc", "kata-qemu", "nvidia"]
TMP_PATHS = ["/tmp", "/tmp/", "//tmp/.", "/tmp/.cache", "/var/tmp", "/scratch", "/disk"]
TMP_SOURCES = [
    *({"emptyDir": fields} for fields in [{}, {}, {"sizeLimit": "1Gi"}, {"medium": "Memory"}]),
    {"hostPath": {"path": "/scratch"}},
    {"configMap": {"name": "a"}},
    {"secret": {"secretName": "a"}},
    {"downwardAPI": {}},
    {"projected": {}},
    {"persistentVolumeClaim": {"claimName": "a"}},
    {"persistentVolumeClaim": {"claimName": "a", "readOnly": True}},
    {"nfs": {"server": "a", "path": "/", "readOnly": True}},
]
TMPDIRS = [
    *({"value": text} for text in ["/scratch", "/scratch/a", "/tmp/a/", "/tmpx", "a", ""]),
    *({"value": text} for text in ["/scratch/../a", "$(HOME)/a", "/tmp/$(A)", '/"\u00e9\\\n']),
    *({"value": "\u00e9" * length} for length in [2048, 2049]),
    {"valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
    {"valueFrom": {"secretKeyRef": {"name": "a", "key": "a", "optional": False}}},
    {"valueFrom": {"configMapKeyRef": {"name": "a", "key": "a", "optional": True}}},
]
ENV = [
    *({"name": "TMPDIR"} | source for source in TMPDIRS),
    {"name": "TEMP", "value": "/var/tmp"},
    {"name": "TMP", "value": "/disk"},
    {"name": "JOBLIB_TEMP_FOLDER"},
    {"name": "JOBLIB_TEMP_FOLDER", "value": "/dev/shm"},
    {"name": "HOME", "value": "/home"},
]
HIDDEN_VARIABLES = [
    {"envFrom": [{"configMapRef": {"name": "a"}}]},
    {"envFrom": [{"configMapRef": {"name": "a"}, "prefix": "A_"}, {"secretRef": {"name": "a"}}]},
    {"command": ["sh", "-c", "TMPDIR=/scratch fit"]},
    {"args": ["TMPDIR=/scratch"]},
]


def instance_of(glob):
    return re.sub(r"[*?]", "x", glob)


def labels_of(selector):
    terms = (term.partition("=") for term in selector.split(",") if "!" not in term)
    return {key: value or "x" for key, _, value in terms}


def required(key, *values):
    terms = [{"matchExpressions": [{"key": key, "operator": "In", "values": list(values)}]}]
    affinity = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}
    return {"affinity": {"nodeAffinity": affinity}}


SIZE_LABELS = ["3Gi", "1.5Gi", "600M", "8g", "lots", ""]
RARE_LABELS = [
    {"shm-injector.io/inject": "False"},
    {"team": "vision"},
    {"team": "vision", "tier": "web"},
    {"component": "router"},
    {"kueue.x-k8s.io/prebuilt-workload-name": "a"},
    {"kueue.x-k8s.io/prebuilt-workload-name": "a", "kueue.x-k8s.io/pod-group-name": "a"},
    {"jobset.sigs.k8s.io/replicatedjob-name": "launcher"},
    {"workflows.argoproj.io/component": "agent"},
]
RARE_ANNOTATIONS = [
    {"shm-injector.io/inject": " false "},
    {"shm-injector.io/applied": "added shm-injector 1Gi"},
    {"shm-injector.io/applied": "added shm-injector 4Gi", "shm-injector.io/fallback": "true"},
    {"io.kubernetes.cri-o.ShmSize": "3Gi"},
    {"gpu-fraction": "0.5"},
    {f"nvidia.com/container.{name}.gpu-memory.request": "4Gi" for name in NAMES},
    {"notes": "\u00e9" * 131_050},
    {"notes": "a" * 249_000},
    {"example.com/text": "mine"},
    {"kueue.x-k8s.io/prebuilt-workload-name": "a"},
    {"io.katacontainers.config.hypervisor.cc_init_data": "a"},
    *({"backup.velero.io/backup-volumes-excludes": text} for text in ["", "a", "a,shm-injector"]),
]
RARE_SPECS = [
    {"hostIPC": True},
    {"nodeSelector": {"kubernetes.io/os": "windows"}},
    {"nodeSelector": {"kubernetes.io/os": "linux"}},
    {"nodeSelector": {"nvidia.com/mps.capable": "true"}},
    required("beta.kubernetes.io/os", "windows"),
    required("nvidia.com/gpu.sharing-strategy", "none", "mps"),
    required("zone", "a"),
    {"resources": {"limits": {"memory": "4Ti"}}},
    {"resources": {"requests": {"memory": "8Ti"}}},
    *({"runtimeClassName": name} for name in RUNTIME_CLASSES),
]


class RandomPod:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice

    def one_in(self, count):
        return self.random.randrange(count) == 0

    def rarely(self, choices, count=6):
        return self.pick(choices) if self.one_in(count) else {}

    def memory(self):
        if self.one_in(2):
            return self.pick(MEMORY)
        return f"{self.random.randrange(1, 9000)}{self.pick(['Ki', 'M', 'Mi', '.3Mi', '000001'])}"

    def image(self):
        if not self.one_in(3):
            return "example.com/app"
        name = instance_of(self.pick([*DATA["images"]["names"], *DATA["images"]["paths"], "ml/a"]))
        other = f"-{self.pick(DATA['images']['except'])}" if self.one_in(4) else ""
        return self.pick(["", "x", "mirror:5000/a/"]) + name + other + self.pick(["", ":1", "@a:b"])

    def resources(self):
        resources = {"limits": {}}
        if not self.one_in(3):
            resources["limits"]["memory"] = self.memory()
        elif self.one_in(2):
            resources["requests"] = {"memory": self.memory()}
        while self.one_in(5):
            names = [*self.pick(list(DATA["accelerators"].values())), *["example.com/chip"] * 5]
            resources["limits"][instance_of(self.pick(names))] = self.pick([0, 1, 2, 3000])
        if self.one_in(4):
            resources["limits"]["ephemeral-storage"] = "1Gi"
        if self.one_in(10):
            resources["claims"] = [{"name": name} for name in self.pick(["a", "ab"])]
        return resources

    def container(self, name, volumes):
        made = {"name": name, "image": self.image(), "resources": self.resources()}
        if volumes and self.one_in(2):
            made["volumeMounts"] = [
                {"name": self.pick(volumes)["name"], "mountPath": self.pick(PATHS)}
            ]
            if self.one_in(15):
                made["volumeMounts"][0] |= {
                    "mountPath": "/dev",
                    "mountPropagation": "Bidirectional",
                }
                made["securityContext"] = {"privileged": True}
        made["env"] = self.random.choices(ENV, k=self.pick([0, 0, 0, 1, 1, 2]))
        made |= self.rarely(HIDDEN_VARIABLES, 4)
        if self.one_in(4):
            made.setdefault("securityContext", {})["readOnlyRootFilesystem"] = not self.one_in(4)
        for path in self.random.sample(TMP_PATHS, self.pick([0, 0, 0, 1, 1, 2])):
            mount = {"name": self.pick(["tmp", "temp"]), "mountPath": path}
            if path == "/tmp" and self.one_in(5):
                mount["mountPath"] = "/a/../tmp"
            made.setdefault("volumeMounts", []).append(mount | {"readOnly": self.one_in(4)})
        return made

    def give_our_volume(self, pod):
        """Adds our volume, as in a Notebook's Pod, a copy of a patched pod, or a second pass."""
        size = self.pick(["64Mi", "1Gi", "1907Mi", "1908Mi", "4Gi", "2G", "2000000001"])
        spec, metadata = pod["spec"], pod["metadata"]
        spec["volumes"] = [each for each in spec["volumes"] if each["name"] != "shm-injector"]
        volume = {"name": "shm-injector", "emptyDir": {"medium": "Memory", "sizeLimit": size}}
        spec["volumes"].append(volume)
        for each in spec["containers"]:
            if not self.one_in(4):
                mounts = [m for m in each.get("volumeMounts", []) if m["mountPath"] != "/dev/shm"]
                each["volumeMounts"] = [*mounts, {"name": "shm-injector", "mountPath": "/dev/shm"}]
        if self.one_in(3):
            metadata["labels"]["notebook-name"] = "lab"
        if not self.one_in(4) and "notes" not in metadata["annotations"]:
            verb = self.pick(["added", "added", "added", "resized"])
            metadata["annotations"]["shm-injector.io/applied"] = f"{verb} shm-injector {size}"

    def volume(self, name):
        empty_dirs = [{}, {"medium": "Memory"}, {"medium": "Memory", "sizeLimit": "4Gi"}]
        empty_dirs.append({"medium": "Memory", "sizeLimit": self.pick(["256M", "1Gi", "2Gi"])})
        return {"name": name, "emptyDir": self.pick(empty_dirs)}

    def pod(self):
        labels = self.rarely(
            [{"shm-injector.io/workload": word} for word in ("ml", "ML", "web")], 3
        )
        if self.one_in(2):
            labels |= labels_of(self.pick(self.pick(DATA["platforms"])["labels"]))
        asked = self.rarely([{"shm-injector.io/size": size} for size in ASKED], 5)
        labels |= self.rarely([{"shm-injector.io/size": size} for size in SIZE_LABELS], 8)
        volumes = [self.volume(name) for name in VOLUMES if self.one_in(4 if len(name) < 5 else 15)]
        init, *names = self.random.sample(NAMES, 1 + self.pick([1, 1, 2, 3, 4]))
        spec = {
            "containers": [self.container(name, volumes) for name in names],
            "initContainers": [self.container(init, volumes)] if self.one_in(3) else None,
            "volumes": volumes + [{"name": n} | self.pick(TMP_SOURCES) for n in ("tmp", "temp")],
            "resourceClaims": [{"name": name, "resourceClaimName": name} for name in "ab"],
            "automountServiceAccountToken": self.one_in(2),
        }
        metadata = {
            "name": "random",
            "labels": labels | self.rarely(RARE_LABELS, 4),
            "annotations": asked | self.rarely(RARE_ANNOTATIONS, 7),
        }
        spec |= self.rarely(RARE_SPECS, 5)
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}
        if self.one_in(4):
            self.give_our_volume(pod)
        elif volumes and self.one_in(4):
            first = spec["containers"][0]
            mounts = [m for m in first.get("volumeMounts", []) if "shm" not in m["mountPath"]]
            first["volumeMounts"] = [*mounts, {"name": volumes[0]["name"], "mountPath": "/dev/shm"}]
        return pod
