"""Limits on the TCP connections of a ZeroMQ socket, and on the bytes that each one receives.

ZeroMQ's own limits count only complete messages, so a multipart message that never ends would fill
the server's memory.
"""

import socket
import struct
import sys
from collections.abc import Callable
from contextlib import suppress

import zmq

from kumite_engine.faults import Fault
from kumite_protocol.limits import MB

#: A client may send this many bytes, plus this multiple of the bytes that the server sent to it.
#: A valid reply is never much longer than its request.
_TRAFFIC_ALLOWANCE_BYTES, _MAX_REPLY_RATIO = MB, 2
_MAX_CONNECTIONS = 8
#: ``tcpi_bytes_acked`` and ``tcpi_bytes_received`` in Linux's ``struct tcp_info``.
_TCP_BYTE_COUNTS = struct.Struct("120xQQ")
#: The event type and the file descriptor, in the first frame of a ZeroMQ monitor event.
_EVENT_HEADER = struct.Struct("=HI")


class ConnectionMonitor:
    """Disconnects a client of `zmq_socket` that sends too many bytes, which only Linux counts.

    Pass `on_violation` if the socket has only one legitimate client. It is called with a fault when
    that client sends too many bytes or opens too many connections.
    """

    def __init__(
        self, zmq_socket: zmq.Socket[bytes], on_violation: Callable[[Fault], object] | None
    ) -> None:
        self._on_violation = on_violation or (lambda fault: None)
        #: The local port of each open connection.
        self._ports_by_fd: dict[int, int] = {}
        self._connection_count = 0
        self._event_socket = zmq_socket.context.socket(zmq.PAIR)
        self._event_socket.rcvhwm = 0  # With a limit, a full queue would block `zmq_socket`.
        zmq_socket.monitor("inproc://traffic", zmq.EVENT_ACCEPTED | zmq.EVENT_DISCONNECTED)
        self._event_socket.connect("inproc://traffic")

    def check_connections(self) -> None:
        """Enforce the limits on the connections and traffic since the previous call."""
        while self._event_socket.poll(0):
            header, endpoint = self._event_socket.recv_multipart()
            event_type, fd = _EVENT_HEADER.unpack(header)
            if event_type == zmq.EVENT_ACCEPTED:
                self._add_connection(fd, int(endpoint.rpartition(b":")[2]))
            else:
                self._ports_by_fd.pop(fd, None)
        for fd, port in self._ports_by_fd.items() if sys.platform == "linux" else ():
            with suppress(OSError):  # The connection has just closed.
                self._check_byte_counts(fd, port)

    def _add_connection(self, fd: int, port: int) -> None:
        self._connection_count += 1
        if self._ports_by_fd:
            self._on_violation(
                Fault("connection_limit", "opened a second connection to the server")
            )
        elif self._connection_count > _MAX_CONNECTIONS:
            self._on_violation(
                Fault("connection_limit", f"connected to the server over {_MAX_CONNECTIONS} times")
            )
        self._ports_by_fd[fd] = port

    def _check_byte_counts(self, fd: int, port: int) -> None:
        with socket.fromfd(fd, socket.AF_INET, socket.SOCK_STREAM) as connection:
            sent_bytes, received_bytes = _TCP_BYTE_COUNTS.unpack(
                connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _TCP_BYTE_COUNTS.size)
            )
            # The port is compared because `fd` may have been closed and reused for another socket.
            if (
                received_bytes > _TRAFFIC_ALLOWANCE_BYTES + _MAX_REPLY_RATIO * sent_bytes
                and connection.getsockname()[1] == port
            ):
                self._on_violation(Fault("traffic_limit", "flooded the server with messages"))
                connection.shutdown(socket.SHUT_RDWR)
