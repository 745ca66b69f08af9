// Small pieces that the panels share.
#pragma once

#include <imgui.h>

#include <span>
#include <string>

namespace supple::viewer {

inline float em(float count) { return count * ImGui::GetFontSize(); }

// Whether a text field has the keyboard.
inline bool typing() { return ImGui::GetIO().WantTextInput && ImGui::IsAnyItemActive(); }

// Cuts from the middle, since names tend to differ at their ends.
std::string shortened(const std::string& text, float room);

// Writes a label in the left part of the panel, and leaves the rest of the row to the next widget.
// Gives that widget's hidden name.
std::string row(const std::string& label);

bool choice(const std::string& label, int& value, std::span<const char* const> names);
// Takes the values when the person has finished typing, and only if they are at least `least`.
// Gives whether it did.
bool numbers(const char* label, double* values, int count, double least);
bool slider(const std::string& label, double& value, double low, double high);
bool toggleButton(const char* label, bool& on);
void tooltip(const std::string& text);

template <class Flag>
void checkbox(const char* label, Flag& flag) {
  bool on = flag;
  if (ImGui::Checkbox(label, &on)) flag = on;
}

// Calls draw(i) for each of `count` equal rows that can be seen.
template <class Draw>
void forVisibleRows(int count, Draw draw) {
  ImGuiListClipper clipper;
  clipper.Begin(count);
  while (clipper.Step()) {
    for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; i++) {
      ImGui::PushID(i);
      draw(i);
      ImGui::PopID();
    }
  }
}

// Lays out draw(i) in two columns.
template <class Draw>
void inTwoColumns(const char* id, int count, Draw draw) {
  if (!ImGui::BeginTable(id, 2, ImGuiTableFlags_SizingStretchSame)) return;
  for (int i = 0; i < count; i++) {
    ImGui::TableNextColumn();
    draw(i);
  }
  ImGui::EndTable();
}

}  // namespace supple::viewer
