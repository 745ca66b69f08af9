// The oriented bounding boxes of geoms.
#pragma once

#include <cstring>
#include <vector>

#include "engine/collision/shape/bounds.h"
#include "engine/math/scalar/point_quad.h"

namespace supple {

// A CoreBox in the world's frame.
struct OrientedBox {
  // A matrix times a vector, whose spare number is zero.
  static Quad times(const Quad (&rows)[3], const Quad& v) {
    return sums(rows[0] * v, rows[1] * v, rows[2] * v, Quad{});
  }
  static Quad transposedTimes(const Quad (&rows)[3], const Quad& v) {
    return rows[0] * v[0] + rows[1] * v[1] + rows[2] * v[2];
  }

  // The half sizes of the axis-aligned box around it.
  Quad extent() const { return times({abs(rows[0]), abs(rows[1]), abs(rows[2])}, half) + rounding; }

  Quad center, rows[3], half;
  double rounding;
  double radius;  // of a sphere about the geom's origin; infinite if the box is always tighter
};

// A primitive's box comes straight from its size. A mesh's is kept from step to step, with copies
// of the few numbers that show when it must be made again.
class GeomBoxes {
 public:
  void reserve(const Model& m) {
    if (m.nmesh > 0) meshes_.resize(m.ngeom);
    if (m.npair > 0) paired_radii_.resize(m.ngeom);
  }

  // Each step must call this for a mesh geom before it places that geom. Threads may refresh
  // different geoms at once.
  [[gnu::always_inline]] void refresh(const Model& m, int geom) {
    assert(geom < std::ssize(meshes_));
    if (!meshes_[geom].isCurrent(m, geom)) [[unlikely]]
      meshes_[geom].remake(m, geom);
  }

  // Likewise for each geom of an explicit pair, which also gets a bounding sphere.
  void refreshPaired(const Model& m, int geom) {
    const int type = m.geom_type[geom];
    if (hasMesh(type)) refresh(m, geom);
    paired_radii_[geom] =
        hasMesh(type) ? meshes_[geom].radius : boundingRadius(type, coreBox(m, geom));
  }
  double radiusOfPaired(int geom) const { return paired_radii_[geom]; }

  [[gnu::always_inline]] OrientedBox place(const Model& m, const WorldData& d, int geom) const {
    OrientedBox box;
    box.center = loadPadded(d.geom_xpos + geom);
    for (int i : upTo(3)) box.rows[i] = loadPadded(d.geom_xmat[geom].rows + i);
    const int type = m.geom_type[geom];
    if (hasMesh(type)) {
      const MeshBox& mesh = meshes_[geom];
      assert(mesh.isCurrent(m, geom));
      box.center += OrientedBox::times(box.rows, mesh.center);
      box.half = mesh.half;
      box.rounding = 0;
      box.radius = mesh.radius;
      return box;
    }
    const CoreBox core = coreBox(m, geom);
    if (type <= mjGEOM_HFIELD) box.center += OrientedBox::times(box.rows, toQuad(core.center));
    box.half = toQuad(core.half);
    box.rounding = core.rounding;
    const bool is_round = type == mjGEOM_ELLIPSOID || type == mjGEOM_CYLINDER;
    box.radius = is_round ? boundingRadius(type, core) : INFINITY;
    return box;
  }

 private:
  struct MeshBox {
    static constexpr int kWatched = 4;  // no mesh has fewer vertices

    bool isCurrent(const Model& m, int geom) const {
      return mesh == m.geom_dataid[geom] && stated_radius == m.geom_rbound[geom] &&
             std::memcmp(watched,
                         std::as_bytes(std::span(m.mesh_vert + first_watched, kWatched)).data(),
                         sizeof watched) == 0;
    }
    void remake(const Model& m, int geom);

    Quad center{}, half{};
    double radius = 0, stated_radius = 0;
    int mesh = -1, first_watched = 0;
    uint32_t watched[3 * kWatched]{};  // the bits of their coordinates
  };

  // By geom.
  std::vector<MeshBox> meshes_;
  std::vector<double> paired_radii_;
};

}  // namespace supple
