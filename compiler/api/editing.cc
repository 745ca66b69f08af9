// The API's functions that add, find, move and delete the elements of a spec.
#include "compiler/edit/editing.h"

#include "compiler/api/reporting.h"
#include "compiler/build/compile.h"
#include "compiler/elements/tables.h"
#include "compiler/spec/copy.h"
#include "compiler/spec/references.h"
#include "engine/plugin/registry.h"
#include "generated/tools.h"

namespace supple::api {
namespace {

const ClassHandle* handleOf(const mjsDefault* def) { return static_cast<const ClassHandle*>(def); }

const WrapHandle& handleOf(const mjsWrap* wrap) {
  return *static_cast<const WrapHandle*>(given(wrap, "wrap")->element);
}

const PathObject& objectOf(const mjsWrap* wrap) { return handleOf(wrap).object(); }

Element* findBesideWrap(const mjsWrap* wrap, mjtObj type, const std::string& name) {
  return findElement(handleOf(wrap).tendon->owner->handle, type, name);
}

template <class N>
N* as(const mjsElement* element) {
  return element && element->elemtype == kObjectType<N> ? static_cast<N*>(&elementOf(element))
                                                        : nullptr;
}

template <class N, class Container>
N* addTo(Container* container, const mjsDefault* def = nullptr) {
  return as<N>(
      &addElement(elementOf(given(container, "parent")->element), kObjectType<N>, handleOf(def)));
}

// A C program may have written to any keyframe since its last call.
Spec& beforeEdit(Spec& spec) {
  spec.keys_are_split = false;
  return spec;
}

// With no element to come after, the first.
Element* following(const std::vector<Element*>& elements, const mjsElement* previous) {
  auto next = previous ? std::ranges::find(elements, previous) : elements.begin();
  if (previous && next != elements.end()) ++next;
  return next == elements.end() ? nullptr : *next;
}

}  // namespace

mjSpec* mj_makeSpec() { return makeSpec().release(); }

mjSpec* mj_copySpec(const mjSpec* s) { return copySpec(specOf(s)).release(); }

int mj_recompile(mjSpec* s, const mjVFS* vfs, mjModel* m, mjData* d) {
  const auto replace = [&] {
    const auto [model, data] = recompile(specOf(s), filesOf(vfs), *given(m, "model"), d);
    std::swap(*m, *model);
    if (d) std::swap(*d, *data);
    return 0;
  };
  return reportingIn(specOf(s), replace, -1);
}

int mjs_activatePlugin(mjSpec* s, const char* name) {
  const auto declare = [&] {
    if (slotOfPlugin(given(name, "name")) < 0) fail("no plugin named '{}' is registered", name);
    specOf(s).extensions.insert(name);
    return 0;
  };
  return reportingIn(specOf(s), declare, -1);
}

int mjs_setDeepCopy(mjSpec* s, int deepcopy) {
  specOf(s).attaches_copies = deepcopy;
  return 0;
}

int mjs_numWarnings(const mjSpec* spec) { return static_cast<int>(specOf(spec).warnings.size()); }

const char* mjs_getWarning(const mjSpec* spec, int index) {
  const auto& warnings = specOf(spec).warnings;
  return index >= 0 && index < std::ssize(warnings) ? warnings[index].c_str() : nullptr;
}

int mjs_isWarning(mjSpec* s) { return specOf(s).error.empty() && !specOf(s).warnings.empty(); }

mjsElement* mjs_attach(mjsElement* parent, const mjsElement* child, const char* prefix,
                       const char* suffix) {
  return reportingIn(beforeEdit(*elementOf(parent).owner), [&] {
    return attach(elementOf(parent), elementOf(child), prefix ? prefix : "", suffix ? suffix : "")
        .root;
  });
}

int mjs_delete(mjSpec* spec, mjsElement* element) {
  const auto remove = [&] {
    if (specOf(spec).departures) fail("the spec has been attached: delete from its parent");
    removeElement(specOf(spec), elementOf(element));
    removeDependents(specOf(spec));
    return 0;
  };
  return reportingIn(beforeEdit(specOf(spec)), remove, -1);
}

mjsFrame* mjs_bodyToFrame(mjsBody** body) {
  Body& node = nodeOf<Body>(*given(body, "body"));
  Frame* frame = reportingIn(beforeEdit(*node.owner), [&] { return &turnIntoFrame(node); });
  if (frame) *body = nullptr;
  return frame;
}

// NOLINTBEGIN(bugprone-macro-parentheses): these are definitions, not products
#define SUPPLE_IN_BODY(Name) \
  mjs##Name* mjs_add##Name(mjsBody* body, const mjsDefault* def) { return addTo<Name>(body, def); }
#define SUPPLE_WITH_CLASS(Name) \
  mjs##Name* mjs_add##Name(mjSpec* s, const mjsDefault* def) { return addTo<Name>(s, def); }
#define SUPPLE_PLAIN(Name) \
  mjs##Name* mjs_add##Name(mjSpec* s) { return addTo<Name>(s); }
#define SUPPLE_CAST(Name) \
  mjs##Name* mjs_as##Name(mjsElement* element) { return as<Name>(element); }
#define SUPPLE_CAST_AND_FILL(Name)                                                     \
  SUPPLE_CAST(Name)                                                                    \
  void mjs_default##Name(mjs##Name* target) {                                          \
    *given(target, "struct") = withoutPointers<mjs##Name>(initialValues<mjs##Name>()); \
  }
#define SUPPLE_KIND(Name, ADD) ADD(Name) SUPPLE_CAST_AND_FILL(Name)
// NOLINTEND(bugprone-macro-parentheses)

using HField = HeightField;

// clang-format off
SUPPLE_KIND(Body, SUPPLE_IN_BODY)
SUPPLE_KIND(Joint, SUPPLE_IN_BODY)
SUPPLE_KIND(Geom, SUPPLE_IN_BODY)
SUPPLE_KIND(Site, SUPPLE_IN_BODY)
SUPPLE_KIND(Camera, SUPPLE_IN_BODY)
SUPPLE_KIND(Light, SUPPLE_IN_BODY)
SUPPLE_KIND(Mesh, SUPPLE_WITH_CLASS)
SUPPLE_KIND(Material, SUPPLE_WITH_CLASS)
SUPPLE_KIND(Pair, SUPPLE_WITH_CLASS)
SUPPLE_KIND(Equality, SUPPLE_WITH_CLASS)
SUPPLE_KIND(Tendon, SUPPLE_WITH_CLASS)
SUPPLE_KIND(Actuator, SUPPLE_WITH_CLASS)
SUPPLE_KIND(HField, SUPPLE_PLAIN)
SUPPLE_KIND(Texture, SUPPLE_WITH_CLASS)
SUPPLE_KIND(Skin, SUPPLE_PLAIN)
SUPPLE_KIND(SpringBone, SUPPLE_PLAIN)
SUPPLE_KIND(Flex, SUPPLE_PLAIN)
SUPPLE_KIND(Sensor, SUPPLE_PLAIN)
SUPPLE_KIND(Numeric, SUPPLE_PLAIN)
SUPPLE_KIND(Text, SUPPLE_PLAIN)
SUPPLE_KIND(Tuple, SUPPLE_PLAIN)
SUPPLE_KIND(Key, SUPPLE_PLAIN)
SUPPLE_CAST_AND_FILL(Frame)
SUPPLE_PLAIN(Exclude)
SUPPLE_CAST(Exclude)
SUPPLE_PLAIN(Plugin)
SUPPLE_CAST(Plugin)
// clang-format on

const double* mjs_getTimer(mjSpec* s) {
  specOf(s).timers.resize(mjNCTIMER);
  return specOf(s).timers.data();
}

void mjs_defaultSpec(mjSpec* spec) {
  *given(spec, "struct") = withoutPointers<mjSpec>(*makeSpec());
}

void mjs_defaultPlugin(mjsPlugin* plugin) { *given(plugin, "struct") = {}; }

void mjs_defaultOrientation(mjsOrientation* orient) { *given(orient, "struct") = {}; }

mjsFlex* mjs_addFlexDefault(mjSpec* s, const mjsDefault* def) { return addTo<Flex>(s, def); }

mjsJoint* mjs_addFreeJoint(mjsBody* body) { return &addFreeJoint(nodeOf<Body>(body)); }

mjsFrame* mjs_addFrame(mjsBody* body, mjsFrame* parentframe) {
  if (!parentframe) return addTo<Frame>(body);
  if (nodeOf<Frame>(parentframe).parent != body) fail("the frame is in another body");
  return addTo<Frame>(parentframe);
}

mjsDefault* mjs_addDefault(mjSpec* s, const char* classname, const mjsDefault* parent) {
  return reportingIn(specOf(s), [&] {
    return &addClass(specOf(s), given(classname, "name"),
                     parent ? handleOf(parent)->name : kMainClass);
  });
}

mjsWrap* mjs_wrapSite(mjsTendon* tendon, const char* name) {
  return &extendPath(nodeOf<Tendon>(tendon), {mjWRAP_SITE, given(name, "name")});
}

mjsWrap* mjs_wrapGeom(mjsTendon* tendon, const char* name, const char* sidesite) {
  return &extendPath(nodeOf<Tendon>(tendon),
                     {mjWRAP_SPHERE, given(name, "name"), sidesite ? sidesite : ""});
}

mjsWrap* mjs_wrapJoint(mjsTendon* tendon, const char* name, double coef) {
  return &extendPath(nodeOf<Tendon>(tendon), {mjWRAP_JOINT, given(name, "name"), "", coef});
}

mjsWrap* mjs_wrapPulley(mjsTendon* tendon, double divisor) {
  return &extendPath(nodeOf<Tendon>(tendon), {mjWRAP_PULLEY, "", "", divisor});
}

int mjs_getWrapNum(const mjsTendon* tendonspec) {
  return static_cast<int>(nodeOf<Tendon>(tendonspec).path.size());
}

mjsWrap* mjs_getWrap(const mjsTendon* tendonspec, int i) {
  return &wrapAt(nodeOf<Tendon>(tendonspec), i);
}

mjsElement* mjs_getWrapTarget(const mjsWrap* wrap) {
  const PathObject& object = objectOf(wrap);
  return findBesideWrap(wrap, targetType(object), object.target);
}

mjsSite* mjs_getWrapSideSite(const mjsWrap* wrap) {
  return as<Site>(findBesideWrap(wrap, mjOBJ_SITE, objectOf(wrap).side_site));
}

double mjs_getWrapDivisor(const mjsWrap* wrap) { return objectOf(wrap).number; }

double mjs_getWrapCoef(const mjsWrap* wrap) { return objectOf(wrap).number; }

mjSpec* mjs_getSpec(const mjsElement* element) { return elementOf(element).owner; }

mjSpec* mjs_getOriginSpec(const mjsElement* element) { return &specOf(elementOf(element).origin); }

mjsCompiler* mjs_getCompiler(const mjsElement* element) {
  return &specOf(elementOf(element).origin).compiler;
}

mjSpec* mjs_findSpec(const mjSpec* spec, const char* name) {
  const auto found = specOf(spec).models.find(given(name, "name"));
  return found == specOf(spec).models.end() ? nullptr : found->second.get();
}

mjsElement* mjs_findElement(const mjSpec* s, mjtObj type, const char* name) {
  return findElement(specOf(s).handle, type, given(name, "name"));
}

mjsBody* mjs_findBody(const mjSpec* s, const char* name) {
  return as<Body>(api::mjs_findElement(s, mjOBJ_BODY, name));
}

mjsFrame* mjs_findFrame(const mjSpec* s, const char* name) {
  return as<Frame>(api::mjs_findElement(s, mjOBJ_FRAME, name));
}

mjsBody* mjs_findChild(const mjsBody* body, const char* name) {
  return as<Body>(findElement(nodeOf<Body>(body), mjOBJ_BODY, given(name, "name")));
}

mjsBody* mjs_getParent(const mjsElement* element) { return elementOf(element).parent; }

mjsFrame* mjs_getFrame(const mjsElement* element) { return elementOf(element).frame; }

int mjs_setFrame(mjsElement* dest, mjsFrame* frame) {
  const auto move = [&] {
    setFrame(elementOf(dest), static_cast<Frame*>(frame));
    return 0;
  };
  return reportingIn(*elementOf(dest).owner, move, -1);
}

mjsDefault* mjs_getDefault(const mjsElement* element) { return &classOf(elementOf(element)); }

void mjs_setDefault(mjsElement* element, const mjsDefault* def) {
  setClass(elementOf(element), handleOf(given(def, "class"))->name);
}

mjsDefault* mjs_findDefault(const mjSpec* s, const char* classname) {
  return findClass(specOf(s), given(classname, "name"));
}

mjsDefault* mjs_getSpecDefault(const mjSpec* s) { return findClass(specOf(s), kMainClass); }

int mjs_getId(const mjsElement* element) {
  return element ? std::max(elementOf(element).id, -1) : -1;
}

mjString* mjs_getName(mjsElement* element) { return &elementOf(element).name; }

int mjs_setName(mjsElement* element, const char* name) {
  const auto rename = [&] {
    setName(elementOf(element), given(name, "name"));
    return 0;
  };
  return reportingIn(*elementOf(element).owner, rename, -1);
}

mjsElement* mjs_firstChild(const mjsBody* body, mjtObj type, int recurse) {
  return following(elementsIn(nodeOf<Body>(body), type, recurse), nullptr);
}

mjsElement* mjs_nextChild(const mjsBody* body, const mjsElement* child, int recurse) {
  return following(elementsIn(nodeOf<Body>(body), elementOf(child).elemtype, recurse), child);
}

mjsElement* mjs_firstElement(const mjSpec* s, mjtObj type) {
  return following(elementsIn(specOf(s).handle, type), nullptr);
}

mjsElement* mjs_nextElement(const mjSpec* s, const mjsElement* element) {
  const Element& previous = elementOf(element);
  if (isInTree(previous.elemtype))
    return following(elementsIn(specOf(s).handle, previous.elemtype), element);
  const ElementList& list = specOf(s).listOf(previous.elemtype);
  if (previous.owner != s || previous.isDeleted() || list.empty()) return nullptr;
  const auto next = std::next(previous.slot);
  return next == list.end() ? nullptr : next->get();
}

void mjs_setUserValue(mjsElement* element, const char* key, const void* data) {
  api::mjs_setUserValueWithCleanup(element, key, data, nullptr);
}

void mjs_setUserValueWithCleanup(mjsElement* element, const char* key, const void* data,
                                 mjfCleanup cleanup) {
  elementOf(element).user_values[given(key, "key")].reset(
      data, cleanup ? cleanup : [](const void*) {});
}

const void* mjs_getUserValue(mjsElement* element, const char* key) {
  const auto& values = elementOf(element).user_values;
  const auto found = values.find(given(key, "key"));
  return found == values.end() ? nullptr : found->second.get();
}

void mjs_deleteUserValue(mjsElement* element, const char* key) {
  elementOf(element).user_values.erase(given(key, "key"));
}

}  // namespace supple::api
