"""What the tests of the chart's hooks have in common."""

import contextlib

FAILED_CALL = 'failed calling webhook "install-check.shm-injector.io"'
# The schema lets this through, and the binary does not.
REFUSED = {"config": {"size": {"min": "2Gi", "max": "1Gi"}}, "installCheck": {"timeoutSeconds": 1}}


@contextlib.contextmanager
def firewall(cluster, port):
    """Drops what the node, and so its API server, sends to this port of any pod."""
    rule = f"OUTPUT --destination 10.244.0.0/24 --protocol tcp --dport {port} --jump DROP".split()
    cluster.run("iptables", "--wait", "--insert", *rule)
    try:
        yield
    finally:
        cluster.run("iptables", "--wait", "--delete", *rule)
