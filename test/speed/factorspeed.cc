// Times our 3x3-block Cholesky against CHOLMOD's, in turn, on the matrices of square cloths.
#include <fmt/format.h>

#include <ctime>

#include "test/block_system.h"

namespace {

// The least processor time of several runs, in milliseconds.
template <class Work>
double timeOf(Work work) {
  double least = INFINITY;
  for (int i = 0; i < 20; i++) {
    const std::clock_t start = std::clock();
    work();
    least = std::min(least, 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return least;
}

}  // namespace

int main() {
  using namespace supple;
  fmt::print("vertices  stencil   ours (ms)  CHOLMOD (ms)  ratio\n");
  for (int side : {16, 32, 64}) {
    for (int reach : {1, 2}) {
      BlockSystem system(side, reach);
      Arena arena(1 << 20);
      std::vector<Block3> factor;
      const double ours = timeOf([&] {
        factor = system.matrix;
        factorBlocks(system.pattern, factor.data(), arena);
      });
      const double theirs = timeOf(
          [&] { cholmod_factorize(system.their_matrix, system.their_factor, &system.common); });
      fmt::print("{:8}  {:8}  {:9.3f}  {:12.3f}  {:5.1f}\n", side * side,
                 reach == 1 ? "stretch" : "bending", ours, theirs, theirs / ours);
    }
  }
}
