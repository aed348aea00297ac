"""The launcher: the menu that `retro3d` opens with no command, drawn over a running scene."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from retro3d.app.audio import Audio
from retro3d.app.capture import CAPTURE_PREFIX
from retro3d.app.run import Run
from retro3d.app.screens.loop import (
    LoadingCancelled,
    Screen,
    compile_ahead,
    run_screen,
    run_while_loading,
)
from retro3d.app.screens.menus import cycle, effect_items, mode_item, send_to_menu, volume_item
from retro3d.app.screens.single_view import first_lines, load_run, play
from retro3d.app.video_mode import DEFAULT_SIZE, PRESETS, VideoMode, size_name
from retro3d.app.video_output import VideoOutput
from retro3d.bundled import ASSETS, MAPS
from retro3d.controls import Axis, Controls
from retro3d.errors import FileError
from retro3d.events import Event
from retro3d.formats.palette import PALETTE_NAMES
from retro3d.gfx.post.effects import EFFECTS
from retro3d.scenes.base import Scene
from retro3d.scenes.entry import SceneEntry
from retro3d.scenes.flight.options import AIRCRAFT, AIRCRAFT_NAMES
from retro3d.scenes.registry import OPENERS, SCENES, build_default, entry_for, open_file
from retro3d.sdl.window import Window
from retro3d.ui import overlay
from retro3d.ui.menu import Item, Menu, setting

_RESOLUTIONS = (None, "160x90", "320x180", "480x270", "960x540", *PRESETS, "native")
_BACKDROP = "fly"
_MAX_LISTED = 500
_MAIN_WIDTH, _FILES_WIDTH = 156, 190  # in dots
_STICK_TILT, _STEPS_BEFORE_REPEAT, _STEPS_PER_REPEAT = 0.5, 24, 6
_OPEN_HINT = "One level, a model, an elevation file or a radar script: ours or your own."
_PLACES_HINT = "Real land, which is downloaded as you fly. The command's --place goes anywhere."
_PLACES = {
    "Matterhorn": "The Alps' best known peak, above Zermatt.",
    "Grenoble": "A city between three mountain ranges.",
    "Geirangerfjord": "A Norwegian fjord under high cliffs.",
    "Grand Canyon": "A mile of red rock, down to the Colorado.",
    "Yosemite": "A granite valley in California.",
    "Denali": "North America's highest peak.",
    "Rio de Janeiro": "Granite domes between a bay and the ocean.",
    "Torres del Paine": "Towers, lakes and ice in Patagonia.",
    "Kilimanjaro": "A volcano above the savanna.",
    "Mount Everest": "The roof of the world.",
    "Mount Fuji": "Japan's great cone, and its five lakes.",
    "Milford Sound": "A fjord in New Zealand's rain forest.",
}
_PICTURE_HINTS = {effect.title: effect.help for effect in EFFECTS}
#: The options that left and right change on a scene's or a file's row, with a word for each value.
_VARIANTS: dict[str, dict[object, str]] = {
    "difficulty": {"none": "no foes", "easy": "easy", "normal": "normal", "hard": "hard"},
    "course": {False: "free", True: "race"},
    "rules": {"default": "default", "epitech": "epitech"},
}


def _visible(folder: Path) -> list[Path]:
    paths = (path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted(paths, key=lambda path: path.name.casefold())


def files_in(folder: Path) -> list[Path]:
    """Return the files that a scene can open, grouped by type so that maps precede textures."""
    paths = [path for path in _visible(folder) if path.suffix.lower() in OPENERS]
    # A PNG opens as a heightmap, which a screenshot is not.
    paths = [path for path in paths if not path.match(f"{CAPTURE_PREFIX}*.png")]
    paths.sort(key=lambda path: list(OPENERS).index(path.suffix.lower()))
    return [path for path in paths if path.is_file()][:_MAX_LISTED]


def folders_in(folder: Path) -> list[Path]:
    return [path for path in _visible(folder) if path.is_dir()][:_MAX_LISTED]


#: Compares a scene in several video modes, and returns the mode to use from then on.
Compare = Callable[[Window, Scene, VideoMode], VideoMode]


class Launcher(Screen):
    bindings = (
        Axis("forward", ("", ""), "up, down", "-lefty"),
        Axis("strafe", ("", ""), "right, left", "leftx"),
    )

    def __init__(
        self, window: Window, mode: VideoMode, compare: Compare, audio: Audio | None = None
    ) -> None:
        self._compare_scene = compare
        self._window, self.mode, self._audio = window, mode, audio or Audio(volume=0)
        self.backdrop = Run(run_while_loading(window, partial(build_default, _BACKDROP)))
        compile_ahead(window, self.backdrop.scene)
        self._video = VideoOutput(mode, window.canvas.size)
        self._compared = next(iter(SCENES))
        self._options: dict[str, dict[str, Any]] = {name: {} for name in SCENES}
        self.error = ""
        self._steps_tilted = 0
        self.menu = self._main_menu = Menu(self._main_items(), width=_MAIN_WIDTH)

    def _main_items(self) -> list[Item]:
        return [
            *map(self._scene_item, SCENES.values()),
            Item("Fly to a place...", self._list_places, hint=_PLACES_HINT),
            Item("Open a level or file...", self._list_files, hint=_OPEN_HINT),
            Item(
                "Compare",
                self._compare,
                lambda: self._compared,
                self._change_compared,
                "One scene at several resolutions.",
            ),
            Item(
                "Picture...",
                self._list_picture_settings,
                hint="Resolution, palette, scaling and more.",
            ),
            volume_item(self._audio, partial(setattr, self, "error"))._replace(
                hint="Enter or A mutes."
            ),
            Item("Quit", self._back),
        ]

    def _scene_item(self, entry: SceneEntry) -> Item:
        item = Item(entry.label, partial(self._start, entry), hint=entry.summary)
        return item if entry.name == "radar" else self._with_variants(item, entry)

    def _with_variants(self, item: Item, entry: SceneEntry) -> Item:
        """Let left and right change the scene's main option on this row, if it has one."""
        option = next((each for each in entry.options if each.name in _VARIANTS), None)
        if option is None:
            return item
        name, options = option.name, self._options[entry.name]
        words = _VARIANTS[name]
        options.setdefault(name, option.default)

        def change(by: int) -> None:
            options[name] = cycle(list(words), options[name], by)

        hint = f"{item.hint}\nLeft, Right: {name}"
        return item._replace(value=lambda: words[options[name]], change=change, hint=hint)

    def _start(self, entry: SceneEntry, **chosen: Any) -> None:
        options = {} if entry.name == "radar" else self._options[entry.name]
        self._play(partial(build_default, entry.name, **options, **chosen))

    def _list_places(self) -> None:
        flight = SCENES["fly"]
        options = self._options[flight.name]

        def change_aircraft(by: int) -> None:
            options["aircraft"] = cycle(AIRCRAFT_NAMES, options["aircraft"], by)

        options.setdefault("aircraft", AIRCRAFT.default)
        aircraft = setting("Aircraft", lambda: options["aircraft"], change_aircraft)
        items = [Item("← Back", self._back), aircraft._replace(hint=AIRCRAFT.help)]
        for place, hint in _PLACES.items():
            item = Item(place, partial(self._start, flight, place=place), hint=hint)
            items.append(self._with_variants(item, flight))
        self.menu = Menu(items, "Places", width=_MAIN_WIDTH)

    def _list_picture_settings(self) -> None:
        items = [
            Item("← Back", self._back),
            mode_item(self, "Resolution", "res", _RESOLUTIONS, size_name(DEFAULT_SIZE)),
            mode_item(self, "Palette", "palette", (None, *PALETTE_NAMES, "none"), "auto"),
            *effect_items(self),
        ]
        hinted = [item._replace(hint=_PICTURE_HINTS.get(item.label, "")) for item in items]
        self.menu = Menu(hinted, "Picture")

    def _change_compared(self, by: int) -> None:
        self._compared = cycle(list(SCENES), self._compared, by)

    def _list_files(self) -> None:
        items = [
            Item("← Back", self._back),
            Item("Other folders...", partial(self._list_folder, Path())),
        ]
        with suppress(OSError):
            items += [self._file_item(path, "./") for path in files_in(Path())]
        items += map(self._file_item, [*files_in(MAPS), *files_in(ASSETS / "models")])
        self.menu = Menu(items, "Open", width=_FILES_WIDTH)

    def _list_folder(self, folder: Path) -> None:
        try:
            folder = folder.resolve()
            folders, files = folders_in(folder), files_in(folder)
        except OSError as error:
            self.error = f"{folder}: {error.strerror}"
            return
        items = [
            Item("← Back", self._list_files, hint=f"In {folder.name or folder}"),
            Item("../", partial(self._list_folder, folder.parent)),
            *map(self._file_item, files),
            *(Item(f"{path.name}/", partial(self._list_folder, path)) for path in folders),
        ]
        self.menu = Menu(items, "Open", width=_FILES_WIDTH)

    def _file_item(self, path: Path, prefix: str = "") -> Item:
        entry = entry_for(str(path))
        item = Item(prefix + path.name, partial(self._open, str(path)), hint=entry.label)
        if entry.name == "radar" and path.parent == MAPS:  # These need the default rules.
            return item._replace(choose=partial(self._play, partial(open_file, str(path))))
        return self._with_variants(item, entry)

    def _back(self) -> None:
        self.is_done = self.menu is self._main_menu
        self.menu = self._main_menu

    def _open(self, path: str, others: tuple[str, ...] = ()) -> None:
        self._play(partial(open_file, path, others, **self._options[entry_for(path).name]))

    def _play(self, build: Callable[[], Scene]) -> None:
        try:
            run = None
            with suppress(LoadingCancelled):  # Esc goes back to the menu.
                run = load_run(self._window, build)
            if run:
                play(self._window, run, self.mode, self._audio)
        except FileError as error:
            self.error = first_lines(error)
        self._window.set_title("retro3d")

    def _compare(self) -> None:
        scene = run_while_loading(self._window, partial(build_default, self._compared))
        self.mode = self._compare_scene(self._window, scene, self.mode)
        self._window.set_title("retro3d")

    def handle(self, event: Event) -> None:
        if self.error and event.kind in ("key", "pad", "click"):
            self.error = ""
        elif event.kind == "drop":
            self._open(event.name, event.others)
        elif event[:2] in (("key", "Escape"), ("pad", "b")):
            self._back()
        else:
            send_to_menu(self.menu, event, self._video)

    def tick(self) -> None:
        self._audio.tick(is_paused=True)

    def step(self, controls: Controls) -> None:
        self.backdrop.step(Controls())
        self._follow_stick(controls.forward, controls.strafe)

    def _follow_stick(self, up: float, right: float) -> None:
        """Treat a tilted stick as an arrow key, which repeats after a while."""
        tilt, key = max((up, "Up"), (-up, "Down"), (right, "Right"), (-right, "Left"))
        steps = self._steps_tilted = self._steps_tilted + 1 if tilt > _STICK_TILT else 0
        if steps == 1 or (steps >= _STEPS_BEFORE_REPEAT and steps % _STEPS_PER_REPEAT == 0):
            self.handle(Event("key", key))

    def show(self, blend: float) -> None:
        canvas = self._window.canvas
        self._video = self._video.refitted(self.mode, canvas.size)
        self._video.draw_world(self.backdrop.scene, blend)
        self.menu.draw(self._video.frame)
        if self.error:
            overlay.draw_note(self._video.frame, f"Error\n{self.error}", 0.5, 0xFFB0A0)
        canvas.draw(self._video.finish(), self.mode.scale)
        canvas.flip()


def launch(window: Window, mode: VideoMode, compare: Compare, audio: Audio) -> None:
    launcher = Launcher(window, mode, compare, audio)
    launcher.backdrop.step(Controls(pressed=frozenset({"view"})))  # The menu would hide the plane.
    run_screen(window, launcher)
