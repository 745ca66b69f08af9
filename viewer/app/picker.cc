#include "viewer/app/picker.h"

#include <supple/supple.h>

#include <algorithm>
#include <string_view>

#include "viewer/app/gui.h"
#include "viewer/app/theme.h"
#include "viewer/app/widgets.h"

namespace supple::viewer {

namespace fs = std::filesystem;

constexpr std::string_view kModelTypes[] = {".xml", ".urdf", ".mjz", ".mjb"};

void Picker::start(bool saving, const fs::path& folder, const std::string& name) {
  active_ = true;
  frames_focused_ = 0;
  saving_ = saving;
  warned_about_.clear();
  mju_strncpy(name_, name.c_str(), sizeof name_);
  enter(folder.empty() ? "." : folder);
}

void Picker::enter(const fs::path& folder) {
  std::error_code unreadable;
  folder_ = fs::weakly_canonical(folder, unreadable);
  entries_ = {{false, ".."}};
  for (fs::directory_iterator entry(folder_, unreadable), end; entry != end;
       entry.increment(unreadable)) {
    const std::string name = entry->path().filename(), type = entry->path().extension();
    const bool is_file = !entry->is_directory(unreadable);
    if (!name.starts_with('.') && (!is_file || std::ranges::count(kModelTypes, type)))
      entries_.push_back({is_file, name});
  }
  std::sort(entries_.begin() + 1, entries_.end());
}

// True if a file was double-clicked.
bool Picker::listing() {
  std::optional<Entry> clicked;
  ImGui::BeginChild("entries", {0, -2 * ImGui::GetFrameHeightWithSpacing()}, true);
  forVisibleRows(entries_.size(), [&](int i) {
    const Entry& entry = entries_[i];
    if (ImGui::Selectable("##entry", entry.name == name_, ImGuiSelectableFlags_AllowDoubleClick))
      clicked = entry;
    ImGui::SameLine(em(0.6f));
    ImGui::TextColored(
        entry.is_file ? ImGui::GetStyleColorVec4(ImGuiCol_Text) : shade(kAccentShade), "%s%s",
        entry.name.c_str(), entry.is_file ? "" : "/");
  });
  ImGui::EndChild();
  if (!clicked) return false;
  const bool twice = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
  if (clicked->is_file) mju_strncpy(name_, clicked->name.c_str(), sizeof name_);
  if (!clicked->is_file && twice) enter(folder_ / clicked->name);
  return clicked->is_file && twice;
}

std::optional<fs::path> Picker::draw() {
  if (!active_) return std::nullopt;
  const char* title = saving_ ? "Save the model" : "Open a model";
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::OpenPopup(title);
  ImGui::SetNextWindowPos({screen.x / 2, screen.y / 2}, ImGuiCond_Always, {0.5f, 0.5f});
  ImGui::SetNextWindowSize({std::min(em(36), screen.x), std::min(em(28), screen.y)});
  if (!ImGui::BeginPopupModal(title, nullptr, ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove))
    return std::nullopt;

  ImGui::TextDisabled("%s", folder_.c_str());
  bool accepted = listing();
  if (frames_focused_++ == 0) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(-1);
  accepted |= ImGui::InputTextWithHint(
      "##name", "File name or path", name_, sizeof name_,
      ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
  const fs::path path = folder_ / name_;
  const bool warned = path == warned_about_;
  accepted |= ImGui::Button(warned ? "Replace" : saving_ ? "Save" : "Open", {em(6), 0});
  ImGui::SameLine();
  if (ImGui::Button("Cancel", {em(6), 0}) || Gui::escapePressed()) active_ = false;
  if (warned) {
    ImGui::SameLine();
    ImGui::TextColored(shade(kCautionShade), "That file exists.");
  }

  std::optional<fs::path> chosen;
  std::error_code missing;
  if (accepted && fs::is_directory(path, missing)) {
    enter(path);
    name_[0] = 0;
    frames_focused_ = 0;
  } else if (accepted && saving_ && !warned && fs::exists(path, missing)) {
    warned_about_ = path;
  } else if (accepted) {
    chosen = path;
    active_ = false;
  }
  if (!active_) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
  return chosen;
}

}  // namespace supple::viewer
