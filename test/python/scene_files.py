"""One corner of a brick, 1 by 2 by 3, as COLLADA, glTF, PLY and OBJ."""

import base64
import json
import struct

import numpy as np

POINTS = np.array([[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3]], np.float32)
FACES = np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]], np.uint16)


def words(values):
    return " ".join(f"{x:g}" for x in np.ravel(values))


EACH_FACE = "".join(f"<p>{words(face)}</p>" for face in FACES)
COLLADA_FACES = {
    "triangles": f"<p>{words(FACES)}</p>",
    "polylist": f"<vcount>3 3 3 3</vcount><p>{words(FACES)}</p>",
    "polygons": EACH_FACE,
    "trifans": EACH_FACE,
    "tristrips": EACH_FACE,
}


def collada(up="Z_UP", meter=1, nodes=("",), color=None, image=None, faces="triangles"):
    """Each node's text places one copy."""
    diffuse = '<texture texture="s" texcoord="uv"/>' if image else f"<color>{color} 1</color>"
    picture = """<newparam sid="f"><surface type="2D"><init_from>i</init_from></surface></newparam>
      <newparam sid="s"><sampler2D><source>f</source></sampler2D></newparam>""" * bool(image)
    material = f"""
  <library_images><image id="i"><init_from>{image}</init_from></image></library_images>
  <library_effects><effect id="e"><profile_COMMON>{picture}<technique sid="t"><lambert>
    <diffuse>{diffuse}</diffuse></lambert></technique></profile_COMMON></effect></library_effects>
  <library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>"""
    binding = """<bind_material><technique_common><instance_material symbol="m" target="#m"/>
      </technique_common></bind_material>""" * bool(color or image)
    copies = "".join(
        f'<node>{node}<instance_geometry url="#g">{binding}</instance_geometry></node>'
        for node in nodes
    )
    return f"""<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
  <asset><unit meter="{meter}"/><up_axis>{up}</up_axis></asset>{material * bool(binding)}
  <library_geometries><geometry id="g"><mesh>
    <source id="p"><float_array id="a" count="12">{words(POINTS)}</float_array>
      <technique_common><accessor source="#a" count="4" stride="3"><param name="X" type="float"/>
      <param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common>
    </source>
    <source id="u"><float_array id="b" count="8">{words([0.25, 0.75] * 4)}</float_array>
      <technique_common><accessor source="#b" count="4" stride="2"><param name="S" type="float"/>
      <param name="T" type="float"/></accessor></technique_common></source>
    <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
    <{faces} count="4" material="m"><input semantic="VERTEX" source="#v" offset="0"/>
      <input semantic="TEXCOORD" source="#u" offset="0" set="0"/>{COLLADA_FACES[faces]}</{faces}>
  </mesh></geometry></library_geometries>
  <library_visual_scenes><visual_scene id="w">{copies}</visual_scene></library_visual_scenes>
  <scene><instance_visual_scene url="#w"/></scene>
</COLLADA>
""".encode()


# Its scene has an instance of a node, which has the geometry in a skin.
NESTED = (
    collada()
    .replace(b'<instance_geometry url="#g"></instance_geometry>', b'<instance_node url="#n"/>')
    .replace(
        b"<library_visual_scenes>",
        b"""<library_controllers><controller id="c"><skin source="#g"/></controller>
        </library_controllers><library_nodes><node id="n"><instance_controller url="#c"/></node>
        </library_nodes><library_visual_scenes>""",
    )
)

BUFFER = POINTS.tobytes() + FACES.tobytes() + np.full(8, 0.25, np.float32).tobytes()


def data_uri(contents, kind="application/octet-stream"):
    return f"data:{kind};base64,{base64.b64encode(contents).decode()}"


def gltf(uri=None, node=None, color=None, image=None):
    primitive = {"attributes": {"POSITION": 0, "TEXCOORD_0": 2}, "indices": 1}
    kinds = [(5126, 4, "VEC3"), (5123, 12, "SCALAR"), (5126, 4, "VEC2")]
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0} | (node or {})],
        "meshes": [{"primitives": [primitive]}],
        "buffers": [{"byteLength": len(BUFFER)} | ({"uri": uri} if uri else {})],
        "bufferViews": [
            {"buffer": 0, "byteOffset": start, "byteLength": size}
            for start, size in [(0, 48), (48, 24), (72, 32)]
        ],
        "accessors": [
            {"bufferView": i, "componentType": component, "count": count, "type": kind}
            for i, (component, count, kind) in enumerate(kinds)
        ],
    }
    if color or image:
        primitive["material"] = 0
        surface = {"baseColorTexture": {"index": 0}} if image else {"baseColorFactor": [*color, 1]}
        document["materials"] = [{"pbrMetallicRoughness": surface}]
    if image:
        document |= {"images": [{"uri": image}], "textures": [{"source": 0}]}
    return json.dumps(document).encode()


def glb(**settings):
    text = gltf(**settings)
    text += b" " * (-len(text) % 4)
    chunks = b"".join(
        struct.pack("<I4s", len(chunk), kind) + chunk
        for kind, chunk in [(b"JSON", text), (b"BIN", BUFFER)]
    )
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def ply(binary=False, color=(), faces=FACES):
    channels = "".join(
        f"property uchar {name}\n" for name in ["red", "green", "blue"][: len(color)]
    )
    header = (
        f"ply\nformat {'binary_little_endian' if binary else 'ascii'} 1.0\nelement vertex 4\n"
        f"property float x\nproperty float y\nproperty float z\n{channels}"
        f"element face {len(faces)}\nproperty list uchar ushort vertex_indices\nend_header\n"
    )
    if binary:
        rows = [p.tobytes() + bytes(color) for p in POINTS] + [b"\3" + f.tobytes() for f in faces]
        return header.encode() + b"".join(rows)
    rows = [words([*p, *color]) for p in POINTS] + [words([3, *f]) for f in faces]
    return (header + "\n".join(rows) + "\n").encode()


def obj(library="a.mtl", materials=("Red",) * 4):
    lines = [f"mtllib {library}", *(f"v {words(p)}" for p in POINTS), "vt .25 .75"]
    for name, face in zip(materials, FACES + 1, strict=True):
        lines += [f"usemtl {name}", "f {}/1 {}/1 {}/1".format(*face)]
    return "\n".join(lines).encode()
