// The camera, keyframes, and the options of physics and drawing.
#include <algorithm>
#include <cmath>

#include "engine/base/range.h"
#include "viewer/app/panels.h"
#include "viewer/app/widgets.h"

namespace supple::viewer {
namespace {

void cameraChoice(Session& session) {
  const mjModel& m = session.m();
  mjvCamera& camera = session.camera;
  const std::string current = camera.type == mjCAMERA_FIXED
                                  ? nameOf(m, mjOBJ_CAMERA, camera.fixedcamid, "camera")
                              : camera.type == mjCAMERA_TRACKING ? "Tracking"
                                                                 : "Free";
  if (!ImGui::BeginCombo(row("Camera").c_str(), current.c_str())) return;
  if (ImGui::Selectable("Free")) camera.type = mjCAMERA_FREE;
  // It follows the selected body, or else the first that moves.
  if (m.nv > 0 && ImGui::Selectable("Tracking")) {
    camera.type = mjCAMERA_TRACKING;
    camera.trackbodyid = session.perturb.select > 0 ? session.perturb.select : m.dof_bodyid[0];
  }
  forVisibleRows(m.ncam, [&](int id) {
    if (ImGui::Selectable(nameOf(m, mjOBJ_CAMERA, id, "camera").c_str())) {
      camera.type = mjCAMERA_FIXED;
      camera.fixedcamid = id;
    }
  });
  ImGui::EndCombo();
}

void keyframeChoice(Session& session) {
  const mjModel& m = session.m();
  if (m.nkey == 0 || !ImGui::BeginCombo(row("Keyframe").c_str(), "Load…")) return;
  forVisibleRows(m.nkey, [&](int key) {
    if (ImGui::Selectable(nameOf(m, mjOBJ_KEY, key, "key").c_str()))
      session.attempt([&] { session.reset(key); });
  });
  ImGui::EndCombo();
}

void keyframeSaving(Session& session) {
  const mjModel& m = session.m();
  if ((m.nkey == 0 && !session.world.spec) || !ImGui::BeginCombo(row("Save key").c_str(), "As…"))
    return;
  if (session.world.spec && ImGui::Selectable("A new one"))
    session.attempt([&] { session.addKey(); });
  forVisibleRows(m.nkey, [&](int key) {
    if (ImGui::Selectable(nameOf(m, mjOBJ_KEY, key, "key").c_str())) session.saveKey(key);
  });
  ImGui::EndCombo();
}

void contactOverride(mjOption& options) {
  if (!ImGui::TreeNode("Contact override")) return;
  ImGui::CheckboxFlags(row("Enabled").c_str(), &options.enableflags, mjENBL_OVERRIDE);
  numbers("Margin", &options.o_margin, 1, 0);
  numbers("solref", options.o_solref, mjNREF, -mjMAXVAL);
  // Five fields would be too narrow to read.
  numbers("solimp ends", options.o_solimp, 2, 0);
  numbers("solimp shape", options.o_solimp + 2, mjNIMP - 2, 0);
  numbers("Sliding friction", options.o_friction, 2, 0);
  numbers("Spin friction", options.o_friction + 2, 1, 0);
  numbers("Rolling friction", options.o_friction + 3, 2, 0);
  ImGui::TreePop();
}

void count(const char* label, int& value) {
  if (ImGui::InputInt(row(label).c_str(), &value, 0, 0, ImGuiInputTextFlags_EnterReturnsTrue))
    value = std::max(value, 0);
}

void solverChoice(int& solver) {
  static constexpr const char* kNames[] = {"PGS", "CG", "Newton", "Wide"};
  constexpr int kPlaceOfWide = mjSOL_NEWTON + 1;
  int place = solver == mjSOL_WIDE ? kPlaceOfWide : solver;
  choice("Solver", place, kNames);
  solver = place == kPlaceOfWide ? mjSOL_WIDE : place;
}

void bitFlags(const char* title, int& bits, std::span<const char* const> names) {
  if (!ImGui::TreeNode(title)) return;
  inTwoColumns(title, names.size(), [&](int i) { ImGui::CheckboxFlags(names[i], &bits, 1 << i); });
  ImGui::TreePop();
}

void keyedFlags(const char* id, mjtByte* flags, std::span<const char* [3]> table) {
  inTwoColumns(id, table.size(), [&](int i) {
    checkbox(table[i][0], flags[i]);
    if (*table[i][2]) tooltip(std::string("Key: ") + table[i][2]);
  });
}

}  // namespace

void viewSection(Session& session) {
  if (!ImGui::CollapsingHeader("View", ImGuiTreeNodeFlags_DefaultOpen)) return;
  cameraChoice(session);
  ImGui::CheckboxFlags(row("Orthographic").c_str(), &session.camera.orthographic, 1);
  choice("Labels", session.options.label, mjLABELSTRING);
  choice("Frames", session.options.frame, mjFRAMESTRING);
  keyframeChoice(session);
  keyframeSaving(session);
}

void physicsSection(Session& session) {
  static constexpr const char* kIntegrators[] = {"Euler", "RK4", "implicit", "implicitfast",
                                                 "discrete"};
  static constexpr const char* kCones[] = {"pyramidal", "elliptic"};
  static constexpr const char* kJacobians[] = {"dense", "sparse", "auto"};
  static constexpr const char* kFrictionMixes[] = {"max", "geometric", "min"};
  static constexpr const char* kSoftnessMixes[] = {"average", "series"};
  static constexpr const char* kGroups[] = {"Group 0", "Group 1", "Group 2",
                                            "Group 3", "Group 4", "Group 5"};
  if (!ImGui::CollapsingHeader("Physics", ImGuiTreeNodeFlags_DefaultOpen)) return;
  mjOption& options = session.m().opt;
  choice("Integrator", options.integrator, kIntegrators);
  solverChoice(options.solver);
  choice("Friction cone", options.cone, kCones);
  ImGui::CheckboxFlags(row("Hard").c_str(), &options.enableflags, mjENBL_HARD);
  numbers("Time step", &options.timestep, 1, 1e-9);
  numbers("Gravity", options.gravity, 3, -mjMAXVAL);
  if (ImGui::TreeNode("More")) {
    choice("Jacobian", options.jacobian, kJacobians);
    choice("Friction mix", options.fricmix, kFrictionMixes);
    choice("Softness mix", options.solmix, kSoftnessMixes);
    count("Iterations", options.iterations);
    numbers("Tolerance", &options.tolerance, 1, 0);
    count("Line search", options.ls_iterations);
    count("Noslip", options.noslip_iterations);
    count("Wide substeps", options.wide_substeps);
    count("Wide sweeps", options.wide_iterations);
    numbers("Max recovery", &options.maxrecovery, 1, 0);
    numbers("Impedance ratio", &options.impratio, 1, mjMINVAL);
    numbers("Wind", options.wind, 3, -mjMAXVAL);
    numbers("Density", &options.density, 1, 0);
    numbers("Viscosity", &options.viscosity, 1, 0);
    ImGui::TreePop();
  }
  contactOverride(options);
  bitFlags("Disable", options.disableflags, mjDISABLESTRING);
  bitFlags("Enable", options.enableflags, mjENABLESTRING);
  bitFlags("Disable actuators", options.disableactuator, kGroups);
}

void simulationSection(Session& session) {
  if (session.passive || !ImGui::CollapsingHeader("Simulation")) return;
  const int cores = std::max<int>(std::thread::hardware_concurrency(), 2);
  int threads = session.threads;
  if (ImGui::SliderInt(row("Threads").c_str(), &threads, 1, cores, "%d",
                       ImGuiSliderFlags_AlwaysClamp))
    session.attempt([&] { session.setThreads(threads); });
  numbers("Control noise", &session.noise.scale, 1, 0);
  tooltip("Its standard deviation, as a share of half of each control's range");
  numbers("Noise time", &session.noise.correlation_time, 1, 0);
  tooltip("Seconds over which it stays alike");
}

void renderingSection(Session& session, bool& show_targets) {
  if (!ImGui::CollapsingHeader("Rendering")) return;
  ImGui::TextDisabled("Show");
  keyedFlags("shown", session.options.flags, {mjVISSTRING, mjVIS_SDFITER});
  checkbox("Orientation targets", show_targets);
  ImGui::SliderInt(row("Tree depth").c_str(), &session.options.bvh_depth, 0, 20);
  if (session.m().nflex)
    ImGui::SliderInt(row("Flex layer").c_str(), &session.options.flex_layer, 0, 10);
  ImGui::TextDisabled("Effects");
  keyedFlags("effects", session.effects.data(), mjRNDSTRING);
}

void groupSection(Session& session) {
  if (!ImGui::CollapsingHeader("Groups") ||
      !ImGui::BeginTable("groups", 1 + mjNGROUP, ImGuiTableFlags_SizingFixedFit))
    return;
  mjvOption& o = session.options;
  const std::pair<const char*, mjtByte*> kinds[] = {
      {"Geoms", o.geomgroup},     {"Sites", o.sitegroup},         {"Joints", o.jointgroup},
      {"Tendons", o.tendongroup}, {"Actuators", o.actuatorgroup}, {"Flexes", o.flexgroup},
      {"Skins", o.skingroup}};
  ImGui::TableNextColumn();
  for (int group : upTo(mjNGROUP)) {
    ImGui::TableNextColumn();
    ImGui::TextDisabled("  %d", group);
  }
  for (const auto& [name, shown] : kinds) {
    ImGui::TableNextColumn();
    ImGui::AlignTextToFramePadding();
    ImGui::TextUnformatted(name);
    for (int group : upTo(mjNGROUP)) {
      ImGui::TableNextColumn();
      ImGui::PushID(shown + group);
      checkbox("##shown", shown[group]);
      ImGui::PopID();
    }
  }
  ImGui::EndTable();
}

}  // namespace supple::viewer
