"""No tool exits with 0 unless it looked at all that it was asked about."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness.api_proxy import cut_off, faulty_kubeconfig, reply, status, trickle
from harness.check import create_pod
from harness.diagnosis import run_tool
from harness.objects import pod

TOOLS = {
    "check": ["check"],
    "audit": ["audit"],
    "top": ["top"],
    "doctor": ["doctor", "--pod", "a"],
    "explain": ["explain", "--cluster", "-"],
}
DENIED = (
    'pods is forbidden: User "a" cannot list resource "pods" in API group "" at the cluster scope'
)
FAULTS = {
    "unauthorized": status(401),
    "forbidden": status(403, DENIED),
    "busy": status(429, **{"Retry-After": "5"}),
    "broken": status(500),
    "bad gateway": reply(502, "<html>Bad Gateway</html>"),
    "error as 200": status(500, sent_as=200),
    "login page": reply(200, "<html>Sign in</html>"),
    "no body": reply(200, ""),
    "empty object": reply(200, "{}"),
    "cut off": cut_off,
    "endless": trickle,
}


@pytest.fixture(scope="module")
def team(cluster):
    """Nothing is wrong with its two pods, which come in two pages."""
    namespace = cluster.create_namespace()
    for name in "ab":
        create_pod(cluster, namespace, name, pod(labels={}))
    return namespace


def run_with(cluster, team, tool, fault_for, timeout="60s"):
    with faulty_kubeconfig(cluster, fault_for) as kubeconfig:
        flags = ["-n", team, kubeconfig, f"--timeout={timeout}", "-ojson"]
        return run_tool(*TOOLS[tool], *flags, stdin=json.dumps(pod(labels={})), env=cluster.env)


def assert_could_not_tell(results):
    for name, result in results.items():
        assert result.returncode == 3, (name, result.stdout, result.stderr)
        assert json.loads(result.stdout)["unchecked"] if result.stdout else result.stderr, name


def each_of(cases, run):
    with ThreadPoolExecutor(4) as pool:
        return dict(zip(cases, pool.map(run, cases), strict=True))


@pytest.mark.parametrize("tool", TOOLS)
def test_each_bad_reply_about_pods(cluster, team, tool):
    def run(name):
        timeout = "4s" if name in ("busy", "endless") else "60s"
        return run_with(
            cluster, team, tool, lambda _, path: "/pods" in path and FAULTS[name], timeout
        )

    assert_could_not_tell(each_of(FAULTS, run))


@pytest.mark.parametrize("tool", ["check", "audit", "top"])
def test_a_listing_that_ends_after_its_first_page(cluster, team, tool):
    def expired(_, path):
        return (
            "/pods" in path
            and "continue=" in path
            and "continue=&" not in path + "&"
            and status(410)
        )

    assert_could_not_tell({tool: run_with(cluster, team, tool, expired)})


@pytest.mark.parametrize("tool", ["check", "audit"])
def test_the_failure_of_any_one_call(cluster, team, tool):
    calls = set()
    clean = run_with(
        cluster, team, tool, lambda method, path: calls.add((method, path.split("?")[0]))
    )
    assert clean.returncode == 0, clean.stdout + clean.stderr
    assert len(calls) > 7

    def run(call):
        return run_with(
            cluster, team, tool, lambda m, p: (m, p.split("?")[0]) == call and status(500)
        )

    assert_could_not_tell(each_of(sorted(calls), run))


@pytest.mark.parametrize("tool", ["top", "explain"])
@pytest.mark.parametrize("fault", [status(429), status(401)], ids=["busy", "expired"])
def test_a_call_is_made_again_where_that_can_help(cluster, team, tool, fault):
    faults = [fault]
    result = run_with(
        cluster, team, tool, lambda _, path: "/pods" in path and faults and faults.pop()
    )
    assert (result.returncode, faults) == (0, []), result.stderr


@pytest.mark.parametrize("tool", TOOLS)
def test_a_misspelt_namespace(cluster, tool):
    assert run_with(cluster, "absent", tool, lambda *_: None).returncode == 2
