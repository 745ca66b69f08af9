#include "compiler/save/flatten.h"

#include "compiler/build/build.h"
#include "compiler/build/compile.h"
#include "compiler/edit/editing.h"
#include "compiler/spec/blocks.h"
#include "compiler/spec/classes.h"
#include "compiler/spec/copy.h"
#include "compiler/spec/pose.h"

namespace supple {
namespace {

namespace fs = std::filesystem;

// In a file, a tensor is in the axes of its body.
void useBodyAxes(Body& body) {
  const double* full = body.fullinertia;
  if (std::isnan(full[0]) || isZero(Quatd::load(body.iquat).vector())) return;
  const Mat3d tensor{
      {{full[0], full[3], full[4]}, {full[3], full[1], full[5]}, {full[4], full[5], full[2]}}};
  const Pose frame{Vec3d::load(body.ipos), normalized(Quatd::load(body.iquat))};
  const MassProperties mass = fromTensor(body.mass, {}, tensor).placed(frame);
  setInertia(body, mass.mass, mass.frame, mass.moments);
}

void convertAngles(Spec& spec) {
  forEachKind([&]<class N>() {
    if constexpr (requires(N node) { node.alt; }) {
      for (N& node : spec.all<N>())
        blame(node, [&] { useQuaternion(node.quat, node.alt, node.origin->compiler); });
    }
  });
  for (Body& body : spec.all<Body>()) {
    useQuaternion(body.iquat, body.ialt, body.origin->compiler);
    useBodyAxes(body);
  }
  for (Joint& joint : spec.all<Joint>()) scaleAngles(joint, angleUnit(joint.origin->compiler));
  for (auto& [name, values] : spec.classes)
    scaleAngles(std::get<Owned<mjsJoint>>(values), angleUnit(spec.compiler));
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

  const std::unique_ptr<Spec> plain = copySpec(spec);
  plain->compiler.fusestatic = false;
  plain->compiler.settotalmass = -1;
  for (Joint& joint : plain->all<Joint>()) joint.align = mjALIGNFREE_FALSE;
  const ModelPtr model = compile(*plain, spec.files.get());
  const Model& m = view(model.get());
  auto compiled = plain->all<Body>().begin();
  for (Body& body : spec.all<Body>()) {
    const int b = (compiled++)->id;
    if (b > 0)
      setInertia(body, m.body_mass[b], {m.body_ipos[b], m.body_iquat[b]}, m.body_inertia[b]);
  }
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
void inlineSkin(const Model& m, Skin& skin) {
  const int s = skin.id;
  const auto append = [](auto& list, const auto* rows, int count) {
    for (int i : upTo(count)) list.insert(list.end(), rows[i].begin(), rows[i].end());
  };
  skin.file->clear();
  append(*skin.vert, m.skin_vert + m.skin_vertadr[s], m.skin_vertnum[s]);
  append(*skin.face, m.skin_face + m.skin_faceadr[s], m.skin_facenum[s]);
  if (m.skin_texcoordadr[s] >= 0)
    append(*skin.texcoord, m.skin_texcoord + m.skin_texcoordadr[s], m.skin_vertnum[s]);
  append(*skin.bindpos, m.skin_bonebindpos + m.skin_boneadr[s], m.skin_bonenum[s]);
  append(*skin.bindquat, m.skin_bonebindquat + m.skin_boneadr[s], m.skin_bonenum[s]);
  for (int bone : run(m.skin_boneadr[s], m.skin_bonenum[s])) {
    const int first = m.skin_bonevertadr[bone], end = first + m.skin_bonevertnum[bone];
    skin.bodyname->emplace_back(m.names + m.name_bodyadr[m.skin_bonebodyid[bone]]);
    skin.vertid->emplace_back(m.skin_bonevertid + first, m.skin_bonevertid + end);
    skin.vertweight->emplace_back(m.skin_bonevertweight + first, m.skin_bonevertweight + end);
  }
}

// <general> has no inheritrange.
void resolveRange(const Model& m, Actuator& actuator) {
  const int a = actuator.id;
  if (actuator.dyntype == mjDYN_INTEGRATOR) {
    std::ranges::copy(m.actuator_actrange[a], actuator.actrange);
  } else if (m.actuator_ctrlnum[a] > 0) {
    std::ranges::copy(m.actuator_ctrlrange[m.actuator_ctrladr[a]], actuator.ctrlrange);
  }
  actuator.inheritrange = 0;
}

// What only the compiled model knows. Most specs need none of it.
void takeCompiledValues(Spec& spec) {
  ModelPtr model;
  const auto compiled = [&]() -> const Model& {
    if (!model) model = compile(spec, spec.files.get());
    return view(model.get());
  };
  for (Key& key : spec.all<Key>()) {
    if (!key.parts.empty()) compiled();  // which joins them
  }
  for (Skin& skin : spec.all<Skin>()) {
    if (!skin.prefix.empty() && !skin.file->empty()) inlineSkin(compiled(), skin);
  }
  for (Actuator& actuator : spec.all<Actuator>()) {
    if (actuator.inheritrange > 0) resolveRange(compiled(), actuator);
    // MuJoCo counts the states of a motor only under <dcmotor>.
    if (actuator.dyntype == mjDYN_DCMOTOR) actuator.actdim = activationCount(actuator);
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

void setInertia(mjsBody& body, double mass, const Pose& frame, const Vec3d& moments) {
  body.explicitinertial = true;
  body.mass = mass;
  frame.pos.store(body.ipos);
  frame.quat.store(body.iquat);
  moments.store(body.inertia);
  body.ialt.type = mjORIENTATION_QUAT;
  body.fullinertia[0] = NAN;
}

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

std::unique_ptr<Spec> flatten(const Spec& spec) {
  std::unique_ptr<Spec> flat = copySpec(spec);
  completeElements(*flat);
  takeCompiledValues(*flat);
  settleInertias(*flat);
  settleOtherOptions(*flat);
  convertAngles(*flat);
  for (Flex& flex : flat->all<Flex>()) {
    if (!flex.anchor) continue;
    dropAnchor(flex, *flex.vertbody, *flex.vert);
    dropAnchor(flex, *flex.nodebody, *flex.node);
    flex.anchor = nullptr;
  }
  nameFilesFromOneFolder(*flat);

  flat->compiler.degree = false;
  flat->compiler.autolimits = true;
  for (Element* element : flat->elements()) element->origin = flat.get();
  return flat;
}

}  // namespace supple
