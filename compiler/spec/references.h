// The names by which one element refers to others.
#pragma once

#include <set>

#include "compiler/spec/spec.h"

namespace supple {

// A body's two frames are one object.
inline mjtObj namespaceOf(int type) {
  return type == mjOBJ_XBODY ? mjOBJ_BODY : static_cast<mjtObj>(type);
}

using NameSet = std::set<std::pair<mjtObj, std::string>>;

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

// Calls visit(type, name) for each name that is not empty. It may change the name.
template <class N, class Visit>
void forEachReference(N& node, Visit visit) {
  const auto refer = [&](int type, auto*... names) {
    ((names->empty() ? void() : visit(namespaceOf(type), *names)), ...);
  };
  constexpr mjtObj kType = kObjectType<N>;
  if constexpr (requires { node.material; }) refer(mjOBJ_MATERIAL, node.material);
  if constexpr (requires { node.targetbody; }) refer(mjOBJ_BODY, node.targetbody);
  if constexpr (kType == mjOBJ_GEOM) {
    refer(mjOBJ_MESH, node.meshname);
    refer(mjOBJ_HFIELD, node.hfieldname);
  } else if constexpr (kType == mjOBJ_LIGHT) {
    refer(mjOBJ_TEXTURE, node.texture);
  } else if constexpr (kType == mjOBJ_MATERIAL) {
    for (std::string& texture : *node.textures) refer(mjOBJ_TEXTURE, &texture);
  } else if constexpr (kType == mjOBJ_FLEX) {
    for (mjStringVec* bodies : {node.vertbody, node.nodebody}) {
      for (std::string& body : *bodies) refer(mjOBJ_BODY, &body);
    }
  } else if constexpr (kType == mjOBJ_SKIN) {
    for (std::string& body : *node.bodyname) refer(mjOBJ_BODY, &body);
  } else if constexpr (kType == mjOBJ_SPRINGBONE) {
    refer(mjOBJ_BODY, node.bodyname);
    for (std::string& geom : *node.geomname) refer(mjOBJ_GEOM, &geom);
  } else if constexpr (kType == mjOBJ_PAIR) {
    refer(mjOBJ_GEOM, node.geomname1, node.geomname2);
  } else if constexpr (kType == mjOBJ_EXCLUDE) {
    refer(mjOBJ_BODY, node.bodyname1, node.bodyname2);
  } else if constexpr (kType == mjOBJ_EQUALITY) {
    refer(targetType(node), node.name1, node.name2);
  } else if constexpr (kType == mjOBJ_TENDON) {
    for (PathObject& object : node.path) {
      refer(targetType(object), &object.target);
      refer(mjOBJ_SITE, &object.side_site);
    }
  } else if constexpr (kType == mjOBJ_ACTUATOR) {
    refer(targetType(node), node.target);
    refer(mjOBJ_SITE, node.refsite, node.slidersite);
  } else if constexpr (kType == mjOBJ_SENSOR) {
    refer(node.objtype, node.objname);
    refer(node.reftype, node.refname);
  } else if constexpr (kType == mjOBJ_TUPLE) {
    for (size_t i = 0; i < node.objname->size(); i++)
      refer((*node.objtype)[i], &(*node.objname)[i]);
  }
}

}  // namespace supple
