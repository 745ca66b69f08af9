// How the parts of a segment, a triangle and a tetrahedron are numbered, by dimension.
#pragma once

namespace supple {

constexpr int edgeCount(int dim) { return dim * (dim + 1) / 2; }

// The corners at the ends of each edge.
constexpr int kSimplexEdges[4][6][2] = {
    {}, {{0, 1}}, {{1, 2}, {2, 0}, {0, 1}}, {{0, 1}, {1, 2}, {2, 0}, {2, 3}, {0, 3}, {1, 3}}};

// The corners of each side, then the corner opposite. A tetrahedron's sides face outward.
constexpr int kSimplexSides[4][4][4] = {{},
                                        {{0, 1}, {1, 0}},
                                        {{0, 1, 2}, {2, 0, 1}, {1, 2, 0}},
                                        {{0, 1, 2, 3}, {0, 3, 1, 2}, {0, 2, 3, 1}, {1, 3, 2, 0}}};

// The room in mjModel.flex_stiffness for one element: the upper triangle of a matrix over edges.
constexpr int kStretchEntries = 21;
// In mjModel.flex_bending for one edge: a matrix over its ends and flaps, then a cubic coefficient.
// After those of all a flex's edges comes the fold of each at rest.
constexpr int kBendingEntries = 17;

}  // namespace supple
