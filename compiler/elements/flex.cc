#include "compiler/elements/flex.h"

#include "compiler/elements/common.h"

namespace supple {
namespace {

Written writeNames(const mjStringVec& names) {
  std::string text;
  for (const std::string& name : names) {
    if (splitWords(name).size() != 1) fail("the name '{}' cannot be in a list: rename it", name);
    text.append(text.empty() ? "" : " ").append(name);
  }
  return text;
}

template <auto kNames>
constexpr Attribute<mjsFlex> names(const char* name, const Traits& traits) {
  return {name, traits,
          [](mjsFlex& flex, std::string_view text, const Traits&) {
            const std::vector<std::string_view> words = splitWords(text);
            *(flex.*kNames) = mjStringVec(words.begin(), words.end());
          },
          [](const mjsFlex& flex, const Traits&) { return writeNames(*(flex.*kNames)); }};
}

// One name may have spaces in it.
constexpr Attribute<mjsFlex> materials() {
  auto row =
      names<&mjsFlex::material>("material", {.doc = "Its material, or one for each element."});
  row.write = [](const mjsFlex& flex, const Traits&) {
    return flex.material->size() == 1 ? flex.material->front() : writeNames(*flex.material);
  };
  return row;
}

constexpr auto kFlex = std::array{
    attribute<&mjsFlex::dim, &mjModel::flex_dim>(
        "dim", {.initial = "2", .own = true, .doc = "1: segments; 2: triangles; 3: tetrahedra."}),
    attribute<&mjsFlex::radius, &mjModel::flex_radius>(
        "radius", {.initial = "0.005",
                   .bound = Bound::kNonNegative,
                   .doc = "How far its surface lies from its elements."}),
    attribute<&mjsFlex::elem>("element", {.own = true, .doc = "The vertices of each element."}),
    attribute<&mjsFlex::texcoord>("texcoord", {.own = true, .doc = "Texture coordinates."}),
    attribute<&mjsFlex::cellcount, &mjModel::flex_cellnum>(
        "cellcount", {.initial = "1 1 1",
                      .own = true,
                      .bound = Bound::kPositive,
                      .doc = "Cells along each axis of an interpolated flex."}),
    attribute<&mjsFlex::flatskin, &mjModel::flex_flatskin>("flatskin",
                                                           {.doc = "Shade each face flat."}),
    materials(),
    attribute<&mjsFlex::rgba, &mjModel::flex_rgba>("rgba", kColor),
    attribute<&mjsFlex::group, &mjModel::flex_group>("group", kGroup),
};

constexpr auto kMesh = std::array{
    names<&mjsFlex::vertbody>(
        "body", {.required = true, .doc = "The body of each vertex, or one for all."}),
    attribute<&mjsFlex::vert>("vertex", {.doc = "The position of each vertex in its body."}),
    attribute<&mjsFlex::elemtexcoord>(
        "elemtexcoord", {.doc = "The texture coordinates of each element, by index."}),
    attribute<&mjsFlex::order>(
        "dof", {.keywords = "- trilinear quadratic", .doc = "How the vertices follow the nodes."}),
    names<&mjsFlex::nodebody>("node", {.doc = "The body of each node of an interpolated flex."}),
    attribute<&mjsFlex::node>("nodecoord", {.doc = "The position of each node in its body."}),
};

constexpr const char* kAsForGeom = "As for a geom.";

constexpr auto kContact = std::array{
    attribute<&mjsFlex::contype, &mjModel::flex_contype>("contype",
                                                         {.initial = "1", .doc = kAsForGeom}),
    attribute<&mjsFlex::conaffinity, &mjModel::flex_conaffinity>(
        "conaffinity", {.initial = "1", .doc = kAsForGeom}),
    attribute<&mjsFlex::condim, &mjModel::flex_condim>("condim",
                                                       {.initial = "3", .doc = kAsForGeom}),
    attribute<&mjsFlex::priority, &mjModel::flex_priority>("priority", {.doc = kAsForGeom}),
    attribute<&mjsFlex::friction, &mjModel::flex_friction>(
        "friction", {.initial = "1 0.005 0.0001", .partial = true, .doc = kAsForGeom}),
    attribute<&mjsFlex::solmix, &mjModel::flex_solmix>("solmix",
                                                       {.initial = "1", .doc = kAsForGeom}),
    attribute<&mjsFlex::solref, &mjModel::flex_solref>("solref", solref(kAsForGeom)),
    attribute<&mjsFlex::solimp, &mjModel::flex_solimp>("solimp", solimp(kAsForGeom)),
    attribute<&mjsFlex::margin, &mjModel::flex_margin>("margin", {.doc = kAsForGeom}),
    attribute<&mjsFlex::gap, &mjModel::flex_gap>(
        "gap", {.doc = "As for a geom. With `adhesion`, how far that reaches, or 0 for 6 mm."}),
    attribute<&mjsFlex::ipc, &mjModel::flex_ipc>(
        "ipc", {.doc = "Contact that never intersects. It needs the `discrete` integrator."}),
    attribute<&mjsFlex::adhesion, &mjModel::flex_adhesion>(
        "adhesion", {.bound = Bound::kNonNegative,
                     .doc = "With `ipc`, the greatest pull on what it has touched, in N/m²."}),
    attribute<&mjsFlex::adhesionside, &mjModel::flex_adhesionside>(
        "adhesionside",
        {.initial = "both", .keywords = "both pos neg", .doc = "The sides that `adhesion` is on."}),
    attribute<&mjsFlex::internal, &mjModel::flex_internal>(
        "internal", {.doc = "Add contacts that keep elements from turning inside out."}),
    attribute<&mjsFlex::selfcollide, &mjModel::flex_selfcollide>(
        "selfcollide", {.initial = "auto",
                        .keywords = "none narrow bvh sap auto",
                        .doc = "Any value but none lets it collide with itself."}),
    attribute<&mjsFlex::activelayers, &mjModel::flex_activelayers>(
        "activelayers", {.initial = "1", .doc = "How many layers of tetrahedra collide."}),
    attribute<&mjsFlex::passive, &mjModel::flex_passive>(
        "passive", {.keywords = kBooleans,
                    .doc = "Meet flexes and fixed geoms with stiff, frictionless springs."}),
};

constexpr auto kEdge = std::array{
    attribute<&mjsFlex::edgestiffness, &mjModel::flex_edgestiffness>(
        "stiffness", {.doc = "Spring constant of each edge, in one dimension only."}),
    attribute<&mjsFlex::edgedamping, &mjModel::flex_edgedamping>(
        "damping", {.doc = "Damping coefficient of each edge."}),
};

constexpr Attribute<mjsFlex> yieldStrains() {
  auto row = attribute<&mjsFlex::stressyield, &mjModel::flex_yield>(
      "yield", {.bound = Bound::kNonNegative,
                .doc = "Strains at which it yields in stretch and in bending; one may set both."});
  row.read = [](mjsFlex& flex, std::string_view text, const Traits& traits) {
    const std::vector<double> strains = readNumbers<double>(text);
    checkBound<double>(strains, traits.bound);
    if (strains.empty() || strains.size() > 2) fail("it needs one or two numbers");
    flex.stressyield[0] = strains[0];
    flex.stressyield[1] = strains.size() == 1 && flex.dim == 3 ? 0 : strains.back();
  };
  return row;
}

constexpr auto kElasticity = std::array{
    attribute<&mjsFlex::young>("young", {.bound = Bound::kNonNegative, .doc = "Young's modulus."}),
    attribute<&mjsFlex::poisson>("poisson", {.doc = "Poisson's ratio, from 0 to below 0.5."}),
    attribute<&mjsFlex::damping, &mjModel::flex_damping>(
        "damping", {.doc = "Rayleigh damping: this time, multiplied by the stiffness."}),
    attribute<&mjsFlex::thickness>("thickness", {.initial = "-1", .doc = "Thickness of a sheet."}),
    attribute<&mjsFlex::elastic2d>(
        "elastic2d", {.keywords = kSheetElasticities, .doc = "What a sheet resists."}),
    attribute<&mjsFlex::shear>(
        "shear", {.bound = Bound::kNonNegative,
                  .doc = "Modulus of a rod's twist or a weave's shear; 0 for an isotropic one."}),
    yieldStrains(),
    attribute<&mjsFlex::section>(
        "section",
        {.initial = "circle", .keywords = "circle box", .doc = "Cross-section of a rod."}),
    attribute<&mjsFlex::sectionsize>(
        "sectionsize",
        {.partial = true, .bound = Bound::kNonNegative, .doc = "Half sizes of that box."}),
};

// Each use of the attribute adds to the list.
template <auto kList>
constexpr Attribute<FlexRecipe> numbers(const char* name, const char* doc) {
  return {name, {.doc = doc}, [](FlexRecipe& recipe, std::string_view text, const Traits&) {
            auto& list = recipe.*kList;
            using Number = typename std::remove_reference_t<decltype(list)>::value_type;
            for (Number number : readNumbers<Number>(text)) list.push_back(number);
          }};
}

constexpr auto kFlexcomp = join(
    kPose<FlexRecipe>,
    std::array{
        attribute<&FlexRecipe::type>(
            "type", {.initial = "grid",
                     .keywords = "grid box cylinder ellipsoid square disc circle mesh gmsh direct",
                     .doc = "Where the points and elements come from."}),
        attribute<&FlexRecipe::freedom>("dof", {.initial = "full",
                                                .keywords = "full radial trilinear quadratic 2d",
                                                .doc = "How the points may move."}),
        attribute<&FlexRecipe::count>(
            "count",
            {.initial = "10 10 10", .bound = Bound::kPositive, .doc = "Points along each axis."}),
        attribute<&FlexRecipe::spacing>(
            "spacing", {.initial = "0.02 0.02 0.02", .doc = "Their distance along each axis."}),
        numbers<&FlexRecipe::points>("point", "The points of a direct flexcomp."),
        Attribute<FlexRecipe>{
            "file",
            {.doc = "The file of a mesh or gmsh flexcomp."},
            [](FlexRecipe& recipe, std::string_view text, const Traits&) { recipe.file = text; }},
        Attribute<FlexRecipe>{
            "mesh",
            {.doc = "A mesh among the assets, in place of `file`."},
            [](FlexRecipe& recipe, std::string_view text, const Traits&) { recipe.mesh = text; }},
        attribute<&FlexRecipe::scale>("scale", {.initial = "1 1 1",
                                                .bound = Bound::kPositive,
                                                .doc = "Scale of points that are given or read."}),
        attribute<&FlexRecipe::origin>(
            "origin", {.doc = "The point to which a mesh's triangles are joined in 3D."}),
        attribute<&FlexRecipe::mass>(
            "mass",
            {.initial = "1", .bound = Bound::kPositive, .doc = "Mass shared among the points."}),
        attribute<&FlexRecipe::inertiabox>(
            "inertiabox", {.initial = "0.005",
                           .bound = Bound::kPositive,
                           .doc = "Half size of the cube whose inertia each point has."}),
        attribute<&FlexRecipe::rigid>("rigid", {.doc = "Pin every point."}),
    });

constexpr auto kFlexcompEdge = std::array{
    attribute<&FlexRecipe::equality>(
        "equality",
        {.keywords = kFlexEqualities,
         .doc = "Hold the lengths of edges, the strain at vertices, or that of cells."}),
    attribute<&FlexRecipe::solref>("solref", solref("Time constant and damping ratio.")),
    attribute<&FlexRecipe::solimp>("solimp", solimp("Impedance curve.")),
};

constexpr auto kPin = std::array{
    numbers<&FlexRecipe::pin_ids>("id", "Points to fix to the parent body."),
    numbers<&FlexRecipe::pin_ranges>("range", "First and last of runs of such points."),
    numbers<&FlexRecipe::pin_grid>("grid", "Such points, by their places in the grid."),
    numbers<&FlexRecipe::pin_grid_ranges>("gridrange", "Lowest and highest corners of blocks."),
};

}  // namespace

SUPPLE_DEFINE_TABLE(mjsFlex, kFlex)

const Table<mjsFlex> kFlexMeshAttributes = kMesh, kFlexContactAttributes = kContact,
                     kFlexEdgeAttributes = kEdge, kFlexElasticityAttributes = kElasticity;
const Table<FlexRecipe> kFlexcompAttributes = kFlexcomp, kFlexcompEdgeAttributes = kFlexcompEdge,
                        kPinAttributes = kPin;

FlexRecipe::FlexRecipe() {
  setInitialValues(kFlexcompAttributes, *this);
  setInitialValues(kFlexcompEdgeAttributes, *this);
}

}  // namespace supple
