// The objects on a tendon's path.
#include <cmath>

#include "compiler/edit/editing.h"

namespace supple {

mjsWrap& wrapAt(Tendon& tendon, int64_t index) {
  checkId(index, std::ssize(tendon.path), "object on the path");
  tendon.handles.resize(tendon.path.size());
  // A tendon that was copied starts with the handles of its original.
  auto* handle = static_cast<WrapHandle*>(tendon.handles[index].get());
  if (!handle || handle->tendon != &tendon) {
    const auto made = std::make_shared<WrapHandle>();
    tendon.handles[index] = made;
    handle = made.get();
    handle->origin = handle->owner = tendon.owner;
    handle->tendon = &tendon;
    handle->id = static_cast<int>(index);
  }
  PathObject& object = tendon.path[index];
  object.wrap.element = handle;
  object.wrap.type = object.isSpool() ? mjWRAP_SPOOL : object.type;
  object.wrap.info = &handle->note;
  return object.wrap;
}

mjsWrap& extendPath(Tendon& tendon, PathObject object) {
  tendon.path.push_back(std::move(object));
  return wrapAt(tendon, std::ssize(tendon.path) - 1);
}

}  // namespace supple
