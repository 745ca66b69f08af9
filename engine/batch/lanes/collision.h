// Finds the contacts of a pack of worlds, and gives them to its sink.
#pragma once

#include "engine/batch/lanes/lone_world.h"
#include "engine/batch/lanes/pair_parameters.h"
#include "engine/constraint/sinks/packed_rows.h"

namespace supple::lanes {

// A geom in every lane, as primitives.h takes it.
template <class T>
struct PackedShape {
  Vec3<T> pos, size;
  Mat3<T> axes;
  Vec3<T> box_center, box_half;  // in its own frame
  T radius;
};

template <class T>
class Collision {
 public:
  Collision(const Model& m, const Data<T>& d, LoneWorld& lone);

  // One for each lane. The data already has their parameters.
  void setModels(std::span<const mjModel* const> models);
  void find(PackedRows<T>& rows);

 private:
  // Two geoms that may touch. The indices are -1 until they are first needed.
  struct Pair : ContactPair {
    int parameters = -1;
    int separating_axis = -1;
  };

  // A sphere around the geoms of a moving body, or around one geom that does not move.
  struct Cluster {
    Vec3<T> center, world_center;
    T radius;
    T margin;  // its share of the reach of any of its pairs
    int body, first_geom, geom_count;
  };
  // The pairs between two clusters.
  struct Group {
    int clusters[2], first_pair, pair_count;
    bool has_box;  // the first is a geom that does not move, and that its box bounds better
  };

  // Where two convex geoms were last found apart, in the frame of the first. That holds of any
  // world, and only ever spares a collider's call that would have found nothing.
  struct SeparatingAxis {
    Vec3<T> direction, pos;
    Mat3<T> axes;
    T gap;  // along the direction; minus infinity if a better direction is worth a search
  };

  void listPairs();
  void addGroup(int first_cluster, int second_cluster, int first_pair);
  const Vec3<T>& centerOf(int geom);
  const PackedShape<T>& shapeOf(int geom);
  MaskOf<T> spheresMeet(int geom, const Vec3<T>& center, const Vec3<T>& other, T reach);
  MaskOf<T> reachesBox(int geom, const Vec3<T>& center, T reach);
  unsigned lowOverTerrain(MaskOf<T> near, const Pair& pair, T margin) const;
  void collide(Pair& pair, PackedRows<T>& rows);
  unsigned stillNear(MaskOf<T> near, Pair& pair, T margin);
  std::pair<Shape, Shape> shapesIn(int lane, GeomPair pair);
  void collideEachLane(unsigned chosen, const Pair& pair, ManifoldOf<T>& manifold);
  bool moveAsOne(int body1, int body2) const { return lastDof(m_, body1) == lastDof(m_, body2); }

  const Model& m_;
  const Data<T>& d_;
  LoneWorld& lone_;
  std::vector<const mjModel*> models_;
  std::vector<int> clustered_geoms_;
  std::vector<Cluster> clusters_;
  std::vector<Group> groups_;
  std::vector<Pair> pairs_;
  PairParameters<T> parameters_{m_, d_};
  std::vector<SeparatingAxis> separating_axes_;
  int first_explicit_pair_ = 0;

  // Geoms are placed when they are first needed.
  enum Placed : char { kNowhere, kCenter, kWhole };
  std::vector<PackedShape<T>> shapes_;
  std::vector<Placed> placed_;
};

}  // namespace supple::lanes
