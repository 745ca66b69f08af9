// Sliders for the controls and the joints.
#include "engine/base/range.h"
#include "viewer/app/panels.h"
#include "viewer/app/theme.h"
#include "viewer/app/widgets.h"

namespace supple::viewer {
namespace {

struct Input {
  int actuator, index;
};

std::string labelOf(const mjModel& m, Input input) {
  std::string name = nameOf(m, mjOBJ_ACTUATOR, input.actuator, "actuator");
  if (m.actuator_ctrlnum[input.actuator] == 1) return name;
  const char* part = mj_actuatorInputName(&m, input.actuator, input.index);
  return name + "/" + (part ? part : std::to_string(input.index));
}

// A range is used whenever the model gives one, even if it does not limit.
void rangedSlider(const std::string& label, double& value, const double* range,
                  double default_reach) {
  const bool given = range[0] < range[1];
  slider(label, value, given ? range[0] : -default_reach, given ? range[1] : default_reach);
}

// A bar in the margin joins the inputs of one actuator.
void markGroup(const mjModel& m, Input input) {
  const int inputs = m.actuator_ctrlnum[input.actuator];
  if (inputs == 1) return;
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const float height =
      input.index + 1 < inputs ? ImGui::GetFrameHeightWithSpacing() : ImGui::GetFrameHeight();
  ImGui::GetWindowDrawList()->AddRectFilled({corner.x - em(0.34f), corner.y},
                                            {corner.x - em(0.2f), corner.y + height},
                                            ImColor(shade(kAccentShade, 0.7f)));
}

}  // namespace

void parameterSection(Session& session) {
  if (session.parameters.empty() ||
      !ImGui::CollapsingHeader("Parameters", ImGuiTreeNodeFlags_DefaultOpen))
    return;
  ImGui::PushID("parameters");
  forVisibleRows(session.parameters.size(), [&](int i) {
    auto& [name, value, low, high] = session.parameters[i];
    slider(name, value, low, high);
  });
  ImGui::PopID();
}

void controlSection(Session& session) {
  const mjModel& m = session.m();
  if (m.nu == 0 || !ImGui::CollapsingHeader("Controls", ImGuiTreeNodeFlags_DefaultOpen)) return;
  if (ImGui::Button("Clear all", {-1, 0})) mj_resetCtrl(&m, &session.d());
  std::vector<Input> inputs;
  for (int actuator : upTo(m.nactuator)) {
    for (int index : upTo(m.actuator_ctrlnum[actuator])) inputs.push_back({actuator, index});
  }
  ImGui::PushID("controls");
  forVisibleRows(inputs.size(), [&](int i) {
    const auto [actuator, index] = inputs[i];
    const int control = m.actuator_ctrladr[actuator] + index, group = m.actuator_group[actuator];
    const bool rotation_vector = m.actuator_trntype[actuator] == mjTRN_SO3 &&
                                 m.actuator_ctrlspec[actuator] == mjCHART_EXPMAP;
    markGroup(m, inputs[i]);
    ImGui::BeginDisabled(group >= 0 && group < 31 && (m.opt.disableactuator >> group & 1));
    rangedSlider(labelOf(m, inputs[i]), session.d().ctrl[control],
                 m.actuator_ctrlrange + 2 * control, rotation_vector ? mjPI : 1);
    ImGui::EndDisabled();
  });
  ImGui::PopID();
}

void jointSection(Session& session) {
  const mjModel& m = session.m();
  std::vector<int> joints;
  for (int joint : upTo(m.njnt)) {
    if (m.jnt_type[joint] == mjJNT_HINGE || m.jnt_type[joint] == mjJNT_SLIDE)
      joints.push_back(joint);
  }
  if (joints.empty() ||
      !ImGui::CollapsingHeader("Joints", m.nu ? 0 : ImGuiTreeNodeFlags_DefaultOpen))
    return;
  ImGui::PushID("joints");
  forVisibleRows(joints.size(), [&](int i) {
    const int joint = joints[i];
    rangedSlider(nameOf(m, mjOBJ_JOINT, joint, "joint"), session.d().qpos[m.jnt_qposadr[joint]],
                 m.jnt_range + 2 * joint, m.jnt_type[joint] == mjJNT_HINGE ? mjPI : m.stat.extent);
    if (ImGui::IsItemActive()) session.d().qvel[m.jnt_dofadr[joint]] = 0;
  });
  ImGui::PopID();
}

void equalitySection(Session& session) {
  const mjModel& m = session.m();
  if (m.neq == 0 || !ImGui::CollapsingHeader("Equalities")) return;
  forVisibleRows(m.neq, [&](int id) {
    checkbox(nameOf(m, mjOBJ_EQUALITY, id, "equality").c_str(), session.d().eq_active[id]);
  });
}

}  // namespace supple::viewer
