// The unknowns are the tensions themselves, since they can differ by more digits than their
// differences would keep. The method is that of Nocedal and Wright, algorithm 16.3.
#include "engine/constraint/capstan_law.h"

#include <array>
#include <span>

#include "engine/math/linear/small_dense.h"

namespace supple {
namespace {

constexpr int kMostSections = kMostBends + 1;  // of the path, between its bends and its ends
using Tensions = std::array<double, kMostSections>;

enum Slide { kHolds, kRises, kFalls };

class ActiveSet {
 public:
  ActiveSet(const CapstanLaw<double>& law, int bends, const double* excess)
      : law_(law), bends_(bends), excess_(excess) {
    for (int k : upTo(bends + 1)) {
      tensions_[k] = law.tension;
      shares_[k] = (k == 0 ? 1 : law.weight[k - 1]) - (k == bends ? 0 : law.weight[k]);
    }
    for (int j : upTo(bends)) slides_[j] = hasFriction(j) ? kHolds : kRises;
  }

  // No face is left twice but by rounding, so the bound on the work is a formality.
  void solve() {
    constexpr int kMostChanges = 8 * kMostBends;
    for (int change = 0;; change++) {
      const Tensions best = minimizeOnFace();
      if (change == kMostChanges || (moveToward(best) && !releaseOne())) return;
    }
  }

  double force(int j) const { return tensions_[j + 1] - tensions_[j]; }

  int face() const {
    int digits = 0;
    for (int j : upTo(bends_)) digits = 3 * digits + (hasFriction(j) ? slides_[j] : kHolds);
    return digits;
  }

  // H = Z inverse(Z' R Z) Z', where the columns of Z are the forces of the face's free moves.
  void writeHessian(double (*hessian)[kMostBends]) const {
    for (int i : upTo(bends_)) {
      double column[kMostBends];
      for (int g : upTo(curvature_.size)) column[g] = forceOf(moves_[g], i);
      curvature_.solve(column);
      for (int j : upTo(i + 1)) {
        double entry = 0;
        for (int g : upTo(curvature_.size)) entry += forceOf(moves_[g], j) * column[g];
        hessian[i][j] = hessian[j][i] = entry;
      }
    }
  }

 private:
  // Sections that sliding bends join. Their tensions are `scales_` times one number.
  struct Group {
    int first, end, tautest;
    double share;  // of that number in the mean tension
  };

  static double forceOf(const Tensions& tensions, int j) { return tensions[j + 1] - tensions[j]; }
  bool hasFriction(int j) const { return law_.bound[j] > 1; }
  double slopeOf(const Tensions& tensions, int j) const {
    return law_.compliance[j] * forceOf(tensions, j) + excess_[j];
  }

  void findGroups() {
    group_count_ = 0;
    for (int first = 0; first <= bends_;) {
      Group group{first, first + 1, first, 0};
      scales_[first] = 1;
      for (int j = first; j < bends_ && slides_[j] != kHolds; j++) {
        const double bound = max(law_.bound[j], 1);
        scales_[j + 1] = slides_[j] == kRises ? scales_[j] * bound : scales_[j] / bound;
        if (scales_[j + 1] > scales_[group.tautest]) group.tautest = j + 1;
        group.end++;
      }
      const double greatest = scales_[group.tautest];
      for (int k : run(first, group.end - first)) {
        scales_[k] /= greatest;
        group.share += shares_[k] * scales_[k];
      }
      groups_[group_count_++] = group;
      first = group.end;
    }
  }

  void addGroup(Tensions& tensions, const Group& group, double amount) const {
    for (int k : run(group.first, group.end - group.first)) tensions[k] += amount * scales_[k];
  }

  // The group with the greatest share keeps the mean, while each of the others moves freely.
  Tensions minimizeOnFace() {
    findGroups();
    const std::span<const Group> groups(groups_, group_count_);
    const Group& keeper = *std::ranges::max_element(groups, {}, &Group::share);
    Tensions best{};
    addGroup(best, keeper, law_.tension / keeper.share);
    int count = 0;
    for (const Group& group : groups) {
      if (&group == &keeper) continue;
      Tensions& move = moves_[count++] = {};
      addGroup(move, group, 1);
      addGroup(move, keeper, -group.share / keeper.share);
    }

    double amounts[kMostBends] = {};
    curvature_.size = count;
    for (int g : upTo(count)) {
      for (int j : upTo(bends_)) amounts[g] -= forceOf(moves_[g], j) * slopeOf(best, j);
      for (int h : upTo(count)) {
        double entry = 0;
        for (int j : upTo(bends_))
          entry += forceOf(moves_[g], j) * law_.compliance[j] * forceOf(moves_[h], j);
        curvature_.entries[g][h] = entry;
      }
    }
    curvature_.factor();
    curvature_.solve(amounts);
    for (int g : upTo(count)) {
      for (int k : upTo(bends_ + 1)) best[k] += amounts[g] * moves_[g][k];
    }
    return best;
  }

  // Positive if the bend is past that bound.
  double overload(const Tensions& tensions, int j, Slide way) const {
    return way == kRises ? tensions[j + 1] - law_.bound[j] * tensions[j]
                         : tensions[j] - law_.bound[j] * tensions[j + 1];
  }

  // Gives false if a bend starts to slide on the way.
  bool moveToward(const Tensions& target) {
    double share = 1;
    int blocked = -1;
    Slide blocked_way = kHolds;
    for (int j : upTo(bends_)) {
      if (slides_[j] != kHolds) continue;
      for (Slide way : {kRises, kFalls}) {
        const double room = max(-overload(tensions_, j, way), 0), past = overload(target, j, way);
        if (past <= 0 || room >= share * (room + past)) continue;
        share = room / (room + past);
        blocked = j;
        blocked_way = way;
      }
    }
    for (int k : upTo(bends_ + 1)) tensions_[k] = (1 - share) * tensions_[k] + share * target[k];
    if (blocked >= 0) slides_[blocked] = blocked_way;
    return blocked < 0;
  }

  // A sliding bend should hold if the objective falls as the sections on one side of it move away
  // from the bound together. The side without the group's tautest section keeps the most digits.
  bool releaseOne() {
    double multiplier = 0;  // of the mean
    for (int j : upTo(bends_)) multiplier -= slopeOf(tensions_, j) * force(j) / law_.tension;
    const auto gradientOver = [&](int first, int end) {
      double sum = 0;
      for (int k : run(first, end - first)) {
        const double before = k == 0 ? 0 : slopeOf(tensions_, k - 1);
        const double after = k == bends_ ? 0 : slopeOf(tensions_, k);
        sum += scales_[k] * (before - after + multiplier * shares_[k]);
      }
      return sum;
    };
    for (const Group& group : std::span(groups_, group_count_)) {
      for (int j : run(group.first, group.end - 1 - group.first)) {
        // By raising the tensions after the bend against those before it.
        const double slope =
            j < group.tautest ? -gradientOver(group.first, j + 1) : gradientOver(j + 1, group.end);
        if (!hasFriction(j) || (slides_[j] == kRises ? slope <= 0 : slope >= 0)) continue;
        slides_[j] = kHolds;
        return true;
      }
    }
    return false;
  }

  const CapstanLaw<double>& law_;
  const int bends_;
  const double* excess_;
  Tensions tensions_{}, shares_{};
  Slide slides_[kMostBends] = {};

  // Of the present face.
  Tensions scales_{};
  Group groups_[kMostSections] = {};
  int group_count_ = 0;
  Tensions moves_[kMostBends];
  SmallLu<double, kMostBends> curvature_;
};

}  // namespace

CapstanResponse::CapstanResponse(const CapstanLaw<double>& law, const double* excess) {
  for (int j : upTo(kMostBends)) bends = law.bound[j] > 1 && law.tension > 0 ? j + 1 : bends;
  if (bends == 0) return;
  ActiveSet set(law, bends, excess);
  set.solve();
  set.writeHessian(hessian);
  face = set.face();
  for (int j : upTo(bends)) {
    force[j] = set.force(j);
    cost -= force[j] * (excess[j] + 0.5 * law.compliance[j] * force[j]);
  }
}

LineDerivatives<double> CapstanResponse::along(const double* step) const {
  LineDerivatives<double> total{};
  for (int i : upTo(bends)) {
    total.slope -= force[i] * step[i];
    for (int j : upTo(bends)) total.curvature += step[i] * hessian[i][j] * step[j];
  }
  return total;
}

LineDerivatives<double> capstanAlong(const CapstanLaw<double>& law, int rows, const double* excess,
                                     const double* step, double t) {
  double moved[kMostBends] = {};
  for (int j : upTo(rows)) moved[j] = excess[j] + t * step[j];
  return CapstanResponse(law, moved).along(step);
}

}  // namespace supple
