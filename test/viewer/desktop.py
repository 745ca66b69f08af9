"""A screen to look at, and a mouse and keyboard to use, on a private X server."""

import os
import struct
import subprocess
import time
from pathlib import Path

import numpy as np

# Only a failing test waits this long.
PATIENCE = 180
PANEL, FIELD, BUTTON, ALARM = 0x1F2329, 0x14171B, 0x39424E, 0x8F2D2A


def until(condition, what):
    """Waits for `condition` to give something true, and gives that."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.05)
    return result


def runs(line, color, shortest=8):
    """The (start, end) of each stretch of a color along a line of pixels."""
    edges = np.flatnonzero(np.diff(line == color, prepend=False, append=False)).reshape(-1, 2)
    return [(int(start), int(end)) for start, end in edges if end - start >= shortest]


class Desktop:
    """With no window manager, a window lies at the upper left and has no frame."""

    def __init__(self, name, folder):
        self.name, self.folder = name, Path(folder)
        self.environment = os.environ | {"DISPLAY": name, "WAYLAND_DISPLAY": ""}

    def screen(self):
        """Rows of 0xRRGGBB."""
        dump = (self.folder / "Xvfb_screen0").read_bytes()
        width, height = struct.unpack(">II", dump[16:24])
        return np.frombuffer(dump[-4 * width * height :], "<u4").reshape(height, width) & 0xFFFFFF

    def _output(self, *command):
        words = [str(word) for word in command]
        return subprocess.run(
            words, env=self.environment, capture_output=True, text=True, timeout=PATIENCE
        ).stdout

    def do(self, *words):
        return self._output("xdotool", *words)

    def window(self, title):
        return until(lambda: self.do("search", "--name", title).split(), f"the window '{title}'")[0]

    def clipboard(self):
        return self._output("xclip", "-out", "-selection", "clipboard")

    def press(self, *keys):
        self.do("key", *keys)

    def click(self, x, y):
        self.do("mousemove", x, y, "click", 1)

    def double_click(self, x, y):
        self.do("mousemove", x, y, "click", "--repeat", 2, "--delay", 1, 1)

    def hold(self, start, end, button=1):
        self.do("mousemove", *start, "mousedown", button, "mousemove", *end)

    def drag(self, start, end, button=1):
        self.hold(start, end, button)
        self.do("mouseup", button)

    def sliders(self, width, count):
        """The left end, right end and height of each slider in the right panel."""

        def find():
            screen = self.screen()
            rows = runs(screen[:, width - 40], FIELD, 12)[:count]
            spans = [runs(screen[top + 1, :width], FIELD)[-1:] for top, _ in rows]
            if len(rows) == count and all(spans):
                return [
                    (*span[0], (top + bottom) // 2)
                    for span, (top, bottom) in zip(spans, rows, strict=True)
                ]

        return until(find, f"{count} sliders")

    def clear_all_button(self, width):
        def find():
            return [span for span in runs(self.screen()[:, width - 60], BUTTON) if span[0] > 40]

        top, bottom = until(find, "the button")[0]
        return width - 60, (top + bottom) // 2
