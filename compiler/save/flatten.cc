#include "compiler/save/flatten.h"

#include "compiler/build/build.h"
#include "compiler/build/compile.h"
#include "compiler/build/simplify.h"
#include "compiler/edit/editing.h"
#include "compiler/save/compiled_values.h"
#include "compiler/spec/classes.h"
#include "compiler/spec/copy.h"
#include "compiler/spec/inertia.h"
#include "compiler/spec/pose.h"

namespace supple {
namespace {

namespace fs = std::filesystem;

// In a file, a tensor is in the axes of its body.
void usePrincipalAxes(Body& body, bool always) {
  if (std::isnan(body.fullinertia[0]) || (!always && isZero(Quatd::load(body.iquat).vector())))
    return;
  const bool was_explicit = body.explicitinertial;
  setInertia(body, givenInertia(body));
  body.explicitinertial = was_explicit;
}

template <class N>
void replaceEnds(N& shape) {
  // What is wrong is left for the compiler to report.
  if (std::isnan(shape.fromto[0]) || shape.type < mjGEOM_CAPSULE || shape.type > mjGEOM_BOX ||
      !isZero(Vec3d::load(shape.pos)) || !shape.meshname->empty()) {
    return;
  }
  sizeAsGiven(shape).store(shape.size);
  setPose(shape, poseAsGiven(shape));
  shape.fromto[0] = NAN;
}

// What came from a model with other conventions is converted in any case.
void convertNotation(Spec& spec) {
  const bool canonical = savesCanonically(spec);
  mjsCompiler target = spec.compiler;
  if (canonical) {
    target.degree = false;
    std::ranges::copy(std::string_view("xyz"), target.eulerseq);
  }
  const auto converts = [&](const Element& element) {
    const mjsCompiler& own = element.origin->compiler;
    return canonical || own.degree != target.degree ||
           !std::ranges::equal(own.eulerseq, target.eulerseq);
  };
  // A frame that stretches moves the ends of a shape, but does not turn the shape itself.
  const bool replaces_ends = canonical && std::ranges::all_of(spec.all<Frame>(), isUniform);
  forEachKind([&]<class N>() {
    if constexpr (requires(N node) { node.alt; }) {
      for (N& node : spec.all<N>()) {
        blame(node, [&] {
          if (converts(node)) useQuaternion(node.quat, node.alt, node.origin->compiler);
          if constexpr (requires { node.fromto; }) {
            if (replaces_ends) replaceEnds(node);
          }
          if constexpr (std::is_same_v<N, Body>) {
            usePrincipalAxes(node, canonical);
            if (converts(node)) useQuaternion(node.iquat, node.ialt, node.origin->compiler);
          }
        });
      }
    }
  });
  for (Joint& joint : spec.all<Joint>())
    scaleAngles(joint, angleUnit(joint.origin->compiler) / angleUnit(target));
  for (auto& [name, values] : spec.classes)
    scaleAngles(std::get<Owned<mjsJoint>>(values), angleUnit(spec.compiler) / angleUnit(target));
  spec.compiler = target;
}

auto inertiaRules(const mjsCompiler& options) {
  return std::tuple(options.inertiafromgeom, options.boundmass, options.boundinertia,
                    options.balanceinertia, options.inertiagrouprange[0],
                    options.inertiagrouprange[1]);
}

// If the bodies do not all follow one set of rules, each is given the inertia that it gets.
void settleInertias(Spec& spec) {
  const auto exceptional = [&](const Body& body) {
    return inertiaRules(body.origin->compiler) != inertiaRules(spec.compiler) ||
           (body.mass > 0 && !body.explicitinertial);
  };
  if (!spec.compiler.saveinertial && std::ranges::none_of(spec.all<Body>(), exceptional)) return;

  std::vector<Body*> bodies;
  for (Body& body : spec.all<Body>()) bodies.push_back(&body);
  adoptInertias(spec, bodies);
  spec.compiler.inertiafromgeom = mjINERTIAFROMGEOM_AUTO;
  spec.compiler.boundmass = spec.compiler.boundinertia = 0;
}

void settleOtherOptions(Spec& spec) {
  for (Joint& joint : spec.all<Joint>()) {
    const bool aligns = joint.origin->compiler.alignfree;
    if (joint.align == mjALIGNFREE_AUTO && aligns != spec.compiler.alignfree)
      joint.align = aligns ? mjALIGNFREE_TRUE : mjALIGNFREE_FALSE;
  }
  std::set<bool> fits;
  for (const Geom& geom : spec.all<Geom>()) {
    if (!geom.meshname->empty() && !hasMeshShape(geom.type))
      fits.insert(geom.origin->compiler.fitaabb);
  }
  if (fits.size() > 1) fail("attached models that differ in fitaabb cannot be saved as one");
  if (!fits.empty()) spec.compiler.fitaabb = *fits.begin();
}

// A skin's file holds the names that its bones had before they were attached.
void inlineSkin(Spec& spec, Skin& skin) {
  blame(skin, [&] { readSkinFile(readAssetFile(spec, skin, *skin.file), skin, skin); });
  skin.file->clear();
}

// A program can leave a pair's parameters to its geoms, by NaN, which has no text.
void settlePairs(Spec& spec) {
  const auto isOpen = [](const Pair& pair) {
    return std::isnan(pair.friction[0] + pair.solref[0] + pair.solimp[0] + pair.adhesion +
                      pair.restitution + pair.margin + pair.gap);
  };
  if (std::ranges::none_of(spec.all<Pair>(), isOpen)) return;
  const ModelPtr model = compile(spec, nullptr);
  const Model& m = view(model.get());
  const Scaling scaling(spec);
  for (Pair& pair : spec.all<Pair>()) {
    std::ranges::copy(m.pair_friction[pair.id], pair.friction);
    std::ranges::copy(m.pair_solref[pair.id], pair.solref);
    std::ranges::copy(m.pair_solimp[pair.id], pair.solimp);
    pair.adhesion = m.pair_adhesion[pair.id];
    pair.restitution = m.pair_restitution[pair.id];
    pair.margin = m.pair_margin[pair.id];
    pair.gap = m.pair_gap[pair.id];
  }
}

// What a file cannot say in the way that the spec holds it.
void settleLooseEnds(Spec& spec) {
  settlePairs(spec);
  // Compiling joins the parts of keyframes.
  if (std::ranges::any_of(spec.all<Key>(), [](const Key& key) { return !key.parts.empty(); }))
    compile(spec, nullptr);
  for (Skin& skin : spec.all<Skin>()) {
    if (!skin.prefix.empty() && !skin.file->empty()) inlineSkin(spec, skin);
  }
}

// A flex that a frame scales through its pins alone would lose that scale with its anchor.
void settleScaledAnchors(Spec& spec) {
  for (const Flex& flex : spec.all<Flex>()) {
    for (const Frame* frame = flex.anchor; frame; frame = frame->frame) {
      if (!isScaling(*frame) || Scaling(spec).keepIfExpressible()) continue;
      blame(flex,
            [] { fail("MJCF cannot hold its pins in a scaled frame: put it in a body there"); });
    }
  }
}

// Moves the points that are given in a flex's anchor into the anchor's body.
void dropAnchor(Flex& flex, mjStringVec& bodies, mjDoubleVec& points) {
  Body& host = *flex.anchor->parent;
  const Pose pose = poseInBody(flex.anchor);
  const auto anchored = [&](const std::string& name) {
    return name.empty() || name == "world" || name == host.name;
  };
  if (std::ranges::none_of(bodies, anchored)) return;
  if (points.empty()) points.resize(3 * bodies.size());
  for (size_t i = 0; i < points.size() / 3; i++) {
    if (anchored(bodies[i % bodies.size()]))
      (pose * Vec3d::load(&points[3 * i])).store(&points[3 * i]);
  }
  if (host.name.empty()) host.name = flex.name + "_parent";
  std::ranges::replace_if(bodies, anchored, host.name);
}

void nameFilesFromOneFolder(Spec& spec) {
  forEachAssetFile(spec, [&](Element& asset, std::string& name, std::string& folder) {
    const fs::path base = *spec.modelfiledir / portablePath(folder);
    fs::path found;
    try {
      found = readAssetFile(spec, asset, name).path;
    } catch (const Error&) {
      return;  // it may be supplied when the model is loaded
    }
    if (found == base / portablePath(name)) return;
    const bool absolute = fs::path(name).is_absolute() && !asset.origin->strippath;
    if (!absolute) name = fs::proximate(fs::absolute(found), fs::absolute(base / ".")).string();
  });
  spec.strippath = false;
}

}  // namespace

void forEachAssetFile(Spec& spec,
                      const std::function<void(Element&, std::string&, std::string&)>& visit) {
  forEachKind([&]<class N>() {
    if constexpr (requires(N node) { node.file; }) {
      constexpr bool kTexture = std::is_same_v<N, Texture>;
      std::string& folder = *(kTexture ? spec.compiler.texturedir : spec.compiler.meshdir);
      for (N& asset : spec.all<N>()) {
        if (!asset.file->empty()) visit(asset, *asset.file, folder);
        if constexpr (kTexture) {
          for (std::string& face : *asset.cubefiles) {
            if (!face.empty()) visit(asset, face, folder);
          }
        }
      }
    }
  });
}

File readAssetFile(Spec& spec, const Element& asset, const std::string& name) {
  return blame(asset, [&] { return Build(spec, spec.files.get()).readAsset(asset, name); });
}

std::vector<File> companionsOf(const Spec& spec, const Element& asset, const File& file) {
  if (asset.elemtype != mjOBJ_MESH) return {};
  const std::string& type = *static_cast<const Mesh&>(asset).content_type;
  if (!mayHaveCompanions(file, type)) return {};
  MeshReading reading{spec.option, spec.files.get(), true};
  blame(asset, [&] { readMesh(file, type, reading); });
  return reading.companions();
}

std::unique_ptr<Spec> flatten(const Spec& spec) {
  std::unique_ptr<Spec> flat = copySpec(spec);
  completeElements(*flat);
  settleLooseEnds(*flat);
  if (spec.compiler.savecompiled) takeCompiledValues(*flat);
  settleInertias(*flat);
  settleOtherOptions(*flat);
  settleScaledAnchors(*flat);
  for (Flex& flex : flat->all<Flex>()) {
    if (!flex.anchor) continue;
    dropAnchor(flex, *flex.vertbody, *flex.vert);
    dropAnchor(flex, *flex.nodebody, *flex.node);
    flex.anchor = nullptr;
  }
  nameFilesFromOneFolder(*flat);
  convertNotation(*flat);

  flat->compiler.autolimits = true;
  for (Element* element : flat->elements()) element->origin = flat.get();
  return flat;
}

}  // namespace supple
