"""Constants of the game. Lengths are in pixels, and durations are in frames."""

STAGE_WIDTH = 960
#: The y coordinate of the floor. y increases downward.
FLOOR = 640
#: The starting position of P1's and P2's sprites, before a character's start offsets are added.
START_X = (100, 460)
START_Y = 335

FPS = 60
ROUND_FRAMES = 3600
#: The pause before each round.
PAUSE_FRAMES = 70
#: A player chooses the keys for frame t from the state after frame t - DELAY.
DELAY = 15

DEFAULT_HP = 400
DEFAULT_ROUNDS = 3
MAX_ENERGY = 300

#: The length of the input history in which a motion or a double tap is recognised.
INPUT_FRAMES = 30
#: A combo ends when its last hit is more than this many frames old.
COMBO_FRAMES = 30

#: The maximum number of one fighter's projectiles in flight. The character parser refuses a move
#: table that could exceed it.
MAX_PROJECTILES = 128
