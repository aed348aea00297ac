"""The scene of sparkle.json, which holds this file's hash. Never edit it."""

import random

import retro3d


class Sparkle(retro3d.Scene):
    x = 0.0

    def update(self, controls, dt):
        self.x += random.random()

    def draw(self, frame, blend=1.0):
        frame.pixels[0, 0] = random.randrange(256)

    def summarize_state(self):
        return {"x": self.x}
