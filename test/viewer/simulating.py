"""Runs the simulate program for a test."""

import contextlib
import csv
import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from desktop import PATIENCE, until

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SUPPLE_BUILD", ROOT / "build"))
SIMULATE = BUILD / "bin" / "simulate"
WIDTH, HEIGHT = 840, 440
# The middle of the scene, between panels 255 and 270 pixels wide.
MIDDLE = (255 + WIDTH - 270) // 2, HEIGHT // 2
BALL = """<mujoco model="{name}">
  <option gravity="0 0 {gravity}" viscosity="2"/>
  <statistic center="0 0 0" extent="2"/>
  <visual><global elevation="0"/></visual>
  <worldbody>
    <body name="ball"><freejoint/><geom size="{size}" mass="1"/></body>
  </worldbody>
  <keyframe><key name="high" qpos="0 0 7 1 0 0 0"/></keyframe>
</mujoco>"""


def ball(folder, name="ball", size="0.3", gravity=0, file="model.xml"):
    path = folder / file
    path.write_text(BALL.format(name=name, size=size, gravity=gravity))
    return path


def arm(folder):
    path = folder / "arm.xml"
    path.write_text("""<mujoco model="arm">
      <option gravity="0 0 0"/>
      <worldbody>
        <body><joint name="elbow" damping="1"/><geom size=".1" mass="1"/></body>
      </worldbody>
      <actuator><position name='the "servo", 1' joint="elbow" kp="10" ctrlrange="-1 1"/></actuator>
    </mujoco>""")
    return path


def compile_c(source, output, *flags):
    libraries = f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib"
    command = ["cc", "-std=c11", "-Wall", "-Wpedantic", "-Werror", f"-I{ROOT}/engine/include"]
    subprocess.run([*command, source, *libraries, *flags, "-lsupple", "-o", output], check=True)
    return output


def saved_plot(desktop, folder, number=1):
    """The columns, by name. The state is copied afterwards, to know that the file is whole."""
    desktop.press("ctrl+e")
    Running(desktop).state()
    with (folder / f"plot-{number}.csv").open(newline="") as file:
        names, *rows = csv.reader(file)
    return dict(zip(names, np.array(rows, float).T, strict=True))


class Running:
    def __init__(self, desktop, log=None, process=None):
        self.desktop, self.log, self.process = desktop, log, process

    def copied(self, action, start=""):
        """The clipboard is filled first, so that an old copy is not taken."""
        self.desktop.fill_clipboard("waiting")
        action()

        def fresh():
            text = self.desktop.clipboard()
            return text != "waiting" and text.startswith(start) and text

        return until(fresh, "the clipboard")

    def state(self):
        text = self.copied(lambda: self.desktop.press("ctrl+c"), "<key")
        return {k: np.array(v.split(), float) for k, v in ElementTree.fromstring(text).items()}

    def reaches(self, condition, what):
        return until(lambda: condition(state := self.state()) and state, what)


@contextlib.contextmanager
def simulate(desktop, folder, title, *arguments, size=(WIDTH, HEIGHT)):
    log = folder / "errors.txt"
    command = [SIMULATE, f"--width={size[0]}", f"--height={size[1]}", *arguments]
    with log.open("w") as errors:
        process = subprocess.Popen(command, env=desktop.environment, stderr=errors, cwd=folder)
    try:
        desktop.window(title)
        desktop.do("mousemove", *MIDDLE)
        yield Running(desktop, log, process)
        desktop.press("ctrl+q")
        assert process.wait(PATIENCE) == 0
    finally:
        process.kill()
        process.wait()


def run(environment, *arguments, program=SIMULATE):
    command = [program, f"--width={WIDTH}", f"--height={HEIGHT}", *arguments]
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=PATIENCE
    )
