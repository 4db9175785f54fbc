"""What the chart adds for the monitor and the dashboard."""

import json

import pytest
from harness.helm import CHART, HELM_3, HELM_4, Release, render, template

ENABLED = {"monitor": {"enabled": True}}
EVERYTHING = ENABLED | {
    "grafanaDashboard": {"enabled": True},
    "networkPolicy": {"enabled": True},
    "serviceMonitor": {"enabled": True},
    "prometheusRule": {"enabled": True},
}


def of_monitor(kind, documents):
    (found,) = (
        each
        for each in documents
        if each["kind"] == kind and each["metadata"]["name"].endswith("-monitor")
    )
    return found


def test_it_only_adds_and_leaves_the_webhook_as_it_was():
    without, documents = render(), render(ENABLED)
    assert all(each in documents for each in without)
    added = sorted(each["kind"] for each in documents if each not in without)
    assert added == ["ClusterRole", "ClusterRoleBinding", "Deployment", "Service", "ServiceAccount"]


def test_nothing_that_selects_the_webhook_finds_the_monitor():
    documents = render(EVERYTHING)
    labels = of_monitor("Deployment", documents)["spec"]["template"]["metadata"]["labels"]
    for each in documents:
        spec = each.get("spec", {})
        if selector := spec.get("selector") or spec.get("podSelector"):
            finds_it = selector.get("matchLabels", selector).items() <= labels.items() and all(
                labels[wanted["key"]] in wanted["values"]
                for wanted in selector.get("matchExpressions", [])
            )
            assert finds_it == each["metadata"]["name"].endswith("-monitor"), each["kind"]
    assert of_monitor("ServiceMonitor", documents)["spec"]["endpoints"][0]["honorLabels"]


@pytest.mark.parametrize("events", [True, False])
def test_its_rights(events):
    role = of_monitor("ClusterRole", render({"monitor": {"enabled": True, "events": events}}))
    rights = {(*rule["verbs"], *rule["resources"]) for rule in role["rules"]}
    assert rights - {("list", "nodes"), ("get", "nodes/stats")} == (
        {("create", "patch", "events"), ("list", "limitranges")} if events else set()
    )


def test_the_config_map_holds_the_dashboard():
    (found,) = (each for each in render(EVERYTHING, "--no-hooks") if each["kind"] == "ConfigMap")
    assert found["metadata"]["labels"]["grafana_dashboard"] == "1"
    dashboard = json.loads((CHART / "dashboard.json").read_text())
    assert json.loads(found["data"]["shm-injector.json"]) == dashboard


@pytest.mark.parametrize(("percent", "share"), [(57, "0.57"), (100, "1")])
def test_the_dashboard_and_the_alert_take_the_threshold(percent, share):
    values = EVERYTHING | {"monitor": {"enabled": True, "thresholdPercent": percent}}
    documents = render(values, "--no-hooks")
    by_kind = {each["kind"]: each for each in documents}
    default = (CHART / "dashboard.json").read_text()
    expected = default.replace("0.8", share).replace("80", str(percent))
    assert json.loads(by_kind["ConfigMap"]["data"]["shm-injector.json"]) == json.loads(expected)
    assert f") >= {percent}'" in str(by_kind["PrometheusRule"])
    assert f"--threshold={percent}" in str(of_monitor("Deployment", documents))


def test_only_the_webhook_s_service_claims_the_certificate_on_openshift():
    claim = {"service.beta.openshift.io/serving-cert-secret-name": "shm-injector-tls"}
    own = {"prometheus.io/scrape": "true"}
    values = {"serviceAnnotations": claim, "monitor": {"enabled": True, "serviceAnnotations": own}}
    services = [each["metadata"] for each in render(values) if each["kind"] == "Service"]
    assert {each["name"]: each["annotations"] for each in services} == {
        "shm-injector": claim,
        "shm-injector-monitor": own,
    }


def test_a_ca_that_would_not_be_used_is_refused():
    monitor = {"enabled": True, "kubeletCaBundle": "PEM", "kubeletInsecureTls": True}
    assert "set only one" in template({"monitor": monitor}).stderr


@pytest.mark.parametrize("helm", [HELM_3, HELM_4], ids=["helm3", "helm4"])
def test_it_installs_at_the_restricted_level(any_cluster, helm):
    monitor = {"enabled": True, "kubeletCaBundle": "PEM", "volumeNames": ["*shm*", "cache"]}
    with Release(any_cluster, helm) as release:
        result = release.install({"monitor": monitor, "grafanaDashboard": {"enabled": True}})
        deployment = release.kubectl("get", "deployment/shm-injector-monitor", "-oyaml").stdout
    assert "PodSecurity" not in result.stderr
    assert "--volume-names=*shm*,cache" in deployment
