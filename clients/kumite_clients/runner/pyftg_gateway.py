"""Plays games on a FightingICE 7 server, through pyftg's gateway."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any

from pyftg.socket.aio.gateway import Gateway

from kumite_clients.runner.pyftg_agent import PyftgAgent
from kumite_engine.characters.registry import choose_characters
from kumite_engine.errors import KumiteError
from kumite_engine.results import GameResult, decide_game, swap_if


@dataclass(frozen=True, kw_only=True)
class GatewayConfig:
    """Where and what to play.

    Attributes:
        host: The server's address.
        port: The server's port.
        side: 0 for P1, or 1 for P2.
        opponent_name: The server's AI to start games against, or None if another client starts one.
        character_names: The characters of those games, as ``NAME[,NAME]``.
        character_directory: The directory with the server's move tables, or None.
        game_count: The number of games to play, which must be 1 without `opponent_name`.
        timeout_seconds: The longest time for which the server may send no frame.
    """

    host: str
    port: int
    side: int
    opponent_name: str | None
    character_names: str
    character_directory: Path | None
    game_count: int
    timeout_seconds: float


class _GatewayAgent(PyftgAgent):
    """An agent that also reports each game's result, and records the time of the latest frame."""

    def __init__(
        self, ai_name: str, config: GatewayConfig, on_game_end: Callable[[GameResult], object]
    ) -> None:
        super().__init__(ai_name, config.character_directory)
        self.last_frame_time, self.game_count, self._on_game_end = monotonic(), 0, on_game_end

    def get_information(self, frame_data: Any, is_control: bool) -> None:
        self.last_frame_time = monotonic()
        super().get_information(frame_data, is_control)

    def game_end(self) -> None:
        super().game_end()
        self.game_count += 1
        self._on_game_end(decide_game(self.round_results))


class _LastErrorHandler(logging.Handler):
    """Keeps the latest log message, because pyftg logs a failure instead of raising it."""

    message = ""

    def emit(self, record: logging.LogRecord) -> None:
        self.message = record.getMessage()


def play_on_fightingice(
    ai_name: str, config: GatewayConfig, on_game_end: Callable[[GameResult], object]
) -> None:
    """Play the AI `ai_name` as `config` describes, and call `on_game_end` with each game's result.

    Raises:
        KumiteError: If the connection fails or closes before the last game has ended.
    """
    characters = (
        choose_characters(config.character_names, config.character_directory)
        if config.opponent_name
        else ()
    )
    agent, handler = _GatewayAgent(ai_name, config, on_game_end), _LastErrorHandler(logging.ERROR)
    logging.getLogger("pyftg").addHandler(handler)
    try:
        asyncio.run(_run_gateway(agent, config, [character.name for character in characters]))
    except (EOFError, OSError, SystemExit) as error:
        handler.message = handler.message or (str(error) if isinstance(error, OSError) else "")
    if agent.game_count < config.game_count:
        cause = handler.message or "the connection closed before the last game had ended"
        raise KumiteError(
            f"FightingICE at {config.host}:{config.port}: {cause}",
            "connection_failed",
        )


async def _run_gateway(
    agent: _GatewayAgent, config: GatewayConfig, character_names: list[str]
) -> None:
    """Run pyftg's gateway to its end, or raise TimeoutError if the server stops sending frames."""
    gateway = Gateway(config.host, config.port)
    gateway.agents[config.side] = agent
    ai_names = list(swap_if((agent.name(), config.opponent_name), config.side))
    task = asyncio.create_task(
        gateway.start_ai()
        if config.opponent_name is None
        else gateway.run_game(character_names, ai_names, config.game_count)
    )
    while not (await asyncio.wait([task], timeout=0.25))[0]:
        if monotonic() - agent.last_frame_time > config.timeout_seconds:
            raise TimeoutError(f"no frame arrived for {config.timeout_seconds:g} s; see --wait")
    task.result()
