#include "engine/batch/lanes/terms/compressed_jacobian.h"

#include <numeric>

namespace supple::lanes {
namespace {

// Lists the `item`s of each `key`, each once. Those of key k start at starts[k].
void group(std::span<const Dependence> dependences, int Dependence::*key, int keys,
           int Dependence::*item, int items, std::vector<int>& starts, std::vector<int>& listed) {
  starts.assign(keys + 1, 0);
  for (const Dependence& dependence : dependences) starts[dependence.*key]++;
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  listed.resize(dependences.size());
  for (const Dependence& dependence : dependences)
    listed[--starts[dependence.*key]] = dependence.*item;

  std::vector<int> last_key(items, -1);
  int end = 0;
  for (int k : upTo(keys)) {
    for (int entry : Counter<1>(std::exchange(starts[k], end), starts[k + 1])) {
      if (std::exchange(last_key[listed[entry]], k) != k) listed[end++] = listed[entry];
    }
  }
  starts[keys] = end;
}

}  // namespace

CompressedJacobian::CompressedJacobian(int outputs, int inputs,
                                       std::span<const Dependence> dependences)
    : colors_(inputs, -1),
      passes_(std::max(packsFor(color(outputs, inputs, dependences)), 1)),
      slopes_(outputs, passes_ * Pack::kLanes) {}

// Each input in turn takes the lowest color that none of its outputs has met. Gives their number.
int CompressedJacobian::color(int outputs, int inputs, std::span<const Dependence> dependences) {
  group(dependences, &Dependence::output, outputs, &Dependence::input, inputs, starts_, inputs_);
  std::vector<int> starts;
  std::vector<int> users;
  group(dependences, &Dependence::input, inputs, &Dependence::output, outputs, starts, users);

  std::vector<int> barred_for(inputs, -1);  // by color
  int count = 0;
  for (int input : upTo(inputs)) {
    if (starts[input] == starts[input + 1]) continue;
    for (int u : Counter<1>(starts[input], starts[input + 1])) {
      for (int k : Counter<1>(starts_[users[u]], starts_[users[u] + 1])) {
        if (const int taken = colors_[inputs_[k]]; taken >= 0) barred_for[taken] = input;
      }
    }
    int free = 0;
    while (barred_for[free] == input) free++;
    colors_[input] = free;
    count = std::max(count, free + 1);
  }
  return count;
}

int CompressedJacobian::passesBelow(int input) const {
  return input == 0 ? 0 : packsFor(std::ranges::max(std::span(colors_).first(input)) + 1);
}

}  // namespace supple::lanes
