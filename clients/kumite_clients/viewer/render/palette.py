"""The viewer's colours, named by their purpose."""

from enum import IntEnum


class Color(IntEnum):
    """A palette entry, whose integer value is its index in the palette.

    Attributes:
        rgb: The colour for terminals with true colour or 256 colours, and for images.
        ansi: The name of the substitute for terminals with only the 16 ANSI colours.
    """

    rgb: str
    ansi: str

    def __new__(cls, rgb: str, ansi: str = "black") -> Color:
        color = int.__new__(cls, len(cls.__members__))
        color._value_, color.rgb, color.ansi = int(color), rgb, ansi
        return color

    #: Index 0, which also marks a transparent pixel on a `Canvas`.
    BACKGROUND = "#0e0d16"
    TEXT = "#f2efe8", "bright_white"
    DIM_TEXT = "#9a96ad", "white"
    #: The empty part of a bar, and the part of the chart after the current frame.
    INACTIVE = "#34314a", "bright_black"
    HIGHLIGHT = "#ffd23f", "bright_yellow"
    WARNING = "#ff4040", "bright_red"
    ENERGY = "#5ee6a8", "bright_green"

    SKY_1 = "#14132b"
    SKY_2 = "#1b1738"
    SKY_3 = "#261b45"
    SKY_4 = "#36204f"
    SKY_5 = "#4a2654"
    SKY_6 = "#602d55"
    MOON = "#6f5f80"
    FAR_HILLS = "#201836"
    NEAR_HILLS = "#171226"
    GATE = "#451a2a"
    FLOOR_EDGE = "#a9764a", "yellow"
    FLOOR = "#5a3a28"

    P1 = "#ff5a3c", "bright_red"
    P1_SHADOW = "#b52a1f", "red"
    P2 = "#3cb4ff", "bright_cyan"
    P2_SHADOW = "#2168c4", "bright_blue"
    SKIN = "#ffcf9e", "bright_yellow"
    HAIR = "#7a4a2a", "yellow"
    WHITE = "#f7f7f7", "bright_white"
    HIT_SPARK = "#fff27a", "bright_yellow"
    GUARD = "#9ff5e5", "bright_green"
    GHOST = "#b9a8e8", "bright_magenta"


#: Both tuples are indexed by side.
SIDE_COLORS = (Color.P1, Color.P2)
SHADOW_COLORS = (Color.P1_SHADOW, Color.P2_SHADOW)
