// <key>, and the custom data.
#include "compiler/elements/common.h"

namespace supple {
namespace {

constexpr auto kKey = std::array{
    attribute<&mjsKey::time, &mjModel::key_time>("time", {.doc = "Time."}),
    attribute<&mjsKey::qpos>("qpos", {.doc = "Joint positions. Those left out are at qpos0."}),
    attribute<&mjsKey::qvel>("qvel", {.doc = "Joint velocities."}),
    attribute<&mjsKey::act>("act", {.doc = "Activations."}),
    attribute<&mjsKey::ctrl>("ctrl", {.doc = "Controls."}),
    attribute<&mjsKey::mpos>("mpos", {.doc = "Mocap positions."}),
    attribute<&mjsKey::mquat>("mquat", {.doc = "Mocap orientations."}),
    attribute<&mjsKey::plastic>(
        "plastic",
        {.doc = "Rest points of the springs that yield: the joints', then the tendons'."}),
};

constexpr auto kNumeric = std::array{
    attribute<&mjsNumeric::data>("data", {.doc = "Its numbers."}),
    attribute<&mjsNumeric::size>("size", {.bound = Bound::kNonNegative,
                                          .doc = "How many it has. Those not given are zero."}),
};

constexpr auto kText = std::array{
    attribute<&mjsText::data>("data", {.doc = "Its text."}),
};

}  // namespace

SUPPLE_DEFINE_TABLE(mjsKey, kKey)
SUPPLE_DEFINE_TABLE(mjsNumeric, kNumeric)
SUPPLE_DEFINE_TABLE(mjsText, kText)
SUPPLE_DEFINE_TABLE(mjsTuple, {})

}  // namespace supple
