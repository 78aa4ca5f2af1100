"""An AI whose behaviour a test supplies as a function."""

from kumite import AI


class CallbackAI(AI):
    """Returns ``choose_action(observation)``, and records each observation."""

    def __init__(self, choose_action=lambda observation: None):
        self.choose_action = choose_action
        self.observations = []

    def act(self, observation):
        self.observations.append(observation)
        return self.choose_action(observation)
