// The arrays that Python lends for some pictures of one size. Any may be None.
#pragma once

#include "python/bindings/arguments.h"

namespace supple::python {

struct PictureArrays {
  PictureArrays(int64_t pixels, nb::handle given_rgb, nb::handle given_depth,
                nb::handle given_segmentation)
      : rgb(given_rgb, "rgb", true),
        depth(given_depth, "depth", true),
        segmentation(given_segmentation, "segmentation", true) {
    rgb.expectSize(3 * pixels);
    depth.expectSize(pixels);
    segmentation.expectSize(2 * pixels);
  }

  Array<mjtByte> rgb;
  Array<float> depth;
  Array<int> segmentation;
};

void bindPictures(nb::module_& module);

}  // namespace supple::python
