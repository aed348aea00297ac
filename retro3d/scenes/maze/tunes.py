"""A quiet tune for each bundled level, and one for any other map."""

from retro3d.sound.sound import Sound, effect
from retro3d.sound.tune import Tune, TunePart

_PEAK = 0.2
_MINOR, _DORIAN = (0, 2, 3, 5, 7, 8, 10), (0, 2, 3, 5, 7, 9, 10)
_MAJOR, _PHRYGIAN = (0, 2, 4, 5, 7, 9, 11), (0, 1, 3, 5, 7, 8, 10)
_HARMONIC_MINOR = (0, 2, 3, 5, 7, 8, 11)
_PAD = tuple(TunePart("triangle", 0, 0.2, f"{degree}-------", swells=True) for degree in (0, 2, 4))


def _tune(tempo: int, key: int, scale: tuple[int, ...], chords: str, *parts: TunePart) -> Sound:
    """Return a tune that plays its eight bars of chords twice."""
    return effect(_PEAK, Tune(tempo, key, scale, 2 * chords, parts).samples)


def _melody(wave: str, level: float, call: str, answer: str) -> TunePart:
    """Return a melody that rests during the repeat, which keeps the loop from growing tiresome."""
    return TunePart(wave, 1, level, call + answer + "." * 64, follows_chords=False)


def _drum(level: float, notes: str) -> TunePart:
    return TunePart("noise", 4, level, notes, follows_chords=False)


TUNES = {
    # A slow march.
    "keep": _tune(
        92, 50, _MINOR, "0052 3340",
        *_PAD,
        TunePart("square", -1, 0.35, "0-.04-0."),
        _drum(0.14, "0...7..7 0.0.7..."),
        _melody("square", 0.3, "0--24--- 7-654--- 5--45-7- 6---4---",
                               "3--45--- 5-432-3- 4---1--- 0-------"),
    ),
    # A music box in the open air.
    "garden": _tune(
        100, 55, _MAJOR, "0530 5134",
        TunePart("triangle", -1, 0.6, "0----4--"),
        TunePart("sine", 0, 0.35, "02479742"),
        _melody("triangle", 0.45, "4--24-7- 7--65--- 5-7-5-3- 4-2----.",
                                  "2--45-7- 8--75-3- 5-4-3-5- 4-------"),
    ),
    # Bells over a drone.
    "temple": _tune(
        72, 52, _PHRYGIAN, "0010 0160",
        *_PAD,
        TunePart("saw", -1, 0.25, "0---------------", follows_chords=False, swells=True),
        TunePart("sine", 1, 0.3, "4--.7--. ..4-0---"),
        _melody("triangle", 0.4, "0-1-2--- 4--32--- 3---1--- 2-10----",
                                 "4-5-7--- 8--75--- 6-5-3-1- 0-------"),
    ),
    # A sequencer's pulse.
    "station": _tune(
        116, 45, _DORIAN, "0022 3364",
        TunePart("saw", 0, 0.35, "0.070.47"),
        TunePart("square", 1, 0.14, ".4.9.7.4 .4.b.9.7"),
        _drum(0.1, "0.f.8.f. 0.f08.ff"),
        _melody("triangle", 0.5, "7-----4- 6-7-9--- 9---8-6- 4-------",
                                 "7---5-7- a---9-7- 8---6-8- b-------"),
    ),
    # A gallop, for the last fight.
    "forge": _tune(
        138, 48, _HARMONIC_MINOR, "0054 0354",
        *_PAD,
        TunePart("saw", -1, 0.5, "00700747"),
        _drum(0.2, "0.8.008. 0.8.0888"),
        _melody("saw", 0.3, "7--7-6-7 9--87--- 7--5-7-9 8---6---",
                            "7--7-9-b c--ba--- 9-7-5-7- 6---4---"),
    ),
}  # fmt: skip
# Sparse, so that it suits a map of any mood.
ANY_MAP = _tune(
    80, 53, _DORIAN, "0362 0340",
    *_PAD,
    TunePart("triangle", -1, 0.5, "0-----4-"),
    TunePart("sine", 1, 0.2, "..4-..7- ..2-4---"),
    _melody("triangle", 0.35, "4---2--- 3-5----- 6---8-6- 4-------",
                              "7---4--- 5---3--- 4-3-1--- 0-------"),
)  # fmt: skip
