"""The entry point of the puppet-master's process in a live match."""

import json
from collections.abc import Callable
from typing import NamedTuple

from kumite_clients.puppet.config import PuppetConfig
from kumite_clients.puppet.controller import PLAYER_NAMES, PuppetController
from kumite_clients.runner import client_main
from kumite_clients.sdk.ai import AI


class _InstanceLoader(NamedTuple):
    """A loader for an AI that already exists."""

    label: str
    ai: AI

    def load(self) -> Callable[[], AI]:
        return lambda: self.ai


def main(config_json: str, starting_hp_json: str) -> int:
    """Play both seats of the parent process's match, and return the exit status.

    Args:
        config_json: A `PuppetConfig`, as JSON.
        starting_hp_json: The starting HP as JSON, which is ``null`` in the timed mode.
    """
    controller = PuppetController(
        PuppetConfig.model_validate_json(config_json),
        json.loads(starting_hp_json),
        should_reload=True,
    )
    return client_main.join_parent_server(
        list(map(_InstanceLoader, PLAYER_NAMES, controller.seat_ais, strict=True))
    )


if __name__ == "__main__":
    client_main.run_and_exit(main)
