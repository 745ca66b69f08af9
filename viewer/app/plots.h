#pragma once

#include "viewer/app/graph.h"
#include "viewer/app/mouse.h"

namespace supple::viewer {

// The cards that plot a session's charts and the solver's convergence. All need its lock.
class Plots {
 public:
  explicit Plots(Session& session) : session_(session) {}
  Plots(const Plots&) = delete;
  Plots& operator=(const Plots&) = delete;
  ~Plots();

  // Opens a chart, and the list to choose its signals from.
  void addChart();
  // The search field takes a few frames to get the keyboard, and what is typed has to wait.
  bool opening() const { return frames_to_focus_ > 0; }
  // Of the chart that has all signals of one kind, such as "sensor".
  bool shows(const std::string& kind) const;
  void show(const std::string& kind, bool on);

  // Stacks the cards from the lower right. Gives whether one was asked to be saved.
  bool draw(Mouse::Area area);

  bool show_solver = false;

 private:
  enum class Request { kNone, kSave, kClose };

  Request chartCard(Chart& chart, bool fresh);
  void chooseSignals(Chart& chart);
  void steer(const Graph& graph, Chart& chart, Interval values);
  Interval timesShown() const;
  void solverCard();

  Session& session_;
  bool chart_is_fresh_ = false;
  int frames_to_focus_ = 0;
  ImGuiTextFilter filter_;

  // All charts show the same time, which ends at the present unless the person has moved it.
  static constexpr double kFirstSpan = 5;
  double span_ = kFirstSpan;
  std::optional<double> end_;
  std::optional<double> pointed_time_, next_pointed_time_;

  std::vector<Line> convergence_;
};

}  // namespace supple::viewer
