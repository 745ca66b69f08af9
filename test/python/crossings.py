"""Counts where triangles cross, with none of the engine's geometry."""

import numpy as np


def triangles_of(m):
    """Of all sheets and solids, by the model's vertices."""
    found = []
    for f in np.flatnonzero(m.flex_dim > 1):
        if m.flex_dim[f] == 2:
            corners = m.flex_elem[m.flex_elemdataadr[f] :][: 3 * m.flex_elemnum[f]]
        else:
            corners = m.flex_shell[m.flex_shelldataadr[f] :][: 3 * m.flex_shellnum[f]]
        found.append(corners.reshape(-1, 3) + m.flex_vertadr[f])
    return np.concatenate(found)


def edges_of(m):
    owners = np.repeat(np.arange(m.nflex), m.flex_edgenum)
    return m.flex_edge + m.flex_vertadr[owners, None]


def volumes(a, b, c, d):
    return np.einsum("ij,ij->i", np.cross(b - a, c - a), d - a)


def crossings(points, edges, triangles):
    """Two triangles cross if an edge of one pierces the other, with which it shares no corner."""
    ends, corners = points[edges], points[triangles]
    near = np.ones((len(edges), len(triangles)), bool)
    for axis in range(3):
        near &= ends[:, :, axis].min(1)[:, None] <= corners[:, :, axis].max(1)
        near &= ends[:, :, axis].max(1)[:, None] >= corners[:, :, axis].min(1)
    e, t = np.nonzero(near)
    apart = (edges[e][:, :, None] != triangles[t][:, None, :]).all((1, 2))
    p, q = ends[e[apart]].transpose(1, 0, 2)
    a, b, c = corners[t[apart]].transpose(1, 0, 2)
    rounding = 1e-18  # cubic meters: flat neighbors have volumes of either sign
    from_p, from_q = volumes(a, b, c, p), volumes(a, b, c, q)
    straddles = (from_p * from_q < 0) & (np.minimum(abs(from_p), abs(from_q)) > rounding)
    turns = np.array([volumes(p, q, a, b), volumes(p, q, b, c), volumes(p, q, c, a)])
    return int((straddles & ((turns >= 0).all(0) | (turns <= 0).all(0))).sum())
