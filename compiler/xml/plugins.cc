// <extension>, and the links from elements to the instances of plugins.
#include "compiler/xml/reader.h"
#include "engine/plugin/registry.h"

namespace supple {

Plugin& Reader::readInstance(const XmlNode& node, const std::string& plugin) {
  auto& instance = spec_->add<Plugin>(Owned<mjsPlugin>());
  *instance.plugin_name = plugin;
  instance.source = node.source;
  forEachPart(node, "config", [&](AttributeReader& attributes) {
    const std::string key = attributes.takeText("key", true);
    const std::string value = attributes.takeText("value"), plain = withPlainSigns(value);
    const bool numeric = plain.find_first_not_of("0123456789.eE+- ") == std::string::npos;
    if (!instance.config.emplace(key, numeric ? plain : value).second) {
      fail("the key '{}' is already set", key);
    }
  });
  return instance;
}

void Reader::readExtension(const XmlNode& node) {
  AttributeReader attributes(node);
  const std::string plugin = attributes.takeText("plugin", true);
  attributes.finish();
  if (slotOfPlugin(plugin) < 0) {
    std::vector<std::string_view> known(pluginCount());
    for (int slot = 0; auto& name : known) name = pluginAtSlot(slot++)->name;
    fail("no plugin named '{}' is registered{}", plugin, suggestion(plugin, known));
  }
  spec_->extensions.insert(plugin);
  forEachChild(node, [&](const XmlNode& child) {
    if (child.tag() != "instance") rejectElement(child, node);
    AttributeReader own(child);
    const std::string name = own.takeText("name", true);
    own.finish();
    if (name.empty()) fail("it needs a name");
    readInstance(child, plugin).name = name;
  });
}

void Reader::readPluginLink(const XmlNode& node, AttributeReader& attributes, mjsPlugin& link) {
  if (std::exchange(link.active, true)) fail("an element has only one plugin");
  *link.plugin_name = attributes.takeText("plugin");
  *link.name = attributes.takeText("instance");
  if (!link.name->empty()) {
    if (!node.children.empty()) fail("a named instance takes its <config> in <extension>");
    return;
  }
  if (link.plugin_name->empty()) fail("it needs a plugin or an instance");
  if (!spec_->extensions.contains(*link.plugin_name)) {
    fail("the plugin '{}' is not declared in <extension>", *link.plugin_name);
  }
  link.element = &readInstance(node, *link.plugin_name);
}

void Reader::readPluginLink(const XmlNode& node, mjsPlugin& link) {
  AttributeReader attributes(node);
  readPluginLink(node, attributes, link);
  attributes.finish();
}

void Reader::readPluginChild(const XmlNode& node, mjsPlugin& link) {
  forEachChild(node, [&](const XmlNode& child) {
    if (child.tag() != "plugin") rejectElement(child, node);
    readPluginLink(child, link);
  });
}

}  // namespace supple
