"""The chart and deploy/ on real API servers, with no node and no Notebook CRD."""

import shutil
from pathlib import Path

import pytest
import yaml
from harness import ROOT
from harness.helm import HELM_3, HELM_4, Release

EVERY_OPTION = yaml.safe_load((Path(__file__).parent / "every-option.yaml").read_text())
both_helms = pytest.mark.parametrize("helm", [HELM_3, HELM_4], ids=["helm3", "helm4"])


def edit_registration(release, operation):
    json_patch = "application/json-patch+json"
    release.cluster.call("PATCH", release.registration_path, [operation], content_type=json_patch)


def fill_in_as_the_replicas_do(release):
    for index in range(len(release.ca_bundles())):
        path = f"/webhooks/{index}/clientConfig/caBundle"
        edit_registration(release, {"op": "add", "path": path, "value": "Y2E="})
    release.cluster.patch(release.secret_path, {"data": {"tls.key": "a2V5"}})


@both_helms
def test_upgrade_and_rollback_keep_what_the_replicas_wrote(any_cluster, helm):
    with Release(any_cluster, helm) as release:
        release.install()
        fill_in_as_the_replicas_do(release)

        each_level = len(release.ca_bundles()) // 3
        release.upgrade({"replicaCount": 3})
        assert release.ca_bundles() == ["Y2E="] * each_level * 3

        # Its custom selector leaves only the entries of the lowest level.
        release.upgrade(EVERY_OPTION)
        assert release.registration()["webhooks"][0]["failurePolicy"] == "Fail"
        assert release.ca_bundles() == ["Y2E="] * each_level

        release.helm("rollback")
        assert release.registration()["webhooks"][0]["failurePolicy"] == "Ignore"
        assert release.ca_bundles() == ["Y2E="] * each_level + [None] * each_level * 2
        assert release.keys() == {"tls.key": "a2V5"}

        release.upgrade({"webhook": {"notebooks": False}})
        assert release.ca_bundles() == ["Y2E="] * (each_level - 1) + [None] * (each_level - 1) * 2

    for path in (release.registration_path, release.secret_path):
        assert any_cluster.request("GET", path).status == 404


@pytest.mark.parametrize(("host_network", "status"), [(False, 201), (True, 403)])
def test_the_pod_passes_the_restricted_level_except_on_the_host_network(
    any_cluster, host_network, status
):
    with Release(any_cluster) as release:
        release.install({"hostNetwork": {"enabled": host_network}})
        deployment = yaml.safe_load(release.kubectl("get", "deploy/shm-injector", "-oyaml").stdout)
        pod = deployment["spec"]["template"]
        pod["metadata"]["name"] = "replica"
        path = f"/api/v1/namespaces/{release.namespace}/pods?dryRun=All"
        reply = any_cluster.request("POST", path, pod)
        assert reply.status == status, reply.text


def test_helm_4_needs_force_conflicts_once_another_has_edited_the_selector_as_aks_does(cluster):
    with Release(cluster) as release:
        release.install()
        fill_in_as_the_replicas_do(release)
        path = "/webhooks/0/namespaceSelector/matchExpressions/-"
        exclusion = {"key": "control-plane", "operator": "DoesNotExist"}
        edit_registration(release, {"op": "add", "path": path, "value": exclusion})

        with pytest.raises(AssertionError, match="conflict"):
            release.upgrade()
        release.upgrade({}, "--force-conflicts")
        assert release.ca_bundles() == ["Y2E="] * 12


def test_match_conditions_reach_every_entry(cluster):
    conditions = [{"name": "no-dry-runs", "expression": "!request.dryRun"}]
    with Release(cluster) as release:
        release.install({"webhook": {"matchConditions": conditions}})
        entries = release.registration()["webhooks"]
        assert [entry["matchConditions"][:1] for entry in entries] == [conditions] * 12


def test_the_plain_manifests_apply(any_cluster, request, tmp_path):
    deploy = shutil.copytree(ROOT / "deploy", tmp_path / "deploy")
    is_oldest = request.node.callspec.id == "oldest"
    if is_oldest:
        kustomization = deploy / "kustomization.yaml"
        kustomization.write_text(kustomization.read_text().replace("# components:", "components:"))

    applied = any_cluster.run("kubectl", "apply", "-k", deploy)
    # With no controllers, the namespace would never finish going.
    any_cluster.run("kubectl", "delete", "-k", deploy, "--wait=false")

    assert "deployment.apps/shm-injector created" in applied.stdout
    assert ("validatingadmissionpolicy" in applied.stdout) is not is_oldest
    assert "PodSecurity" not in applied.stderr
