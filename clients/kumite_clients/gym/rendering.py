"""Implements the environments' ``render`` with the viewer's drawing code."""

import numpy as np
from numpy.typing import NDArray

from kumite_clients.gym.round_batch import RoundBatch
from kumite_engine.constants import FPS, ROUND_FRAMES
from kumite_engine.errors import KumiteError
from kumite_engine.hp import compute_hp_lead
from kumite_engine.results import swap_if

_RENDER_MODES = ["rgb_array", "ansi", "human"]
#: The `metadata` that all three environments share.
ENV_METADATA = {"render_modes": _RENDER_MODES, "render_fps": FPS}
_COLUMN_COUNT, _ROW_COUNT = 100, 30


class RoundRenderer:
    """Renders the rounds of `batch`.

    Args:
        batch: The rounds of an environment.
        render_mode: One of the modes in `ENV_METADATA`, or None to render nothing.
        names: The names to show for the first learner and for its opponent.
    """

    def __init__(self, batch: RoundBatch, render_mode: str | None, names: tuple[str, str]) -> None:
        if render_mode not in (None, *_RENDER_MODES):
            raise KumiteError(
                f"render_mode must be None or one of {_RENDER_MODES}, got {render_mode!r}",
                "invalid_argument",
            )
        self._batch, self._render_mode, self._names = batch, render_mode, names
        self._leads_by_round: dict[int, list[int]] = {}

    def render_round(self, round_index: int = 0) -> NDArray[np.uint8] | str | None:
        """Return the screen of round `round_index` as an RGB array or as text, or print it.

        The chart knows the HP lead only at rendered frames, and fills the gap before each of them.
        """
        if self._render_mode is None:
            return None
        # Imported here, so that training without rendering does not load Pillow or Rich.
        from kumite_clients.viewer.render import ansi, gif, layout
        from kumite_clients.viewer.scene import Overlays, Scene

        state, match = self._batch.get_state(round_index), self._batch.match
        side = self._batch.get_learner_side(round_index)
        leads = self._leads_by_round.setdefault(round_index, [])
        if len(leads) > state.frame + 1:  # The round has restarted.
            leads.clear()
        lead = compute_hp_lead(state.p1.hp, state.p2.hp, match.hp is not None)
        leads += [lead] * (min(state.frame + 1, ROUND_FRAMES) - len(leads))
        scene = Scene(
            names=swap_if(self._names, side),
            characters=swap_if(match.characters, side),
            max_hp=None if match.hp is None else (match.hp, match.hp),
            state=state,
            leads=np.array(leads, np.int64),
        )
        buffer = layout.draw_screen(_COLUMN_COUNT, _ROW_COUNT, scene, Overlays())
        if self._render_mode == "rgb_array":
            return np.asarray(gif.rasterize_cells(buffer).convert("RGB"))
        if self._render_mode == "ansi":
            return ansi.format_ansi(buffer)
        print(f"\x1b[H{ansi.format_ansi(buffer)}\x1b[J", flush=True)  # Overwrites the last screen.
        return None
