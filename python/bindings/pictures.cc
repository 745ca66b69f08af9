// What supple.Renderer draws with when there is no OpenGL.
#include "python/bindings/pictures.h"

#include "viewer/rays/ray_renderer.h"

namespace supple::python {
namespace {

struct RayRenderer {
  explicit RayRenderer(const ModelHandle& m) : assets(m), renderer(assets) {}

  viewer::SharedAssets assets;
  viewer::RayRenderer renderer;
};

void draw(RayRenderer& self, const mjvScene& scene, int height, int width, nb::handle rgb,
          nb::handle depth, nb::handle segmentation) {
  const PictureArrays arrays(asCount(height, "height") * asCount(width, "width"), rgb, depth,
                             segmentation);
  self.renderer.draw(self.assets.model(), scene,
                     {height, width, arrays.rgb, arrays.depth, arrays.segmentation});
}

}  // namespace

void bindPictures(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<RayRenderer>(module, "_RayRenderer")
      .def(nb::init<const ModelHandle&>(), nb::keep_alive<1, 2>())
      .def("draw", draw, "scene"_a, "height"_a, "width"_a, "rgb"_a = nb::none(),
           "depth"_a = nb::none(), "segmentation"_a = nb::none());
}

}  // namespace supple::python
