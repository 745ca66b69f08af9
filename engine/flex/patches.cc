// Corotated elasticity: each patch is turned back to the axes of its lattice, and is linear there.
#include "engine/flex/elasticity.h"

namespace supple {
namespace {

// Adds the forces of a displacement or a velocity, which `local` gives for a node in lattice axes.
template <class Local>
void addResponse(const Patch& patch, const double* matrix, const Mat3d& rotation, Local local,
                 Quad* forces) {
  const int64_t size = int64_t{3} * patch.size();
  double response[3 * Patch::kMostNodes];
  std::fill_n(response, size, 0.0);
  for (int node : std::span(patch.nodes, patch.size())) {
    const Vec3d x = local(node);
    for (int64_t i = 0; i < size; i++) {
      response[i] += matrix[i] * x.x + matrix[size + i] * x.y + matrix[2 * size + i] * x.z;
    }
    matrix += 3 * size;
  }
  for (int64_t k : upTo(patch.size())) {
    forces[patch.nodes[k]] += toQuad(rotation * Vec3d::load(response + 3 * k));
  }
}

// The unit normal of a face at the middle of an edge.
struct FaceNormal {
  FaceNormal(const Patch& face, const Vec3d* positions, const Vec3d& local)
      : face_(face),
        local_(local),
        tangents_(face.tangents(positions, local)),
        area_(max(norm(tangents_[face.across]), mjMINVAL)) {}

  Vec3d unit() const { return tangents_[face_.across] / area_; }

  // Adds the gradient of dot(pull, normal).
  void addGradient(const Vec3d& pull, Quad* forces) const {
    const int u = (face_.across + 1) % 3, v = (face_.across + 2) % 3;
    const Vec3d across = (pull - unit() * dot(pull, unit())) / area_;
    const Quad by_u = toQuad(cross(tangents_[v], across)),
               by_v = toQuad(cross(across, tangents_[u]));
    face_.forEachGradient(local_, [&](int k, const Vec3d& gradient) {
      forces[face_.nodes[k]] += by_u * gradient[u] + by_v * gradient[v];
    });
  }

 private:
  const Patch& face_;
  Vec3d local_;
  Mat3d tangents_;
  double area_;
};

Quatd midway(const Quatd& a, const Quatd& b) {
  const double sign = a.w * b.w + dot(a.vector(), b.vector()) < 0 ? -1 : 1;
  return normalized(Quatd::of(a.w + sign * b.w, a.vector() + b.vector() * sign));
}

}  // namespace

void addPatchForce(const Model& m, const FlexMesh& mesh, const PointForces& forces) {
  const Vec3d *x = forces.positions, *rest = m.flex_node0 + m.flex_nodeadr[mesh.id];
  forEachFilledPatch(mesh, [&](const Patch& patch, const double* matrix) {
    const Mat3d rotation = patchRotation(patch, x);
    const int first = patch.nodes[0];
    const auto displacement = [&](int node) {
      return rotation.toLocal(x[node] - x[first]) - (rest[node] - rest[first]);
    };
    addResponse(patch, matrix, rotation, displacement, forces.spring);
    if (!forces.velocities) return;
    const auto velocity = [&](int node) {
      return rotation.toLocal(toVec3(forces.velocities[node]));
    };
    addResponse(patch, matrix, rotation, velocity, forces.damper);
  });
}

void addPatchStiffness(const FlexMesh& mesh, const Vec3d* positions, Assembly<Block3> assembly) {
  const Lattice lattice = mesh.lattice();
  const int64_t nodes = lattice.patchSize(), size = 3 * nodes;
  forEachFilledPatch(mesh, [&](const Patch& patch, const double* matrix) {
    const Block3 turn = toBlock(patchRotation(patch, positions)), back = transposed(turn) * -1;
    const int* slots = assembly.slots + (matrix - mesh.patchMatrix(lattice, 0)) / 9;
    for (int64_t i : upTo(nodes)) {
      for (int64_t j : upTo(nodes)) {
        Block3 block;
        for (int c : upTo(3))
          block.columns[c] = toQuad(Vec3d::load(matrix + (3 * j + c) * size + 3 * i));
        assembly.blocks[*slots++] += turn * block * back;
      }
    }
  });
}

// The energy is half the stiffness times the square of the change in the jump between the normals.
void addCreaseForce(const Model& m, const FlexMesh& mesh, const PointForces& forces, Arena& arena) {
  const Lattice lattice = mesh.lattice();
  auto* faces = arena.array<Patch>(lattice.patchCount());
  auto* turns = arena.array<Quatd>(lattice.patchCount());
  for (int id : upTo(lattice.patchCount())) {
    faces[id] = lattice.patch(id);
    turns[id] = fromMatrix(patchRotation(faces[id], forces.positions));
  }
  const double* entries = m.flex_bending + m.flex_bendingadr[mesh.id];
  for (const Crease& crease :
       std::span(reinterpret_cast<const Crease*>(entries + 1), static_cast<size_t>(entries[0]))) {
    const int a = static_cast<int>(crease.patches[0]), b = static_cast<int>(crease.patches[1]);
    const FaceNormal first(faces[a], forces.positions, crease.midpoints[0]);
    const FaceNormal second(faces[b], forces.positions, crease.midpoints[1]);
    const Vec3d excess =
        first.unit() - second.unit() - midway(turns[a], turns[b]) * crease.rest_jump;
    first.addGradient(excess * -crease.stiffness, forces.spring);
    second.addGradient(excess * crease.stiffness, forces.spring);
  }
}

}  // namespace supple
