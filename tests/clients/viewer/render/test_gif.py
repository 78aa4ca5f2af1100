"""GIF export."""

import numpy as np
from PIL import Image, ImageSequence

from kumite import load_replay
from kumite_clients.viewer.render.gif import rasterize_cells, render_replay_frames
from terminal import SAMPLE_REPLAY_PATH


def test_exported_gif_frames_equal_rendered_screens(cli):
    options = ("-o", "a.gif", "--round", 1, "--start", 1, "--seconds", 2)
    assert cli.run("replay", "export", SAMPLE_REPLAY_PATH, *options).returncode == 0
    buffers = list(render_replay_frames(load_replay(SAMPLE_REPLAY_PATH), range(1), range(60, 180)))
    with Image.open(cli.directory / "a.gif") as gif:
        assert (gif.n_frames, gif.info["duration"], gif.info["loop"]) == (40, 50, 0)
        for frame, buffer in zip(ImageSequence.Iterator(gif), buffers, strict=True):
            assert np.array_equal(frame.convert("RGB"), rasterize_cells(buffer).convert("RGB"))
