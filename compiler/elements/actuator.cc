// <general>, and the shortcuts that fill in its parameters.
#include "compiler/elements/common.h"

namespace supple {
namespace {

template <mjtTrn kType>
constexpr Attribute<mjsActuator> target(const char* name, const char* doc) {
  return {name,
          {.own = true, .doc = doc},
          [](mjsActuator& actuator, std::string_view text, const Traits&) {
            if (actuator.trntype != mjTRN_UNDEFINED) fail("an actuator has only one target");
            actuator.trntype = kType;
            *actuator.target = text;
          },
          [](const mjsActuator& actuator, const Traits&) {
            return nameIf(actuator.trntype == kType, actuator.target);
          }};
}

constexpr auto kOwn = std::array{
    target<mjTRN_JOINT>("joint", "The joint that it drives."),
    target<mjTRN_JOINTINPARENT>("jointinparent", "As `joint`, with the gear in the parent's axes."),
    target<mjTRN_TENDON>("tendon", "The tendon that it pulls."),
    target<mjTRN_SITE>("site", "The site that it pushes, along the gear."),
    target<mjTRN_SLIDERCRANK>("cranksite", "The crank pin of a slider-crank."),
    target<mjTRN_BODY>("body", "The body whose contacts it pulls together."),
    attribute<&mjsActuator::refsite>(
        "refsite", {.own = true, .doc = "The site that the pose of `site` is measured from."}),
    attribute<&mjsActuator::slidersite>(
        "slidersite",
        {.own = true, .doc = "The slider of a slider-crank, which moves along its z."}),
    attribute<&mjsActuator::cranklength, &mjModel::actuator_cranklength>(
        "cranklength", {.doc = "Length of the rod of a slider-crank."}),
    attribute<&mjsActuator::gear>(
        "gear",
        {.initial = "1",
         .partial = true,
         .doc =
             "Scale of length and force; up to six numbers for a ball joint, free joint or site."}),
    attribute<&mjsActuator::lengthrange>("lengthrange",
                                         {.doc = "The lengths that it can reach, for muscles."}),
    attribute<&mjsActuator::ctrlrange>("ctrlrange", {.doc = "Bounds on the control."}),
    attribute<&mjsActuator::ctrllimited>("ctrllimited",
                                         limitSwitch("Whether `ctrlrange` applies.")),
    attribute<&mjsActuator::forcerange, &mjModel::actuator_forcerange>(
        "forcerange", {.doc = "Bounds on the force."}),
    attribute<&mjsActuator::forcelimited>("forcelimited",
                                          limitSwitch("Whether `forcerange` applies.")),
    attribute<&mjsActuator::actrange>("actrange", {.doc = "Bounds on the activation."}),
    attribute<&mjsActuator::actlimited>("actlimited", limitSwitch("Whether `actrange` applies.")),
    attribute<&mjsActuator::damping>(
        "damping", {.partial = true,
                    .doc = "Damper coefficients, passed through the gear to its joint or tendon."}),
    attribute<&mjsActuator::armature, &mjModel::actuator_armature>(
        "armature", {.doc = "Inertia, passed through the gear to its joint or tendon."}),

    attribute<&mjsActuator::group, &mjModel::actuator_group>(
        "group", {.doc = "Group, for display and for `actuatorgroupdisable`."}),
    attribute<&mjsActuator::userdata>("user", kUser),
};

constexpr auto kActuator = join(kOwn, kHistory<mjsActuator, &mjModel::actuator_delay>);

void readInputs(mjsActuator& actuator, std::string_view text, const Traits& traits) {
  const std::vector<std::string_view> words = splitWords(text);
  const std::string_view only = words.size() == 1 ? words[0] : "";
  actuator.ctrlspec = only == "expmap" ? int{mjCHART_EXPMAP}
                      : only == "quat" ? int{mjCHART_QUAT}
                      : only == "none" ? int{mjINPUT_NONE}
                                       : readKeywordSet(text, traits.keywords, true);
}

Written writeInputs(const mjsActuator& actuator, const Traits& traits) {
  if (actuator.gaintype == mjGAIN_SO3) return writeKeyword(actuator.ctrlspec, "- expmap quat");
  if (actuator.ctrlspec == mjINPUT_NONE) return "none";
  return writeKeywordSet(actuator.ctrlspec, traits.keywords);
}

constexpr Attribute<mjsActuator> kInputs{
    "input",
    {.keywords = "pos vel ff voltage - pressure",
     .doc = "Its controls: some of these in order, `none`, or for so3 `expmap` or `quat`. With a "
            "fixed or affine gain, it only says what the one control is."},
    readInputs,
    writeInputs};
constexpr auto kVelocityRange =
    attribute<&mjsActuator::velrange>("velrange", {.doc = "Bounds on a pid's input `vel`."});
constexpr auto kForwardRange =
    attribute<&mjsActuator::ffrange>("ffrange", {.doc = "Bounds on a pid's input `ff`."});

constexpr auto kInheritRange = attribute<&mjsActuator::inheritrange>(
    "inheritrange", {.bound = Bound::kNonNegative,
                     .doc = "Take the range of the setpoint from the target's, times this."});

constexpr auto kGeneral = std::array{
    attribute<&mjsActuator::dyntype, &mjModel::actuator_dyntype>(
        "dyntype", {.initial = "none",
                    .keywords = "none integrator filter filterexact muscle dcmotor pid user",
                    .doc = "Law of activation."}),
    attribute<&mjsActuator::gaintype, &mjModel::actuator_gaintype>(
        "gaintype", {.initial = "fixed",
                     .keywords = "fixed affine muscle dcmotor so3 pid user",
                     .doc = "Law of the gain."}),
    attribute<&mjsActuator::biastype, &mjModel::actuator_biastype>(
        "biastype", {.initial = "none",
                     .keywords = "none affine muscle dcmotor so3 user",
                     .doc = "Law of the bias."}),
    attribute<&mjsActuator::dynprm, &mjModel::actuator_dynprm>(
        "dynprm", {.initial = "1", .partial = true, .doc = "Parameters of activation."}),
    attribute<&mjsActuator::gainprm, &mjModel::actuator_gainprm>(
        "gainprm", {.initial = "1", .partial = true, .doc = "Parameters of the gain."}),
    attribute<&mjsActuator::biasprm, &mjModel::actuator_biasprm>(
        "biasprm", {.partial = true, .doc = "Parameters of the bias."}),
    attribute<&mjsActuator::actdim>(
        "actdim",
        {.initial = "-1", .doc = "Number of activations, or -1 for what `dyntype` needs."}),
    attribute<&mjsActuator::actearly, &mjModel::actuator_actearly>(
        "actearly", {.doc = "Use the next step's activation for force."}),
    kInputs,
    kVelocityRange,
    kForwardRange,
    kInheritRange,
};

constexpr auto kPlugin = [] {
  std::array<Attribute<mjsActuator>, 4> rows{};
  std::ranges::copy_if(kGeneral, rows.begin(), [](const auto& row) {
    return std::string_view(row.name).starts_with("dyn") ||
           std::string_view(row.name).starts_with("act");
  });
  return rows;
}();

double readOne(std::string_view text) {
  double value = 0;
  checkBound<double>({&value, readNumbers(text, std::span(&value, 1), 1)}, Bound::kNonNegative);
  return value;
}

// A gain that is stored negated, in one place of an array.
template <auto kParameters, int kPlace>
constexpr Attribute<mjsActuator> negated(const char* name, const Traits& traits) {
  return {name,
          traits,
          [](mjsActuator& actuator, std::string_view text, const Traits&) {
            (actuator.*kParameters)[kPlace] = -readOne(text);
          },
          [](const mjsActuator& actuator, const Traits& given) {
            const double gain = -(actuator.*kParameters)[kPlace];
            return gain >= 0 ? writeValue(gain, given) : Written();
          },
          {Syntax::kReal}};
}

constexpr Attribute<mjsActuator> dampingRatio() {
  auto row = slice<&mjsActuator::biasprm, 2, 1>(
      "dampratio",
      {.bound = Bound::kNonNegative, .doc = "Damping ratio at qpos0, in place of `kv`."});
  row.write = [](const mjsActuator& actuator, const Traits& traits) {
    return actuator.biasprm[2] > 0 ? writeValue(actuator.biasprm[2], traits) : Written();
  };
  return row;
}

// The third bias parameter holds a gain negated, or a damping ratio until it is compiled.
constexpr auto kDamping = std::array{
    negated<&mjsActuator::biasprm, 2>("kv", {.doc = "Damping force per unit of velocity."}),
    dampingRatio(),
};

constexpr Traits kStiffness{.doc = "Force per unit of position error."};

constexpr auto kServo =
    join(kDamping, std::array{slice<&mjsActuator::gainprm, 0, 1>("kp", kStiffness), kInheritRange});

constexpr auto kOrientationServo = join(
    kDamping, std::array{
                  slice<&mjsActuator::gainprm, 0, 1>("kp", {.doc = "Torque per radian of error."}),
                  attribute<&mjsActuator::ctrlspec>(
                      "input", {.keywords = "- expmap quat",
                                .doc = "The target is a rotation vector, or a quaternion."}),
              });

// The limit of an integral that had none so far starts at zero.
void readIntegralGain(mjsActuator& actuator, std::string_view text, const Traits& /*traits*/) {
  const double gain = readOne(text);
  if (gain > 0 && actuator.gainprm[0] == 0) actuator.dynprm[0] = 0;
  actuator.gainprm[0] = gain;
}

void readProportionalGain(mjsActuator& actuator, std::string_view text, const Traits& traits) {
  double gain = -actuator.biasprm[1];
  readValue(gain, text, traits);
  actuator.biasprm[1] = -gain;
}

constexpr auto kPid =
    join(kDamping,
         std::array{
             Attribute<mjsActuator>{
                 "kp",
                 kStiffness,
                 readProportionalGain,
                 [](auto& a, auto& traits) { return writeValue(-a.biasprm[1], traits); },
                 {Syntax::kReal}},
             Attribute<mjsActuator>{
                 "ki",
                 {.doc = "Force per unit of the integral of the error."},
                 readIntegralGain,
                 [](auto& a, auto& traits) { return writeValue(a.gainprm[0], traits); },
                 {Syntax::kReal}},
             slice<&mjsActuator::dynprm, 0, 1>(
                 "imax", {.bound = Bound::kNonNegative, .doc = "Limit of that integral, or 0."}),
             slice<&mjsActuator::dynprm, 1, 1>(
                 "slewmax",
                 {.bound = Bound::kNonNegative, .doc = "Fastest change of the setpoint, or 0."}),
             unsaved(attribute<&mjsActuator::ctrlrange>("posrange",
                                                        {.doc = "Bounds on the input `pos`."})),
             kInputs,
             kVelocityRange,
             kForwardRange,
             kInheritRange,
         });

constexpr std::array kMotorInputs = {kInputs};

void readFilterTime(mjsActuator& actuator, std::string_view text, const Traits& /*traits*/) {
  actuator.dynprm[0] = readOne(text);
  actuator.dyntype = actuator.dynprm[0] > 0 ? mjDYN_FILTEREXACT : mjDYN_NONE;
}

constexpr auto kPosition = join(
    kServo, std::array{
                Attribute<mjsActuator>{"timeconst",
                                       {.doc = "Time constant of a filter on the setpoint."},
                                       readFilterTime,
                                       [](auto& a, auto& traits) {
                                         return writeValue(
                                             a.dyntype == mjDYN_NONE ? 0 : a.dynprm[0], traits);
                                       },
                                       {Syntax::kReal}},
            });

constexpr auto kVelocity = std::array{
    slice<&mjsActuator::gainprm, 0, 1>("kv", {.doc = "Force per unit of velocity error."}),
};

constexpr auto kDamper = std::array{
    negated<&mjsActuator::gainprm, 2>("kv", {.doc = "Damping per unit of control."}),
};

constexpr auto kCylinder = std::array{
    slice<&mjsActuator::dynprm, 0, 1>("timeconst", {.doc = "Time constant of the pressure."}),
    slice<&mjsActuator::gainprm, 0, 1>("area", {.doc = "Area of the piston."}),
    Attribute<mjsActuator>{
        "diameter",
        {.doc = "Diameter of the piston, in place of `area`."},
        [](auto& a, auto text, auto&) { a.gainprm[0] = mjPI / 4 * readOne(text) * readOne(text); }},
    slice<&mjsActuator::biasprm, 0, 3>(
        "bias", {.doc = "Constant, length and velocity terms of the force."}),
};

constexpr auto kMuscle = std::array{
    slice<&mjsActuator::dynprm, 0, 2>("timeconst",
                                      {.doc = "Time constants of activation and release."}),
    slice<&mjsActuator::dynprm, 2, 1>(
        "tausmooth",
        {.bound = Bound::kNonNegative, .doc = "Width of the blend between those two."}),
    slice<&mjsActuator::gainprm, 0, 2>(
        "range", {.doc = "Fiber lengths at the ends of `lengthrange`, in optimal lengths."}),
    slice<&mjsActuator::gainprm, 2, 1>(
        "force", {.doc = "Peak active force, or negative to derive it from `scale`."}),
    slice<&mjsActuator::gainprm, 3, 1>("scale", {.doc = "Acceleration at peak force."}),
    slice<&mjsActuator::gainprm, 4, 1>("lmin", {.doc = "Shortest fiber length with active force."}),
    slice<&mjsActuator::gainprm, 5, 1>("lmax", {.doc = "Longest fiber length with active force."}),
    slice<&mjsActuator::gainprm, 6, 1>("vmax",
                                       {.doc = "Shortening speed at which force vanishes."}),
    slice<&mjsActuator::gainprm, 7, 1>("fpmax",
                                       {.doc = "Passive force at `lmax`, in peak forces."}),
    slice<&mjsActuator::gainprm, 8, 1>(
        "fvmax", {.doc = "Active force while lengthening fast, in peak forces."}),
};

constexpr auto kAdhesion = std::array{
    slice<&mjsActuator::gainprm, 0, 1>(
        "gain", {.bound = Bound::kNonNegative, .doc = "Total pull per unit of control."}),
};

// A shortcut sets the laws and its own parameters. xml/actuators.cc says what the rest start as.
template <mjtDyn kDynamics, mjtGain kGain, mjtBias kBias>
void setLaws(mjsActuator& actuator) {
  actuator.dyntype = kDynamics;
  actuator.gaintype = kGain;
  actuator.biastype = kBias;
}

template <mjtBias kBias>
void setFixedGain(mjsActuator& actuator) {
  actuator.gaintype = mjGAIN_FIXED;
  actuator.biastype = kBias;
}

void finishServo(mjsActuator& actuator) { actuator.biasprm[1] = -actuator.gainprm[0]; }

void finishVelocity(mjsActuator& actuator) {
  std::ranges::fill(actuator.biasprm, 0);
  actuator.biasprm[2] = -actuator.gainprm[0];
}

void startDamper(mjsActuator& actuator) {
  const double inherited = actuator.gaintype == mjGAIN_AFFINE ? actuator.gainprm[2] : 0;
  std::ranges::fill(actuator.gainprm, 0);
  actuator.gainprm[2] = inherited;
  setLaws<mjDYN_NONE, mjGAIN_AFFINE, mjBIAS_NONE>(actuator);
}

void requireOneWayControl(mjsActuator& actuator) {
  actuator.ctrllimited = mjLIMITED_TRUE;
  if (actuator.ctrlrange[0] < 0) fail("its ctrlrange must not be negative");
}

// A parameter that is still at the value of a plain <general> gets a typical muscle's.
void startMuscle(mjsActuator& actuator) {
  setLaws<mjDYN_MUSCLE, mjGAIN_MUSCLE, mjBIAS_MUSCLE>(actuator);
  const auto fill = [](double* parameters, std::initializer_list<double> typical) {
    for (size_t i = 0; i < typical.size(); i++) {
      if (parameters[i] == (i == 0)) parameters[i] = typical.begin()[i];
    }
  };
  fill(actuator.dynprm, {0.01, 0.04});
  fill(actuator.gainprm, {0.75, 1.05, -1, 200, 0.5, 1.6, 1.5, 1.3, 1.2});
}

void startPid(mjsActuator& actuator) {
  if (actuator.dyntype != mjDYN_PID) actuator.gainprm[0] = actuator.dynprm[1] = 0;
  setLaws<mjDYN_NONE, mjGAIN_PID, mjBIAS_AFFINE>(actuator);
}

void finishPid(mjsActuator& actuator) {
  if (actuator.gainprm[0] > 0 || actuator.dynprm[1] > 0) actuator.dyntype = mjDYN_PID;
}

void startMotor(mjsActuator& actuator) {
  if (actuator.gaintype != mjGAIN_DCMOTOR) {
    for (auto* parameters : {&actuator.dynprm, &actuator.gainprm, &actuator.biasprm}) {
      std::ranges::fill(*parameters, 0);
    }
  }
  setLaws<mjDYN_DCMOTOR, mjGAIN_DCMOTOR, mjBIAS_DCMOTOR>(actuator);
  actuator.actearly = true;
}

// In the order of mjtActuator, and then <plugin>.
constexpr Variant<mjsActuator> kVariants[] = {
    {"general", "Force is gain times activation or control, plus bias.", kGeneral, [](auto&) {}},
    {"motor",
     "Force is the control.",
     {},
     setLaws<mjDYN_NONE, mjGAIN_FIXED, mjBIAS_NONE>,
     [](auto& a) { a.gainprm[0] = 1; }},
    {"position", "A position servo.", kPosition, setFixedGain<mjBIAS_AFFINE>, finishServo},
    {"velocity", "A velocity servo.", kVelocity, setLaws<mjDYN_NONE, mjGAIN_FIXED, mjBIAS_AFFINE>,
     finishVelocity},
    {"intvelocity", "A position servo whose setpoint moves at the control.", kServo,
     setLaws<mjDYN_INTEGRATOR, mjGAIN_FIXED, mjBIAS_AFFINE>, finishServo},
    {"damper", "A damper whose strength is the control.", kDamper, startDamper,
     requireOneWayControl},
    {"cylinder", "A pneumatic or hydraulic cylinder.", kCylinder,
     setLaws<mjDYN_FILTER, mjGAIN_FIXED, mjBIAS_AFFINE>},
    {"muscle", "A muscle.", kMuscle, startMuscle,
     [](auto& a) { std::copy_n(a.gainprm, 9, a.biasprm); }},
    {"adhesion", "Suction on the contacts of a body.", kAdhesion, setFixedGain<mjBIAS_NONE>,
     requireOneWayControl},
    {"pid", "A servo with several setpoints and integral action.", kPid, startPid, finishPid},
    {"orientation", "A servo on the whole orientation of a ball joint or a site.",
     kOrientationServo, setLaws<mjDYN_NONE, mjGAIN_SO3, mjBIAS_SO3>, finishServo},
    {"dcmotor", "A DC motor. It also takes the figures of its datasheet.", kMotorInputs,
     startMotor},
    {"plugin", "A plugin computes the force.", kPlugin, [](auto&) {}},
};

}  // namespace

SUPPLE_DEFINE_TABLE(mjsActuator, kActuator)

template <>
std::span<const Variant<mjsActuator>> variantsOf() {
  return kVariants;
}

}  // namespace supple
