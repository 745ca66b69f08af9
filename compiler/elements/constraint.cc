// <pair>, <exclude> and the equalities.
#include "compiler/elements/common.h"

namespace supple {
namespace {

constexpr auto kPair = std::array{
    attribute<&mjsPair::geomname1>("geom1", {.required = true, .own = true, .doc = "First geom."}),
    attribute<&mjsPair::geomname2>("geom2", {.required = true, .own = true, .doc = "Second geom."}),
    attribute<&mjsPair::condim, &mjModel::pair_dim>("condim",
                                                    {.initial = "3", .doc = "As for a geom."}),
    attribute<&mjsPair::friction, &mjModel::pair_friction>(
        "friction", {.initial = "1 1 0.005 0.0001 0.0001",
                     .partial = true,
                     .doc = "Two sliding, one spinning and two rolling coefficients."}),
    attribute<&mjsPair::solref, &mjModel::pair_solref>("solref",
                                                       solref("Time constant and damping ratio.")),
    attribute<&mjsPair::solreffriction, &mjModel::pair_solreffriction>(
        "solreffriction",
        {.partial = true, .doc = "The solref of friction in an elliptic cone, if not zeros."}),
    attribute<&mjsPair::solimp, &mjModel::pair_solimp>("solimp", solimp("Impedance curve.")),
    attribute<&mjsPair::margin, &mjModel::pair_margin>(
        "margin", {.doc = "Distance at which contacts start to push."}),
    attribute<&mjsPair::gap, &mjModel::pair_gap>(
        "gap", {.doc = "Further distance at which contacts are listed."}),
    attribute<&mjsPair::adhesion, &mjModel::pair_adhesion>(
        "adhesion",
        {.bound = Bound::kNonNegative, .doc = "Force with which each contact can pull."}),
    attribute<&mjsPair::restitution, &mjModel::pair_restitution>(
        "restitution", {.bound = Bound::kShare, .doc = "Share of the speed that an impact keeps."}),
};

constexpr auto kExclude = std::array{
    attribute<&mjsExclude::bodyname1>("body1", {.required = true, .doc = "First body."}),
    attribute<&mjsExclude::bodyname2>("body2", {.required = true, .doc = "Second body."}),
};

constexpr auto kEquality = std::array{
    attribute<&mjsEquality::active, &mjModel::eq_active0>(
        "active", {.initial = "true", .doc = "Whether it holds at the start."}),
    attribute<&mjsEquality::solref, &mjModel::eq_solref>(
        "solref", solref("Time constant and damping ratio.")),
    attribute<&mjsEquality::solimp, &mjModel::eq_solimp>("solimp", solimp("Impedance curve.")),
};

template <auto kName, mjtObj kType>
constexpr Attribute<mjsEquality> end(const char* name, const char* doc) {
  return {name,
          {.doc = doc},
          [](mjsEquality& equality, std::string_view text, const Traits&) {
            if (equality.objtype != mjOBJ_UNKNOWN && equality.objtype != kType)
              fail("bodies and sites cannot be mixed");
            equality.objtype = kType;
            *(equality.*kName) = text;
          },
          [](const mjsEquality& equality, const Traits&) {
            return nameIf(equality.objtype == kType, equality.*kName);
          }};
}

constexpr auto kEnds = std::array{
    end<&mjsEquality::name1, mjOBJ_BODY>("body1", "First body."),
    end<&mjsEquality::name2, mjOBJ_BODY>("body2", "Second body, or else the world."),
    end<&mjsEquality::name1, mjOBJ_SITE>("site1", "First site, in place of bodies."),
    end<&mjsEquality::name2, mjOBJ_SITE>("site2", "Second site."),
};

constexpr auto kConnect = join(
    kEnds,
    std::array{
        slice<&mjsEquality::data, 0, 3>("anchor", {.doc = "The shared point, in the first body."}),
    });

constexpr auto kWeld = join(
    kEnds,
    std::array{
        slice<&mjsEquality::data, 0, 3>("anchor", {.doc = "The shared point, in the second body."}),
        slice<&mjsEquality::data, 3, 7>("relpose",
                                        {.doc = "That point and the second body's orientation, in "
                                                "the first. By default, as at qpos0."}),
        slice<&mjsEquality::data, 10, 1>(
            "torquescale", {.doc = "The length that turns angular error into linear."}),
    });

constexpr auto kPolynomial = std::array{
    slice<&mjsEquality::data, 0, 5>(
        "polycoef",
        {.partial = true,
         .doc = "The first's travel as a polynomial in the second's, from the constant term up."}),
};

constexpr auto kJoints =
    join(kPolynomial,
         std::array{
             attribute<&mjsEquality::name1>("joint1",
                                            {.required = true, .doc = "The joint that follows."}),
             attribute<&mjsEquality::name2>("joint2", {.doc = "The joint that leads, if any."}),
         });

constexpr auto kTendons =
    join(kPolynomial,
         std::array{
             attribute<&mjsEquality::name1>("tendon1",
                                            {.required = true, .doc = "The tendon that follows."}),
             attribute<&mjsEquality::name2>("tendon2", {.doc = "The tendon that leads, if any."}),
         });

constexpr auto kFlexName = std::array{
    attribute<&mjsEquality::name1>("flex", {.required = true, .doc = "The flex."}),
};

constexpr auto kFlexCell = join(
    kFlexName, std::array{slice<&mjsEquality::data, 0, 3>(
                   "cell", {.doc = "The indices of a cell, or the number of a shell's face."})});

template <mjtEq kType>
void become(mjsEquality& equality) {
  equality.type = kType;
  if (kType == mjEQ_FLEXSTRAIN) equality.data[1] = 0;
  if (kType <= mjEQ_WELD) equality.data[0] = NAN;  // until an anchor is given
}

void finishConnect(mjsEquality& equality) {
  const bool anchored = !std::isnan(equality.data[0]);
  if (anchored == (equality.objtype == mjOBJ_SITE))
    fail("give either body1 and anchor, or site1 and site2");
  if (!anchored) std::ranges::fill(equality.data, 0);
}

void finishWeld(mjsEquality& equality) {
  if (std::isnan(equality.data[0]) && equality.objtype == mjOBJ_BODY) equality.data[1] = 0;
  if (std::isnan(equality.data[0])) equality.data[0] = 0;
}

// In the order of mjtEq.
constexpr Variant<mjsEquality> kVariants[] = {
    {"connect", "Joins two bodies at a point.", kConnect, become<mjEQ_CONNECT>, finishConnect},
    {"weld", "Joins two bodies rigidly.", kWeld, become<mjEQ_WELD>, finishWeld},
    {"joint", "Couples two hinge or slide joints.", kJoints, become<mjEQ_JOINT>},
    {"tendon", "Couples the lengths of two tendons.", kTendons, become<mjEQ_TENDON>},
    {"flex", "Holds the lengths of a flex's edges.", kFlexName, become<mjEQ_FLEX>},
    {"flexvert", "Holds the strain at a sheet's vertices.", kFlexName, become<mjEQ_FLEXVERT>},
    {"flexstrain", "Holds the shape of one cell of a flex.", kFlexCell, become<mjEQ_FLEXSTRAIN>},
};

}  // namespace

SUPPLE_DEFINE_TABLE(mjsPair, kPair)
SUPPLE_DEFINE_TABLE(mjsExclude, kExclude)
SUPPLE_DEFINE_TABLE(mjsEquality, kEquality)

template <>
std::span<const Variant<mjsEquality>> variantsOf() {
  return kVariants;
}

}  // namespace supple
