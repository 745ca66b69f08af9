#include "compiler/save/compiled_values.h"

#include "compiler/build/build.h"
#include "compiler/build/compile.h"
#include "compiler/build/simplify.h"
#include "compiler/spec/pose.h"
#include "engine/base/log.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

// An option stays if the bodies cannot state what it does to them.
void applySimplifications(Spec& spec) {
  const auto infersAlways = [](const Body& body) {
    return body.origin->compiler.inertiafromgeom == mjINERTIAFROMGEOM_TRUE;
  };
  if (std::ranges::any_of(spec.all<Body>(), infersAlways)) return;
  if (std::exchange(spec.compiler.discardvisual, false)) discardVisual(spec);
  if (hasQuirk(spec.option, quirk::kFusingChangesForces)) return;
  if (std::exchange(spec.compiler.fusestatic, false)) fuseStatic(spec);
}

bool isTuned(const Joint& joint) { return joint.springdamper[0] > 0 && joint.springdamper[1] > 0; }

bool hasTuning(const Actuator& actuator) {
  const bool muscle = actuator.gaintype == mjGAIN_MUSCLE || actuator.biastype == mjBIAS_MUSCLE;
  if (muscle) return actuator.lengthrange[0] >= actuator.lengthrange[1];
  return actuator.inheritrange > 0 || (actuator.biasprm[2] > 0 && actuator.biastype != mjBIAS_NONE);
}

// A surface's velocity is given in the frame of the mesh, which such a geom would lose.
bool isFitted(const Geom& geom) {
  return !geom.meshname->empty() && !hasMeshShape(geom.type) &&
         std::ranges::count(geom.surfacevel, 0.0) == std::ssize(geom.surfacevel);
}

void resolveJoint(const Model& m, Joint& joint) {
  joint.stiffness[0] = m.jnt_stiffness[joint.id];
  joint.damping[0] = m.dof_damping[m.jnt_dofadr[joint.id]];
  std::ranges::fill(joint.springdamper, 0);
}

void resolveActuator(const Model& m, Actuator& actuator) {
  const int a = actuator.id;
  actuator.biasprm[2] = m.actuator_biasprm[a][2];
  // It is the search for the range that sets tendon_halfplane, so that must run again.
  if (m.actuator_trntype[a] != mjTRN_TENDON || !m.tendon_halfplane[m.actuator_trnid[a][0]])
    std::ranges::copy(m.actuator_lengthrange[m.actuator_outadr[a]], actuator.lengthrange);
  if (std::exchange(actuator.inheritrange, 0) <= 0) return;
  if (actuator.dyntype == mjDYN_INTEGRATOR) {
    std::ranges::copy(m.actuator_actrange[a], actuator.actrange);
  } else if (m.actuator_ctrlnum[a] > 0) {
    std::ranges::copy(m.actuator_ctrlrange[m.actuator_ctrladr[a]], actuator.ctrlrange);
  }
}

void resolveTunings(Spec& spec) {
  if (std::ranges::none_of(spec.all<Joint>(), isTuned) &&
      std::ranges::none_of(spec.all<Actuator>(), hasTuning)) {
    return;
  }
  const ModelPtr model = compile(spec, nullptr);
  const Model& m = view(model.get());
  for (Joint& joint : spec.all<Joint>()) {
    if (joint.id >= 0 && isTuned(joint)) resolveJoint(m, joint);
  }
  for (Actuator& actuator : spec.all<Actuator>()) {
    if (hasTuning(actuator)) resolveActuator(m, actuator);
  }
}

void resolveFits(Spec& spec) {
  // That option would discard the meshes.
  if (spec.compiler.discardvisual || std::ranges::none_of(spec.all<Geom>(), isFitted)) return;
  Build build(spec, spec.files.get());
  placeTree(build, false);
  for (Geom* geom : build.all<Geom>()) {
    if (!isFitted(*geom)) continue;
    const Placement& placed = build.placements.at(geom);
    setPose(*geom, poseInBody(geom->frame).inverse() * placed.pose);
    placed.size.store(geom->size);
    geom->meshname->clear();
    geom->fitscale = 1;
  }
}

}  // namespace

void takeCompiledValues(Spec& spec) {
  const UnprintedWarnings unprinted;  // loading the saved model will show them
  // A scale that has to stay would be applied again to what is worked out.
  if (!Scaling(spec).keepIfExpressible()) return;
  applySimplifications(spec);
  resolveTunings(spec);
  for (auto& [name, values] : spec.classes) std::get<Owned<mjsActuator>>(values).inheritrange = 0;
  resolveFits(spec);
}

}  // namespace supple
