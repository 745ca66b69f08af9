"""One tetrahedron and one picture, in each format that is read."""

import io
import struct
import zipfile
import zlib

CORNERS = [(0, 0, 0), (1.5, 0, 0), (0, -1.25, 0), (0, 0, 2.5)]
FACES = [(0, 1, 2), (0, 3, 1), (0, 2, 3), (1, 3, 2)]
VOLUME = 1.5 * 1.25 * 2.5 / 6

POINTS = ["{} {} {}".format(*corner) for corner in CORNERS]
COORDINATES = [x for corner in CORNERS for x in corner]
INDICES = [i for face in FACES for i in face]

OBJ = "".join(f"v {point}\n" for point in POINTS)
OBJ += "".join(f"f {a + 1} {b + 1} {c + 1}\n" for a, b, c in FACES)

FACET = "facet normal 0 0 0\n outer loop\n" + "  vertex {}\n" * 3 + " endloop\nendfacet\n"
STL = "solid s\n" + "".join(FACET.format(*(POINTS[i] for i in face)) for face in FACES)
STL += "endsolid s\n"

BINARY_STL = struct.pack("<80xI", len(FACES)) + b"".join(
    struct.pack("<12x9f2x", *(x for i in face for x in CORNERS[i])) for face in FACES
)
MSH = struct.pack("<4i12f12i", 4, 0, 0, 4, *COORDINATES, *INDICES)
SKIN = struct.pack("<4i12f12i", 4, 0, 4, 1, *COORDINATES, *INDICES)
SKIN += struct.pack("<40s7f5i4f", b"b", 0, 0, 0, 1, 0, 0, 0, 4, 0, 1, 2, 3, 1, 1, 1, 1)
HEIGHTS = struct.pack("<2i6f", 2, 3, 0, 1, 2, 3, 4, 5)

GMSH = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n4\n"
GMSH += "".join(f"{i + 1} {point}\n" for i, point in enumerate(POINTS))
GMSH += "$EndNodes\n$Elements\n1\n1 4 0 1 2 3 4\n$EndElements\n"


def png(rows, width, color=0, depth=8, height=None, **chunks):
    """`rows` are bytes, `color` is PNG's color type, and `chunks` go before the pixels."""
    header = struct.pack(">2I5B", width, height or len(rows), depth, color, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    parts = {"IHDR": header, **chunks, "IDAT": pixels, "IEND": b""}
    chunks = (name.encode() + data for name, data in parts.items())
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


PNG = png([b"\0\xff", b"\xff\0"], 2)


RGB, BGRA, UNSIGNED_BYTE = 0x1907, 0x80E1, 0x1401


def ktx(layout, width, height, pixels, faces=1, kind=UNSIGNED_BYTE):
    header = struct.pack(
        "<13I", 0x04030201, kind, 1, layout, 0, 0, width, height, 0, 0, faces, 1, 4
    )
    return b"\xabKTX 11\xbb\r\n\x1a\n" + header + b"meta" + struct.pack("<I", len(pixels)) + pixels


def archive(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as output:
        for name, contents in files.items():
            output.writestr(name, contents)
    return buffer.getvalue()


def write_files(folder, files):
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return str(folder / next(iter(files)))
