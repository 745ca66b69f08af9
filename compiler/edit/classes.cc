// Default classes, as a program sees them.
#include "compiler/edit/editing.h"
#include "compiler/spec/references.h"

namespace supple {

ClassHandle* findClass(Spec& spec, const std::string& name) {
  const auto found = spec.classes.find(name);
  if (found == spec.classes.end()) return nullptr;
  std::shared_ptr<Element>& kept = spec.class_handles[name];
  if (kept) return static_cast<ClassHandle*>(kept.get());

  const auto handle = std::make_shared<ClassHandle>();
  handle->element = (kept = handle).get();
  handle->elemtype = mjOBJ_DEFAULT;
  handle->name = name;
  handle->origin = handle->owner = &spec;
  const auto point = [&]<class... S>(S*&... members) {
    ((members = &std::get<Owned<S>>(found->second)), ...);
  };
  point(handle->joint, handle->geom, handle->site, handle->camera, handle->light, handle->flex,
        handle->mesh, handle->texture, handle->material, handle->pair, handle->equality,
        handle->tendon, handle->actuator);
  return handle.get();
}

ClassHandle& addClass(Spec& spec, const std::string& name, const std::string& parent) {
  if (name.empty()) fail("a default class needs a name");
  if (!spec.classes.contains(parent)) fail("there is no default class named '{}'", parent);
  if (!spec.classes.emplace(name, spec.classes.at(parent)).second)
    fail("there is already a default class named '{}'", name);
  spec.class_parents[name] = parent;
  return *findClass(spec, name);
}

ClassHandle& classOf(const Element& element) {
  ClassHandle* own = findClass(*element.owner, classNameOf(const_cast<Element&>(element)));
  return own ? *own : *findClass(*element.owner, kMainClass);
}

void setClass(Element& element, const std::string& name) { classNameOf(element) = name; }

void removeClass(Spec& spec, const std::string& name) {
  if (name == kMainClass) fail("the main default class cannot be deleted");
  // Its values stay for the handles to them. It is no longer saved, since it has no parent.
  spec.class_parents.erase(name);
  std::vector<std::string> inner;
  for (const auto& [child, parent] : spec.class_parents) {
    if (parent == name) inner.push_back(child);
  }
  for (const std::string& child : inner) removeClass(spec, child);
  for (Element* element : spec.elements()) {
    if (classNameOf(*element) == name) classNameOf(*element).clear();
  }
  auto entry = spec.classes.extract(name);
  entry.key() = fmt::format("\n{}", spec.classes.size());
  spec.classes.insert(std::move(entry));
  auto handle = spec.class_handles.extract(name);
  if (!handle) return;
  handle.mapped()->id = kDeletedId;
  handle.key() = fmt::format("\n{}", spec.class_handles.size());
  spec.class_handles.insert(std::move(handle));
}

}  // namespace supple
