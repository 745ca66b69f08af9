#include "compiler/spec/copy.h"

#include <algorithm>
#include <unordered_map>

#include "compiler/assets/files.h"

namespace supple {

void keepFiles(Spec& spec, const MemoryFiles* files) {
  if (!files || files == spec.files.get()) return;
  auto all =
      spec.files ? std::make_shared<MemoryFiles>(*spec.files) : std::make_shared<MemoryFiles>();
  all->addAll(*files);
  spec.files = all;
}

std::unique_ptr<Spec> copySpec(const Spec& source) {
  auto spec = std::make_unique<Spec>(static_cast<const SpecContents&>(source));
  std::unordered_map<const mjsElement*, Element*> copies;
  forEachKind([&]<class N>() {
    auto copy = spec->all<N>().begin();
    for (const N& node : source.all<N>()) copies[&node] = &*copy++;
  });
  const auto redirect = [&]<class N>(N*& pointer) { pointer = static_cast<N*>(copies[pointer]); };

  forEachKind([&]<class N>() {
    for (N& node : spec->all<N>()) {
      node.element = &node;
      node.owner = spec.get();
      if (node.origin == &source) node.origin = spec.get();
      redirect(node.parent);
      redirect(node.frame);
      if constexpr (kLinksToPlugin<N>) redirect(node.plugin.element);
    }
  });
  for (Body& body : spec->all<Body>()) std::ranges::for_each(body.children, redirect);
  for (Flex& flex : spec->all<Flex>()) redirect(flex.anchor);
  for (Key& key : spec->all<Key>()) {
    for (KeyPart& part : key.parts) redirect(part.owner);
    std::erase_if(key.parts, [](const KeyPart& part) { return !part.owner; });
  }
  return spec;
}

}  // namespace supple
