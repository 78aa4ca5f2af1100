"""Draws fighters, projectiles and hit sparks as pixels."""

import cmath
import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from kumite_clients.viewer.render.palette import SHADOW_COLORS, SIDE_COLORS, Color
from kumite_clients.viewer.render.poses import compute_pose, get_standing_height
from kumite_engine.actions import Action, AttackType
from kumite_engine.characters.model import Character, is_projectile
from kumite_engine.constants import FLOOR, STAGE_WIDTH
from kumite_engine.state import Attack, Fighter, State

#: The minimum visible height above the floor, in stage units. A high jump may exceed it.
_MIN_VISIBLE_HEIGHT = 380
#: Shapes are drawn at this multiple of the resolution and then downsampled, for sub-pixel motion.
_SUPERSAMPLING_FACTOR = 4
#: The visible width beyond each wall, in stage units, because a fighter that is hit leans back.
_WALL_MARGIN = 24
_SPARK_FRAMES = 9


class Canvas:
    """An image of the stage above the floor, with two pixels stacked in each terminal cell.

    A point is ``complex(x, y)`` in stage units, and y points down.

    Attributes:
        size: The width and the height in pixels.
        pixel_size: The width of a pixel in stage units.
    """

    def __init__(self, column_count: int, row_count: int) -> None:
        width, height = self.size = (column_count, 2 * row_count)
        self.pixel_size = max(
            (STAGE_WIDTH + 2 * _WALL_MARGIN) / width, _MIN_VISIBLE_HEIGHT / height
        )
        self._origin = complex(
            (STAGE_WIDTH - width * self.pixel_size) / 2, FLOOR - height * self.pixel_size
        )
        self._image = Image.new(
            "L", (width * _SUPERSAMPLING_FACTOR, height * _SUPERSAMPLING_FACTOR)
        )
        self._context = ImageDraw.Draw(self._image)

    def to_cell(self, point: complex) -> tuple[int, int]:
        """Return the column and the row of the terminal cell that contains `point`."""
        pixel = (point - self._origin) / self.pixel_size
        return math.floor(pixel.real), math.floor(pixel.imag / 2)

    def _to_image_coordinates(self, point: complex) -> tuple[float, float]:
        point = (point - self._origin) * _SUPERSAMPLING_FACTOR / self.pixel_size
        return point.real, point.imag

    def draw_ellipse(
        self, centre: complex, radius: float, color: Color, y_radius: float | None = None
    ) -> None:
        """Fill an ellipse that covers at least one pixel. Without `y_radius`, it is a circle."""
        min_radius, y_radius = 0.65 * self.pixel_size, radius if y_radius is None else y_radius
        extent = complex(max(radius, min_radius), max(y_radius, min_radius))
        corners = list(map(self._to_image_coordinates, (centre - extent, centre + extent)))
        self._context.ellipse(corners, color.value)

    def draw_polyline(self, points: list[complex], width: float, color: Color) -> None:
        """Draw a line through `points` that is `width` stage units wide, or at least one pixel."""
        line_width = round(max(width / self.pixel_size, 1.15) * _SUPERSAMPLING_FACTOR)
        self._context.line(
            list(map(self._to_image_coordinates, points)), color.value, line_width, joint="curve"
        )

    def flush_pixels(self) -> NDArray[np.uint8]:
        """Return the `Color` of each pixel, with 0 where nothing is drawn, and clear the canvas."""
        pixels = np.asarray(self._image.resize(self.size, Image.Resampling.NEAREST))
        self._image.paste(0, (0, 0, *self._image.size))
        return pixels


def _solve_joint(
    root_joint: complex, end_joint: complex, length: float, bend_direction: complex
) -> complex:
    """Return the elbow or knee between `root_joint` and `end_joint`.

    This is two-bone inverse kinematics. `length` is the length of the straight limb, and
    `bend_direction` is 1j or -1j.
    """
    limb_vector = end_joint - root_joint
    offset = math.sqrt(max(length**2 - abs(limb_vector) ** 2, 0)) / 2
    return (
        root_joint
        + limb_vector / 2
        + bend_direction * offset * limb_vector / (abs(limb_vector) or 1)
    )


def _draw_fighter(canvas: Canvas, state: State, character: Character, side: int) -> None:
    fighter = (state.p1, state.p2)[side]
    pose, height = compute_pose(fighter, character, state.frame), get_standing_height(character)
    facing_sign = 1 if fighter.facing_right else -1
    torso_width = min(max(fighter.body.right - fighter.body.left, 0.15 * height), 0.4 * height)
    limb_width = 0.045 * height + 0.16 * torso_width
    side_color, shadow_color = SIDE_COLORS[side], SHADOW_COLORS[side]

    def to_stage(point: complex) -> complex:
        return complex(fighter.centre + facing_sign * point.real, fighter.body.bottom - point.imag)

    def draw_line(points: list[complex], width: float, color: Color) -> None:
        canvas.draw_polyline(list(map(to_stage, points)), width, color)

    def draw_leg(foot: complex, color: Color) -> None:
        knee = _solve_joint(pose.hip, foot, 0.5 * height, 1j)
        draw_line([pose.hip, knee, foot], 1.2 * limb_width, color)
        canvas.draw_ellipse(
            to_stage(foot + (0.015 + 0.02j) * height),
            0.7 * limb_width,
            Color.SKIN,
            0.45 * limb_width,
        )

    def draw_arm(hand: complex) -> None:
        elbow = _solve_joint(pose.chest, hand, 0.36 * height, -1j)
        draw_line([elbow, hand], 0.85 * limb_width, Color.SKIN)
        draw_line([pose.chest, elbow], limb_width, shadow_color)
        canvas.draw_ellipse(to_stage(hand), 0.62 * limb_width, Color.SKIN)

    # The parts are drawn from back to front, starting with the far limbs.
    draw_arm(pose.far_hand)
    draw_leg(pose.far_foot, shadow_color)
    draw_leg(pose.near_foot, side_color)

    # The torso and the belt.
    draw_line([pose.hip, pose.chest], 0.74 * torso_width, side_color)
    canvas.draw_ellipse(to_stage(pose.chest), 0.42 * torso_width, side_color, 0.06 * height)
    up_vector = (pose.chest - pose.hip) / (abs(pose.chest - pose.hip) or 1)
    waist, belt_extent = pose.hip + 0.03 * height * up_vector, 0.37j * torso_width * up_vector
    draw_line([waist - belt_extent, waist + belt_extent], 0.03 * height, Color.WHITE)

    # The hair, the face and the loose end of the headband.
    head_radius = 0.1 * height
    head_vector = head_radius * up_vector
    canvas.draw_ellipse(to_stage(pose.head + (0.2 + 0.15j) * head_vector), head_radius, Color.HAIR)
    canvas.draw_ellipse(
        to_stage(pose.head - (0.2 + 0.2j) * head_vector), 0.8 * head_radius, Color.SKIN
    )
    band_start = pose.head + (0.3 + 0.9j) * head_vector
    band_vector = cmath.rect(1.1 * head_radius, math.pi + 0.3 + 0.5 * math.sin(state.frame / 5))
    draw_line([band_start, band_start + band_vector], 0.02 * height, side_color)

    draw_arm(pose.near_hand)
    if "GUARD" in fighter.action.name:
        body_height = fighter.body.bottom - fighter.body.top
        guard_points = [(0.2, 1.0), (0.28, 0.8), (0.28, 0.45), (0.22, 0.25)]
        draw_line([complex(x * height, y * body_height) for x, y in guard_points], 0, Color.GUARD)


def _draw_projectile(canvas: Canvas, projectile: Attack) -> None:
    centre = complex(projectile.left + projectile.right, projectile.top + projectile.bottom) / 2
    x_radius, y_radius = centre.real - projectile.left, centre.imag - projectile.top
    core_scale = 0.5 + 0.15 * math.sin(projectile.age / 1.5)
    canvas.draw_ellipse(centre, x_radius, SIDE_COLORS[projectile.owner - 1], y_radius)
    canvas.draw_ellipse(centre, x_radius * core_scale, Color.WHITE, y_radius * core_scale)


def _draw_hit_spark(
    canvas: Canvas, attacker: Fighter, character: Character, defender: Fighter, frame: int
) -> None:
    """Draw a spark on `defender` if `attacker`, who plays `character`, has just hit it."""
    age_frames = frame - attacker.last_hit_frame
    if not attacker.hit_count or age_frames >= _SPARK_FRAMES:
        return
    body, move = defender.body, character.moves[attacker.action]
    y = (2 * body.top + body.bottom) / 3
    if attacker.hit_confirm and move.attack_type is not AttackType.NONE and not is_projectile(move):
        y = min(max(attacker.y + (move.attack_top + move.attack_bottom) / 2, body.top), body.bottom)
    centre = complex(body.left if attacker.centre < defender.centre else body.right, y)
    is_guarded = Action.STAND_GUARD <= defender.action <= Action.AIR_GUARD_RECOV
    for ray_index in range(8):
        direction = cmath.rect(1 if ray_index % 2 else 0.7, ray_index * math.pi / 4 + 0.4)
        endpoints = [
            centre + direction * 6 * age_frames,
            centre + direction * (34 + 4 * age_frames),
        ]
        canvas.draw_polyline(endpoints, 0, Color.GUARD if is_guarded else Color.HIT_SPARK)
    if age_frames < 4:
        canvas.draw_ellipse(centre, 13, Color.WHITE)


def draw_side_sprites(canvas: Canvas, state: State, character: Character, side: int) -> None:
    """Draw only the fighter on `side`, who plays `character`, and its projectiles."""
    _draw_fighter(canvas, state, character, side)
    for projectile in state.projectiles:
        if projectile.owner == side + 1:
            _draw_projectile(canvas, projectile)


def draw_sprites(canvas: Canvas, state: State, characters: tuple[Character, Character]) -> None:
    """Draw both fighters, all projectiles and any hit sparks. `characters` is (P1, P2)."""
    fighters = (state.p1, state.p2)
    # An attacking fighter is drawn last, so that it is in front.
    for side in sorted((1, 0), key=lambda side: fighters[side].action >= Action.STAND_A):
        _draw_fighter(canvas, state, characters[side], side)
    for projectile in state.projectiles:
        _draw_projectile(canvas, projectile)
    for side in (0, 1):
        _draw_hit_spark(canvas, fighters[side], characters[side], fighters[1 - side], state.frame)
