// The thin QR factors of a matrix whose columns come and go.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <vector>

#include "engine/base/range.h"

namespace supple {

class UpdatedQr {
 public:
  using Vector = Eigen::VectorXd;

  int size() const { return static_cast<int>(q_.size()); }

  // Adds a last column, unless the others span it. Then `weights` gets the combination of them that
  // it is, and the result is false.
  bool append(const Vector& column, Vector& weights) {
    constexpr double kDependent = 1e-11;  // the sine of its angle to their span
    Vector rest = column;
    Vector along = Vector::Zero(size() + 1);
    // Gram-Schmidt twice keeps Q orthogonal to rounding (Giraud, Langou and Rozloznik 2005).
    for ([[maybe_unused]] int pass : upTo(2)) {
      for (int k : upTo(size())) {
        const double part = q_[k].dot(rest);
        along[k] += part;
        rest -= part * q_[k];
      }
    }
    const double height = rest.norm();
    if (!(height > kDependent * column.norm())) {
      weights = solve(along.head(size()));
      return false;
    }
    along[size()] = height;
    q_.emplace_back(rest / height);
    r_.push_back(along);
    return true;
  }

  // Each later column of R then has one entry below the diagonal, which a rotation removes.
  void remove(int column) {
    r_.erase(r_.begin() + column);
    for (int k = column; k < std::ssize(r_); k++) {
      const double length = std::hypot(r_[k][k], r_[k][k + 1]);
      const double cosine = r_[k][k] / length;
      const double sine = r_[k][k + 1] / length;
      const auto rotate = [&](double& upper, double& lower) {
        const double turned = cosine * upper + sine * lower;
        lower = cosine * lower - sine * upper;
        upper = turned;
      };
      for (int j = k; j < std::ssize(r_); j++) rotate(r_[j][k], r_[j][k + 1]);
      for (int i : upTo(q_[k].size())) rotate(q_[k][i], q_[k + 1][i]);
    }
    q_.pop_back();
  }

  // R^-1 x
  Vector solve(Vector x) const {
    for (int k : downFrom(size())) {
      x[k] /= r_[k][k];
      x.head(k) -= x[k] * r_[k].head(k);
    }
    return x;
  }

  // R'^-1 x
  Vector solveTransposed(Vector x) const {
    for (int k : upTo(size())) x[k] = (x[k] - r_[k].head(k).dot(x.head(k))) / r_[k][k];
    return x;
  }

  // The first `rows` entries of Q x.
  Vector combine(const Vector& x, int rows) const {
    Vector sum = Vector::Zero(rows);
    for (int k : upTo(size())) sum += x[k] * q_[k].head(rows);
    return sum;
  }

 private:
  std::vector<Vector> q_, r_;  // by columns
};

}  // namespace supple
