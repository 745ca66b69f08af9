// The engine's batch, with flat arrays. supple.batch gives them their shapes.
#include "engine/batch/batch.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "engine/base/error.h"
#include "engine/batch/contact_output.h"
#include "python/bindings/arguments.h"
#include "python/bindings/fields.h"
#include "python/bindings/pictures.h"

namespace supple::python {
namespace {

using Self = nb::pointer_and_handle<Batch>;

// Null `ids` mean all the worlds.
struct Worlds {
  Worlds(const Batch& batch, nb::handle given)
      : listed(given, "ids", true),
        ids(given.is_none()     ? nullptr
            : listed.size() > 0 ? static_cast<const int*>(listed)
                                : &kNone),
        count(given.is_none() ? batch.worlds() : static_cast<int>(listed.size())) {}

  static constexpr int kNone = 0;
  Array<const int> listed;
  const int* ids;
  int count;
};

template <class Number>
nb::object rowsOf(const Self& self, const Number* start, int64_t columns) {
  static constexpr Field kField{.type = kFieldType<Number>, .element_size = sizeof(Number)};
  const int64_t stride = columns * static_cast<int64_t>(sizeof(Number));
  return viewOf(kField, {const_cast<Number*>(start), self.p->worlds(), columns, stride, false},
                self.h);
}

nb::object rowsOf(const Self& self, const Field& field, void* start, size_t count) {
  const auto columns = static_cast<int64_t>(count), size = static_cast<int64_t>(field.element_size);
  return viewOf(field, {start, self.p->worlds(), columns, columns * size, false}, self.h);
}

int runJob(Batch& batch, const Job& job) {
  const nb::gil_scoped_release others_may_run;
  return batch.run(job);
}

// `controls` is worlds x steps x entries, where either of the first two may be 1.
Job rolloutOf(const Batch& batch, const Worlds& worlds, int steps,
              const Array<const double>& controls, int control_spec) {
  const int64_t width = api::mj_stateSize(&batch.model(), control_spec);
  const int64_t given_worlds = controls.extent(0), given_steps = controls.extent(1);
  controls.expectSize((given_worlds == 1 ? int64_t{1} : worlds.count) *
                      (given_steps == 1 ? 1 : steps) * width);
  return {.ids = worlds.ids,
          .count = worlds.count,
          .steps = steps,
          .stops_at_warning = true,
          .control = controls,
          .control_world_stride = given_worlds == 1 ? 0 : given_steps * width,
          .control_step_stride = given_steps == 1 ? 0 : width,
          .control_spec = control_spec};
}

// A record is a field's name or a state's flags, and the bytes to fill.
int rollout(Batch& batch, nb::handle ids, int steps, nb::handle control, int control_spec,
            const nb::list& records, bool leaves_data) {
  const Worlds worlds(batch, ids);
  const Array<const double> controls(control, "control", true);
  Job job = rolloutOf(batch, worlds, steps, controls, control_spec);
  std::deque<Array<mjtByte>> buffers;
  std::vector<Target> targets;
  for (const nb::handle record : records) {
    const Array<mjtByte>& buffer = buffers.emplace_back(record[1], "a record", false);
    const bool named = nb::isinstance<nb::str>(record[0]);
    targets.push_back(batch.recordOf(named ? nb::cast<const char*>(record[0]) : nullptr,
                                     named ? 0 : nb::cast<int>(record[0]), buffer));
    buffer.expectSize(static_cast<int64_t>(targets.back().bytes) * worlds.count * steps);
  }
  job.records = targets;
  job.leaves_data = leaves_data;
  return runJob(batch, job);
}

const ModelField& modelField(const std::string& name) {
  const ModelField* field = findModelField(name);
  if (!field) throw nb::key_error(name.c_str());
  return *field;
}

// The arrays are those of mjBatchGradient, and `by_fields` has one for each name.
int gradient(Batch& batch, int steps, nb::handle control, int control_spec, nb::handle by_state,
             nb::handle by_sensordata, nb::handle by_first_state, nb::handle by_control,
             const nb::dict& by_fields) {
  const Worlds worlds(batch, nb::none());
  const mjModel& m = batch.model();
  const Array<const double> controls(control, "control", true);
  const Array<const double> states(by_state, "by_state", true);
  const Array<const double> readings(by_sensordata, "by_sensordata", true);
  const Array<double> first(by_first_state, "by_first_state", true);
  const Array<double> of_controls(by_control, "by_control", true);
  const int64_t physics = api::mj_stateSize(&m, mjSTATE_FULLPHYSICS);
  const int64_t records = int64_t{worlds.count} * steps;
  states.expectSize(records * physics);
  readings.expectSize(records * m.nsensordata);
  first.expectSize(worlds.count * physics);
  of_controls.expectSize(records * api::mj_stateSize(&m, control_spec));

  std::deque<Array<double>> buffers;
  std::vector<GradientJob::OfField> fields;
  for (const auto [name, array] : by_fields) {
    const ModelField& field = modelField(nb::cast<std::string>(name));
    const Array<double>& buffer = buffers.emplace_back(array, "a field's gradient", false);
    buffer.expectSize(worlds.count * static_cast<int64_t>(field.count(m)));
    fields.push_back({&field, buffer});
  }
  const Job job = rolloutOf(batch, worlds, steps, controls, control_spec);
  const nb::gil_scoped_release others_may_run;
  return batch.differentiate({job, states, readings, first, of_controls, fields});
}

int jacobians(Batch& batch, nb::handle ids, nb::handle body, nb::handle point, nb::handle jacp,
              nb::handle jacr) {
  const Worlds worlds(batch, ids);
  const int64_t size = 3 * batch.model().nv;
  const Array<const int> bodies(body, "body", false);
  const Array<const double> points(point, "point", false);
  const Array<double> linear(jacp, "jacp", false), angular(jacr, "jacr", false);
  bodies.expectSize(worlds.count);
  points.expectSize(int64_t{3} * worlds.count);
  linear.expectSize(size * worlds.count);
  angular.expectSize(size * worlds.count);
  const auto each = [&](const mjModel& m, mjData& d, int64_t i) {
    api::mj_kinematics(&m, &d);
    api::mj_comPos(&m, &d);
    api::mj_jac(&m, &d, &linear[i * size], &angular[i * size], &points[3 * i], bodies[i]);
  };
  const nb::gil_scoped_release others_may_run;
  return batch.apply(worlds.ids, worlds.count, each, false);
}

int rays(Batch& batch, nb::handle ids, nb::handle ray, nb::handle exclude, nb::handle group,
         bool with_static, nb::handle hit) {
  const Worlds worlds(batch, ids);
  const Array<const int> excluded(exclude, "bodyexclude", false);
  const Array<const double> lines(ray, "rays", false);
  const Array<const mjtByte> groups(group, "geomgroup", true);
  const Array<double> hits(hit, "hits", false);
  const int64_t count = excluded.extent(1);
  excluded.expectSize(count * worlds.count);
  groups.expectSize(mjNGROUP);
  lines.expectSize(RayJob::kRayNumbers * excluded.size());
  hits.expectSize(RayJob::kHitNumbers * excluded.size());
  const nb::gil_scoped_release others_may_run;
  return batch.castRays(
      {worlds.ids, worlds.count, count, lines, excluded, groups, with_static, hits});
}

int render(Batch& batch, nb::handle ids, const mjvCamera& camera, int height, int width,
           const mjvOption* option, bool shadows, bool reflections, nb::handle rgb,
           nb::handle depth, nb::handle segmentation) {
  const Worlds worlds(batch, ids);
  const PictureArrays arrays(int64_t{worlds.count} * height * width, rgb, depth, segmentation);
  const PictureJob job{
      worlds.ids,
      worlds.count,
      camera,
      {height, width, arrays.rgb, arrays.depth, arrays.segmentation, option, shadows, reflections}};
  const nb::gil_scoped_release others_may_run;
  return batch.render(job);
}

void construct(Batch* room, const ModelHandle& m, int worlds, int threads, bool persistent,
               bool single, const std::vector<DataHandle*>& lent) {
  std::vector<mjData*> data;
  for (DataHandle* d : lent) {
    if (!d) throw nb::type_error("data must be an MjData, not None");
    d->checkModel(m);
    data.push_back(d->data.get());
  }
  const nb::gil_scoped_release hooks_may_run;  // on the batch's threads, as its worlds are reset
  new (room) Batch(m, worlds, {threads, persistent, single}, data);
  room->setInterruptCheck(checkSignals);
}

void bindArrays(nb::class_<Batch>& type) {
  type.def("state",
           [](Self self) { return rowsOf(self, self.p->stateOf(0), self.p->row().size()); });
  type.def("status", [](Self self) { return rowsOf(self, self.p->status(), 1); });
  type.def("warnings", [](Self self) {
    return rowsOf(self, &self.p->warningsOf(0)->lastinfo, 2 * mjNWARNING);
  });
  type.def("output", [](Self self, const std::string& name) {
    const Field* field = Target::findField(name);
    if (!field) throw nb::key_error(name.c_str());
    std::byte* values = [&] {
      const nb::gil_scoped_release others_may_run;
      return self.p->output(*field);
    }();
    return rowsOf(self, *field, values, Target::countOf(*field, self.p->model()));
  });
  type.def("contact_output", [](Self self, const std::string& name, int count) {
    const Field* member = findContactMember(name);
    if (!member) throw nb::key_error(name.c_str());
    std::byte* values = [&] {
      const nb::gil_scoped_release others_may_run;
      return self.p->contactOutput(*member, count);
    }();
    return rowsOf(self, *member, values, static_cast<size_t>(count) * member->width);
  });
  type.def("model_values", [](Self self, const std::string& name, bool expand) {
    const ModelField& field = modelField(name);
    std::byte* values = expand ? self.p->expand(field) : self.p->expanded(field);
    return values ? rowsOf(self, *field.field, values, field.count(self.p->model())) : nb::none();
  });
  type.def_static("data_fields", [] {
    std::vector<std::string> names;
    for (const Field& field : fieldsOf<mjData>()) {
      if (Target::findField(field.name)) names.emplace_back(field.name);
    }
    return names;
  });
  type.def_static("state_fields", [] {
    return std::vector<std::string>(kStateFields.begin(), kStateFields.end());
  });
  type.def_static("model_fields", [] {
    std::vector<std::string> names;
    for (const ModelField& field : modelFields()) {
      if (field.field->type != FieldType::kChar) names.push_back(field.name);
    }
    return names;
  });
}

}  // namespace

void bindBatch(nb::module_& module) {
  using namespace nb::literals;
  const auto ids = "ids"_a.none();
  nb::class_<Batch> type(module, "_Batch");
  type.def("__init__", construct, nb::keep_alive<1, 2>(), nb::keep_alive<1, 7>());
  bindArrays(type);
  type.def("threads", &Batch::threads).def("lanes", &Batch::laneCount);
  type.def("persistent", &Batch::isPersistent).def("error", &Batch::errorOf);
  type.def("per_world", [](Batch& batch, int stage) {
    const char* reason = batch.perWorld(stage);
    return decoded(reason ? reason : "");
  });
  type.def(
      "run",
      [](Batch& batch, nb::handle given, nb::handle keyframes, int steps, int stage) {
        const Worlds worlds(batch, given);
        const Array<const int> keys(keyframes, "keyframe", true);
        keys.expectSize(worlds.count);
        return runJob(batch, {.ids = worlds.ids,
                              .count = worlds.count,
                              .resets = !keyframes.is_none(),
                              .keys = keys,
                              .steps = steps,
                              .stage = stage});
      },
      ids, "keyframes"_a.none(), "steps"_a, "stage"_a);
  type.def("rollout", rollout, ids, "steps"_a, "control"_a.none(), "control_spec"_a, "records"_a,
           "leaves_data"_a = false);
  type.def("gradient", gradient, "steps"_a, "control"_a.none(), "control_spec"_a,
           "by_state"_a.none(), "by_sensordata"_a.none(), "by_first_state"_a.none(),
           "by_control"_a.none(), "by_fields"_a);
  type.def("jacobians", jacobians, ids, "body"_a, "point"_a, "jacp"_a, "jacr"_a);
  type.def("rays", rays, ids, "rays"_a, "exclude"_a, "groups"_a.none(), "with_static"_a, "hits"_a);
  type.def("render", render, ids, "camera"_a, "height"_a, "width"_a, "option"_a.none(), "shadows"_a,
           "reflections"_a, "rgb"_a = nb::none(), "depth"_a = nb::none(),
           "segmentation"_a = nb::none());
  type.def(
      "set_constants",
      [](Batch& batch, nb::handle given) {
        const Worlds worlds(batch, given);
        const nb::gil_scoped_release others_may_run;
        return batch.setConstants(worlds.ids, worlds.count);
      },
      ids);
  type.def("set_models", [](Batch& batch, const std::vector<const ModelHandle*>& models) {
    batch.setModels(std::vector<const mjModel*>(models.begin(), models.end()));
  });
  type.def("take_edits", [](Batch& batch, const ModelHandle& m) { return batch.takeEdits(m); });
  type.def("write_model",
           [](Batch& batch, int world, ModelHandle& m) { batch.writeModel(world, m); });
  type.def("write_data", [](Batch& batch, int world, DataHandle& d) {
    d.checkModel(batch.model());
    batch.writeData(world, *d.data);
  });
}

}  // namespace supple::python
