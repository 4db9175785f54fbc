"""Runs `shm-injector monitor` on loopback, against a real API server."""

import contextlib
import http.client
import os
import re
import shutil
import subprocess

from harness import BINARY, eventually
from harness.metrics import sum_series


def scrape(host, port):
    with contextlib.closing(http.client.HTTPConnection(host, port, timeout=60)) as connection:
        connection.request("GET", "/metrics")
        return connection.getresponse().read().decode()


def used_by_pod(page):
    found = re.findall(r'^shm_injector_volume_used_bytes\{.*pod="([^"]+)".*\} (\d+)$', page, re.M)
    assert len(found) == len(dict(found)), "a pod has two series"
    return {pod: int(value) for pod, value in found}


class Monitor:
    """A monitor process. It has the administrator's token, unless `token` gives another."""

    def __init__(self, folder, cluster, *flags, token=None, api_port=None):
        self.account = folder / "account"
        self.account.mkdir(parents=True, exist_ok=True)
        (self.account / "token").write_text(token or cluster.token)
        (self.account / "namespace").write_text("system")
        shutil.copy(cluster.ca_file, self.account / "ca.crt")
        api = {
            "KUBERNETES_SERVICE_HOST": "127.0.0.1",
            "KUBERNETES_SERVICE_PORT": str(api_port or cluster.server.port),
        }
        command = [BINARY, "monitor", "--listen=127.0.0.1:0", "--service-account-dir", self.account]
        self._log = folder / "monitor.log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen([*command, *flags], stderr=log, env=os.environ | api)
        self.port = int(self.wait_for_log(r"listening.*ops\S+?:(\d+)\b")[1])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        assert self.process.wait(60) == 0, self.log

    @property
    def log(self):
        return self._log.read_text()

    def wait_for_log(self, pattern):
        def found():
            assert self.process.poll() is None, self.log
            return re.search(pattern, self.log)

        return eventually(found, f"{pattern} in the log", interval=0.02)

    def page(self):
        return scrape("127.0.0.1", self.port)

    def metric(self, name, **labels):
        return sum_series(self.page(), f"shm_injector_monitor_{name}", **labels)

    def next_round(self):
        """Waits for a round that ends after this call."""
        before = self.metric("round_duration_seconds")
        eventually(lambda: self.metric("round_duration_seconds") != before, "a round")

    def first_round(self):
        """The page, once it has figures."""
        eventually(lambda: self.metric("round_duration_seconds"), "the first round", timeout=300)
        return self.page()
