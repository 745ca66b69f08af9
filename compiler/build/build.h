// What the steps of one compilation share. compile.cc runs them in order.
#pragma once

#include <supple/plugin.h>

#include <memory>
#include <unordered_map>

#include "compiler/assets/concavity.h"
#include "compiler/assets/hull_graph.h"
#include "compiler/assets/mass.h"
#include "compiler/build/draft.h"
#include "compiler/build/scaling.h"
#include "compiler/elements/tables.h"
#include "compiler/spec/orientation.h"
#include "compiler/spec/references.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {

// A mesh, moved to its center of mass and principal axes unless it comes from a plugin.
struct MeshPlan : MeshData {
  Pose frame;           // of the vertices, in the asset's
  MassProperties mass;  // at unit density, in that frame
  Bounds bounds;
  std::vector<Triangle> hull;
  HullGraph graph;
  std::vector<Polygon> polygons;
  std::vector<TreeNode> tree;  // over the faces
  Concavity concavity;
  uint64_t serial = 0;  // which no other plan has had; 0 if it is not kept in the cache
};

// What is worked out about an element of the tree, before bodies are fused and ids are final.
struct Placement {
  Body* body = nullptr;  // that carries it
  Pose pose;             // in that body
  Vec3d size{};
  MassProperties mass;           // of a geom, in its own frame; of a body, in the body's
  bool is_sum_of_geoms = false;  // of a body's mass
};

template <class N>
using Pointers = std::vector<N*>;

// The lists hold the model's elements in the order of their ids.
class Build : public PerKind<Pointers> {
 public:
  Build(Spec& spec, const MemoryFiles* files);
  Build(const Build&) = delete;
  Build& operator=(const Build&) = delete;
  ~Build();

  // Fills the lists from the spec.
  void list();
  // Gives ids by the order of the lists, and makes the names known.
  void number();

  // Fails if there is no such element.
  Element& find(int type, const std::string& name) const;
  int idOf(int type, const std::string& name) const { return find(type, name).id; }
  // -1 for an empty name, or for a texture or material that was discarded.
  int optionalId(int type, const std::string& name) const;

  // Calls visit(element) on each element of a kind, and blames it for an Error.
  template <class N, class Visit>
  void each(Visit visit) {
    for (N* node : all<N>()) blame(*node, [&] { visit(*node); });
  }

  // Sets the count of a kind, and stores the attributes that go straight into the model.
  template <class N>
  void storePlain(mjtSize mjModel::*count) {
    using S = typename N::Struct;
    draft.setCount(count, all<N>().size());
    each<N>([&](N& node) { storeAttributes<S>(attributesOf<S>(), node, *raw(m), node.id); });
  }

  File readAsset(const Element& element, const std::string& name) const;
  // These append to mjModel.paths, and give the address; -1 if the name is empty.
  int storePath(const Element& asset, const std::string& name);
  int storeAmongPaths(const std::string& text);

  Spec& spec;
  const MemoryFiles* files;
  std::unique_ptr<Scaling> scaling;  // from placeTree on
  ModelDraft draft;
  Model& m = draft.model();
  std::unordered_map<const Element*, Placement> placements;
  std::unordered_map<const Element*, std::shared_ptr<const MeshPlan>> meshes;
  std::set<const Body*> spring_bodies;  // which have no mass, and touch nothing

 private:
  std::unordered_map<int, std::unordered_map<std::string, Element*>> names_;
  mutable std::unordered_map<const Element*, std::string> paths_read_;
};

// Whether a range applies, given its switch. Fails if it applies and is empty.
bool resolveLimit(const Element& element, mjtLimited limited, const double* range,
                  const char* attribute);

// Stores polynomial coefficients as the linear one and the rest.
inline void storePolynomial(const double* given, double& linear,
                            std::array<double, mjNPOLY>& higher) {
  linear = given[0];
  std::copy_n(given + 1, mjNPOLY, higher.begin());
}

// The instance that an element links to, or -1. Fails if its plugin lacks the capability.
int instanceId(const Build& build, const mjsPlugin& link, mjtPluginCapabilityBit capability);
// Stores the instance and the stage of a plugin's sensor, and gives its size.
int64_t linkPluginSensor(Build& build, const Sensor& sensor);
MeshData meshFromPlugin(const Build& build, const Mesh& mesh);

// Whether a geom takes the colors of its mesh's file, if that has any.
bool showsPaint(const Geom& geom, const Mesh& mesh);

// A mesh's points and faces in the frame of the asset, with its own scale.
MeshData surfaceOf(const Build& build, const Mesh& mesh);
void moveToAssetFrame(const Mesh& mesh, std::span<Vec3d> points);

// Adds to `skin` the surface and the bones in the file of `owner`.
void readSkinFile(const File& file, const Skin& owner, mjsSkin& skin);

// Scales the spec, lists its elements, and works out their placements. With `drops_visuals`, what
// is only drawn is left out first, unless it has mass, so that its files are not read.
void placeTree(Build& build, bool drops_visuals);
void dropMasslessVisuals(Build& build);
void prepareMeshes(Build& build);
void placeElements(Build& build);
// Whether a geom's mass, if it has any, counts for its body.
bool givesInertia(const Geom& geom);
void findSpringBodies(Build& build);
void simplifyTree(Build& build);
void alignFreeBodies(Build& build);

void storePlugins(Build& build);
void storeMeshes(Build& build);
void storeHeightFields(Build& build);
void storeTextures(Build& build);
void storeSkins(Build& build);
void storeSpringBones(Build& build);
void storeBodies(Build& build);
void storeGeomsAndSites(Build& build);
void storeCamerasAndLights(Build& build);
void storeContactPairs(Build& build);
void storeTendons(Build& build);
void storeEqualities(Build& build);
void storeActuators(Build& build);
void storeSensors(Build& build);
void storeSparsity(Build& build);
void storeFlexes(Build& build);
void storeCustom(Build& build);
void storeKeys(Build& build);
void storeUserData(Build& build);
void storeNames(Build& build);
void storePluginStates(Build& build);

// For the finished model, since a tendon's spring gets its length with the constants.
void storePlasticKeys(Build& build, Model& m);

// Before the constants of the finished model are derived, and after.
void recallMeshConstants(Build& build, Model& m);
void keepMeshConstants(Build& build, Model& m);

void warnOfLooseFlexes(Build& build);
// Warns of a flex that is too stiff to be integrated explicitly, if compat makes it so.
void checkFlexStability(Build& build, const Model& m);

}  // namespace supple
