// The strings and vectors that the public structs point to.
#include "compiler/spec/kinds.h"
#include "generated/owned_members.h"

namespace supple {
namespace {

// These are compiled once for each type of member, and not once for each member.
struct Clone {
  template <class T>
  [[gnu::noinline]] void operator()(T*& member) const {
    member = member ? new T(*member) : new T();
  }
};

struct Delete {
  template <class T>
  [[gnu::noinline]] void operator()(T* member) const {
    delete member;
  }
};

}  // namespace

template <class S>
Owned<S>::Owned() : S{} {
  forEachOwnedMember(*this, Clone());
}

template <class S>
Owned<S>::Owned(const Owned& other) : S(other) {
  forEachOwnedMember(*this, Clone());
}

template <class S>
Owned<S>::~Owned() {
  forEachOwnedMember(*this, Delete());
}

template <class S>
S withoutPointers(const S& values) {
  S bare = values;
  bare.element = nullptr;
  forEachOwnedMember(bare, [](auto*& member) { member = nullptr; });
  return bare;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define INSTANTIATE(S)      \
  template struct Owned<S>; \
  template S withoutPointers(const S&)
// NOLINTEND(bugprone-macro-parentheses)
INSTANTIATE(mjSpec);
INSTANTIATE(mjsPlugin);
SUPPLE_FOR_EACH_STRUCT(INSTANTIATE);
#undef INSTANTIATE

}  // namespace supple
