"""100 clients send 7 MiB each, all at once, to a replica under the chart's limit of 256Mi."""

import collections
import http.client
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness.node import MIB
from harness.objects import container, pod, review

CLIENTS = 100
SIZE = 7 * MIB


def review_of(ml):
    body = json.dumps(review(ml), separators=(",", ":")).encode()
    assert 0.95 * SIZE < len(body) <= SIZE
    return body.ljust(SIZE)


ROOM = SIZE - 1024
SHAPES = {
    "one long string": lambda: pod(container(args=["x" * ROOM])),
    # The most values for the parser, and the largest patch.
    "many numbers": lambda: pod(container(args=[0] * (ROOM // 2))),
    "many containers": lambda: pod(*({"name": f"{n:06}"} for n in range(ROOM // 18))),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_is_served_or_told_to_retry(release, record_property, shape):
    replica, ca, body = release.replicas()[0], release.ca_pem(), review_of(SHAPES[shape]())
    assert replica.get()["spec"]["containers"][0]["resources"]["limits"] == {"memory": "256Mi"}
    connections = [replica.connect(ca) for _ in range(CLIENTS)]
    together = threading.Barrier(CLIENTS)

    def send(socket):
        connection = http.client.HTTPConnection("webhook")
        connection.sock = socket
        together.wait()
        with socket:
            connection.request("POST", "/mutate", body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            response.read()
        return response.status, response.getheader("Retry-After") is not None

    with ThreadPoolExecutor(CLIENTS) as clients:
        answers = collections.Counter(clients.map(send, connections))

    peak = replica.peak_memory() // MIB
    record_property(f"{CLIENTS} x 7 MiB, {shape}", f"{answers[200, False]} served, peak {peak} MiB")
    assert {(200, False)} <= answers.keys() <= {(200, False), (503, True)}
    assert replica.status()["restartCount"] == 0
    assert release.try_pod() == "512Mi"
