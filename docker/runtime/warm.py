"""``warm.py P1 P2``: check both AI names, install their dependencies, and compile for this CPU.

This step has a network and sees both entries, so it runs none of their code. Each client compiles
its own.
"""

import os
import sys
from pathlib import Path

from kumite._precompile import precompile_all_kernels
from kumite_clients.loader.ai_loader import InProcessLoader
from kumite_clients.loader.entry_resolver import create_entry, parse_ai
from kumite_engine.errors import KumiteError, format_error
from kumite_protocol.entry.dependencies import install_dependencies
from kumite_system.sanitize import escape_control_characters

for seat, name in enumerate(sys.argv[1:], 1):
    directory = Path(f"/entries/{seat}")
    os.environ["XDG_CACHE_HOME"] = f"/packages{seat}"
    try:
        spec = parse_ai(name, directory)
        if spec.is_entry:
            install_dependencies(create_entry(spec).manifest.dependencies)
        elif spec.is_built_in:
            InProcessLoader(spec).load()  # Checks its options.
    except (KumiteError, OSError) as error:
        source_label = f"KUMITE_P{seat}, with KUMITE_P{seat}_FOLDER mounted at {directory}"
        sys.exit(escape_control_characters(f"kumite: {source_label}: {format_error(error)}"))
precompile_all_kernels()
