"""What mixing costs, and whether the sound of a real window has gaps."""

import os
import subprocess
import sys
import time

import numpy as np

from retro3d import Mixer, Sound
from retro3d.sound.mixer import MAX_VOICES
from retro3d.sound.synth import RATE


def mixing_share(voices):
    """Of one core."""
    mixer = Mixer()
    for n in range(voices):
        mixer.play(Sound.tone(200 + n, 6, fade=False), pitch=1 + n % 2 / 10)
    mixer.end_step()
    start = time.process_time()
    for _ in range(5 * RATE // 512):
        mixer.mix(512)
    return (time.process_time() - start) / 5


def gaps(scene, folder):
    raw = folder / "out.raw"
    drivers = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "disk"}
    variables = os.environ | drivers | {"SDL_DISKAUDIOFILE": str(raw)}
    words = [scene, "--frames", "780", "--window", "640x360", "--volume", "100"]
    command = [sys.executable, "-m", "retro3d", *words]
    subprocess.run(command, env=variables, check=True, capture_output=True)
    return int(np.sum(np.diff(np.flatnonzero(np.fromfile(raw, np.int16)[::2])) >= 512))


def run(folder):
    for voices in (4, MAX_VOICES):
        print(f"mixing {voices} sounds: {mixing_share(voices):.1%} of a core")
    for scene in ("play", "fly"):
        print(f"{scene}, 13 s in a window: {gaps(scene, folder)} gaps")
