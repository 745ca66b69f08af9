// Whether an actuator's laws, inputs and parameters go together.
#include "compiler/build/actuator_laws.h"

#include "compiler/spec/blocks.h"

namespace supple {
namespace {

void checkMuscle(const double* prm) {
  const bool sound = prm[0] < prm[1] && prm[4] < 1 && prm[5] > 1 && prm[3] > 0 && prm[6] > 0 &&
                     prm[7] > 0 && prm[8] > 0;
  if (!sound) {
    fail("a muscle needs a rising range, lmin < 1 < lmax, and positive scale, vmax, fpmax, fvmax");
  }
}

void checkOrientation(const mjsActuator& actuator) {
  const int chart = inputSignature(actuator);
  if (chart != mjCHART_EXPMAP && chart != mjCHART_QUAT) fail("its input must be expmap or quat");
  if (actuator.dyntype != mjDYN_NONE && chart == mjCHART_QUAT) {
    fail("input=\"quat\" needs dyntype=\"none\"");
  }
  if (actuator.dyntype > mjDYN_INTEGRATOR) fail("so3 needs the dyntype none or integrator");
  if (actuator.gainprm[0] != -actuator.biasprm[1]) fail("so3 needs biasprm[1] = -gainprm[0]");
  if (actuator.forcelimited != mjLIMITED_FALSE && actuator.forcerange[0] != 0) {
    fail("its forcerange bounds the size of the torque, and so must start at 0");
  }
}

void checkPid(const mjsActuator& actuator) {
  const int inputs = inputSignature(actuator);
  if (inputs & ~kDriverInputs) fail("the inputs of a pid must be among pos, vel and ff");
  if (actuator.biastype != mjBIAS_AFFINE) fail("a pid needs biastype=\"affine\"");
  if (actuator.dyntype != mjDYN_PID &&
      (actuator.dyntype != mjDYN_NONE || actuator.gainprm[0] != 0)) {
    fail("a pid needs dyntype=\"pid\", or \"none\" if it has no integral gain");
  }
  if (neededActivations(actuator) > 0 && !(inputs & mjINPUT_POS)) {
    fail("ki and slewmax need the input pos");
  }
}

void checkMotor(const mjsActuator& actuator) {
  const int inputs = inputSignature(actuator);
  const MotorParameters<const double> p = motorOf(actuator);
  if (actuator.dyntype != mjDYN_DCMOTOR) fail("a dcmotor needs dyntype=\"dcmotor\"");
  if (inputs & mjINPUT_PRESSURE) fail("a dcmotor has no input pressure");
  if (!actuator.actearly) fail("a dcmotor needs actearly=\"true\"");
  if (!(p.resistance > 0)) fail("a dcmotor needs a positive resistance");
  if (!(inputs & kDriverInputs) && (p.kp != 0 || p.kd != 0 || p.slew_limit > 0)) {
    fail("its controller needs one of the inputs pos, vel and ff");
  }
  if (p.ki > 0 && !(inputs & mjINPUT_POS)) fail("an integral gain needs the input pos");
}

void checkDeclaredInput(const mjsActuator& actuator) {
  const int input = actuator.ctrlspec;
  if (input == 0) return;
  if (actuator.gaintype != mjGAIN_FIXED && actuator.gaintype != mjGAIN_AFFINE)
    fail("a muscle's or the user's gain has no `input`");
  if (input != mjINPUT_POS && input != mjINPUT_VEL && input != mjINPUT_PRESSURE)
    fail("with a fixed or an affine gain, `input` is one of pos, vel and pressure");
}

}  // namespace

void checkLaws(const mjsActuator& actuator) {
  const mjtGain gain = actuator.gaintype;
  if ((gain == mjGAIN_SO3) != (actuator.biastype == mjBIAS_SO3) ||
      (gain == mjGAIN_DCMOTOR) != (actuator.biastype == mjBIAS_DCMOTOR)) {
    fail("so3 and dcmotor must each be both the gaintype and the biastype");
  }
  if ((actuator.dyntype == mjDYN_PID && gain != mjGAIN_PID) ||
      (actuator.dyntype == mjDYN_DCMOTOR && gain != mjGAIN_DCMOTOR)) {
    fail("the dyntypes pid and dcmotor need the same gaintype");
  }
  switch (gain) {
    case mjGAIN_SO3: checkOrientation(actuator); break;
    case mjGAIN_PID: checkPid(actuator); break;
    case mjGAIN_DCMOTOR: checkMotor(actuator); break;
    default: checkDeclaredInput(actuator);
  }
  if (gain == mjGAIN_MUSCLE) checkMuscle(actuator.gainprm);
  if (actuator.biastype == mjBIAS_MUSCLE) checkMuscle(actuator.biasprm);

  const int spare = activationCount(actuator) - neededActivations(actuator);
  if (actuator.dyntype != mjDYN_USER && (actuator.plugin.active ? spare < 0 : spare != 0)) {
    fail("actdim must be {} for these laws", neededActivations(actuator));
  }
}

}  // namespace supple
