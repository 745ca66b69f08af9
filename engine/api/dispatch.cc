#include "engine/api/dispatch.h"

#include <cstdlib>

#include "engine/batch/lanes.h"
#include "engine/camera/scenery.h"

// The build lists its instruction sets, best first, as SET(name, test of the CPU).
#include "engine/data/first_guess.h"
#include "generated/instruction_sets.h"

#define SET(name, supported) extern "C" const supple::kernel::Table supple_kernels_##name;
SUPPLE_INSTRUCTION_SETS
#undef SET

namespace supple {
namespace {

const kernel::Table& choose() {
  const char* variable = std::getenv("SUPPLE_INSTRUCTION_SET");
  const std::string_view asked = variable ? variable : "";
#define SET(name, supported) \
  if ((supported) && (asked.empty() || asked == #name)) return supple_kernels_##name;
  SUPPLE_INSTRUCTION_SETS
#undef SET
  if (!asked.empty())
    fail("SUPPLE_INSTRUCTION_SET is '{}', which this build or this CPU lacks", asked);
  fail("this build of Supple needs a newer CPU: add baseline to SUPPLE_INSTRUCTION_SETS");
}

}  // namespace

std::atomic<const kernel::Table*> chosen_kernels = nullptr;

const kernel::Table& chooseKernels() { return *(chosen_kernels = &choose()); }

void prepareStages(const mjModel& m, mjData& d) { kernels().prepareStages(view(&m), view(&d)); }

void prepareForRealTime(const mjModel& m, mjData& d) {
  kernels().prepareForRealTime(view(&m), view(&d));
}

std::unique_ptr<Lanes> makeLanes(const BatchPlan& plan, bool single) {
  return std::unique_ptr<Lanes>(kernels().newLanes(plan, single));
}

std::unique_ptr<LaneGradients> makeLaneGradients(const BatchPlan& plan, int control_spec,
                                                 std::span<const ModelField* const> fields) {
  return std::unique_ptr<LaneGradients>(kernels().newLaneGradients(plan, control_spec, fields));
}

void camera::draw(const Scenery& scenery, const Film& film) {
  kernels().drawScenery(scenery, film);
}

}  // namespace supple
