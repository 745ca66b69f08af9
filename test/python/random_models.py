"""Random models and states for property tests. A seed always gives the same ones."""

from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import supple

SIZE_COUNTS = {"sphere": 1, "capsule": 2, "cylinder": 2, "ellipsoid": 3, "box": 3, "mesh": 0}
SHAPES = tuple(SIZE_COUNTS)
# In each set, no search that stops at a tolerance meets a curved side. So steps can be differenced.
SMOOTHLY_MEETING = (
    ("sphere", "capsule", "box"),
    ("sphere", "capsule", "box", "mesh"),
    ("sphere", "box", "mesh"),
)
JOINTS = [[], ["hinge"], ["hinge"], ["slide"], ["ball"], ["hinge", "hinge"], ["slide", "ball"]]

# Its second sensor does not run in lanes.
SEARCHING_SENSOR = """<mujoco>
  <worldbody><geom name="a" size=".1"/>
    <body pos="0 0 1"><joint name="z" type="slide"/><geom name="b" size=".1"/></body>
  </worldbody>
  <sensor><jointvel joint="z"/><distance geom1="a" geom2="b" cutoff="9"/></sensor></mujoco>"""


def as_text(value):
    return " ".join(map(str, np.ravel(value)))


def add(parent, tag, **attributes):
    return SubElement(parent, tag, {key: as_text(value) for key, value in attributes.items()})


class _Builder:
    def __init__(self, seed, shapes, condims, limits, friction):
        self.random = np.random.default_rng(seed)
        self.shapes, self.condims, self.limits, self.friction = shapes, condims, limits, friction
        self.root = Element("mujoco")
        self.bodies, self.scalar_joints = [], []

    def pick(self, choices):
        return choices[self.random.integers(len(choices))]

    def two_of(self, choices):
        return [choices[i] for i in self.random.choice(len(choices), 2, replace=False)]

    def sometimes(self, **attributes):
        return {key: value for key, value in attributes.items() if self.random.random() < 0.4}

    def pose(self, reach):
        return {"pos": self.random.uniform(-reach, reach, 3), "quat": self.random.normal(size=4)}

    def add_joint(self, body, name, kind):
        uniform = self.random.uniform
        reach = 0.05 if kind == "slide" else 20
        extras = self.sometimes(damping=uniform(0, 0.5), stiffness=uniform(0, 5))
        if self.limits:
            extras |= self.sometimes(range=[0 if kind == "ball" else -reach, reach])
        if self.friction:
            extras |= self.sometimes(frictionloss=uniform(0, 0.5))
        place = {"pos": uniform(-0.05, 0.05, 3), "axis": self.random.normal(size=3)}
        add(body, "joint", name=name, type=kind, armature=uniform(0.001, 0.02), **place, **extras)
        if kind != "ball":
            self.scalar_joints.append(name)

    def add_geom(self, body):
        shape = self.pick(self.shapes)
        size = self.random.uniform(0.04, 0.12, SIZE_COUNTS[shape])
        form = {"mesh": "rock"} if shape == "mesh" else {"size": size}
        surface = {"condim": self.pick(self.condims), "friction": self.random.uniform(0.2, 1.2)}
        add(body, "geom", type=shape, **form, **surface, **self.pose(0.04))

    def add_tree(self, world, count):
        tree = []
        for _ in range(count):
            name = f"b{len(self.bodies)}"
            pose = self.pose(0.25)
            if not tree:
                pose["pos"][2] = self.random.uniform(0.03, 0.25)
            body = add(self.pick(tree) if tree else world, "body", name=name, **pose)
            if not tree and self.random.random() < 0.7:
                add(body, "freejoint")
            else:
                for i, kind in enumerate(self.pick(JOINTS if tree else JOINTS[1:])):
                    self.add_joint(body, f"{name}j{i}", kind)
            for _ in range(self.random.integers(1, 3)):
                self.add_geom(body)
            add(body, "site", name=name, **self.pose(0.05))
            tree.append(body)
            self.bodies.append(name)

    def add_tendons(self):
        tendons = add(self.root, "tendon")
        rope = add(tendons, "spatial", name="rope", **self.sometimes(stiffness=5, damping=0.3))
        for site in self.two_of(self.bodies):
            add(rope, "site", site=site)
        if len(self.scalar_joints) > 1:
            limit = self.sometimes(range=[-0.1, 0.1]) if self.limits else {}
            fixed = add(tendons, "fixed", **limit)
            for joint in self.two_of(self.scalar_joints):
                add(fixed, "joint", joint=joint, coef=self.random.uniform(-2, 2))

    def add_equality(self):
        equalities = add(self.root, "equality")
        kind = self.pick(["connect", "weld"] + ["joint"] * (len(self.scalar_joints) > 1))
        if kind == "joint":
            first, second = self.two_of(self.scalar_joints)
            add(equalities, kind, joint1=first, joint2=second, polycoef=[0, 0.5, 0.2])
        else:
            first, second = self.two_of(self.bodies)
            add(equalities, kind, body1=first, body2=second, anchor=self.pose(0.1)["pos"])

    def add_actuators(self, tendons):
        actuators = add(self.root, "actuator")
        laws = [
            ("motor", {"gear": 2, "ctrlrange": [-0.5, 0.5]}),
            ("position", {"kp": 8, "kv": 0.2, "forcerange": [-3, 3]}),
            ("velocity", {"kv": 0.3}),
            ("general", {"dyntype": "filter", "dynprm": 0.05}),
        ]
        for joint in self.scalar_joints:
            tag, attributes = self.pick(laws)
            add(actuators, tag, joint=joint, **attributes)
        add(actuators, "motor", site=self.pick(self.bodies), gear=self.random.normal(size=6))
        if tendons:
            add(actuators, "motor", tendon="rope")

    def add_sensors(self):
        sensors = add(self.root, "sensor")
        for tag in ("gyro", "accelerometer", "force"):
            add(sensors, tag, site=self.pick(self.bodies))
        add(sensors, "framepos", objtype="site", objname=self.pick(self.bodies))

    def add_variety(self):
        """Settings and elements that fewer models have. All of them run in lanes."""
        uniform, normal = self.random.uniform, self.random.normal
        self.vary("option", impratio=lambda: uniform(1, 5), gravity=lambda: normal(0, 5, 3))
        self.vary("option", density=lambda: 100, viscosity=lambda: 0.1, wind=lambda: normal(size=3))
        self.vary("body", gravcomp=lambda: uniform(0, 1.5))
        self.vary(
            "body/geom",
            margin=lambda: uniform(0, 0.02),
            priority=lambda: 1,
            solmix=lambda: uniform(0.1, 3),
            solref=lambda: self.pick([[uniform(0.01, 0.05), uniform(0.5, 1.5)], [-2000, -50]]),
            solimp=lambda: [0.7, 0.95, uniform(0.001, 0.1), uniform(0.2, 0.8), self.pick([1, 3])],
        )
        self.vary(
            "body/joint[@type='hinge']",
            ref=lambda: uniform(-10, 10),
            springref=lambda: uniform(-30, 30),
            damping=lambda: uniform(0, 0.2, 3),
            actuatorfrcrange=lambda: [-1, 2],
        )
        self.vary("tendon/*", frictionloss=lambda: uniform(0, 1), damping=lambda: uniform(0, 1))
        self.add_wrapped_tendon()
        self.add_other_actuators()
        self.add_other_sensors()

    def vary(self, path, **makers):
        for element in self.root.iterfind(f".//{path}"):
            for name, make in self.sometimes(**makers).items():
                element.set(name, as_text(make()))

    def add_wrapped_tendon(self):
        form = {"type": self.pick(["sphere", "cylinder"]), "size": [0.1, 1], **self.pose(0.1)}
        add(self.root.find("worldbody"), "geom", name="drum", contype=0, conaffinity=0, **form)
        belt = add(add(self.root, "tendon"), "spatial", name="belt", stiffness=3)
        first, second = self.two_of(self.bodies)
        add(belt, "site", site=first)
        add(belt, "geom", geom="drum")
        add(belt, "site", site=second)

    def add_other_actuators(self):
        actuators, normal = add(self.root, "actuator"), self.random.normal
        site, reference = self.two_of(self.bodies)
        add(actuators, "position", site=site, refsite=reference, gear=normal(0, 0.3, 6), kv=0.1)
        add(actuators, "muscle", tendon="belt", lengthrange=[0, 1.5], force=10)
        affine = {"gaintype": "affine", "biastype": "affine"}
        laws = [
            ("general", {**affine, "gainprm": normal(size=3), "biasprm": normal(size=3)}),
            ("general", {"dyntype": "filterexact", "dynprm": 0.02, "actearly": "true"}),
            ("intvelocity", {"kp": 5, "dampratio": 0.5, "actrange": [-0.5, 0.5]}),
            ("cylinder", {"timeconst": 0.1, "area": 2, "bias": normal(size=3)}),
            ("pid", {"kp": 6, "kv": 0.2, "ki": 2}),
            ("dcmotor", {"motorconst": 0.2, "resistance": 1, "inductance": [0.01, 0]}),
        ]
        for joint in self.scalar_joints:
            tag, attributes = self.pick(laws)
            add(actuators, tag, joint=joint, **attributes)

    def add_other_sensors(self):
        sensors = add(self.root, "sensor")
        for tag in ("velocimeter", "magnetometer", "touch"):
            add(sensors, tag, site=self.pick(self.bodies))
        for tag in ("subtreecom", "subtreelinvel", "subtreeangmom"):
            add(sensors, tag, body=self.pick(self.bodies))
        for tag in ("framexaxis", "framelinvel", "frameangvel"):
            site, body = self.two_of(self.bodies)
            add(sensors, tag, objtype="site", objname=site, reftype="xbody", refname=body)
        add(sensors, "tendonvel", tendon="belt")


def random_model(
    seed,
    *,
    trees=2,
    bodies=4,
    shapes=SHAPES,
    condims=(1, 3, 4, 6),
    limits=True,
    friction=True,
    tendons=True,
    equalities=True,
    sensors=True,
    variety=False,
    **options,
):
    """MJCF of trees that lie on a floor and in each other. `options` go to <option>."""
    builder = _Builder(seed, shapes, condims, limits, friction)
    add(builder.root, "option", **options)
    if "mesh" in shapes:
        points = builder.random.uniform(-0.1, 0.1, (12, 3)).round(3)
        add(add(builder.root, "asset"), "mesh", name="rock", vertex=points)
    world = add(builder.root, "worldbody")
    add(world, "geom", type="plane", size=[0, 0, 1], condim=min(condims), friction=0.2)
    for _ in range(trees):
        builder.add_tree(world, bodies)
    if tendons:
        builder.add_tendons()
    if equalities:
        builder.add_equality()
    builder.add_actuators(tendons)
    if sensors:
        builder.add_sensors()
    if variety:
        builder.add_variety()
    return tostring(builder.root, encoding="unicode")


def random_data(model, seed):
    """Moving, driven, and far enough from the reference pose to reach some limits."""
    random = np.random.default_rng(seed)
    data = supple.MjData(model)
    turns = np.where(model.dof_length == 1, 0.06, 0.4)
    supple.mj_integratePos(model, data.qpos, random.uniform(-turns, turns), 1)
    for array in (data.qvel, data.act, data.ctrl):
        array[:] = random.uniform(-1, 1, array.shape)
    return data
