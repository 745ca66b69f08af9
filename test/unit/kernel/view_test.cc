// This file is optimized, so that the compiler would use strict aliasing if it were allowed to.
#include "engine/data/view.h"

#include <gtest/gtest.h>

#include <memory>

namespace supple {
namespace {

[[gnu::noinline]] mjtSize readAfterWritingBoth(Model& typed, mjModel& plain) {
  typed.nv = 1;
  plain.nv = 2;
  return typed.nv;
}

[[gnu::noinline]] double* readAfterWritingBoth(mjData& plain, WorldData& typed, Vec3d* rows) {
  plain.xpos = nullptr;
  typed.xpos = rows;
  return plain.xpos;
}

TEST(Views, SeeWhatIsWrittenThroughTheOtherForm) {
  const auto model = std::make_unique<mjModel>();
  const auto data = std::make_unique<mjData>();
  Vec3d row{};
  // Hidden from the optimizer, which could otherwise see that both forms are one object.
  mjModel* volatile same_model = model.get();
  mjData* volatile same_data = data.get();
  EXPECT_EQ(readAfterWritingBoth(view(same_model), *model), 2);
  EXPECT_EQ(readAfterWritingBoth(*data, view(same_data), &row), &row.x);
}

}  // namespace
}  // namespace supple
