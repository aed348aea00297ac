"""The rules of a fight, as a player meets them."""

import copy
import heapq
import itertools
import math
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retro3d import Controls, Maze, limits
from retro3d.gfx.raycast.cells import RING
from retro3d.scenes.maze.combat import arena, weapons
from retro3d.scenes.maze.combat.movement import UNREACHED
from retro3d.scenes.maze.happenings import NAMES
from retro3d.scenes.maze.view.sprites import dynamic_lights
from tests.bot import bolts_in_view
from tests.scenes.fight_support import CELLS, fight_in, heard, open_field, until
from tests.support import hold, press, write_cub


def enemy(maze, number=0):
    return maze.level.fight.actors[number]


@pytest.mark.parametrize("enemy_type", ["guard", "hound", "mage", "boss"])
def test_each_enemy_notices_warns_and_then_kills_one_who_stands_still(enemy_type):
    maze = fight_in("E0000Z", extra=f"CELL Z enemy {enemy_type}")
    assert (maze.health, maze.kills, maze.lost) == (100, 0, False)
    names = heard(maze, 40)
    assert names[:3] == [f"{enemy_type}-{deed}" for deed in ("alert", "warn", "strike")]
    assert (maze.health, maze.lost, names.count("death")) == (0, True, 1)
    assert set(names) <= set(NAMES)


@pytest.mark.parametrize(("enemy_type", "shots"), [("guard", 3), ("hound", 2), ("mage", 4)])
def test_the_pistol_kills_in_so_many_shots(enemy_type, shots):
    maze = fight_in("E0000Z", extra=f"CELL Z enemy {enemy_type}")
    until(maze, f"{enemy_type}-death", held={"fire"})
    assert (maze.kills, maze.level.fight.arsenal.ammo[weapons.PISTOL]) == (1, 24 - shots)


@pytest.mark.parametrize(("inside", "angle"), [("E0D0g", 0), ("E00g", 180)])
def test_a_shot_needs_aim_and_a_clear_line(inside, angle):
    maze = fight_in(inside)
    maze.player.angle = angle
    assert {"pistol", "impact"} <= set(heard(maze, 0.2, held={"fire"}))
    assert enemy(maze).health == 30


def test_a_shot_hits_only_the_nearest_and_cancels_its_warning():
    maze = fight_in("gE00g00m")
    until(maze, "guard-warn")
    hold(maze, 0.05, held={"fire"})
    assert maze.level.fight.actors["health"].tolist() == [30, 18, 45]
    assert enemy(maze, 1).state == arena.FLINCHING


def test_a_tap_too_short_for_a_step_still_fires():
    maze = fight_in("E00g")
    press(maze, "fire")
    assert heard(maze, 1).count("pistol") == 1


@pytest.mark.parametrize(("held", "health"), [((), 90), (("run",), 100)])
def test_only_running_sideways_dodges_a_guard(held, health):
    maze = open_field(21, {(3, 8): "E", (12, 8): "g"})
    until(maze, "guard-warn")
    until(maze, "guard-strike", strafe=1, held=held)
    assert maze.health == health


@pytest.mark.parametrize(("strafe", "health"), [(0, 82), (0.3, 100)])
def test_a_bolt_takes_time_and_can_be_stepped_aside_from(strafe, health):
    maze = open_field(21, {(3, 8): "E", (12, 8): "m"})
    until(maze, "mage-strike")
    assert len(bolts_in_view(maze.level)) == 1
    assert hold(maze, 0.9, strafe=strafe).health == 100
    assert hold(maze, 1.2, strafe=strafe).health == health


def test_cover_taken_during_a_warning_stops_the_shot():
    maze = until(fight_in("E000g", "01111"), "guard-warn")
    assert until(maze, "guard-strike", strafe=1).health == 100


def test_backing_away_from_a_warning_escapes_a_bite():
    maze = fight_in("0000E00h")
    until(maze, "hound-warn")
    until(maze, "hound-strike", forward=-1)
    assert maze.health == 100


def test_enemies_pace_near_their_post_and_open_no_door():
    maze = fight_in("E0D00000g000000")
    places = [enemy(hold(maze, 0.5, rate=30)).x for _ in range(60)]
    assert (min(places), max(places)) == pytest.approx((6.5, 12.5), abs=0.1)
    assert (enemy(maze).state, maze.level.board.slides.sum()) == (arena.PATROLLING, 0)


def test_the_blade_is_silent_and_fells_one_that_looks_away():
    maze = fight_in("E0g0Dg")
    enemy(maze).facing_x, enemy(maze).timer = 1, 9
    press(maze, "blade")
    names = heard(maze, 0.3, forward=1) + heard(maze, 0.1, held={"fire"})
    assert names == ["blade", "hit", "guard-death"]


@pytest.mark.parametrize(
    ("inside", "comes"),
    [("E00D0D0h", True), ("E00L00h", False), ("E00s00h", False), ("E00DDDD0h", False)],
)
def test_a_shot_is_heard_through_a_few_doors_and_the_enemy_opens_them(inside, comes):
    maze = fight_in(inside)
    assert heard(maze, 1) == []
    press(maze, "fire")
    assert ("hurt" in heard(maze, 6)) == comes


def test_an_unlocked_door_lets_enemies_through_after_it_has_shut():
    maze = hold(fight_in("EkL00D00h"), 0.5, forward=1)
    press(maze, "use")
    until(maze, "door-close")
    press(maze, "fire")
    until(maze, "hurt")


def test_a_pack_finds_its_way_round_walls_and_each_other():
    maze = fight_in("00000000", "00E00000", "00000000", "111111D1", "hhh00000", "hhh00000")
    maze.level.fight.player.health = 9999
    maze.level.fight.actors["state"] = arena.CHASING
    hounds = hold(maze, 12, rate=30).level.fight.actors
    places = hounds["x"] + 1j * hounds["y"]
    assert np.abs(places - complex(maze.player.x, maze.player.y)).max() < 1.7
    assert min(abs(a - b) for a, b in itertools.combinations(places, 2)) > 0.45


def test_a_body_blocks_the_way_until_it_is_dead():
    maze = fight_in("E0h000")
    assert hold(maze, 1.5, forward=1).player.x == pytest.approx(enemy(maze).x - 0.5, abs=0.02)
    until(maze, "hound-death", held={"fire"})
    assert hold(maze, 2, forward=1).player.x > 6.5


def test_barrels_set_each_other_off_and_walls_stop_the_blast():
    maze = fight_in("E0000b0bg", "111111111", "00000g000")
    enemy(maze, 2).timer = 9
    press(maze, "fire")
    assert heard(maze, 0.4).count("explosion") == 2
    assert (maze.kills, maze.health, enemy(maze, 3).health) == (1, 100, 30)
    assert hold(maze, 3, forward=1).player.x > 9


def test_a_rocket_flies_lights_its_way_and_hurts_one_who_is_too_near():
    maze = hold(hold(fight_in("Er0000000", "111111111", "g00000000"), 0.3, forward=1), 0.3)
    hold(hold(maze, 0.02, held={"fire"}), 0.5)
    ((x, y, _, _),) = dynamic_lights(maze.level.fight) - (RING, RING, 0, 0)
    assert (x - maze.player.x, y) == pytest.approx((4.65, 1.5), abs=0.1)
    until(maze, "explosion")
    assert hold(maze, 0.5, turn=1).health == 100
    until(maze, "explosion", held={"fire"})
    assert 50 < maze.health < 65


def test_supplies_wait_until_they_are_needed():
    maze = hold(fight_in("E+a0", "1111", "g000"), 1, forward=1)
    assert [maze.level.kind_at(x, 1).name for x in (2, 3)] == ["health", "floor"]
    maze.level.fight.player.health = 60
    assert hold(maze, 1, forward=-1).health == 85
    assert maze.level.fight.arsenal.ammo == {weapons.PISTOL: 34}


def test_an_empty_pistol_gives_way_to_the_blade_until_a_guard_drops_bullets():
    maze = fight_in("E00g")
    arsenal = maze.level.fight.arsenal
    arsenal.ammo[weapons.PISTOL] = 3
    hold(maze, 2, held={"fire"})
    assert (maze.kills, arsenal.weapon) == (1, weapons.BLADE)
    hold(maze, 1, forward=1)
    assert (arsenal.ammo, arsenal.weapon) == ({weapons.PISTOL: 4}, weapons.PISTOL)


def test_a_map_with_a_gun_starts_with_the_blade_and_weapons_go_round():
    maze = fight_in("Epr", "111", "g00")
    arsenal = maze.level.fight.arsenal
    press(maze, "pistol")
    assert (arsenal.weapon, maze.happenings[0].name) == (weapons.BLADE, "empty")
    hold(maze, 1, forward=1)
    chosen = []
    for action in "next weapon", "next weapon", "launcher", "previous weapon":
        press(maze, action)
        chosen.append(arsenal.weapon)
    assert chosen == [weapons.BLADE, weapons.PISTOL, weapons.LAUNCHER, weapons.PISTOL]


def test_death_restarts_the_level_with_what_was_brought_into_it():
    first = write_cub("111111\n1ErX11\n1111g1\n111111", CELLS, name="first.cub")
    maze = hold(Maze(first, write_cub("111111\n1E$0g1\n111111", CELLS)), 1, forward=1)
    press(maze, "use")
    until(hold(maze, 0.3, forward=1), "death")
    pose = maze.player.pose
    press(maze, "fire")  # too soon
    assert (hold(maze, 2, forward=1, turn=1).player.pose, maze.lost) == (pose, True)
    press(maze, "fire")
    assert (maze.lost, maze.health, maze.score, maze.player.x) == (False, 100, 0, 1.5)
    assert (len(maze.results), maze.level.fight.arsenal.ammo[weapons.LAUNCHER]) == (1, 4)
    assert maze.has_progress


def test_the_exit_is_sealed_while_the_boss_lives_and_bullets_do_not_stagger_it():
    maze = hold(fight_in("EX000B"), 0.5, forward=1, held={"fire"})
    assert not maze.won
    assert (enemy(maze).health, enemy(maze).state) == (1276, arena.WARNING)
    enemy(maze).health = 1
    until(hold(maze, 0.1, forward=-1), "exit", held={"fire"})
    assert maze.results[0][4:6] == (1, 1)


def test_rockets_do_not_keep_the_boss_from_striking():
    maze = hold(fight_in("Er00000000B"), 0.3, forward=1)
    maze.level.fight.arsenal.ammo[weapons.LAUNCHER] = 20
    until(maze, "boss-pain", held={"fire"})
    assert enemy(maze).state == arena.FLINCHING
    assert "boss-strike" in heard(maze, 2, held={"fire"})


@pytest.mark.parametrize("difficulty", ["none", "normal"])
def test_a_secret_wall_gives_no_hint_and_stays_open(difficulty):
    maze = hold(fight_in("E0s0", "1111", "g000", difficulty=difficulty), 1, forward=1)
    assert (maze.player.x < 3, maze.level.door_ahead(), maze.has_progress) == (True, None, False)
    for _ in range(2):
        press(maze, "use")
    assert hold(hold(maze, 9, rate=5), 1, forward=1).player.x > 4
    assert (maze.level.secrets, maze.has_progress) == (1, True)


def test_difficulty_runs_from_no_enemies_to_hard():
    names = "none", "easy", "normal", "hard"
    none, easy, normal, hard = (hold(fight_in("E00g", difficulty=n), 6).health for n in names)
    assert 100 == none > easy > normal > hard
    with pytest.raises(ValueError, match="difficulty"):
        fight_in("E", difficulty="nightmare")


def test_a_blow_closes_the_map():
    maze = fight_in("E00g")
    press(maze, "map")
    assert until(maze, "guard-warn").level.shows_map
    assert not until(maze, "hurt").level.shows_map


def test_past_the_limit_the_nearest_are_kept_with_a_warning(monkeypatch):
    monkeypatch.setattr(limits, "ENEMIES", 2)
    maze = fight_in("g00hE0m00g")
    assert maze.level.fight.actors["x"].tolist() == [4.5, 7.5]
    assert "only the 2 enemies" in maze.warnings[-1]


def naive_steps(rows, start):
    """Dijkstra's search, in which a door costs five."""
    steps, heap = {}, [(0, start)]
    while heap:
        cost, (x, y) = heapq.heappop(heap)
        if steps.setdefault((x, y), cost) == cost:
            for i, j in (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1):
                if rows[j][i] not in "1b" and (i, j) not in steps:
                    heapq.heappush(heap, (cost + (5 if rows[j][i] == "D" else 1), (i, j)))
    return steps


ROWS = st.lists(st.text("000001Db", min_size=7, max_size=7), min_size=5, max_size=5)


@settings(max_examples=25)
@given(ROWS)
def test_the_distance_field_is_that_of_a_plain_search(rows):
    rows = ["E00000g", *rows]
    maze = hold(fight_in(*rows), 1 / 60)
    expected = np.full((arena.FIELD_SIDE, arena.FIELD_SIDE), UNREACHED)
    walled = ["1" * 9, *(f"1{row}1" for row in rows), "1" * 9]
    for (x, y), steps in naive_steps(walled, (1, 1)).items():
        expected[y - 1 + arena.FIELD_RADIUS, x - 1 + arena.FIELD_RADIUS] = steps
    assert np.array_equal(maze.level.fight._fields["steps"][0], expected.ravel())


@settings(max_examples=15)
@given(ROWS, st.lists(st.tuples(*[st.floats(-1, 1)] * 3, st.booleans()), min_size=8, max_size=8))
def test_nobody_ends_up_in_a_wall(rows, moves):
    maze = fight_in("Er000hg", *rows, "hhmgBhh")
    fight = maze.level.fight
    fight.player.health = 9999
    fight.actors["state"][fight.actors["is_barrel"] == 0] = arena.CHASING
    for forward, strafe, turn, fires in moves:
        maze.update(Controls(forward, strafe, turn=turn, held={"fire"} if fires else ()), 0.6)
        for body in [*fight.actors[fight.actors["is_barrel"] == 0], fight.player]:
            for dx, dy in (0.2, 0), (-0.2, 0), (0, 0.2), (0, -0.2):
                assert maze.level.kind_at(int(body.x + dx), int(body.y + dy)).name != "wall"


def test_enemies_far_beyond_the_field_still_come():
    maze = open_field(120, {(2, 2): "E", (110, 100): "h"})
    enemy(maze).state = arena.CHASING
    before = math.hypot(enemy(maze).x, enemy(maze).y)
    hold(maze, 2, rate=30)
    assert math.hypot(enemy(maze).x, enemy(maze).y) == pytest.approx(before - 7.2, abs=0.1)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda maze: pickle.loads(pickle.dumps(maze))])
def test_a_copy_fights_its_own_fight_the_same_way(clone):
    maze = hold(fight_in("E000b0m", "00000gh"), 1.5)
    twin, state = clone(maze), maze.summarize_state()
    hold(twin, 3, turn=0.05, held={"fire"})
    assert maze.summarize_state() == state
    assert hold(maze, 3, turn=0.05, held={"fire"}).summarize_state() == twin.summarize_state()


def test_a_recorded_fight_replays_at_its_own_difficulty_only(cli):
    fight_in("E000b0m", "00000gh")
    words = "play", "--replay", "run.json", "--res", "32x20", "--save", "a.png"
    options = "--difficulty", "hard", "--headless", "--frames", 400, "--record", "run.json"
    assert cli("play", "map.cub", *options).code == 0
    assert '"health":100' in (text := Path("run.json").read_text()) and '"health":0' in text
    assert (cli(*words).code, cli(*words, "--difficulty", "easy").code) == (0, 2)
