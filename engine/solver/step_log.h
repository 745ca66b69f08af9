// What a step on values leaves for the same step with derivatives, which then searches for nothing:
// the pairs that touch, and the optimum of each solve.
#pragma once

#include "engine/solver/optimum.h"

namespace supple {

// A point of a collider that takes one world at a time, in the frame of the first geom.
struct DifferencedPoint {
  // The second geom's shift and turn in that frame, and then the sizes of both.
  static constexpr int kPoseInputs = 6;
  static constexpr int kInputs = 12;
  static constexpr int kNumbers = sizeof(ContactPoint) / sizeof(double);

  Pack numbers[kNumbers];  // of a ContactPoint
  Pack slopes[kInputs][kNumbers];
};

struct TouchingPair {
  ContactParameters<Pack> parameters;
  ContactPair pair;
  int index;                     // among all pairs
  bool has_closed_form;          // in some lane
  int first_point, point_count;  // of those that were differenced
};

struct StepLog {
  void clear() {
    optima.clear();
    pairs.clear();
    points.clear();
    pair_starts.clear();
    readings = 0;
    inexact = everywhere<Pack>(false);
  }
  // Before each step that reads it.
  void rewind() {
    next_optimum = next_collision = 0;
    readings++;
  }
  int inputCount() const {
    return by_sizes ? DifferencedPoint::kInputs : DifferencedPoint::kPoseInputs;
  }

  bool is_one_world = false;  // in all the lanes
  bool by_sizes = false;      // derivatives by the geoms' sizes are wanted

  const Data<Pack>* values = nullptr;  // as the step left them
  ReusedList<Optimum> optima;
  ReusedList<TouchingPair> pairs;
  ReusedList<DifferencedPoint> points;
  std::vector<int> pair_starts;  // of each search for contacts
  Pack::Mask stiff;
  Pack::Mask inexact;  // the lanes whose step must be differenced as a whole
  int next_optimum = 0, next_collision = 0;
  int readings = 0;  // how many steps have begun to read it
};

}  // namespace supple
