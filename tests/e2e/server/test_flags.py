"""What cannot work is refused at the start, with exit code 2 and the cause."""

import subprocess

import pytest
from harness import BINARY
from harness.webhook import Webhook

MANAGED = ["--cert-secret", "s", "--webhook-configuration", "w", "--dns-name", "a.b.svc"]
LOOPBACK = ["--listen", "127.0.0.1:0", "--ops-listen", "127.0.0.1:0"]


def refusal(*flags):
    command = [BINARY, "serve", *flags]
    result = subprocess.run(command, env={}, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout) == (2, "")
    return result.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "serve needs a certificate"),
        (["--tls-cert-file", "a"], "--tls-cert-file requires --tls-key-file"),
        (["--tls-cert-file", "a", "--tls-key-file", "b"], "cannot read a: No such file"),
        (["--tls-cert-file", ".", "--tls-key-file", "b"], "cannot read .: Is a directory"),
        (["--listen", "8443"], '"8443" is not HOST:PORT'),
        (["--listen", ":65536"], "is not HOST:PORT"),
        (["--drain-delay", "5"], '"5" is not a duration'),
        (["--log-format", "xml"], "xml not in {text,json}"),
        (["--config", "missing.yaml"], "cannot read missing.yaml"),
        (MANAGED, "KUBERNETES_SERVICE_HOST is not set"),
        ([*MANAGED, "--ca-lifetime", "1d"], "must not be shorter than --cert-lifetime"),
        ([*MANAGED, "--ca-grace-period", "2000d"], "under a third of --ca-lifetime"),
        ([*MANAGED, "--dns-name", "a,b"], '"a,b" is not a name'),
    ],
)
def test_bad_usage(flags, cause):
    assert cause in refusal(*flags)


def test_a_port_in_use_is_not_silently_shared(webhook):
    address = f"127.0.0.1:{webhook.port}"
    cause = refusal(*webhook.pair.flags, "--listen", address, "--ops-listen", "127.0.0.1:0")
    assert f"cannot listen on {address}: Address already in use" in cause


def test_a_bad_configuration_stops_the_start(tmp_path, webhook):
    (tmp_path / "config.yaml").write_text("mode: apply\nsize: {precent: 80}\n")
    cause = refusal(*webhook.pair.flags, *LOOPBACK, "--config", tmp_path / "config.yaml")
    assert 'line 2: unknown key "precent" in size; the nearest valid key is "percent"' in cause


def test_a_restart_can_take_the_same_port_at_once(tmp_path):
    with Webhook(tmp_path) as first:
        first.post(b"")
    with Webhook(tmp_path, "--listen", f"127.0.0.1:{first.port}") as second:
        assert second.port == first.port
