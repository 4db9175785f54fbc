"""A replica under the chart's limit of 256Mi gets the loads that take the most memory."""

import base64
import collections
import http.client
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness.crowds import crowd
from harness.node import MIB
from harness.objects import container, pod, review

CLIENTS = 100
SIZE = 7 * MIB


def review_of(ml):
    body = json.dumps(review(ml), separators=(",", ":")).encode()
    assert 0.95 * SIZE < len(body) <= SIZE
    return body.ljust(SIZE)


ROOM = SIZE - 1024
MOST_CONTAINERS = 2000


def fullest_pod():
    others = ({"name": f"{n:06}"} for n in range(MOST_CONTAINERS - 1))
    return pod(container(args=["x" * (ROOM - 18 * MOST_CONTAINERS)]), *others)


# Each shape, and the number of mounts that its patch must add.
SHAPES = {
    "one long string": (lambda: pod(container(args=["x" * ROOM])), 1),
    "the most values to parse": (lambda: pod(container(args=[0] * (ROOM // 2))), 1),
    "the largest patch": (fullest_pod, MOST_CONTAINERS),
    "too many containers": (lambda: pod(*({"name": f"{n:06}"} for n in range(ROOM // 18))), 0),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_is_served_or_told_to_retry(release, record_property, shape):
    make_pod, mounts = SHAPES[shape]
    replica, ca, body = release.replicas()[0], release.ca_pem(), review_of(make_pod())
    assert replica.get()["spec"]["containers"][0]["resources"]["limits"] == {"memory": "256Mi"}
    connections = [replica.connect(ca) for _ in range(CLIENTS)]
    together = threading.Barrier(CLIENTS)

    def send(secure):
        connection = http.client.HTTPConnection("webhook")
        connection.sock = secure
        together.wait()
        with secure:
            connection.request("POST", "/mutate", body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            reply = response.read()
        if response.status == 200:
            patch = base64.b64decode(json.loads(reply)["response"].get("patch", ""))
            assert patch.count(b'"mountPath":"/dev/shm"') == mounts
        return response.status, response.getheader("Retry-After") is not None

    with ThreadPoolExecutor(CLIENTS) as clients:
        answers = collections.Counter(clients.map(send, connections))

    peak = replica.peak_memory() // MIB
    record_property(f"{CLIENTS} x 7 MiB, {shape}", f"{answers[200, False]} served, peak {peak} MiB")
    assert {(200, False)} <= answers.keys() <= {(200, False), (503, True)}
    assert replica.status()["restartCount"] == 0
    assert release.try_pod() == "512Mi"


def test_half_sent_requests_and_mixed_bodies_stay_under_200_mib(release, record_property):
    replica, ca = release.replicas()[-1], release.ca_pem()
    assert replica.get()["spec"]["containers"][0]["resources"]["limits"] == {"memory": "256Mi"}
    ops = replica.address("ops")
    statuses = crowd(lambda: replica.connect(ca), lambda: socket.create_connection(ops))
    peak = replica.peak_memory() // MIB
    record_property("400 half-sent requests and 110 clients", f"{dict(statuses)}, peak {peak} MiB")
    assert {200} <= statuses.keys() <= {200, 503}
    assert peak < 200
    assert replica.status()["restartCount"] == 0
    assert release.try_pod() == "512Mi"
