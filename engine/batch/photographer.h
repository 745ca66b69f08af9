// Takes the pictures of a batch's worlds. viewer/rays has it, beside the scenes that it draws.
#pragma once

#include <supple/batch.h>

#include <memory>

namespace supple {

// What mjb_render is to do. The pictures are by position.
struct PictureJob {
  const int* ids = nullptr;  // null for all the worlds
  int count = 0;
  mjvCamera camera;
  mjBatchPictures pictures;
};

class Photographer {
 public:
  virtual ~Photographer() = default;

  // The data needs only its state. Different threads may call at once.
  virtual void take(const PictureJob& job, int position, const mjModel& m, mjData& d,
                    int thread) = 0;
};

// The worlds share the trees and the images of the model's assets, which must not change while it
// lives.
std::unique_ptr<Photographer> makePhotographer(const mjModel& shared, int threads);

}  // namespace supple
