// Google Benchmark cases for each stage of a step, on our models. The state is a moment into a
// motion, so that bodies touch.
#include <benchmark/benchmark.h>
#include <supple/supple.h>

#include <memory>
#include <string>

namespace {

struct Scene {
  const char *name, *file;
  int steps;
};

struct Stage {
  const char* name;
  void (*run)(const mjModel*, mjData*);
  mjtSolver solver = mjSOL_NEWTON;
};

constexpr Scene kScenes[] = {
    {"humanoid", "humanoid/humanoid.xml", 400},
    {"quadruped", "quadruped/quadruped.xml", 100},
    {"crowd", "crowd/crowd.xml", 400},
    {"tower", "tower/tower.xml", 10},
    {"pile", "pile/pile.xml", 3},
};

constexpr Stage kStages[] = {
    {"kinematics", mj_kinematics},
    {"comPos", mj_comPos},
    {"crb", mj_crb},
    {"factorM", mj_factorM},
    {"collision", mj_collision},
    {"makeConstraint", mj_makeConstraint},
    {"island", mj_island},
    {"fwdVelocity", mj_fwdVelocity},
    {"fwdActuation", mj_fwdActuation},
    {"fwdAcceleration", mj_fwdAcceleration},
    {"Newton", mj_fwdConstraint},
    {"CG", mj_fwdConstraint, mjSOL_CG},
    {"PGS", mj_fwdConstraint, mjSOL_PGS},
};

void timeStage(benchmark::State& state, const Scene& scene, const Stage& stage) {
  char error[1000];
  const std::string path = std::string(SUPPLE_MODELS "/") + scene.file;
  const std::unique_ptr<mjModel, decltype(&mj_deleteModel)> m(
      mj_loadXML(path.c_str(), nullptr, error, sizeof error), mj_deleteModel);
  if (!m) return state.SkipWithError(error);
  const std::unique_ptr<mjData, decltype(&mj_deleteData)> d(mj_makeData(m.get()), mj_deleteData);
  for (int step = 0; step < scene.steps; step++) mj_step(m.get(), d.get());
  m->opt.solver = stage.solver;
  mj_forward(m.get(), d.get());

  state.counters["dofs"] = static_cast<double>(m->nv);
  state.counters["rows"] = d->nefc;
  while (state.KeepRunning()) stage.run(m.get(), d.get());
}

}  // namespace

int main(int argc, char** argv) {
  for (const Scene& scene : kScenes) {
    for (const Stage& stage : kStages) {
      const std::string name = std::string(scene.name) + "/" + stage.name;
      // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps the case
      benchmark::RegisterBenchmark(name.c_str(), timeStage, scene, stage)
          ->Unit(benchmark::kMicrosecond);
    }
  }
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  benchmark::RunSpecifiedBenchmarks();
}
