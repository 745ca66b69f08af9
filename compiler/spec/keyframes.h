// Keyframes through edits, which move the addresses of joints, actuators and mocap bodies.
#pragma once

#include "compiler/spec/spec.h"

namespace supple {

inline constexpr std::array kKeyArrays{&mjsKey::qpos,   &mjsKey::qvel, &mjsKey::act,
                                       &mjsKey::ctrl,   &mjsKey::mpos, &mjsKey::mquat,
                                       &mjsKey::plastic};

// In its arrays, and not in parts.
bool hasNumbers(const Key& key);

// Whose numbers a keyframe of this spec holds, in their order.
std::vector<KeySpan> keyLayoutOf(Spec& spec);

// A keyframe's numbers, split among the elements of its model.
std::vector<KeyPart> partsOf(const Key& key, const std::vector<KeySpan>& layout);

// Empties its arrays. The compiler fills them again from the parts.
void holdInParts(Key& key, std::vector<KeyPart> parts);

// Splits each keyframe that fits the model.
void splitKeys(Spec& spec);

}  // namespace supple
