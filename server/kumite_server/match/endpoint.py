"""One listening ZeroMQ ROUTER socket, with its own I/O threads and its own peer identities."""

import os
import select
from collections.abc import Callable
from threading import Thread
from time import perf_counter

import zmq

from kumite_engine.faults import Fault
from kumite_protocol.limits import MAX_MESSAGE_BYTES
from kumite_server.match.connection_monitor import ConnectionMonitor
from kumite_system.cpu_scheduling import get_usable_cores, use_batch_scheduling

#: The longest time for which `Endpoint.receive` blocks.
RECEIVE_TIMEOUT_SECONDS = 0.01
# These are plain ints, because arithmetic on pyzmq's enums is slower than the calls that take them.
_SNDMORE, _DONTWAIT = int(zmq.SNDMORE), int(zmq.DONTWAIT)
_EVENTS, _POLLIN, _RCVMORE = int(zmq.EVENTS), int(zmq.POLLIN), int(zmq.RCVMORE)
#: The limit for one peer. It holds a spectator's frames for three full rounds.
_MAX_QUEUED_MESSAGES = 12_000


class Endpoint:
    """A non-blocking ROUTER socket. Its threads run on the cores of the thread that creates it.

    Args:
        prefix: Bytes that start the address of each peer, to distinguish it from the peers of
            other endpoints.
        on_violation: Given only for a socket that a single sandbox can reach. It is called when
            that sandbox exceeds a limit on connections or traffic.
    """

    def __init__(
        self, prefix: bytes, on_violation: Callable[[Fault], object] | None = None
    ) -> None:
        self.prefix = prefix
        self.is_sandboxed = on_violation is not None
        self._context = zmq.Context()
        with use_batch_scheduling():  # ZeroMQ starts its threads with the first socket.
            self.socket = socket = self._context.socket(zmq.ROUTER)
        socket.router_mandatory = True  # Sending to a disconnected peer then raises an error.
        socket.maxmsgsize = MAX_MESSAGE_BYTES
        socket.sndhwm = _MAX_QUEUED_MESSAGES
        socket.rcvhwm = 64
        socket.rcvtimeo = round(1000 * RECEIVE_TIMEOUT_SECONDS)
        self.connection_monitor = ConnectionMonitor(socket, on_violation)
        #: Becomes readable when a message arrives after `is_readable` has returned False.
        self.descriptor: int = socket.fileno()
        self.arrival_timer: ArrivalTimer | None = None
        self._cores = get_usable_cores()

    def get_port(self) -> int:
        """Return the TCP port that the socket is bound to."""
        return int(self.socket.getsockopt_string(zmq.LAST_ENDPOINT).rpartition(":")[2])

    def start_arrival_timer(self) -> None:
        """Create `arrival_timer`, unless it exists already."""
        self.arrival_timer = self.arrival_timer or ArrivalTimer(self.descriptor, self._cores)

    def send(self, identity: bytes, payload: bytes) -> bool:
        """Queue `payload` for the peer `identity`, and return whether that peer is connected.

        If the peer's queue is full, the message is dropped.
        """
        try:
            self.socket.send(identity, _SNDMORE | _DONTWAIT)
        except zmq.ZMQError as error:
            if error.errno not in (zmq.EAGAIN, zmq.EHOSTUNREACH):
                raise
            return error.errno == zmq.EAGAIN
        self.socket.send(payload, _DONTWAIT)
        return True

    def is_readable(self) -> bool:
        """Return whether a message is waiting."""
        return self.socket.get(_EVENTS) & _POLLIN != 0  # type: ignore[operator]

    def receive(self) -> tuple[bytes, bytes] | None:
        """Return a peer's address and its message, or None after `RECEIVE_TIMEOUT_SECONDS`."""
        socket = self.socket
        try:
            peer, payload = self.prefix + socket.recv(), socket.recv()
        except zmq.Again:
            return None
        if socket.get(_RCVMORE):
            socket.recv_multipart()
            return peer, b""  # A valid message has one frame, and an empty payload fails to decode.
        return peer, payload

    def close(self) -> None:
        """Close the socket, waiting up to 0.5 s for queued messages to be sent."""
        if self.arrival_timer is not None:
            self.arrival_timer.close()
        self._context.destroy(linger=500)


class ArrivalTimer:
    """A thread on `cores` that records when `descriptor` becomes readable. It requires Linux."""

    def __init__(self, descriptor: int, cores: list[int]) -> None:
        #: The value of `perf_counter` at the latest arrival.
        self.arrived_at = 0.0
        self._stop_fd = os.eventfd(0)
        self._poller = select.epoll()
        self._poller.register(descriptor, select.EPOLLIN | select.EPOLLET)
        self._poller.register(self._stop_fd, select.EPOLLIN)
        self._thread = Thread(target=self._record_arrivals, args=[cores], daemon=True)
        self._thread.start()

    def _record_arrivals(self, cores: list[int]) -> None:
        os.sched_setaffinity(0, cores)
        while self._stop_fd not in dict(self._poller.poll()):
            self.arrived_at = perf_counter()

    def close(self) -> None:
        """Stop the thread, and close its file descriptors."""
        os.eventfd_write(self._stop_fd, 1)
        self._thread.join()
        self._poller.close()
        os.close(self._stop_fd)
