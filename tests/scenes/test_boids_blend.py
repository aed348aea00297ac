import numpy as np

from retro3d import Boids, Controls
from retro3d.scenes.boids import view
from tests.support import render


def test_birds_are_drawn_between_their_last_two_positions(monkeypatch):
    drawn = []
    monkeypatch.setattr(view, "draw_birds", lambda *arguments: drawn.append(arguments[3][0].copy()))
    boids = Boids(5)
    before = boids.distances
    boids.update(Controls(), 0.5)
    render(boids, blend=0.25)
    assert (boids.distances > before + 1).all()
    assert np.allclose(drawn[0], 0.75 * before + 0.25 * boids.distances)
