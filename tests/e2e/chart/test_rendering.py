"""What `helm template` makes of the values."""

import base64
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from harness import BINARY
from harness.helm import CHART, HELM_3, HELM_4, only, render, template

EVERY_OPTION = yaml.safe_load((Path(__file__).parent / "every-option.yaml").read_text())
MONITORING = {"serviceMonitor": {"enabled": True}, "prometheusRule": {"enabled": True}}
PEM = "-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n"
CERT_MANAGER = {"certificates": {"mode": "certManager"}}
SUPPLIED = {"certificates": {"mode": "secret", "secret": {"name": "own", "caBundle": PEM}}}
both_helms = pytest.mark.parametrize("helm", [HELM_3, HELM_4], ids=["helm3", "helm4"])


def pod_template(documents):
    return only("Deployment", documents)["spec"]["template"]


def webhooks(documents):
    """The entries that fail open."""
    entries = only("MutatingWebhookConfiguration", documents)["webhooks"]
    return [entry for entry in entries if not re.search("install-check|guard", entry["name"])]


def kinds(documents):
    return {document["kind"] for document in documents}


@both_helms
def test_lint_passes(helm):
    values = Path(__file__).parent / "every-option.yaml"
    command = [helm, "lint", "--strict", "--kube-version=1.34.0", CHART, "--values", values]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_the_app_version_is_that_of_the_binary():
    version = subprocess.check_output([BINARY, "--version"], text=True)
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] in version.split()


@both_helms
def test_it_gives_the_same_bytes_twice_and_no_keys(helm):
    assert template(helm=helm).stdout == template(helm=helm).stdout
    documents = render(helm=helm)
    assert only("Secret", documents).keys() == {"apiVersion", "kind", "metadata", "type"}
    assert [entry["clientConfig"].keys() for entry in webhooks(documents)] == [{"service"}] * 9


def test_the_default_registration_does_no_harm():
    entries = webhooks(render())
    assert [
        (
            entry["name"],
            entry["rules"][0]["operations"],
            entry["namespaceSelector"]["matchLabels"]["shm-injector.io/enabled"],
            entry["clientConfig"]["service"]["path"],
        )
        for entry in entries
    ] == [
        ("pods.shm-injector.io", ["CREATE"], "true", "/mutate"),
        ("resize.shm-injector.io", ["UPDATE"], "true", "/mutate"),
        ("notebooks.shm-injector.io", ["CREATE", "UPDATE"], "true", "/mutate"),
        ("auto.pods.shm-injector.io", ["CREATE"], "auto", "/mutate/auto"),
        ("auto.resize.shm-injector.io", ["UPDATE"], "auto", "/mutate/auto"),
        ("auto.notebooks.shm-injector.io", ["CREATE", "UPDATE"], "auto", "/mutate/auto"),
        ("all.pods.shm-injector.io", ["CREATE"], "all", "/mutate/all"),
        ("all.resize.shm-injector.io", ["UPDATE"], "all", "/mutate/all"),
        ("all.notebooks.shm-injector.io", ["CREATE", "UPDATE"], "all", "/mutate/all"),
    ]
    for entry in entries:
        assert (entry["failurePolicy"], entry["timeoutSeconds"]) == ("Ignore", 3)
        assert entry["sideEffects"] == "None"
    assert [entry["reinvocationPolicy"] for entry in entries] == [
        "IfNeeded",
        "Never",
        "IfNeeded",
    ] * 3


def test_notebooks_can_be_left_alone():
    entries = webhooks(render({"webhook": {"notebooks": False}}))
    assert [entry["rules"][0]["resources"] for entry in entries] == [["pods"], ["pods/resize"]] * 3


def test_a_namespace_selector_replaces_the_label_and_keeps_the_exclusions():
    own = {"key": "profile", "operator": "Exists"}
    excluded = {
        "key": "kubernetes.io/metadata.name",
        "operator": "NotIn",
        "values": ["kube-system", "system"],
    }
    entries = webhooks(render({"webhook": {"namespaceSelector": {"matchExpressions": [own]}}}))
    assert [entry["clientConfig"]["service"]["path"] for entry in entries] == ["/mutate"] * 3
    for entry in entries:
        assert entry["namespaceSelector"] == {"matchExpressions": [own, excluded]}


def test_no_value_changes_the_labels_that_audit_looks_for():
    hostile = {"app.kubernetes.io/name": "other", "team": "platform"}
    names = {"nameOverride": "other", "fullnameOverride": "another"}
    documents = render(
        MONITORING | names | {"commonLabels": hostile, "podLabels": hostile}, "--no-hooks"
    )
    for document in [*documents, pod_template(documents)]:
        labels = document["metadata"]["labels"]
        assert labels["app.kubernetes.io/name"] == "shm-injector"
        assert labels["app.kubernetes.io/instance"] == "shm-injector"
        assert labels["team"] == "platform"


def test_the_configuration_travels_in_the_pod_template():
    annotations = pod_template(render(EVERY_OPTION))["metadata"]["annotations"]
    assert yaml.safe_load(annotations["shm-injector.io/config"]) == EVERY_OPTION["config"]


def test_the_binary_takes_a_configuration_that_uses_every_key(tmp_path):
    config = tmp_path / "config.yaml"
    annotations = pod_template(render(EVERY_OPTION))["metadata"]["annotations"]
    config.write_text(annotations["shm-injector.io/config"])
    example = CHART.parents[1] / "deploy/examples/pod.yaml"
    command = [BINARY, "explain", "--config", config, example]
    assert "1280Mi" in subprocess.check_output(command, text=True)


def test_the_pod_fixes_no_user():
    assert "runAsUser" not in template().stdout


def test_a_digest_takes_the_place_of_the_tag():
    (container,) = pod_template(render(EVERY_OPTION))["spec"]["containers"]
    assert container["image"] == "{repository}@{digest}".format(**EVERY_OPTION["image"])


@pytest.mark.parametrize("values", [CERT_MANAGER, SUPPLIED], ids=["certManager", "secret"])
def test_certificates_from_files_need_no_right_to_write(values):
    documents = render(values)
    assert not kinds(documents) & {"Secret", "ValidatingAdmissionPolicy"}
    rules = [rule for each in documents for rule in each.get("rules", [])]
    assert {(*rule["resources"], *rule["verbs"]) for rule in rules} == {
        ("deployments", "get"),
        ("nodes", "list", "watch"),
    }


def test_the_lifetimes_reach_the_server():
    lifetimes = {"caLifetime": "60s", "certLifetime": "18s", "caGracePeriod": "6s"}
    documents = render({"certificates": {"selfManaged": lifetimes}})
    (container,) = pod_template(documents)["spec"]["containers"]
    flags = {"--ca-lifetime=60s", "--cert-lifetime=18s", "--ca-grace-period=6s"}
    assert flags <= set(container["args"])


def test_a_supplied_ca_is_in_every_entry():
    entries = only("MutatingWebhookConfiguration", render(SUPPLIED))["webhooks"]
    bundles = {entry["clientConfig"].get("caBundle") for entry in entries}
    assert bundles == {base64.b64encode(PEM.encode()).decode()}


def test_the_cert_manager_resources_lead_from_the_registration_to_a_root():
    documents = render(CERT_MANAGER)
    specs = {(each["kind"], each["metadata"]["name"]): each.get("spec") for each in documents}
    annotations = only("MutatingWebhookConfiguration", documents)["metadata"]["annotations"]

    leaf = specs[
        "Certificate", annotations["cert-manager.io/inject-ca-from"].removeprefix("system/")
    ]
    assert leaf["dnsNames"] == ["shm-injector.system.svc"]
    assert (
        leaf["secretName"] == pod_template(documents)["spec"]["volumes"][1]["secret"]["secretName"]
    )
    ca = specs["Certificate", "shm-injector-ca"]
    assert specs["Issuer", leaf["issuerRef"]["name"]] == {"ca": {"secretName": ca["secretName"]}}
    assert specs["Issuer", ca["issuerRef"]["name"]] == {"selfSigned": {}}


def test_an_issuer_of_the_cluster_replaces_our_own():
    issuer = {"kind": "ClusterIssuer", "name": "internal"}
    documents = render(
        {"certificates": {"mode": "certManager", "certManager": {"issuerRef": issuer}}}
    )
    assert "Issuer" not in kinds(documents)
    assert only("Certificate", documents)["spec"]["issuerRef"] == issuer


@pytest.mark.parametrize(("version", "expected"), [("1.29.9", False), ("v1.30.2-eks-1", True)])
def test_the_admission_policy_comes_with_kubernetes_1_30(version, expected):
    assert ("ValidatingAdmissionPolicy" in kinds(render(kubernetes=version))) is expected


def test_the_host_network_has_no_surge():
    deployment = only("Deployment", render({"hostNetwork": {"enabled": True}}))
    assert deployment["spec"]["strategy"]["rollingUpdate"] == {"maxSurge": 0, "maxUnavailable": 1}


def test_the_service_monitor_finds_the_ops_port():
    documents = render(MONITORING)
    monitor, service = only("ServiceMonitor", documents)["spec"], only("Service", documents)
    assert monitor["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    targets = {port["name"]: port["targetPort"] for port in service["spec"]["ports"]}
    assert targets[monitor["endpoints"][0]["port"]] == "ops"


def test_nothing_but_pods_is_selected_by_the_label_that_argo_cd_rewrites():
    documents = render(MONITORING | {"monitor": {"enabled": True}})
    for each in documents:
        each["metadata"]["labels"]["app.kubernetes.io/instance"] = "argo-application"
    services = [each["metadata"] for each in documents if each["kind"] == "Service"]
    for monitor in (each for each in documents if each["kind"] == "ServiceMonitor"):
        wanted = monitor["spec"]["selector"]["matchLabels"].items()
        found = [each["name"] for each in services if wanted <= each["labels"].items()]
        assert found == [monitor["metadata"]["name"]]


@both_helms
def test_only_the_helm_command_is_asked_to_print_a_log_since_that_crashes_flux(helm, tmp_path):
    as_in_flux = shutil.copytree(CHART, tmp_path / "chart")
    helpers = as_in_flux / "templates/_helpers.tpl"
    helpers.write_text(helpers.read_text().replace(".Capabilities.HelmVersion.GitCommit", '""'))
    operator = "--api-versions=nvidia.com/v1/ClusterPolicy"
    assert "hook-output-log-policy" in template({}, operator, helm=helm).stdout
    assert "hook-output-log-policy" not in str(render({}, operator, helm=helm, chart=as_in_flux))


def test_neither_helm_nor_argo_cd_removes_the_anchor():
    served = "--api-versions=admissionregistration.k8s.io/v1/MutatingAdmissionPolicy"
    anchors = render(
        {"fallback": {"enabled": True}}, served, "--show-only=templates/fallback-anchor.yaml"
    )
    kept = {
        "helm.sh/resource-policy": "keep",
        "argocd.argoproj.io/sync-options": "Prune=false",
        "argocd.argoproj.io/compare-options": "IgnoreExtraneous",
    }
    assert [each["metadata"]["annotations"] for each in anchors] == [kept, kept]


def test_the_replicas_stay_out_of_istio_unless_asked():
    def label(values):
        return pod_template(render(values))["metadata"]["labels"]["sidecar.istio.io/inject"]

    assert label({}) == "false"
    assert label({"podLabels": {"sidecar.istio.io/inject": "true"}}) == "true"


def test_only_a_low_port_of_the_pod_s_own_network_gets_the_sysctl():
    def sysctls(values):
        return pod_template(render(values))["spec"]["securityContext"].get("sysctls")

    ours = {"name": "net.ipv4.ip_unprivileged_port_start", "value": "443"}
    other = {"name": "net.ipv4.tcp_syncookies", "value": "1"}
    assert sysctls({}) == [ours]
    assert sysctls({"podSecurityContext": {"sysctls": [other]}}) == [other, ours]
    assert len(sysctls({"podSecurityContext": {"sysctls": [ours | {"value": "0"}]}})) == 1
    assert sysctls({"ports": {"webhook": 9443}}) is None
    assert sysctls({"hostNetwork": {"enabled": True}}) is None


def test_the_gpu_operator_is_checked_only_where_it_is_and_unless_that_is_turned_off():
    operator = "--api-versions=nvidia.com/v1alpha1/NVIDIADriver"
    assert "Pod" not in kinds(render())
    assert "Pod" not in kinds(render({"installCheck": {"gpuOperator": False}}, operator))
    values = {"installCheck": {"enabled": False}, "networkPolicy": {"enabled": True}}
    hooks = [each for each in render(values, operator) if "annotations" in each["metadata"]]
    selector = only("NetworkPolicy", hooks)["spec"]["podSelector"]["matchLabels"]
    assert selector.items() <= only("Pod", hooks)["metadata"]["labels"].items()


def test_values_that_are_reused_from_an_older_chart_stop_with_the_cure():
    result = template({"installCheck": None})
    assert "--reset-then-reuse-values" in result.stderr


def test_the_network_policy_gives_each_port_its_own_peers():
    policy = only("NetworkPolicy", render(EVERY_OPTION))["spec"]
    wanted = EVERY_OPTION["networkPolicy"]
    peers = {rule["ports"][0]["port"]: rule["from"] for rule in policy["ingress"]}
    assert peers == {"webhook": wanted["webhookFrom"], "ops": wanted["metricsFrom"]}
    assert policy["egress"][0]["to"] == wanted["apiServerTo"]


@both_helms
@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"image": {"repository": ""}}, "set image.repository"),
        ({"replicas": 3}, "replicas"),
        ({"webhook": {"failurePolicy": "ignore"}}, "failurePolicy"),
        ({"config": {"size": {"precent": 75}}}, "precent"),
        ({"config": {"size": {"percent": 150}}}, "percent"),
        ({"config": {"size": {"fallback": 8}}}, "fallback"),
        ({"config": {"match": {"presets": ["kubeflow"]}}}, "presets"),
        ({"config": {"match": {"selectors": [{}]}}}, "selectors"),
        ({"config": {"namespaces": [{"mode": "report"}]}}, "names"),
        ({"certificates": {"selfManaged": {"caLifetime": "10y"}}}, "caLifetime"),
        ({"certificates": {"mode": "secret"}}, "needs certificates.secret."),
        ({"certificates": {"mode": "secret", "secret": {"name": "own"}}}, "secret.caBundle"),
        ({"hostNetwork": {"enabled": True}, "networkPolicy": {"enabled": True}}, "no effect"),
        ({"webhook": {"matchConditions": [{"name": "a", "expression": "true"}]}}, "1.28"),
    ],
)
def test_bad_values_are_refused_with_their_cause(helm, values, cause):
    result = template(values, helm=helm, kubernetes="1.25.0")
    assert result.returncode != 0
    assert cause in result.stderr


def test_every_object_in_the_schema_that_lists_keys_is_closed():
    def check(schema):
        assert "properties" not in schema or schema["additionalProperties"] is False, schema
        return schema

    json.loads((CHART / "values.schema.json").read_text(), object_hook=check)
