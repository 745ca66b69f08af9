#include "python/bindings/module.h"

#include <chrono>
#include <set>

#include "engine/base/error.h"
#include "engine/base/range.h"
#include "engine/batch/interruption.h"
#include "generated/tools.h"
#include "python/bindings/arguments.h"
#include "python/bindings/named.h"
#include "python/bindings/pictures.h"

namespace supple::python {
namespace {

template <size_t kCount>
nb::tuple strings(const char* (&table)[kCount]) {
  nb::list items;
  for (const char* text : table) items.append(text);
  return nb::tuple(items);
}

void step(ModelHandle& m, DataHandle& d, int nstep) {
  d.checkModel(m);
  const nb::gil_scoped_release others_may_run;
  const double start = steadyClock();
  Interruption interruption(checkSignals);
  for (int i : upTo(nstep)) {
    if (i > 0 && interruption.hasCome(0)) break;
    api::mj_step(&m, d.data.get());
  }
  // With no clock the stages are not timed, but the whole costs only two readings.
  if (!mjcb_time) d.data->timer[mjTIMER_STEP].duration += steadyClock() - start;
  interruption.rethrow();
}

// C trusts each row to have room for the entries that it gains.
void addInertia(ModelHandle& m, DataHandle& d, nb::handle given_values, nb::handle given_counts,
                nb::handle given_starts, nb::handle given_columns) {
  d.checkModel(m);
  const Array<double> values(given_values, "dst", false);
  const Array<int> counts(given_counts, "rownnz", false), starts(given_starts, "rowadr", false),
      columns(given_columns, "colind", false);
  counts.expectSize(m.nv);
  starts.expectSize(m.nv);
  columns.expectSize(values.size());
  for (int row : upTo(m.nv)) {
    const int64_t room = values.size() - starts[row];
    if (starts[row] < 0 || counts[row] < 0 || counts[row] > room)
      fail("row {} is outside dst", row);
    std::set<int> merged(columns + starts[row], columns + starts[row] + counts[row]);
    for (int k : run(m.M_rowadr[row], m.M_rownnz[row])) merged.insert(m.M_colind[k]);
    if (std::ssize(merged) > room) fail("row {} of dst has no room for its new entries", row);
  }
  api::mj_addM(&m, d.data.get(), values, counts, starts, columns);
}

}  // namespace

void checkSignals() {
  const nb::gil_scoped_acquire lock;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

double steadyClock() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

nb::object convertToArray(nb::handle given, const char* format) {
  static nb::handle convert;  // set under the interpreter's lock, and never freed
  if (!convert) convert = nb::getattr(nb::module_::import_("numpy"), "ascontiguousarray").release();
  return convert(given, format);
}

NB_MODULE(_supple, module) {
  const nb::exception<Error> fatal(module, "FatalError");
  nb::set_leak_warnings(false);  // a program may well end with its models alive
  module.attr("SUPPLE_VERSION") = SUPPLE_VERSION;
  module.attr("mjDISABLESTRING") = strings(mjDISABLESTRING);
  module.attr("mjENABLESTRING") = strings(mjENABLESTRING);
  module.attr("mjTIMERSTRING") = strings(mjTIMERSTRING);

  bindRecords(module);
  bindModel(module);
  bindData(module);
  bindNamedAccess(module);
  bindHeaders(module);
  bindViewer(module);
  bindHistories(module);
  bindStates(module);
  bindStorage(module);
  bindEditing(module);
  bindBatch(module);
  bindPictures(module);
  bindCallbacks(module);
  bindLibrary(module);
  module.def(
      "mj_setLengthRange",
      [](ModelHandle& m, DataHandle& d, int index, const mjLROpt& opt) {
        d.checkModel(m);
        const nb::gil_scoped_release others_may_run;
        char error[1024];
        if (!api::mj_setLengthRange(&m, d.data.get(), index, &opt, error, sizeof error))
          throw Error(error);
      },
      nb::arg("m"), nb::arg("d"), nb::arg("index"), nb::arg("opt"),
      "Finds an actuator's length range by simulation.");
  module.def("mj_addM", addInertia, nb::arg("m"), nb::arg("d"), nb::arg("dst"), nb::arg("rownnz"),
             nb::arg("rowadr"), nb::arg("colind"), "Adds M's lower triangle to a sparse matrix.");
  module.def("mj_step", step, nb::arg("m"), nb::arg("d"), nb::arg("nstep") = 1,
             "Advances by nstep time steps.");
}

}  // namespace supple::python
