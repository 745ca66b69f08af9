// The functions on histories, whose array sizes depend on the element.
#include "engine/data/history.h"

#include "python/bindings/arguments.h"

namespace supple::python {
namespace {

void checkIndex(int id, int64_t count, const char* kind) {
  if (id >= 0 && id < count) return;
  throw nb::index_error(
      fmt::format("there is no {} with id {}: the count is {}", kind, id, count).c_str());
}

nb::object readControls(ModelHandle& m, DataHandle& d, int id, double time, nb::object result,
                        int interp) {
  d.checkModel(m);
  checkIndex(id, m.nactuator, "actuator");
  const Array<double> out(result, "result", false);
  out.expectSize(m.actuator_ctrlnum[id]);
  if (const double* sample = api::mj_readCtrl(&m, d.data.get(), id, time, out, interp)) {
    std::memmove(out, sample, out.size() * sizeof(double));
  }
  return result;
}

nb::object readSensor(ModelHandle& m, DataHandle& d, int id, double time, nb::object result,
                      int interp) {
  d.checkModel(m);
  checkIndex(id, m.nsensor, "sensor");
  const Array<double> out(result, "result", false);
  out.expectSize(m.sensor_dim[id]);
  if (const double* sample = api::mj_readSensor(&m, d.data.get(), id, time, out, interp)) {
    std::memmove(out, sample, out.size() * sizeof(double));
  }
  return result;
}

struct Samples {
  Samples(nb::handle given_times, nb::handle given_values, int64_t count, int64_t width)
      : times(given_times, "times", true), values(given_values, "values", false) {
    if (count == 0) return;  // the engine says that there is no history
    times.expectSize(count);
    values.expectSize(count * width);
  }

  Array<const double> times, values;
};

void initControls(ModelHandle& m, DataHandle& d, int id, nb::handle times, nb::handle values) {
  d.checkModel(m);
  checkIndex(id, m.nactuator, "actuator");
  const Samples given(times, values, view(&m).actuator_history[id][0], m.actuator_ctrlnum[id]);
  api::mj_initCtrlHistory(&m, d.data.get(), id, given.times, given.values);
}

void initReadings(ModelHandle& m, DataHandle& d, int id, nb::handle times, nb::handle values,
                  double phase) {
  d.checkModel(m);
  checkIndex(id, m.nsensor, "sensor");
  const Samples given(times, values, view(&m).sensor_history[id][0], m.sensor_dim[id]);
  api::mj_initSensorHistory(&m, d.data.get(), id, given.times, given.values, phase);
}

}  // namespace

void bindHistories(nb::module_& module) {
  using namespace nb::literals;
  module.def("mj_readCtrl", readControls, "m"_a, "d"_a, "id"_a, "time"_a, "result"_a, "interp"_a,
             "Fills and gives `result`: an actuator's controls at a time, after its delay.");
  module.def("mj_readSensor", readSensor, "m"_a, "d"_a, "id"_a, "time"_a, "result"_a, "interp"_a,
             "Fills and gives `result`: a sensor's reading at a time, after its delay.");
  module.def("mj_initCtrlHistory", initControls, "m"_a, "d"_a, "id"_a, "times"_a.none(), "values"_a,
             "Sets an actuator's samples, oldest first. `times` may be None.");
  module.def("mj_initSensorHistory", initReadings, "m"_a, "d"_a, "id"_a, "times"_a.none(),
             "values"_a, "phase"_a,
             "Sets a sensor's samples, oldest first, and when it was last due.");
}

}  // namespace supple::python
