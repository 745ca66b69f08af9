// The smooth dynamics on dual numbers, against differences of mj_forward. The library has no such
// instances of its templates, so their files are compiled again here.
#include <gtest/gtest.h>

#include "engine/data/allocation.h"
#include "engine/data/model_fields.h"
#include "engine/data/view.h"
#include "engine/math/scalar/dual.h"
#include "generated/api.h"

#undef SUPPLE_INSTANTIATE
#define SUPPLE_INSTANTIATE(kernel) static_assert(true)
#pragma GCC diagnostic ignored "-Wunused-function"
// NOLINTBEGIN(bugprone-suspicious-include)
#include "engine/actuator/actuation.cc"
#include "engine/actuator/transmission.cc"
#include "engine/dynamics/tree/bias_force.cc"
#include "engine/dynamics/tree/inertia.cc"
#include "engine/dynamics/tree/kinematics.cc"
// NOLINTEND(bugprone-suspicious-include)

namespace supple {
namespace {

using Number = Dual<double>;

constexpr const char* kRobot = R"(<mujoco>
  <default><geom size=".05 .1 .07" type="box" contype="0"/></default>
  <worldbody>
    <site name="post" pos="0 .3 0"/>
    <body pos="0 0 1"><freejoint/><geom pos=".1 0 0"/>
      <body pos=".2 0 .1" euler="10 20 30"><joint name="ball" type="ball" pos="0 .1 0"/><geom/>
        <body pos="0 .3 0">
          <joint name="slide" type="slide" axis="1 2 0"/>
          <joint name="hinge" axis="0 1 1" pos=".1 0 0" armature=".1"/>
          <geom euler="40 0 10"/><site name="tip" pos=".1 .1 0"/>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position joint="slide" kp="5" kv="1"/>
    <general joint="hinge" dyntype="filterexact" dynprm=".1" actearly="true" gaintype="affine"
             gainprm="1 2 3"/>
    <muscle joint="slide" lengthrange="-1 1" force="5"/>
    <pid joint="hinge" kp="4" kv="1" ki="2"/>
    <dcmotor joint="hinge" motorconst=".3" resistance="2" inductance=".01 0" cogging=".05 6 .3"/>
    <orientation joint="ball" kp="3" kv=".5"/>
    <position site="tip" refsite="post" gear="1 0 1 0 1 0" kp="2"/>
    <motor cranksite="tip" slidersite="post" cranklength="3"/>
  </actuator>
</mujoco>)";

ModelPtr compileRobot() {
  mjSpec* spec = api::mj_parseXMLString(kRobot, nullptr, nullptr, 0);
  ModelPtr model(api::mj_compile(spec, nullptr));
  api::mj_deleteSpec(spec);
  return model;
}

// The arrays of mjData, and the parameters of the model, as dual numbers.
class DualData : public LaneData<Number> {
 public:
  explicit DualData(const mjModel& m) : LaneData<Number>{}, workspace_(1 << 20) {
    Arena& memory = workspace_.scratch;
    arena = &workspace_;
    for (int i = 0; Field field : fieldsOf<mjData>()) {
      field.offset = kDataOffsets<Number>[i++];
      if (field.storage != Storage::kBuffer) continue;
      field.setPointerIn(static_cast<Data<Number>*>(this),
                         memory.filled<std::byte>(2 * field.bytes(m)));
    }
    forEachParameter(own, [&]<class Member>(const char* name, Member& member) {
      const ModelField& field = *findModelField(name);
      auto* numbers = reinterpret_cast<Number*>(&member);
      if constexpr (std::is_pointer_v<Member>) {
        numbers = memory.array<Number>(field.count(m));
        member = reinterpret_cast<Member>(numbers);
      }
      std::copy_n(reinterpret_cast<double*>(field.bytesIn(m).data()), field.count(m), numbers);
    });
    mounts = {own.body_ipos,  own.geom_pos,  own.site_pos,
              own.body_iquat, own.geom_quat, own.site_quat};
  }

 private:
  Workspace workspace_;
};

void smoothDynamics(const Model& m, Data<Number>& d) {
  centeredKinematics(m, d);
  compositeInertia(m, d);
  moveRun(m, d, BodyRun::all(m));
  newtonEuler<Number>(m, d, nullptr, d.qfrc_bias);
  transmission(m, d);
  for (int i : upTo(m.nout)) d.actuator_velocity[i] = momentRow(d, i).dot(d.qvel);
  actuation(m, d);
}

// Calls visit(array, size) for what is varied, of either kind of data.
template <class AnyData, class Visit>
void forEachInput(const mjModel& m, AnyData& d, Visit visit) {
  visit(d.qpos, m.nq);
  visit(d.qvel, m.nv);
  visit(d.act, m.na);
  visit(d.ctrl, m.nu);
}

template <class T, class AnyData>
std::vector<T> outputsOf(const mjModel& m, const AnyData& d) {
  std::vector<T> outputs;
  const auto append = [&](const auto* array, long size) {
    const auto* numbers = reinterpret_cast<const T*>(array);
    outputs.insert(outputs.end(), numbers, numbers + size);
  };
  append(d.geom_xpos, 3 * m.ngeom);
  append(d.geom_xmat, 9 * m.ngeom);
  append(d.M, m.nC);
  append(d.qfrc_bias, m.nv);
  append(d.act_dot, m.na);
  append(d.actuator_force, m.nout);
  append(d.qfrc_actuator, m.nv);
  return outputs;
}

// With a `reach` of zero the model is at rest in its reference pose, where every turn is zero.
void expectDerivativesOfRobot(double reach) {
  constexpr double kStep = 1e-7, kTolerance = 1e-5;
  const ModelPtr model = compileRobot();
  const mjModel& m = *model;
  const auto direction = [](int i) { return cos(2.0 * i); };
  const auto dataAt = [&](double distance) {
    DataPtr d = makeData(m);
    int i = 0;
    forEachInput(m, *d, [&](double* values, long size) {
      for (int k : upTo(size)) {
        values[k] += reach * sin(1.0 + i) + distance * direction(i);
        i++;
      }
    });
    // The muscle has kinks where these are zero.
    d->act[1] += 0.4;
    d->ctrl[2] += 0.6;
    api::mj_forward(&m, d.get());
    return d;
  };

  const DataPtr nominal = dataAt(0);
  std::vector<double> inputs;
  forEachInput(m, *nominal, [&](double* values, long size) {
    inputs.insert(inputs.end(), values, values + size);
  });
  DualData dual(m);
  int i = 0;
  forEachInput(m, dual, [&](Number* numbers, long size) {
    for (int k : upTo(size)) {
      numbers[k] = {inputs[i], direction(i)};
      i++;
    }
  });
  smoothDynamics(view(&m), dual);

  const std::vector<Number> outputs = outputsOf<Number>(m, dual);
  const std::vector<double> values = outputsOf<double>(m, *nominal);
  const std::vector<double> low = outputsOf<double>(m, *dataAt(-kStep));
  const std::vector<double> high = outputsOf<double>(m, *dataAt(kStep));
  for (int k : upTo(std::ssize(outputs))) {
    const double slope = (high[k] - low[k]) / (2 * kStep);
    EXPECT_NEAR(outputs[k].value, values[k], 1e-11 * (1 + abs(values[k]))) << "output " << k;
    EXPECT_NEAR(outputs[k].slope, slope, kTolerance * (1 + abs(slope))) << "output " << k;
  }
}

TEST(Dual, KinematicsInertiaBiasAndActuatorsInMotion) { expectDerivativesOfRobot(0.3); }

TEST(Dual, KinematicsInertiaBiasAndActuatorsAtRest) { expectDerivativesOfRobot(0); }

}  // namespace
}  // namespace supple
