// <fixed> and <spatial> tendons.
#include "compiler/elements/common.h"

namespace supple {
namespace {

void readSpringLength(mjsTendon& tendon, std::string_view text, const Traits& /*traits*/) {
  double* range = tendon.springlength;
  if (readNumbers(text, std::span(range, 2), 1) == 1) range[1] = range[0];
  if (range[0] > range[1]) fail("the first length must not exceed the second");
}

constexpr auto kTendon = std::array{
    attribute<&mjsTendon::range, &mjModel::tendon_range>("range",
                                                         {.doc = "Least and greatest length."}),
    attribute<&mjsTendon::limited>("limited", limitSwitch("Whether `range` applies.")),
    attribute<&mjsTendon::margin, &mjModel::tendon_margin>(
        "margin", {.doc = "Distance from a limit at which it starts to act."}),
    attribute<&mjsTendon::solref_limit, &mjModel::tendon_solref_lim>(
        "solreflimit", solref("Time constant and damping ratio of the limit.")),
    attribute<&mjsTendon::solimp_limit, &mjModel::tendon_solimp_lim>(
        "solimplimit", solimp("Impedance curve of the limit.")),
    attribute<&mjsTendon::stiffness>(
        "stiffness", {.partial = true, .doc = "Spring coefficients: linear, quadratic, cubic."}),
    Attribute<mjsTendon>{
        "springlength",
        {.initial = "-1",
         .doc = "The length, or two lengths between which the spring is slack. -1 "
                "is the length at the joints' springref."},
        readSpringLength,
        [](auto& tendon, auto& traits) { return writeValue(tendon.springlength, traits); }},
    attribute<&mjsTendon::springyield, &mjModel::tendon_springyield>(
        "springyield",
        {.bound = Bound::kNonNegative,
         .doc = "The most that the spring stretches before it yields. 0 is no limit."}),
    attribute<&mjsTendon::damping>(
        "damping", {.partial = true, .doc = "Damper coefficients: linear, quadratic, cubic."}),
    attribute<&mjsTendon::armature, &mjModel::tendon_armature>(
        "armature", {.bound = Bound::kNonNegative, .doc = "Inertia of changes in length."}),
    attribute<&mjsTendon::frictionloss, &mjModel::tendon_frictionloss>("frictionloss",
                                                                       {.doc = "Dry friction."}),
    attribute<&mjsTendon::solref_friction, &mjModel::tendon_solref_fri>(
        "solreffriction", solref("Time constant of dry friction.")),
    attribute<&mjsTendon::solimp_friction, &mjModel::tendon_solimp_fri>(
        "solimpfriction", solimp("Impedance of dry friction.")),
    attribute<&mjsTendon::tensionref, &mjModel::tendon_tensionref>(
        "tensionref", {.initial = "mean",
                       .keywords = "mean first last",
                       .doc = "With capstan friction, the tension that the tendon's force sets."}),
    attribute<&mjsTendon::actfrcrange, &mjModel::tendon_actfrcrange>(
        "actuatorfrcrange", {.doc = "Bounds on the total actuator force."}),
    attribute<&mjsTendon::actfrclimited>("actuatorfrclimited",
                                         limitSwitch("Whether `actuatorfrcrange` applies.")),
    attribute<&mjsTendon::width, &mjModel::tendon_width>(
        "width", {.initial = "0.003", .doc = "Drawn radius."}),
    attribute<&mjsTendon::material>("material", kMaterial),
    attribute<&mjsTendon::rgba, &mjModel::tendon_rgba>("rgba", kColor),
    attribute<&mjsTendon::group, &mjModel::tendon_group>("group", kGroup),
    attribute<&mjsTendon::userdata>("user", kUser),
};

}  // namespace

SUPPLE_DEFINE_TABLE(mjsTendon, kTendon)

}  // namespace supple
