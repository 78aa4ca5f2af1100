"""The entry point of ``python -m kumite``."""

from kumite.cli import main

main()
