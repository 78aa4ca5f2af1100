"""The fighters' sprites."""

from itertools import combinations

from harness import BEAR, TIGER
from kumite import Action, Keys, Simulator
from kumite_clients.viewer.render.sprites import Canvas, draw_side_sprites


def render_silhouette(*action_lists, frame_count):
    """Return the mask of P1's pixels, `frame_count` frames after the sides start their actions."""
    simulator = Simulator(TIGER, BEAR)
    state = simulator.start()
    while state.distance > 60:
        state = simulator.step(state, Keys.RIGHT)
    state = simulator.play(simulator.press(state, frames=40), *action_lists, frames=frame_count)
    canvas = Canvas(80, 16)
    draw_side_sprites(canvas, state, TIGER, 0)
    return canvas.flush_pixels() != 0


def test_main_actions_have_distinct_silhouettes_at_80_by_24():
    silhouettes = [
        render_silhouette([], frame_count=1),
        render_silhouette([Action.FORWARD_WALK], frame_count=1),
        render_silhouette([Action.JUMP], frame_count=8),
        render_silhouette([Action.CROUCH], frame_count=1),
        render_silhouette([Action.STAND_GUARD], frame_count=1),
        render_silhouette([Action.STAND_A], frame_count=4),
        render_silhouette([Action.STAND_B], frame_count=7),
        render_silhouette([Action.THROW_A], frame_count=12),
        render_silhouette([], [Action.CROUCH_FB], frame_count=38),
    ]
    assert min((mask_a != mask_b).sum() for mask_a, mask_b in combinations(silhouettes, 2)) >= 8
