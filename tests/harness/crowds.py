"""The load that takes the most of a server's memory."""

import contextlib
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from harness.objects import container, pod, review
from harness.sockets import head, read_response

KIB, MIB = 1024, 1024 * 1024
GOOD = json.dumps(review(pod())).encode()
CLIENTS = 110
# Each short header takes far more memory once it is parsed.
PADDING = [f"X-{i}: {'x' * 70}" for i in range(90)]


def padded(body, size):
    """The same review, with the filling that takes the most memory to parse."""
    return body[:-1] + b', "x": [' + b"1," * ((size - len(body)) // 2 - 10) + b"1]}"


def compact(obj):
    return json.dumps(review(obj), separators=(",", ":")).encode()


def worst_bodies():
    """A review at each size where the server's handling changes, built to take the most memory."""
    containers = [container(), *({"name": f"{n:04}"} for n in range(1999))]
    fullest = pod(*containers)
    fullest["spec"]["volumes"] = [{"name": f"{n:020}"} for n in range(45_000)]
    return [
        padded(compact(fullest), 7 * MIB),
        padded(GOOD, 7 * MIB),
        padded(GOOD, MIB),
        padded(compact(pod(*containers)), 256 * KIB),
        padded(compact(pod(*containers[:1900])), 32 * KIB),
    ]


def crowd(connect, connect_to_ops, rounds=2):
    """Leaves 400 requests half sent, then has 110 clients send the worst bodies. Counts statuses.

    A half-sent request may be closed to make room, and is dropped after ten seconds, so each round
    has its own.
    """
    bodies = worst_bodies()

    def send(client):
        connection, body = client
        connection.sendall(head(len(body), *PADDING) + body)
        return read_response(connection)[0]

    statuses = Counter()
    for turn in range(rounds):
        with contextlib.ExitStack() as stack:
            half_sent = [stack.enter_context(connect()) for _ in range(400)]
            clients = [
                (stack.enter_context(connect()), bodies[(n + turn) % len(bodies)])
                for n in range(CLIENTS)
            ]
            for connection, size in zip(
                half_sent, [256 * KIB] * 56 + [32 * KIB] * 344, strict=True
            ):
                with contextlib.suppress(OSError):
                    connection.sendall(head(size, *PADDING) + b" " * (size - 1))
            for _ in range(380):
                with contextlib.suppress(ConnectionError):
                    stack.enter_context(connect_to_ops()).sendall(head(0, *PADDING)[:-2])
            with ThreadPoolExecutor(CLIENTS) as pool:
                statuses.update(pool.map(send, clients))
    return statuses
