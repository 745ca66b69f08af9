// Kirchhoff plates, by Crouzeix-Raviart triangles (Quaglino 2012, section 4.1.3).
#pragma once

#include "engine/data/flex_material.h"
#include "engine/flex/elasticity.h"

namespace supple {

// A triangle's corners, then the vertex across each of its edges. Where there is none, the corner
// that faces the edge stands in.
constexpr int kPlatePoints = 6;
std::array<int, kPlatePoints> platePoints(const Model& m, const FlexMesh& mesh, int64_t triangle);

void addPlateForce(const Model& m, WorldData& d, const FlexMesh& mesh, const PointForces& forces);

// That of the flat plate along its normal, taken along every axis. So it is constant, and its
// factor can be kept.
void addPlateStiffness(const Model& m, const FlexMesh& mesh, EvenAssembly assembly);

// `kept` is the angle by which each edge has yielded.
void yieldPlate(const Model& m, const FlexMesh& mesh, const Vec3d* positions, double* kept);

}  // namespace supple
