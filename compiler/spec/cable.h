// A chain of bodies along a curve: what <composite type="cable"> stands for.
#pragma once

#include "compiler/spec/spec.h"
#include "engine/math/spatial/vec3.h"

namespace supple {

enum class CableRoot { kBall, kFree, kFixed };

struct CablePlan {
  std::string prefix;
  std::vector<Vec3d> vertices;  // the ends of the segments
  CableRoot root = CableRoot::kBall;
  // What the elements of each segment start from.
  Owned<mjsBody> body;
  Owned<mjsJoint> joint;
  Owned<mjsGeom> geom;
  Owned<mjsSite> site;
  Owned<mjsSkin> skin;  // for segments that are boxes
  bool skin_has_texcoords = false;
  int skin_subgrid = 0;
  Source source;
};

void addCable(Spec& spec, const CablePlan& plan, Body& parent, Frame* frame);

}  // namespace supple
