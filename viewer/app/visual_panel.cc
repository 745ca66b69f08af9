// The model's <visual> and <statistic>, under the names that they have in MJCF.
#include <algorithm>

#include "generated/viewer_members.h"
#include "viewer/app/panels.h"
#include "viewer/app/widgets.h"

namespace supple::viewer {
namespace {

// A zero in some of these would leave the camera with no frustum.
constexpr double kLeastScale = 1e-9;

void number(const char* label, float& value, double least, double most = mjMAXVAL) {
  double wide = value;
  if (numbers(label, &wide, 1, least)) value = std::min(wide, most);
}

template <size_t kChannels>
void color(const char* label, float (&value)[kChannels]) {
  (kChannels == 3 ? ImGui::ColorEdit3 : ImGui::ColorEdit4)(
      row(label).c_str(), value, ImGuiColorEditFlags_NoInputs | ImGuiColorEditFlags_Float);
}

void branch(const char* title, const std::function<void()>& contents) {
  if (!ImGui::TreeNode(title)) return;
  contents();
  ImGui::TreePop();
}

}  // namespace

void visualSection(Session& session) {
  if (!ImGui::CollapsingHeader("Visualization")) return;
  mjVisual& visual = session.m().vis;
  mjStatistic& statistic = session.m().stat;
#define SUPPLE_SCALE(name) number(#name, visual.scale.name, 0);
#define SUPPLE_MAP(name) number(#name, visual.map.name, kLeastScale);
#define SUPPLE_COLOR(name) color(#name, visual.rgba.name);
  branch("Scale", [&] {
    numbers("All (meansize)", &statistic.meansize, 1, kLeastScale);
    SUPPLE_VISUAL_SCALE(SUPPLE_SCALE)
  });
  branch("Map", [&] { SUPPLE_VISUAL_MAP(SUPPLE_MAP) });
  branch("Colors", [&] { SUPPLE_VISUAL_RGBA(SUPPLE_COLOR) });
#undef SUPPLE_SCALE
#undef SUPPLE_MAP
#undef SUPPLE_COLOR
  branch("Headlight", [&] {
    checkbox("active", visual.headlight.active);
    color("ambient", visual.headlight.ambient);
    color("diffuse", visual.headlight.diffuse);
    color("specular", visual.headlight.specular);
  });
  branch("Global", [&] {
    constexpr double kWidestView = 179;  // degrees
    number("fovy", visual.global.fovy, kLeastScale, kWidestView);
    number("glow", visual.global.glow, 0);
    numbers("extent", &statistic.extent, 1, kLeastScale);
    numbers("center", statistic.center, 3, -mjMAXVAL);
    checkbox("ellipsoidinertia", visual.global.ellipsoidinertia);
    checkbox("bvactive", visual.global.bvactive);
  });
}

}  // namespace supple::viewer
