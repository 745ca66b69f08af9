// A scene's shapes, as the objects that rays meet.
#pragma once

#include <deque>

#include "viewer/rays/ray_assets.h"
#include "viewer/render/view.h"

namespace supple::viewer {

class ObjectMaker {
 public:
  explicit ObjectMaker(SharedAssets& shared) : assets_(shared) {}

  RayAssets& assets() { return assets_; }

  // Replaces `objects`. What they point to lasts until the next call.
  void make(const mjModel& m, const mjvScene& scene, const View& view, const camera::Film& film,
            std::vector<camera::Object>& objects);

 private:
  class Page;

  RayAssets assets_;
  // Of flexes, skins and discs, in the order that they come. Each mostly has the same shape as in
  // the last picture, and then keeps its tree.
  std::deque<camera::Mesh> passing_meshes_;
};

}  // namespace supple::viewer
