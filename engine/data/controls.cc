// What each control of a multi-input actuator is.
#include "engine/data/view.h"
#include "generated/api.h"

namespace supple {

void api::mj_resetCtrl(const mjModel* m, mjData* d) {
  view(m);
  view(d);
  std::fill_n(d->ctrl, m->nu, 0.0);
  for (int a : upTo(m->nactuator)) {
    if (m->actuator_gaintype[a] == mjGAIN_SO3 && m->actuator_ctrlspec[a] == mjCHART_QUAT) {
      d->ctrl[m->actuator_ctrladr[a]] = 1;
    }
  }
}

const char* api::mj_actuatorInputName(const mjModel* m, int id, int input) {
  view(m);
  if (id < 0 || id >= m->nactuator || input < 0 || input >= m->actuator_ctrlnum[id]) return nullptr;
  constexpr const char* kQuaternion[] = {"qw", "qx", "qy", "qz"};
  constexpr const char* kRotationVector[] = {"rx", "ry", "rz"};
  constexpr const char* kServo[] = {"pos", "vel", "ff", "voltage"};  // as mjtCtrlInput's bits
  const int signature = m->actuator_ctrlspec[id];
  if (m->actuator_gaintype[id] == mjGAIN_SO3) {
    return signature == mjCHART_QUAT ? kQuaternion[input] : kRotationVector[input];
  }
  if (signature == mjINPUT_PRESSURE) return "pressure";
  for (int bit : upTo(std::ssize(kServo))) {
    if (signature >> bit & 1 && input-- == 0) return kServo[bit];
  }
  return nullptr;
}

}  // namespace supple
