#include "compiler/elements/outline.h"

#include "compiler/elements/dc_motor.h"
#include "compiler/elements/flex.h"

namespace supple {
namespace {

using Rows = std::vector<AttributeOutline>;
using Elements = std::vector<ElementOutline>;

template <class T>
std::vector<T> operator+(std::vector<T> first, const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

template <class S>
Rows rows(Table<S> table = attributesOf<S>()) {
  Rows outlines;
  for (const Attribute<S>& row : table) outlines.push_back({row.name, row.traits, row.syntax});
  return outlines;
}

template <class S>
Rows some(std::string_view names) {
  Rows chosen = rows<S>();
  std::erase_if(chosen,
                [&](auto& row) { return !std::ranges::count(splitWords(names), row.name); });
  return chosen;
}

// The attributes that the reader takes one by one, and not through a table.
AttributeOutline optional(const char* name, const char* doc, Syntax syntax = {}) {
  return {name, {.doc = doc}, syntax};
}
AttributeOutline required(const char* name, const char* doc, Syntax syntax = {}) {
  return {name, {.required = true, .doc = doc}, syntax};
}
AttributeOutline choice(const char* name, const char* keywords, const char* doc, bool needed) {
  return {name, {.keywords = keywords, .required = needed, .doc = doc}, {Syntax::kKeyword}};
}
constexpr Syntax reals(int count) { return {Syntax::kReal, count}; }
constexpr Syntax integers(int count) { return {Syntax::kInteger, count}; }

Rows childClass() { return {optional("childclass", "Default class of all that is inside.")}; }

template <class S>
ElementOutline element(const char* tag, const char* doc, const Rows& more = {},
                       Elements children = {}) {
  Rows identity{optional("name", "Unique among its kind.")};
  if (kHasDefaults<S>) identity.push_back(optional("class", "Its default class."));
  return {tag, doc, identity + rows<S>() + more, std::move(children)};
}

ElementOutline config() {
  return {"config",
          "A setting of a plugin.",
          {required("key", "Its name."), optional("value", "Its value.")}};
}

ElementOutline pluginLink() {
  return {"plugin",
          "A link to an instance of a plugin.",
          {optional("plugin", "The plugin, for an instance of its own."),
           optional("instance", "A named instance.")},
          {config()}};
}

ElementOutline layer() {
  return {"layer",
          "One of a material's textures.",
          {required("texture", "The texture."), choice("role", kTextureRoles, "Its use.", true)}};
}

void linkIfPlugin(ElementOutline& outline) {
  if (outline.tag != "plugin") return;
  outline.attributes = outline.attributes + pluginLink().attributes;
  outline.children = {config()};
}

template <class S>
Elements variants() {
  Elements all;
  for (const Variant<S>& variant : variantsOf<S>()) {
    const bool datasheet = std::string_view(variant.tag) == "dcmotor";
    all.push_back(
        element<S>(variant.tag, variant.doc,
                   rows(variant.attributes) + (datasheet ? rows(kDatasheetAttributes) : Rows())));
    linkIfPlugin(all.back());
  }
  return all;
}

Elements sensors() {
  Elements all;
  for (const SensorKind& kind : sensorKinds())
    linkIfPlugin(all.emplace_back(element<mjsSensor>(kind.tag, kind.doc, rows(kind.attributes))));
  return all;
}

Elements flexParts(const Rows& more_for_edges) {
  return {{"contact", "How it collides.", rows(kFlexContactAttributes)},
          {"edge", "Forces along its edges.", rows(kFlexEdgeAttributes) + more_for_edges},
          {"elasticity", "Its elastic material.", rows(kFlexElasticityAttributes)}};
}

ElementOutline defaults() {
  Elements all = Elements{{"joint", "", rows<mjsJoint>()},
                          {"geom", "", rows<mjsGeom>()},
                          {"site", "", rows<mjsSite>()},
                          {"camera", "", rows<mjsCamera>()},
                          {"light", "", rows<mjsLight>()},
                          {"flex", "", rows<mjsFlex>(), flexParts({})},
                          {"mesh", "", rows<mjsMesh>()},
                          {"texture", "", rows<mjsTexture>()},
                          {"material", "", rows<mjsMaterial>(), {layer()}},
                          {"pair", "", rows<mjsPair>()},
                          {"equality", "", rows<mjsEquality>()},
                          {"tendon", "", rows<mjsTendon>()}} +
                 variants<mjsActuator>();
  all.pop_back();  // a class cannot link to a plugin
  for (ElementOutline& outline : all) {
    outline.doc.clear();
    std::erase_if(outline.attributes, [](const AttributeOutline& row) {
      return row.traits.own || std::ranges::count(splitWords("name class"), row.name);
    });
  }
  all.push_back({"default", "", {required("class", "Its name.")}, {}, "default"});
  return {"default",
          "The values that elements start from. It takes the attributes of joint, geom, site, "
          "camera, light, flex, mesh, texture, material, pair, equality, tendon and the actuators, "
          "except those "
          "that name a file or a target. A class inside another starts from that one's.",
          {optional("class", "Its name. The outermost is `main`.")},
          all};
}

Elements settings() {
  Elements visual;
  mjVisual parts{};
  forEachVisualPart(parts, [&]<class S>(const char* tag, S&) {
    visual.push_back({tag, "", rows<S>()});
  });
  return {{"compiler",
           "How the file is compiled.",
           rows<mjsCompiler>() + rows(kSpecCompilerAttributes),
           {{"lengthrange", "The search for the length ranges of actuators.", rows<mjLROpt>()}}},
          {"option",
           "Options of the simulation.",
           rows<mjOption>(),
           {{"flag", "Parts of the simulation, on or off.", rows(kFlagAttributes)}}},
          {"size", "Sizes that the elements do not tell.", rows(kSizeAttributes)},
          {"statistic", "Scales of the model.", rows<mjStatistic>()},
          {"visual", "Options of the display.", {}, visual}};
}

ElementOutline composite() {
  const Rows joint{choice("kind", "main", "Which joints are meant.", true),
                   optional("solreffix", "Not used."), optional("solimpfix", "Not used.")};
  const Rows skin{optional("subgrid", "Points between the corners.", integers(1)),
                  choice("texcoord", kBooleans, "Give it texture coordinates.", false)};
  return {
      "composite",
      "A chain of bodies along a curve.",
      {choice("type", "cable", "Its kind.", true), optional("prefix", "Start of all its names."),
       optional("count", "Number of points.", integers(0)),
       optional("curve", "Up to three of `s`, `cos(s)`, `sin(s)` and `0`."),
       optional("size", "Length, radius and half turns of the curve.", reals(0)),
       optional("vertex", "Points, in place of a curve.", reals(0)),
       optional("offset", "Added to the points.", reals(3)),
       optional("quat", "Turns the curve.", reals(4)),
       choice("initial", "ball free none fixed", "Joint of the first body.", false)},
      {{"geom", "Each segment's geom.", some<mjsGeom>(kCableGeomAttributes)},
       {"site", "The sites at the ends.", some<mjsSite>(kCableSiteAttributes)},
       {"joint", "Each segment's joint.", joint + some<mjsJoint>(kCableJointAttributes)},
       {"skin", "A surface over box segments.", skin + some<mjsSkin>(kCableSkinAttributes)},
       pluginLink()}};
}

ElementOutline world() {
  const auto container = [](ElementOutline outline) {
    outline.children_like = "worldbody";
    return outline;
  };
  return {
      "worldbody",
      "The root of the tree of bodies.",
      {},
      {container(element<mjsBody>("body", "A rigid body.", childClass())),
       container(
           element<mjsFrame>("frame", "A pose and a scale for the elements inside.", childClass())),
       {"inertial", "The inertia of a body.", rows(kInertialAttributes)},
       element<mjsJoint>("joint", "A freedom of a body in its parent."),
       {"freejoint", "A free joint that ignores default classes.",
        Rows{optional("name", "Unique among joints.")} + rows(kFreeJointAttributes)},
       element<mjsGeom>("geom", "A shape that collides, is drawn and has mass.", {},
                        {pluginLink()}),
       element<mjsSite>("site", "A marked place."),
       element<mjsCamera>("camera", "A camera, which looks along its -z axis."),
       element<mjsLight>("light", "A light."),
       pluginLink(),
       composite(),
       element<mjsFlex>(
           "flexcomp", "Makes a flex and the bodies that carry it.", rows(kFlexcompAttributes),
           flexParts(rows(kFlexcompEdgeAttributes)) +
               Elements{{"pin", "Points that do not move.", rows(kPinAttributes)}, pluginLink()}),
       container({"replicate", "Repeats the elements inside, and all that refers to them.",
                  Rows{required("count", "Number of copies.", integers(1)),
                       optional("offset", "Step from each to the next.", reals(3)),
                       optional("euler", "Turn from each to the next.", reals(3)),
                       optional("sep", "Goes between a name and the number of its copy.")} +
                      childClass()}),
       {"attach",
        "Copies in a model, or a part of one.",
        {optional("model", "A model among the assets, or else this one."),
         optional("body", "The body to copy."), optional("frame", "The frame to copy."),
         required("prefix", "Start of the names of the copies.")}}}};
}

ElementOutline makeOutline() {
  const ElementOutline skin = element<mjsSkin>(
      "skin", "A drawn surface that follows bodies.", {},
      {{"bone",
        "A body that moves vertices.",
        {required("body", "The body."), required("bindpos", "Its bind position.", reals(3)),
         required("bindquat", "Its bind orientation.", reals(4)),
         required("vertid", "The vertices.", integers(0)),
         required("vertweight", "Their weights.", reals(0))}}});
  const Elements assets{
      element<mjsMesh>("mesh", "A triangle mesh.", {}, {pluginLink()}),
      element<mjsHField>("hfield", "A grid of heights."),
      element<mjsTexture>("texture", "An image."),
      element<mjsMaterial>("material", "The look of a surface.", {}, {layer()}),
      skin,
      {"model",
       "Another model, for attaching.",
       {optional("name", "In place of its own."), required("file", "The file to read."),
        optional("content_type", "Only `text/xml`.")}}};
  const Elements tendons{
      element<mjsTendon>("fixed", "A weighted sum of joint positions.", {},
                         {{"joint",
                           "A term of the sum.",
                           {required("joint", "A hinge or a slide."),
                            required("coef", "Its weight.", reals(1))}}}),
      element<mjsTendon>(
          "spatial", "The shortest path through sites and around geoms.", {},
          {{"site",
            "A point of the path.",
            {required("site", "The site."),
             optional("capstan", "Friction coefficient of the bend.", reals(1))}},
           {"geom",
            "An obstacle. Cylinders in a row are a chain of idlers.",
            {required("geom", "A sphere or a cylinder."),
             optional("sidesite", "A site on the side to pass."),
             optional("turns", "Makes it a spool, with about this many turns at qpos0.", reals(1)),
             optional("capstan", "Friction coefficient of the bend.", reals(1))}},
           {"pulley",
            "Starts a branch.",
            {required("divisor", "Divides the branch's length.", reals(1))}}})};
  const Elements custom{element<mjsNumeric>("numeric", "Numbers."),
                        element<mjsText>("text", "Text, in `data` or in a CDATA section."),
                        element<mjsTuple>("tuple", "A list of objects.", {},
                                          {{"element",
                                            "One of the objects.",
                                            {choice("objtype", kObjectTypes, "Its kind.", true),
                                             required("objname", "Its name."),
                                             optional("prm", "A number for it.", reals(1))}}})};
  const ElementOutline instance{
      "instance", "An instance to share.", {required("name", "Its name.")}, {config()}};
  const Elements sections{
      defaults(),
      {"extension",
       "The plugins in use.",
       {},
       {{"plugin", "Declares a plugin.", {required("plugin", "Its name.")}, {instance}}}},
      {"asset", "Data that elements share.", {}, assets},
      world(),
      {"contact",
       "Exceptions to the rules of collision.",
       {},
       {element<mjsPair>("pair", "Two geoms that collide with their own parameters."),
        element<mjsExclude>("exclude", "Two bodies that never collide.")}},
      {"deformable",
       "Things that bend.",
       {},
       {element<mjsFlex>("flex", "A mesh whose vertices move with bodies.",
                         rows(kFlexMeshAttributes), flexParts({})),
        skin,
        element<mjsSpringBone>(
            "springbone", "Bodies that trail and swing behind their parent.", {},
            {{"collider",
              "A geom that the nodes keep clear of.",
              {required("geom", "A sphere, a capsule or a plane."),
               choice("inside", kBooleans, "Keep them inside it instead.", false)}}})}},
      {"equality", "Constraints that always hold.", {}, variants<mjsEquality>()},
      {"tendon", "Lengths that can be limited, sprung and driven.", {}, tendons},
      {"actuator", "Sources of force.", {}, variants<mjsActuator>()},
      {"sensor", "Readings for mjData.sensordata.", {}, sensors()},
      {"custom", "The user's own data.", {}, custom},
      {"keyframe", "Stored states.", {}, {element<mjsKey>("key", "One state.")}}};
  return {"mujoco", "A model. Its sections may come in any order, and repeat.", rows<mjSpec>(),
          settings() + sections};
}

void describe(const ElementOutline& outline, size_t depth, bool html, bool pad, std::string& text) {
  std::string names;
  for (const AttributeOutline& row : outline.attributes) names.append(" ").append(row.name);
  if (html) {
    std::string spaces;
    for (size_t i = 0; pad && i < depth; i++) spaces += "&nbsp;&nbsp;&nbsp;&nbsp;";
    text += fmt::format("<tr><td style=\"padding-left:{}em\">{}{}</td><td>{}</td></tr>\n",
                        pad ? 0 : 2 * depth, spaces, outline.tag, names);
  } else {
    text += fmt::format("{:{}}{}:{}\n", "", 2 * depth, outline.tag, names);
  }
  for (const ElementOutline& child : outline.children) describe(child, depth + 1, html, pad, text);
}

}  // namespace

const ElementOutline& mjcfOutline() {
  static const ElementOutline outline = makeOutline();
  return outline;
}

std::string describeMjcf(bool html, bool pad) {
  std::string text;
  describe(mjcfOutline(), 0, html, pad, text);
  return html ? fmt::format("<table>\n{}</table>\n", text) : text;
}

}  // namespace supple
