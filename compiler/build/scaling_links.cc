// Scaling what refers to the tree of bodies from outside it.
#include "compiler/build/scaling.h"
#include "compiler/spec/blocks.h"
#include "compiler/spec/keyframes.h"
#include "compiler/spec/references.h"
#include "engine/base/range.h"
#include "engine/data/quirks.h"
#include "engine/dynamics/passive/drive.h"

namespace supple {
namespace {

bool hasSeveralInputs(const mjsActuator& actuator) {
  return actuator.gaintype == mjGAIN_PID || actuator.gaintype == mjGAIN_DCMOTOR;
}

bool isServo(const mjsActuator& actuator) {
  return actuator.biastype == mjBIAS_AFFINE && actuator.gainprm[0] == -actuator.biasprm[1];
}

// What the one control of an actuator with a fixed or an affine gain is: a setpoint, a pressure, or
// a command with no dimension. Only `position` and `unit` of the result have a meaning.
Coordinate controlOf(const mjsActuator& actuator, const Scale& scale, const Coordinate& q) {
  if (actuator.gaintype != mjGAIN_FIXED && actuator.gaintype != mjGAIN_AFFINE) return {};
  if (actuator.ctrlspec == mjINPUT_PRESSURE || actuator.type == mjACTUATOR_CYLINDER) {
    const double pressure = scale.unit_mass / scale.unit_length;
    return {pressure, pressure};
  }
  const bool is_shortcut =
      actuator.type >= mjACTUATOR_POSITION && actuator.type <= mjACTUATOR_INTVELOCITY;
  // A damping ratio or an inherited range is for a setpoint, even one that is not declared.
  const bool implies = isServo(actuator) && (actuator.biasprm[2] > 0 || actuator.inheritrange > 0);
  return actuator.ctrlspec != 0 || is_shortcut || implies ? q : Coordinate();
}

std::vector<double> controlFactors(const mjsActuator& actuator, const Scale& scale,
                                   const Coordinate& q) {
  std::vector<double> factors;
  if (!hasSeveralInputs(actuator)) {
    factors.resize(controlCount(actuator), controlOf(actuator, scale, q).position);
    return factors;
  }
  const int inputs = inputSignature(actuator);
  if (inputs & mjINPUT_POS) factors.push_back(q.position);
  if (inputs & mjINPUT_VEL) factors.push_back(q.position);
  if (inputs & mjINPUT_FF) factors.push_back(q.force);
  factors.resize(controlCount(actuator), 1);
  return factors;
}

std::vector<double> activationFactors(const mjsActuator& actuator, const Scale& scale,
                                      const Coordinate& q) {
  std::vector<double> factors(activationCount(actuator), controlOf(actuator, scale, q).position);
  if (actuator.dyntype == mjDYN_PID) std::ranges::fill(factors, q.position);
  if (actuator.dyntype != mjDYN_DCMOTOR) return factors;
  const ActuatorStates states = motorOf(actuator).states();
  for (int state : {states.setpoint, states.integral, states.bristle}) {
    if (state >= 0 && state < std::ssize(factors)) factors[state] = q.position;
  }
  return factors;
}

// Calls visit(span, its numbers) for the elements that an array of a keyframe has numbers for.
template <class Visit>
void forEachSpan(const std::vector<KeySpan>& layout, mjDoubleVec* mjsKey::*array,
                 mjDoubleVec& values, Visit visit) {
  std::span<double> rest(values);
  for (const KeySpan& span : layout) {
    if (span.array != array) continue;
    const size_t count = std::min<size_t>(span.count, rest.size());
    if (count > 0 && span.owner) visit(*span.owner, rest.first(count));
    rest = rest.subspan(count);
  }
}

}  // namespace

Scale Scaling::scaleOf(int type, const std::string& name) const {
  const Element* element = find(type, name);
  if (!element) return {};
  switch (element->elemtype) {
    case mjOBJ_TENDON: return driveOf(static_cast<const Tendon&>(*element)).scale;
    case mjOBJ_ACTUATOR: return driveOf(static_cast<const Actuator&>(*element)).scale;
    case mjOBJ_FLEX: return scaleOf(static_cast<const Flex&>(*element));
    default: return scales_.of(*element);
  }
}

// A tendon follows only the frames that hold all its path. It is an angle if all its joints turn.
Scaling::Drive Scaling::driveOf(const Tendon& tendon) const {
  std::vector<const Element*> path;
  bool is_length = false;
  for (const PathObject& object : tendon.path) {
    const Element* element = find(targetType(object), object.target);
    if (!element) continue;
    path.push_back(element);
    is_length |=
        element->elemtype != mjOBJ_JOINT || static_cast<const Joint*>(element)->type == mjJNT_SLIDE;
  }
  const Scale scale = scales_.commonTo(path);
  return {scale, is_length ? scale.translation() : scale.rotation()};
}

Scaling::Drive Scaling::driveOf(const Actuator& actuator) const {
  const Element* target = find(targetType(actuator), *actuator.target);
  if (!target) return {};
  if (target->elemtype == mjOBJ_TENDON) return driveOf(static_cast<const Tendon&>(*target));
  Scale scale = scales_.of(*target);
  if (actuator.trntype == mjTRN_SLIDERCRANK)
    scale = between(scale, scaleOf(mjOBJ_SITE, *actuator.slidersite));
  if (drivesJoint(actuator.trntype) && static_cast<const Joint*>(target)->type != mjJNT_FREE)
    return {scale, coordinateOf(target)};
  const bool has_wrench = drivesJoint(actuator.trntype) || actuator.trntype == mjTRN_SITE;
  const bool only_turns =
      actuator.gaintype == mjGAIN_SO3 || (has_wrench && isZero(Vec3d::load(actuator.gear)));
  return {scale, only_turns ? scale.rotation() : scale.translation()};
}

Coordinate Scaling::coordinateOf(const Element* element) const {
  switch (element ? element->elemtype : mjOBJ_UNKNOWN) {
    case mjOBJ_JOINT: return scales_.coordinateOf(static_cast<const Joint&>(*element));
    case mjOBJ_TENDON: return driveOf(static_cast<const Tendon&>(*element)).coordinate;
    case mjOBJ_ACTUATOR: return driveOf(static_cast<const Actuator&>(*element)).coordinate;
    default: return {};
  }
}

void Scaling::scaleLinks() {
  const auto each = [&]<class N>(void (Scaling::*scale)(N&)) {
    for (N& node : spec_.all<N>()) blame(node, [&] { (this->*scale)(node); });
  };
  each(&Scaling::scaleFlex);
  each(&Scaling::scaleSpringBone);
  each(&Scaling::scalePair);
  each(&Scaling::scaleTendon);
  each(&Scaling::scaleEquality);
  each(&Scaling::scaleActuator);
  each(&Scaling::scaleSensor);
}

void Scaling::scalePair(Pair& pair) {
  const Scale scale =
      between(scaleOf(mjOBJ_GEOM, *pair.geomname1), scaleOf(mjOBJ_GEOM, *pair.geomname2));
  scaleContact(pair, scale);
  changes_.multiply(pair.adhesion, scale.translation().force);
}

void Scaling::scaleTendon(Tendon& tendon) {
  const auto [scale, q] = driveOf(tendon);
  scaleMechanics(tendon, q);
  changes_.multiply(tendon.width, scale.length);
  const bool is_automatic = tendon.springlength[0] == -1 && tendon.springlength[1] == -1;
  if (!is_automatic) changes_.multiply(tendon.springlength, 2, q.position);
  for (PathObject& object : tendon.path) {
    if (object.type != mjWRAP_JOINT) continue;
    changes_.multiply(object.number,
                      q.position / coordinateOf(find(mjOBJ_JOINT, object.target)).position);
  }
}

void Scaling::scaleEquality(Equality& equality) {
  const mjtObj type = targetType(equality);
  double& width = equality.solimp[kWidthOfImpedance];
  if (equality.type == mjEQ_JOINT || equality.type == mjEQ_TENDON) {
    const double follower = coordinateOf(find(type, *equality.name1)).position;
    const double leader = coordinateOf(find(type, *equality.name2)).position;
    for (int power : upTo(5))
      changes_.multiply(equality.data[power], follower / std::pow(leader, power));
    changes_.multiply(width, follower);
    return;
  }
  const Scale first = scaleOf(type, *equality.name1), second = scaleOf(type, *equality.name2);
  const double mean = between(first, second).length;
  const bool on_bodies = type == mjOBJ_BODY;
  if (equality.type == mjEQ_FLEX) changes_.multiply(width, first.length);
  if (equality.type == mjEQ_CONNECT) {
    changes_.multiply(width, on_bodies ? first.length : mean);
    if (on_bodies) changes_.move(equality.data, first);
  }
  if (equality.type == mjEQ_WELD) {
    constexpr int kRelativePosition = 3, kTorqueScale = 10;
    changes_.multiply(width, mean);
    changes_.multiply(equality.data[kTorqueScale], mean);
    if (on_bodies) changes_.move(equality.data, second);
    if (on_bodies) changes_.move(equality.data + kRelativePosition, first);
  }
}

void Scaling::scaleActuator(Actuator& actuator) {
  const auto [scale, q] = driveOf(actuator);
  if (scale.isIdentity()) return;
  rejectPlugin(actuator.plugin, scale);
  if (scale.changesUnits() &&
      (actuator.gaintype == mjGAIN_DCMOTOR || actuator.gaintype == mjGAIN_USER ||
       actuator.biastype == mjBIAS_USER || actuator.dyntype == mjDYN_USER)) {
    fail(
        "a DC motor's or the user's own parameters cannot be scaled: give its frame "
        "scaling=\"geometry\"");
  }
  const Coordinate control = controlOf(actuator, scale, q);
  const bool has_setpoint =
      hasSeveralInputs(actuator) && (inputSignature(actuator) & (mjINPUT_POS | mjINPUT_VEL));
  const bool has_ratio =
      actuator.biasprm[2] > 0 &&
      (isServo(actuator) || actuator.gaintype == mjGAIN_PID || actuator.gaintype == mjGAIN_SO3 ||
       hasQuirk(spec_.option, quirk::kScalingOverlooks));
  const double stiffness = q.force / q.unit;

  changes_.multiply(actuator.ctrlrange, 2, has_setpoint ? q.position : control.position);
  changes_.multiply(actuator.actrange, 2,
                    actuator.dyntype == mjDYN_PID ? q.position : control.position);
  changes_.multiply(actuator.velrange, 2, q.position);
  changes_.multiply(actuator.lengthrange, 2, q.position);
  changes_.multiply(actuator.ffrange, 2, q.force);
  changes_.multiply(actuator.forcerange, 2, q.force);
  changes_.multiply(actuator.cranklength, scale.length);
  changes_.multiply(actuator.armature, stiffness);
  scalePolynomial(actuator.damping, q);
  // Beside a force, the torques of a gear are its lever arms.
  if (!isZero(Vec3d::load(actuator.gear))) changes_.multiply(actuator.gear + 3, 3, scale.length);

  constexpr int kMuscleForce = 2;
  const auto scaleMuscle = [&, force = q.force](double* parameters) {
    if (parameters[kMuscleForce] > 0) changes_.multiply(parameters[kMuscleForce], force);
  };
  switch (actuator.gaintype) {
    case mjGAIN_AFFINE:
      changes_.multiply(actuator.gainprm + 1, 2, stiffness / control.unit);
      [[fallthrough]];
    case mjGAIN_FIXED: changes_.multiply(actuator.gainprm[0], q.force / control.unit); break;
    case mjGAIN_PID: changes_.multiply(actuator.dynprm, 2, q.position); [[fallthrough]];
    case mjGAIN_SO3: changes_.multiply(actuator.gainprm[0], stiffness); break;
    case mjGAIN_MUSCLE: scaleMuscle(actuator.gainprm); break;
    case mjGAIN_DCMOTOR: {
      const MotorParameters<double> motor{actuator.dynprm, actuator.gainprm, actuator.biasprm};
      for (double* travel : {&motor.slew_limit, &motor.integral_limit, &motor.stribeck_speed})
        changes_.multiply(*travel, q.position);
      break;
    }
    default: break;
  }
  if (actuator.biastype == mjBIAS_MUSCLE) scaleMuscle(actuator.biasprm);
  if (actuator.biastype == mjBIAS_AFFINE || actuator.biastype == mjBIAS_SO3) {
    changes_.multiply(actuator.biasprm[0], q.force);
    changes_.multiply(actuator.biasprm + 1, has_ratio ? 1 : 2, stiffness);
  }
}

void Scaling::scaleSensor(Sensor& sensor) {
  const Scale scale = scaleOf(sensor.objtype, *sensor.objname);
  const Scale reference = scaleOf(sensor.reftype, *sensor.refname);
  const Coordinate q = coordinateOf(find(sensor.objtype, *sensor.objname));
  rejectPlugin(sensor.plugin, scale);
  double factor = 1;
  switch (sensor.type) {
    case mjSENS_ACCELEROMETER:
    case mjSENS_VELOCIMETER:
    case mjSENS_RANGEFINDER:
    case mjSENS_FRAMEPOS:
    case mjSENS_FRAMELINVEL:
    case mjSENS_FRAMELINACC:
    case mjSENS_SUBTREECOM:
    case mjSENS_SUBTREELINVEL: factor = scale.length; break;
    case mjSENS_TOUCH:
    case mjSENS_FORCE: factor = scale.translation().force; break;
    case mjSENS_TORQUE:
    case mjSENS_SUBTREEANGMOM: factor = scale.energy(); break;
    case mjSENS_JOINTPOS:
    case mjSENS_JOINTVEL:
    case mjSENS_JOINTLIMITPOS:
    case mjSENS_JOINTLIMITVEL:
    case mjSENS_TENDONPOS:
    case mjSENS_TENDONVEL:
    case mjSENS_TENDONLIMITPOS:
    case mjSENS_TENDONLIMITVEL:
    case mjSENS_ACTUATORPOS:
    case mjSENS_ACTUATORVEL: factor = q.position; break;
    case mjSENS_JOINTACTFRC:
    case mjSENS_JOINTLIMITFRC:
    case mjSENS_TENDONACTFRC:
    case mjSENS_TENDONLIMITFRC:
    case mjSENS_ACTUATORFRC: factor = q.force; break;
    case mjSENS_GEOMDIST:
    case mjSENS_GEOMFROMTO: factor = between(scale, reference).length; break;
    // Its reading has no dimension, but its cutoff is how far it looks.
    case mjSENS_GEOMNORMAL:
      changes_.multiply(sensor.cutoff, between(scale, reference).length);
      break;
    case mjSENS_INSIDESITE:
      factor = sensor.intprm[0] ? between(scale, reference).length : 1;
      break;  // `enclosed`
    case mjSENS_TACTILE:
      if (!reference.isIdentity()) fail("a tactile sensor cannot be scaled by a frame");
      break;
    default: break;
  }
  changes_.multiply(sensor.cutoff, factor);
  changes_.multiply(sensor.noise, factor);
}

// The numbers may stop short of all that the owner has.
void Scaling::scaleKeyPart(const Element& owner, mjDoubleVec* mjsKey::*array,
                           std::span<double> values, bool back) const {
  const auto apply = [&](double& value, double factor) {
    value = back ? value / factor : value * factor;
  };
  if (owner.elemtype == mjOBJ_ACTUATOR) {
    const auto& actuator = static_cast<const Actuator&>(owner);
    const auto [scale, q] = driveOf(actuator);
    const std::vector<double> factors = array == &mjsKey::ctrl
                                            ? controlFactors(actuator, scale, q)
                                            : activationFactors(actuator, scale, q);
    for (size_t i = 0; i < std::min(values.size(), factors.size()); i++)
      apply(values[i], factors[i]);
    return;
  }
  const auto* joint = owner.elemtype == mjOBJ_JOINT ? static_cast<const Joint*>(&owner) : nullptr;
  if (array != &mjsKey::mpos && !(joint && joint->type == mjJNT_FREE)) {
    for (double& value : values) apply(value, coordinateOf(&owner).position);
    return;
  }
  auto [map, offset] =
      scales_.inWorldNear(joint ? *joint->parent : static_cast<const Body&>(owner));
  if (array == &mjsKey::qvel) offset = {};
  const int count = static_cast<int>(std::min<size_t>(values.size(), 3));
  Vec3d point{};
  for (int i : upTo(count)) point[i] = values[i];
  point = back ? inverseOf(map) * (point - offset) : map * point + offset;
  for (int i : upTo(count)) values[i] = point[i];
}

// Compiling joins a keyframe's parts, and copying back may add keyframes. So they are taken back
// whole, as they are then.
void Scaling::scaleKeys() {
  // Whatever can fail does so before a keyframe is changed.
  for (const Actuator& actuator : spec_.all<Actuator>())
    blame(actuator, [&] { driveOf(actuator); });
  const auto scaleAll = [this, layout = keyLayoutOf(spec_)](bool back) {
    for (Key& key : spec_.all<Key>()) {
      for (KeyPart& part : key.parts) scaleKeyPart(*part.owner, part.array, part.values, back);
      for (const auto array : kKeyArrays) {
        forEachSpan(layout, array, *(key.*array),
                    [&](const Element& owner, std::span<double> values) {
                      scaleKeyPart(owner, array, values, back);
                    });
      }
    }
  };
  // A number that comes back as it would have, had nobody written to it, gets its own bits again.
  struct Snapshot {
    mjDoubleVec* values;
    mjDoubleVec given, returned;
  };
  std::vector<Snapshot> snapshots;
  for (Key& key : spec_.all<Key>()) {
    for (const auto array : kKeyArrays) snapshots.push_back({key.*array, *(key.*array)});
  }
  scaleAll(false);
  scaleAll(true);
  for (auto& [values, given, returned] : snapshots) returned = std::exchange(*values, given);
  scaleAll(false);
  changes_.undoBy([scaleAll, snapshots = std::move(snapshots)] {
    scaleAll(true);
    for (const auto& [values, given, returned] : snapshots) {
      for (size_t i = 0; i < std::min(values->size(), given.size()); i++) {
        if ((*values)[i] == returned[i]) (*values)[i] = given[i];
      }
    }
  });
}

}  // namespace supple
