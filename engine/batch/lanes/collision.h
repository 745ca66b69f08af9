// Finds the contacts of a pack of worlds, and gives them to its sink.
#pragma once

#include "engine/batch/lanes.h"
#include "engine/batch/lanes/lone_world.h"
#include "engine/batch/lanes/near_pairs.h"
#include "engine/batch/lanes/sweeps.h"
#include "engine/collision/seams.h"
#include "engine/constraint/sinks/packed_rows.h"

namespace supple::lanes {

template <class T>
class Collision {
 public:
  Collision(const Model& m, const Data<T>& d, PlacedGeoms<T>& geoms, LoneWorld& lone);

  // One for each lane. The data already has their parameters.
  void setModels(std::span<const mjModel* const> models);
  // Only their directions, unless the geoms still have the shapes for which they were found.
  void takeAxes(std::span<KeptAxes* const> kept, bool same_shapes);
  void find(PackedRows<T>& rows);
  MaskOf<T> findImpacts(MaskOf<T> lanes, const T* velocity) {
    return sweeps_.findImpacts(lanes, velocity);
  }

 private:
  // Of a pair. The indices are -1 until they are first needed.
  struct Memory {
    int parameters = -1;
    int separating_axis = -1;
  };

  // Where two convex geoms were last found apart, in the frame of the larger. That holds of any
  // world, and only ever spares a search that would have found nothing.
  struct SeparatingAxis {
    Vec3<T> direction, turned;   // the second is the same direction in the smaller's frame
    T gap_at_origin;             // along it, were the smaller moved to the origin of the larger
    int vertices[T::kLanes][2];  // of hulls, to climb from
  };

  void collide(int index, const NearPieces& pieces, PackedRows<T>& rows);
  void mendSeams(GeomPair pair, const NearPieces& pieces, ManifoldOf<T>& manifold);
  void collideOpen(MaskOf<T> open, int index, ManifoldOf<T>& manifold);
  MaskOf<T> lowOverTerrain(MaskOf<T> near, GeomPair pair, T margin) const;
  void collideConvex(MaskOf<T> near, int index, ManifoldOf<T>& manifold);
  SeparatingAxis& axisOf(int index);
  void setAxis(int i, const KeptAxis& kept);
  void keepAxis(int i, const KeptAxis& found);
  template <class Find>
  void findInEachLane(MaskOf<T> near, ManifoldOf<T>& manifold, Find find);
  void collideEachLane(MaskOf<T> near, GeomPair pair, ManifoldOf<T>& manifold);

  const Model& m_;
  const Data<T>& d_;
  PlacedGeoms<T>& geoms_;
  LoneWorld& lone_;
  NearPairs<T> pairs_;
  Sweeps<T> sweeps_{m_, d_, geoms_, pairs_, lone_};
  PairParameters<T> parameters_{m_, d_};
  std::vector<Memory> memories_;
  std::vector<SeparatingAxis> separating_axes_;
  std::vector<KeptAxes*> kept_;
};

}  // namespace supple::lanes
