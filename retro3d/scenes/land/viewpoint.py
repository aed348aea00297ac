"""Find where real land is worth seeing, and choose a flight's first view of it."""

import math

import numpy as np
from numpy.typing import NDArray

from retro3d.scenes.land.fields import Floats, Land, Start

Positions = NDArray[np.complex128]  # x + z * 1j, so that multiplying rotates

#: On endless land, a flight stays within these meters of the place that the user asked for.
PLACE_RADIUS = 6000.0
_SURVEY_SIDE, _SIGHTS, _SIGHT_RADIUS = 64, 10, 1500.0
_BEARINGS = np.radians(np.arange(0, 360, 15.0))[:, None]
_ASIDE = np.radians([-13.0, 13.0])  # The track passes the sight, which stays well in view.
_CLEAR_TRACK, _STEP, _HEADROOM = 24_000.0, 40.0, 130.0  # meters
_PLACE_TRACK = 9000.0  # meters; a longer one would keep a flight far above a town in a valley
_COARSE = 250.0  # meters; this much detail needs few tiles
_FAN = np.exp(1j * np.radians(np.linspace(-32, 32, 9)))  # the directions that a view is judged in
_LOWEST_SEEN = -0.45  # the slope of the frame's bottom edge
_STEEPEST_LOOK, _HIDDEN_PLACE = 0.25, 0.1  # a slope, and the worth of a view that misses the place
_FINALISTS = 8
_PEAK_BONUS, _AHEAD = 0.25, np.radians(18)  # for having the highest peak ahead, as a fraction
_AFTERNOON = np.radians(70)  # a heading with the sun behind it
_SUNLIT_BONUS = 0.1  # the bonus for that heading, as a fraction


def surface_at(land: Land, positions: Positions, detail: float = 0.0) -> Floats:
    """Return the height of the land, or of the water over it."""
    return np.maximum(*land.sample_near(positions.real, positions.imag, detail))


def is_wet_at(land: Land, positions: Positions, detail: float = 0.0) -> NDArray[np.bool_]:
    return np.less_equal(*land.sample_near(positions.real, positions.imag, detail))


def rugged_spots(land: Land, radius: float) -> Positions:
    """Return points of a heightmap, from the most to the least dry relief within `radius`."""
    # The land past the edges is made up, so keep away from them.
    east, south = (max(half - 1.5 * radius, half / 3) for half in land.half_size)
    steps = np.linspace(-1, 1, _SURVEY_SIDE)
    spots = (east * steps + 1j * south * steps[:, None]).ravel()
    circle = min(radius, min(land.half_size) / 2) * np.exp(1j * np.linspace(0, math.tau, 13))
    around = spots + circle[:, None]
    heights = surface_at(land, around, _COARSE)
    # Walk around each circle. A canyon or a ridge climbs and falls more than one long slope does.
    # The largest steps are left out, since they may be one wrong sample.
    climb = np.sort(np.abs(np.diff(heights, axis=0)), axis=0)[:-4].sum(axis=0)
    dryness = 1 - is_wet_at(land, around, _COARSE).mean(axis=0)
    scores = (climb + 1) * dryness**2 - 1e-5 * np.abs(spots)
    return spots[np.argsort(-scores.round(3), kind="stable")]


def first_view(land: Land, peak: complex | None = None) -> Start:
    """Return the start that shows the most relief, and from which a level flight stays clear.

    On a heightmap, it faces the `peak` or a rugged spot. With no peak, it faces the origin.
    """
    sights = [0j] if peak is None else [peak, *_apart(rugged_spots(land, _SIGHT_RADIUS))]
    distance = min(0.95 * PLACE_RADIUS, 1.2 * min(land.half_size))
    choices = np.broadcast_arrays(np.reshape(sights, (-1, 1, 1)), _BEARINGS, _ASIDE)
    targets, bearings, asides = (each.ravel() for each in choices)
    eyes, headings = targets - distance * _direction(bearings), bearings + asides
    headroom = min(max(distance / 8, _STEP), _HEADROOM)  # It is lower over a small map, to see it.
    length, finest = (_PLACE_TRACK, _COARSE / 2) if peak is None else (_CLEAR_TRACK, 0)
    # Judge every start on coarse land, and the best few again at the altitude that they need.
    for detail, count in (_COARSE, _FINALISTS), (finest, 1):
        along = np.arange(0, length, max(detail, _STEP))[:, None]
        track = surface_at(land, eyes + along * _direction(headings), detail)
        altitudes = track.max(axis=0) + headroom + detail / 2  # Coarse land has lower peaks.
        scores = _relief_seen(land, eyes, altitudes, headings, distance)
        scores *= 1 + _SUNLIT_BONUS * np.cos(headings - _AFTERNOON)
        if peak is None:
            scores *= np.where(_sees_origin(land, eyes, altitudes), 1, _HIDDEN_PLACE)
        else:
            off_course = np.abs(np.angle((peak - eyes) / _direction(headings)))
            scores *= 1 + _PEAK_BONUS * (
                (off_course < _AHEAD) & (abs(peak - eyes) < 1.1 * distance)
            )
        best = np.argsort(_is_outside(land, eyes) - scores.round(6), kind="stable")[:count]
        eyes, headings, altitudes = eyes[best], headings[best], altitudes[best]
    return _rounded(eyes[0].real, eyes[0].imag, altitudes[0], headings[0])


def _direction(headings: Floats) -> Positions:
    return np.asarray(-1j * np.exp(1j * headings))


def _is_outside(land: Land, positions: Positions) -> NDArray[np.bool_]:
    east, south = land.half_size
    return (np.abs(positions.real) > east) | (np.abs(positions.imag) > south)


def _apart(spots: Positions) -> list[complex]:
    """Return the first few spots, leaving out each that is close to an earlier one."""
    chosen: list[complex] = []
    while len(spots) and len(chosen) < _SIGHTS:
        chosen.append(complex(spots[0]))
        spots = spots[np.abs(spots - spots[0]) > 2 * _SIGHT_RADIUS]
    return chosen


def _sees_origin(land: Land, eyes: Positions, altitudes: Floats) -> NDArray[np.bool_]:
    """Return whether the ground at the origin is well inside each view, and behind no ridge."""
    fractions = np.linspace(0, 1, 24)[:, None]
    ground = surface_at(land, eyes * fractions, _COARSE)
    rise = altitudes - ground[0]
    is_hidden = (ground > ground[0] + rise * fractions + _STEP).any(axis=0)
    return np.asarray(~is_hidden & (np.abs(rise) < _STEEPEST_LOOK * np.abs(eyes)))


def _relief_seen(
    land: Land, eyes: Positions, altitudes: Floats, headings: Floats, distance: float
) -> Floats:
    """Return how much of each view is filled by slopes of real, dry land. It is under 1."""
    along = np.geomspace(distance / 12, 1.6 * distance, 20)[:, None, None]
    points = eyes + along * _FAN[:, None] * _direction(headings)
    detail = min(_COARSE / 2, distance / 40)
    heights, water = land.sample_near(points.real, points.imag, detail)
    surface = np.maximum(heights, water)
    # Each point fills as much of the frame as it rises above all that is nearer.
    slopes = ((surface - altitudes) / along).clip(_LOWEST_SEEN, -_LOWEST_SEEN)
    filled = np.diff(np.maximum.accumulate(slopes), axis=0)
    across = np.gradient(surface, axis=1) / (along * abs(_FAN[1] - _FAN[0]))
    steepness = np.hypot(np.diff(surface, axis=0) / np.diff(along, axis=0), across[1:])
    is_land = ((heights > water) & ~_is_outside(land, points))[1:]
    # A slope close ahead only blocks the view.
    farness = (along[1:] / (0.7 * distance)).clip(max=1) ** 2
    worth = filled * (steepness + 0.01).clip(max=1) * farness * is_land
    return np.asarray(worth.sum(axis=0).mean(axis=0))


def view_of_peak(land: Land, peak: complex) -> Start:
    """Return the start that recordings under the old rules have, which faces the highest point."""
    relief = max(land.top - land.lowland, 1.0)
    distance = min(max(2.5 * relief, 2500), 7000, 1.2 * min(land.half_size))
    bearings, headings = (a.ravel() for a in np.broadcast_arrays(_BEARINGS, _BEARINGS + _ASIDE))
    xs, zs = peak.real - distance * np.sin(bearings), peak.imag + distance * np.cos(bearings)
    headroom = min(max(distance / 8, _STEP), _HEADROOM)
    along = np.arange(0, _CLEAR_TRACK, _STEP)[:, None]
    track = land.heights_near(xs + along * np.sin(headings), zs - along * np.cos(headings))
    altitudes = track.max(axis=0).clip(min=land.sea_level) + headroom
    # A low flight over land that falls away in front shows the most.
    foreground = track[: int(distance / _STEP / 2) + 1].mean(axis=0)
    costs = altitudes + foreground / 2 - _SUNLIT_BONUS * relief * np.cos(headings - _AFTERNOON)
    best = np.argmin(costs + 1e6 * _is_outside(land, xs + 1j * zs))
    return _rounded(xs[best], zs[best], altitudes[best], headings[best])


def _rounded(x: float, z: float, altitude: float, heading: float) -> Start:
    degrees = round(np.degrees(heading)) % 360
    return float(round(x)), float(round(z)), float(round(altitude)), float(degrees)
