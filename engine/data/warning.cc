#include "engine/data/warning.h"

#include <algorithm>
#include <cmath>

#include "engine/base/error.h"
#include "engine/data/names.h"
#include "engine/data/quirks.h"
#include "generated/api.h"

namespace supple {
namespace {

std::string describe(int warning, int64_t info) {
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

std::string label(const mjModel& m, mjtObj type, int64_t id) {
  const NamedKind& kind = *namedKind(type);
  const char* name = m.names + (m.*kind.addresses)[id];
  return *name ? fmt::format("{} '{}'", kind.word, name) : fmt::format("{} {}", kind.word, id);
}

// The element whose block of an array holds `index`, given where the blocks start.
int64_t ownerOf(const int* starts, int64_t count, int64_t index) {
  int64_t owner = count - 1;
  while (owner > 0 && (starts[owner] < 0 || starts[owner] > index)) owner--;
  return owner;
}

std::string jointAndBody(const mjModel& m, int64_t joint) {
  return label(m, mjOBJ_JOINT, joint) + " of " + label(m, mjOBJ_BODY, m.jnt_bodyid[joint]);
}

// -1 if all are sound.
int64_t firstBad(const mjtNum* values, int64_t count) {
  const mjtNum* bad =
      std::find_if(values, values + count, [](mjtNum x) { return !(std::abs(x) <= mjMAXVAL); });
  return bad == values + count ? -1 : bad - values;
}

// One bad input spoils the accelerations of a whole tree, so it is the better clue.
std::string badInput(const mjModel& m, const mjData& d) {
  if (const int64_t i = firstBad(d.qfrc_applied, m.nv); i >= 0)
    return "qfrc_applied of " + jointAndBody(m, m.dof_jntid[i]);
  if (const int64_t i = firstBad(d.xfrc_applied, 6 * m.nbody); i >= 0)
    return "xfrc_applied of " + label(m, mjOBJ_BODY, i / 6);
  for (int64_t b = 0; b < m.nbody; b++) {
    const int64_t i = m.body_mocapid[b];
    if (i >= 0 &&
        std::max(firstBad(d.mocap_pos + 3 * i, 3), firstBad(d.mocap_quat + 4 * i, 4)) >= 0)
      return "the mocap pose of " + label(m, mjOBJ_BODY, b);
  }
  if (const int64_t i = firstBad(d.act, m.na); i >= 0)
    return "act of " + label(m, mjOBJ_ACTUATOR, ownerOf(m.actuator_actadr, m.nactuator, i));
  return "";
}

std::string adviceOnAcceleration(const mjModel& m, const mjData& d, int64_t dof) {
  if (const std::string input = badInput(m, d); !input.empty())
    return fmt::format("So is {}: check the code that sets it.", input);
  for (int64_t i = dof; i < m.nv; i++) {
    if (std::abs(d.qacc[i]) > std::abs(d.qacc[dof])) dof = i;
  }
  const char* stabler = isGuarded(m.opt) ? "" : "no compat, ";
  return fmt::format(
      "It is worst at {}. Try {}a smaller timestep, lower stiffness or gains, or armature there.",
      jointAndBody(m, m.dof_jntid[dof]), stabler);
}

std::string advice(const mjModel& m, const mjData& d, mjtWarning warning, int64_t index) {
  switch (warning) {
    case mjWARN_INERTIA:
      return fmt::format("That is {}. Give it mass or armature, or remove a joint that repeats it.",
                         jointAndBody(m, m.dof_jntid[index]));
    case mjWARN_BADCTRL:
      return fmt::format("That is {}. Check the controller, or give it a ctrlrange.",
                         label(m, mjOBJ_ACTUATOR, ownerOf(m.actuator_ctrladr, m.nactuator, index)));
    case mjWARN_BADQACC: return adviceOnAcceleration(m, d, index);
    default:
      return fmt::format(
          "That is {}. Check the code that sets it, or try a smaller timestep.",
          jointAndBody(m, warning == mjWARN_BADQPOS ? ownerOf(m.jnt_qposadr, m.njnt, index)
                                                    : m.dof_jntid[index]));
  }
}

// True the first time.
bool count(mjData& d, int warning, int info) {
  d.warning[warning].lastinfo = info;
  return d.warning[warning].number++ == 0;
}

std::string sentence(const mjData& d, int warning, int info) {
  return fmt::format("At time {:.4f}, {}.", d.time, describe(warning, info));
}

}  // namespace

void warnAbout(const mjModel& m, mjData& d, mjtWarning warning, int index) {
  if (count(d, warning, index))
    reportWarning(sentence(d, warning, index) + ' ' + advice(m, d, warning, index));
}

const char* api::mju_warningText(int warning, size_t info) {
  thread_local std::string text;
  text = describe(warning, static_cast<int64_t>(info));
  return text.c_str();
}

void api::mj_warning(mjData* d, int warning, int info) {
  checkId(warning, mjNWARNING, "warning");
  if (count(*d, warning, info)) reportWarning(sentence(*d, warning, info));
}

}  // namespace supple
