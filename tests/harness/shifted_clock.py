"""A real API server, seen through a proxy that makes its clock seem to differ from ours."""

import asyncio
import contextlib
import email.utils
import re
import ssl
import threading


@contextlib.contextmanager
def shifted_clock(cluster, pair, shift):
    """Yields the proxy's port. It presents `pair`, and adds `shift` to each Date header."""

    def shifted(header):
        date = email.utils.parsedate_to_datetime(header[1].decode()) + shift
        return b"\r\nDate: " + email.utils.format_datetime(date, usegmt=True).encode()

    async def copy(reader, writer):
        with contextlib.suppress(OSError), contextlib.closing(writer):
            while data := await reader.read(65536):
                writer.write(re.sub(rb"\r\nDate: (.*? GMT)", shifted, data))

    async def relay(from_client, to_client):
        trust = ssl.create_default_context(cafile=cluster.ca_file)
        from_api, to_api = await asyncio.open_connection(
            "127.0.0.1", cluster.server.port, ssl=trust
        )
        await asyncio.gather(copy(from_client, to_api), copy(from_api, to_client))

    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(pair.certificate, pair.key)
    stop = threading.Event()
    with asyncio.Runner() as runner:
        server = runner.run(asyncio.start_server(relay, "127.0.0.1", 0, ssl=tls))
        thread = threading.Thread(target=lambda: runner.run(asyncio.to_thread(stop.wait)))
        thread.start()
        try:
            yield server.sockets[0].getsockname()[1]
        finally:
            stop.set()
            thread.join()
            server.close()
