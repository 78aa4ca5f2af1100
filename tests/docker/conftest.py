"""Fixtures that run Compose on a real engine: Docker if it has a daemon, else Podman."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

PROJECT_ROOT = Path(__file__).parents[2]
PODMAN_TOOL = PROJECT_ROOT.parent / "shared" / "tools" / "with-containers"
#: The project name differs from a user's, whose volumes the tests would otherwise delete.
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith("KUMITE_")},
    "COMPOSE_PROJECT_NAME": "kumite-test",
}
#: It is less than the 180 s for which the server and the clients wait for each other.
TIMEOUT_SECONDS = 90
SHORT_MATCH_VARIABLES = {"KUMITE_HP": "20", "KUMITE_ROUNDS": "1", "KUMITE_CLOCK": "lockstep"}


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    config.option.dist = "no"  # The tests share one engine and one Compose project.


@dataclass
class Engine:
    compose_command: list[str]
    environment: dict[str, str]
    #: The `docker` directory, adapted to the engine.
    directory: Path


def has_docker():
    return shutil.which("docker") and all(
        subprocess.run(["docker", *arguments], capture_output=True).returncode == 0
        for arguments in (["info"], ["compose", "version"])
    )


@pytest.fixture(scope="session")
def engine():
    """Build the image from the working tree."""
    if os.geteuid() != 0:
        pytest.skip("only root can create clones that belong to other users")
    if has_docker():
        subprocess.run(
            ["docker", "compose", "build", "warm"], cwd=PROJECT_ROOT / "docker", check=True
        )
        yield Engine(["docker", "compose"], ENVIRONMENT, PROJECT_ROOT / "docker")
        return
    if not PODMAN_TOOL.exists():
        pytest.skip(f"there is no Docker daemon, and no {PODMAN_TOOL}")
    # The engine runs until `cat` reaches the end of its input, even if this process is killed.
    script = 'printf "%s\\n" ENGINE "$(command -v compose)" "$DOCKER_HOST" "$PWD"; cat'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [PODMAN_TOOL, script], cwd=PROJECT_ROOT, env=ENVIRONMENT, **pipes
    ) as tool:
        lines = (line.rstrip("\n") for line in tool.stdout)
        assert "ENGINE" in lines, f"{PODMAN_TOOL} failed"
        compose, socket, directory = next(lines), next(lines), next(lines)
        yield Engine([compose], ENVIRONMENT | {"DOCKER_HOST": socket}, Path(directory))


class Clone:
    """A copy of the `docker` directory, and the Compose commands that run in it."""

    def __init__(self, engine, directory):
        self.directory, self._engine, self._processes = directory, engine, []
        for name in ("characters", "league", "p1", "p2", "replays"):
            (directory / name).mkdir(parents=True)
        shutil.copy(engine.directory / "compose.yaml", directory)
        self.write_file("league/league.toml", 'entries = ["machete"]\n')
        self.set_owner(1000)

    def write_file(self, name, text):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def set_owner(self, uid):
        """Give every file to `uid`, and to nobody else the right to read it."""
        for path in (self.directory, *self.directory.rglob("*")):
            os.lchown(path, uid, uid)
            if not path.is_symlink():
                path.chmod(path.stat().st_mode & 0o700)

    def get_owners(self, name):
        paths = (self.directory / name, *(self.directory / name).rglob("*"))
        return {(path.stat().st_uid, path.stat().st_gid) for path in paths}

    def get_replays(self):
        return sorted((self.directory / "replays").rglob("*.kumite"))

    def start(self, *arguments, **variables):
        process = subprocess.Popen(
            [*self._engine.compose_command, *arguments],
            cwd=self.directory,
            env=self._engine.environment | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self._processes.append(process)
        return process

    def run(self, *arguments, exit_status=0, **variables):
        """Run a Compose command to its end, and return its output."""
        process = self.start(*arguments, **variables)
        output = process.communicate(timeout=TIMEOUT_SECONDS)[0]
        print(output)
        assert process.returncode == exit_status
        return output

    def play_match(self, **variables):
        """Run a short match with `up`, and return its output."""
        return self.run("up", **SHORT_MATCH_VARIABLES | variables)

    def close(self):
        for process in self._processes:
            process.kill()
            process.communicate()
        self.run("--profile=*", "down", "--volumes", "--remove-orphans", "--timeout=1")
        assert not self.run("--profile=*", "ps", "--all", "--quiet").strip()


@pytest.fixture
def clone(engine, tmp_path):
    clone = Clone(engine, tmp_path / "docker")
    yield clone
    clone.close()
