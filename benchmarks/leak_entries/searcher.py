"""The probe's opponent. It searches only on the frames on which it has control."""

import random

from kumite import AI, Action

#: The AI answers this many seconds before the deadline.
MARGIN_SECONDS = 0.007


class Searcher(AI):
    """Uses most of a frame's time if it has control, and no time otherwise."""

    def act(self, observation):
        if not observation.control:
            return None
        while observation.time_left > MARGIN_SECONDS:
            pass
        return Action.STAND_A if observation.can_act and random.random() < 0.08 else None
