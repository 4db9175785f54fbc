"""Bytes on a socket, for requests that an HTTP library would refuse to send."""

import http.client
import socket


def plain(port):
    return socket.create_connection(("127.0.0.1", port), timeout=60)


def is_listening(host, port):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


def secure(webhook):
    return webhook.tls().wrap_socket(plain(webhook.port), server_hostname="127.0.0.1")


def head(length, *extra):
    lines = ["POST /mutate HTTP/1.1", "Host: webhook", "Content-Type: application/json", *extra]
    if length is not None:
        lines.append(f"Content-Length: {length}")
    return "\r\n".join([*lines, "", ""]).encode()


def read_response(connection):
    """The status, the headers and the text of the next response."""
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, response.headers, response.read().decode()


def is_closed(connection):
    """Waits for the peer's next move, and says whether that was to close."""
    try:
        return connection.recv(1) == b""
    except OSError as error:
        return not isinstance(error, TimeoutError)
