"""The check that an interrupted job is resumed with the settings that it started with."""

from collections.abc import Mapping

from kumite_engine.errors import KumiteError


def require_same_settings(
    stored: Mapping[str, object], requested: Mapping[str, object], job_label: object, remedy: str
) -> None:
    """Refuse to resume a job if any setting has changed.

    Args:
        stored: The settings that the job started with, by name.
        requested: The settings of this run, by name.
        job_label: The path or name of the stored job, for the error message.
        remedy: What the user can do instead, such as ``name a new file``.

    Raises:
        KumiteError: With the code ``settings_changed``, naming each setting that differs.
    """
    changes = [
        f"{name} was {stored.get(name)} and is now {requested.get(name)}"
        for name in {**stored, **requested}
        if stored.get(name) != requested.get(name)
    ]
    if changes:
        message = f"cannot resume {job_label}: {'; '.join(changes)}. To change this, {remedy}"
        raise KumiteError(message, "settings_changed")
