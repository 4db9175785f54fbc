"""What the webhook's service account may do, asked of a real API server with its own token."""

import pytest
from harness import eventually
from harness.helm import HELM_3, Release

JSON_PATCH = "application/json-patch+json"
REGISTRATIONS = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"


def add(path, value):
    return {"op": "add", "path": path, "value": value}


CA_BUNDLE = add("/webhooks/0/clientConfig/caBundle", "Y2E=")
FAIL_CLOSED = add("/webhooks/0/failurePolicy", "Fail")


class Account:
    def __init__(self, release):
        self.release = release
        self.token = release.kubectl("create", "token", "shm-injector").stdout.strip()

    def request(self, *arguments, **options):
        return self.release.cluster.request(*arguments, token=self.token, **options)

    def patch_registration(self, *operations, query=""):
        path = self.release.registration_path + query
        return self.request("PATCH", path, operations, content_type=JSON_PATCH)


@pytest.fixture(scope="module")
def account(cluster):
    with Release(cluster) as release:
        release.install()
        account = Account(release)

        def is_policed():
            reply = account.patch_registration(FAIL_CLOSED, query="?dryRun=All")
            return "ValidatingAdmissionPolicy" in reply.text

        eventually(is_policed, "the API server to load the policy")
        yield account


def test_it_reads_and_fills_its_own_secret(account):
    secrets, name = account.release.secret_path.rsplit("/", 1)
    assert account.request("GET", f"{secrets}?fieldSelector=metadata.name={name}").status == 200
    patch = [add("/data", {"tls.key": "a2V5"})]
    assert account.request("PATCH", f"{secrets}/{name}", patch, JSON_PATCH).status == 200


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "{namespace}/secrets"),
        ("GET", "{namespace}/secrets/sh.helm.release.v1.shm-injector.v1"),
        ("POST", "{namespace}/secrets"),
        ("DELETE", "{namespace}/secrets/shm-injector-keys"),
        ("GET", "/api/v1/pods"),
        ("PATCH", "/api/v1/nodes/node"),
        ("GET", REGISTRATIONS),
        ("POST", REGISTRATIONS),
        ("PATCH", f"{REGISTRATIONS}/another"),
        ("DELETE", f"{REGISTRATIONS}/zz-shm-injector"),
    ],
)
def test_it_has_no_other_right(account, method, path):
    namespace = f"/api/v1/namespaces/{account.release.namespace}"
    assert account.request(method, path.format(namespace=namespace)).status == 403


def test_it_may_add_change_and_remove_a_ca_bundle(account):
    for change, expected in [
        (CA_BUNDLE, "Y2E="),
        (CA_BUNDLE | {"value": "bmV3"}, "bmV3"),
        ({"op": "remove", "path": CA_BUNDLE["path"]}, None),
    ]:
        reply = account.patch_registration(change)
        assert reply.status == 200, reply.text
        assert account.release.ca_bundles()[0] == expected


@pytest.mark.parametrize(
    "change",
    [
        FAIL_CLOSED,
        add("/webhooks/1/timeoutSeconds", 30),
        add("/webhooks/0/rules/0/resources/-", "secrets"),
        add("/webhooks/0/namespaceSelector", {}),
        add("/webhooks/0/matchConditions", [{"name": "never", "expression": "false"}]),
        add("/webhooks/0/clientConfig/service/name", "elsewhere"),
        add("/webhooks/0/clientConfig", {"url": "https://example.com/mutate"}),
        add("/webhooks/1/name", "other.shm-injector.io"),
        {"op": "remove", "path": "/webhooks/0/rules"},
        {"op": "remove", "path": "/webhooks/1"},
        {"op": "remove", "path": "/webhooks"},
        {"op": "move", "from": "/webhooks/1", "path": "/webhooks/0"},
        add("/metadata/labels/team", "other"),
        add("/metadata/finalizers", ["example.com/forever"]),
        {"op": "remove", "path": "/metadata/annotations"},
    ],
    ids=lambda change: f"{change['op']} {change['path']}",
)
def test_it_may_change_nothing_else_even_beside_a_ca_bundle(account, change):
    reply = account.patch_registration(CA_BUNDLE, change)
    assert reply.status == 403
    assert "may change only caBundle" in reply.text


def test_helm_still_may(account):
    release = account.release
    release.upgrade({"webhook": {"timeoutSeconds": 5}})
    assert release.registration()["webhooks"][0]["timeoutSeconds"] == 5

    release.helm_program = HELM_3
    release.upgrade({"webhook": {"timeoutSeconds": 7}}, "--force")
    assert release.registration()["webhooks"][0]["timeoutSeconds"] == 7
