// <body>, <inertial>, <frame>, <joint> and <freejoint>.
#include "compiler/elements/common.h"

namespace supple {
namespace {

constexpr auto kBody = join(
    kPose<mjsBody>,
    std::array{
        attribute<&mjsBody::mocap>(
            "mocap",
            {.doc =
                 "Whether its pose is an input. It must be a child of the world, with no joint."}),
        attribute<&mjsBody::gravcomp, &mjModel::body_gravcomp>(
            "gravcomp", {.doc = "Share of its weight that is cancelled."}),
        attribute<&mjsBody::sleep>("sleep", {.initial = "auto",
                                             .keywords = "auto - - never allowed init",
                                             .doc = "Whether its tree may sleep."}),
        attribute<&mjsBody::simple>(
            "simple", {.initial = "auto",
                       .keywords = "false auto",
                       .doc = "With `false`, its inertial frame may be edited after compiling."}),
        attribute<&mjsBody::fuse>(
            "fuse", {.initial = "auto",
                     .keywords = "false auto",
                     .doc = "With `false`, it stays a body when static bodies are fused."}),
        attribute<&mjsBody::userdata>("user", kUser),
    });

constexpr auto kInertial =
    join(kOrientation<&mjsBody::iquat, &mjsBody::ialt>,
         std::array{
             attribute<&mjsBody::ipos>("pos", {.required = true, .doc = "Center of mass."}),
             attribute<&mjsBody::mass>(
                 "mass", {.required = true, .bound = Bound::kNonNegative, .doc = "Mass."}),
             attribute<&mjsBody::inertia>("diaginertia", {.doc = "Principal moments of inertia."}),
             attribute<&mjsBody::fullinertia>(
                 "fullinertia", {.doc = "The inertia tensor: xx, yy, zz, xy, xz, yz."}),
         });

void readScale(mjsFrame& frame, std::string_view text, const Traits& traits) {
  const size_t count = readNumbers(text, std::span<double>(frame.scale), 1);
  if (count == 2) fail("it takes 1 or 3 numbers, not 2");
  if (count == 1) frame.scale[1] = frame.scale[2] = frame.scale[0];
  checkBound<double>(frame.scale, traits.bound);
}

Written writeScale(const mjsFrame& frame, const Traits& /*traits*/) {
  const bool uniform = std::ranges::count(frame.scale, frame.scale[0]) == 3;
  return writeNumbers(std::span<const double>(frame.scale, uniform ? 1 : 3));
}

constexpr auto kFrame =
    join(kPose<mjsFrame>,
         std::array{
             Attribute<mjsFrame>{
                 "scale",
                 {.initial = "1",
                  .partial = true,
                  .bound = Bound::kPositive,
                  .doc = "Factor on the lengths of all that is inside, or one for each axis."},
                 readScale,
                 writeScale,
                 {Syntax::kReal, 3}},
             attribute<&mjsFrame::massscale>(
                 "massscale", {.bound = Bound::kNonNegative,
                               .doc = "Factor on the masses, or 0 for that on the volumes."}),
             attribute<&mjsFrame::scaling>("scaling",
                                           {.initial = "similar",
                                            .keywords = "similar geometry",
                                            .doc = "Whether forces and gains follow too, as in a "
                                                   "change of units, or only shapes and masses."}),
         });

constexpr auto kJoint = std::array{
    attribute<&mjsJoint::type, &mjModel::jnt_type>(
        "type", {.initial = "hinge", .keywords = "free ball slide hinge", .doc = "Kind of joint."}),
    attribute<&mjsJoint::pos>("pos", {.doc = "Anchor, in the body."}),
    attribute<&mjsJoint::axis>(
        "axis", {.initial = "0 0 1", .doc = "Direction of rotation or sliding, in the body."}),
    attribute<&mjsJoint::ref>("ref",
                              {.doc = "Its value in the pose in which the model is written."}),
    attribute<&mjsJoint::range, &mjModel::jnt_range>(
        "range", {.unit = Unit::kJointPosition, .doc = "Lower and upper limit."}),
    attribute<&mjsJoint::limited>("limited", limitSwitch("Whether `range` applies.")),
    attribute<&mjsJoint::margin, &mjModel::jnt_margin>(
        "margin", {.doc = "Distance from a limit at which it starts to push."}),
    attribute<&mjsJoint::solref_limit, &mjModel::jnt_solref>(
        "solreflimit", solref("Time constant and damping ratio of the limit.")),
    attribute<&mjsJoint::solimp_limit, &mjModel::jnt_solimp>(
        "solimplimit", solimp("Impedance curve of the limit.")),
    attribute<&mjsJoint::stiffness>(
        "stiffness", {.partial = true, .doc = "Spring coefficients: linear, quadratic, cubic."}),
    attribute<&mjsJoint::springref>("springref", {.doc = "Its value when the spring is slack."}),
    attribute<&mjsJoint::springyield>(
        "springyield",
        {.bound = Bound::kNonNegative,
         .doc =
             "If positive, the spring's rest point moves so that its stretch never passes this."}),
    attribute<&mjsJoint::damping>(
        "damping", {.partial = true, .doc = "Damper coefficients: linear, quadratic, cubic."}),
    attribute<&mjsJoint::springdamper>(
        "springdamper",
        {.bound = Bound::kNonNegative,
         .doc = "A time constant and damping ratio that set stiffness and damping."}),
    attribute<&mjsJoint::armature>("armature", {.doc = "Inertia added to each dof."}),
    attribute<&mjsJoint::frictionloss>("frictionloss", {.doc = "Dry friction."}),
    attribute<&mjsJoint::solref_friction>("solreffriction",
                                          solref("Time constant of dry friction.")),
    attribute<&mjsJoint::solimp_friction>("solimpfriction", solimp("Impedance of dry friction.")),
    attribute<&mjsJoint::actfrcrange, &mjModel::jnt_actfrcrange>(
        "actuatorfrcrange", {.doc = "Bounds on the total actuator force."}),
    attribute<&mjsJoint::actfrclimited>("actuatorfrclimited",
                                        limitSwitch("Whether `actuatorfrcrange` applies.")),
    attribute<&mjsJoint::actgravcomp, &mjModel::jnt_actgravcomp>(
        "actuatorgravcomp", {.doc = "Count gravity compensation as actuator force."}),
    attribute<&mjsJoint::group, &mjModel::jnt_group>("group", kGroup),
    attribute<&mjsJoint::userdata>("user", kUser),
};

constexpr auto kFreeJoint = std::array{
    attribute<&mjsJoint::group>("group", kGroup),
    attribute<&mjsJoint::align>(
        "align", {.initial = "auto",
                  .keywords = kBooleansOrAuto,
                  .doc = "Move the frame of a childless body to its inertial frame."}),
};

}  // namespace

SUPPLE_DEFINE_TABLE(mjsBody, kBody)
SUPPLE_DEFINE_TABLE(mjsJoint, kJoint)
SUPPLE_DEFINE_TABLE(mjsFrame, kFrame)

constexpr Table<mjsBody> kInertialAttributes = kInertial;
constexpr Table<mjsJoint> kFreeJointAttributes = kFreeJoint;

}  // namespace supple
