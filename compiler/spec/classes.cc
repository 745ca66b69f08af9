#include "compiler/spec/classes.h"

#include "compiler/spec/orientation.h"

namespace supple {
namespace {

void convertAngles(DefaultClass& values, const mjsCompiler& from, const mjsCompiler& to) {
  if (from.degree == to.degree && std::equal(from.eulerseq, from.eulerseq + 3, to.eulerseq)) return;
  scaleAngles(std::get<Owned<mjsJoint>>(values), angleUnit(from) / angleUnit(to));
  const auto convert = [&](auto& placed) { useQuaternion(placed.quat, placed.alt, from); };
  convert(std::get<Owned<mjsGeom>>(values));
  convert(std::get<Owned<mjsSite>>(values));
  convert(std::get<Owned<mjsCamera>>(values));
}

}  // namespace

std::map<std::string, std::string> importClasses(const Spec& source, Spec& target,
                                                 const std::string& prefix,
                                                 const std::string& suffix,
                                                 const ReferenceVisitor& rename) {
  std::map<std::string, std::string> names;
  const auto bring = [&](const std::string& name) {
    // With no prefix, both specs have a "main". Nothing is lost by numbering such a class.
    std::string& imported = names[name] = prefix + name + suffix;
    for (size_t number = target.classes.size(); target.classes.contains(imported); number++)
      imported = fmt::format("{}{}{}_{}", prefix, name, suffix, number);
    DefaultClass& values = target.classes.emplace(imported, source.classes.at(name)).first->second;
    forEachReference(values, rename);
    convertAngles(values, source.compiler, target.compiler);
  };
  bring(kMainClass);
  for (const auto& [name, parent] : source.class_parents) bring(name);
  target.class_parents[names.at(kMainClass)] = kMainClass;
  for (const auto& [name, parent] : source.class_parents)
    target.class_parents[names.at(name)] = names.at(parent);
  return names;
}

void scaleAngles(mjsJoint& joint, double factor) {
  if (joint.type == mjJNT_HINGE) {
    joint.ref *= factor;
    joint.springref *= factor;
  }
  const bool turns = joint.type == mjJNT_HINGE || joint.type == mjJNT_BALL;
  if (turns) joint.springyield *= factor;
  if (turns && joint.limited != mjLIMITED_FALSE && joint.range[0] < joint.range[1]) {
    joint.range[0] *= factor;
    joint.range[1] *= factor;
  }
}

void useQuaternion(double* quat, mjsOrientation& alternative, const mjsCompiler& options) {
  if (alternative.type == mjORIENTATION_QUAT) return;
  resolveOrientation(quat, alternative, options).store(quat);
  alternative.type = mjORIENTATION_QUAT;
}

}  // namespace supple
