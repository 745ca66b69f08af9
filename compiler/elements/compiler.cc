// <mujoco>, <compiler>, <lengthrange>, <size> and <statistic>.
#include "compiler/elements/common.h"
#include "compiler/schema/spelling.h"

namespace supple {
namespace {

void readEulerSequence(mjsCompiler& compiler, std::string_view text, const Traits& /*traits*/) {
  if (text.size() != 3 || text.find_first_not_of("xyzXYZ") != std::string_view::npos)
    fail("it takes three of the letters xyzXYZ");
  std::ranges::copy(text, compiler.eulerseq);
}

void readAssetFolder(mjsCompiler& compiler, std::string_view text, const Traits& /*traits*/) {
  *compiler.meshdir = *compiler.texturedir = text;
}

void readMemory(mjSpec& spec, std::string_view given, const Traits& /*traits*/) {
  std::string text = withPlainSigns(given);
  text.erase(text.find_last_not_of(" \t\r\n") + 1);
  const size_t unit =
      text.empty() ? std::string_view::npos
                   : std::string_view("KMGTPE").find(static_cast<char>(std::toupper(text.back())));
  const bool plain = unit == std::string_view::npos;
  double bytes = -1;
  readNumbers(text.substr(0, text.size() - !plain), std::span(&bytes, 1), 1);
  bytes = std::ldexp(bytes, plain ? 0 : 10 * (static_cast<int>(unit) + 1));
  if (bytes < -1 || bytes >= 0x1p63) fail("it is out of range");
  spec.memory = static_cast<mjtSize>(bytes);
}

constexpr auto kModel = std::array{
    attribute<&mjSpec::modelname>("model",
                                  {.initial = "MuJoCo Model", .doc = "Name of the model."}),
};

constexpr auto kCompiler = std::array{
    attribute<&mjsCompiler::degree>("angle", {.initial = "degree",
                                              .keywords = "radian degree",
                                              .doc = "Unit of the angles in this file."}),
    Attribute<mjsCompiler>{
        "eulerseq",
        {.initial = "xyz",
         .doc = "Axes of Euler angles. Lower case turns with the frame, upper case is fixed."},
        readEulerSequence,
        [](auto& options, auto&) { return Written(std::string(options.eulerseq, 3)); }},
    Attribute<mjsCompiler>{
        "coordinate",
        {.keywords = "local", .doc = "Poses are always in the parent."},
        [](auto&, auto text, auto& traits) { readKeyword(text, traits.keywords); }},
    attribute<&mjsCompiler::autolimits>(
        "autolimits", {.initial = "true", .doc = "A range that is given applies."}),
    Attribute<mjsCompiler>{"assetdir", {.doc = "Sets both of the next two."}, readAssetFolder},
    attribute<&mjsCompiler::meshdir>("meshdir",
                                     {.doc = "Folder of meshes, height fields and skins."}),
    attribute<&mjsCompiler::texturedir>("texturedir", {.doc = "Folder of textures."}),
    attribute<&mjsCompiler::inertiafromgeom>(
        "inertiafromgeom",
        {.initial = "auto",
         .keywords = kBooleansOrAuto,
         .doc = "Whether geoms give a body its inertia. `auto`: unless it has <inertial>."}),
    attribute<&mjsCompiler::inertiagrouprange>(
        "inertiagrouprange", {.initial = "0 5", .doc = "The groups of geoms that count for that."}),
    attribute<&mjsCompiler::boundmass>("boundmass", {.doc = "Least mass of a body."}),
    attribute<&mjsCompiler::boundinertia>("boundinertia",
                                          {.doc = "Least moment of inertia of a body."}),
    attribute<&mjsCompiler::balanceinertia>(
        "balanceinertia", {.doc = "Average moments that no real body could have."}),
    attribute<&mjsCompiler::settotalmass>(
        "settotalmass", {.initial = "-1", .doc = "If positive, scale all masses to this total."}),
    attribute<&mjsCompiler::fitaabb>(
        "fitaabb", {.doc = "Fit primitives to a mesh's bounding box, not its inertia."}),
    attribute<&mjsCompiler::alignfree>(
        "alignfree", {.keywords = kBooleans, .doc = "The default of <freejoint>'s `align`."}),
    attribute<&mjsCompiler::discardvisual>(
        "discardvisual", {.doc = "Leave out textures, materials and geoms that are only drawn."}),
    attribute<&mjsCompiler::fusestatic>(
        "fusestatic",
        {.doc = "Merge bodies without joints into their parents, unless they are referred to."}),
    attribute<&mjsCompiler::usethread>(
        "usethread", {.initial = "true", .doc = "Allow the compiler several threads."}),
    attribute<&mjsCompiler::saveinertial>("saveinertial",
                                          {.doc = "Write <inertial> for every body when saving."}),
    unsaved(attribute<&mjsCompiler::savecompiled>(
        "savecompiled",
        {.initial = "true",
         .doc =
             "Save the values that the compiler works out, and not what it works them out from."})),
    unsaved(attribute<&mjsCompiler::savecanonical>(
        "savecanonical", {.initial = "true",
                          .doc = "Save radians, quaternions and <general>. With `savecompiled`, "
                                 "that is always done."})),
    attribute<&mjsCompiler::passthrough>(
        "passthrough",
        {.initial = "none",
         .keywords = "none textures",
         .doc = "The assets whose paths the model holds, in place of their contents."}),
    attribute<&mjsCompiler::conflict>(
        "conflict", {.initial = "warning",
                     .keywords = "warning merge error",
                     .doc = "What to do if an attached model sets other options."}),
};

constexpr auto kSpecCompiler = std::array{
    attribute<&mjSpec::strippath>("strippath",
                                  {.doc = "Ignore the folders in the names of asset files."}),
};

constexpr auto kLengthRange = std::array{
    attribute<&mjLROpt::mode>("mode", {.initial = "muscle",
                                       .keywords = "none muscle muscleuser all",
                                       .doc = "Which actuators get a length range by simulation."}),
    attribute<&mjLROpt::useexisting>(
        "useexisting",
        {.initial = "true", .keywords = kBooleans, .doc = "Keep a range that is given."}),
    attribute<&mjLROpt::uselimit>(
        "uselimit", {.keywords = kBooleans, .doc = "Copy the limits of the joint or tendon."}),
    attribute<&mjLROpt::accel>("accel",
                               {.initial = "20", .doc = "Size of the probing acceleration."}),
    attribute<&mjLROpt::maxforce>("maxforce", {.doc = "Cap on the probing force, or 0."}),
    attribute<&mjLROpt::timeconst>("timeconst", {.initial = "1", .doc = "Decay time of velocity."}),
    attribute<&mjLROpt::timestep>("timestep",
                                  {.initial = "0.01", .doc = "Time step, or 0 for the model's."}),
    attribute<&mjLROpt::inttotal>("inttotal",
                                  {.initial = "10", .doc = "Seconds simulated each way."}),
    attribute<&mjLROpt::interval>("interval",
                                  {.initial = "2", .doc = "Final seconds that are measured."}),
    attribute<&mjLROpt::tolrange>(
        "tolrange", {.initial = "0.05", .doc = "Drift allowed in them, as a share of the range."}),
};

constexpr auto kSize = std::array{
    Attribute<mjSpec>{
        "memory",
        {.initial = "-1",
         .doc = "A first guess at working memory, in bytes or with K, M or G. It grows as needed."},
        readMemory,
        [](auto& spec, auto&) { return Written(std::to_string(spec.memory)); }},
    attribute<&mjSpec::njmax>(
        "njmax", {.initial = "-1", .doc = "An old limit on constraint rows. It is not enforced."}),
    attribute<&mjSpec::nconmax>(
        "nconmax", {.initial = "-1", .doc = "An old limit on contacts. It is not enforced."}),
    Attribute<mjSpec>{"nstack",
                      {.doc = "An old form of `memory`, in numbers."},
                      [](auto& spec, auto text, auto& traits) {
                        int count = -1;
                        readValue(count, text, traits);
                        spec.nstack = count;
                      },
                      [](auto& spec, auto&) { return Written(std::to_string(spec.nstack)); }},
    attribute<&mjSpec::nuserdata>(
        "nuserdata", {.bound = Bound::kNonNegative, .doc = "Size of mjData.userdata."}),
    attribute<&mjSpec::nkey>("nkey",
                             {.bound = Bound::kNonNegative, .doc = "Least number of keyframes."}),
    attribute<&mjSpec::nuser_body>(
        "nuser_body",
        {.initial = "-1", .doc = "User numbers per body, or -1 for the most that any has."}),
    attribute<&mjSpec::nuser_jnt>(
        "nuser_jnt",
        {.initial = "-1", .doc = "User numbers per joint, or -1 for the most that any has."}),
    attribute<&mjSpec::nuser_geom>(
        "nuser_geom",
        {.initial = "-1", .doc = "User numbers per geom, or -1 for the most that any has."}),
    attribute<&mjSpec::nuser_site>(
        "nuser_site",
        {.initial = "-1", .doc = "User numbers per site, or -1 for the most that any has."}),
    attribute<&mjSpec::nuser_cam>(
        "nuser_cam",
        {.initial = "-1", .doc = "User numbers per camera, or -1 for the most that any has."}),
    attribute<&mjSpec::nuser_tendon>(
        "nuser_tendon",
        {.initial = "-1", .doc = "User numbers per tendon, or -1 for the most that any has."}),
    attribute<&mjSpec::nuser_actuator>(
        "nuser_actuator",
        {.initial = "-1", .doc = "User numbers per actuator, or -1 for the most that any has."}),
    attribute<&mjSpec::nuser_sensor>(
        "nuser_sensor",
        {.initial = "-1", .doc = "User numbers per sensor, or -1 for the most that any has."}),
};

constexpr auto kStatistic = std::array{
    attribute<&mjStatistic::meaninertia>(
        "meaninertia",
        {.doc = "Replaces the computed mean inertia, which scales solver tolerances."}),
    attribute<&mjStatistic::meanmass>("meanmass", {.doc = "Replaces the computed mean mass."}),
    attribute<&mjStatistic::meansize>("meansize", {.doc = "Replaces the computed mean body size."}),
    attribute<&mjStatistic::extent>(
        "extent", {.bound = Bound::kPositive, .doc = "Replaces the computed size of the scene."}),
    attribute<&mjStatistic::center>("center",
                                    {.doc = "Replaces the computed middle of the scene."}),
};

}  // namespace

SUPPLE_DEFINE_TABLE(mjSpec, kModel)
SUPPLE_DEFINE_TABLE(mjsCompiler, kCompiler)
SUPPLE_DEFINE_TABLE(mjLROpt, kLengthRange)
SUPPLE_DEFINE_TABLE(mjStatistic, kStatistic)

constexpr Table<mjSpec> kSizeAttributes = kSize;
constexpr Table<mjSpec> kSpecCompilerAttributes = kSpecCompiler;

}  // namespace supple
