"""Waits until the example game shows something: example_screen.py SIGHT...

Each sight must appear on $DISPLAY, which the game's window fills, in the order given.
"""

import sys
import time

import numpy as np
from PIL import ImageGrab

# Left, top, right, bottom.
BAR = (245, 222, 555, 228)
CAPTION = (180, 25, 620, 75)
PENGUIN = (335, 110, 475, 335)
BEAK = (360, 195, 450, 230)
FEET = (335, 305, 465, 335)
FLOE = (330, 348, 470, 362)

COLOURS = {
    "red": lambda r, g, b: (r > 150) & (g < 110) & (b < 130),
    "orange": lambda r, g, b: (r > 190) & (g > 120) & (g < 190) & (b < 90),
    "green": lambda r, g, b: (r < 110) & (g > 170) & (b < 200),
    "cream": lambda r, g, b: (r > 245) & (g > 235) & (b < 235),
    "snow": lambda r, g, b: (r > 150) & (g > 150) & (b > 200),
}


def where(screen, area, colour):
    return COLOURS[colour](*np.asarray(screen.crop(area), int).transpose(2, 0, 1))


def share(screen, area, colour):
    return where(screen, area, colour).mean()


def scene(screen):
    return (share(screen, PENGUIN, "red") > 0.03 and share(screen, PENGUIN, "orange") > 0.01 and
            share(screen, FLOE, "snow") > 0.9)


def lean(screen):
    """How far the beak is to the right of the feet, which the camera's sway barely changes."""
    beak, feet = (area[0] + where(screen, area, "orange").nonzero()[1].mean()
                  for area in (BEAK, FEET))
    return beak - feet


SIGHTS = {
    "bar": lambda screen: 0 < share(screen, BAR, "green") and share(screen, FLOE, "snow") == 0,
    "scene": scene,
    "caption": lambda screen: 0.08 < share(screen, CAPTION, "cream") < 0.3,
    "red-caption": lambda screen: 0.08 < share(screen, CAPTION, "red") < 0.3,
    "green-floe": lambda screen: share(screen, FLOE, "green") > 0.9,
    "leaning": lambda screen: scene(screen) and lean(screen) > 9,
    "upright": lambda screen: scene(screen) and abs(lean(screen)) < 4,
}

for sight in sys.argv[1:]:
    deadline = time.monotonic() + 60
    while not SIGHTS[sight](ImageGrab.grab()):
        if time.monotonic() > deadline:
            sys.exit(f"the game never showed: {sight}")
        time.sleep(0.02)
