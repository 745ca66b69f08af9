"""Times the reloading of a model and the use of an MjSpec, beside MuJoCo.

python test/speed/loading.py [MODEL...]

With no model, it makes a scene of the size of a robot's. The engines take turns, and each time is
the least processor time of all rounds.
"""

from __future__ import annotations

import sys
import tempfile
import time
import timeit
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
import supple
from PIL import Image

sys.path.append(str(Path(__file__).parents[1] / "python"))
import turned

ENGINES, ROUNDS = (supple, mujoco), 7
STATEMENTS = """geom.mass
geom.mass = 2.0
geom.group = 1
geom.type
geom.type = box
geom.pos
geom.pos = [1, 2, 3]
geom.pos = array
geom.name
geom.name = "g0"
geom.material = "steel"
geom.userdata
geom.userdata = [1, 2]
geom.alt.euler
geom.parent
spec.option.timestep
spec.compiler.degree
spec.worldbody
spec.body("b50")
spec.geoms
body.geoms
body.add_site()
body.add_geom(type=box, size=[1, 2, 3], pos=array, mass=1)
body.add_body(euler=[1, 2, 3])""".splitlines()


def write_scene(folder: Path) -> Path:
    """Each of 30 links is drawn with 6,000 triangles and collides with 200. There are 4 images."""
    random = np.random.default_rng(0)
    assets, bodies = "", ""
    for k in range(4):
        shades = random.integers(100, 120, (1024, 1024, 3), np.uint8)
        Image.fromarray(shades).save(folder / f"{k}.png")
        assets += f'<texture type="2d" file="{k}.png"/>'
    for k in range(30):
        for use, rings, sides in (("drawn", 50, 60), ("solid", 10, 10)):
            angles = np.linspace(0, np.pi, rings + 2)
            outline = [(0.05 * round(np.sin(a), 9), -(0.1 + k / 1000) * np.cos(a)) for a in angles]
            (folder / f"{use}{k}.obj").write_text(turned.as_obj(turned.lathe(outline, sides)))
            assets += f'<mesh file="{use}{k}.obj"/>'
        bodies += f"""<body pos="{k} 0 0"><joint/><geom type="mesh" mesh="solid{k}"/>
          <geom type="mesh" mesh="drawn{k}" contype="0" conaffinity="0"/></body>"""
    scene = folder / "scene.xml"
    scene.write_text(f"<mujoco><asset>{assets}</asset><worldbody>{bodies}</worldbody></mujoco>")
    return scene


def seconds_to_load(engine: Any, path: Path, first: bool) -> float:
    if first:
        engine.mj_clearCache(engine.mj_getCache())
    start = time.process_time()
    engine.MjModel.from_xml_path(str(path))
    return time.process_time() - start


def seconds_to_run(engine: Any, statement: str) -> float:
    spec = engine.MjSpec()
    for k in range(100):
        spec.worldbody.add_body(name=f"b{k}").add_geom(name=f"g{k}")
    names = {"spec": spec, "body": spec.body("b0"), "geom": spec.geom("g0"), "array": np.ones(3)}
    names["box"] = engine.mjtGeom.mjGEOM_BOX
    count = 300
    return timeit.timeit(statement, timer=time.process_time, number=count, globals=names) / count


def print_row(label: str, unit: float, measure: Any, *arguments: Any) -> None:
    rounds = [[measure(engine, *arguments) for engine in ENGINES] for _ in range(ROUNDS)]
    ours, theirs = np.min(rounds, axis=0)
    print(
        f"| {label} | {ours / unit:.0f} | {theirs / unit:.0f} | {theirs / ours:.1f}x |", flush=True
    )


def print_head(what: str, unit: str) -> None:
    print(f"\n| {what} | Supple, {unit} | MuJoCo {mujoco.__version__}, {unit} | Faster by |")
    print("| --- | ---: | ---: | ---: |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print_head("Load", "ms")
        for path in [*map(Path, sys.argv[1:])] or [write_scene(Path(folder))]:
            print_row(f"{path.parent.name}/{path.name}, first", 1e-3, seconds_to_load, path, True)
            print_row(f"{path.parent.name}/{path.name}, again", 1e-3, seconds_to_load, path, False)
    print_head("MjSpec", "ns")
    for statement in STATEMENTS:
        print_row(f"`{statement}`", 1e-9, seconds_to_run, statement)
