"""Concealing a match's seed from untrusted players.

Each player receives a hash of the seed. If the user chose a small seed, such as 7, a player could
find it by brute force, and then predict its opponent's random choices.
"""

import secrets
from dataclasses import replace
from pathlib import Path

import platformdirs

from kumite_engine.match import Match, derive_seed
from kumite_system.atomic_write import ensure_directory_built, open_atomic

#: A seed of at least this value cannot be found by brute force during a game.
_MIN_UNGUESSABLE_SEED = 2**40


def conceal_seed(match: Match) -> Match:
    """Return `match`, with its seed passed through `mix_with_secret` if that seed is guessable."""
    is_guessable = match.seed < _MIN_UNGUESSABLE_SEED
    return replace(match, seed=mix_with_secret(match.seed)) if is_guessable else match


def mix_with_secret(seed: int) -> int:
    """Return a hash of `seed` and a secret that only this user can read.

    The secret is stored, so the same user gets the same result every time.
    """
    directory = platformdirs.user_state_path("kumite") / "seed"
    secret = (ensure_directory_built(directory, _write_secret) / "secret").read_bytes()
    return derive_seed(seed, secret.hex())


def _write_secret(directory: Path) -> None:
    with open_atomic(directory / "secret", mode=0o600) as secret_file:
        secret_file.write(secrets.token_bytes(32))
