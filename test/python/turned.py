"""Concave meshes, as vertices and faces: most are turned about z, as on a lathe."""

from itertools import pairwise

import numpy as np


def lathe(profile, sides):
    """`profile` is (radius, z), counterclockwise about the solid."""
    radius, height = np.transpose(profile)
    count, angles = len(radius), 2 * np.pi * np.arange(sides) / sides
    columns = np.outer(np.cos(angles), radius), np.outer(np.sin(angles), radius)
    vertices = np.stack([*columns, np.tile(height, (sides, 1))], axis=-1).reshape(-1, 3)
    faces = []
    for side, k in np.ndindex(sides, count - 1):
        a, b = side * count + k, (side + 1) % sides * count + k
        faces += [(a, b, b + 1)] * bool(radius[k]) + [(a, b + 1, a + 1)] * bool(radius[k + 1])
    return vertices, np.array(faces)


def ring(radius, tube, sides, cuts):
    angles = 2 * np.pi * (np.arange(cuts + 1) % cuts) / cuts
    return lathe(np.column_stack([radius + tube * np.cos(angles), tube * np.sin(angles)]), sides)


def bowl(radius, wall, sides, cuts):
    """Half a sphere, whose inside is lowest at the origin. With no wall, it is an open surface."""
    angles = np.linspace(0, np.pi / 2, cuts + 1)
    outer, inner = (
        np.column_stack([r * np.sin(angles), radius - r * np.cos(angles)])
        for r in (radius + wall, radius)
    )
    return lathe(np.vstack([outer, inner[::-1]]) if wall else outer, sides)


def cup(radius, height, wall, sides, spacing=1.0):
    inside = radius - wall
    corners = np.array(
        [(0, 0), (radius, 0), (radius, height), (inside, height), (inside, wall), (0, wall)]
    )
    runs = [
        np.linspace(a, b, max(round(np.linalg.norm(b - a) / spacing), 1), endpoint=False)
        for a, b in pairwise(corners)
    ]
    return lathe(np.vstack([*runs, corners[-1]]), sides)


def joined(*parts):
    starts = np.cumsum([0, *(len(vertices) for vertices, _ in parts)])
    faces = [faces + start for (_, faces), start in zip(parts, starts, strict=False)]
    return np.vstack([vertices for vertices, _ in parts]), np.vstack(faces)


def mug(fineness):
    """8 cm wide, with a round handle toward x. It has about 5,000 faces times fineness squared."""
    body = cup(0.04, 0.09, 0.004, round(56 * fineness), 0.0064 / fineness)
    vertices, faces = ring(0.022, 0.005, round(32 * fineness), round(10 * fineness))
    return joined(body, (vertices[:, [0, 2, 1]] * [1, -1, 1] + [0.0625, 0, 0.045], faces))


def brick(low, high):
    vertices, faces = lathe([(0, 0), (2**0.5, 0), (2**0.5, 1), (0, 1)], 4)
    x, y, z = vertices.T
    shares = np.column_stack([((x - y) / 2**0.5 + 1) / 2, ((x + y) / 2**0.5 + 1) / 2, z]).round(9)
    return low + shares * np.subtract(high, low), faces


def as_mjcf(name, mesh, attributes=""):
    vertices, faces = (" ".join(f"{x:.9g}" for x in np.ravel(part)) for part in mesh)
    return f'<mesh name="{name}" vertex="{vertices}" face="{faces}" {attributes}/>'


def as_obj(mesh):
    lines = ["v {:.7g} {:.7g} {:.7g}".format(*vertex) for vertex in mesh[0].round(9) + 0]
    return "\n".join(lines + ["f {} {} {}".format(*face) for face in mesh[1] + 1]) + "\n"
