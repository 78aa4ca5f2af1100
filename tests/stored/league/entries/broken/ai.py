from kumite import AI


class Broken(AI):
    def game_start(self, game):
        raise ValueError("expected crash 1")

    def act(self, seen):
        return None
