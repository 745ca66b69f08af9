#include "compiler/spec/spec.h"

#include <mutex>
#include <unordered_map>

#include "compiler/assets/files.h"

namespace supple {

// The lock is for threads that search one spec, which to them is only reading.
struct Spec::NameIndex {
  std::mutex lock;
  std::map<mjtObj, std::unordered_map<std::string, Element*>> by_type;
};

SpecContents::SpecContents(const Owned<mjSpec>& settings) : Owned<mjSpec>(settings) {}
SpecContents::SpecContents(const SpecContents&) = default;
SpecContents::~SpecContents() = default;

Spec::Spec() : Spec(SpecContents(Owned<mjSpec>())) {}

Spec::Spec(const SpecContents& contents)
    : SpecContents(contents), name_index_(std::make_unique<NameIndex>()) {
  element = &handle;
  handle.elemtype = mjOBJ_MODEL;
  handle.origin = handle.owner = this;
}

Spec::~Spec() = default;

const ElementList& Spec::listOf(mjtObj type) const {
  static const ElementList none;
  const int index = kindIndex(type);
  return index < 0 ? none : lists_[index];
}

std::vector<Element*> Spec::elements() const {
  std::vector<Element*> found;
  found.reserve(elementCount());
  for (const ElementList& list : lists_) {
    for (const auto& entry : list) found.push_back(entry.get());
  }
  return found;
}

int64_t Spec::elementCount() const {
  int64_t count = 0;
  for (const ElementList& list : lists_) count += std::ssize(list);
  return count;
}

Body& Spec::world() { return *all<Body>().begin(); }

void Spec::adopt(Element* added, Body* parent, Frame* frame) {
  ElementList& list = lists_[kindIndex(added->elemtype)];
  added->slot = list.insert(list.end(), std::unique_ptr<Element>(added));
  added->owner = this;
  added->parent = parent;
  added->frame = frame;
  if (!added->origin) added->origin = this;
  if (parent) parent->children.push_back(added);
}

Element& Spec::addCopy(const Element& original, Body* parent, Frame* frame) {
  Element* copy = nullptr;
  forEachKind([&]<class N>() {
    if (original.elemtype != kObjectType<N>) return;
    N* node = new N(static_cast<const N&>(original));
    node->element = copy = node;
  });
  if (Body* body = ifKind<Body>(copy)) body->children.clear();
  adopt(copy, parent, frame);
  return *copy;
}

void Spec::take(Element& moved) {
  const int index = kindIndex(moved.elemtype);
  lists_[index].splice(lists_[index].end(), moved.owner->lists_[index], moved.slot);
  moved.owner->forgetNames();
  moved.owner = this;
}

void Spec::discard(Element& deleted) {
  discarded_.splice(discarded_.end(), lists_[kindIndex(deleted.elemtype)], deleted.slot);
  deleted.id = kDeletedId;
}

void Spec::destroy(Element& temporary) {
  forgetNames();
  lists_[kindIndex(temporary.elemtype)].erase(temporary.slot);
}

Element* Spec::findIndexed(mjtObj type, const std::string& name) {
  const std::scoped_lock hold(name_index_->lock);
  const auto [entry, is_new] = name_index_->by_type.try_emplace(type);
  auto& names = entry->second;
  const auto enter = [&](Element& named) {
    if (named.elemtype == type && !named.name.empty()) names.emplace(named.name, &named);
  };
  if (is_new && isInTree(type)) {
    walkTree(world(), enter);
  } else if (is_new) {
    for (const auto& named : listOf(type)) enter(*named);
  }
  const auto found = names.find(name);
  if (found == names.end()) return nullptr;
  if (!found->second->isDeleted() && found->second->name == name) return found->second;
  names.erase(found);
  return nullptr;
}

void Spec::indexName(Element& named) {
  const auto names = name_index_->by_type.find(named.elemtype);
  if (names == name_index_->by_type.end() || named.name.empty()) return;
  if (!findIndexed(named.elemtype, named.name)) names->second[named.name] = &named;
}

void Spec::forgetNames() { name_index_->by_type.clear(); }

void keepFiles(Spec& spec, const MemoryFiles* files) {
  if (!files || files == spec.files.get()) return;
  // Copies of a spec share its files until one of them gets more.
  if (spec.files.use_count() != 1) {
    spec.files =
        spec.files ? std::make_shared<MemoryFiles>(*spec.files) : std::make_shared<MemoryFiles>();
  }
  spec.files->addAll(*files);
}

}  // namespace supple
