#pragma once

#include <cstddef>

#include "engine/base/arena.h"
#include "engine/data/view.h"

namespace supple {

// Calls visit(index, contact) for a run of them. Rows need only a contact's head and tail, a
// pattern that the processor does not foresee, so in a large scene each would be a wait for memory.
template <class Visit>
[[gnu::always_inline]] inline void forEachContact(const State& d, Counter<1> contacts,
                                                  Visit visit) {
  constexpr int kAhead = 12;
  for (int c : contacts) {
    if (c + kAhead < d.ncon) {
      const auto* bytes = reinterpret_cast<const std::byte*>(d.contact + c + kAhead);
      for (size_t at = 0; at < offsetof(mjContact, H); at += kAlignment)
        __builtin_prefetch(bytes + at);
      __builtin_prefetch(bytes + offsetof(mjContact, dim));
      __builtin_prefetch(bytes + sizeof(mjContact) - 1);
    }
    visit(c, d.contact[c]);
  }
}

}  // namespace supple
