"""The fallback policy gives what the webhook gives, or nothing."""

import json

import pytest
from harness import eventually
from harness.cluster import WITH_MUTATING_POLICIES, at_level, control_plane
from harness.diagnosis import audit
from harness.fallback import Standby, admit_both_ways, applied, is_changed, is_marked, shm_of
from harness.helm import HELM_3, HELM_4, Release, render, template
from harness.objects import ML, container, pod, shm_sizes
from harness.other_webhook import other_webhook
from harness.random_pods import RandomPod
from harness.webhook import try_pod

ENABLED = {"fallback": {"enabled": True}}
PODS_FOR_EACH = 700
EXCLUDES = "backup.velero.io/backup-volumes-excludes"
VELERO = {EXCLUDES: "shm-injector"}
TEXTS = {
    "example.com/text": "it's \"a\" \\n \\\\ ''' + object.kind + {{ .Values }} ~1 / %s $(A) #",
    "lines": " a\n\n---\n\tb: c \r\n",
    "Wide_1": "\u00e9\u4e16\U0001f600\u2028\u00a0\x01<&>",
    "yes": "true",
    "empty": "",
}
CONFIGS = {
    "the defaults": {},
    "every setting": {
        "existing": "raise",
        "size": {
            "percent": 33.33339,
            "fallback": "1.2Gi",
            "perAccelerator": "3G",
            "min": 2**27,
            "max": "20.5Gi",
        },
        "match": {
            "presets": ["spark", "argo", "seldon"],
            "images": ["ml/*"],
            "accelerators": True,
            "selectors": [
                {
                    "matchLabels": {"team": "vision"},
                    "matchExpressions": [{"key": "tier", "operator": "NotIn", "values": ["web"]}],
                }
            ],
        },
        "helperContainers": ["ship*"],
        "acceleratorResources": ["example.com/*"],
        "exclude": {"resources": ["nvidia.com/*", "*mem*"], "runtimeClasses": ["kata-*"]},
        "injectedAnnotations": {EXCLUDES: "cache"} | TEXTS,
    },
    "settings by namespace": {
        "size": {"percent": "80%", "max": "6Gi"},
        "match": {"auto": True},
        "helperContainers": [],
        "exclude": {"resources": ["example.com/chi?"]},
        "injectedAnnotations": VELERO,
        "namespaces": [
            {"names": ["red-*"], "mode": "report"},
            {
                "names": ["r??-*", "gr??n-*"],
                "size": {"percent": 100, "max": "2Ti"},
                "match": {"auto": False, "presets": [], "images": ["*/ml/?"]},
                "exclude": {"resources": [], "runtimeClasses": ["*"]},
                "joblibTempFolder": False,
                "injectedAnnotations": {},
            },
            {
                "names": ["blue-*"],
                "existing": "raise",
                "size": {"min": "5Gi", "max": None},
                "match": {"all": True, "selectors": [{"matchLabels": {"team": "vision"}}]},
                "exclude": None,
                "injectedAnnotations": TEXTS | {"long": "a" * 15_000},
            },
        ],
    },
}


@pytest.mark.parametrize("name", CONFIGS)
def test_whatever_it_patches_the_webhook_gives_the_same(policy_cluster, tmp_path, name):
    namespaces = [
        policy_cluster.create_namespace(at_level(level), prefix)
        for level in ("true", "auto", "all")
        for prefix in ("red", "green", "blue", "team")
    ]
    makers = [RandomPod(f"{name} {number}") for number in range(PODS_FOR_EACH)]
    cases = [(maker.pick(namespaces), maker.pod()) for maker in makers]

    patched = covered = 0
    results = admit_both_ways(policy_cluster, tmp_path, CONFIGS[name], cases)
    for (namespace, manifest), (by_policy, by_webhook) in zip(cases, results, strict=True):
        has_ours = "shm-injector" in shm_of(by_webhook)["volumes"]
        patched += has_ours and is_changed(manifest, by_webhook)
        if is_changed(manifest, by_policy):
            covered += 1
            assert shm_of(by_policy) == shm_of(by_webhook), (namespace, manifest)
            assert is_marked(by_policy) or applied(by_policy) == applied(manifest)
    print(f"{name}: the policy patched {covered} of the {patched} pods that the webhook did")
    # The generator favours what CEL leaves alone, and yet many must be covered.
    assert covered > patched * 0.4 > PODS_FOR_EACH / 10


def test_it_acts_only_while_no_replica_is_ready_and_audit_can_tell(policy_cluster):
    namespace = policy_cluster.create_namespace(at_level("true"))
    with Standby(policy_cluster) as standby:
        standby.start()
        made = policy_cluster.call(
            "POST", f"/api/v1/namespaces/{namespace}/pods", pod(container(limit="1.2Gi"))
        )
        assert shm_sizes(made) == {"train": "614Mi"}
        report = audit("-n", namespace, env=policy_cluster.env)
        assert (report["fallbackPods"], report["findings"]) == (1, [])
        assert not is_marked(try_pod(policy_cluster, policy_cluster.create_namespace()).json)
        # Past what the policy can rank exactly.
        assert not is_marked(try_pod(policy_cluster, namespace, pod(container(limit="3Ei"))).json)

        standby.set_ready_replicas(1)
        assert shm_sizes(try_pod(policy_cluster, namespace).json) == {"train": None}


def test_it_cannot_see_the_nodes_so_it_leaves_any_pod_that_mps_could_serve(policy_cluster):
    def gpus(count, **spec):
        return pod(container(resources={"limits": {"nvidia.com/gpu": count}}), **spec)

    namespace = policy_cluster.create_namespace(at_level("true"))
    cases = [gpus(1), gpus(2), gpus(1, nodeSelector={"nvidia.com/mps.capable": "false"})]
    with Standby(policy_cluster) as standby:
        standby.start()
        marked = [is_marked(try_pod(policy_cluster, namespace, each).json) for each in cases]
    assert marked == [False, True, True]


def test_it_works_again_after_it_was_turned_off_and_after_an_uninstall(tmp_path):
    """On an API server of its own, where no earlier release has left an anchor."""
    with control_plane(tmp_path, *WITH_MUTATING_POLICIES) as cluster, Standby(cluster) as standby:
        standby.start()
        for turn_off, turn_on in [
            (standby.upgrade, standby.upgrade),
            (standby.uninstall, standby.install),
        ]:
            turn_off()
            standby.wait_until_it_acts(False)
            turn_on(ENABLED)
            cluster.request("DELETE", standby.registration_path)
            standby.set_ready_replicas(0).set_ready_replicas(1).set_ready_replicas(0)


def test_it_keeps_to_the_selectors_and_conditions_of_the_webhook(policy_cluster):
    webhook = {
        "namespaceSelector": {"matchLabels": {"profile": "a"}},
        "objectSelector": {"matchExpressions": [{"key": "skip", "operator": "DoesNotExist"}]},
        "matchConditions": [{"name": "small", "expression": "size(object.spec.containers) == 1"}],
    }
    inside = policy_cluster.create_namespace({"profile": "a"} | at_level("all"))
    outside = policy_cluster.create_namespace(at_level("true"))
    with Standby(policy_cluster) as standby:
        standby.start({"webhook": webhook}, labels={"profile": "a"})
        cases = [
            (inside, pod()),
            (outside, pod()),
            (inside, pod(labels={})),
            (inside, pod(labels=ML | {"skip": "a"})),
            (inside, pod(container("a"), container("b"))),
        ]
        marked = [is_marked(try_pod(policy_cluster, *case).json) for case in cases]
    assert marked == [True, False, False, False, False]


def follow_the_pods_own_patch(body):
    """A webhook that applies, once, the patch in the pod's annotation."""
    annotations = json.loads(body)["request"]["object"]["metadata"].get("annotations", {})
    return json.loads(annotations.get("patch", "[]"))


def patched_later(limit, *patch, annotations=None):
    annotations = {"patch": json.dumps(patch)} | (annotations or {})
    return pod(container(limit=limit), annotations=annotations)


def new_limit(limit):
    resources = {"limits": {"memory": limit}, "requests": {"memory": limit}}
    return {"op": "add", "path": "/spec/containers/0/resources", "value": resources}


def sidecar(name, limit="100Mi"):
    return {"op": "add", "path": "/spec/containers/-", "value": container(name, limit)}


def with_joblib_folder(admitted):
    variable = {"name": "JOBLIB_TEMP_FOLDER", "value": "/tmp"}
    return [
        each["name"] for each in admitted["spec"]["containers"] if each.get("env") == [variable]
    ]


def test_it_works_its_volume_out_again_after_a_later_webhook(policy_cluster, tmp_path):
    asked = {"shm-injector.io/size": "3Gi"}
    resize = {"op": "add", "path": "/spec/volumes/1/emptyDir/sizeLimit", "value": "1Gi"}
    # The pod, the size that each of its containers ends with, and those that have the variable.
    rows = [
        (patched_later("8Gi"), "4Gi", ["train"]),
        (patched_later("8Gi", sidecar("istio-proxy", "16Gi")), "4Gi", ["train"]),
        (patched_later("8Gi", new_limit("1Gi")), "512Mi", ["train"]),
        (patched_later("8Gi", new_limit("100Mi")), "64Mi", ["train"]),
        (patched_later("8Gi", new_limit("60Mi")), "27Mi", ["train"]),
        (patched_later(None, new_limit("1Gi")), "512Mi", ["train"]),
        (patched_later("8Gi", new_limit("1Gi"), annotations=asked), "988Mi", ["train"]),
        (patched_later("2Gi", new_limit("1Gi"), sidecar("b")), "512Mi", []),
        (patched_later("1Gi", new_limit("8Gi"), sidecar("b")), "4Gi", ["train", "b"]),
        (patched_later("100Mi", new_limit("8Gi")), "4Gi", ["train"]),
        (patched_later("1Gi", sidecar("b", "16Gi")), "8Gi", ["train", "b"]),
        (patched_later("8Gi", resize, sidecar("b")), "1Gi", ["train"]),
    ]
    namespace = policy_cluster.create_namespace(at_level("true") | {"zzz": "on"})
    cases = [(namespace, manifest) for manifest, *_ in rows]
    # Its name puts it after our webhook too.
    with other_webhook(policy_cluster, tmp_path, "zzz", follow_the_pods_own_patch):
        probe = patched_later("8Gi", sidecar("b"))
        eventually(lambda: "b" in shm_sizes(try_pod(policy_cluster, namespace, probe).json), "zzz")
        results = admit_both_ways(policy_cluster, tmp_path, {"injectedAnnotations": VELERO}, cases)
    for (_, size, with_variable), (by_policy, by_webhook) in zip(rows, results, strict=True):
        assert set(shm_sizes(by_policy).values()) == {size}
        assert with_joblib_folder(by_policy) == with_variable
        assert shm_of(by_policy) == shm_of(by_webhook)


def notebooks_pod(annotations=None):
    return pod(
        container("lab", volumeMounts=[{"name": "shm-injector", "mountPath": "/dev/shm"}]),
        labels={"notebook-name": "lab", "statefulset": "lab"},
        annotations=annotations,
        volumes=[{"name": "shm-injector", "emptyDir": {"medium": "Memory", "sizeLimit": "3Gi"}}],
    )


def test_a_notebooks_pod_keeps_its_size_and_gets_the_annotations_that_fit(policy_cluster, tmp_path):
    injected = VELERO | TEXTS | {"long": "a" * 15_000}
    room = 256 * 1024 - sum(len((key + text).encode()) for key, text in injected.items())
    fits, too_long = ({"n": "a" * length} for length in (room - 1, room))
    namespace = policy_cluster.create_namespace(at_level("true"))
    cases = [(namespace, notebooks_pod(annotations)) for annotations in (None, fits, too_long)]
    results = admit_both_ways(policy_cluster, tmp_path, {"injectedAnnotations": injected}, cases)
    for expected, both in zip([injected, fits | injected, too_long | VELERO], results, strict=True):
        for admitted in both:
            assert shm_sizes(admitted) == {"lab": "3Gi"}
            assert with_joblib_folder(admitted) == ["lab"]
            assert admitted["metadata"]["annotations"] == expected


def teams(count):
    """Each takes 100 characters of the policy."""
    names = [[f"team-{n:04}-*", "a" * 34, "b" * 34] for n in range(count)]
    return [{"names": names[n], "size": {"max": f"{100 + n}Mi"}} for n in range(count)]


def images(count, prefix="ml"):
    return {"match": {"images": [f"{prefix}/trainer-{n:04}" for n in range(count)]}}


def test_it_acts_just_under_the_limits_that_helm_states(policy_cluster):
    namespace = policy_cluster.create_namespace(at_level("true"), "team-0989")
    image = f"registry.example.com/{'a' * 60}/ml/trainer-1240:1"
    others = [container(f"side-{n}", "1Gi", image=f"b/{'b' * 98}") for n in range(9)]
    with Standby(policy_cluster) as standby:
        standby.start({"config": {"namespaces": teams(990)} | images(1245)})
        reply = try_pod(policy_cluster, namespace, pod(*others, container(image=image), labels={}))
    assert set(shm_sizes(reply.json).values()) == {"1089Mi"}


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"namespaces": teams(1000)}, "the values of names take"),
        (images(1250), "a value of match.images in config takes"),
        (
            {"namespaces": [{"names": [team]} | images(1200, team) for team in "abcdef"]},
            "the values of match.images take",
        ),
    ],
    ids=["entries", "one value", "all values"],
)
def test_helm_states_the_limits(config, cause):
    served = "--api-versions=admissionregistration.k8s.io/v1/MutatingAdmissionPolicy"
    result = template(ENABLED | {"config": config}, served)
    assert result.returncode != 0
    assert cause in result.stderr


@pytest.mark.parametrize("helm", [HELM_3, HELM_4], ids=["helm3", "helm4"])
def test_it_takes_the_version_that_the_cluster_serves(helm):
    def version(*served):
        flags = [
            f"--api-versions=admissionregistration.k8s.io/{v}/MutatingAdmissionPolicy"
            for v in served
        ]
        documents = render(ENABLED, *flags, helm=helm)
        (found,) = {each["apiVersion"] for each in documents if "MutatingAdmission" in each["kind"]}
        return found.rpartition("/")[2]

    assert [version("v1beta1"), version("v1beta1", "v1")] == ["v1beta1", "v1"]


def test_helm_says_so_where_the_cluster_serves_neither(cluster):
    with (
        Release(cluster) as release,
        pytest.raises(AssertionError, match="serves it neither as v1"),
    ):
        release.install(ENABLED)
