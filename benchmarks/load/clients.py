"""Clients on bare sockets. An HTTP library would cost more than the server, and hide what that spends."""

import re
import selectors
import socket
from collections.abc import Iterable

_LENGTH = re.compile(rb"HTTP/1.1 200 .*?content-length: (\d+)\r\n.*?(?<=\r\n)\r\n", re.DOTALL)


def request(path: str, body: bytes = b"", kind: str = "application/json") -> bytes:
    head = f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {kind}\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body


def send(port: int, requests: Iterable[bytes], clients: int) -> list[int]:
    """Each client sends its next request once it has the last one's reply. Returns the replies' sizes."""
    sizes, rest, buffer = [], iter(requests), bytearray(2**20)
    unread: dict[socket.socket, int] = {}
    with selectors.DefaultSelector() as selector:

        def go_on(connection: socket.socket) -> None:
            if (following := next(rest, None)) is None:
                selector.unregister(connection)
                connection.close()
            else:
                connection.sendall(following)

        for _ in range(clients):
            connection = socket.create_connection(("127.0.0.1", port))
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            selector.register(connection, selectors.EVENT_READ, connection)
            go_on(connection)
        while selector.get_map():
            for key, _ in selector.select():
                size = key.data.recv_into(buffer)
                if not (left := unread.get(key.data)) or not size:
                    if not (head := _LENGTH.match(buffer, 0, size)):
                        raise RuntimeError(f"The server answered {bytes(buffer[: min(size, 400)])!r}.")
                    sizes.append(int(head[1]))
                    left = head.end() + sizes[-1]
                unread[key.data] = left - size
                if left == size:
                    go_on(key.data)
    return sizes
