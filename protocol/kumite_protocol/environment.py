"""The environment variables that kumite passes to a client process."""

#: Limits numerical libraries to one thread each. They read these variables when they are imported.
SINGLE_THREAD_ENVIRONMENT = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")
}
#: The token with which the client connects.
TOKEN_VARIABLE = "KUMITE_TOKEN"
#: The server's port.
PORT_VARIABLE = "KUMITE_PORT"
#: The directory of the FightingICE installation.
FIGHTINGICE_VARIABLE = "FIGHTINGICE_HOME"
#: The directory that the entry may write to.
SAVED_DIRECTORY_VARIABLE = "KUMITE_FOLDER"
#: The directory in which the entry's dependencies are installed.
PACKAGES_DIRECTORY_VARIABLE = "KUMITE_PACKAGES"
#: The directory that caches the entry's compiled Numba functions.
NUMBA_CACHE_VARIABLE = "KUMITE_COMPILED"
