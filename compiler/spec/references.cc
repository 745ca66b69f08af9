#include "compiler/spec/references.h"

namespace supple {
namespace {

struct Referrer {
  [[gnu::noinline]] void operator()(int type, std::string* name,
                                    std::string* another = nullptr) const {
    if (!name->empty()) visit(namespaceOf(type), *name);
    if (another && !another->empty()) visit(namespaceOf(type), *another);
  }

  const ReferenceVisitor& visit;
};

// `node` is an element or the values of a default class.
template <mjtObj kType, class N>
void visitReferences(N& node, const ReferenceVisitor& visit) {
  const Referrer refer{visit};
  if constexpr (requires { node.material->c_str(); }) refer(mjOBJ_MATERIAL, node.material);
  if constexpr (requires { node.targetbody; }) refer(mjOBJ_BODY, node.targetbody);
  if constexpr (kType == mjOBJ_GEOM) {
    refer(mjOBJ_MESH, node.meshname);
    refer(mjOBJ_HFIELD, node.hfieldname);
  } else if constexpr (kType == mjOBJ_SITE) {
    refer(mjOBJ_MESH, node.meshname);
  } else if constexpr (kType == mjOBJ_LIGHT) {
    refer(mjOBJ_TEXTURE, node.texture);
  } else if constexpr (kType == mjOBJ_MATERIAL) {
    for (std::string& texture : *node.textures) refer(mjOBJ_TEXTURE, &texture);
  } else if constexpr (kType == mjOBJ_FLEX) {
    for (std::string& material : *node.material) refer(mjOBJ_MATERIAL, &material);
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

}  // namespace

void forEachReference(Element& element, const ReferenceVisitor& visit) {
  withType(element, [&]<class N>(N& node) { visitReferences<kObjectType<N>>(node, visit); });
}

void forEachReference(DefaultClass& values, const ReferenceVisitor& visit) {
  forEachKind([&]<class N>() {
    using S = typename N::Struct;
    if constexpr (std::is_same_v<N, Tendon>) {
      Referrer{visit}(mjOBJ_MATERIAL, std::get<Owned<S>>(values).material);  // it has no path
    } else if constexpr (kHasDefaults<S>) {
      visitReferences<kObjectType<N>>(std::get<Owned<S>>(values), visit);
    }
  });
}

mjsPlugin* pluginLinkOf(Element& element) {
  mjsPlugin* link = nullptr;
  withType(element, [&]<class N>(N& node) {
    if constexpr (kLinksToPlugin<N>) link = &node.plugin;
  });
  return link;
}

mjString* fileOf(Element& element) {
  mjString* file = nullptr;
  withType(element, [&](auto& node) {
    if constexpr (requires { node.file; }) file = node.file;
  });
  return file;
}

std::string& classNameOf(Element& element) {
  if (Body* body = ifKind<Body>(&element)) return *body->childclass;
  if (Frame* frame = ifKind<Frame>(&element)) return *frame->childclass;
  return element.class_name;
}

}  // namespace supple
