"""All the checks of a program's window, in the order in which they build on each other."""

from collections.abc import Collection, Iterator

from retro3d.grader.checklist import Item, Result, Status, not_checked
from retro3d.grader.dialect import Dialect
from retro3d.grader.program import Program
from retro3d.grader.window.collisions import check_collisions
from retro3d.grader.window.display import why_no_display
from retro3d.grader.window.ending import check_ending
from retro3d.grader.window.game import Launcher, Stopped
from retro3d.grader.window.movement import QWERTY, check_keys
from retro3d.grader.window.texture_sizes import check_texture_sizes
from retro3d.grader.window.views import Unsure, check_views, find_room

#: The name of the case that checks each item.
CASE_OF = {
    Item.WALLS: "window-picture",
    Item.COLORS: "window-picture",
    Item.TEXTURE_SIZES: "window-texture-sizes",
    Item.TURNING: "window-keys",
    Item.WALKING: "window-keys",
    Item.COLLISIONS: "window-collisions",
    Item.ESCAPE: "window-escape",
    Item.CLOSE_BUTTON: "window-close-button",
}
CASES = tuple(dict.fromkeys(CASE_OF.values()))
_NEED_THE_ROOM = Item.WALLS, Item.COLORS, Item.TEXTURE_SIZES, Item.TURNING, Item.WALKING


def check_window(
    program: Program, dialect: Dialect, only: Collection[str] = ()
) -> Iterator[Result]:
    """Yield at least one result for each item. `only` names the cases to run, if not all."""
    items = [item for item, case in CASE_OF.items() if case in only or not only]
    if reason := why_no_display():
        yield from not_checked(items, reason)
    elif items:
        for result in _check(Launcher(program, dialect), items):
            if result.item in items:
                yield result._replace(cases=(CASE_OF[result.item],))


def _check(launcher: Launcher, items: list[Item]) -> Iterator[Result]:
    layout, may_be_menu = QWERTY, False
    try:
        if not launcher.dialect.is_lettered:
            raise Unsure("It accepts only its own textures, and not the lettered ones.")
        north = find_room(launcher)
    except Stopped as stop:
        yield stop.result(Item.WALLS, "When it started in the lettered room")
        yield from not_checked(_NEED_THE_ROOM[1:], "It does not draw the lettered room.")
    except Unsure as doubt:
        may_be_menu = True
        yield Result(Item.WALLS, Status.NOT_CHECKED, str(doubt), doubt.pictures)
        yield from not_checked(_NEED_THE_ROOM[1:], str(doubt))
    else:
        if Item.TEXTURE_SIZES in items:
            yield check_texture_sizes(launcher, north.screenshot)
        if {Item.WALLS, Item.WALKING, Item.COLLISIONS}.intersection(items):
            views, results = check_views(launcher, north)
            yield from results
        if {Item.WALKING, Item.COLLISIONS}.intersection(items):
            layout, results = check_keys(launcher, views)
            yield from results
    escape = check_ending(launcher, Item.ESCAPE, may_be_menu)
    yield escape
    if Item.CLOSE_BUTTON in items:
        yield check_ending(launcher, Item.CLOSE_BUTTON)
    if Item.COLLISIONS in items:
        yield from check_collisions(launcher, layout, escape_works=escape.status >= Status.NOTE)
