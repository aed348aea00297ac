"""The enemies' models, which are all machines or empty clothes.

Each row of ENEMY_TYPES has a function of its name here, which builds it in a given pose.
"""

import numpy as np

from tools.art.effects import GLINT, MUZZLE_FLASH, SPELL
from tools.art.solids import ball, bend, block, chain, flash, lathe, moved, pair
from tools.art.studio import (
    BRASS,
    COPPER,
    EMBER,
    FROST,
    IRON,
    IVORY,
    LEATHER,
    MAGIC,
    SCARLET,
    SHADOW,
    SILVER,
    VIOLET,
)

WARN, STRIKE, FLINCH = 4, 5, 6  # the poses after the four of walking
SIZES = {"boss": 128}  # pixels on a side of a sprite frame, where it is not 64
FALLS_FACING = {"hound": -50}  # degrees that it turns as it dies


def _step(pose, side):
    """Return how far one foot is ahead and off the ground, each up to 1."""
    if pose >= WARN:
        return 0.6 * side, 0
    phase = pose * np.pi / 2
    return side * np.sin(phase), max(side * np.cos(phase), 0) * (0.15 if pose == 0 else 1)


def _legs(pose, hip, apart, girth, cloth, armor):
    for side in (-1, 1):
        ahead, lift = _step(pose, side)
        top = side * apart, hip, 0
        x = side * apart * (1.7 if pose >= WARN else 1.25)
        ankle = np.array([x, 0.05 + 0.07 * lift + 0.025 * max(-ahead, 0), 0.13 * ahead])
        knee = bend(top, ankle, hip / 2 - 0.018, (0.3 * side, 0, 1))
        yield from [
            lathe(top, knee, (girth * 1.15, girth * 0.9), cloth),
            ball(np.add(knee, (0, 0, 0.012)), girth * 0.95, armor),
            lathe(knee, ankle, (girth * 0.85, girth, girth * 0.75), armor),
            ball(np.add(ankle, (0, -0.025, 0.025)), (girth * 1.05, 0.032, 0.075), armor),
        ]


def _arm(shoulder, hand, length, girth, cloth, glove):
    elbow = bend(shoulder, hand, length, (np.sign(shoulder[0]), -1, -0.4))
    sleeve = chain((shoulder, elbow, hand), (girth, girth * 0.9, girth * 0.8), cloth)
    return [*sleeve, ball(hand, girth * 1.05, glove)]


def _lean(model, pose, waist):
    """Tilt a model, so that it sways with its stride, recoils from a shot or reels from a hit."""
    pitch, roll = {WARN: (4, 0), STRIKE: (-4, 0), FLINCH: (-22, 13)}.get(pose, (3, 0))
    roll += 3 * _step(pose, 1)[0] * (pose < WARN)
    return moved(model, pitch=pitch, roll=roll, about=(0, waist, 0))


def guard(pose):
    """A suit of armor in a red coat. It shoulders its musket, whose sight glints, and fires."""
    aims = pose in (WARN, STRIKE)
    head = [
        lathe((0, 0.63, 0), (0, 0.75, 0), (0.05, 0.062, 0.064, 0.06), SILVER),
        ball((0, 0.745, 0), (0.064, 0.055, 0.068), SILVER),
        lathe((0, 0.728, 0), (0, 0.75, 0), (0.1, 0.062), SILVER, depth=1.15),
        block((0, 0.692, 0.045), (0.095, 0.042, 0.05), SHADOW),
        block((0, 0.692, 0.058), (0.075, 0.024, 0.035), EMBER if aims else FROST),
        ball((0, 0.8, -0.025), (0.022, 0.05, 0.085), SCARLET),
    ]
    torso = [
        lathe((0, 0.28, 0), (0, 0.44, 0), (0.125, 0.11, 0.08), SCARLET, depth=0.8),
        lathe((0, 0.43, 0), (0, 0.64, 0), (0.08, 0.1, 0.118, 0.115, 0.06), SCARLET, depth=0.75),
        ball((0, 0.55, 0.025), (0.092, 0.088, 0.08), SILVER),
        lathe((0, 0.415, 0), (0, 0.45, 0), (0.092, 0.092), LEATHER, depth=0.82),
        block((0, 0.432, 0.075), (0.04, 0.04, 0.02), BRASS),
        block((0, 0.54, -0.1), (0.13, 0.13, 0.06), LEATHER),
        *pair(ball((0.128, 0.61, 0), (0.06, 0.045, 0.06), BRASS)),
    ]
    musket = [
        lathe((0, -0.025, -0.1), (0, -0.008, 0.16), (0.03, 0.02, 0.022), LEATHER, depth=1.3),
        lathe((0, 0.012, 0), (0, 0.012, 0.27), (0.018, 0.018), IRON),
        lathe((0, 0.012, 0.25), (0, 0.012, 0.32), (0.019, 0.024, 0.042), BRASS),
        ball((0, 0.012, 0.32), (0.03, 0.03, 0.006), SHADOW),
    ]
    if aims:
        picture, size = (GLINT, 0.4) if pose == WARN else (MUZZLE_FLASH, 0.42)
        musket = moved([*musket, flash((0, 0.012, 0.35), picture, size)], (-0.04, 0.62, 0.1), yaw=5)
        hands = (-0.045, 0.585, 0.11), (-0.015, 0.585, 0.22)
    else:
        musket = moved(musket, (-0.07, 0.46, 0.125), pitch=-32, yaw=78)
        hands = (-0.07, 0.45, 0.125), (0.09, 0.53, 0.155)
    if pose == FLINCH:
        musket, hands = moved(musket, (-0.1, 0.04, 0)), ((-0.17, 0.49, 0.12), (0.28, 0.72, 0.06))
    arms = [
        part
        for side, hand in zip((-1, 1), hands, strict=True)
        for part in _arm((side * 0.125, 0.59, 0), hand, 0.135, 0.036, SCARLET, IVORY)
    ]
    legs = _legs(pose, 0.37, 0.052, 0.042, IVORY, SILVER)
    return moved([*legs, *_lean(torso + arms + musket + head, pose, 0.4)], scale=(1.18, 1, 1.1))


def hound(pose):
    """A copper beast. It rears with its jaws wide, and lunges."""
    gape = {WARN: 55, STRIKE: 48, FLINCH: 25}.get(pose, 12)
    fangs = [lathe((0.033, 0, z), (0.033, -0.042, z), (0.013, 0), IVORY) for z in (0.11, 0.155)]
    skull = [
        ball((0, 0.03, 0), (0.088, 0.075, 0.09), COPPER),
        block((0, 0.018, 0.105), (0.085, 0.052, 0.15), COPPER),
        ball((0, 0.04, 0.178), 0.021, SHADOW),
        *pair(
            ball((0.044, 0.06, 0.055), (0.036, 0.028, 0.028), SHADOW),
            ball((0.045, 0.062, 0.072), (0.022, 0.016, 0.018), FROST),
            lathe((0.05, 0.07, -0.02), (0.095, 0.175, -0.045), (0.04, 0.028, 0), COPPER),
            *fangs,
        ),
    ]
    jaw = [block((0, -0.035, 0.08), (0.075, 0.028, 0.16), IRON)]
    jaw += [*moved(pair(*fangs), (0, -0.03, -0.015), roll=180)]
    jaw += [ball((0, -0.018, 0.06), (0.045, 0.025, 0.075), EMBER)]
    head = moved(skull, pitch=-gape * 0.4) + moved(jaw, pitch=gape * 0.6)
    head = moved(head, (0, 0.37, 0.18), 8 + 30 * (pose == WARN), 35 * (pose == FLINCH), scale=1.25)
    body = [
        ball((0, 0.3, 0.07), (0.125, 0.12, 0.14), IRON),
        lathe((0, 0.3, 0.05), (0, 0.3, -0.2), (0.11, 0.085, 0.065, 0.075), COPPER),
        ball((0, 0.3, -0.19), (0.09, 0.08, 0.09), COPPER),
        lathe((0, 0.34, 0.12), (0, 0.36, 0.16), (0.108, 0.1), BRASS),
        *(
            lathe((0, 0.33, z), (0, 0.48 + z / 3, z - 0.06), (0.04, 0), SILVER)
            for z in (0.08, 0, -0.08, -0.16)
        ),
        *chain(((0, 0.33, -0.26), (0, 0.38, -0.34), (0, 0.48, -0.36)), (0.022, 0.018, 0.006), IRON),
    ]
    pitch = {WARN: -38, STRIKE: -10, FLINCH: -16}.get(pose, 4 * _step(pose, 1)[0])
    posed = {"pitch": pitch, "about": (0, 0.3, -0.19), "roll": 14 * (pose == FLINCH)}
    model = moved(body + head, **posed)
    for side, front in (-1, 1), (1, 1), (-1, -1), (1, -1):
        ahead, lift = _step(pose, side * front)
        top = np.array([side * 0.105, 0.28, 0.15 * front - 0.04])
        paw = np.array([side * 0.13, 0.025 + 0.07 * lift, top[2] + 0.11 * ahead])
        reaches = front > 0 and pose in (WARN, STRIKE)
        if reaches:
            paw = np.add(top, (side * 0.09, -0.11, 0.17))
        knee = bend(top, paw, 0.145, (0, -0.1, -1))
        leg = chain((top, knee), (0.052, 0.028), COPPER) + chain(
            (knee, paw), (0.028, 0.024), COPPER
        )
        leg.append(ball(np.add(paw, (0, 0, 0.015)), (0.034, 0.025, 0.048), SILVER))
        model += moved(leg, **posed) if front > 0 and pose >= WARN else leg
    return moved(model, scale=1.08)


def mage(pose):
    """A robe and a hat with no one in them. It gathers a spell over its head, and throws it."""
    sway = _step(pose, 1)[0] * (pose < WARN)
    robe = [
        lathe((0, 0.02, 0), (0, 0.42, 0), (0.17, 0.14, 0.115, 0.09, 0.07), VIOLET, 0.9, sides=8),
        lathe((0, 0.01, 0), (0, 0.05, 0), (0.18, 0.168), BRASS, 0.9, sides=8),
        lathe((0, 0.04, 0.135), (0, 0.41, 0.06), (0.04, 0.02), BRASS, depth=0.3),
    ]
    robe = moved(robe, roll=4 * sway, pitch=5, yaw=14 * sway, about=(0, 0.42, 0))
    torso = [
        lathe((0, 0.4, 0), (0, 0.6, 0), (0.068, 0.085, 0.095, 0.06), VIOLET, depth=0.8),
        lathe((0, 0.39, 0), (0, 0.425, 0), (0.08, 0.078), BRASS, depth=0.85),
        lathe((0, 0.52, 0), (0, 0.61, 0), (0.14, 0.12, 0.055), IVORY, depth=0.7, sides=8),
        ball((0, 0.52, 0.09), 0.024, MAGIC),
    ]
    hat = [
        ball((0, 0.65, 0), 0.066, SHADOW),
        ball((0, 0.65, -0.025), (0.078, 0.075, 0.07), VIOLET),
        *pair(ball((0.027, 0.648, 0.058), (0.018, 0.018, 0.014), FROST)),
        lathe((0, 0.69, 0), (0, 0.72, 0), (0.155, 0.07), VIOLET),
        lathe((0, 0.715, 0), (0, 0.745, 0), (0.076, 0.066), BRASS),
        *chain(((0, 0.73, 0), (0, 0.83, -0.02), (0.04, 0.88, -0.07)), (0.06, 0.028, 0.005), VIOLET),
    ]
    hands = {
        WARN: ((-0.17, 0.78, 0.08), (0.17, 0.78, 0.08)),
        STRIKE: ((-0.08, 0.52, 0.25), (0.08, 0.52, 0.25)),
        FLINCH: ((-0.25, 0.55, 0.1), (0.24, 0.68, 0.08)),
    }.get(pose, ((-0.2, 0.47, 0.1 + 0.04 * sway), (0.17, 0.4, 0.08 - 0.08 * sway)))
    arms = []
    for side, hand in zip((-1, 1), hands, strict=True):
        shoulder = side * 0.09, 0.56, 0
        elbow = bend(shoulder, hand, 0.115, (side, -1, -0.4))
        cuff = lathe(elbow, elbow + 0.85 * (hand - elbow), (0.03, 0.038, 0.055), VIOLET)
        arms += [*chain((shoulder, elbow), (0.035, 0.03), VIOLET), cuff, ball(hand, 0.03, FROST)]
    staff = [lathe((0, -0.36, 0), (0, 0.22, 0), (0.011, 0.015), LEATHER)]
    staff += [lathe((0, 0.2, 0), (0, 0.25, 0), (0.014, 0.038), BRASS)]
    staff += [ball((0, 0.28, 0), 0.042, MAGIC)]
    roll, pitch = {WARN: (65, 0), STRIKE: (25, 30)}.get(pose, (4, 0))
    staff = moved(staff, hands[0], pitch, roll=roll, scale=0.8 if pose == WARN else 1)
    if pose == WARN:
        staff.append(flash((0, 0.82, 0.14), SPELL, 0.34))
    if pose == STRIKE:
        staff.append(flash((0, 0.52, 0.31), SPELL, 0.26))
    return moved(robe + _lean(torso + arms + staff + hat, pose, 0.42), scale=(1.12, 1, 1.1))


def boss(pose):
    """A horned furnace, with a cannon for one hand and a spell in the other."""
    head = [
        ball((0, 0.77, 0.04), (0.072, 0.075, 0.075), SILVER),
        block((0, 0.722, 0.085), (0.1, 0.055, 0.07), BRASS),
        block((0, 0.775, 0.092), (0.115, 0.034, 0.05), SHADOW),
        lathe((0, 0.79, 0.11), (0, 0.9, 0.07), (0.022, 0.018, 0), BRASS),
        *pair(
            ball((0.03, 0.776, 0.113), (0.021, 0.012, 0.01), EMBER),
            block((0.018, 0.72, 0.12), (0.012, 0.036, 0.008), SHADOW),
            *chain(
                ((0.06, 0.8, 0.04), (0.13, 0.82, 0.05), (0.165, 0.88, 0.06), (0.14, 0.95, 0.08)),
                (0.03, 0.026, 0.017, 0.003),
                IVORY,
            ),
        ),
    ]
    torso = [
        lathe((0, 0.36, 0), (0, 0.74, 0), (0.11, 0.125, 0.175, 0.2, 0.19, 0.09), IRON, depth=0.7),
        lathe((0, 0.575, 0.08), (0, 0.575, 0.148), (0.115, 0.1), BRASS),
        ball((0, 0.575, 0.148), (0.08, 0.08, 0.025), EMBER),
        *(block((x, 0.575, 0.172), (0.013, 0.15, 0.014), IRON) for x in (-0.04, 0, 0.04)),
        lathe((0, 0.365, 0), (0, 0.415, 0), (0.135, 0.13), BRASS, depth=0.78),
        lathe((0, 0.17, 0.1), (0, 0.38, 0.09), (0.035, 0.06, 0.07), SCARLET, depth=0.25),
        *(
            lathe((x, 0.14, abs(x) / 4 - 0.21), (0.6 * x, 0.7, -0.11), (0.05, 0.03), SCARLET, 0.6)
            for x in np.linspace(-0.18, 0.18, 6)
        ),
        *pair(
            lathe((0.08, 0.62, -0.13), (0.1, 0.84, -0.15), (0.03, 0.028, 0.028, 0.04), COPPER),
            ball((0.1, 0.845, -0.15), 0.028, EMBER),
        ),
    ]
    hands = {
        WARN: ((-0.36, 0.82, 0.08), (0.34, 0.8, 0.08)),
        STRIKE: ((-0.17, 0.55, 0.3), (0.25, 0.56, 0.27)),
        FLINCH: ((-0.33, 0.45, 0.12), (0.36, 0.62, 0.12)),
    }
    arms = []
    for side in (-1, 1):
        hanging = side * 0.31, 0.37, 0.12 - 0.08 * _step(pose, side)[0]
        shoulder, hand = (side * 0.22, 0.66, 0), hands[pose][side > 0] if pose in hands else hanging
        elbow = bend(shoulder, hand, 0.17, (side, -1, -0.6))
        arm = chain((shoulder, elbow), (0.055, 0.05), IRON)
        arm += [ball((side * 0.22, 0.69, 0), (0.1, 0.075, 0.1), BRASS)]
        arm += [lathe((side * 0.24, 0.73, 0), (side * 0.31, 0.83, 0), (0.032, 0), SILVER)]
        reach = (hand - elbow) / np.linalg.norm(hand - elbow)
        if side < 0:
            arm += [lathe(elbow, hand + 0.05 * reach, (0.055, 0.07, 0.06, 0.06), SILVER)]
            arm += [lathe(hand + 0.03 * reach, hand + 0.07 * reach, (0.073, 0.073), BRASS)]
            arm += [ball(hand + 0.045 * reach, 0.05, EMBER)]
            picture, size = (GLINT if pose == WARN else MUZZLE_FLASH), 0.24 + (pose == STRIKE) / 10
        else:
            arm += [lathe(elbow, hand, (0.05, 0.058, 0.07), SILVER)]
            arm += [ball(hand + 0.035 * reach, 0.058, MAGIC)]
            picture, size = SPELL, 0.25
        if pose in (WARN, STRIKE):
            arm.append(flash(hand + 0.06 * reach + (0, 0, 0.07), picture, size))
        arms += arm
    legs = _legs(pose, 0.37, 0.095, 0.066, IRON, SILVER)
    return [*legs, *_lean(torso + arms + head, pose, 0.4)]
