// mj_setState, which also takes a whole state that was stored without the guards' part.
#include "engine/data/state.h"

#include "engine/data/view.h"
#include "python/bindings/arguments.h"

namespace supple::python {
namespace {

void setStoredState(ModelHandle& m, DataHandle& d, nb::handle given, int signature) {
  const Array<const double> state(given, "state", false);
  d.checkModel(m);
  const int whole = stateSize(m, signature);
  if (state.size() == whole) return setState(m, *d.data, state, signature);

  int flagged = 0;
  for (int i : upTo(mjNSTATE)) flagged += stateSize(m, signature & 1 << i);
  if (state.size() != flagged) state.expectSize(whole);
  const double* next = state;
  for (int i : upTo(mjNSTATE)) {
    setState(m, *d.data, next, signature & 1 << i);
    next += stateSize(m, signature & 1 << i);
  }
}

}  // namespace

void bindStates(nb::module_& module) {
  using namespace nb::literals;
  module.def(
      "mj_setState", setStoredState, "m"_a, "d"_a, "state"_a, "sig"_a,
      nb::sig("def mj_setState(m: MjModel, d: MjData, state: numpy.typing.ArrayLike, sig: int) -> "
              "None"),
      "Unpacks a vector made by mj_getState. If it lacks the guards' part, they start afresh.");
}

}  // namespace supple::python
