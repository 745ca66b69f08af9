#include "engine/base/error.h"
#include "generated/api.h"

namespace supple {
namespace {

std::string describe(int warning, long info) {
  constexpr const char* kTexts[mjNWARNING] = {
      "the inertia matrix is nearly singular at dof {}",
      "there is no room for more than {} contacts",
      "there is no room for constraints in {} bytes",
      "the simulation is unstable: qpos[{}] is huge or not a number",
      "the simulation is unstable: qvel[{}] is huge or not a number",
      "the simulation is unstable: qacc[{}] is huge or not a number",
      "all controls are ignored: ctrl[{}] is huge or not a number",
  };
  if (warning < 0 || warning >= mjNWARNING) return fmt::format("there is no warning {}", warning);
  return fmt::format(fmt::runtime(kTexts[warning]), info);
}

}  // namespace

const char* api::mju_warningText(int warning, size_t info) {
  thread_local std::string text;
  text = describe(warning, static_cast<long>(info));
  return text.c_str();
}

void api::mj_warning(mjData* d, int warning, int info) {
  checkId(warning, mjNWARNING, "warning");
  d->warning[warning].lastinfo = info;
  if (d->warning[warning].number++ > 0) return;
  reportWarning(fmt::format("At time {:.4f}, {}.", d->time, describe(warning, info)));
}

}  // namespace supple
