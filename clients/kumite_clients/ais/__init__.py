"""The built-in AIs, one in each module or package. A process imports only the AIs that it plays.

The keyword arguments of an AI's class are its options, and the class's name is the name of its data
directory, so both are public.
"""


def get_module_name(built_in_name: str) -> str:
    """Return the full name of the module that defines the AI `built_in_name`."""
    return f"{__name__}.{built_in_name.replace('-', '_')}"
