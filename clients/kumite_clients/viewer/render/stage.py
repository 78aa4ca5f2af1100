"""Draws the stage: the scenery, the sprites as half-block characters, and the debugging views."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kumite_clients.viewer.render.cell_buffer import SPACE_CODE_POINT, CellBuffer
from kumite_clients.viewer.render.palette import SIDE_COLORS, Color
from kumite_clients.viewer.render.sprites import Canvas, draw_side_sprites, draw_sprites
from kumite_clients.viewer.scene import Overlays, Scene
from kumite_engine.actions import AttackType
from kumite_engine.constants import FLOOR, STAGE_WIDTH
from kumite_engine.state import Attack, Box

_UPPER_BLOCK, _LOWER_BLOCK, _FULL_BLOCK, _DARK_SHADE, _LIGHT_SHADE = map(ord, "▀▄█▓░")


@lru_cache(maxsize=2)
def _create_scenery(column_count: int, row_count: int) -> tuple[Canvas, NDArray[np.uint32]]:
    """Return a canvas for the rows above the floor, and the cells of the empty stage.

    The scenery uses only background colours, so a terminal without colour shows only the fight.
    """
    canvas = Canvas(column_count, row_count - 1)
    buffer, pixel_size = CellBuffer.create_blank(column_count, row_count), canvas.pixel_size
    # The centre of each cell in stage units: x from the stage's centre, and y up from the floor.
    x = (np.arange(column_count) + 0.5 - column_count / 2)[None, :] * pixel_size
    y = (row_count - 1.5 - np.arange(row_count))[:, None] * 2 * pixel_size
    gate_posts = (abs(abs(x) - 96) < max(9, pixel_size / 2)) & (y < 290)
    gate_beams = ((abs(y - 290) <= pixel_size) & (abs(x) < 150)) | (
        (abs(y - 235) <= pixel_size) & (abs(x) < 122)
    )
    buffer.background[:] = np.linspace(Color.SKY_1, Color.SKY_6 + 0.99, row_count)[:, None]
    for color, mask in (
        (Color.MOON, np.hypot(x - 310, y - 310) < 46),
        (Color.FAR_HILLS, y < 255 - 0.62 * np.minimum(abs(x + 290), abs(x - 400) + 130)),
        (Color.NEAR_HILLS, y < 72 + 26 * np.sin(x / 120 + 1)),
        (Color.GATE, gate_posts | gate_beams),
    ):
        buffer.background[mask] = color
    buffer.background[-1] = Color.BACKGROUND
    buffer.cells[-1, abs(x[0]) <= STAGE_WIDTH / 2] = (_UPPER_BLOCK, Color.FLOOR_EDGE, Color.FLOOR)
    return canvas, buffer.cells


def _blit_pixels(buffer: CellBuffer, pixels: NDArray[np.uint8], is_monochrome: bool) -> None:
    """Copy the non-zero `pixels` into `buffer`, with two rows of pixels in each row of cells."""
    indices = (pixels[0::2] | pixels[1::2]).nonzero()
    upper_colors, lower_colors = pixels[0::2][indices], pixels[1::2][indices]
    has_both_halves = (upper_colors != 0) & (lower_colors != 0)
    is_solid = has_both_halves & (is_monochrome | (upper_colors == lower_colors))
    code_points = np.select(
        [is_solid, upper_colors != 0], [_FULL_BLOCK, _UPPER_BLOCK], _LOWER_BLOCK
    )
    if is_monochrome:
        code_points[is_solid & np.isin(upper_colors, (Color.P2, Color.P2_SHADOW))] = _DARK_SHADE
    buffer.code_points[indices] = code_points
    buffer.foreground[indices] = np.where(upper_colors != 0, upper_colors, lower_colors)
    buffer.background[indices] = np.where(
        has_both_halves & ~is_solid, lower_colors, buffer.background[indices]
    )


def _draw_box(buffer: CellBuffer, canvas: Canvas, box: Box | Attack) -> None:
    """Outline a body `box` in single lines or an attack in double lines.

    Only the corners overwrite cells that already hold a sprite.
    """
    is_attack = isinstance(box, Attack)
    glyphs, color = ("╔╗╚╝═║", Color.WARNING) if is_attack else ("┌┐└┘─│", Color.ENERGY)
    left, top = canvas.to_cell(complex(box.left, box.top))
    right, bottom = canvas.to_cell(complex(box.right, min(box.bottom, FLOOR - 1)))
    x, y = np.arange(buffer.width)[None, :], np.arange(buffer.height)[:, None]
    horizontal_edges = ((y == top) | (y == bottom)) & (left <= x) & (x <= right)
    vertical_edges = ((x == left) | (x == right)) & (top <= y) & (y <= bottom)
    is_corner = horizontal_edges & vertical_edges
    corner_masks = [
        is_corner & (y == row) & (x == column) for row in (top, bottom) for column in (left, right)
    ]
    code_points = np.select(
        [*corner_masks, horizontal_edges, vertical_edges], list(map(ord, glyphs))
    )
    mask = (code_points != 0) & ((buffer.code_points == SPACE_CODE_POINT) | is_corner)
    buffer.code_points[mask], buffer.foreground[mask] = code_points[mask], color


def _list_boxes(scene: Scene) -> list[Box | Attack]:
    """Return the boxes of the bodies, attacks and projectiles in `scene`, in drawing order."""
    boxes: list[Box | Attack] = []
    for fighter, character in zip((scene.state.p1, scene.state.p2), scene.characters, strict=True):
        boxes.append(fighter.body)
        if fighter.attack and character.moves[fighter.attack.action].attack_type != AttackType.NONE:
            boxes.append(fighter.attack)
    return [*boxes, *scene.state.projectiles]


def draw_stage(buffer: CellBuffer, scene: Scene, overlays: Overlays) -> None:
    """Fill `buffer` with the stage of `scene`. The last row of `buffer` is the floor."""
    canvas, buffer.cells[:] = _create_scenery(buffer.width, buffer.height)
    sprite_area = buffer.slice_rows(0, buffer.height - 1)
    if overlays.ghost_side is not None and scene.delayed_state is not None:
        side = 1 - overlays.ghost_side
        draw_side_sprites(canvas, scene.delayed_state, scene.characters[side], side)
        pixels = canvas.flush_pixels()
        sprite_area.cells[(pixels[0::2] | pixels[1::2]) != 0, :2] = _LIGHT_SHADE, Color.GHOST
    draw_sprites(canvas, scene.state, scene.characters)
    _blit_pixels(sprite_area, canvas.flush_pixels(), overlays.is_monochrome)
    for box in _list_boxes(scene) if overlays.should_show_boxes else ():
        _draw_box(sprite_area, canvas, box)
    # A number on the floor marks each fighter, even while it is above the top of the screen.
    for side, fighter in enumerate((scene.state.p1, scene.state.p2)):
        column = canvas.to_cell(complex(fighter.centre, FLOOR))[0]
        buffer.write_text(column, buffer.height - 1, str(side + 1), SIDE_COLORS[side])
