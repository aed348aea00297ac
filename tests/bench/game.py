"""Games' frames beside Panda3D's software renderer, what each material costs, and single calls."""

import os
from functools import partial

import numpy as np

import retro3d
from tests.bench import game_frames
from tests.bench.timing import SIZES, heading, ms, race, row, with_one_thread


def block_means(pixels):
    """Panda3D has no mipmaps and rounds vertices to whole pixels, so compare 4x4 blocks."""
    height, width = pixels.shape
    channels = np.dstack([pixels >> shift & 255 for shift in (16, 8, 0)])
    return channels.reshape(height // 4, 4, width // 4, 4, 3).mean((1, 3))


def every_view(draw):
    for view in range(4):
        draw(view)


def frames(workloads):
    heading("Scene", "Size", "Panda3D, ms", "Ours, ms", "Ratio", "Gain from more threads", "Alike")
    for name, work in workloads.items():
        for size in SIZES:
            (theirs, picture), ours = game_frames.panda(work, *size), game_frames.ours(work, *size)
            turn = partial(every_view, ours)
            laps = race(
                partial(every_view, theirs), partial(with_one_thread, turn), turn, rounds=15
            )
            peer, alone, shared = np.divide(laps, 4)
            a, b = block_means(picture()), block_means(ours(3))
            alike = (np.abs(a - b).max(2) <= 32)[a.any(2) | b.any(2)].mean()
            ratios = f"**{peer / alone:.1f}x**", f"{alone / shared - 1:.0%}", f"{alike:.0%}"
            row(name, "{}x{}".format(*size), ms(peer), ms(alone), *ratios)


def materials(work):
    """The room, on one thread at 640x360."""
    shape, frame, camera = work.shapes[0], retro3d.Framebuffer(640, 360), retro3d.Camera(work.fov)
    image = work.texture
    holes = np.dstack([image, (image[..., 2] < 200).astype(np.uint8) * 255])
    lamps = [retro3d.PointLight((x, 1, -4), 0xFF8040, 9) for x in (-6, -2, 2, 6)]
    cases = {
        "Plain": (retro3d.Texture(image), {}),
        "A 250x190 texture": (retro3d.Texture(image[:190, :250]), {}),
        "Four colored lights": (retro3d.Texture(image), {"light": retro3d.Light(points=lamps)}),
        "Fog": (retro3d.Texture(image), {"fog": retro3d.Fog(0x8090A0, 2, 14)}),
        "Bilinear": (retro3d.Texture(image, bilinear=True), {}),
        "Cut-out": (retro3d.Texture(holes), {}),
        "Half transparent": (retro3d.Texture(image), {"opacity": 0.5}),
    }
    heading("The room at 640x360", "ms")
    for name, (texture, options) in cases.items():
        mesh = retro3d.Mesh(
            shape.vertices, shape.faces, 0xFFFFFF, shape.uvs, texture, None, "smooth"
        )

        def draw(view, mesh=mesh, options=options):
            frame.clear()
            retro3d.draw_mesh(frame, mesh, camera, *work.views[view][2][0][1:], **options)
            return frame.pixels

        row(name, ms(race(partial(with_one_thread, partial(every_view, draw)), rounds=25)[0] / 4))


def reshaping(work):
    shape = work.shapes[0]
    heading("The 64k model's normals", "A new `Mesh`, ms", "New `vertices`, ms")
    for name, normals in ("Given", shape.normals), ("Smooth", "smooth"), ("Flat", None):
        make = partial(retro3d.Mesh, shape.vertices, shape.faces, uvs=shape.uvs, normals=normals)
        row(name, *map(ms, race(make, partial(setattr, make(), "vertices", shape.vertices))))


def calls(work):
    """A thousand of each, with the drawing that they cause. The meshes are off screen."""
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    import pygame

    pygame.font.init()
    r, frame, surface = retro3d, retro3d.Framebuffer(640, 360), pygame.Surface((640, 360), depth=32)
    rgba = np.full((16, 16, 4), 255, np.uint8)
    rgba[:4, :4] = 0
    sprite, image = r.Sprite(rgba), pygame.image.frombuffer(rgba.tobytes(), (16, 16), "RGBA")
    label = pygame.font.Font(None, 14).render("Score 12345", False, 0xFFFFFFFF).convert(surface)
    mesh, texture = r.Mesh(work.shapes[0].vertices, work.shapes[0].faces), r.Texture(rgba)
    camera, light, turn = r.Camera(), r.Light((1, 2, 3)), r.Quaternion.about((0, 1, 0), 30)
    pairs = {
        "`fill_rect`, 16x16": (
            lambda: r.fill_rect(frame, 9, 9, 16, 16, 0xFF8000),
            lambda: surface.fill(0xFF8000, (9, 9, 16, 16)),
        ),
        "`draw_line`, 50 pixels": (
            lambda: r.draw_line(frame, 9, 9, 59, 30, 0xFF8000),
            lambda: pygame.draw.line(surface, 0xFF8000, (9, 9), (59, 30)),
        ),
        "`draw_sprites`, one of 16x16": (
            lambda: r.draw_sprites(frame, sprite, [9], [9]),
            lambda: surface.blit(image, (9, 9)),
        ),
        "`draw_text`, beside a blit of ready text": (
            lambda: r.draw_text(frame, 9, 9, "Score 12345"),
            lambda: surface.blit(label, (9, 9)),
        ),
        "`draw_mesh`, lit": (
            lambda: r.draw_mesh(frame, mesh, camera, (0, 0, 9), turn, light=light),
        ),
        "`draw_billboards`, one": (lambda: r.draw_billboards(frame, texture, camera, [(0, 0, 9)]),),
    }
    image = image.convert(surface)
    image.set_colorkey(0, pygame.RLEACCEL)

    def thousand(call):
        for _ in range(1000):
            call()
        return frame.pixels

    heading("Call", "Ours, µs", "pygame-ce, µs")
    for name, pair in pairs.items():
        laps = race(*(partial(thousand, call) for call in pair), rounds=25)
        row(name, *(f"{lap * 1000:.2f}" for lap in laps), *[""] * (2 - len(laps)))


def run(folder):
    workloads = game_frames.workloads()
    frames(workloads)
    materials(workloads["room"])
    reshaping(workloads["64k model"])
    calls(workloads["300 models"])
