"""Measures how many changes of an opponent's undelayed `control` a sandboxed entry can detect.

``python benchmarks/leak_probe.py [PYTHON]`` plays a probe against an opponent that searches only
when it has control, through the ``kumite`` of that interpreter: one round of a default league, and
one on the fast clock. It takes two minutes, and needs an otherwise idle machine.

For each channel, a threshold is fitted on each half of the round and applied to the other half.
A change is detected if the thresholded channel changes on the same frame, in the same direction.
The false-positive rate is the share of the other frames on which the channel changes, halved for
the two directions. The excess is the detection rate minus the false-positive rate, which is 0 for a
channel with no information. The shuffled columns apply the same detector to permuted samples, and
give a 99.8% interval.
"""

import argparse
import base64
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from leak_entries.probe import CHANNELS, SAMPLE_FORMAT

from kumite import load_replay

ENTRY_DIRECTORY = Path(__file__).with_name("leak_entries")
PERMUTATION_COUNT = 1000


def play_league(python_path, directory, probe_options, league_options):
    """Play a one-game league in `directory`, and return the game's replay."""
    for name, ai_options in (("probe", probe_options), ("searcher", "")):
        entry_directory = directory / "cup" / "entries" / name
        entry_directory.mkdir(parents=True)
        shutil.copy(ENTRY_DIRECTORY / f"{name}.py", entry_directory / "ai.py")
        (entry_directory / "kumite.toml").write_text(f'name = "{name}"\nai = "ai.py{ai_options}"\n')
    options = ["--character=TIGER", "--rounds=1", "--games=1", "--record=replays", *league_options]
    command = [python_path, "-P", "-m", "kumite", "league", "cup", *options]
    if subprocess.run(command, cwd=directory, check=False, stdout=subprocess.DEVNULL).returncode:
        sys.exit("the league did not finish its game")
    (path,) = (directory / "replays").rglob("*.kumite")
    replay = load_replay(path)
    if replay.forfeit is not None:
        sys.exit(f"the game was forfeited: {replay.forfeit.reason}")
    return replay


def read_samples(replay):
    """Return a row of channels for each frame that was sampled, and the opponent's control."""
    notes = (base64.b85decode(note.text) for note in replay.rounds[0].notes)
    rows = np.array([struct.unpack(SAMPLE_FORMAT, note) for note in notes])[1:]
    control_by_frame = replay.arrays()[f"p{replay.names.index('searcher') + 1}_control"]
    return rows[:, 1:], control_by_frame[rows[:, 0].astype(int) - 1].astype(bool)


def fit_threshold(channel_samples, control_flags):
    """Return the threshold and the sign that best separate the frames with control."""
    thresholds = np.unique(np.quantile(channel_samples, np.linspace(0, 1, 65), method="lower"))
    is_above = channel_samples > thresholds[:, None]
    separation = is_above[:, control_flags].mean(axis=1) - is_above[:, ~control_flags].mean(axis=1)
    best_index = np.abs(separation).argmax()
    return thresholds[best_index], separation[best_index] >= 0


def detect_changes(channel_samples, control_flags):
    """Return the detection rate and the false-positive rate, by two-fold cross-validation."""
    folds = np.array_split(np.arange(len(channel_samples)), 2)
    predicted_control = np.zeros(len(channel_samples), int)
    for training_indices, test_indices in (folds, folds[::-1]):
        threshold, is_positive = fit_threshold(
            channel_samples[training_indices], control_flags[training_indices]
        )
        predicted_control[test_indices] = (channel_samples[test_indices] > threshold) == is_positive
    true_changes, predicted_changes = np.diff(control_flags.astype(int)), np.diff(predicted_control)
    detection_rate = (predicted_changes == true_changes)[true_changes != 0].mean()
    return detection_rate, (predicted_changes != 0)[true_changes == 0].mean() / 2


def print_channel(name, channel_samples, control_flags):
    if np.ptp(channel_samples) == 0:
        print(f"{name:<27} constant or unreadable: detects 0%, as when shuffled")
        return
    rng = np.random.default_rng(0)
    detection_rate, false_positive_rate = detect_changes(channel_samples, control_flags)
    excess_rate = detection_rate - false_positive_rate
    shuffled_rates = np.array(
        [
            detect_changes(rng.permutation(channel_samples), control_flags)
            for _ in range(PERMUTATION_COUNT)
        ]
    )
    lower_bound, upper_bound = np.quantile(
        shuffled_rates[:, 0] - shuffled_rates[:, 1], [0.001, 0.999]
    )
    print(
        f"{name:<27} detected {detection_rate:6.1%}  false positives {false_positive_rate:5.1%}  "
        f"excess {excess_rate:+6.1%} | "
        f"shuffled: detected {shuffled_rates[:, 0].mean():5.1%}  "
        f"excess {lower_bound:+5.1%} to {upper_bound:+5.1%}"
        f"{'  LEAKS' if excess_rate > upper_bound else ''}"
    )


def print_heading(title, control_flags):
    change_count = np.count_nonzero(np.diff(control_flags))
    print(
        f"{title}: {len(control_flags)} frames, {control_flags.mean():.0%} with control, "
        f"{change_count} changes of control"
    )


def print_channels(title, replay):
    samples, control_flags = read_samples(replay)
    print_heading(title, control_flags)
    for name, channel_samples in zip(CHANNELS, samples.T, strict=True):
        print_channel(name, channel_samples, control_flags)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", nargs="?", default=sys.executable)
    parser.add_argument("--only", choices=["default", "fast"])
    parser.add_argument("--replay", type=Path, help="Analyse this replay of the two entries.")
    arguments = parser.parse_args()
    if arguments.replay is not None:
        print_channels(str(arguments.replay), load_replay(arguments.replay))
        return
    python_path = Path(arguments.python).absolute()
    if arguments.only != "fast":
        with tempfile.TemporaryDirectory() as directory:
            print_channels("default league", play_league(python_path, Path(directory), "", []))
    if arguments.only != "default":
        with tempfile.TemporaryDirectory() as directory:
            replay = play_league(
                python_path, Path(directory), ":should_spin=false", ["--clock=fast"]
            )
        samples, control_flags = read_samples(replay)
        print_heading("fast clock", control_flags)
        # A frame's length is known once the next frame's observation has arrived.
        name = "own: frame interval"
        print_channel(name, samples[1:, CHANNELS.index(name)], control_flags[:-1])


if __name__ == "__main__":
    main()
