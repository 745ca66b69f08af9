// The tree of bodies, and the properties of the selected one.
#include <fmt/format.h>

#include <algorithm>

#include "engine/base/range.h"
#include "viewer/app/panels.h"
#include "viewer/app/widgets.h"

namespace supple::viewer {
namespace {

void property(const std::string& label, const std::string& text) {
  row(label);
  ImGui::TextWrapped("%s", text.c_str());
}

void property(const char* label, const double* values, int count) {
  std::string text;
  for (int i : upTo(count))
    text += fmt::format("{:.3g}  ", std::abs(values[i]) < 1e-9 ? 0 : values[i]);
  property(label, text);
}

void properties(const mjModel& m, const mjData& d, int body) {
  static constexpr const char* kJoints[] = {"free", "ball", "slide", "hinge"};
  static constexpr const char* kGeoms[mjNGEOMTYPES] = {"plane",   "height field", "sphere",
                                                       "capsule", "ellipsoid",    "cylinder",
                                                       "box",     "mesh",         "distance field"};
  double velocity[6];
  mj_objectVelocity(&m, &d, mjOBJ_XBODY, body, velocity, 0);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, 0});
  property("Body", nameOf(m, mjOBJ_BODY, body, "body"));
  property("Mass", m.body_mass + body, 1);
  property("Inertia", m.body_inertia + 3 * body, 3);
  property("Position", d.xpos + 3 * body, 3);
  property("Orientation", d.xquat + 4 * body, 4);
  property("Velocity", velocity + 3, 3);
  property("Spin", velocity, 3);
  for (int joint : run(m.body_jntadr[body], m.body_jntnum[body])) {
    property(nameOf(m, mjOBJ_JOINT, joint, "joint"),
             fmt::format("{} joint", kJoints[m.jnt_type[joint]]));
  }
  for (int geom : run(m.body_geomadr[body], m.body_geomnum[body]))
    property(nameOf(m, mjOBJ_GEOM, geom, "geom"), kGeoms[m.geom_type[geom]]);
  ImGui::PopStyleVar();
}

// Bodies are numbered depth first, so the tree is a list in which a closed body hides a run.
void tree(Session& session) {
  constexpr int kDeepestIndent = 10;
  const mjModel& m = session.m();
  ImGuiStorage& open = *ImGui::GetStateStorage();
  const auto isOpen = [&](int body) { return open.GetBool(body, true); };
  std::vector<int> depths(m.nbody, 0), listed;  // depth 0 is the world, or hidden
  for (int body : run(1, m.nbody - 1)) {
    const int parent = m.body_parentid[body];
    if (parent > 0 && (!depths[parent] || !isOpen(parent))) continue;
    depths[body] = depths[parent] + 1;
    listed.push_back(body);
  }
  forVisibleRows(listed.size(), [&](int i) {
    const int body = listed[i];
    const bool leaf = body + 1 == m.nbody || m.body_parentid[body + 1] != body;
    ImGui::SetCursorPosX(em(0.6f) * std::min(depths[body] - 1, kDeepestIndent));
    ImGui::SetNextItemOpen(isOpen(body));
    const int flags = ImGuiTreeNodeFlags_NoTreePushOnOpen | ImGuiTreeNodeFlags_OpenOnArrow |
                      ImGuiTreeNodeFlags_SpanAvailWidth | leaf * ImGuiTreeNodeFlags_Leaf |
                      (body == session.perturb.select) * ImGuiTreeNodeFlags_Selected;
    open.SetBool(
        body, ImGui::TreeNodeEx("body", flags, "%s", nameOf(m, mjOBJ_BODY, body, "body").c_str()));
    if (ImGui::IsItemClicked() && !ImGui::IsItemToggledOpen()) session.select(body);
  });
}

}  // namespace

void bodySection(Session& session) {
  const mjModel& m = session.m();
  if (m.nbody == 1 || !ImGui::CollapsingHeader("Bodies", ImGuiTreeNodeFlags_DefaultOpen)) return;
  ImGui::BeginChild("tree",
                    {0, std::min<int>(m.nbody - 1, 10) * ImGui::GetTextLineHeightWithSpacing()});
  tree(session);
  ImGui::EndChild();
  if (session.perturb.select <= 0 || session.perturb.select >= m.nbody) return;
  ImGui::Separator();
  properties(m, session.d(), session.perturb.select);
}

}  // namespace supple::viewer
