"""Writes each reader's first inputs, from the models of the tests.

Usage: seeds.py FOLDER COMPILE_PROGRAM
"""

import io
import subprocess
import sys
import zipfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "python"))
import asset_files as files
import scene_files as scenes
from models import EVERYTHING, PINNED_FLEX, URDF
from PIL import Image

SMALL = [
    """<worldbody><geom type="plane" size="0 0 1"/><body name="a"><freejoint name="a"/>
    <geom name="a" type="box" size="1 1 1"/><site name="a"/><camera name="a"/><body name="b">
    <joint name="b" range="0 1"/><geom name="b" size="1" pos="1 0 0"/><site name="b" pos="0 1 0"/>
    </body></body></worldbody><option><flag/></option><contact/><equality/><tendon/><actuator/>
    <sensor/><keyframe/><custom/><default/><compiler/><size/>""",
    """<asset><model name="p" file="part.xml"/><mesh file="m.obj"/></asset><worldbody>
    <replicate count="2" offset="3 0 0"><frame name="f"><attach model="p" body="b" prefix="p"/>
    </frame></replicate><geom type="mesh" mesh="m"/></worldbody><include file="part.xml"/>""",
    """<extension><plugin plugin="mujoco.elasticity.cable"/></extension><worldbody>
    <composite type="cable" curve="s" count="4 1 1"><geom type="box" size="0.1 0.1 0.1"/><skin/>
    <plugin plugin="mujoco.elasticity.cable"><config key="bend" value="1"/></plugin></composite>
    </worldbody>""",
    """<worldbody><body name="a"><freejoint/><geom size="1"/></body></worldbody><deformable>
    <flex name="f" dim="2" body="a a world" vertex="0 0 0 1 0 0 0 1 0" element="0 1 2"/>
    </deformable>""",
]

LINKS = """<material name="red"><color rgba="1 0 0 1"/></material>
  <mujoco><compiler discardvisual="false"/></mujoco>
  <link name="hand"><collision><geometry><mesh filename="package://arm/m.obj"/></geometry>
  </collision><visual><geometry><cylinder radius="1" length="1"/></geometry><material name="red"/>
  </visual></link>
  <joint name="wrist" type="{}"><parent link="arm"/><child link="hand"/><axis xyz="0 0 1"/>
  <dynamics damping="1" friction="1"/><mimic joint="hinge" multiplier="2"/></joint></robot>"""


def seeds(folder, program):
    models = [EVERYTHING, PINNED_FLEX, *(f"<mujoco>{text}</mujoco>" for text in SMALL)]
    yield "mjcf", [text.encode() for text in models] + [models[2].encode("utf-16")]

    kinds = ["fixed", "prismatic", "planar", "spherical", "continuous"]
    yield "urdf", [URDF.replace("</robot>", LINKS.format(kind)).encode() for kind in kinds]

    textured = "vt 0 0\nvn 0 0 1\no a\n" + files.OBJ + "g b\nf 1/1/1 2/1/1 3/1/1 -1//1\nl 1 2 3\n"
    textured += "v 1 1 0\nf 1 2 3 4\nf 1 2 5 3 4\n"
    formats = [files.BINARY_STL, textured.encode(), files.MSH, files.GMSH.encode()]
    formats += [textured.encode(), files.SKIN, files.PNG, files.PNG, files.HEIGHTS]
    Image.new("RGB", (8, 8), "red").save(jpeg := io.BytesIO(), "JPEG")
    formats += [files.ktx(files.RGB, 1, 1, bytes(4)), jpeg.getvalue()]
    formats += [b"newmtl Red\nKd 1 0 0\nmap_Kd -s 1 1 1 a.png\n", scenes.ply(color=(1, 2, 3))]
    marked = [bytes([i]) + contents for i, contents in enumerate(formats)]
    yield "mesh", [*marked, b"\0" + files.STL.encode(), marked[-1][:1] + scenes.ply(binary=True)]

    moved = "<translate>1 2 3</translate><rotate>0 0 1 90</rotate><scale>1 1 2</scale>"
    painted = [scenes.collada(color="0 1 0"), scenes.collada(image="a.png")]
    kinds = [scenes.collada(faces=kind) for kind in scenes.COLLADA_FACES]
    yield "collada", [scenes.collada("Y_UP", 0.1, ["", moved]), scenes.NESTED, *kinds, *painted]

    placed = {"translation": [1, 2, 3], "children": []}
    painted = [scenes.glb(color=[0, 1, 0]), scenes.glb(image=scenes.data_uri(files.PNG))]
    yield "gltf", [scenes.gltf(scenes.data_uri(scenes.BUFFER), placed), *painted]

    contents = {"r/model.xml": models[3], "r/part.xml": "<mujoco/>", "r/meshes/m.obj": files.OBJ}
    methods = [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED]
    yield "archive", [files.archive(contents, method) for method in methods]

    saved = []
    for text in models[:3]:
        (folder / "seed.xml").write_text(text)
        command = [program, "--force", folder / "seed.xml", folder / "seed.mjb"]
        subprocess.run(command, check=True)
        saved.append((folder / "seed.mjb").read_bytes())
    yield "binary", saved


if __name__ == "__main__":
    top = Path(sys.argv[1])
    for reader, inputs in seeds(top, sys.argv[2]):
        files.write_files(top / reader, {f"seed{i}": seed for i, seed in enumerate(inputs)})
