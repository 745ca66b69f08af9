#include "viewer/app/widgets.h"

#include <fmt/format.h>
#include <supple/supple.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "viewer/app/theme.h"

namespace supple::viewer {

std::string shortened(const std::string& text, float room) {
  const auto continues = [&](size_t i) { return (text[i] & 0xC0) == 0x80; };
  std::string shown = text;
  for (size_t kept = std::min<size_t>(text.size(), 100) / 2;
       kept > 0 && ImGui::CalcTextSize(shown.c_str()).x > room; kept--) {
    if (!continues(kept) && !continues(text.size() - kept))
      shown = text.substr(0, kept) + "…" + text.substr(text.size() - kept);
  }
  return shown;
}

std::string row(const std::string& label) {
  const float start = ImGui::GetCursorPosX(),
              width = std::round(0.46f * ImGui::GetContentRegionAvail().x);
  const std::string shown = shortened(label, width - em(0.3f));
  ImGui::AlignTextToFramePadding();
  ImGui::TextUnformatted(shown.c_str());
  if (shown != label) tooltip(label);
  ImGui::SameLine(start + width);
  ImGui::SetNextItemWidth(-1);
  return "##" + label;
}

bool choice(const std::string& label, int& value, std::span<const char* const> names) {
  return ImGui::Combo(row(label).c_str(), &value, names.data(), names.size(), names.size());
}

bool numbers(const char* label, double* values, int count, double least) {
  std::vector<double> typed(values, values + count);
  if (!ImGui::InputScalarN(row(label).c_str(), ImGuiDataType_Double, typed.data(), count, nullptr,
                           nullptr, "%g", ImGuiInputTextFlags_EnterReturnsTrue) ||
      !std::ranges::all_of(typed,
                           [&](double value) { return value >= least && value <= mjMAXVAL; }))
    return false;
  std::ranges::copy(typed, values);
  return true;
}

// As wide as the panel: a bar from zero to the value, under the label and the number.
bool slider(const std::string& label, double& value, double low, double high) {
  ImGui::SetNextItemWidth(-1);
  ImGui::PushStyleVar(ImGuiStyleVar_GrabMinSize, 1);
  for (const ImGuiCol part : {ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive})
    ImGui::PushStyleColor(part, 0);
  // After ##, the format shows only while a value is being typed.
  const bool moved = ImGui::SliderScalar("##value", ImGuiDataType_Double, &value, &low, &high,
                                         "##%g", ImGuiSliderFlags_NoRoundToFormat);
  ImGui::PopStyleColor(2);
  ImGui::PopStyleVar();
  if (ImGui::IsItemActive() && typing()) return moved;

  const ImVec2 first = ImGui::GetItemRectMin(), last = ImGui::GetItemRectMax(),
               padding = ImGui::GetStyle().FramePadding;
  const auto place = [&](double number) {
    return std::round(std::lerp(first.x + 2, last.x - 2,
                                float(std::clamp((number - low) / (high - low), 0.0, 1.0))));
  };
  ImDrawList& sheet = *ImGui::GetWindowDrawList();
  if (!std::isnan(value)) {
    const float zero = place(0), end = place(value), half = std::round(em(0.11f));
    sheet.AddRectFilled({std::min(zero, end), first.y}, {std::max(zero, end), last.y},
                        ImGui::GetColorU32(shade(kAccentShade, 0.3f)));
    sheet.AddRectFilled({end - half, first.y}, {end + half, last.y},
                        ImGui::GetColorU32(shade(kAccentShade, 0.8f)));
  }
  const std::string number = high - low < 0.1
                                 ? fmt::format("{:.3g}", value)
                                 : fmt::format("{:.{}f}", value, high - low < 100 ? 3 : 1);
  const float number_x = last.x - padding.x - ImGui::CalcTextSize(number.c_str()).x;
  const std::string shown = shortened(label, number_x - first.x - 2 * padding.x);
  sheet.AddText({first.x + padding.x, first.y + padding.y}, ImGui::GetColorU32(ImGuiCol_Text),
                shown.c_str());
  sheet.AddText({number_x, first.y + padding.y}, ImGui::GetColorU32(ImGuiCol_Text), number.c_str());
  if (shown != label) tooltip(label);
  return moved;
}

bool toggleButton(const char* label, bool& on) {
  ImGui::PushStyleColor(ImGuiCol_Button,
                        ImGui::GetStyleColorVec4(on ? ImGuiCol_ButtonActive : ImGuiCol_Button));
  const bool pressed = ImGui::Button(label);
  ImGui::PopStyleColor();
  if (pressed) on = !on;
  return pressed;
}

void tooltip(const std::string& text) {
  if (!text.empty() && ImGui::IsItemHovered()) ImGui::SetTooltip("%s", text.c_str());
}

}  // namespace supple::viewer
