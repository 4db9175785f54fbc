"""Each bad request gets a one-line cause, and leaves the server serving."""

import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import eventually
from harness.objects import pod, review
from harness.sockets import head, is_closed, plain, read_response, secure

MAX_BODY = 7 * 1024 * 1024
GOOD = json.dumps(review(pod())).encode()


@pytest.fixture(autouse=True)
def still_serves_afterwards(webhook):
    yield
    assert webhook.answer(review(pod()))["patch"]
    assert webhook.is_ready()


def nested(depth):
    """A review whose deepest value has this many lists and maps around it."""
    return GOOD[:-1] + b', "x": ' + b"[" * (depth - 1) + b"1" + b"]" * (depth - 1) + b"}"


BAD_BODIES = {
    "empty": (b"", "the body is empty"),
    "blank": (b" \n", "it is empty"),
    "cut-off": (GOOD[:-20], "it is not JSON, or is cut off"),
    "yaml": (b"kind: AdmissionReview", "it is not JSON"),
    "not-utf8": (b'{"a": "\xff"}', "it is not UTF-8"),
    "just-too-deep": (nested(129), "nested more than 128 deep"),
    "far-too-deep": (nested(1_000_000), "nested more than 128 deep"),
    "a-list": (b"[]", "not an admission.k8s.io/v1 AdmissionReview"),
    "v1beta1": (GOOD.replace(b"k8s.io/v1", b"k8s.io/v1beta1"), "not an admission.k8s.io/v1"),
    "no-uid": (GOOD.replace(b'"uid"', b'"id"'), "no request.uid"),
}


@pytest.mark.parametrize("case", BAD_BODIES)
def test_a_bad_body_gets_400(webhook, case):
    body, cause = BAD_BODIES[case]
    response, text = webhook.post(body)
    assert response.status == 400
    assert cause in text.decode()
    assert text.count(b"\n") == 1


def test_the_deepest_and_the_largest_body_are_served(webhook):
    assert webhook.answer(nested(128))["patch"]
    assert webhook.answer(GOOD.ljust(MAX_BODY))["patch"]


BAD_HEADS = {
    "too-large": (head(MAX_BODY + 1), 413, "larger than 7 MiB"),
    "overflowing": (head("9" * 30), 413, "larger than 7 MiB"),
    "too-large-expect": (head(MAX_BODY + 1, "Expect: 100-continue"), 413, "larger than 7 MiB"),
    "negative": (head(-1), 411, "Content-Length"),
    "two-lengths": (head(5, "Content-Length: 6"), 400, "not valid HTTP"),
    "chunked": (head(None, "Transfer-Encoding: chunked"), 411, "no Transfer-Encoding"),
    "form": (head(9).replace(b"application/json", b"multipart/form-data"), 415, "application/json"),
    "get": (b"GET /mutate HTTP/1.1\r\n\r\n", 405, "takes POST"),
    "other-path": (head(9).replace(b"/mutate", b"/validate"), 404, "/mutate"),
    "not-http": (b"hello\r\n\r\n", 400, "not valid HTTP"),
    "long-line": (head(9).replace(b"/mutate", b"/mutate?" + b"a&" * 400), 431, "too long"),
    "long-headers": (head(9, "X-Padding: " + "x" * 9000), 431, "too long"),
}


@pytest.mark.parametrize("case", BAD_HEADS)
def test_bad_headers_are_refused_before_any_body_is_sent(webhook, case):
    request, status, cause = BAD_HEADS[case]
    with secure(webhook) as connection:
        connection.sendall(request)
        got, headers, text = read_response(connection)
        assert (got, headers["Connection"]) == (status, "close")
        assert cause in text
        assert is_closed(connection)


def test_a_client_that_sends_all_of_a_large_body_first_still_sees_the_refusal(webhook):
    assert webhook.post(GOOD.ljust(3 * MAX_BODY))[0].status == 413


def test_a_compressed_body_is_refused(webhook):
    response, text = webhook.post(gzip.compress(GOOD), {"Content-Encoding": "gzip"})
    assert (response.status, text) == (415, b"a compressed body is not accepted\n")


def test_a_reply_is_never_compressed_or_partial(webhook):
    response, text = webhook.post(GOOD, {"Accept-Encoding": "gzip", "Range": "bytes=0-1"})
    assert response.status == 200
    assert json.loads(text)["response"]["allowed"]


def test_a_body_that_ends_early_is_counted(webhook):
    with secure(webhook) as connection:
        connection.sendall(head(len(GOOD)) + GOOD[:50])
    eventually(lambda: webhook.metric("requests_total", reason="cut-off") == 1, "the count")


def test_plain_http_on_the_tls_port_is_told_so(webhook):
    with plain(webhook.port) as connection:
        connection.sendall(head(len(GOOD)) + GOOD)
        assert read_response(connection)[::2] == (400, "this port speaks HTTPS, not plain HTTP\n")
    assert webhook.metric("refused_connections_total", reason="not-tls") == 1


def test_the_ops_port_takes_no_body(webhook):
    with plain(webhook.ops_port) as connection:
        connection.sendall(b"GET /healthz HTTP/1.1\r\nContent-Length: 1000000\r\n\r\n")
        assert read_response(connection)[::2] == (400, "this path takes no body\n")


def trickle(connection, opening):
    """Sends a byte now and then, never finishing. True if the server gave up before we did."""
    with connection:
        connection.sendall(opening)
        connection.settimeout(0.5)
        for _ in range(240):
            try:
                if is_closed(connection):
                    return True
                connection.sendall(b"x")
            except OSError:
                return True
    return False


def test_a_client_that_trickles_is_dropped_at_every_stage(webhook):
    stages = [
        (plain(webhook.port), b"\x16\x03\x01\x10\x00"),
        (secure(webhook), b"POST /mutate HTTP/1.1\r\nX-Slow: "),
        (secure(webhook), head(10_000)),
        (plain(webhook.ops_port), b"GET /healthz HTTP/1.1\r\nX-Slow: "),
    ]
    with plain(webhook.port) as silent, ThreadPoolExecutor(len(stages)) as pool:
        assert all(pool.map(lambda stage: trickle(*stage), stages))
        assert is_closed(silent)
    eventually(
        lambda: webhook.metric("refused_connections_total", reason="too-slow") == 4, "counts"
    )
