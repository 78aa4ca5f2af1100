"""The server's ZeroMQ sockets behind one interface. No peer can make a call on them block."""

import select
import selectors
import socket
import time
from collections.abc import Callable
from itertools import count

import zmq
from zmq.utils import z85

from kumite_engine.errors import KumiteError
from kumite_engine.faults import Fault
from kumite_protocol.constants import LOOPBACK_HOST
from kumite_server.match.endpoint import RECEIVE_TIMEOUT_SECONDS, Endpoint

_PREFIX_BYTES = 4


class Router:
    """A public socket, and a private socket for each entry that the server launches.

    ZeroMQ ignores a connection whose identity a socket already has, and an entry chooses its own
    identity, so no two entries share a socket.

    Args:
        port: The port of the public socket. 0 selects a free port, and None opens no public socket.
        host: The IPv4 address to listen on. Any address but 127.0.0.1 turns on CURVE encryption.

    Raises:
        KumiteError: The port cannot be bound.
    """

    def __init__(self, port: int | None, host: str = LOOPBACK_HOST) -> None:
        self._endpoints: dict[bytes, Endpoint] = {}
        self._prefixes = (index.to_bytes(_PREFIX_BYTES) for index in count())
        self._selector = selectors.DefaultSelector()
        #: The newly generated CURVE key in hexadecimal, or None if the traffic is not encrypted.
        self.public_key: str | None = None
        self._update_descriptors()
        self.port = 0 if port is None else self._bind_endpoint(host, port).get_port()

    def _bind_endpoint(self, host: str, port: int) -> Endpoint:
        endpoint = self._add_endpoint()
        if host != LOOPBACK_HOST:
            z85_public_key, endpoint.socket.curve_secretkey = zmq.curve_keypair()
            endpoint.socket.curve_server = True
            self.public_key = z85.decode(z85_public_key).hex()
        try:
            endpoint.socket.bind(f"tcp://{host}:{port or '*'}")
        except zmq.ZMQError as error:
            self.close()
            raise KumiteError(
                f"cannot listen on port {port} of {host}: {zmq.strerror(error.errno or 0)}",
                "connection_failed",
            ) from None
        return endpoint

    def open_private_port(self) -> Endpoint:
        """Return a new endpoint on a free loopback port, for one entry that has no sandbox."""
        return self._bind_endpoint(LOOPBACK_HOST, 0)

    def add_sandbox_listener(
        self, listener: socket.socket, on_violation: Callable[[Fault], object]
    ) -> Endpoint:
        """Return a new endpoint that takes over `listener`, which only one sandbox can reach.

        `on_violation` is called when the sandbox exceeds a limit on connections or traffic.
        """
        endpoint, port = self._add_endpoint(on_violation), listener.getsockname()[1]
        listener.setblocking(False)
        endpoint.socket.set(zmq.USE_FD, listener.detach())
        endpoint.socket.bind(f"tcp://{LOOPBACK_HOST}:{port}")
        return endpoint

    def _add_endpoint(self, on_violation: Callable[[Fault], object] | None = None) -> Endpoint:
        endpoint = Endpoint(next(self._prefixes), on_violation)
        self._endpoints[endpoint.prefix] = endpoint
        self._selector.register(endpoint.descriptor, selectors.EVENT_READ)
        self._update_descriptors()
        return endpoint

    def remove_endpoint(self, endpoint: Endpoint) -> None:
        """Close `endpoint`, unless it is already closed."""
        if self._endpoints.pop(endpoint.prefix, None) is not None:
            self._selector.unregister(endpoint.descriptor)
            self._update_descriptors()
            endpoint.close()

    def _update_descriptors(self) -> None:
        self._read_order = endpoints = list(self._endpoints.values())
        self._unsandboxed_endpoints = [
            endpoint for endpoint in endpoints if not endpoint.is_sandboxed
        ]
        self.has_sandbox = len(self._unsandboxed_endpoints) < len(endpoints)
        #: One of these becomes readable when a message arrives after `receive` has returned None.
        self.descriptors = [endpoint.descriptor for endpoint in endpoints]
        # Only select() has a precise enough timeout, but it rejects a descriptor above 1023. An
        # endpoint has such a descriptor if another entry opened many connections first.
        if self.has_sandbox and hasattr(self._selector, "fileno"):
            self.descriptors = [self._selector.fileno()]

    def send(self, peer: bytes, payload: bytes) -> bool:
        """Queue `payload` for `peer`, and return whether `peer` is connected.

        If the peer's queue is full, the message is dropped.
        """
        endpoint = self._endpoints.get(peer[:_PREFIX_BYTES])
        return endpoint is not None and endpoint.send(peer[_PREFIX_BYTES:], payload)

    def receive(self, timeout_seconds: float) -> tuple[bytes, bytes] | None:
        """Return a peer and its message, or None after waiting for at most `timeout_seconds`."""
        endpoints = self._read_order
        # A blocking read is fastest, but its timeout is too coarse to use close to a deadline.
        if len(endpoints) == 1 and timeout_seconds >= 1.2 * RECEIVE_TIMEOUT_SECONDS:
            return endpoints[0].receive()
        endpoints.reverse()  # A flood on one socket must not starve the other socket.
        return _receive_from_any(endpoints, self.descriptors, timeout_seconds)

    def receive_unsandboxed(self, timeout_seconds: float) -> tuple[bytes, bytes] | None:
        """Like `receive`, but a sandbox's message stays queued and does not wake this thread.

        This thread shares the players' cores, so its wake-up would show one player when the other
        had answered. `get_arrival_time` later returns the time at which such a message arrived.
        """
        for endpoint in self._read_order:
            if endpoint.is_sandboxed:
                endpoint.start_arrival_timer()
        descriptors = [endpoint.descriptor for endpoint in self._unsandboxed_endpoints]
        return _receive_from_any(self._unsandboxed_endpoints, descriptors, timeout_seconds)

    def get_arrival_time(self, peer: bytes) -> float:
        """Return when the last message of `peer` arrived, or 0 if that was not recorded."""
        timer = self._endpoints[peer[:_PREFIX_BYTES]].arrival_timer
        return 0.0 if timer is None else timer.arrived_at

    def check_traffic(self) -> None:
        """Enforce the limits on connections and traffic on every socket."""
        for endpoint in self._read_order:
            endpoint.connection_monitor.check_connections()

    def close(self) -> None:
        """Close every socket."""
        for endpoint in list(self._read_order):
            self.remove_endpoint(endpoint)
        self._selector.close()


def _receive_from_any(
    endpoints: list[Endpoint], descriptors: list[int], timeout_seconds: float
) -> tuple[bytes, bytes] | None:
    endpoint = next(filter(Endpoint.is_readable, endpoints), None)
    if endpoint is None and timeout_seconds > 0:
        if descriptors:
            select.select(descriptors, (), (), timeout_seconds)
        else:
            time.sleep(timeout_seconds)
        endpoint = next(filter(Endpoint.is_readable, endpoints), None)
    return None if endpoint is None else endpoint.receive()
