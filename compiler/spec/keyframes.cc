#include "compiler/spec/keyframes.h"

#include <algorithm>
#include <utility>

#include "compiler/spec/blocks.h"
#include "engine/data/view.h"

namespace supple {
namespace {

bool fits(const Key& key, const std::vector<KeySpan>& layout) {
  for (const auto array : kKeyArrays) {
    int64_t width = 0;
    for (const KeySpan& span : layout) {
      if (span.array == array) width += span.count;
    }
    if (std::ssize(*(key.*array)) > width) return false;
  }
  return true;
}

}  // namespace

bool hasNumbers(const Key& key) {
  return std::ranges::any_of(kKeyArrays, [&](auto array) { return !(key.*array)->empty(); });
}

std::vector<KeySpan> keyLayoutOf(Spec& spec) {
  if (spec.departures) return spec.departures->key_layout;
  std::vector<KeySpan> layout;
  walkTree(spec.world(), [&](Element& element) {
    if (const Joint* joint = ifKind<Joint>(&element)) {
      layout.push_back({joint, &mjsKey::qpos, positionCount(joint->type)});
      layout.push_back({joint, &mjsKey::qvel, dofCount(joint->type)});
      if (joint->springyield > 0)
        layout.push_back({joint, &mjsKey::plastic, positionCount(joint->type)});
    } else if (const Body* body = ifKind<Body>(&element); body && body->mocap) {
      layout.push_back({body, &mjsKey::mpos, 3});
      layout.push_back({body, &mjsKey::mquat, 4});
    }
  });
  for (const Tendon& tendon : spec.all<Tendon>()) {
    if (tendon.springyield > 0) layout.push_back({&tendon, &mjsKey::plastic, 2});
  }
  for (const Actuator& actuator : spec.all<Actuator>()) {
    layout.push_back({&actuator, &mjsKey::ctrl, controlCount(actuator)});
    layout.push_back({&actuator, &mjsKey::act, activationCount(actuator)});
  }
  return layout;
}

std::vector<KeyPart> partsOf(const Key& key, const std::vector<KeySpan>& layout) {
  std::vector<KeyPart> parts = key.parts;
  for (const auto array : kKeyArrays) {
    const mjDoubleVec& values = *(key.*array);
    auto next = values.begin();
    for (const KeySpan& span : layout) {
      if (next == values.end()) break;
      if (span.array != array || span.count == 0) continue;
      const auto end = next + std::min<int64_t>(span.count, values.end() - next);
      if (span.owner) parts.push_back({span.owner, array, {next, end}});
      next = end;
    }
  }
  return parts;
}

void holdInParts(Key& key, std::vector<KeyPart> parts) {
  key.parts = std::move(parts);
  for (const auto array : kKeyArrays) (key.*array)->clear();
}

void splitKeys(Spec& spec) {
  if (spec.departures) return;  // it has kept the layout instead
  if (std::exchange(spec.keys_are_split, true)) return;
  std::optional<std::vector<KeySpan>> layout;
  for (Key& key : spec.all<Key>()) {
    if (!hasNumbers(key)) continue;
    if (!layout) layout = keyLayoutOf(spec);
    if (fits(key, *layout)) {
      holdInParts(key, partsOf(key, *layout));
    } else {
      spec.keys_are_split = false;  // it may fit after this edit
    }
  }
}

}  // namespace supple
