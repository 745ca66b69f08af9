// The triangles of a mesh, their tree of boxes and their ridges, in the mesh's own frame.
#pragma once

#include <bit>
#include <optional>

#include "engine/collision/mesh/ridge.h"
#include "engine/collision/ray/ray.h"
#include "engine/collision/shape/bounds.h"
#include "engine/math/scalar/point_quad.h"

namespace supple {

// The spare numbers are zero.
struct QuadBox {
  Quad center, half;
};

// The point of a surface that is nearest to another point.
struct SurfacePoint {
  int face;
  Vec3d normal;  // of the face
  Vec3d offset;  // to the other point
  double distance;

  bool isBehind() const { return dot(offset, normal) < 0; }
};

class Surface {
 public:
  static constexpr double kTouching = 1e-10;  // m; a shorter offset has no reliable direction

  Surface(const Model& m, int mesh)
      : m_(m),
        mesh_(mesh),
        vertices_(m.mesh_vert + m.mesh_vertadr[mesh]),
        faces_(m.mesh_face + m.mesh_faceadr[mesh]),
        boxes_(m.bvh_aabb + m.mesh_bvhadr[mesh]),
        children_(m.bvh_child + m.mesh_bvhadr[mesh]),
        leaves_(m.bvh_nodeid + m.mesh_bvhadr[mesh]) {}

  bool isConcave() const {
    return m_.mesh_surface[mesh_] >= mjSURFACE_SOLID && m_.mesh_graphadr[mesh_] >= 0;
  }
  // A solid has an inside, which is behind its faces. A sheet has two sides.
  bool isSolid() const { return m_.mesh_surface[mesh_] != mjSURFACE_SHEET; }
  double thickness() const { return m_.mesh_thickness[mesh_]; }
  double size() const { return 2 * largest(boxOf(0).half); }
  // How far from their true places floats may have put the vertices.
  double rounding() const { return 1e-6 * size(); }

  int vertexCount() const { return m_.mesh_vertnum[mesh_]; }
  Vec3d vertex(int id) const { return Vec3d::load(vertices_[id].data()); }
  TriangleCorners cornersOf(int face) const {
    return {vertex(faces_[face][0]), vertex(faces_[face][1]), vertex(faces_[face][2])};
  }

  // Node 0 is the root. Only a leaf has a face, and the others have -1.
  int faceAt(int node) const { return leaves_[node]; }
  const std::array<int, 2>& childrenOf(int node) const { return children_[node]; }
  QuadBox boxOf(int node) const {
    const double* box = boxes_[node].data();
    return {__builtin_shufflevector(loadQuad(box), Quad{}, 0, 1, 2, 4),
            __builtin_shufflevector(loadQuad(box + 2), Quad{}, 1, 2, 3, 4)};
  }

  // Only a concave mesh has these, and ridges.
  const std::array<float, 16>& orientedBoxOf(int node) const {
    return m_.mesh_obb[m_.mesh_obbadr[mesh_] + node];
  }

  float widthOf(int node) const { return orientedBoxOf(node)[3] + orientedBoxOf(node)[7]; }

  // Each is -1 if that side is flat or hollow.
  const std::array<int, 3>& ridgesOf(int face) const {
    return m_.mesh_faceridge[m_.mesh_faceadr[mesh_] + face];
  }
  bool hasRidge(int face) const { return std::ranges::max(ridgesOf(face)) >= 0; }
  // A sheet's ridge is a hollow from its other side. `normal` is the face's, on the side in
  // question.
  bool hasRidgeToward(int face, const Vec3d& normal) const;
  Ridge ridge(int id) const {
    return std::bit_cast<Ridge>(m_.mesh_ridge[m_.mesh_ridgeadr[mesh_] + id]);
  }
  // Calls visit(id, ridge) for all the ridges at a vertex, given one, until it gives false.
  template <class Visit>
  bool allRidgesAt(int vertex, int first, Visit visit) const {
    int id = first;
    // The count bounds the walk, should a stored ring not close.
    for (int left = m_.mesh_ridgenum[mesh_]; left > 0; left--) {
      const Ridge here = ridge(id);
      if (!visit(id, here)) return false;
      id = here.next[here.endAt(vertex)];
      if (id == first) break;
    }
    return true;
  }

  // The unit vectors that lead straight away from a ridge, along each of its faces.
  std::array<Vec3d, 2> slopesOf(const Ridge& ridge) const;

  // Whether the surface rises toward a unit direction by less than an angle of this sine: around a
  // vertex, or around a point of a face that is on a ridge.
  bool peaksAt(int vertex, int ridge, const Vec3d& direction, double tolerance) const;
  bool peaksOn(int face, const Vec3d& point, const Vec3d& direction, double tolerance) const;

  // Whether the surface ends at this point of a face.
  bool isOnRim(int face, const Vec3d& point) const;

  std::optional<SurfacePoint> nearest(const Vec3d& point, double limit) const;
  double distanceTo(int face, const Vec3d& point) const;

  Hit cast(const Ray& ray) const { return hitMesh(m_, mesh_, ray); }

  // The way out for a point that is inside a solid, or nothing.
  std::optional<SurfacePoint> exitFrom(const Vec3d& point) const;

 private:
  const Model& m_;
  int mesh_;
  const std::array<float, 3>* vertices_;
  const std::array<int, 3>* faces_;
  const std::array<double, 6>* boxes_;
  const std::array<int, 2>* children_;
  const int* leaves_;
};

// For mjModel.mesh_thickness. The tree's boxes must fit.
double measureThickness(const Model& m, int mesh);

}  // namespace supple
