// The kinds of constraint other than contacts, whose rows come after these. A kind has
//   kDisabledBy          its bit of opt.disableflags
//   budget(m, d, room)   which adds the most room that its rows can need
//   emit(m, d, sink)     which gives its blocks to a sink, as block.h describes
#pragma once

#include "engine/constraint/kinds/capstan.h"
#include "engine/constraint/kinds/dry_friction.h"
#include "engine/constraint/kinds/equality.h"
#include "engine/constraint/kinds/limit.h"

namespace supple {

// In the order of their rows.
template <class Visit>
void forEachKind(Visit visit) {
  visit(Equalities());
  visit(DryFriction());
  visit(Capstans());
  visit(Limits());
}

template <Scalar T, class Sink>
void emitBlocks(const Model& m, const Data<T>& d, Sink& sink) {
  forEachKind([&](auto kind) {
    if (!disabled(m, mjDSBL_CONSTRAINT | kind.kDisabledBy)) kind.emit(m, d, sink);
  });
}

}  // namespace supple
