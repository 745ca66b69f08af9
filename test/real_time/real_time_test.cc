// What docs/real-time.md promises a control loop: no allocation, no trap, and its own exceptions.
#include <gtest/gtest.h>
#include <supple/supple.h>

#include <atomic>
#include <cfenv>
#include <cmath>
#include <csignal>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "test/models.h"

namespace {
std::atomic<int> allocations = 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-*): glibc's names
#pragma GCC visibility push(default)
extern "C" {
void* __libc_malloc(size_t size);
void* __libc_memalign(size_t alignment, size_t size);

void* malloc(size_t size) noexcept {
  allocations++;
  return __libc_malloc(size);
}
void* aligned_alloc(size_t alignment, size_t size) noexcept {
  allocations++;
  return __libc_memalign(alignment, size);
}
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier,readability-*)

namespace {

using Data = std::unique_ptr<mjData, decltype(&mj_deleteData)>;
using Numbers = std::vector<mjtNum>;

constexpr int kTraps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;

Model compile(const std::string& mjcf) {
  char error[500];
  const std::unique_ptr<mjSpec, decltype(&mj_deleteSpec)> spec(
      mj_parseXMLString(mjcf.c_str(), nullptr, error, sizeof error), mj_deleteSpec);
  if (!spec) throw std::runtime_error(error);
  Model model(mj_compile(spec.get(), nullptr), mj_deleteModel);
  if (!model) throw std::runtime_error(mjs_getError(spec.get()));
  return model;
}

Data dataOf(const Model& m) { return {mj_makeData(m.get()), mj_deleteData}; }

Numbers stateOf(const Model& m, const Data& d) {
  Numbers state(mj_stateSize(m.get(), mjSTATE_INTEGRATION));
  mj_getState(m.get(), d.get(), state.data(), mjSTATE_INTEGRATION);
  return state;
}

void drive(const Model& m, const Data& d, int steps) {
  for (int step = 0; step < steps; step++) {
    for (int i = 0; i < m->nu; i++) d->ctrl[i] = 0.5 * std::sin(d->time * (2 + 0.37 * i));
    mj_step(m.get(), d.get());
  }
}

struct Jacobians {
  explicit Jacobians(const Model& m)
      : a(states(m) * states(m)),
        b(states(m) * m->nu),
        c(m->nsensordata * states(m)),
        inverse(m->nv * m->nv) {}
  static mjtSize states(const Model& m) { return 2 * m->nv + m->na; }

  void ofStep(const Model& m, const Data& d, bool centered = false) {
    mjd_transitionFD(m.get(), d.get(), 1e-6, centered, a.data(), b.data(), c.data(), nullptr);
  }
  void ofInverse(const Model& m, const Data& d) {
    mjd_inverseFD(m.get(), d.get(), 1e-6, true, inverse.data(), nullptr, nullptr, nullptr, nullptr,
                  nullptr, nullptr);
  }

  Numbers a, b, c, inverse;
};

template <class Work>
int allocationsOf(Work work) {
  const int before = allocations;
  work();
  return allocations - before;
}

class Traps {
 public:
  Traps() : work_(feenableexcept(kTraps) != -1) {}
  ~Traps() { fedisableexcept(kTraps); }
  bool work() const { return work_; }

 private:
  bool work_;
};

struct Scene {
  const char* file;
  int steps;
  void (*adjust)(mjOption&) = [](mjOption&) {};
};

std::ostream& operator<<(std::ostream& out, const Scene& scene) { return out << scene.file; }

const Scene kRobots[] = {
    {"humanoid/humanoid.xml", 600},
    {"humanoid/humanoid.xml", 400, [](mjOption& o) { o.cone = mjCONE_ELLIPTIC; }},
    {"humanoid/humanoid.xml", 400, [](mjOption& o) { o.enableflags |= mjENBL_HARD; }},
    {"humanoid/humanoid.xml", 400, [](mjOption& o) { o.solver = mjSOL_PGS; }},
    {"quadruped/quadruped.xml", 400},
    {"quadruped/quadruped.xml", 200, [](mjOption& o) { o.noslip_iterations = 3; }},
    {"arm/arm.xml", 400},
    {"concave/mug_on_hook.xml", 200},
};

const Scene kOthers[] = {
    {"humanoid/humanoid.xml", 300, [](mjOption& o) { o.integrator = mjINT_RK4; }},
    {"tower/tower.xml", 50, [](mjOption& o) { o.enableflags |= mjENBL_SLEEP; }},
    {"pile/bin.xml", 60},
    {"speculative/range.xml", 200},
    {"springbone/tail.xml", 100},
};

const Scene kFlexes[] = {
    {"flex/cable.xml", 100},  {"flex/clay.xml", 20},  {"flex/flag.xml", 30},
    {"flex/gripper.xml", 30}, {"flex/jelly.xml", 20}, {"flex/poncho.xml", 30},
    {"flex/sponge.xml", 30},  {"flex/towel.xml", 60}, {"flex/trampoline.xml", 30},
};

class SceneTest : public testing::TestWithParam<Scene> {
 protected:
  static Model loadScene() {
    Model m = load(GetParam().file);
    GetParam().adjust(m->opt);
    return m;
  }
};
class Steps : public SceneTest {};
class Differences : public SceneTest {};

TEST(Allocations, AreCounted) {
  const Model m = load("arm/arm.xml");
  EXPECT_GT(allocationsOf([&] { dataOf(m); }), 0);
  EXPECT_EQ(allocationsOf([] { mju_free(mju_malloc(8)); }), 1);
}

TEST(Allocations, ForDerivativesAreLeftOutOfTheFifthData) {
  const Model m = load("humanoid/humanoid.xml");
  std::vector<int> counts(5);
  for (int& count : counts) count = allocationsOf([&] { dataOf(m); });
  EXPECT_LT(counts[4], counts[3] / 2);
}

TEST_P(Steps, NeitherAllocateNorTrapFromTheFirstOn) {
  const Traps traps;
  const Model m = loadScene();
  const Data d = dataOf(m);
  EXPECT_EQ(allocationsOf([&] { drive(m, d, GetParam().steps); }), 0);

  mj_resetData(m.get(), d.get());
  EXPECT_EQ(allocationsOf([&] { drive(m, d, 10); }), 0);
  const Data copy(mj_copyData(nullptr, m.get(), d.get()), mj_deleteData);
  EXPECT_EQ(allocationsOf([&] { drive(m, copy, 10); }), 0);
}
INSTANTIATE_TEST_SUITE_P(Robots, Steps, testing::ValuesIn(kRobots));
INSTANTIATE_TEST_SUITE_P(Others, Steps, testing::ValuesIn(kOthers));
INSTANTIATE_TEST_SUITE_P(Flexes, Steps, testing::ValuesIn(kFlexes));

TEST_P(Differences, NeitherAllocateNorTrapFromTheFirstOn) {
  const Traps traps;
  const Model m = loadScene();
  const Data d = dataOf(m);
  Jacobians jacobians(m);
  const int count = allocationsOf([&] {
    for (int call = 0; call < 4; call++) {
      drive(m, d, GetParam().steps / 4);
      jacobians.ofStep(m, d, call % 2);
      if (m->opt.noslip_iterations == 0) jacobians.ofInverse(m, d);
    }
  });
  EXPECT_EQ(count, 0);
}

TEST_P(Differences, WhenExactNeitherAllocateNorTrapFromTheFirstOn) {
  const Traps traps;
  const Model m = loadScene();
  const Data d = dataOf(m);
  Jacobians out(m);
  const auto follow = [&] {
    for (int call = 0; call < 4; call++) {
      drive(m, d, GetParam().steps / 4);
      mjd_transition(m.get(), d.get(), out.a.data(), out.b.data(), out.c.data(), nullptr);
    }
  };
  EXPECT_EQ(allocationsOf(follow), 0);
}

TEST_P(Differences, DoNotDependOnEarlierCalls) {
  const Model m = loadScene();
  const Data used = dataOf(m);
  Jacobians found(m), expected(m);
  for (int call = 0; call < 2; call++) {
    drive(m, used, GetParam().steps / 2);
    found.ofStep(m, used);
  }
  expected.ofStep(m, Data(mj_copyData(nullptr, m.get(), used.get()), mj_deleteData));
  EXPECT_EQ(found.a, expected.a);
}
INSTANTIATE_TEST_SUITE_P(Robots, Differences, testing::ValuesIn(kRobots));

TEST(Allocations, OfThreadsEndWithTheirFirstStep) {
  const Model m = load("pile/bin.xml");
  const Data d = dataOf(m);
  mju_threadpool(d.get(), 1);
  drive(m, d, 1);
  EXPECT_EQ(allocationsOf([&] { drive(m, d, 60); }), 0);
}

TEST(Allocations, AreNotNeededByTheAlgebra) {
  constexpr int kSize = 200;
  const Numbers ones(size_t{kSize} * kSize, 1.0);
  Numbers square(ones.size()), factor(size_t{kSize} * (kSize + 7)), x(kSize);
  const int count = allocationsOf([&] {
    mju_mulMatMat(square.data(), ones.data(), ones.data(), kSize, kSize, kSize);
    mju_sqrMatTD(square.data(), ones.data(), ones.data(), kSize, kSize);
    mju_eye(square.data(), kSize);
    mju_boxQP(x.data(), factor.data(), nullptr, square.data(), ones.data(), kSize, nullptr,
              nullptr);
  });
  EXPECT_EQ(count, 0);
  EXPECT_EQ(x, Numbers(kSize, -1.0));
}

TEST(KeptDifferences, FollowEditsOfTheModelAndOfItsAssets) {
  const Model m = compile(R"(<mujoco>
    <asset><hfield name="ground" nrow="2" ncol="2" size="1 1 1 1"/></asset>
    <worldbody><geom type="hfield" hfield="ground"/>
      <body pos="0.1 0.3 0.3"><freejoint/><geom size="0.1"/></body></worldbody></mujoco>)");
  const Data d = dataOf(m);
  Jacobians found(m), expected(m);
  found.ofStep(m, d);
  const auto expectFollowed = [&] {
    const Numbers before = found.a;
    found.ofStep(m, d);
    expected.ofStep(m, dataOf(m));
    EXPECT_EQ(found.a, expected.a);
    EXPECT_NE(found.a, before);
  };
  m->dof_damping[0] = 3;
  expectFollowed();
  std::fill_n(m->hfield_data, 4, 0.201F);
  expectFollowed();
  m->hfield_size[2] = 0.5;
  expectFollowed();
}

class Callbacks : public testing::Test {
 protected:
  ~Callbacks() override {
    mj_resetCallbacks();
    mju_clearHandlers();
  }

  struct Infeasible : std::runtime_error {
    Infeasible() : runtime_error("the QP is infeasible") {}
  };

  static inline int calls_left = -1;
  static void throwWhenDue() {
    if (calls_left-- == 0) throw Infeasible();
  }
  static void control(const mjModel* /*m*/, mjData* d) {
    mj_markStack(d);
    mj_stackAllocNum(d, 100);
    throwWhenDue();
    mj_freeStack(d);
  }

  // It throws in each call in turn. The state must then be as it was, and lead where it would have.
  template <class Work>
  static void expectHarmless(const Model& m, Work work) {
    const Data d = dataOf(m), twin = dataOf(m);
    calls_left = -1;
    drive(m, d, 200);
    drive(m, twin, 200);
    const Numbers before = stateOf(m, d);
    int thrown = 0;
    for (;; thrown++) {
      calls_left = thrown;
      try {
        work(d);
        break;
      } catch (const Infeasible&) {
        ASSERT_EQ(stateOf(m, d), before) << "in call " << thrown;
        ASSERT_EQ(d->pbase, 0U);
      }
    }
    EXPECT_GT(thrown, 0);
    calls_left = -1;
    work(twin);
    drive(m, d, 10);
    drive(m, twin, 10);
    EXPECT_EQ(stateOf(m, d), stateOf(m, twin));
  }
};

TEST_F(Callbacks, ThatThrowLeaveTheStateOfAStepAsItWas) {
  const Model m = compile(R"(<mujoco><worldbody><geom type="plane" size="0 0 1"/>
    <body pos="0 0 0.2"><freejoint/><geom type="box" size="0.1 0.1 0.1"/>
      <body><joint name="lid"/><geom size="0.05" pos="0.2 0 0"/></body></body></worldbody>
    <actuator><general joint="lid" dyntype="user" gaintype="user" biastype="user"/></actuator>
    <sensor><user dim="1" needstage="acc"/></sensor></mujoco>)");
  mjcb_control = mjcb_passive = control;
  mjcb_sensor = [](const mjModel*, mjData*, int) { throwWhenDue(); };
  mjcb_contactfilter = [](const mjModel*, mjData*, int, int) {
    throwWhenDue();
    return 0;
  };
  mjcb_act_dyn = mjcb_act_gain = mjcb_act_bias = [](const mjModel*, const mjData*, int) {
    throwWhenDue();
    return 0.01;
  };
  for (int integrator : {mjINT_EULER, mjINT_RK4, mjINT_IMPLICITFAST}) {
    m->opt.integrator = integrator;
    expectHarmless(m, [&](const Data& d) { mj_step(m.get(), d.get()); });
  }
}

TEST_F(Callbacks, ThatThrowLeaveNoNudgeBehind) {
  const Model m = load("arm/arm.xml");
  Jacobians jacobians(m);
  mjcb_passive = control;
  expectHarmless(m, [&](const Data& d) { jacobians.ofStep(m, d); });
  expectHarmless(m, [&](const Data& d) { jacobians.ofInverse(m, d); });
}

TEST_F(Callbacks, MayThrowOnTheThreadsOfABatch) {
  const Model m = load("arm/arm.xml");
  const mjBatchConfig config{.nthread = 2};
  const std::unique_ptr<mjBatch, decltype(&mjb_deleteBatch)> batch(
      mjb_makeBatch(m.get(), 64, &config, nullptr, 0), mjb_deleteBatch);
  for (int attempt = 0; attempt < 20; attempt++) {
    const auto fail = [](const mjModel*, mjData*, int, void*) { throw Infeasible(); };
    EXPECT_THROW(mjb_apply(batch.get(), nullptr, 0, fail, nullptr, false), Infeasible);
  }
  EXPECT_EQ(mjb_step(batch.get(), nullptr, 0, 1, mjSTAGE_NONE), 0);
}

TEST_F(Callbacks, DoNotTakeOurErrorsFromTheHandler) {
  static std::string message;
  const Model m = load("arm/arm.xml");
  const Data d = dataOf(m);
  mjcb_control = control;
  calls_left = 0;
  EXPECT_THROW(mj_step(m.get(), d.get()), Infeasible);
  mju_user_error = [](const char* text) { message = text; };
  m->opt.integrator = -1;
  mj_step(m.get(), d.get());
  EXPECT_NE(message.find("integrator"), std::string::npos);
}

using CallbacksDeathTest = Callbacks;

void makeNan() {
  volatile double zero = 0;
  zero = zero / zero;  // NOLINT(misc-redundant-expression)
}

TEST_F(CallbacksDeathTest, AndTheProgramKeepTheirTraps) {
  const Model m = load("quadruped/quadruped.xml");
  const Data d = dataOf(m);
  const Traps traps;
  if (!traps.work()) GTEST_SKIP() << "this processor has no traps";
  const testing::KilledBySignal trapped(SIGFPE);
  EXPECT_EXIT((drive(m, d, 1), makeNan()), trapped, "");

  mjcb_control = [](const mjModel*, mjData*) { makeNan(); };
  EXPECT_EXIT(drive(m, d, 1), trapped, "");

  mjcb_control = control;
  calls_left = 0;
  EXPECT_THROW(drive(m, d, 1), Infeasible);
  EXPECT_EXIT(makeNan(), trapped, "");
}

}  // namespace
