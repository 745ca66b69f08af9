"""Calls the module with careless arguments: misuse.py (functions | specs) SEED CALLS.

Each call is printed first, so the last line names the one that crashed.
"""

import contextlib
import gc
import random
import re
import sys

import numpy as np
import supple
from models import EVERYTHING, PINNED_FLEX

# These write files, load code, or take as long as they are asked to.
LEFT_OUT = re.compile(r"print|save|Log$|load|Dependencies|threadpool|^mj_step$|Cache|LengthRange")
REFUSALS = (TypeError, ValueError, LookupError, AttributeError, supple.FatalError)
STACK = """<mujoco><option solver="PGS" cone="elliptic"/><worldbody>
  <geom type="plane" size="0 0 1"/><camera/>
  <replicate count="3" offset="0 0 0.19"><body><freejoint/><geom type="box" size=".1 .1 .1"/></body>
  </replicate></worldbody></mujoco>"""
SOURCES = [EVERYTHING, PINNED_FLEX, STACK, "<mujoco/>"]


def integer():
    return random.choice([0, 0, 1, 1, 2, 3, 5, 6, 40, 1 << 14, 1 << 30, -1, -2, -(1 << 30)])


def real():
    return random.choice([0.0, 1.0, 0.3, -2.0, 1e300, np.nan])


def array(dtype, shape):
    fill = integer if np.dtype(dtype).kind == "i" and random.random() < 0.5 else random.random
    return np.resize([fill() for _ in range(7)], shape).astype(dtype)


def damaged(struct):
    """Some of its ids and counts are out of range."""
    for name in dir(struct):
        if type(getattr(struct, name)) is int and random.random() < 0.15:
            with contextlib.suppress(AttributeError, TypeError):
                setattr(struct, name, integer())
    return struct


class World:
    def __init__(self, xml):
        self.model = supple.MjModel.from_xml_string(xml)
        self.data = supple.MjData(self.model)

    def scene(self):
        scene, camera = supple.MjvScene(self.model, 60), supple.MjvCamera()
        if random.random() < 0.8:
            supple.mjv_updateScene(
                self.model, self.data, supple.MjvOption(), None, camera, 7, scene
            )
            damaged(scene.geoms[random.randrange(5)])
        return damaged(scene)

    def argument(self, kind):
        if kind.endswith("None") and random.random() < 0.3:
            return None
        if kind.startswith("numpy"):
            dtype = re.search(r"\[numpy\.(\w+)", kind)
            shape = random.choice([0, 1, 3, 4, 6, 9, (3, 3), (2, 4), self.model.nv])
            return array(dtype[1] if dtype else random.choice([float, np.int32]), shape)
        name = re.match(r"[\w.]+", kind)[0].rpartition(".")[2]
        makers = {
            "MjModel": lambda: self.model,
            "MjData": lambda: self.data,
            "MjvScene": self.scene,
            "int": integer,
            "float": real,
            "str": lambda: random.choice(["", "ball", "xyz", "é" * 600]),
            "object": lambda: array(float, 3),
        }
        return makers[name]() if name in makers else damaged(getattr(supple, name)())


def call_with_repairs(function, arguments):
    """Follows the advice on sizes, so that most calls get past the checks."""
    for _ in range(len(arguments) + 1):
        try:
            return function(**arguments)
        except REFUSALS as error:
            advice = re.match(r"(\w+) should (?:have|be) (\d{1,5})(?: x (\d{1,3}))?\b", str(error))
            if not advice or advice[1] not in arguments:
                return None
            shape = [int(size) for size in advice.groups()[1:] if size]
            arguments[advice[1]] = array(arguments[advice[1]].dtype, shape)


def call_functions(count):
    worlds = [World(xml) for xml in SOURCES]
    names = [n for n in dir(supple) if re.match(r"mj[duv]?_", n) and not LEFT_OUT.search(n)]
    for _ in range(count):
        name, world = random.choice(names), random.choice(worlds)
        function = getattr(supple, name)
        parameters = re.findall(r"(\w+): ([^,)=]+)", function.__nb_signature__[0][0])
        arguments = {
            key: (world if random.random() < 0.9 else random.choice(worlds)).argument(kind.strip())
            for key, kind in parameters
        }
        print(name, {k: v for k, v in arguments.items() if type(v) in (int, float)}, flush=True)
        call_with_repairs(function, arguments)
        if random.random() < 0.05:
            with contextlib.suppress(supple.FatalError):
                random.choice([supple.mj_resetData, supple.mj_step])(world.model, world.data)
        if random.random() < 0.02:
            option = random.choice(["solver", "cone", "jacobian", "integrator", "enableflags"])
            setattr(world.model.opt, option, random.choice([0, 0, 1, 1, 2, 3, 4, 16, 64, -1]))


def edit_specs(count):
    """Handles go stale: their elements are deleted or moved, and their specs are dropped."""
    specs, held = [], []
    for step in range(count):
        if step % 25 == 0:
            specs = [*specs[-2:], supple.MjSpec.from_string(random.choice(SOURCES))]
            specs[-1].copy_during_attach = random.random() < 0.5
            gc.collect(0)
        spec = random.choice(specs)
        kinds = (
            "bodies bodies frames sites joints geoms tendons actuators sensors keys meshes flexes"
        )
        held = [
            *held[-12:],
            random.choice([spec.default, *getattr(spec, random.choice(kinds.split()))]),
        ]
        one, other = random.choice(held), random.choice(held)
        member = random.choice(one._members)
        value = random.choice([integer() % 50 - 2, [], [1, 2, 3], "ball", ["ball"], [[0]], other])
        edit = random.choice(EDITS)
        print(edit, one, other, member, value, flush=True)
        with contextlib.suppress(*REFUSALS):
            eval(edit, vars(supple), locals() | {"prefix": f"{step}/"})


EDITS = """spec.delete(one)
one._spec.delete(one)
one.attach_body(other, prefix)
one.attach_frame(other, prefix)
spec.attach(specs[0], prefix, frame=spec.worldbody.add_frame())
one.to_frame()
one.set_frame(other)
one.add_body().add_geom(size=[1])
one.add_geom(other)
one.parent.find_all("geom")
one.path
setattr(one, "classname", spec.add_default(prefix))
one._spec.delete(one.classname)
setattr(one, member, value)
setattr(one, member, value)
spec.copy().compile().bind(one)
spec.to_xml()
mj_step(model := spec.compile(), MjData(model))
spec.recompile(model := specs[0].compile(), MjData(model))""".splitlines()

if __name__ == "__main__":
    random.seed(sys.argv[2])
    supple.set_mju_user_warning(lambda message: None)
    np.seterr(all="ignore")
    {"functions": call_functions, "specs": edit_specs}[sys.argv[1]](int(sys.argv[3]))
