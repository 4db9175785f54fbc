"""Local replicas that make their own certificates through a real API server."""

import base64
import contextlib
import os
import shutil
import socket
import ssl
import threading

from harness import eventually
from harness.webhook import REGISTRATIONS, Webhook, registration

WATCH_NODES = {"apiGroups": [""], "resources": ["nodes"], "verbs": ["list", "watch"]}


def right_to_fill(group, resource, name):
    verbs = ["get", "list", "watch", "patch"]
    return {"apiGroups": [group], "resources": [resource], "resourceNames": [name], "verbs": verbs}


class Balancer:
    """Stands in for a Service: hands each connection to the next replica."""

    def __init__(self, ports):
        self._ports = ports
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self._sockets = set()
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            for turn in range(10**9):
                client, _ = self.listener.accept()
                ports = self._ports()
                if not ports:
                    client.close()
                    continue
                server = socket.create_connection(("127.0.0.1", ports[turn % len(ports)]))
                for pair in ((client, server), (server, client)):
                    pair[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._sockets.add(pair[0])
                    threading.Thread(target=self._copy, args=pair, daemon=True).start()

    def _copy(self, source, destination):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                destination.sendall(data)
        with contextlib.suppress(OSError):
            destination.shutdown(socket.SHUT_RDWR)
        self._sockets.discard(source)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()


class LocalRelease:
    """The chart's Secret, registration and permissions, in a namespace that is also opted in."""

    def __init__(self, cluster, folder):
        self.cluster = cluster
        self.folder = folder
        self.replicas = []
        self.name = cluster.create_namespace(prefix="release")
        self.secrets = f"/api/v1/namespaces/{self.name}/secrets"
        self.secret = f"{self.secrets}/tls"
        self.registration = f"{REGISTRATIONS}/{self.name}"
        self.balancer = Balancer(lambda: [replica.port for replica in self.replicas])
        self._grant("Role", right_to_fill("", "secrets", "tls"))
        group = "admissionregistration.k8s.io"
        registrations = right_to_fill(group, "mutatingwebhookconfigurations", self.name)
        self._grant("ClusterRole", registrations, WATCH_NODES)
        self.create_secret()
        self.create_registration()
        self.account = folder / "account"
        self.account.mkdir()
        shutil.copy(cluster.ca_file, self.account / "ca.crt")
        (self.account / "namespace").write_text(self.name)
        self.rotate_token()

    def _grant(self, kind, *rules):
        scope = f"/namespaces/{self.name}" if kind == "Role" else ""
        path = f"/apis/rbac.authorization.k8s.io/v1{scope}/{kind.lower()}"
        named = {"metadata": {"name": self.name}}
        account = {"kind": "ServiceAccount", "name": "webhook", "namespace": self.name}
        binding = {"roleRef": {"kind": kind, "name": self.name}, "subjects": [account]}
        self.cluster.call("POST", f"{path}s", named | {"rules": rules})
        self.cluster.call("POST", f"{path}bindings", named | binding)

    def rotate_token(self):
        """Makes the account anew, which revokes every earlier token."""
        accounts = f"/api/v1/namespaces/{self.name}/serviceaccounts"
        self.cluster.request("DELETE", f"{accounts}/webhook")
        self.cluster.call("POST", accounts, {"metadata": {"name": "webhook"}})
        token = self.cluster.call("POST", f"{accounts}/webhook/token", {})["status"]["token"]
        (self.account / "token.new").write_text(token)
        (self.account / "token.new").rename(self.account / "token")
        return token

    def create_secret(self):
        self.cluster.call("POST", self.secrets, {"metadata": {"name": "tls"}})

    def bare_registration(self):
        return registration(
            self.name, self.balancer.port, {"kubernetes.io/metadata.name": self.name}
        )

    def create_registration(self):
        self.cluster.call("POST", REGISTRATIONS, self.bare_registration())

    def start_replica(self, *flags, api_port=None, **options):
        api = {
            "KUBERNETES_SERVICE_HOST": "127.0.0.1",
            "KUBERNETES_SERVICE_PORT": str(api_port or self.cluster.server.port),
        }
        flags += ("--cert-secret", "tls", "--webhook-configuration", self.name)
        flags += ("--dns-name", "127.0.0.1", "--service-account-dir", self.account)
        folder = self.folder / f"replica-{len(self.replicas)}"
        self.replicas.append(Webhook(folder, *flags, env=os.environ | api, **options))
        return self.replicas[-1]

    def start(self, count=2, *flags):
        for _ in range(count):
            self.start_replica(*flags)
        eventually(lambda: all(r.is_ready() for r in self.replicas), "the replicas to be ready")

    def secret_data(self):
        data = self.cluster.call("GET", self.secret).get("data", {})
        return {key: base64.b64decode(value).decode() for key, value in data.items()}

    def ca_bundles(self):
        entries = self.cluster.call("GET", self.registration)["webhooks"]
        return [base64.b64decode(e["clientConfig"].get("caBundle", "")).decode() for e in entries]

    def presented(self, replica, ca_bundle=None):
        """The certificate of a new handshake, which the caBundle must verify."""
        tls = ssl.create_default_context(cadata=ca_bundle or self.ca_bundles()[0])
        with (
            socket.create_connection(("127.0.0.1", replica.port)) as plain,
            tls.wrap_socket(plain, server_hostname="127.0.0.1") as secure,
        ):
            return ssl.DER_cert_to_PEM_cert(secure.getpeercert(binary_form=True))

    def close(self):
        self.cluster.request("DELETE", self.registration)
        self.balancer.close()
        with contextlib.ExitStack() as stack:
            for replica in self.replicas:
                stack.push(replica)
