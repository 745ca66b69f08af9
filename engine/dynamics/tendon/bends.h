// The bends of a tendon at which there is friction. Between two of them the tension is constant.
//
// Let f_j be the rise of the tension across bend j. The tendon's own force sets a weighted mean of
// the tensions, in which the path after bend j has the weight w_j. So the first tension is
//   T_0 = T_ref - sum of w_j f_j
// With J the gradient of the length, and P_j its part from the pieces before bend j, the joint
// force is then -J' T_ref + the sum of S_j' f_j, where the Jacobian of the slip is
//   S_j = P_j - (1 - w_j) J
#pragma once

#include <optional>

#include "engine/data/parameters.h"
#include "engine/dynamics/tree/jacobian.h"

namespace supple {

template <Scalar T>
T* slipValues(const Model& m, const Data<T>& d, int tendon, int bend) {
  return d.ten_Jslip + m.tendon_slipadr[tendon] +
         int64_t{bend - m.tendon_capadr[tendon]} * m.ten_J_rownnz[tendon];
}

// Fills cap_beta, cap_weight and ten_Jslip, while a path is followed from its start.
template <Scalar T>
class BendRecorder {
 public:
  // `gradient` holds that of the path so far, by dof.
  BendRecorder(const Model& m, Data<T>& d, const T* gradient) : m_(m), d_(d), gradient_(gradient) {}

  void begin(int tendon) {
    tendon_ = tendon;
    first_ = next_ = m_.tendon_capadr[tendon];
    end_ = first_ + m_.tendon_capnum[tendon];
    wound_ = 0.0;
  }

  bool isActive() const { return first_ != end_; }

  // Whether an object of the path is the next bend. The room for them is fixed by the compiler.
  bool isBend(int wrap) const {
    return next_ != end_ && any(parameters(m_, d_).wrap_capstan[wrap] > 0.0);
  }

  // `position` is the length of the path up to its middle.
  void add(int wrap, T angle, T position) {
    d_.cap_beta[next_] = exponent(wrap, angle);
    d_.cap_weight[next_] = position - wound_;
    T* slip = slipValues(m_, d_, tendon_, next_++);
    const SparseRow<T> row = tendonRow(m_, d_, tendon_);
    for (int k : upTo(row.size)) slip[k] = gradient_[row.columns[k]];
  }

  // A site's angle is known once the path goes on.
  void addCorner(int wrap, T position) {
    corner_ = {wrap, next_};
    add(wrap, 0.0, position);
  }
  void headFor(const Vec3<T>& heading) {
    if (corner_) {
      const T angle = atan2(norm(cross(heading_, heading)), dot(heading_, heading));
      d_.cap_beta[corner_->bend] = exponent(corner_->wrap, angle);
      corner_.reset();
    }
    heading_ = heading;
  }

  // What lies on a spool has no share in the mean tension.
  void addWound(T length) { wound_ += length; }

  // Once ten_length and ten_J are set.
  void finish() {
    const SparseRow<T> row = tendonRow(m_, d_, tendon_);
    for (int bend : run(first_, next_ - first_)) {
      const T weight = weightAfter(d_.cap_weight[bend]);
      d_.cap_weight[bend] = weight;
      T* slip = slipValues(m_, d_, tendon_, bend);
      for (int k : upTo(row.size)) slip[k] -= (1.0 - weight) * row.values[k];
    }
    for (int bend : run(next_, end_ - next_)) {
      d_.cap_beta[bend] = d_.cap_weight[bend] = 0.0;
      std::fill_n(slipValues(m_, d_, tendon_, bend), row.size, T(0.0));
    }
  }

 private:
  struct Corner {
    int wrap, bend;
  };

  T exponent(int wrap, T angle) const {
    constexpr double kGreatest = 36;  // e^36 is about the reciprocal of a double's rounding
    return min(parameters(m_, d_).wrap_capstan[wrap] * angle, kGreatest);
  }

  T weightAfter(T position) const {
    switch (m_.tendon_tensionref[tendon_]) {
      case mjTENREF_FIRST: return 0.0;
      case mjTENREF_LAST: return 1.0;
      default: return clamp(1.0 - position / max(d_.ten_length[tendon_] - wound_, mjMINVAL), 0, 1);
    }
  }

  const Model& m_;
  Data<T>& d_;
  const T* gradient_;
  int tendon_ = 0, first_ = 0, next_ = 0, end_ = 0;
  std::optional<Corner> corner_;  // the site whose angle is still to come
  T wound_ = 0.0;
  Vec3<T> heading_{};
};

}  // namespace supple
