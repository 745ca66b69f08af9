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
  FlexDescent(const Model& m, WorldData& d, const Island& island, std::span<int> equalities,
              Arena& arena);

  bool converged() const { return !(gradient_norm_ > m_.opt.tolerance); }

  // One iteration. `restart` must be set on the first, and after the preconditioner has changed.
  // Gives false when it is time to stop.
  bool iterate(const Preconditioner& preconditioner, bool restart);

  void publish();

  // Calls visit(its quads, their values, D) for each row whose cost is now quadratic.
  template <class Visit>
  void forEachActiveRow(Visit visit) const {
    equalities_.forEach(visit);
    if (!costs_) return;
    const double* weights = costs_->weight();
    for (const TiledRows::Band& band : rows_.bands()) {
      for (int64_t i : upTo(band.rows)) {
        const double weight = weights[band.first_row + i];
        if (weight != 0) visit(std::span<const int>(band.quads, band.width), band.row(i), weight);
      }
    }
  }

  // Whether the last iteration changed which those are.
  bool changedRows() const { return costs_ && costs_->changed_rows > 0; }
  // Of the quads in all rows.
  size_t rowSize() const { return equalities_.size() + EqualityRows::quadsIn(rows_); }

  Metric metric;

 private:
  template <class Visit>
  void forEachDof(Visit visit) const;
  Quad* gather(const double* all, Arena& arena) const;
  void multiply(const Quad* x, Quad* result) const;
  void start(Arena& arena);
  double evaluateRows();
  void move(double length);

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
  double row_cost_ = 0, gradient_norm_ = 0;
  double first_slope_ = 0;  // along the last step
};

}  // namespace supple
