#pragma once

#include <algorithm>
#include <cstddef>

#include "engine/base/prefetch.h"
#include "engine/data/view.h"

namespace supple {

// Calls visit(index, contact) for a run of them. In a large scene each would be a wait for memory.
template <class Visit>
[[gnu::always_inline]] inline void forEachContact(const WorldData& d, Counter<1> contacts,
                                                  Visit visit) {
  constexpr int kAhead = 12;
  for (int c : contacts) {
    if (c + kAhead < d.ncon) prefetch(d.contact + c + kAhead, offsetof(mjContact, wrench));
    visit(c, d.contact[c]);
  }
}

// For a pass that reads less. Fetches the ids of a later contact and, if `placed`, where it is.
inline void prefetchAfter(const WorldData& d, int contact, bool placed) {
  const mjContact& later = d.contact[std::min(contact + 16, d.ncon - 1)];
  prefetch(&later.dim);
  prefetch(later.span + 2);
  if (placed) {
    prefetch(later.pos);
    prefetch(later.frame + 2);
  }
}

}  // namespace supple
