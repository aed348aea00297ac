"""Every bundled model, baked at its own texels a unit. A nose points along -Z, and +Y is up."""

from tools.art import islet, jet, spacecraft, tourer
from tools.art.bake import Baked, bake


def aircraft() -> Baked:
    return bake(jet.parts(), 14)


def landing_gear() -> Baked:
    return bake(jet.landing_gear(), 14)


def light_aircraft() -> Baked:
    return bake(tourer.parts(), 20)


def propeller() -> Baked:
    return bake(tourer.propeller(), 20)


def ship() -> Baked:
    return bake(spacecraft.ship(), 120)


def rival() -> Baked:
    return bake(spacecraft.rival(), 28)


def flame() -> Baked:
    return bake(spacecraft.flame(), 16)


def station() -> Baked:
    return bake(spacecraft.station(), 5)


def lighthouse() -> Baked:
    return bake(islet.parts(), 16)
