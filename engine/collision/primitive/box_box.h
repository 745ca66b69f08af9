// Two boxes, by the separating axis test over their 6 face normals and 9 pairs of edges
// (Gottschalk, Lin and Manocha 1996). With t the offset of the centers, a_i and b_j the axes and h
// the half sizes, the gap along a unit axis L is
//   |t . L| - sum_i ha_i |a_i . L| - sum_j hb_j |b_j . L|
// The widest gap gives the normal. If that is a face's, the other box's incident face is clipped to
// this reference face. If it is two edges', their closest points are the one contact.
#pragma once

#include "engine/base/range.h"
#include "engine/collision/primitive/axis_choice.h"
#include "engine/collision/primitive/primitives.h"

namespace supple::primitives {

// The corners of the overlap of two faces, seen along z. The reference is |x| <= half.x,
// |y| <= half.y, and the incident face is center + a u + b v, for |a|, |b| <= 1. The corners are
// the ends of what is left of each incident edge, and the reference's corners that are inside.
template <class T>
struct FaceOverlap {
  // Relative. It keeps the corners of equal, stacked boxes from being cut in two by rounding.
  static constexpr double kSlack = kSinglePrecision<T> ? 1e-4 : 1e-9;

  // Calls visit(the point on the incident face, the worlds that have it).
  template <class Visit>
  void forEachCorner(MaskOf<T> lanes, Visit visit) const {
    const Vec3<T> corners[4] = {center + u + v, center - u + v, center - u - v, center + u - v};
    const T width = half.x * (1 + kSlack);
    const T length = half.y * (1 + kSlack);
    MaskOf<T> inside[4];
    unrolled<4>(
        [&](int i) { inside[i] = abs(corners[i].x) <= width && abs(corners[i].y) <= length; });
    for (int i : upTo(4)) {
      const Vec3<T>& from = corners[i];
      if (any(lanes && inside[i])) visit(from, lanes && inside[i]);
      const MaskOf<T> cut = lanes && !(inside[i] && inside[(i + 1) % 4]);
      if (!any(cut)) continue;
      const Vec3<T> edge = corners[(i + 1) % 4] - from;
      const T per_x = 1.0 / awayFromZero(edge.x);
      const T per_y = 1.0 / awayFromZero(edge.y);
      const T to_x = copysign(width, edge.x);
      const T to_y = copysign(length, edge.y);
      const T enter = max(max((-to_x - from.x) * per_x, (-to_y - from.y) * per_y), T(0.0));
      const T leave = min(min((to_x - from.x) * per_x, (to_y - from.y) * per_y), T(1.0));
      const MaskOf<T> remains = cut && leave - enter > 0.1 * kSlack;
      if (any(remains && !inside[i])) visit(from + edge * enter, remains && !inside[i]);
      const MaskOf<T> leaves = remains && !inside[(i + 1) % 4];
      if (any(leaves)) visit(from + edge * leave, leaves);
    }

    lanes = lanes && !(inside[0] && inside[1] && inside[2] && inside[3]);
    if (!any(lanes)) return;
    const T per_area = 1.0 / awayFromZero(u.x * v.y - u.y * v.x);
    for (int i : upTo(4)) {
      const T x = i % 2 ? -width : width;
      const T y = i / 2 ? -length : length;
      const T a = ((x - center.x) * v.y - (y - center.y) * v.x) * per_area;
      const T b = ((y - center.y) * u.x - (x - center.x) * u.y) * per_area;
      const MaskOf<T> covered = lanes && max(abs(a), abs(b)) < 1.0;
      if (any(covered)) visit(Vec3<T>{x, y, center.z + a * u.z + b * v.z}, covered);
    }
  }

  Vec3<T> half, center, u, v;
};

template <class Box, class T = decltype(Box::pos.x)>
class BoxPair {
 public:
  using Mask = MaskOf<T>;

  BoxPair(const Box& a, const Box& b)
      : a_(a),
        b_(b),
        b_in_a_(a.axes.transposed() * b.axes),
        offset_(a.axes.toLocal(b.pos - a.pos)) {}

  void collide(auto& manifold) {
    // A patch is steadier than a point, so edges must win by this share of the gap, and in a
    // direction whose cosine with the face's normal is less than this.
    constexpr double kEdgeAdvantage = 0.01, kFaceCosine = 0.999;
    const Mat3<T> extents = abs(b_in_a_);
    const Vec3<T> offset_in_b = b_in_a_.toLocal(offset_);
    const Vec3<T> gaps_of_a = abs(offset_) - a_.size - extents * b_.size;
    const Vec3<T> gaps_of_b = abs(offset_in_b) - b_.size - extents.toLocal(a_.size);
    const Mask on_a = largest(gaps_of_a) >= largest(gaps_of_b) - kSameGap;
    const Vec3<T> face_gaps = select(on_a, gaps_of_a, gaps_of_b);
    const T face_gap = largest(face_gaps);
    if (!any(face_gap <= manifold.margin)) return;
    const Edges edges = widestEdges();
    const Mask near = max(face_gap, edges.gap) <= manifold.margin;
    if (!any(near)) return;

    const auto face = AxisChoice<T>::ofLargest(face_gaps);
    const T cosine = face.of(select(on_a, edges.normal, b_in_a_.toLocal(edges.normal)));
    const Mask edges_win = edges.gap > face_gap + kEdgeAdvantage * abs(face_gap) + kSameGap &&
                           abs(cosine) < kFaceCosine;
    Mask lacking = near;
    if (const Mask flat = near && !edges_win; any(flat))
      lacking =
          near && !addFacePatch(flat, on_a, face, select(on_a, offset_, -offset_in_b), manifold);
    if (const Mask crossed = lacking && edges.gap >= face_gap; any(crossed))
      addEdgeCrossing(crossed, edges, manifold);
  }

 private:
  // In m. Rounding must not switch between equal axes.
  static constexpr double kSameGap = kSinglePrecision<T> ? 1e-6 : 1e-12;

  struct Edges {
    T gap, of_a, of_b;
    Vec3<T> normal;  // in the frame of the first box
  };

  Edges widestEdges() const {
    constexpr double kParallelSine = 1e-6;  // edges this nearly parallel give no axis
    Edges widest{-INFINITY, 0.0, 0.0, {}};
    unrolled<3>([&](int j) {
      const Vec3<T> axis = b_in_a_.column(j);
      unrolled<3>([&](int i) {
        // The axis e_i x b_j has only the components p and q.
        const int p = (i + 1) % 3;
        const int q = (i + 2) % 3;
        const T length = sqrt(square(axis[p]) + square(axis[q]));
        const T apart = axis[p] * offset_[q] - axis[q] * offset_[p];
        T gap = abs(apart) - abs(axis[q]) * a_.size[p] - abs(axis[p]) * a_.size[q];
        for (int k : {(j + 1) % 3, (j + 2) % 3})
          gap -= abs(axis[p] * b_in_a_[q][k] - axis[q] * b_in_a_[p][k]) * b_.size[k];
        const T inverse = 1.0 / max(length, T(kParallelSine));
        const Mask wider = length >= kParallelSine && gap * inverse > widest.gap;
        Vec3<T> normal{};
        normal[p] = -axis[q] * copysign(inverse, apart);
        normal[q] = axis[p] * copysign(inverse, apart);
        widest = {select(wider, gap * inverse, widest.gap), select(wider, T(i), widest.of_a),
                  select(wider, T(j), widest.of_b), select(wider, normal, widest.normal)};
      });
    });
    return widest;
  }

  // `center` is that of the incident box, in the frame of the reference. Gives the worlds that got
  // a point.
  Mask addFacePatch(Mask lanes, Mask on_a, AxisChoice<T> face, const Vec3<T>& center,
                    auto& manifold) const {
    const auto either = [&](const Mat3<T>& of_a, const Mat3<T>& of_b) {
      return Mat3<T>{select(on_a, of_a[0], of_b[0]), select(on_a, of_a[1], of_b[1]),
                     select(on_a, of_a[2], of_b[2])};
    };
    // From here on, z is the reference face's outward normal.
    Vec3<T> middle = face.last(center);
    const T side = signOf(middle.z);
    middle.z = abs(middle.z);
    Mat3<T> to_world = face.last(either(a_.axes, b_.axes).transposed());
    to_world[2] = to_world[2] * side;
    Mat3<T> incident = face.last(either(b_in_a_, b_in_a_.transposed()));
    incident[2] = incident[2] * side;

    const auto facing = AxisChoice<T>::ofLargest(abs(incident[2]));
    const Vec3<T> size = facing.last(select(on_a, b_.size, a_.size));
    Mat3<T> downward = facing.last(incident.transposed());
    unrolled<3>([&](int k) { downward[k] = downward[k] * copysign(size[k], -downward[k].z); });
    const FaceOverlap<T> overlap{face.last(select(on_a, a_.size, b_.size)), middle + downward[2],
                                 downward[0], downward[1]};

    const Vec3<T> origin = select(on_a, a_.pos, b_.pos);
    const Vec3<T> normal = select(on_a, to_world[2], -to_world[2]);
    Mask found = everywhere<T>(false);
    overlap.forEachCorner(lanes, [&](const Vec3<T>& corner, Mask present) {
      const T distance = corner.z - overlap.half.z;
      present = present && distance <= manifold.margin;
      if (!any(present)) return;
      found = found || present;
      const Vec3<T> on_first{corner.x, corner.y, select(on_a, overlap.half.z, corner.z)};
      manifold.add(select(present, distance, T(INFINITY)), origin + to_world.toLocal(on_first),
                   normal, Vec3<T>{});
    });
    return found;
  }

  void addEdgeCrossing(Mask lanes, const Edges& edges, auto& manifold) const {
    struct Edge {
      Vec3<T> center, axis;
      T half;
    };
    const auto edgeOf = [](const Box& box, T index, const Vec3<T>& local_direction) {
      const Vec3<T> along = AxisChoice<T>::ofIndex(index).unit();
      Vec3<T> corner;
      unrolled<3>(
          [&](int k) { corner[k] = copysign(box.size[k], local_direction[k]) * (1.0 - along[k]); });
      return Edge{box.pos + box.axes * corner, box.axes * along, dot(box.size, along)};
    };
    const Edge a = edgeOf(a_, edges.of_a, edges.normal);
    const Edge b = edgeOf(b_, edges.of_b, -b_in_a_.toLocal(edges.normal));
    const T along = nearestOnSegments(b.center - a.center, a.axis, a.half, b.axis, b.half).first;
    manifold.add(select(lanes, edges.gap, T(INFINITY)), a.center + a.axis * along,
                 a_.axes * edges.normal, Vec3<T>{});
  }

  const Box &a_, &b_;
  const Mat3<T> b_in_a_;
  const Vec3<T> offset_;  // of the second, in the frame of the first
};

}  // namespace supple::primitives
