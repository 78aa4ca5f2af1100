"""Checks that start a JVM, and so need a process of their own.

``python probe.py CHECK`` runs the function named CHECK, and prints its counts as JSON.
"""

import json
import os
import random
import sys
from collections import Counter
from pathlib import Path

from kumite import AI, RANDOM, Action, Simulator, find_character, play
from kumite_clients.ais.machete.ai import Machete
from kumite_clients.bridges.java.frame_converter import JavaFrameConverter
from kumite_clients.bridges.java.jar_adapter import JarAdapter
from kumite_clients.bridges.java.jvm import create_game_data, get_java_class
from kumite_clients.sdk.driver import AIDriver
from kumite_engine.characters.model import is_projectile

FIGHTINGICE_HOME = Path(os.environ["FIGHTINGICE_HOME"])


def read_getters(java_object):
    """Return the value of every getter of `java_object` by name, so that no field is unchecked."""
    getter_names = [
        str(method.getName())
        for method in java_object.getClass().getDeclaredMethods()
        if str(method.getName()).startswith(("get", "is")) and not method.getParameterCount()
    ]
    return {name: convert_to_python(getattr(java_object, name)()) for name in getter_names}


def convert_to_python(java_value):
    if isinstance(java_value, int):
        return int(java_value)
    class_name = str(java_value.getClass().getName())
    if class_name == "java.util.LinkedList":
        return [convert_to_python(java_element) for java_element in java_value]
    if class_name == "struct.Key":
        return any(getattr(java_value, field) for field in "ABCUDLR")
    return (
        str(java_value.name()) if class_name.startswith("enumerate.") else read_getters(java_value)
    )


def build_expected_box(left, right, top, bottom):
    return {"getLeft": left, "getRight": right, "getTop": top, "getBottom": bottom}


def build_expected_attack(attack, characters, speed_x):
    move = characters[attack.owner - 1].moves[attack.action]
    move_box = (move.attack_left, move.attack_right, move.attack_top, move.attack_bottom)
    return {
        "getCurrentHitArea": build_expected_box(*attack[:4]),
        "getSettingHitArea": build_expected_box(*move_box),
        "isPlayerNumber": attack.owner == 1,
        "getPlayerNumber": attack.owner - 1,
        "getCurrentFrame": attack.age,
        "isProjectile": is_projectile(move),
        "getSpeedX": speed_x,
        "getSpeedY": move.projectile_speed_y,
        "getSettingSpeedY": move.projectile_speed_y,
        "getSettingSpeedX": move.projectile_speed_x,
        "isDownProp": move.knocks_down,
        "getStartUp": move.startup,
        "getActive": move.active,
        "getAttackType": move.attack_type,
        "getHitDamage": move.hit_damage,
        "getGuardDamage": move.guard_damage,
        "getStartAddEnergy": move.start_energy,
        "getHitAddEnergy": move.hit_energy,
        "getGuardAddEnergy": move.guard_energy,
        "getGiveEnergy": move.give_energy,
        "getImpactX": move.impact_x,
        "getImpactY": move.impact_y,
        "getGiveGuardRecov": move.guard_stun,
    }


def build_expected_fighter(fighter, side, characters, empty_attack):
    character, expected_attack = characters[side], empty_attack
    if fighter.attack:
        speed_x = character.moves[fighter.attack.action].projectile_speed_x
        expected_attack = build_expected_attack(
            fighter.attack, characters, speed_x if fighter.facing_right else -speed_x
        )
    return {
        **build_expected_box(*fighter.body),
        "isPlayerNumber": side == 0,
        "isFront": fighter.facing_right,
        "isControl": fighter.control,
        "getHp": fighter.hp,
        "getEnergy": fighter.energy,
        "getX": fighter.x,
        "getY": fighter.y,
        "getCenterX": fighter.centre,
        "getCenterY": int((fighter.body.top + fighter.body.bottom) / 2),
        "getSpeedX": fighter.vx,
        "getSpeedY": fighter.vy,
        "getRemainingFrame": fighter.remaining,
        "getState": fighter.stance.name,
        "getAction": fighter.action.name,
        "isHitConfirm": fighter.hit_confirm,
        "getHitCount": fighter.hit_count,
        "getLastHitFrame": fighter.last_hit_frame,
        "getGraphicSizeX": character.width,
        "getGraphicSizeY": character.height,
        "getGraphicAdjustX": character.pivot,
        "getInputCommand": [],
        "getProcessedCommand": [False] * 30,
        "getAttack": expected_attack,
    }


def assert_frame_matches_state(frame_data, state, characters, empty_attack):
    for side, fighter in enumerate((state.p1, state.p2)):
        expected = build_expected_fighter(fighter, side, characters, empty_attack)
        assert read_getters(frame_data.getCharacter(side == 0)) == expected
    assert convert_to_python(frame_data.getProjectiles()) == [
        build_expected_attack(attack, characters, speed_x)
        for attack, speed_x in zip(state.projectiles, state.projectile_speeds, strict=True)
    ]
    assert (frame_data.getFramesNumber(), frame_data.getRound()) == (state.frame, 2)
    assert frame_data.getDistanceX() == state.distance and not frame_data.getEmptyFlag()


def check_frame_conversion():
    """Convert 400 random states, check every field, and simulate each state with both engines."""
    characters = find_character("CRANE"), find_character("ZEN", FIGHTINGICE_HOME)
    game_data, java_fighters = create_game_data(characters, 400, ("a", "b"))
    converter = JavaFrameConverter(characters, java_fighters)
    simulator = Simulator(*characters, seed=0)
    state, counts = simulator.start(), Counter()
    empty_attack = read_getters(converter.convert_state(state, 1).getCharacter(True).getAttack())
    assert empty_attack["getHitDamage"] == empty_attack["getActive"] == 0
    for _ in range(400):
        state = simulator.play(state, [RANDOM], [RANDOM], frames=7)
        frame_data = converter.convert_state(state, 2)
        assert_frame_matches_state(frame_data, state, characters, empty_attack)
        counts["attacks"] += sum(fighter.attack is not None for fighter in (state.p1, state.p2))
        counts["projectiles"] += len(state.projectiles)

        # Java's simulator has CRANE's moves. With empty action lists, it reads no key history.
        empty_list = get_java_class("java.util.LinkedList")()
        java_result = game_data.getSimulator().simulate(
            frame_data, True, empty_list, empty_list, 20
        )
        expected = simulator.press(state, frames=20)
        counts["equal_simulations"] += [
            (character_data.getHp(), character_data.getX(), character_data.getY())
            for character_data in map(java_result.getCharacter, (True, False))
        ] == [(fighter.hp, fighter.x, fighter.y) for fighter in (expected.p1, expected.p2)]
    return counts


def sample_key_cycle(driver, observation):
    """Return the keys that `driver` presses for `observation`, independent of its previous keys.

    An AI that gets the same state on every frame repeats one command. The last 60 frames are
    therefore a rotation of a cycle, and the smallest rotation is a canonical form.
    """
    keys = bytes(
        driver.choose_keys(observation.frame, observation.state, True, b"", 0) for _ in range(72)
    )[-60:]
    return min(keys[offset:] + keys[:offset] for offset in range(60))


class DecisionComparer(AI):
    """Plays at random, and compares the decisions of both Machetes on every seventh frame."""

    def __init__(self):
        self.counts, self.action_rng = Counter(), random.Random(0)

    def game_start(self, game):
        jar_path = FIGHTINGICE_HOME / "data" / "ai" / "Machete.jar"
        jar_adapter = JarAdapter(jar_path, FIGHTINGICE_HOME / "data" / "aiData")
        self.drivers = [AIDriver(jar_adapter), AIDriver(Machete())]
        for driver in self.drivers:
            driver.game_start(game)

    def act(self, observation):
        if observation.state and observation.frame % 7 == 0:
            jar_keys, built_in_keys = (
                sample_key_cycle(driver, observation) for driver in self.drivers
            )
            self.counts.update(states=1, equal_decisions=int(jar_keys == built_in_keys))
        if observation.can_act:
            actions = self.simulator.actions(observation.predict())
            return self.action_rng.choice([Action.DASH, *actions])


def compare_machete_decisions():
    """Count the sampled states in which the jar Machete and `machete` choose the same keys."""
    comparer = DecisionComparer()
    settings = {"character": "ZEN", "characters": FIGHTINGICE_HOME, "timed": True, "seed": 0}
    play(comparer, "machete", rounds=1, games=2, **settings)
    return comparer.counts


print(json.dumps(globals()[sys.argv[1]]()))
