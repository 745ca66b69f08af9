// The names by which one element refers to others.
#pragma once

#include <functional>

#include "compiler/spec/spec.h"

namespace supple {

// A body's two frames are one object.
inline mjtObj namespaceOf(int type) {
  return type == mjOBJ_XBODY ? mjOBJ_BODY : static_cast<mjtObj>(type);
}

inline mjtObj targetType(const mjsEquality& equality) {
  if (equality.type >= mjEQ_FLEX && equality.type <= mjEQ_FLEXSTRAIN) return mjOBJ_FLEX;
  return equality.type == mjEQ_JOINT    ? mjOBJ_JOINT
         : equality.type == mjEQ_TENDON ? mjOBJ_TENDON
                                        : equality.objtype;
}

inline mjtObj targetType(const mjsActuator& actuator) {
  switch (actuator.trntype) {
    case mjTRN_TENDON: return mjOBJ_TENDON;
    case mjTRN_BODY: return mjOBJ_BODY;
    case mjTRN_SITE:
    case mjTRN_SLIDERCRANK: return mjOBJ_SITE;
    default: return mjOBJ_JOINT;
  }
}

inline mjtObj targetType(const PathObject& object) {
  return object.type == mjWRAP_JOINT  ? mjOBJ_JOINT
         : object.type == mjWRAP_SITE ? mjOBJ_SITE
                                      : mjOBJ_GEOM;
}

using ReferenceVisitor = std::function<void(mjtObj type, std::string& name)>;

// Visits each name that is not empty. It may change the name.
void forEachReference(Element& element, const ReferenceVisitor& visit);
void forEachReference(DefaultClass& values, const ReferenceVisitor& visit);

// These are null for a kind of element that has no such member.
mjsPlugin* pluginLinkOf(Element& element);
mjString* fileOf(Element& element);
// The class of a body's or a frame's contents, or that of any other element.
std::string& classNameOf(Element& element);

}  // namespace supple
