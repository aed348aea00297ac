"""The eight landscapes. One entry holds all that sets a landscape apart.

Heights are given as a belt: 0 in the valleys, 1 at the tree line and 2 at the snow line. So a
landscape fits mountains of any size, and a hot lowland has belts below 0.
"""

from typing import NamedTuple

Colors = dict[float, int]  # a gradient over the belts


class Landscape(NamedTuple):
    ground: Colors  # open ground
    woods: Colors  # Where no trees grow, these are patches of gravel, heath or scree.
    wooded: dict[float, float]  # by belt: from 0 for no woods to 1 for nothing else
    rock: tuple[int, ...]  # Several colors make strata.
    #: These are the names of its props in prop_types.py. 1 is as many as farmland has.
    props: dict[str, float]
    farmed: float = 0.0  # how much of the level valleys is fields, with villages that glow
    dunes: float = 0.0  # how strongly the wind has patterned level ground
    pattern: int = 0xE4D070  # the color of ripe fields, or of the dunes' lee sides
    beach: int = 0xF0E0A8
    grass: int = 0x78B048  # the tufts that a camera on the ground sees
    cliffs: float = 0.45  # the steepness at which rock begins to show
    haze: int = 0xB8D8F4  # the color of the air by day
    visibility: float = 1.0
    clouds: float = 1.0  # the fraction of the clouds that it has
    has_snow_line: bool = True
    raggedness: float = 0.08  # the noise in the zones' heights, which would smear strata
    line_scale: float = 1.0  # on made-up land, this scales the height of the tree line


_MEADOW = {"grass": 1.0, "flower": 1.0, "bush": 1.0, "stone": 1.0, "boulder": 1.0}
_RED, _RUST, _ORANGE, _BUFF, _CREAM = 0xCC643C, 0xAC5038, 0xE08850, 0xE4A470, 0xF0CCA0
_STRATA = (
    *(_RED, _RED, _ORANGE, _RED, _RUST, _RUST, _RED, _ORANGE, _ORANGE, _BUFF, _CREAM, _BUFF),
    *(_ORANGE, _RED, _RED, _RUST, _RED, _RED, _BUFF, _RED, _ORANGE, _RED, _RUST, _RUST, _RUST),
    *(_RED, _ORANGE, _BUFF, _ORANGE, _CREAM, _CREAM, _BUFF, _RUST, _RED, _ORANGE, _ORANGE),
)
#: Above the trees, the patches of a cool landscape are scree, and then old snow.
_ALPINE_COLORS = {1.15: 0x687850, 1.3: 0x989078, 1.7: 0x888488, 1.78: 0xF4F8FF}
_ALPINE_PATCHES = {1.15: 0.1, 1.3: 0.42, 1.62: 0.42, 1.74: 0.0, 1.8: 0.2, 2: 0.5}
LANDSCAPES = {
    "desert": Landscape(
        ground={-0.5: 0xFCD48C, 0.3: 0xF4C884, 1: 0xC8A478, 1.7: 0xB09888},
        woods={-0.5: 0xDCB078, 0.4: 0xCCA470, 1: 0xA89468},
        wooded={0: 0.3, 1: 0.4, 1.4: 0},
        rock=(0xC89868,),
        props={"adobe": 0.2, "oasis": 0.25, "cactus": 0.7, "scrub": 0.6, "boulder": 0.9}
        | {"stone": 1.5, "grass": 0.42},
        dunes=1.0,
        pattern=0xC88850,
        beach=0xFCECC0,
        grass=0xC8B070,
        cliffs=0.14,
        raggedness=0.03,
        haze=0xF0DCC0,
        clouds=0.08,
        line_scale=3.0,
    ),
    "canyon": Landscape(
        ground={-0.5: 0xE89C60, 0.2: 0xE0A068, 0.8: 0xD0A46C, 1.7: 0xB89C88},
        woods={-0.5: 0xC0A868, 0.2: 0xA89C5C, 0.7: 0x808850},
        wooded={-0.5: 0.42, 0.3: 0.46, 0.8: 0.5, 1.2: 0},
        rock=_STRATA,
        props={"adobe": 0.2, "cactus": 0.8, "scrub": 0.85, "juniper": 1.0, "boulder": 1.3}
        | {"stone": 1.7, "grass": 0.6},
        dunes=0.55,
        pattern=0xC06840,
        beach=0xF0C090,
        grass=0xB8B068,
        cliffs=0.08,
        raggedness=0.008,
        haze=0xD8D0E0,
        clouds=0.3,
        line_scale=2.6,
    ),
    "savanna": Landscape(
        ground={-0.5: 0xE8D070, 0.2: 0xD4C868, 0.8: 0xA8AC58, 1.3: 0xB8A068, 1.7: 0xA89080},
        woods={-0.5: 0xACB450, 0.2: 0x90A448, 0.6: 0x4C7838},
        wooded={0: 0.44, 0.6: 0.5, 1.2: 0},
        rock=(0xC09C74,),
        props={"hut": 0.35, "adobe": 0.3, "acacia": 1.0, "scrub": 0.7, "oak": 0.62, "boulder": 0.9}
        | {"grass": 1.0, "stone": 0.8},
        farmed=0.3,
        pattern=0xD08850,
        grass=0xD8C068,
        cliffs=0.36,
        haze=0xE0DCCC,
        clouds=0.55,
        line_scale=3.0,
    ),
    "rain-forest": Landscape(
        ground={-0.5: 0x64B440, 0.6: 0x5CA844, 1: 0x98A858, 1.3: 0xB08C60, 1.7: 0x98705C},
        woods={-0.5: 0x2C8434, 0.3: 0x247438, 1: 0x30683C, 1.3: 0x786848, 1.6: 0x685050},
        wooded={0: 0.88, 0.6: 0.85, 1: 0.5, 1.3: 0.45},
        rock=(0x787860,),
        props={"hut": 0.3, "palm": 1.0, "canopy tree": 1.0}
        | {"bush": 1.0, "grass": 1.0, "flower": 0.8},
        farmed=0.12,
        beach=0xFCF4D0,
        grass=0x50A83C,
        cliffs=0.8,
        haze=0xC0E0E0,
        visibility=0.85,
        line_scale=3.5,
    ),
    "farmland": Landscape(
        ground={0: 0x8CC450, 0.45: 0x84B84C, 0.8: 0xA4B060, 1.3: 0xB0AC74, 1.6: 0xB0A498},
        woods={0: 0x3C8038, 0.5: 0x2C6C38, 1: 0x285838} | _ALPINE_COLORS,
        wooded={0.85: 0.56} | _ALPINE_PATCHES,
        rock=(0xACA098,),
        props={"house": 1.0, "steeple": 1.0, "far fir": 1.0, "fir": 1.0, "oak": 1.0}
        | {"lone oak": 1.0, **_MEADOW},
        farmed=1.0,
    ),
    "northern-forest": Landscape(
        ground={0: 0x84AC54, 0.7: 0x90A858, 1: 0xA0A464, 1.25: 0xB0A484, 1.5: 0xA8A4A0},
        woods={0: 0x306C40, 1: 0x24503C} | _ALPINE_COLORS,
        wooded={0.85: 0.72} | _ALPINE_PATCHES,
        rock=(0x9C9CA0,),
        props={"cabin": 0.35, "far fir": 1.0, "spruce": 1.0, "birch": 1.0, **_MEADOW}
        | {"flower": 0.7},
        farmed=0.2,
        beach=0xC8C0A8,
        grass=0x80A850,
        cliffs=0.52,
        haze=0xB0D0E8,
        line_scale=1.1,
    ),
    "tundra": Landscape(
        ground={0.6: 0x98B058, 1: 0xC4BC68, 1.45: 0xC0A878, 1.75: 0xA09894},
        woods={
            0.6: 0x48683C,
            0.9: 0x809848,
            1.1: 0xB89050,
            1.35: 0xB87848,
            1.7: 0x908070,
            1.78: 0xF4F8FF,
        },
        wooded={0: 0.5, 1.62: 0.45, 1.74: 0.0, 1.8: 0.25, 2: 0.5},
        rock=(0x948C8C,),
        props={"cabin": 0.2, "spruce": 0.7, "boulder": 1.15, "stone": 1.7, "grass": 0.8}
        | {"flower": 0.8},
        dunes=0.3,
        pattern=0x909058,
        beach=0x989490,
        grass=0xA8A458,
        cliffs=0.4,
        haze=0xC0D0E4,
        clouds=0.8,
        line_scale=0.0,
    ),
    "ice": Landscape(
        ground={0: 0xFFFFFF},
        woods={0: 0xE0F0FF},
        wooded={0: 0.3},
        rock=(0x686878,),
        props={"serac": 1.0},
        dunes=0.8,
        pattern=0xB0D0F8,
        beach=0xB0E4F8,
        cliffs=0.72,
        has_snow_line=False,
        haze=0xD8E8FC,
        clouds=0.35,
        line_scale=2.0,
    ),
}
