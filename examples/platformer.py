"""A 3D platformer. Play it with `retro3d run examples/platformer.py`, and reach the flag."""

from pathlib import Path

import numpy as np

import retro3d
from retro3d import Action, Axis, Collider, Mesh, Quaternion, Sound, Vector

UP, RADIUS, RUN_SPEED, JUMP_SPEED, GRAVITY = Vector(0, 1, 0), 0.45, 7, 12, 30
GRACE = 0.12  # A jump works this many seconds after leaving a ledge, or before landing.
SUN, FOG = (-1, 1.6, 1.2), retro3d.Fog(0xA8D8FF, 18, 80)
AIR = {"light": retro3d.Light(SUN, 0x8C7C58, 0x909CB4), "fog": FOG}
FOX, CLOUD = retro3d.Model.load(Path(__file__).with_name("fox.glb")), Mesh.sphere(segments=12)
HOP, CHIME = Sound.tone((300, 700), 0.15, "triangle"), Sound.tone((990, 1480), 0.2, "triangle")
COIN, GLOW = Mesh.sphere(0.4, 0xFFD020), retro3d.Light(SUN, ambient=0xE0B080)
CLOUDS = np.random.default_rng(1).uniform((-70, -14, -90), (70, -9, 0), (150, 3))
CHECKS = retro3d.Texture(np.kron(np.eye(2) * 25 + 230, np.ones((3, 16, 16))).T.astype(np.uint8))

# Each island has a width, and is listed by the middle of its lawn. A piece is a placed mesh.
ISLANDS = {(0, 0, 0): 7, (2, 0.5, -7.5): 4, (-3, 1, -13): 5, (-3, 3, -25): 5}
ISLANDS |= {(4, 3.5, -27): 3, (8, 4.5, -32): 3, (3, 5.5, -39): 6}
*COINS, GOAL = [UP + top for top in ISLANDS][1:]
POLE, FLAG = Mesh.box((0.1, 4, 0.1)), Mesh.box((1.2, 0.8, 0.05), 0xFF4050)
RAMP, TILT = Mesh.box((2.4, 0.2, 7.3), 0xF0C080, CHECKS, tile=2.4), Quaternion.about((1, 0, 0), 16)
PIECES = [(RAMP, (-3, 1.9, -19), TILT), (POLE, GOAL), (FLAG, GOAL + Vector(0.6, 1.5, 0))]
for top, width in ISLANDS.items():
    PIECES.append((Mesh.box((width, 0.4, width), 0x88E060, CHECKS, tile=2), top - UP * 0.2))
    for depth, side in (0.9, 0.92 * width), (1.9, 0.66 * width), (2.9, 0.3 * width):
        PIECES.append((Mesh.box((side, 1, side), 0xD08858, CHECKS, tile=1), top - UP * depth))
LEVEL = Collider([Collider(*piece) for piece in PIECES])


class Platformer(retro3d.Scene):
    title = "Fox Hop"
    bindings = (
        Axis("forward", ("W", "S"), "run", pad="-lefty"),
        Axis("strafe", ("D", "A"), "run sideways", pad="leftx"),
        Action("jump", ("Space",), "jump; hold to go higher", pad="a"),
    )

    def __init__(self):
        self.position = self.before = self.checkpoint = self.focus = self.focus_before = UP * RADIUS
        self.velocity, self.facing = Vector(0, 0, 0), Quaternion.about(UP, 20)
        self.coins, self.sounds, self.finish_time = list(COINS), [], None
        self.time = self.airborne = self.coyote_time = self.jump_buffer = 0.0

    def update(self, controls, dt):
        self.before, self.focus_before, self.sounds = self.position, self.focus, []
        self.time += dt
        self.move(controls, dt)
        if self.position.y < -8:  # The fox has fallen, and drops in where it last took a coin.
            self.position = self.before = self.focus = self.focus_before = self.checkpoint + UP * 2
            self.velocity = Vector(0, 0, 0)
        for coin in [coin for coin in self.coins if (coin - self.position).length() < 1.1]:
            self.coins.remove(coin)
            self.sounds.append(CHIME)
            self.checkpoint = coin
        if not self.finish_time and (GOAL - self.position).length() < 1.3:
            self.finish_time = self.time
        self.focus += (self.position - self.focus) * (6, 3, 6) * dt  # The camera trails behind.

    def move(self, controls, dt):
        """Run and jump. To the level, the fox is a ball around its hips."""
        wanted, rise = Vector(controls.strafe, 0, -controls.forward), self.velocity.y
        if wanted.length():  # A glTF model looks along +Z, but `facing` aims -Z.
            self.facing = self.facing.lerp(Quaternion.facing(-wanted), 14 * dt)
        run = self.velocity.lerp(wanted * RUN_SPEED / max(wanted.length(), 1), 12 * dt)
        on_ground = rise <= 0 and LEVEL.is_on_ground(self.position, RADIUS)
        self.airborne = min(max(self.airborne + (-10 if on_ground else 10) * dt, 0), 1)
        self.coyote_time = GRACE if on_ground else self.coyote_time - dt
        self.jump_buffer = GRACE if "jump" in controls.pressed else self.jump_buffer - dt
        if self.coyote_time > 0 and self.jump_buffer > 0:
            rise, self.coyote_time, self.jump_buffer = JUMP_SPEED, 0, 0
            self.sounds.append(HOP)
        elif on_ground:
            rise = -2.5  # Pressing down keeps the feet on a slope.
        else:  # Gravity is stronger once the key is let go, so a tap makes a short hop.
            rise -= GRAVITY * dt * (1 if "jump" in controls.held else 2)
        self.velocity = Vector(run.x, rise, run.z)
        self.position = LEVEL.slide(self.position, RADIUS, self.velocity * dt)

    def draw(self, frame, blend=1.0):
        position = self.before.lerp(self.position, blend)
        focus = self.focus_before.lerp(self.focus, blend)
        camera = retro3d.Camera(75, focus + Vector(0, 3, 6.5), Quaternion.about((1, 0, 0), -15))
        frame.clear()
        retro3d.draw_sky(frame, camera, SUN, zenith=0x2878E8, fog=FOG)
        retro3d.draw_copies(frame, CLOUD, camera, CLOUDS, scales=[(9, 2.5, 6)], fog=FOG)
        for mesh, *placement in PIECES:
            retro3d.draw_mesh(frame, mesh, camera, *placement, **AIR)
        for center in position, *self.coins:  # Shadows fall on what has been drawn so far.
            retro3d.draw_shadow(frame, camera, center, RADIUS, fog=FOG)
        spin, feet = Quaternion.about(UP, 160 * self.time), position - UP * RADIUS
        retro3d.draw_copies(frame, COIN, camera, self.coins, spin, scales=[(1, 1, 0.2)], light=GLOW)
        retro3d.draw_model(frame, self.posed_fox(), camera, feet, self.facing, **AIR)

    def posed_fox(self):
        """Blend from idle to running by speed, and from either to the jump while in the air."""
        speed = min((self.velocity * (1, 0, 1)).length() / RUN_SPEED, 1)
        if not self.airborne:
            return FOX.pose("idle", self.time, blend=("run", self.time, speed))
        arc = min(max(0.5 - self.velocity.y / JUMP_SPEED / 2, 0), 1)  # It is 0.5 at the top.
        clip = "run" if speed > 0.5 else "idle"
        return FOX.pose(clip, self.time, blend=("jump", arc, self.airborne))

    def draw_hud(self, frame):
        dot, score = frame.ui_scale, f"Coins {len(COINS) - len(self.coins)}/{len(COINS)}"
        retro3d.draw_text(frame, 6 * dot, 6 * dot, score, 0xFFD020, dot)
        note = "WASD runs, Space jumps" if self.time < 4 else ""
        note = f"You made it in {self.finish_time:.1f} s!" if self.finish_time else note
        retro3d.draw_text(frame, frame.width / 2, frame.height * 0.9, note, 0xFFFFFF, dot, "center")

    def play_sounds(self, mixer):
        for sound in self.sounds:
            mixer.play(sound)


if __name__ == "__main__":
    retro3d.run(Platformer)
