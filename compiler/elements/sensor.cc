// The sensors.
#include "compiler/elements/common.h"

namespace supple {
namespace {

constexpr auto kOwn = std::array{
    attribute<&mjsSensor::cutoff, &mjModel::sensor_cutoff>(
        "cutoff", {.bound = Bound::kNonNegative, .doc = "Largest magnitude reported, or 0."}),
    attribute<&mjsSensor::noise, &mjModel::sensor_noise>(
        "noise",
        {.bound = Bound::kNonNegative, .doc = "Standard deviation, for the user to apply."}),
    attribute<&mjsSensor::interval, &mjModel::sensor_interval>(
        "interval",
        {.partial = true, .doc = "Period of its samples, and the time of the last before 0."}),
    attribute<&mjsSensor::userdata>("user", kUser),
};

constexpr auto kSensor = join(kOwn, kHistory<mjsSensor, &mjModel::sensor_delay>);

template <mjtObj kType>
constexpr Attribute<mjsSensor> object(const char* name, const char* doc = "What it senses.") {
  return {name,
          {.doc = doc},
          [](mjsSensor& sensor, std::string_view text, const Traits&) {
            if (!sensor.objname->empty()) fail("it already has an object");
            sensor.objtype = kType;
            *sensor.objname = text;
          },
          [](const mjsSensor& sensor, const Traits&) {
            return nameIf(sensor.objtype == kType, sensor.objname);
          }};
}

template <mjtObj kType>
constexpr Attribute<mjsSensor> reference(const char* name, const char* doc) {
  return {name,
          {.doc = doc},
          [](mjsSensor& sensor, std::string_view text, const Traits&) {
            if (!sensor.refname->empty()) fail("it already has a second object");
            sensor.reftype = kType;
            *sensor.refname = text;
          },
          [](const mjsSensor& sensor, const Traits&) {
            return nameIf(sensor.reftype == kType, sensor.refname);
          }};
}

void readFields(mjsSensor& sensor, std::string_view text, const Traits& traits) {
  sensor.intprm[0] = readKeywordSet(text, traits.keywords, true);
}

Written writeFields(const mjsSensor& sensor, const Traits& traits) {
  return writeKeywordSet(sensor.intprm[0], traits.keywords);
}

constexpr const char* kFramed = "- body xbody - - geom site camera";

constexpr std::array kOnSite = {object<mjOBJ_SITE>("site")};
constexpr std::array kOnJoint = {object<mjOBJ_JOINT>("joint")};
constexpr std::array kOnTendon = {object<mjOBJ_TENDON>("tendon")};
constexpr std::array kOnActuator = {object<mjOBJ_ACTUATOR>("actuator")};
constexpr std::array kOnBody = {object<mjOBJ_BODY>("body")};

constexpr auto kRangefinder =
    join(kOnSite, std::array{
                      object<mjOBJ_CAMERA>("camera", "A camera, in place of a site."),
                      Attribute<mjsSensor>{"data",
                                           {.initial = "dist",
                                            .keywords = "dist dir origin point normal depth",
                                            .doc = "What it reports of each ray."},
                                           readFields,
                                           writeFields},
                  });

constexpr auto kProjection = join(kOnSite, std::array{
                                               reference<mjOBJ_CAMERA>("camera", "The camera."),
                                           });

constexpr auto kOnFrame = std::array{
    attribute<&mjsSensor::objtype>(
        "objtype",
        {.keywords = kFramed,
         .required = true,
         .doc = "Kind of object. `body` is the inertial frame and `xbody` the body's own."}),
    attribute<&mjsSensor::objname>("objname", {.required = true, .doc = "Name of the object."}),
};

constexpr auto kRelativeFrame =
    join(kOnFrame,
         std::array{
             attribute<&mjsSensor::reftype>(
                 "reftype", {.keywords = kFramed,
                             .doc = "Kind of the object to measure from, in place of the world."}),
             attribute<&mjsSensor::refname>("refname", {.doc = "Name of that object."}),
         });

constexpr auto kInside =
    join(kOnFrame,
         std::array{
             reference<mjOBJ_SITE>("site", "The site."),
             Attribute<mjsSensor>{
                 "enclosed",
                 {.keywords = kBooleans,
                  .doc = "Give how far the object's shapes jut out of the site, or minus their "
                         "clearance. An `xbody` has those of its subtree."},
                 [](auto& s, auto text, auto& traits) { readValue(s.intprm[0], text, traits); },
                 [](auto& s, auto& traits) { return writeValue(s.intprm[0], traits); },
                 {Syntax::kKeyword}},
         });

constexpr auto kBetweenShapes = std::array{
    object<mjOBJ_GEOM>("geom1", "First geom."),
    object<mjOBJ_BODY>("body1", "All the geoms of a body, in its place."),
    object<mjOBJ_SITE>("site1", "The shape of a site, in its place."),
    reference<mjOBJ_GEOM>("geom2", "Second geom."),
    reference<mjOBJ_BODY>("body2", "All the geoms of a body, in its place."),
    reference<mjOBJ_SITE>("site2", "The shape of a site, in its place."),
};

constexpr auto kContact = std::array{
    object<mjOBJ_GEOM>("geom1", "Only contacts of this geom."),
    object<mjOBJ_BODY>("body1", "Only contacts of this body."),
    object<mjOBJ_XBODY>("subtree1", "Only contacts of this body and those below it."),
    object<mjOBJ_SITE>("site", "Only contacts inside this site."),
    reference<mjOBJ_GEOM>("geom2", "Only contacts with this geom."),
    reference<mjOBJ_BODY>("body2", "Only contacts with this body."),
    reference<mjOBJ_XBODY>("subtree2", "Only contacts with this body and those below it."),
    Attribute<mjsSensor>{"data",
                         {.initial = "found",
                          .keywords = "found force torque dist pos normal tangent linvel angvel",
                          .doc = "What it reports of each contact."},
                         readFields,
                         writeFields},
    Attribute<mjsSensor>{
        "reduce",
        {.keywords = "none mindist maxforce netforce",
         .doc = "Which contacts come first, or that they are summed."},
        [](auto& s, auto text, auto& traits) { readValue(s.intprm[1], text, traits); },
        [](auto& s, auto& traits) { return writeValue(s.intprm[1], traits); },
        {Syntax::kKeyword}},
    Attribute<mjsSensor>{
        "num",
        {.initial = "1", .bound = Bound::kPositive, .doc = "How many contacts it reports."},
        [](auto& s, auto text, auto& traits) { readValue(s.intprm[2], text, traits); },
        [](auto& s, auto& traits) { return writeValue(s.intprm[2], traits); },
        {Syntax::kInteger}},
};

constexpr auto kTactile = std::array{
    object<mjOBJ_MESH>("mesh", "Its vertices are the points that feel."),
    reference<mjOBJ_GEOM>("geom", "The geom in whose frame they are."),
};

constexpr auto kOnAnything = std::array{
    attribute<&mjsSensor::objtype>(
        "objtype", {.keywords = kObjectTypes, .doc = "Kind of its object, if it has one."}),
    attribute<&mjsSensor::objname>("objname", {.doc = "Name of that object."}),
};

constexpr auto kUserDefined = join(
    kOnAnything,
    std::array{
        attribute<&mjsSensor::datatype>("datatype", {.initial = "real",
                                                     .keywords = "real positive axis quaternion",
                                                     .doc = "What its numbers are."}),
        attribute<&mjsSensor::needstage>("needstage", {.initial = "acc",
                                                       .keywords = "- pos vel acc",
                                                       .doc = "The stage after which it is read."}),
        attribute<&mjsSensor::dim>(
            "dim",
            {.required = true, .bound = Bound::kNonNegative, .doc = "How many numbers it gives."}),
    });

constexpr auto kPlugin = join(
    kOnAnything, std::array{
                     attribute<&mjsSensor::reftype>(
                         "reftype", {.keywords = kObjectTypes,
                                     .doc = "Kind of its second object, if it has one."}),
                     attribute<&mjsSensor::refname>("refname", {.doc = "Name of that object."}),
                 });

constexpr SensorKind kKinds[] = {
    {"touch", mjSENS_TOUCH, mjOBJ_SITE, 1, mjSTAGE_ACC, mjDATATYPE_POSITIVE,
     "Normal force of the contacts in a site.", kOnSite},
    {"accelerometer", mjSENS_ACCELEROMETER, mjOBJ_SITE, 3, mjSTAGE_ACC, mjDATATYPE_REAL,
     "Acceleration, with gravity.", kOnSite},
    {"velocimeter", mjSENS_VELOCIMETER, mjOBJ_SITE, 3, mjSTAGE_VEL, mjDATATYPE_REAL,
     "Linear velocity.", kOnSite},
    {"gyro", mjSENS_GYRO, mjOBJ_SITE, 3, mjSTAGE_VEL, mjDATATYPE_REAL, "Angular velocity.",
     kOnSite},
    {"force", mjSENS_FORCE, mjOBJ_SITE, 3, mjSTAGE_ACC, mjDATATYPE_REAL,
     "Force from the parent on the site's body.", kOnSite},
    {"torque", mjSENS_TORQUE, mjOBJ_SITE, 3, mjSTAGE_ACC, mjDATATYPE_REAL,
     "Torque from the parent on the site's body.", kOnSite},
    {"magnetometer", mjSENS_MAGNETOMETER, mjOBJ_SITE, 3, mjSTAGE_POS, mjDATATYPE_REAL,
     "Magnetic field.", kOnSite},
    {"rangefinder", mjSENS_RANGEFINDER, mjOBJ_UNKNOWN, 1, mjSTAGE_POS, mjDATATYPE_REAL,
     "What a site's z axis, or each pixel of a camera, sees.", kRangefinder},
    {"camprojection", mjSENS_CAMPROJECTION, mjOBJ_SITE, 2, mjSTAGE_POS, mjDATATYPE_REAL,
     "Pixel at which a camera sees a site.", kProjection},
    {"jointpos", mjSENS_JOINTPOS, mjOBJ_JOINT, 1, mjSTAGE_POS, mjDATATYPE_REAL,
     "Position of a hinge or slide.", kOnJoint},
    {"jointvel", mjSENS_JOINTVEL, mjOBJ_JOINT, 1, mjSTAGE_VEL, mjDATATYPE_REAL,
     "Velocity of a hinge or slide.", kOnJoint},
    {"tendonpos", mjSENS_TENDONPOS, mjOBJ_TENDON, 1, mjSTAGE_POS, mjDATATYPE_REAL, "Length.",
     kOnTendon},
    {"tendonvel", mjSENS_TENDONVEL, mjOBJ_TENDON, 1, mjSTAGE_VEL, mjDATATYPE_REAL,
     "Rate of length.", kOnTendon},
    {"actuatorpos", mjSENS_ACTUATORPOS, mjOBJ_ACTUATOR, 1, mjSTAGE_POS, mjDATATYPE_REAL, "Length.",
     kOnActuator},
    {"actuatorvel", mjSENS_ACTUATORVEL, mjOBJ_ACTUATOR, 1, mjSTAGE_VEL, mjDATATYPE_REAL,
     "Rate of length.", kOnActuator},
    {"actuatorfrc", mjSENS_ACTUATORFRC, mjOBJ_ACTUATOR, 1, mjSTAGE_ACC, mjDATATYPE_REAL, "Force.",
     kOnActuator},
    {"jointactuatorfrc", mjSENS_JOINTACTFRC, mjOBJ_JOINT, 1, mjSTAGE_ACC, mjDATATYPE_REAL,
     "Total actuator force on a hinge or slide.", kOnJoint},
    {"tendonactuatorfrc", mjSENS_TENDONACTFRC, mjOBJ_TENDON, 1, mjSTAGE_ACC, mjDATATYPE_REAL,
     "Total actuator force on a tendon.", kOnTendon},
    {"ballquat", mjSENS_BALLQUAT, mjOBJ_JOINT, 4, mjSTAGE_POS, mjDATATYPE_QUATERNION,
     "Orientation of a ball joint.", kOnJoint},
    {"ballangvel", mjSENS_BALLANGVEL, mjOBJ_JOINT, 3, mjSTAGE_VEL, mjDATATYPE_REAL,
     "Angular velocity of a ball joint.", kOnJoint},
    {"jointlimitpos", mjSENS_JOINTLIMITPOS, mjOBJ_JOINT, 1, mjSTAGE_POS, mjDATATYPE_REAL,
     "Violation of a limit.", kOnJoint},
    {"jointlimitvel", mjSENS_JOINTLIMITVEL, mjOBJ_JOINT, 1, mjSTAGE_VEL, mjDATATYPE_REAL,
     "Velocity out of a limit.", kOnJoint},
    {"jointlimitfrc", mjSENS_JOINTLIMITFRC, mjOBJ_JOINT, 1, mjSTAGE_ACC, mjDATATYPE_REAL,
     "Force of a limit.", kOnJoint},
    {"tendonlimitpos", mjSENS_TENDONLIMITPOS, mjOBJ_TENDON, 1, mjSTAGE_POS, mjDATATYPE_REAL,
     "Violation of a limit.", kOnTendon},
    {"tendonlimitvel", mjSENS_TENDONLIMITVEL, mjOBJ_TENDON, 1, mjSTAGE_VEL, mjDATATYPE_REAL,
     "Velocity out of a limit.", kOnTendon},
    {"tendonlimitfrc", mjSENS_TENDONLIMITFRC, mjOBJ_TENDON, 1, mjSTAGE_ACC, mjDATATYPE_REAL,
     "Force of a limit.", kOnTendon},
    {"framepos", mjSENS_FRAMEPOS, mjOBJ_UNKNOWN, 3, mjSTAGE_POS, mjDATATYPE_REAL, "Position.",
     kRelativeFrame},
    {"framequat", mjSENS_FRAMEQUAT, mjOBJ_UNKNOWN, 4, mjSTAGE_POS, mjDATATYPE_QUATERNION,
     "Orientation.", kRelativeFrame},
    {"framexaxis", mjSENS_FRAMEXAXIS, mjOBJ_UNKNOWN, 3, mjSTAGE_POS, mjDATATYPE_AXIS, "The x axis.",
     kRelativeFrame},
    {"frameyaxis", mjSENS_FRAMEYAXIS, mjOBJ_UNKNOWN, 3, mjSTAGE_POS, mjDATATYPE_AXIS, "The y axis.",
     kRelativeFrame},
    {"framezaxis", mjSENS_FRAMEZAXIS, mjOBJ_UNKNOWN, 3, mjSTAGE_POS, mjDATATYPE_AXIS, "The z axis.",
     kRelativeFrame},
    {"framelinvel", mjSENS_FRAMELINVEL, mjOBJ_UNKNOWN, 3, mjSTAGE_VEL, mjDATATYPE_REAL,
     "Linear velocity.", kRelativeFrame},
    {"frameangvel", mjSENS_FRAMEANGVEL, mjOBJ_UNKNOWN, 3, mjSTAGE_VEL, mjDATATYPE_REAL,
     "Angular velocity.", kRelativeFrame},
    {"framelinacc", mjSENS_FRAMELINACC, mjOBJ_UNKNOWN, 3, mjSTAGE_ACC, mjDATATYPE_REAL,
     "Linear acceleration, with gravity.", kOnFrame},
    {"frameangacc", mjSENS_FRAMEANGACC, mjOBJ_UNKNOWN, 3, mjSTAGE_ACC, mjDATATYPE_REAL,
     "Angular acceleration.", kOnFrame},
    {"subtreecom", mjSENS_SUBTREECOM, mjOBJ_BODY, 3, mjSTAGE_POS, mjDATATYPE_REAL,
     "Center of mass of a subtree.", kOnBody},
    {"subtreelinvel", mjSENS_SUBTREELINVEL, mjOBJ_BODY, 3, mjSTAGE_VEL, mjDATATYPE_REAL,
     "Velocity of that center.", kOnBody},
    {"subtreeangmom", mjSENS_SUBTREEANGMOM, mjOBJ_BODY, 3, mjSTAGE_VEL, mjDATATYPE_REAL,
     "Angular momentum about that center.", kOnBody},
    {"insidesite", mjSENS_INSIDESITE, mjOBJ_UNKNOWN, 1, mjSTAGE_POS, mjDATATYPE_POSITIVE,
     "1 if an object is inside a site.", kInside},
    {"distance", mjSENS_GEOMDIST, mjOBJ_UNKNOWN, 1, mjSTAGE_POS, mjDATATYPE_REAL,
     "Signed distance, up to `cutoff`.", kBetweenShapes},
    {"normal", mjSENS_GEOMNORMAL, mjOBJ_UNKNOWN, 3, mjSTAGE_POS, mjDATATYPE_AXIS,
     "Direction of that distance.", kBetweenShapes},
    {"fromto", mjSENS_GEOMFROMTO, mjOBJ_UNKNOWN, 6, mjSTAGE_POS, mjDATATYPE_REAL,
     "The two ends of that distance.", kBetweenShapes},
    {"contact", mjSENS_CONTACT, mjOBJ_UNKNOWN, 0, mjSTAGE_ACC, mjDATATYPE_REAL,
     "Chosen contacts, in a fixed number of slots.", kContact},
    {"tactile", mjSENS_TACTILE, mjOBJ_MESH, 0, mjSTAGE_ACC, mjDATATYPE_REAL,
     "Depths, then two sliding speeds, at the vertices of a mesh.", kTactile},
    {"e_potential",
     mjSENS_E_POTENTIAL,
     mjOBJ_UNKNOWN,
     1,
     mjSTAGE_POS,
     mjDATATYPE_REAL,
     "Potential energy.",
     {}},
    {"e_kinetic",
     mjSENS_E_KINETIC,
     mjOBJ_UNKNOWN,
     1,
     mjSTAGE_POS,
     mjDATATYPE_REAL,
     "Kinetic energy.",
     {}},
    {"clock", mjSENS_CLOCK, mjOBJ_UNKNOWN, 1, mjSTAGE_POS, mjDATATYPE_REAL, "Time.", {}},
    {"user", mjSENS_USER, mjOBJ_UNKNOWN, 0, mjSTAGE_ACC, mjDATATYPE_REAL, "Filled by mjcb_sensor.",
     kUserDefined},
    {"plugin", mjSENS_PLUGIN, mjOBJ_UNKNOWN, 0, mjSTAGE_ACC, mjDATATYPE_REAL, "Filled by a plugin.",
     kPlugin},
};

}  // namespace

SUPPLE_DEFINE_TABLE(mjsSensor, kSensor)

std::span<const SensorKind> sensorKinds() { return kKinds; }

}  // namespace supple
