// Shows a row of any array of mjData.
#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "engine/base/range.h"
#include "generated/viewer_members.h"
#include "viewer/app/panels.h"
#include "viewer/app/theme.h"
#include "viewer/app/widgets.h"

namespace supple::viewer {
namespace {

constexpr int kMostEntriesShown = 24;

struct Array {
  const char* name;
  int64_t rows, columns;
  double (*entry)(const mjData& d, int64_t index);
};

// An array that the last step did not make has no rows.
std::vector<Array> arraysOf(const mjModel& m, const mjData& d) {
#define SUPPLE_DESCRIBE(name, rows, columns) \
  {#name, d.name ? (rows) : 0, columns,      \
   [](const mjData& data, int64_t i) -> double { return data.name[i]; }},
  return {SUPPLE_DATA_ARRAYS(SUPPLE_DESCRIBE)};
#undef SUPPLE_DESCRIBE
}

}  // namespace

void watchSection(Session& session, Watch& watch) {
  if (!ImGui::CollapsingHeader("Watch")) return;
  ImGui::InputText(row("Field").c_str(), watch.field, sizeof watch.field,
                   ImGuiInputTextFlags_AutoSelectAll | ImGuiInputTextFlags_CharsNoBlank);
  ImGui::InputInt(row("Row").c_str(), &watch.row);
  watch.row = std::max(watch.row, 0);
  const std::vector<Array> arrays = arraysOf(session.m(), session.d());
  const auto array = std::ranges::find(arrays, std::string_view(watch.field), &Array::name);
  if (array == arrays.end())
    return ImGui::TextColored(shade(kCautionShade), "mjData has no such array");
  if (watch.row >= array->rows)
    return ImGui::TextColored(shade(kCautionShade), "It has %d rows", int(array->rows));
  std::string text;
  for (int i : upTo(std::min<int64_t>(array->columns, kMostEntriesShown)))
    text += fmt::format("{:.6g}  ", array->entry(session.d(), watch.row * array->columns + i));
  ImGui::TextWrapped("%s%s", text.c_str(), array->columns > kMostEntriesShown ? "…" : "");
  tooltip("Click to copy");
  if (ImGui::IsItemClicked()) ImGui::SetClipboardText(text.c_str());
}

}  // namespace supple::viewer
