"""The last step of the staged rollout, as docs/install.md gives it."""

import re

import pytest
import yaml
from harness.docs import section
from harness.helm import CHART, HELM_3, HELM_4, Release


@pytest.mark.parametrize("helm", [HELM_3, HELM_4], ids=["helm-3", "helm-4"])
def test_the_command_turns_report_mode_off_and_keeps_the_rest(cluster, helm):
    steps = section("install.md", "Turn it on everywhere")
    flags = re.search(r"helm upgrade .*? -n shm-injector (.*?)```", steps, re.S)[1]
    pilot = [{"names": ["my-team"], "mode": "apply"}]
    with Release(cluster, helm) as release:
        release.install({"config": {"mode": "report", "namespaces": pilot, "existing": "keep"}})
        command = f"{helm} upgrade {release.name} {CHART} -n {release.namespace} {flags}"
        cluster.run("bash", "-ec", command)
        path = f"/apis/apps/v1/namespaces/{release.namespace}/deployments/shm-injector"
        annotations = cluster.call("GET", path)["spec"]["template"]["metadata"]["annotations"]
    config = yaml.safe_load(annotations["shm-injector.io/config"])
    assert config == {"mode": "apply", "namespaces": [], "existing": "keep"}
