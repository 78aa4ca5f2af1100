"""The built-in AI ``zoner``."""

from kumite_clients.ais.attack_ranges import AttackRanges, is_projectile_near
from kumite_clients.sdk.ai import AI
from kumite_clients.sdk.observation import Observation
from kumite_engine.actions import Action, Stance
from kumite_engine.constants import STAGE_WIDTH
from kumite_engine.match import Briefing

_MELEE_DISTANCE, _RETREAT_DISTANCE, _MIN_WALL_DISTANCE = 130, 230, 130


class Zoner(AI):
    """Keeps its distance and fires projectiles. It substitutes for FightingICE's Jay_Bot.

    A character without a usable projectile uses melee attacks from the edge of their reach.
    """

    def game_start(self, game: Briefing) -> None:
        """Compute the reach and the speed of the attacks of ``game.character``."""
        self.attack_ranges = attack_ranges = AttackRanges(game.character)
        self.quickest_attacks = sorted(
            attack_ranges.melee_attacks, key=lambda action: attack_ranges.moves[action].startup
        )

    def act(self, observation: Observation) -> Action | None:
        """Return the action of the first rule that matches the predicted state, or None."""
        if not observation.can_act:
            return None
        state, attack_ranges = observation.predict(), self.attack_ranges
        fighter, opponent = state.me, state.opponent
        projectile_attack = attack_ranges.find_first_usable(attack_ranges.projectile_attacks, state)
        melee_attack = attack_ranges.find_first_usable(attack_ranges.melee_attacks, state)
        if fighter.stance is Stance.AIR:
            return (melee_attack or projectile_attack) if fighter.vy >= 0 else None
        if is_projectile_near(state):
            return Action.JUMP
        if state.distance < _MELEE_DISTANCE and opponent.stance is not Stance.DOWN:
            if opponent.stance is Stance.AIR and attack_ranges.is_usable(
                Action.STAND_F_D_DFA, state
            ):
                return Action.STAND_F_D_DFA
            attacks = [melee_attack, attack_ranges.find_first_usable(self.quickest_attacks, state)]
            return self.rng.choice(attacks) or Action.BACK_STEP
        wall_distance = fighter.centre if fighter.facing_right else STAGE_WIDTH - fighter.centre
        if (
            projectile_attack
            and state.distance < _RETREAT_DISTANCE
            and wall_distance > _MIN_WALL_DISTANCE
            and self.rng.random() < 0.5
        ):
            return self.rng.choice([Action.BACK_STEP, Action.BACK_JUMP])
        # Projectiles cost energy, which only melee attacks earn.
        return projectile_attack or melee_attack or Action.FORWARD_WALK
