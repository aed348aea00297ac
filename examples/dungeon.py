"""A first-person dungeon on a Grid. Play it with `retro3d run examples/dungeon.py`."""

import numpy as np

import retro3d
from retro3d import Action, Axis, Grid, Lamp, Mesh, Quaternion, Sound, Texture, Vector

# @ is the start, X the exit, $ a gem, D a door, and * and o are lamps. The lever L opens wall S.
MAP = """
    ########mmmmmmm######
    #$..####m$o...m#.X.##
    #.*.D.*.D..m..m#...##
    #...#.##m...o.L#.$.##
    #####.##mmmmmmm##S###
    ##...*...######..*..#
    ##.#.$.#.D.*.D..#.#.#
    ##*..@..*######$..*.#
    #####################
"""
Y, X = np.indices((64, 64))


def blocks(color, width, height, stain=(0, 0, 0)):
    """Paint staggered rows of beveled blocks, with a stain that creeps up from the bottom."""
    rng, x = np.random.default_rng(color), (X + Y // height * width // 2) % 64
    shade = rng.uniform(0.65, 0.95, X.shape)[Y // height, x // width] + rng.normal(0, 0.04, X.shape)
    shade[(x % width == 1) | (Y % height == 1)] *= 1.2
    shade[(x % width == 0) | (Y % height == 0)] *= 0.45
    is_stained = rng.random(X.shape)[Y // 3, X // 2] < (Y / 64) ** 3
    return np.uint8(np.clip(shade[..., None] * (color + is_stained[..., None] * stain), 0, 255))


def wall_with_lever(knob_row, knob_color):
    image = MOSSY.copy()
    image[18:46, 25:39], image[19:45, 26:38], image[21:43, 30:34] = 170, 70, 15  # rim, plate, slot
    image[min(knob_row, 32) : max(knob_row, 32), 31:33] = 230
    image[np.hypot(X - 31.5, Y - knob_row) < 3.5] = knob_color
    return Texture(image)


MOSSY, DOOR = blocks((140, 150, 150), 32, 16, (-55, -25, -75)), blocks((190, 120, 60), 8, 64)
DOOR[10:15], DOOR[49:54], DOOR[28:38, 4:7], DOOR[12::39, 4::8] = 60, 60, 60, 210  # the ironwork
BRICK, DOORS = Texture(blocks((175, 155, 135), 16, 8, (-35, -25, -30))), {"D": Texture(DOOR)}
WALLS = {"#": BRICK, "m": Texture(MOSSY), "S": Texture(MOSSY)}
WALLS |= {"L": wall_with_lever(22, (255, 50, 30)), "l": wall_with_lever(41, (60, 255, 90))}
FLOOR, CEILING = Texture(blocks((115, 115, 120), 32, 32)), Texture(blocks((85, 70, 60), 64, 16))
LAMPS = {"*": Lamp(0xFFA050, 3, flickers=True), "o": Lamp(0x4080C0, 3), "X": Lamp(0x50FFA0, 3)}
SPOT = np.maximum(1 - np.hypot(X - 32, Y - 32) / 32, 0) ** 2
GLOW = Texture(np.uint8(np.dstack([255 * SPOT] * 3)), bilinear=True)
FACETS = np.uint8([[(255, 192, 224), (255, 80, 144)] * 2, [(224, 48, 112), (144, 24, 72)] * 2])
GEM = Mesh.sphere(0.1, texture=Texture(FACETS, mipmaps=False), segments=4)
CHAIN, CHIME = Mesh.box((0.01, 0.2, 0.01), 0x403830), Sound.tone((660, 1320), 0.3, "triangle")


class Dungeon(retro3d.Scene):
    title, uses_mouse = "Dungeon", True
    bindings = (
        Axis("forward", ("W", "S"), "walk", "-lefty"),
        Axis("strafe", ("D", "A"), "step sideways", "leftx"),
        Axis("turn", ("Right", "Left"), "turn", "rightx", mouse=True),
        Axis("pitch", ("Up", "Down"), "look up and down", "-righty", mouse=True),
        Action("use", ("Space", "Mouse Left"), "pull a lever", "a"),
    )

    def __init__(self):
        self.grid = Grid(MAP, WALLS, FLOOR, CEILING, doors=DOORS, lamps=LAMPS, ambient=0x24283C)
        self.camera = retro3d.Camera(80, position=self.centers("@", 0.5)[0])
        self.heading = self.pitch = self.seconds = 0.0
        self.faces_lever = self.won = False

    def centers(self, char, height):
        return [Vector(column + 0.5, height, row + 0.5) for column, row in self.grid.find(char)]

    def update(self, controls, dt):
        grid, camera = self.grid, self.camera
        self.seconds += dt
        self.heading -= 140 * controls.turn * dt + controls.mouse_x / 7
        self.pitch = np.clip(self.pitch + 90 * controls.pitch * dt - controls.mouse_y / 7, -80, 80)
        level = Quaternion.about((0, 1, 0), self.heading)
        camera.orientation = level * Quaternion.about((1, 0, 0), self.pitch)
        move = level.forward * controls.forward + level.right * controls.strafe
        camera.position = grid.slide(camera.position, 0.25, move * 2.5 * dt / max(move.length(), 1))
        for door in self.centers("D", 0.5):
            is_near = (door - camera.position).length() < 1.6
            grid.move_door(*grid.cell_at(door), 2 * dt if is_near else -2 * dt)
        # A ray stops on a wall's face, so the wall's cell is a little beyond the hit.
        hit = grid.ray(camera.position, camera.orientation.forward, reach=1.5)
        self.faces_lever = hit and grid[grid.cell_at(hit.point - hit.normal * 0.01)] == "L"
        if self.faces_lever and "use" in controls.pressed:
            grid[grid.find("L")[0]], grid[grid.find("S")[0]] = "l", "."
        if grid[here := grid.cell_at(camera.position)] == "$":
            grid[here] = "."
        self.won |= grid[here] == "X" and not grid.find("$")

    def draw(self, frame, blend=1.0):
        grid, camera = self.grid, self.camera
        retro3d.draw_grid(frame, grid, camera, self.seconds)
        spin = Quaternion.about((0, 1, 0), 90 * self.seconds)
        for at in self.centers("$", 0.25 + 0.03 * np.sin(3 * self.seconds)):
            retro3d.draw_mesh(frame, GEM, camera, at, spin, tint=grid.light_at(at, camera))
        for char, lamp in LAMPS.items():
            retro3d.draw_copies(frame, CHAIN, camera, self.centers(char, 0.9))
            flames = self.centers(char, 0.78)
            for size, color in (0.6, lamp.color), (0.18, 0xFFFFFF):  # a halo and its core
                retro3d.draw_billboards(frame, GLOW, camera, flames, size, color, blend="add")

    def draw_hud(self, frame):
        scale, left = frame.ui_scale, len(self.grid.find("$"))
        goal = f"Gems to find: {left}" if left else "Go to the green light"
        retro3d.draw_text(frame, 6, 6, "" if self.won else goal, 0xFFD080, scale)
        note = "You have escaped!" if self.won else "Space: pull" if self.faces_lever else ""
        retro3d.draw_text(frame, frame.width / 2, frame.height / 2, note, 0xFFFFFF, scale, "center")

    def play_sounds(self, mixer):
        if mixer.change("progress", len(self.grid.find("l")) - len(self.grid.find("$")) + self.won):
            mixer.play(CHIME)


if __name__ == "__main__":
    retro3d.run(Dungeon, "426x240")
