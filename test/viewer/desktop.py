"""A screen to look at, and a mouse and keyboard to use, on a private X server."""

import contextlib
import os
import struct
import subprocess
import time
from pathlib import Path

import numpy as np
from Xlib import X, Xatom
from Xlib.display import Display
from Xlib.protocol import event

# Only a failing test waits this long.
PATIENCE = 180
PANEL = 0x1F2329


def until(condition, what):
    """Waits for `condition` to give something true, and gives that."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.05)
    return result


def runs(line, shortest=15):
    """The (start, end) of each stretch of true values."""
    edges = np.flatnonzero(np.diff(line, prepend=False, append=False)).reshape(-1, 2)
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

    def fill_clipboard(self, text):
        """xclip stays behind to serve the text, until another program takes the clipboard."""
        command = ["xclip", "-in", "-selection", "clipboard"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(command, env=self.environment, input=text.encode(), check=True, **quiet)
        until(lambda: self.clipboard() == text, "the clipboard")

    def press(self, *keys):
        self.do("key", *keys)

    def click(self, x, y):
        self.do("mousemove", x, y, "click", 1)

    def double_click_until(self, x, y, condition):
        """A busy machine can part the two clicks, so one try is not enough."""

        def attempt():
            self.do("mousemove", x, y, "click", "--repeat", 2, "--delay", 1, 1)
            return any(time.sleep(0.05) or condition() for _ in range(40))

        until(attempt, "the double click")

    def use_picker(self, key, name):
        self.press(key)
        self.do("type", name)
        self.press("Return")

    def shows_alarm(self):
        screen = self.screen()
        red, green = screen >> 16, screen >> 8 & 0xFF
        return ((red > 110) & (green < 70)).sum() > 1000

    def hold(self, start, end, button=1):
        self.do("mousemove", *start, "mousedown", button, "mousemove", *end)

    def drag(self, start, end, button=1):
        self.hold(start, end, button)
        self.do("mouseup", button)

    def fill_in(self, x, y, text):
        """Types over a field of a panel."""
        self.click(x, y)
        self.press("ctrl+a")
        self.do("type", text)
        self.press("Return")

    def drop(self, path, window):
        """Plays a file manager's part in the XDND protocol."""
        with contextlib.closing(Display(self.name)) as server:
            atom = server.intern_atom
            source = server.screen().root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
            target = server.create_resource_object("window", int(window))
            source.set_selection_owner(atom("XdndSelection"), X.CurrentTime)

            def tell(kind, *words):
                data = 32, [source.id, *words]
                target.send_event(
                    event.ClientMessage(window=target, client_type=atom(kind), data=data)
                )

            def hear(kind):
                def heard():
                    return (
                        server.pending_events() and (e := server.next_event()).type == kind and [e]
                    )

                return until(heard, "the window to answer")[0]

            version = 5
            tell("XdndEnter", version << 24, atom("text/uri-list"), 0, 0)
            tell("XdndPosition", 0, 400 << 16 | 200, X.CurrentTime, atom("XdndActionCopy"))
            assert hear(X.ClientMessage).data[1][1] & 1, "the window refuses files"
            tell("XdndDrop", 0, X.CurrentTime, 0, 0)
            request = hear(X.SelectionRequest)
            listed = f"{path.as_uri()}\r\n".encode()
            target.change_property(request.property, request.target, 8, listed)
            names = "time", "requestor", "selection", "target", "property"
            target.send_event(event.SelectionNotify(**{n: getattr(request, n) for n in names}))
            assert hear(X.ClientMessage).client_type == atom("XdndFinished")

    @contextlib.contextmanager
    def dots_per_inch(self, dots):
        """As a desktop announces its scale, to the programs that start meanwhile."""
        with contextlib.closing(Display(self.name)) as server:
            root, setting = server.screen().root, f"Xft.dpi: {dots}\n".encode()
            root.change_property(Xatom.RESOURCE_MANAGER, Xatom.STRING, 8, setting)
            server.sync()
            try:
                yield
            finally:
                root.delete_property(Xatom.RESOURCE_MANAGER)
                server.sync()

    def controls(self, width, sliders, scale=1):
        """The left end, right end and height of "Clear all", and then of each slider."""

        def find():
            filled = self.screen()[:, :width] != PANEL
            column = filled[:, width - 256 * scale]
            # Below the toolbar, and after the section's title.
            rows = [span for span in runs(column) if span[0] > 37 * scale][1:]
            if len(rows) > sliders and not column[40 * scale]:
                tops = [top for top, _ in rows[: sliders + 1]]
                return [(*runs(filled[top + scale])[-1], top + 10 * scale) for top in tops]

        return until(find, f"{sliders} sliders")
