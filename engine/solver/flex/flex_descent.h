// Conjugate gradients on a flexible island. The metric and the equality rows make one quadratic
// cost, so only contacts, limits and friction take part in the line search.
#pragma once

#include <optional>

#include "engine/flex/preconditioner.h"
#include "engine/solver/flex/flex_rows.h"
#include "engine/solver/systems/row_costs.h"

namespace supple {

// Its vectors span all dofs, and are zero outside the island.
class FlexDescent {
 public:
  // `island` has the rows that are not equalities.
  FlexDescent(const Model& m, WorldData& d, const Metric& metric, const Island& island,
              std::span<int> equalities, Arena& arena);

  bool converged() const { return !(gradient_norm_ > m_.opt.tolerance); }

  // One iteration. `restart` must be set on the first, and after the preconditioner has changed.
  // Gives false when it is time to stop.
  bool iterate(const auto& preconditioner, bool restart) {
    std::swap(scaled_, last_scaled_);
    preconditioner.solve(gradient_, scaled_);
    return descend(restart);
  }

  // The most that was left to gain before the last iteration, if the Hessian exceeds the
  // preconditioner. It is scaled as opt.tolerance is.
  double gap() const { return gap_; }

  void publish();

  // Calls visit(its quads, their values, weight) for each row. The Hessian of the rows' costs is
  // the sum of weight row row'. For a cone that slides, that takes mixtures of its rows.
  template <class Visit>
  void forEachRow(Visit visit) const {
    equalities_.forEach(visit);
    if (!costs_) return;
    const double* weights = costs_->weight();
    const std::span<const RowCosts::Cone> cones = costs_->cones();
    auto cone = cones.begin();
    for (const TiledRows::Band& band : rows_.bands()) {
      const std::span<const int> quads(band.quads, band.width);
      for (int64_t i = 0; i < band.rows;) {
        const bool starts_cone = cone != cones.end() && cone->first_row == band.first_row + i;
        if (starts_cone && cone->zone == mjCNSTRSTATE_CONE) {
          mixCone(*cone, band.row(i), band.width);
          for (int64_t k : upTo(cone->rows.size)) visit(quads, mixtures_ + k * band.width, 1.0);
          i += cone->rows.size;
        } else {
          visit(quads, band.row(i), weights[band.first_row + i]);
          i++;
        }
        cone += starts_cone;
      }
    }
  }

  // Whether the last iteration changed which those are.
  bool changedRows() const { return costs_ && costs_->changed_rows > 0; }
  // Otherwise only the weights change.
  bool hasCones() const { return mixtures_; }
  size_t rowCount() const { return equalities_.count() + island_.rows.size(); }
  // Of the quads in all rows.
  size_t rowSize() const { return equalities_.size() + EqualityRows::quadsIn(rows_); }

  const Metric& metric;

 private:
  template <class Visit>
  void forEachDof(Visit visit) const;
  Quad* gather(const double* all, Arena& arena) const;
  void multiply(const Quad* x, Quad* result) const;
  void start(Arena& arena);
  double evaluateRows();
  void move(double length);
  bool descend(bool restart);
  void mixCone(const RowCosts::Cone& cone, const Quad* rows, int64_t width) const;

  const Model& m_;
  WorldData& d_;
  const Island& island_;
  const int size_;
  const double scale_;
  EqualityRows equalities_;
  const TiledRows rows_;
  std::optional<RowCosts> costs_;  // if there are such rows

  const Quad* smooth_;
  Quad* offset_;  // a - qacc_smooth
  // The gradient of the quadratic cost, the other rows' J' force, and their difference.
  Quad *quadratic_, *constraint_, *gradient_;
  Quad *scaled_, *last_scaled_;  // the gradient after the preconditioner
  Quad *step_, *quadratic_step_;
  Quad *excess_ = nullptr, *row_step_ = nullptr;  // J a - aref, and J step
  Quad* mixtures_ = nullptr;                      // of the rows of one cone
  double row_cost_ = 0, gradient_norm_ = 0, gap_ = INFINITY;
  double first_slope_ = 0;  // along the last step
};

}  // namespace supple
