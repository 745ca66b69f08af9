#include "engine/flex/elimination.h"

#include <amd.h>

#include <numeric>

#include "engine/base/error.h"

namespace supple {

Elimination planElimination(const Graph& graph) {
  std::vector<int> starts{0}, neighbors;
  for (const std::vector<int>& list : graph) {
    neighbors.insert(neighbors.end(), list.begin(), list.end());
    starts.push_back(static_cast<int>(neighbors.size()));
  }
  const int count = static_cast<int>(graph.size());
  Elimination plan{std::vector<int>(count), 0, 0};
  std::iota(plan.order.begin(), plan.order.end(), 0);
  if (neighbors.empty()) return plan;

  double info[AMD_INFO];
  if (amd_order(count, starts.data(), neighbors.data(), plan.order.data(), nullptr, info) <
      AMD_OK) {
    fail("there is not enough memory to order the points of the flexes");
  }
  plan.entries = info[AMD_LNZ], plan.products = info[AMD_NMULTSUBS_LDL];
  return plan;
}

}  // namespace supple
