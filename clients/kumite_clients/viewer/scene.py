"""The data that the viewer draws in one frame, for a live match and for a replay alike."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from kumite_engine.characters.model import Character
from kumite_engine.faults import Faults, format_faults
from kumite_engine.state import State

#: A note is shown for this many frames, unless the same AI's next note replaces it.
NOTE_DURATION_FRAMES = 120


@dataclass
class Scene:
    """One frame of a match. Every pair is in the order (P1, P2).

    Attributes:
        names: The players' names.
        characters: The players' characters.
        max_hp: The starting HP, or None in the timed mode.
        state: The state to draw.
        leads: P1's HP lead after each frame of the round. Frames after `state` are dimmed.
        round_count: The number of rounds in the game.
        round_number: The current round, from 1.
        round_winners: For each finished round, 1 for P1, 2 for P2, or None for a draw.
        delayed_state: The state 15 frames before `state`, if there is one.
        late_frame_counts: The number of late frames so far in this round.
        notes: The notes to show, which may be empty.
        response_times_ms: The maximum response times in the last quarter second, or None in a
            replay. The latest values alone would flicker.
        banner: Text to show over the stage, such as a round's result.
        target_leads: The HP lead that a player aims for, at equal intervals over the round.
    """

    names: tuple[str, str]
    characters: tuple[Character, Character]
    max_hp: tuple[int, int] | None
    state: State
    leads: NDArray[np.int64]
    round_count: int = 1
    round_number: int = 1
    round_winners: list[int | None] = field(default_factory=list)
    delayed_state: State | None = None
    late_frame_counts: tuple[int, int] = (0, 0)
    notes: tuple[str, str] = ("", "")
    response_times_ms: tuple[float, float] | None = None
    banner: str = ""
    target_leads: list[int] | None = None


@dataclass
class Overlays:
    """The display options that apply to every scene.

    Attributes:
        should_show_boxes: Whether to outline the collision boxes.
        ghost_side: The side whose delayed view of its opponent is drawn, or None.
        should_show_notes: Whether to show the AIs' notes.
        is_monochrome: Whether the terminal lacks colour, so that P2 must differ in texture.
        help_lines: The lines at the bottom of the screen.
    """

    should_show_boxes: bool = False
    ghost_side: int | None = None
    should_show_notes: bool = True
    is_monochrome: bool = False
    help_lines: list[str] = field(default_factory=list)


def format_banner(
    names: tuple[str, str], winner: int | None, scope: str, faults: Faults = (None, None)
) -> str:
    """Return the sentence that announces a result.

    Args:
        names: The players' names.
        winner: 1 or 2, in the order of `names`, or None for a draw.
        scope: What has ended: "round" or "game".
        faults: Each player's forfeit, if any. A forfeit is announced in place of `winner`.
    """
    if any(faults):
        return format_faults(names, faults)
    return f"The {scope} is drawn" if winner is None else f"{names[winner - 1]} wins the {scope}"
