// Rows of the constraint Jacobian, with their columns renumbered and laid out in quads.
#pragma once

#include <span>

#include "engine/data/workspace.h"
#include "engine/math/scalar/quad.h"

namespace supple {

class TiledRows {
 public:
  // Rows that share their columns, such as all the contacts of two bodies. Only the quads that hold
  // a nonzero are stored. The quads and values of each band follow those of the one before.
  struct Band {
    int first_row, rows, width;
    int alike;  // how many bands from this one on have a single row of this width
    int* quads;
    Quad* values;  // rows x width

    const Quad* row(int64_t i) const { return values + i * width; }
  };

  struct Layout {
    const int* place;  // of each dof in a vector
    int quads;         // in a vector
    bool ascending;    // whether a band must list each of its quads once, in order
  };

  TiledRows(const Model& m, const WorldData& d, std::span<const int> rows, const Layout& layout,
            Arena& arena);

  std::span<const Band> bands() const { return bands_; }
  // Whose threads share the work.
  const WorldData& data() const { return d_; }

  // rows = J x, followed by four zeros, for which there must be room.
  void multiply(const Quad* x, double* rows) const;
  // result = J' rows
  void multiplyTransposed(const double* rows, Quad* result) const;

 private:
  void multiplyBands(std::span<const Band> bands, const Quad* x, double* rows, int end) const;
  void addTransposed(const double* rows, Counter<1> share, Quad* result) const;

  const WorldData& d_;
  int row_count_, vector_quads_;
  std::span<const Band> bands_;
};

}  // namespace supple
