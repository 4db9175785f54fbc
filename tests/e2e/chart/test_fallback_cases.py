"""Each pod of tests/cases, through a real API server with the webhook and with the policy."""

import json
import shutil
from collections import defaultdict

import pytest
import yaml
from harness.cases import FILES, manifest_of, read_cases
from harness.cluster import at_level
from harness.fallback import Standby, admit_both_ways, is_changed, is_marked, shm_of
from harness.helm import CHART
from harness.objects import shm_sizes
from harness.webhook import try_pod

SETTINGS = yaml.safe_load((CHART / "settings.yaml").read_text())["keys"]
CASES = [case for file in FILES for case in read_cases(file)]


def split(config):
    """The keys that only the top level may set, and those that a namespace may."""
    top, own = defaultdict(dict), defaultdict(dict)
    for name, value in config.items():
        if name in SETTINGS:
            (top if SETTINGS[name].get("topLevelOnly") else own)[name] = value
            continue
        for key, item in value.items():
            (top if SETTINGS[f"{name}.{key}"].get("topLevelOnly") else own)[name][key] = item
    return json.dumps(top), json.dumps(own)


def grouped_by_install():
    installs = defaultdict(list)
    for case in CASES:
        if not case.get("invalid"):
            installs[split(case.get("config", {}))[0]].append(case)
    return installs


INSTALLS = grouped_by_install()


@pytest.fixture(scope="module")
def cluster(policy_cluster):
    names = {case["pod"]["spec"].get("runtimeClassName") for case in CASES} - {None}
    policy_cluster.ensure_runtime_classes(*names)
    return policy_cluster


def check_stored(case, manifest, admitted):
    """The API server has applied the patch, and has kept what the case expects."""
    size = case["gets"].get("size")
    if size == "unchanged":
        assert not is_changed(manifest, admitted), case["place"]
    elif size:
        assert size in shm_sizes(admitted).values(), case["place"]
    for key, value in case["gets"].get("annotations", {}).items():
        assert admitted["metadata"].get("annotations", {}).get(key) == value, case["place"]


@pytest.mark.parametrize("top_level", INSTALLS)
def test_the_webhook_and_the_policy_give_what_the_cases_say(cluster, tmp_path, top_level):
    """Each configuration gets a namespace, so that one install serves many cases."""
    cases, namespaces, pods = INSTALLS[top_level], {}, []
    for case in cases:
        level, own = case.get("level", "all"), split(case.get("config", {}))[1]
        if (level, own) not in namespaces:
            namespaces[level, own] = cluster.create_namespace(at_level(level))
        pods.append((namespaces[level, own], manifest_of(case)))
    entries = [{"names": [name]} | json.loads(own) for (_, own), name in namespaces.items()]
    results = admit_both_ways(
        cluster, tmp_path, json.loads(top_level) | {"namespaces": entries}, pods
    )

    wrong, missed = [], []
    for case, (_, manifest), (by_policy, by_webhook) in zip(cases, pods, results, strict=True):
        check_stored(case, manifest, by_webhook)
        if shm_of(by_policy) == shm_of(by_webhook):
            continue
        if is_changed(manifest, by_policy):
            wrong.append(f"{case['place']}\n  {shm_of(by_policy)}\n  {shm_of(by_webhook)}")
        elif not case.get("policyMayMiss"):
            missed.append(case["place"])
    assert not wrong, "the policy and then the webhook gave:\n" + "\n".join(wrong)
    assert not missed, "teach the policy, or set policyMayMiss:\n" + "\n".join(missed)


def test_only_pods_that_the_api_server_refuses_are_left_out(cluster):
    namespace = cluster.create_namespace()
    for case in CASES:
        if case.get("invalid"):
            assert try_pod(cluster, namespace, manifest_of(case)).status == 422, case["place"]


def test_it_leaves_pods_alone_where_a_key_that_it_does_not_use_is_set(cluster, tmp_path):
    chart = shutil.copytree(CHART, tmp_path / "chart")
    settings = yaml.safe_load((chart / "settings.yaml").read_text())
    settings["keys"]["size.step"] = {"type": "size", "default": "1Mi", "meaning": "A new key"}
    (chart / "settings.yaml").write_text(yaml.safe_dump(settings))
    (chart / "values.schema.json").unlink()
    steps = {cluster.create_namespace(at_level("true")): step for step in (None, "1Mi", "1Gi")}
    entries = [{"names": [name], "size": {"step": step}} for name, step in steps.items()]
    with Standby(cluster) as standby:
        standby.start({"config": {"namespaces": entries}}, chart=chart)
        assert [is_marked(try_pod(cluster, name).json) for name in steps] == [True, True, False]
