"""Stand-ins for kubelets, for the faults and the scale that a real one cannot show."""

import asyncio
import contextlib
import json
import ssl
import threading

from harness import ROOT
from harness.certificates import Pair

MIB = 1 << 20
REAL = json.loads((ROOT / "tests/data/kubelet/summary.json").read_text())
(REAL_POD,) = (pod for pod in REAL["pods"] if pod["podRef"]["name"] == "mem")


def pod_figures(name, used=20, namespace="team", volume="dshm", uid=None, **fields):
    """A real pod's part of a summary, with `used` MiB in a volume of 100Mi. Its limit is 256Mi."""
    figures = {"capacityBytes": 100 * MIB, "availableBytes": (100 - used) * MIB, "usedBytes": 0}
    return REAL_POD | {
        "podRef": {"name": name, "namespace": namespace, "uid": uid or f"uid-{name}"},
        "volume": [REAL_POD["volume"][0] | figures | {"name": volume}],
        **fields,
    }


def summary(*pods):
    return json.dumps({"node": REAL["node"], "pods": pods}, indent=1).encode()


def head(length=None, status="200 OK"):
    framing = "Connection: close" if length is None else f"Content-Length: {length}"
    return f"HTTP/1.1 {status}\r\n{framing}\r\n\r\n".encode()


def sends(make_bytes):
    """A kubelet that answers each request with what `make_bytes()` gives."""

    async def serve(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(make_bytes())
        await writer.drain()

    return serve


def answers(make_body):
    return sends(lambda: head(len(body := make_body())) + body)


def repeats(start, again, pause=0):
    """A kubelet whose answer never ends."""

    async def serve(reader, writer):
        await reader.read(1)
        writer.write(start)
        while not writer.is_closing():
            writer.write(again)
            await writer.drain()
            await asyncio.sleep(pause)

    return serve


async def hangs(reader, _writer):
    await reader.read()


async def _end_other_tasks():
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)


class Kubelets:
    """Servers on loopback, each of them a Node of a real API server while the context lasts."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.trusted = Pair(cluster.folder / "tls.crt", cluster.folder / "tls.key")
        self._servers = {}
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        for name in list(self._servers):
            self.remove(name)
        asyncio.run_coroutine_threadsafe(_end_other_tasks(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()

    def add(self, name, serve, pair=None, tls=True):
        """Adds a kubelet and its Node. It has the cluster's certificate, unless `pair` is given."""

        async def serve_and_close(reader, writer):
            with contextlib.suppress(OSError, EOFError), contextlib.closing(writer):
                await serve(reader, writer)

        pair = pair or self.trusted
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(pair.certificate, pair.key)
        starting = asyncio.start_server(
            serve_and_close, "127.0.0.1", ssl=context if tls else None, port=0
        )
        self._servers[name] = asyncio.run_coroutine_threadsafe(starting, self._loop).result()
        port = self._servers[name].sockets[0].getsockname()[1]
        status = {
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": port}},
        }
        self.cluster.call("POST", "/api/v1/nodes", {"metadata": {"name": name}, "status": status})

    def remove(self, name):
        self.cluster.call("DELETE", f"/api/v1/nodes/{name}")
        self._loop.call_soon_threadsafe(self._servers.pop(name).close)
