// Boxes and hulls that move as one, and lie flush, are one surface.
//
// A soft contact sinks in. So what slides from one piece to the next meets the side of the second,
// and for a moment that is its nearest way out. Such a contact is *hidden*: a neighboring piece is
// at its point, and rises toward its normal. The piece's nearest open face takes its place. So it
// does where a normal only leans over a seam, as that of a body which has tipped a little.
#pragma once

#include <optional>

#include "engine/collision/broad/broad_phase.h"
#include "engine/collision/manifold.h"
#include "engine/data/workspace.h"

namespace supple {

constexpr double kFlush = 5e-5;      // m; a gap or a step that is no larger is a seam
constexpr double kLeastLean = 1e-6;  // rad; a normal that leans less from a face is that face's

inline bool isPiece(const Model& m, int geom) {
  const int type = shapeType(m, geom);
  return type == mjGEOM_BOX || (type == mjGEOM_MESH && !isConcave(m, geom));
}

inline bool areNeighbors(const Model& m, int a, int b) {
  const int first = m.geom_bodyid[a];
  const int second = m.geom_bodyid[b];
  return a != b && m.body_weldid[first] == m.body_weldid[second];
}

// For each geom, the pieces that it may touch in this step.
class NearPieces {
 public:
  NearPieces(const Model& m, size_t most_pairs, Arena& arena)
      : m_(m), arena_(arena), most_pairs_(hasQuirk(m.opt, quirk::kSeamsCatch) ? 0 : most_pairs) {}

  void add(GeomPair pair) {
    link(pair.first, pair.second);
    link(pair.second, pair.first);
  }

  // For each side of the pair that is a piece, calls visit(side, forEachNeighbor). That in turn
  // calls its argument with each neighbor of the piece that the other side may touch.
  template <class Visit>
  void forEachSide(GeomPair pair, Visit visit) const {
    if (count_ < 2) return;
    for (int side : upTo(2)) {
      const int piece = side ? pair.second : pair.first;
      const int first = firsts_[side ? pair.first : pair.second];
      if (first < 0 || links_[first].next < 0 || !isPiece(m_, piece)) continue;
      visit(side, [&](const auto& visitNeighbor) {
        for (int i = first; i >= 0; i = links_[i].next) {
          if (areNeighbors(m_, piece, links_[i].piece)) visitNeighbor(links_[i].piece);
        }
      });
    }
  }

 private:
  struct Link {
    int piece, next;
  };

  void link(int piece, int other) {
    if (m_.geom_type[piece] < mjGEOM_BOX || m_.geom_type[other] < mjGEOM_SPHERE) return;
    if (most_pairs_ == 0 || !isPiece(m_, piece)) return;
    if (count_ == 0) {
      firsts_ = arena_.filled<int>(m_.ngeom, -1);
      links_ = arena_.array<Link>(2 * most_pairs_);
    }
    links_[count_] = {piece, firsts_[other]};
    firsts_[other] = count_++;
  }

  const Model& m_;
  Arena& arena_;
  const size_t most_pairs_;
  int* firsts_ = nullptr;  // by geom
  Link* links_ = nullptr;
  int count_ = 0;
};

// A quick test of a pair's points on one side against the box around a neighbor of that side.
template <Scalar T>
MaskOf<T> mayBeOnSeam(const Vec3<T>& pos, const Mat3<T>& axes, const Vec3<T>& center,
                      const Vec3<T>& half, const ManifoldOf<T>& manifold, int side) {
  MaskOf<T> found = everywhere<T>(false);
  for (const ContactPointOf<T>& point : manifold) {
    const Vec3<T> offset = axes.toLocal(point.on(side) - pos) - center;
    const MaskOf<T> near =
        point.distance <= manifold.margin && largest(abs(offset) - half) <= 2 * kFlush;
    if (!any(near)) continue;
    const Vec3<T> outward = axes.toLocal(side ? -point.normal : point.normal);
    const Vec3<T> parts = abs(outward);
    const MaskOf<T> rises = dot(parts, half) - dot(outward, offset) > 0.5 * kFlush;
    const MaskOf<T> leans = parts.x + parts.y + parts.z - largest(parts) > 0.5 * kLeastLean;
    found = found || (near && (rises || leans));
  }
  return found;
}

// One side of a pair, which is a piece, and its neighbors.
class Seam {
 public:
  Seam(const Shape& first, const Shape& second, int side, Arena& arena)
      : piece_(side ? second : first),
        other_(side ? first : second),
        side_(side),
        arena_(arena),
        scratch_(arena),
        neighbors_(arena, 4) {}

  void addNeighbor(const Shape& shape) {
    neighbors_.push(new (arena_.array<Shape>(1)) Shape(shape));
  }

  // Gives whether it replaced the pair's points.
  bool mend(Manifold& manifold) const;

 private:
  bool isNear(const Shape& shape, const Vec3d& point, double distance) const;
  bool isHidden(const ContactPoint& point, double margin) const;
  std::optional<Vec3d> openFaceNear(const Vec3d& point) const;
  std::optional<Vec3d> faceLeanedFrom(const ContactPoint& point, double margin) const;
  // Only a neighbor that the other side touches can hold it.
  bool holdsAt(const Shape& neighbor, const Vec3d& point, double margin) const;

  const Shape piece_, other_;
  const int side_;
  Arena& arena_;
  const Scratch scratch_;
  ArenaList<const Shape*> neighbors_;
};

}  // namespace supple
