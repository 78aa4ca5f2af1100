"""Choosing a league's clock. Only `realtime` hides from an entry when its opponent is searching."""

from kumite_engine.errors import KumiteError
from kumite_protocol.constants import Clock
from kumite_server.league.metadata import LeagueMetadata


def resolve_clock_setting(
    requested_clock: Clock | None,
    metadata: LeagueMetadata,
    untrusted_ids: set[str],
    *,
    has_games: bool,
) -> Clock | None:
    """Return the clock setting for this run, or None for the automatic clock.

    The previous run's setting applies to untrusted entries only if it is `realtime`, or if the
    organiser chose it while the league had an untrusted entry.

    Args:
        requested_clock: The clock that an option or the settings file gives, if any.
        metadata: The league's state after its previous run.
        untrusted_ids: The IDs of the untrusted entries in this run.
        has_games: Whether the league has stored any game.

    Raises:
        KumiteError: If the stored games need `lockstep`, and the organiser must choose it again.
    """
    allowed_clocks = [Clock.REALTIME, metadata.accepted_clock]
    stored_ids = {entry.digest for entry in metadata.entries}
    # Format 1 has no `accepted_clock`. It also stored an automatic `fast`, but `lockstep` was
    # always the organiser's choice.
    if metadata.original_format == 1 and untrusted_ids & stored_ids:
        allowed_clocks.append(Clock.LOCKSTEP)
    if requested_clock or not untrusted_ids or metadata.clock in allowed_clocks:
        return requested_clock or metadata.clock
    if has_games and metadata.clock is Clock.LOCKSTEP:
        raise KumiteError(
            "this league's games were played on the lockstep clock, on which an untrusted "
            "entry can tell when its opponent is searching. Pass --clock lockstep to accept "
            "that, or start a league in another directory",
            "settings_changed",
        )
    return None
