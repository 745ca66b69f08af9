// The objects on a tendon's path.
#include <cmath>

#include "compiler/edit/editing.h"

namespace supple {

WrapHandle& wrapAt(Tendon& tendon, int64_t index) {
  checkId(index, std::ssize(tendon.path), "object on the path");
  tendon.handles.resize(tendon.path.size());
  // A tendon that was copied starts with the handles of its original.
  auto* kept = static_cast<WrapHandle*>(tendon.handles[index].get());
  if (kept && kept->tendon == &tendon) return *kept;
  const auto handle = std::make_shared<WrapHandle>();
  handle->element = (tendon.handles[index] = handle).get();
  handle->type = tendon.path[index].type;
  handle->turns = NAN;
  handle->info = &handle->note;
  handle->origin = handle->owner = tendon.owner;
  handle->tendon = &tendon;
  handle->id = static_cast<int>(index);
  return *handle;
}

WrapHandle& extendPath(Tendon& tendon, PathObject object) {
  tendon.path.push_back(std::move(object));
  return wrapAt(tendon, std::ssize(tendon.path) - 1);
}

}  // namespace supple
