"""A proxy in front of a real API server, for faults that the server cannot be made to show."""

import contextlib
import json
import re
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def reply(status, text="{}", headers=None):
    """A fault that answers in the API server's place."""

    def send(handler):
        handler.send_response(status)
        for name, value in {"Content-Length": len(text.encode()), **(headers or {})}.items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(text.encode())

    return send


def trickle(handler):
    """A fault whose answer never ends, and never pauses for long."""
    with contextlib.suppress(OSError):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n")
        while True:
            handler.wfile.write(b" ")
            time.sleep(0.2)


def cut_off(handler):
    """A fault whose answer ends in the middle."""
    handler.wfile.write(b'HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"items": [')
    handler.close_connection = True


def status(code, message="it went wrong", sent_as=None, **headers):
    body = {"kind": "Status", "metadata": {}, "status": "Failure", "message": message, "code": code}
    return reply(sent_as or code, json.dumps(body), headers)


@contextlib.contextmanager
def faulty_kubeconfig(cluster, fault_for, user=None):
    """Gives the flag for a kubeconfig that leads through `api_proxy`, as through a gateway."""
    config = json.loads(cluster.kubeconfig.read_text())
    with api_proxy(cluster, fault_for, "/gateway") as port:
        config["clusters"][0]["cluster"]["server"] = f"https://127.0.0.1:{port}/gateway"
        config["users"][0]["user"] = user or config["users"][0]["user"]
        path = cluster.folder / f"kubeconfig-{port}"
        path.write_text(json.dumps(config))
        yield f"--kubeconfig={path}"


@contextlib.contextmanager
def api_proxy(cluster, fault_for, prefix=""):
    """Gives its port. `fault_for(method, path)` gives a fault, or None to pass the call on.

    Lists come in pages of one object. With a `prefix`, the API is served only under that path.
    """

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if not self.path.startswith(prefix):
                return reply(404)(self)
            self.path = self.path.removeprefix(prefix)
            if fault := fault_for(self.command, self.path):
                return fault(self)
            path = re.sub(r"limit=\d+", "limit=1", self.path)
            kind = self.headers.get("Content-Type", "application/json")
            real = cluster.request(self.command, path, json.loads(body or "null"), kind)
            return reply(real.status, real.text)(self)

        do_POST = do_PATCH = do_GET

        def log_message(self, *_):
            pass

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(cluster.folder / "tls.crt", cluster.folder / "tls.key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
