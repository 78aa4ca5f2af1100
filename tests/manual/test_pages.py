"""The manual's commands and examples run, and its links work."""

import json
import re
import shlex
import sys

import pytest
import typer

from harness import PROJECT_ROOT, REFERENCE_DIRECTORY, TIMEOUT_SECONDS
from kumite.cli import add_logging_options, app
from kumite_server.sandbox.bubblewrap import get_sandbox_unavailable_reason

PAGES = [
    "README.md",
    "CHANGELOG.md",
    *sorted(str(path.relative_to(PROJECT_ROOT)) for path in PROJECT_ROOT.glob("docs/**/*.md")),
]
#: `test_tutorials.py` runs the tutorials.
REFERENCE_PAGES = [page for page in PAGES if "tutorials/" not in page]
GAME_OPTIONS = ["--hp=9", "--rounds=1"]
#: Added to each command, to shorten its run. A later option overrides an earlier one.
SHORTENING_OPTIONS = {
    "play": GAME_OPTIONS,
    "league": [*GAME_OPTIONS, "--character=TIGER", "--games=1", "--clock=fast"],
    "compare": [*GAME_OPTIONS, "--max-games=2"],
    "train": [*GAME_OPTIONS, "--total=1", "--iterations=9", "--jobs=1"],
    "tune": [*GAME_OPTIONS, "--trials=1", "--each=1", "--iterations=9", "--jobs=1"],
    "puppet": ["--games=1", "--iterations=30"],
}
#: These need a person, a server or FightingICE, or take minutes, so only their options are checked.
#: Other tests run equivalent commands.
PARSE_ONLY_PATTERN = re.compile(
    r"human|INVITE|SCHEDULER|\.jar|pyftg|experiments|--debug|check ppo"
    r"|^kumite submit|# Under a league"
)


def count_match_forfeits(result):
    assert result["games"]
    return sum(game["forfeit"] is not None for game in result["games"])


#: For each command that plays games, a function of its JSON output.
FORFEIT_COUNTERS = {
    "play": count_match_forfeits,
    "puppet": count_match_forfeits,
    "league": lambda standings: len(standings["forfeits"]),
    "compare": lambda comparison: sum(map(len, comparison["forfeits"])),
}


def test_forfeit_counter_detects_a_forfeit(cli):
    result = cli.play_match(
        cli.write_ai("def act(self, observation): 1 / 0"), "idle", *GAME_OPTIONS
    )
    assert FORFEIT_COUNTERS["play"](result) == 1


def list_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (PROJECT_ROOT / page).read_text(), re.DOTALL)


def list_commands(page):
    lines = "".join(list_blocks(page, "sh")).splitlines()
    return [line for line in lines if line.startswith("kumite ")]


def parse_arguments(arguments):
    command = add_logging_options(typer.main.get_command(app))
    while hasattr(command, "commands") and arguments:
        command, arguments = command.commands[arguments[0]], arguments[1:]
    command.make_context("kumite", arguments)


@pytest.mark.parametrize("page", [page for page in REFERENCE_PAGES if list_commands(page)])
@pytest.mark.slow
def test_documented_commands_succeed(cli, page):
    (cli.directory / "my_ai.py").write_text(list_blocks("docs/writing-an-ai.md", "python")[0])
    for line in list_commands(page):
        arguments = shlex.split(
            line.replace("~/FightingICE", str(REFERENCE_DIRECTORY)), comments=True
        )[1:]
        parse_arguments(arguments)
        lacks_reference = (
            "FightingICE" in line or "ZEN" in line
        ) and not REFERENCE_DIRECTORY.is_dir()
        if PARSE_ONLY_PATTERN.search(line) or lacks_reference:
            continue
        if "games/*.kumite" in arguments:
            arguments[arguments.index("games/*.kumite")] = next(cli.directory.glob("games/*"))
        arguments += [] if "--knockout" in arguments else SHORTENING_OPTIONS.get(arguments[0], [])
        arguments += (
            ["--trusted"]
            if arguments[0] in ("league", "submit") and get_sandbox_unavailable_reason()
            else []
        )
        arguments += ["--json"] if arguments[0] in FORFEIT_COUNTERS else []
        result = cli.run(*arguments)
        assert result.returncode == 0, f"{line}\n{result.stderr}"
        if arguments[0] in FORFEIT_COUNTERS:  # A forfeit also exits with 0.
            assert FORFEIT_COUNTERS[arguments[0]](json.loads(result.stdout)) == 0, line


@pytest.mark.parametrize("page", [page for page in REFERENCE_PAGES if list_blocks(page, "python")])
def test_documented_python_runs(cli, page):
    (cli.directory / "manual.py").write_text("\n".join(list_blocks(page, "python")))
    process = cli.spawn_process([sys.executable, "manual.py"])
    assert process.communicate(timeout=TIMEOUT_SECONDS)[1] == ""
    assert process.returncode == 0


@pytest.mark.parametrize("page", PAGES)
def test_links_and_anchors_exist(page):
    for file, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", (PROJECT_ROOT / page).read_text()
    ):
        target = (PROJECT_ROOT / page).parent / file if file else PROJECT_ROOT / page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings
            ]


@pytest.mark.parametrize(
    ("claim", "condition"),
    [
        (r"exactly like", r"7\.0"),
        (r"13\.6 s", r"speedrun"),
        (r"BlackMamba", r"a mean of"),
        (r"--pyftg-mode", r"FightingICE 7"),
    ],
)
def test_paragraph_with_a_claim_states_its_condition(claim, condition):
    paragraphs = [
        paragraph for page in PAGES for paragraph in (PROJECT_ROOT / page).read_text().split("\n\n")
    ]
    claims = [paragraph for paragraph in paragraphs if re.search(claim, paragraph)]
    assert claims and all(re.search(condition, paragraph) for paragraph in claims)
    assert not any("6 or 7" in paragraph for paragraph in claims)
