#include "viewer/app/plots.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "engine/base/range.h"
#include "viewer/app/gui.h"
#include "viewer/app/widgets.h"

namespace supple::viewer {
namespace {

constexpr double kZoomPerNotch = 0.8, kShortestSpan = 1e-5, kLongestSpan = 1e5;
constexpr int kFramesToFocus = 4;

double milliseconds() {
  return std::chrono::duration<double, std::milli>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

// Reading the clock slows each step, so it is done only while someone looks.
void keepClock(bool wanted) {
  if (wanted && !mjcb_time) mjcb_time = milliseconds;
  if (!wanted && mjcb_time == milliseconds) mjcb_time = nullptr;
}

// The point at `share` of the way along stays where it is.
Interval zoomed(Interval range, double share, double factor) {
  const double pivot = std::lerp(range.low, range.high, share);
  return {std::lerp(pivot, range.low, factor), std::lerp(pivot, range.high, factor)};
}

struct Place {
  ImVec2 corner, size;
};

// Each card has room for its legend. They shrink to fit in a column, and then take more columns.
std::vector<Place> arranged(std::span<const int> line_counts, Mouse::Area area) {
  const float gap = em(0.4f), room = area.height - gap, count = line_counts.size();
  const auto legendHeight = [](int lines) {
    const int rows = (std::min(lines, kMostLines) + 1) / 2 + (lines > kMostLines);
    return em(rows);
  };
  float legends = 0;
  for (const int lines : line_counts) legends += legendHeight(lines);
  const float rest =
      std::clamp(std::floor((room - legends) / std::max(count, 1.0f) - gap), em(8), em(13));

  std::vector<Place> places;
  int column = 0;
  float filled = 0;
  for (const int lines : line_counts) {
    const float height = std::min(rest + legendHeight(lines), room - gap);
    if (filled > 0 && filled + height + gap > room) {
      column++;
      filled = 0;
    }
    filled += height + gap;
    places.push_back({{float(column), float(area.top + area.height - filled)}, {0, height}});
  }
  const float pitch = std::min<float>(em(27) + gap, (area.width - gap) / (column + 1));
  for (auto& [corner, size] : places) {
    corner.x = area.left + area.width - (corner.x + 1) * pitch;
    size.x = pitch - gap;
  }
  return places;
}

void card(int id, Place place, const std::function<void()>& contents) {
  ImGui::SetNextWindowPos(place.corner);
  ImGui::SetNextWindowSize(place.size);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, em(0.35f));
  const bool visible =
      ImGui::Begin(fmt::format("plot {}", id).c_str(), nullptr,
                   ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                       ImGuiWindowFlags_NoScrollWithMouse | ImGuiWindowFlags_NoFocusOnAppearing);
  ImGui::PopStyleVar();
  if (visible) contents();
  ImGui::End();
}

}  // namespace

Plots::~Plots() { keepClock(false); }

void Plots::addChart() {
  session_.charts.emplace_back();
  chart_is_fresh_ = true;
}

bool Plots::shows(const std::string& kind) const {
  return std::ranges::count(session_.charts, Selection{kind}, &Chart::signals) > 0;
}

void Plots::show(const std::string& kind, bool on) {
  std::erase_if(session_.charts,
                [&](const Chart& chart) { return chart.signals == Selection{kind}; });
  if (on) session_.charts.push_back({{kind}});
}

Interval Plots::timesShown() const {
  const double start = session_.signals.times().low;
  const double end = end_.value_or(std::max(session_.d().time, start + span_));
  return {end - span_, end};
}

void Plots::chooseSignals(Chart& chart) {
  ImGui::SetNextWindowSize({em(20), std::min(em(22), ImGui::GetIO().DisplaySize.y)});
  if (!ImGui::BeginPopup("signals")) return;
  if (ImGui::IsWindowAppearing()) {
    filter_.Clear();
    ImGui::SetKeyboardFocusHere();
  }
  ImGui::SetNextItemWidth(-1);
  const bool entered =
      ImGui::InputTextWithHint("##filter", "Search; Enter takes all that match", filter_.InputBuf,
                               sizeof filter_.InputBuf, ImGuiInputTextFlags_EnterReturnsTrue);
  filter_.Build();

  const std::vector<std::string>& names = session_.signals.names();
  std::vector<int> listed, chosen = session_.signals.find(chart.signals);
  for (int signal : upTo(names.size())) {
    if (filter_.PassFilter(names[signal].c_str())) listed.push_back(signal);
  }
  const auto choose = [&](int signal, bool on) {
    std::erase(chosen, signal);
    if (on) chosen.push_back(signal);
  };
  const std::vector<int> before = chosen;
  ImGui::BeginChild("list");
  forVisibleRows(listed.size(), [&](int i) {
    bool on = std::ranges::count(chosen, listed[i]) > 0;
    if (ImGui::Checkbox(names[listed[i]].c_str(), &on)) choose(listed[i], on);
  });
  ImGui::EndChild();
  if (entered && filter_.IsActive()) {
    for (const int signal : listed) choose(signal, true);
  }
  if (chosen != before) {
    chart = {};
    for (const int signal : chosen) chart.signals.push_back(names[signal]);
  }
  if (entered || Gui::escapePressed()) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

void Plots::steer(const Graph& graph, Chart& chart, Interval values) {
  const ImGuiIO& io = ImGui::GetIO();
  const Interval times = timesShown();
  const Point pointer = graph.pointer(), travel = graph.pointerTravel();
  if (ImGui::IsItemActive() && !ImGui::IsItemActivated()) {
    if (travel.x != 0) end_ = times.high - travel.x * span_;
    const double shift = travel.y * values.length();
    if (chart.values) chart.values = {values.low - shift, values.high - shift};
  }
  if (!ImGui::IsItemHovered()) return;
  if (pointer.x >= 0) next_pointed_time_ = std::lerp(times.low, times.high, pointer.x);
  if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) {
    span_ = kFirstSpan;
    end_.reset();
    chart.values.reset();
  }
  if (io.MouseWheel == 0) return;
  const double factor = std::pow(kZoomPerNotch, io.MouseWheel);
  if (pointer.x < 0) {
    chart.values = zoomed(values, pointer.y, factor);
    return;
  }
  const double span = std::clamp(span_ * factor, kShortestSpan, kLongestSpan);
  if (end_ || session_.paused) end_ = zoomed(times, pointer.x, span / span_).high;
  span_ = span;
}

Plots::Request Plots::chartCard(Chart& chart, bool fresh) {
  Request request = Request::kNone;
  if (ImGui::SmallButton("Signals") || fresh) {
    ImGui::OpenPopup("signals");
    frames_to_focus_ = kFramesToFocus;
  }
  chooseSignals(chart);
  ImGui::SameLine();
  if (ImGui::SmallButton("Save CSV")) request = Request::kSave;
  tooltip("Ctrl+E: every step that is kept, of all the plots");
  ImGui::SameLine();
  const double time = pointed_time_.value_or(session_.d().time);
  ImGui::TextDisabled("%.4f s%s", time, end_ ? ", held" : "");
  if (end_) tooltip("Double-click the plot to follow the present");
  ImGui::SameLine(ImGui::GetWindowWidth() - em(2));
  if (ImGui::SmallButton("×")) request = Request::kClose;

  const SignalLog& log = session_.signals;
  const std::vector<int> signals = log.find(chart.signals);
  const Interval times = timesShown();
  std::vector<Line> lines;
  for (int i : upTo(std::min<int>(signals.size(), kMostLines))) {
    lines.push_back({log.names()[signals[i]],
                     log.outline(signals[i], times, ImGui::GetWindowWidth()),
                     log.valueAt(signals[i], time)});
  }
  legend(lines, signals.size() - lines.size());
  const Interval values = chart.values.value_or(extentOf(lines));
  const Graph graph;
  graph.draw(lines, times, values, time);
  steer(graph, chart, values);
  return request;
}

// Of the island that took longest.
void Plots::solverCard() {
  const mjData& d = session_.d();
  const int* counts = d.solver_niter;
  const int64_t island =
      std::max_element(counts, counts + std::clamp(d.nisland, 1, mjNISLAND)) - counts;
  // One point makes no line, so the last solve that had two stays up.
  if (counts[island] >= 2 || convergence_.empty()) {
    convergence_ = {{"improvement", {}, NAN}, {"gradient", {}, NAN}};
    for (int i : upTo(std::min(counts[island], mjNSOLVER))) {
      const mjSolverStat& iteration = d.solver[island * mjNSOLVER + i];
      const auto add = [&](Line& line, double value) {
        line.points.push_back({i + 1.0, std::log10(std::max(value, mjMINVAL))});
      };
      add(convergence_[0], iteration.improvement);
      add(convergence_[1], iteration.gradient);
    }
  }
  ImGui::TextDisabled("Convergence (log10) by iteration");
  legend(convergence_, 0);
  const double iterations = std::max<size_t>(convergence_[0].points.size(), 2);
  Graph().draw(convergence_, {1, iterations}, extentOf(convergence_), std::nullopt);
}

bool Plots::draw(Mouse::Area area) {
  std::vector<Chart>& charts = session_.charts;
  if (opening()) frames_to_focus_--;
  keepClock(session_.plots("timing"));
  pointed_time_ = std::exchange(next_pointed_time_, std::nullopt);

  std::vector<int> line_counts;
  line_counts.reserve(charts.size() + 1);
  for (const Chart& chart : charts)
    line_counts.push_back(session_.signals.find(chart.signals).size());
  if (show_solver) line_counts.push_back(2);
  const std::vector<Place> places = arranged(line_counts, area);

  bool save = false;
  int closed = -1;
  for (int i : upTo(charts.size())) {
    card(i, places[i], [&] {
      const bool last = i + 1 == std::ssize(charts);
      const Request request = chartCard(charts[i], last && std::exchange(chart_is_fresh_, false));
      save |= request == Request::kSave;
      if (request == Request::kClose) closed = i;
    });
  }
  if (show_solver) card(-1, places.back(), [&] { solverCard(); });
  if (closed >= 0) charts.erase(charts.begin() + closed);
  return save;
}

}  // namespace supple::viewer
