// The tables of <flex>, <flexcomp> and their children.
#pragma once

#include "compiler/elements/tables.h"

namespace supple {

// What a <flexcomp> says, besides what it passes on to its flex.
struct FlexRecipe {
  enum Type { kGrid, kBox, kCylinder, kEllipsoid, kSquare, kDisc, kCircle, kMesh, kGmsh, kDirect };
  enum Freedom { kFull, kRadial, kTrilinear, kQuadratic, kPlanar };
  enum Constraint { kNoEquality, kEdges, kVertices, kStrain };

  FlexRecipe();

  Type type{};
  Freedom freedom{};
  Constraint equality{};
  int count[3]{};
  double spacing[3]{}, scale[3]{}, pos[3]{}, quat[4]{}, origin[3]{};
  mjsOrientation alt{};
  double mass = 0, inertiabox = 0;
  bool rigid = false;
  std::string file, mesh;
  // What is not stated follows from the shape.
  bool states_dim = false, states_shading = false;
  Owned<mjsPlugin> plugin;  // for each of its bodies
  std::vector<double> points;
  std::vector<int> pin_ids, pin_ranges, pin_grid, pin_grid_ranges;
  double solref[mjNREF]{}, solimp[mjNIMP]{};
};

constexpr const char* kFlexEqualities = "false true vert strain";
constexpr const char* kSheetElasticities = "none bend stretch both";

// attributesOf<mjsFlex>() has those that <flex> and <flexcomp> share.
extern const Table<mjsFlex> kFlexMeshAttributes, kFlexContactAttributes, kFlexEdgeAttributes,
    kFlexElasticityAttributes;
extern const Table<FlexRecipe> kFlexcompAttributes, kFlexcompEdgeAttributes, kPinAttributes;

}  // namespace supple
