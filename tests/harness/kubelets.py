"""Stand-ins for kubelets, for the faults and the scale that a real one cannot show."""

import json

from harness import ROOT

MIB = 1 << 20
REAL = json.loads((ROOT / "tests/data/kubelet/summary.json").read_text())
(REAL_POD,) = (pod for pod in REAL["pods"] if pod["podRef"]["name"] == "mem")


def pod_figures(name, used=20, namespace="team", volume="dshm", uid=None, **fields):
    """A real pod's part of a summary, with `used` MiB in a volume of 100Mi. Its limit is 256Mi."""
    figures = {"capacityBytes": 100 * MIB, "availableBytes": (100 - used) * MIB, "usedBytes": 0}
    return REAL_POD | {
        "podRef": {"name": name, "namespace": namespace, "uid": uid or f"uid-{name}"},
        "volume": [REAL_POD["volume"][0] | figures | {"name": volume}],
        **fields,
    }


def summary(*pods):
    return json.dumps({"node": REAL["node"], "pods": pods}, indent=1).encode()
