"""A rally over the land. Play it with `retro3d run examples/drive.py`; `--seed` changes the map."""

import numpy as np

import retro3d
from retro3d import Action, Axis, Mesh, Quaternion, Sound, Vector, draw_mesh, draw_text

HOUR, GATES, GATE_RADIUS = 14, 6, 9  # Lengths are in meters.
UP, RED, GOLD, WHITE = Vector(0, 1, 0), 0xF03828, 0xFFD040, 0xFFFFFF
CAR = [  # Each part is a mesh and its offset. The nose points along -z.
    (Mesh.box((1.8, 0.5, 4), RED), (0, 0.75, 0)),  # body
    (Mesh.box((0.5, 0.5, 4.04), WHITE), (0, 0.77, 0)),  # stripe
    (Mesh.box((1.5, 0.45, 1.8), 0x406088), (0, 1.2, 0.2)),  # windows
    (Mesh.box((1.6, 0.08, 1.9), WHITE), (0, 1.46, 0.2)),  # roof
    *((Mesh.box((0.35, 0.16, 0.1), GOLD), (x, 0.8, 2)) for x in (-0.65, 0.65)),  # tail lights
    *((Mesh.box((0.4, 0.7, 0.7), 0x303038), (x, 0.35, z)) for x in (-1, 1) for z in (-1.3, 1.3)),
]
GATE = [(Mesh.box((0.7, 16, 0.7), WHITE), (x, 0, 0)) for x in (-GATE_RADIUS, GATE_RADIUS)]
GATE += [(Mesh.box((2, 2, 0.9), (RED, WHITE)[x % 4 // 2]), (x, 8, 0)) for x in range(-10, 11, 2)]
ENGINE = Sound.tone(60, 1, "saw", fade=False)


def plan_gates(land):
    """Yield each gate's position and orientation, at the end of the most level leg inland."""
    position, heading, shore = land.start, Quaternion(), land.sea_level + 3
    for turns in [range(0, 360, 10)] + [range(-120, 121, 10)] * (GATES - 1):
        legs = []
        for way in (heading * Quaternion.about(UP, turn) for turn in turns):
            spots = [(position + way.forward * along)[::2] for along in range(20, 281, 20)]
            cost = sum(1 - land.normal(x, z).y + (land.height(x, z) < shore) for x, z in spots)
            legs.append((cost, way, spots))
        _, heading, spots = min(legs)
        for x, z in spots[:10]:  # The rest only looked ahead, to avoid dead ends.
            land.clear_props(x, z, 2)
        position = Vector(x, land.height(x, z), z)
        yield position, heading


class Drive(retro3d.Scene):
    title = "Drive"
    bindings = (
        Axis("forward", ("Up", "Down"), "accelerate, brake", "righttrigger lefttrigger"),
        Axis("turn", ("Right", "Left"), "steer", "leftx"),
        Action("restart", ("R",), "restart", "y"),
    )

    def __init__(self, seed=0):
        self.land = retro3d.Terrain(seed)
        self.restart()

    def restart(self):
        self.gates = list(plan_gates(self.land))
        self.position, self.velocity = self.land.start, Vector(0, 0, 0)
        self.heading = self.tilt = self.chase = self.gates[0][1]
        self.before = self.position, self.tilt, self.chase
        self.clock = self.time = 0.0  # The race's time starts at the first touch of a pedal.

    def update(self, controls, dt):
        if "restart" in controls.pressed:
            self.restart()
        self.before = self.position, self.tilt, self.chase
        x, y, z = self.position
        ground, normal = self.land.height(x, z), self.land.normal(x, z)
        self.velocity -= UP * (20 * dt)
        if y < ground + 0.5:  # The tires grip: they steer, push, and resist skidding.
            speed = self.velocity.dot(self.tilt.forward)
            self.heading *= Quaternion.about(UP, -controls.turn * np.clip(9 * speed, -80, 80) * dt)
            drag = 2.5 if ground == self.land.sea_level or speed < 0 else 0.55
            self.velocity += self.tilt.forward * ((18 * controls.forward - drag * speed) * dt)
            self.velocity -= self.tilt.right * (self.velocity.dot(self.tilt.right) * 6 * dt)
            if not controls.forward and self.velocity.length() < 1:
                self.velocity *= UP  # The handbrake leaves only the fall.
        x, y, z = self.position + self.velocity * dt
        self.position = Vector(x, max(y, self.land.height(x, z)), z)
        if self.position.y > y:  # The ground stops whatever motion goes into it.
            self.velocity -= normal * min(self.velocity.dot(normal), 0)
        # The body eases towards the slope, and the camera towards the heading.
        slope = Quaternion.facing(normal.cross(self.heading.right), normal)
        self.tilt, self.chase = self.tilt.lerp(slope, 14 * dt), self.chase.lerp(slope, 4 * dt)
        self.clock += dt
        self.time += dt if self.gates and (self.time or controls.forward) else 0
        if self.gates and (self.gates[0][0] - self.position).length() < GATE_RADIUS:
            self.gates.pop(0)

    def draw(self, frame, blend=1.0):
        now = self.position, self.tilt, self.chase
        position, tilt, chase = (a.lerp(b, blend) for a, b in zip(self.before, now, strict=True))
        x, y, z = position + chase.rotate((0, 3.6, 9))
        y = max(y, self.land.height(x, z) + 1.5)  # The camera stays above the ground.
        camera = retro3d.Camera(75 + 0.3 * min(self.velocity.length(), 50), (x, y, z))
        camera.look_at(position + chase.up * 2.4)
        air = {"light": self.land.light(HOUR), "fog": self.land.fog(HOUR)}
        retro3d.draw_terrain(frame, self.land, camera, HOUR, self.clock)
        retro3d.draw_shadow(frame, camera, position + UP * 0.5, (1.9, 3), orientation=tilt)
        for parts, origin, turn in [(CAR, position, tilt), *((GATE, *gate) for gate in self.gates)]:
            for mesh, offset in parts:
                draw_mesh(frame, mesh, camera, origin + turn.rotate(offset), turn, **air)
        if self.gates:  # Label the next gate, unless a hill is in the way.
            top = self.gates[0][0] + UP * 10
            spot, sight = camera.project(frame, top), top - camera.position
            if spot and not self.land.ray(camera.position, sight, sight.length()):
                label, dot = f"{(top - position).length():.0f} m", frame.ui_scale
                draw_text(frame, spot[0], spot[1] - 10 * dot, label, GOLD, dot, "center")

    def draw_hud(self, frame):
        dot, speed = frame.ui_scale, f"{3.6 * self.velocity.length():.0f} km/h"
        draw_text(frame, 6 * dot, 6 * dot, f"{self.time:.1f}", GOLD, 2 * dot)
        draw_text(frame, frame.width - 6 * dot, 6 * dot, speed, WHITE, 2 * dot, "right")
        note = f"Gate {GATES - len(self.gates) + 1} of {GATES}" if self.gates else "R to go again"
        if self.gates:  # Point towards the next gate when it is not ahead.
            x, _, z = self.heading.inverse().rotate(self.gates[0][0] - self.position)
            note = note if abs(x) < -z / 2 else f"{note} >>" if x > 0 else f"<< {note}"
        draw_text(frame, frame.width / 2, frame.height - 12 * dot, note, WHITE, dot, "center")

    def play_sounds(self, mixer):
        mixer.loop(ENGINE, 0.15, pitch=1 + self.velocity.length() / 20)


if __name__ == "__main__":
    retro3d.run(Drive())
