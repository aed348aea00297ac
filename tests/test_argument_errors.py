"""A slip in any public call or assignment raises TypeError or ValueError, and is named."""

import inspect
import re
from functools import partial

import numpy as np
import pytest

import retro3d as r
from retro3d.argument_errors import raise_for_bad_argument
from retro3d.bundled import ASSETS

FRAME, CAMERA = r.Framebuffer(16, 16), r.Camera(position=(0, 0, 3))
RGBA = np.zeros((2, 2, 4), np.uint8)
TRIANGLE = {"vertices": [(-1, -1, 0), (1, -1, 0), (0, 1, 0)], "faces": [(0, 1, 2)]}
MESH, TEXTURE, SPRITE = r.Mesh(**TRIANGLE), r.Texture(RGBA), r.Sprite(RGBA)
SOUND = r.Sound.tone(440, 0.01)
MAZE = r.Maze()
GRID = r.Grid(["#D#"])
IN_3D = {"frame": FRAME, "camera": CAMERA}
OPTIONS = {"light": None, "fog": None, "opacity": 1}
LOOK = {"aspect": None, "palette": None, "scale": "sharp", "supersample": 1}


class Still:
    def update(self, controls, dt):
        pass

    def draw(self, frame, blend):
        pass


def lit(**light):
    r.draw_mesh(FRAME, MESH, CAMERA, light=r.Light(**light))


#: Each call, with arguments that are right. Every parameter in turn is then given wrong values.
CALLS = {
    "Framebuffer": (r.Framebuffer, {"width": 4, "height": 4}),
    "clear": (FRAME.clear, {}),
    "save": (FRAME.save, {"path": "a.png"}),
    "Controls": (r.Controls, {}),
    "Axis": (r.Axis, {"name": "turn", "keys": ("A", "D"), "label": "turn"}),
    "Action": (r.Action, {"name": "use", "keys": ("A",), "label": "use"}),
    "look_at": (r.Camera().look_at, {"target": (1, 0, 0)}),
    "fit": (r.Camera().fit, {"bounds": [(0, 0, 0), (1, 1, 1)]}),
    "project": (CAMERA.project, {"frame": FRAME, "point": (0, 0, 0)}),
    "pixel_direction": (CAMERA.pixel_direction, {"frame": FRAME, "x": 0, "y": 0}),
    "pointer_direction": (CAMERA.pointer_direction, {"x": 0, "y": 0}),
    "Collider": (r.Collider, {"shape": MESH}),
    "ray": (r.Collider(MESH).ray, {"origin": (0, 0, 1), "direction": (0, 0, -1)}),
    "slide": (r.Collider(MESH).slide, {"position": (0, 0, 1), "radius": 1, "move": (0, 0, 1)}),
    "is_on_ground": (r.Collider(MESH).is_on_ground, {"position": (0, 0, 1), "radius": 1}),
    "about": (r.Quaternion.about, {"axis": (0, 1, 0), "degrees": 5}),
    "facing": (r.Quaternion.facing, {"forward": (0, 1, 1)}),
    "Sprite": (r.Sprite, {"rgba": RGBA}),
    "Texture": (r.Texture, {"image": RGBA}),
    "Mesh": (r.Mesh, TRIANGLE | {"uvs": np.zeros((3, 2)), "texture": TEXTURE}),
    "box": (r.Mesh.box, {}),
    "sphere": (r.Mesh.sphere, {}),
    "plane": (r.Mesh.plane, {}),
    "text_width": (r.text_width, {"text": "a"}),
    "draw_sky": (r.draw_sky, IN_3D),
    "draw_shadow": (r.draw_shadow, IN_3D | {"position": (0, 0, 0)}),
    "Model": (r.Model.load, {"path": ASSETS / "models/lighthouse.glb"}),
    "pose": (r.Model.load(ASSETS / "models/ship.glb").pose, {"clip": None, "seconds": 0.5}),
    "Sound": (r.Sound, {"source": np.zeros(9)}),
    "tone": (r.Sound.tone, {"pitch": 440, "seconds": 0.01}),
    "fill_rect": (
        r.fill_rect,
        {"frame": FRAME, "x": 0, "y": 0, "width": 2, "height": 2, "color": 0},
    ),
    "draw_line": (r.draw_line, {"frame": FRAME, "x0": 0, "y0": 0, "x1": 2, "y1": 2, "color": 0}),
    "draw_lines": (r.draw_lines, {"frame": FRAME, "segments": [(0, 0, 2, 2)], "colors": 0}),
    "draw_text": (r.draw_text, {"frame": FRAME, "x": 0, "y": 0, "text": "a"}),
    "draw_sprites": (r.draw_sprites, {"frame": FRAME, "sprite": SPRITE, "xs": [1], "ys": [1]}),
    "draw_lines_3d": (r.draw_lines_3d, IN_3D | {"segments": np.ones((1, 2, 3)), "colors": 0}),
    "draw_mesh": (r.draw_mesh, IN_3D | OPTIONS | {"mesh": MESH}),
    "draw_model": (r.draw_model, IN_3D | {"model": r.Model([MESH]), "fog": None}),
    "draw_copies": (r.draw_copies, IN_3D | OPTIONS | {"mesh": MESH, "positions": [(0, 0, 0)]}),
    "draw_billboards": (
        r.draw_billboards,
        IN_3D | OPTIONS | {"texture": TEXTURE, "positions": [(0, 0, 0)]},
    ),
    # These hold their values as they are given, so it is drawing with them that finds a slip.
    "Camera": (
        lambda **given: r.draw_mesh(FRAME, MESH, r.Camera(**given)),
        vars(r.Camera()),
    ),
    "Light": (lit, vars(r.Light((0, 0, 1)))),
    "PointLight": (
        lambda **given: lit(points=[r.PointLight(**given)]),
        vars(r.PointLight((0, 0, 1))),
    ),
    "Fog": (
        lambda **given: r.draw_mesh(FRAME, MESH, CAMERA, fog=r.Fog(**given)),
        vars(r.Fog(0, 1, 2)),
    ),
    "render": (partial(r.render, Still), {"frames": 1, "res": "8x8", **LOOK}),
    "run": (partial(r.run, Still), {"frames": 1, **LOOK}),
    "compare": (
        partial(r.compare, Still),
        {"frames": 1, "rows": None, "distance": None, **dict.fromkeys(LOOK)},
    ),
    "Mixer": (r.Mixer().play, {"sound": SOUND}),
    "loop": (r.Mixer().loop, {"sound": SOUND}),
    "change": (r.Mixer().change, {"name": "a", "value": 1}),
    "count": (r.Mixer().count, {"name": "a", "amount": 1}),
    "Grid": (r.Grid, {"rows": ["#."]}),
    "Lamp": (r.Lamp, {}),
    "draw_grid": (r.draw_grid, IN_3D | {"grid": GRID}),
    "move_door": (GRID.move_door, {"column": 1, "row": 0, "amount": 1}),
    "cell_at": (GRID.cell_at, {"point": (0, 0, 0)}),
    "light_at": (GRID.light_at, {"point": (0, 0, 0)}),
    "Maze": (r.Maze, {}),
    "place": (MAZE.place, {"x": 6.5, "y": 13.5, "angle": 0}),
    "ground_height": (r.Flight().ground_height, {"x": 0, "z": 0}),
    "Flight": (r.Flight, {}),
    "Terrain": (r.Terrain, {}),
    "draw_terrain": (r.draw_terrain, IN_3D | {"land": r.Terrain()}),
    **{name: (getattr(r.Terrain(), name), {"x": 0, "z": 0}) for name in ("height", "normal")},
    "clear_props": (r.Terrain().clear_props, {"x": 0, "z": 0, "radius": 1}),
    **{name: (getattr(r.Terrain(), name), {}) for name in ("light", "fog")},
    "Space": (r.Space, {}),
    "Radar": (r.Radar.load, {}),
    "Boids": (r.Boids, {"count": 2}),
    "Viewer": (r.Viewer, {}),
}
#: The arguments that take any text.
TEXTS = {"place", "text", "label", "name", "pressed", "held"}
#: Those that only the command passes, and those that rightly take any value.
SKIPPED = {
    "Grid": ["rows"],
    "Maze": ["source"],
    "Flight": ["source"],
    "Terrain": ["source"],
    "Space": ["source"],
    "Boids": ["seed"],
    "change": ["name"],
    "count": ["name"],
}


def faults_of(call, good, skipped):
    parameters = inspect.signature(call).parameters.values()
    named = {p.name: p.annotation for p in parameters if "VAR" not in p.kind.name}
    may_be_none = {
        name for name, kind in named.items() if "None" in str(kind) or "Optional" in str(kind)
    }
    may_be_none |= {"sun", "pad"}
    may_be_none |= {name for name, value in good.items() if value is None}
    for name in sorted({*named, *good} - {*skipped}):
        is_flag = named.get(name) is bool
        for wrong in ["off"] if is_flag else [object(), [(1, 2), None], "off", None]:
            if (wrong == "off" and name in TEXTS) or (wrong is None and name in may_be_none):
                continue
            try:
                call(**good | {name: wrong})
            except (TypeError, ValueError) as error:
                # Text may be of the right type, and then it is the text that is quoted.
                if not re.search(rf"\b{name}\b|^'?off\b", str(error)):
                    yield f"{name}={wrong!r} is not named: {error}"
            except Exception as error:
                yield f"{name}={wrong!r}: {error!r}"
            else:
                yield f"{name}={wrong!r} is accepted"


@pytest.mark.parametrize("name", CALLS)
def test_a_wrong_argument_is_named(name, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    if faults := list(faults_of(*CALLS[name], SKIPPED.get(name, ()))):
        pytest.fail("\n".join(faults))


@pytest.mark.parametrize("name", ["Maze", "Flight", "Space", "Radar", "Boids", "Viewer"])
def test_a_wrong_argument_of_a_scenes_method_is_named(name):
    scene = getattr(r, name)()
    for dt in "off", None:
        with pytest.raises(TypeError, match="dt must be a number"):
            scene.update(r.Controls(), dt)
    with pytest.raises(TypeError, match="controls must be a Controls"):
        scene.update({"turn": 1}, 0.1)
    for method in scene.draw, scene.draw_hud:
        with pytest.raises(TypeError, match="frame must be a Framebuffer"):
            method(FRAME.pixels)
    with pytest.raises(TypeError, match="did you mean title"):
        scene.titel = "a"


def test_the_table_has_every_public_name():
    others = {"DisplayError", "FileError", "Scene", "Quaternion", "Vector"}
    assert set(r.__all__) - set(CALLS) <= others


@pytest.mark.parametrize(
    ("name", "wrong", "message"),
    [
        ("draw_text", {"text": 123}, "text must be a string, not 123"),
        ("draw_text", {"outline": (1.0, 0.5, 0.0)}, "outline must be a whole number or 3 whole"),
        ("draw_mesh", {"light": (0, 0, 1)}, "light must be a Light or None"),
        ("draw_mesh", {"fog": (255, 0, 1)}, "fog must be a Fog or None"),
        ("draw_mesh", {"position": (1, 2)}, "position must be 3 numbers"),
        ("draw_mesh", {"ligth": None}, "ligth"),
        ("draw_sprites", {"sprite": TEXTURE}, "sprite must be a Sprite"),
        ("draw_sprites", {"frames": [np.inf]}, "frames must be finite"),
        ("draw_sprites", {"angles": [1, 2]}, "angles must be one number or 1"),
        ("draw_billboards", {"frames": np.array([np.nan])}, "frames must be finite"),
        ("fill_rect", {"x": 10**400}, "x must be a number"),
        ("Light", {"points": r.PointLight((0, 0, 0))}, "light.points must be a list"),
        ("Sound", {"source": "a.wav", "rate": 8000}, "rate is only for samples"),
        ("render", {"window": "640x480"}, "window must be 2 whole numbers"),
        ("render", {"res": (320, 200, 3)}, "res must be"),
        ("render", {"dither": "off"}, "dither must be True or False"),
        ("render", {"controls": lambda step: {"turn": 1}}, "controls must be or give"),
    ],
)
def test_a_likely_slip_gets_its_message(name, wrong, message):
    call, good = CALLS[name]
    with pytest.raises((TypeError, ValueError), match=message):
        call(**good | wrong)


@pytest.mark.parametrize(
    ("thing", "name"),
    [
        (MESH, "faces"),
        (MESH, "triangles"),
        (r.Model([MESH]), "triangles"),
        (TEXTURE, "bilinear"),
        (SPRITE, "size"),
        (SOUND, "volume"),
        (CAMERA, "postion"),
        (FRAME, "width"),
        (MAZE, "health"),
        (MAZE.player, "angel"),
        (r.Mixer(), "volume"),
        (r.Light(), "color"),
        (r.PointLight((0, 0, 0)), "intensity"),
        (r.Fog(0, 1, 2), "far"),
        (r.Controls(), "turn"),
        (r.Controls(), "yaw"),
    ],
)
def test_an_assignment_that_would_do_nothing_is_refused(thing, name):
    with pytest.raises(TypeError, match=rf"{type(thing).__name__}\.{name} "):
        setattr(thing, name, 1)


def test_real_attributes_and_those_of_a_subclass_can_be_assigned():
    class Shaky(r.Camera):
        pass

    plain, shaky = r.Camera(), Shaky()
    plain.fov, shaky.shake = 90, 2
    assert (plain.half_width(), shaky.shake) == (pytest.approx(1), 2)


@pytest.mark.parametrize(
    ("name", "value"),
    [("window_size", 640), ("notes", "hello"), ("bindings", None), ("finished", lambda _: False)],
)
def test_a_wrong_setting_of_a_scene_is_named(name, value):
    with pytest.raises(TypeError, match=f"Game.{name} must be"):
        r.render(type("Game", (Still, r.Scene), {name: value}))


def test_a_function_without_the_wrapper_can_blame_its_own_arguments():
    def divide(total: float, parts: int = 1):
        try:
            return total / parts
        except Exception as error:
            raise_for_bad_argument(divide, error, locals())
            raise

    with pytest.raises(TypeError, match="parts must be a whole number, not 'two'"):
        divide(1, "two")
    with pytest.raises(ZeroDivisionError):
        divide(1, 0)
