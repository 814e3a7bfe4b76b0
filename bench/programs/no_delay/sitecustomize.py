"""On PYTHONPATH, makes every TCP socket send at once. debugpy writes a message in two parts, and the second waits."""

import socket

create = socket.socket.__init__


def create_without_delay(self: socket.socket, *arguments: int, **named: int) -> None:
    create(self, *arguments, **named)
    if self.family in (socket.AF_INET, socket.AF_INET6) and self.type == socket.SOCK_STREAM:
        self.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


socket.socket.__init__ = create_without_delay  # type: ignore[assignment, method-assign]
