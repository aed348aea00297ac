"""A radar run that is mostly waiting is recorded and replayed in leaps."""

import json
from pathlib import Path

from retro3d import Controls, Radar
from retro3d.app.run import Run
from retro3d.replay.model import Recording


def test_a_run_with_years_of_idle_time_is_recorded_and_replayed(cli):
    Path("late.rdr").write_text("A 0 0 100 0 10 1000000000\nA 100 0 0 0 10 1000000000")
    whole = json.loads(cli("radar", "late.rdr", "--json").out)
    assert whole["crashed"] == 2
    assert json.loads(cli("radar", "late.rdr", "--json", "--record", "a.json").out) == whole
    assert json.loads(cli("radar", "--json", "--replay", "a.json").out) == whole
    assert 20 < len(json.loads(Path("a.json").read_text())["checks"]) < 300


def test_leaps_give_the_same_run_as_single_steps():
    spans = [(99, Controls()), (2, Controls(pressed={"faster"})), (9999, Controls())]
    for frames in (50, 300, None):
        replay = Recording("radar", 0, {}, spans=spans)
        stepped, hurried = Run(Radar(), frames, replay), Run(Radar(), frames, replay)
        while not stepped.is_over(watched=False):
            stepped.step(Controls())
        while not hurried.is_over(watched=False):
            hurried.fast_forward()
        assert (hurried.steps, hurried.scene.time) == (stepped.steps, stepped.scene.time)
        assert hurried.scene.fates() == stepped.scene.fates()
