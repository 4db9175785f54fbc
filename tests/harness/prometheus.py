"""A real Prometheus, which scrapes each second."""

import contextlib
import http.client
import json
import re
import shutil
import subprocess
from urllib.parse import urlencode

from harness import eventually
from harness.skipping import require


class Prometheus:
    def __init__(self, folder, scrape_configs, rules):
        require(shutil.which("prometheus"), "prometheus is not on PATH")
        config = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": ["rules.json"],
            "scrape_configs": scrape_configs,
        }
        (folder / "config.json").write_text(json.dumps(config))
        (folder / "rules.json").write_text(json.dumps(rules))
        flags = ["--config.file=config.json", "--storage.tsdb.path=data"]
        with (folder / "log").open("w") as log:
            self._process = subprocess.Popen(
                ["prometheus", "--web.listen-address=127.0.0.1:0", *flags], cwd=folder, stderr=log
            )

        def port():
            log = (folder / "log").read_text()
            assert self._process.poll() is None, log
            return "ready to receive" in log and re.search(r"127.0.0.1:([1-9]\d*)", log)[1]

        self._port = int(eventually(port, "Prometheus to listen"))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def query(self, expression):
        """Each series of the result, as its labels and its value."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self._port)) as connection:
            connection.request("GET", "/api/v1/query?" + urlencode({"query": expression}))
            reply = json.load(connection.getresponse())
        assert reply["status"] == "success", reply
        return [(each["metric"], float(each["value"][1])) for each in reply["data"]["result"]]
