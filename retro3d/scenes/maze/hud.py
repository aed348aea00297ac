"""The maze's status line, hints and end screens."""

from collections.abc import Iterable, Iterator

from retro3d.formats.cub import cells
from retro3d.gfx.color import BLACK, WHITE
from retro3d.gfx.draw2d.text import LINE_HEIGHT, wrap
from retro3d.gfx.framebuffer import Framebuffer
from retro3d.scenes.maze.automap import minimap_box
from retro3d.scenes.maze.level import POINTS_PER_PICKUP, Level, Result
from retro3d.ui.layers import Layers, bottom_rows, top_rows
from retro3d.ui.layout import (
    BOTTOM,
    CENTER,
    LEFT,
    MARGIN,
    MIDDLE,
    TOP,
    Label,
    anchor,
    dots_across,
    draw_labels,
    shade,
)

_GOLD, _PINK, _GRAY = 0xFFE070, 0xFF9080, 0x9098A8
_STATUS_DOTS = 15  # from the edge, that the status line takes
_NOTICE_TOP, _NOTICE_FOOT, _NARROWEST_NOTICE = 27, -22, 120  # dots
_RESULT_LINE, _RESULT_COLUMN = LINE_HEIGHT + 2, 54


def clock(seconds: float) -> str:
    return f"{int(seconds // 60)}:{int(seconds % 60):02}"


def draw_status(frame: Framebuffer, layers: Layers, level: Level, score: int) -> None:
    labels = []
    if level.totals[cells.EXIT]:
        labels.append((clock(level.seconds), WHITE))
    if level.keys:
        labels.append((f"Keys {level.keys}", 0xFFB0E8))
    if total := level.totals[cells.PICKUP]:
        labels.append((f"Treasure {level.pickups}/{total}", _GOLD))
    if level.fight:  # whose gauges and weapon take the frame's foot
        labels.append((f"Kills {level.fight.kills}/{level.fight.enemy_count}", _PINK))
        layers.draw(frame, top_rows(frame, _STATUS_DOTS), _paint_at_top, tuple(labels))
    else:
        labels += [(f"Score {score}", WHITE)] if total else []
        layers.draw(frame, bottom_rows(frame, _STATUS_DOTS), draw_labels, tuple(labels))
    if notice := level.notice if level.seconds < level.notice_until else _use_hint(level):
        _draw_notice(frame, notice, bool(level.fight))


def _paint_at_top(frame: Framebuffer, labels: Iterable[Label]) -> None:
    anchor(frame, LEFT, TOP).row(MARGIN, MARGIN, labels, minimap_box(frame).x)


def _draw_notice(frame: Framebuffer, notice: str, is_armed: bool) -> None:
    """At the foot, or in a fight at the top, clear of the weapon, the enemies and the minimap."""
    width = dots_across(frame) - 2 * MARGIN
    if is_armed:
        minimap, top = minimap_box(frame), _NOTICE_TOP
        beside_minimap = (2 * minimap.x - frame.width) // frame.ui_scale - MARGIN
        if beside_minimap >= _NARROWEST_NOTICE:
            width = min(beside_minimap, width)
        else:
            top = max(top, (minimap.y + minimap.height) // frame.ui_scale + MARGIN)
        anchor(frame, CENTER, TOP).text(0, top, wrap(notice, width))
    else:
        notice = wrap(notice, width)
        top = _NOTICE_FOOT - LINE_HEIGHT * (notice.count("\n") + 1)
        anchor(frame, CENTER, BOTTOM).text(0, top, notice)


def _use_hint(level: Level) -> str:
    cell = level.cell_ahead()
    if cell is None:
        return ""
    kind = level.kind_at(*cell)
    if kind == cells.BARREL:
        return "E: dismantle"
    if kind == cells.LOCKED:
        return "E: unlock" if level.keys else "Locked"
    return (
        "E: open" if kind.shape == cells.Shape.PANEL and not level.doors.is_opening(*cell) else ""
    )


def draw_results(frame: Framebuffer, results: list[Result], is_last: bool) -> None:
    shade(frame, BLACK, 0.85)
    shown, line = results[-7:], _RESULT_LINE
    page = anchor(frame, CENTER, MIDDLE).moved(0, -(len(shown) + 7) * line // 2)
    title = "You escaped!" if is_last else "Level complete"
    page.text(0, 0, title, _GOLD, size=2 if frame.width >= 200 else 1)

    names = ["", *(result.name[: _RESULT_COLUMN // 6] for result in shown)]
    columns = [names, *_tallies(shown)][: max(dots_across(frame) // _RESULT_COLUMN, 2)]
    for number, (heading, *rows) in enumerate(columns):
        x = (2 * number + 1 - len(columns)) * _RESULT_COLUMN // 2
        page.stack(x, 2 * line, [(heading, _GRAY), *((row, WHITE) for row in rows)], line)

    score = POINTS_PER_PICKUP * sum(result.pickups for result in results)
    total = f"Time {clock(sum(result.seconds for result in results))}   Score {score}"
    prompt = "E: play again" if is_last else "E: next level"
    page.stack(0, (len(shown) + 4) * line, [(total, _GOLD), (prompt, WHITE)], line)


def _tallies(results: list[Result]) -> Iterator[list[str]]:
    """A heading and its rows, for each thing that some level has."""
    yield ["Time", *(clock(result.seconds) for result in results)]
    for heading, counts in (
        ("Treasure", [(result.pickups, result.pickups_in_all) for result in results]),
        ("Kills", [(result.kills, result.enemies) for result in results]),
        ("Secrets", [(result.secrets, result.secrets_in_all) for result in results]),
    ):
        if any(total for _, total in counts):
            yield [heading, *(f"{count}/{total}" for count, total in counts)]
