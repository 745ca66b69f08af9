// Draws scenes by casting rays, with no OpenGL.
#pragma once

#include "engine/math/spatial/box_tree.h"
#include "viewer/rays/objects.h"

namespace supple::viewer {

// For one thread at a time.
class RayRenderer {
 public:
  explicit RayRenderer(SharedAssets& shared) : maker_(shared) {}

  // `m` is the model that the scene was made from.
  void draw(const mjModel& m, const mjvScene& scene, const camera::Film& film);

 private:
  void arrangeObjects();
  void outlineObjects(const camera::Film& film);
  bool raysGoOn() const;
  void chooseMirror(const mjvScene& scene);
  void setLights(const mjvScene& scene);
  void setAtmosphere(const mjModel& m, const mjvScene& scene);

  ObjectMaker maker_;
  camera::Scenery scenery_{};
  std::vector<Bounds> boxes_;  // of the objects
  std::vector<int> bounded_;   // the objects that have boxes
};

}  // namespace supple::viewer
