// Finds the contacts of a pack of worlds, and writes their rows.
#pragma once

#include "engine/collision/contact_parameters.h"
#include "engine/lanes/lone_world.h"
#include "engine/lanes/rows.h"

namespace supple::lanes {

// A geom in every lane, as primitives.h takes it.
template <class T>
struct Solid {
  Vec3<T> pos, size;
  Mat3<T> axes;
  Vec3<T> box_center, box_half;  // in its own frame
};

// Two geoms that may touch, with what their contacts share.
struct Pair : ContactPair {
  int parting = -1;  // its index among those of convex pairs
  int dim = 0;       // 0 until the rest is first needed
  double solref[mjNREF], solreffriction[mjNREF], solimp[mjNIMP];
};

// Adds the rows of a touch in the lanes in which it is within the pair's margin.
template <class T>
void addContact(const Model& m, const Data<T>& d, const Links& links, Pair& pair, T distance,
                const Vec3<T>& pos, const Vec3<T>& normal, const Vec3<T>& tangent, Rows<T>& rows);

template <class T>
class Contacts {
 public:
  Contacts(const Model& m, const Data<T>& d, const Links& links, LoneWorld& lone);

  // One for each lane. The data already has their parameters.
  void setModels(std::span<const mjModel* const> models);
  void find(Rows<T>& rows);

 private:
  // A sphere around the geoms of a moving body, or around one geom that does not move.
  struct Cluster {
    Vec3<T> center, world_center;
    T radius;
    int body, first_geom, geom_count;
  };
  // The pairs between two clusters.
  struct Group {
    int clusters[2], first_pair, pair_count;
    double margin;
  };

  // Where two convex geoms were last found apart, in the frame of the first. That holds of any
  // world, and only ever spares a collider's call that would have found nothing.
  struct SeparatingAxisCache {
    Vec3<T> direction, pos;
    Mat3<T> axes;
    T gap;  // along the direction; minus infinity if a better direction is worth a search
  };

  void listPairs();
  void addGroup(int first_cluster, int second_cluster, int first_pair);
  const Vec3<T>& centerOf(int geom);
  const Solid<T>& solidOf(int geom);
  MaskOf<T> spheresMeet(int geom, const Vec3<T>& center, const Vec3<T>& other, T reach);
  void collide(Pair& pair, Rows<T>& rows);
  unsigned stillNear(MaskOf<T> near, Pair& pair);
  std::pair<Shape, Shape> shapesIn(int lane, GeomPair pair);
  void collideEachLane(unsigned chosen, Pair& pair, Rows<T>& rows);

  const Model& m_;
  const Data<T>& d_;
  const Links& links_;
  LoneWorld& lone_;
  std::vector<const mjModel*> models_;
  std::vector<int> clustered_geoms_;
  std::vector<Cluster> clusters_;
  std::vector<Group> groups_;
  std::vector<Pair> pairs_;
  std::vector<SeparatingAxisCache> partings_;
  int first_explicit_pair_ = 0;

  // Geoms are placed when they are first needed.
  enum Placed : char { kNowhere, kCenter, kWhole };
  std::vector<Solid<T>> solids_;
  std::vector<Placed> placed_;
};

}  // namespace supple::lanes
