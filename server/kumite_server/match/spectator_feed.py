"""The live feed for spectators. A slow spectator loses messages, and never delays the match."""

from collections.abc import Callable

from kumite_protocol.codec import encode_message
from kumite_protocol.messages import FeedEvent, FeedGame, FeedTarget, Message
from kumite_server.match.router_socket import Router

MAX_SPECTATORS = 32


class SpectatorFeed:
    """Sends messages to spectators through `router`, and passes each event to `listener` too."""

    def __init__(self, router: Router, listener: Callable[[FeedEvent], None] | None) -> None:
        self._router = router
        self._listener = listener or (lambda event: None)
        #: The encoded events of the current game, and its latest target, for new spectators.
        self._event_history: list[bytes] = []
        self._target_history: list[bytes] = []
        #: The ZeroMQ address of each spectator.
        self.spectators: set[bytes] = set()

    def add_spectator(self, peer: bytes) -> None:
        """Subscribe `peer`, and send it the current game, its finished rounds and its target."""
        self.spectators.add(peer)
        for payload in self._event_history + self._target_history:
            self._router.send(peer, payload)

    def publish_event(self, event: FeedEvent) -> None:
        """Send `event` to the spectators and the listener, and keep it for new spectators."""
        if isinstance(event, FeedGame):
            self._event_history, self._target_history = [], []
        self._event_history.append(encode_message(event))
        self.broadcast_message(event)
        self._listener(event)

    def publish_target(self, target: list[int]) -> None:
        """Send a player's `target` to the spectators, and keep it for new spectators."""
        message = FeedTarget(target=target)
        self._target_history = [encode_message(message)]
        self.broadcast_message(message)

    def broadcast_message(self, message: Message) -> None:
        """Send `message` to every spectator, and remove those that have disconnected."""
        if self.spectators:
            payload = encode_message(message)
            self.spectators = {peer for peer in self.spectators if self._router.send(peer, payload)}
