"""`top` and the monitor see what a real DataLoader holds, though PyTorch unlinks its files."""

from harness import eventually
from harness.node import MIB, PATIENCE, RunningRelease
from harness.usage import df, monitor_of, row_that_agrees_with_df, wait_for_metric_to_agree_with_df

VALUES = {"replicaCount": 1, "monitor": {"enabled": True, "intervalSeconds": 1}}
# The batch that was taken, and the two that each worker keeps ready.
HELD = 5 * 64 * 3 * 224 * 224 * 4


def test_top_and_the_metric_agree_with_df(cluster, start_pod, pytorch_pod):
    with RunningRelease(cluster) as release:
        release.start(VALUES)
        pod = start_pod(release.team, pytorch_pod("exec python holding_loader.py"))
        eventually(lambda: df(pod)[0] >= HELD, "the workers to fill their queue", PATIENCE, 1)

        assert HELD <= row_that_agrees_with_df(pod)["usedBytes"] < HELD + MIB
        wait_for_metric_to_agree_with_df(monitor_of(release), pod)
        assert "torch_" not in pod.shell("ls /dev/shm")
