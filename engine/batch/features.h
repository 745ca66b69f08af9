// Which features of a model run in lanes. One does only if features.cc says so. A field that it
// does not list and that is not all zeros, or a value of an enum that it does not list, sends the
// model to mj_step. So a new feature that says nothing runs per world, and is never skipped.
#pragma once

#include <string>

#include "engine/data/model_fields.h"
#include "engine/data/view.h"

namespace supple {

// Names something in the model that lanes do not run. Empty if there is nothing.
std::string featureOutsideLanes(const Model& m);

// Whether a field of mjModel has no part in what lanes compute, and so may differ freely.
bool isOutsideLanes(const ModelField& field);

// Whether lanes honour a field, or ignore it while its feature is off. Any other must be zero.
bool isDeclared(const ModelField& field);

// Whether lanes keep a field of mjtNum in packs, as parameters. They read the others that they
// honour from each lane's own model.
bool isPacked(const ModelField& field);

// Whether a world's real numbers leave it in lanes that were planned for the `shared` model.
bool numbersFitLanes(const Model& shared, const Model& world);

bool isAllZeros(const ModelField& field, const mjModel& m);

// Of a list that has spaces between its words.
bool isListed(std::string_view word, std::string_view words);

template <class Test>
bool anyOf(int64_t count, Test test) {
  for (int i : upTo(count)) {
    if (test(i)) return true;
  }
  return false;
}

inline bool mayCollide(const Model& m, int geom) {
  return m.geom_contype[geom] || m.geom_conaffinity[geom];
}

}  // namespace supple
