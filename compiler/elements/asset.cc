// <mesh>, <hfield>, <skin>, <texture> and <material>.
#include "compiler/assets/builtin_mesh.h"
#include "compiler/elements/common.h"

namespace supple {
namespace {

constexpr Traits kFile{.own = true, .doc = "The file to read."};
constexpr Traits kMediaType{.own = true,
                            .doc = "The file's media type, if its extension does not tell."};

template <int kFace>
constexpr Attribute<mjsTexture> cubeFile(const char* name) {
  return {name,
          {.own = true, .doc = "The image of one face of a cube."},
          [](mjsTexture& texture, std::string_view text, const Traits&) {
            (*texture.cubefiles)[kFace] = text;
          },
          [](const mjsTexture& texture, const Traits&) {
            return Written(texture.cubefiles->at(kFace));
          }};
}

void readGridLayout(mjsTexture& texture, std::string_view text, const Traits& /*traits*/) {
  if (text.size() > sizeof texture.gridlayout ||
      text.find_first_not_of(".RLUDFB") != std::string_view::npos) {
    fail("it takes up to 12 of the characters .RLUDFB");
  }
  std::ranges::fill(texture.gridlayout, '\0');
  std::ranges::copy(text, texture.gridlayout);
}

Written writeGridLayout(const mjsTexture& texture, const Traits& /*traits*/) {
  return std::string(texture.gridlayout, std::ranges::find(texture.gridlayout, '\0'));
}

void readColorTexture(mjsMaterial& material, std::string_view text, const Traits& /*traits*/) {
  (*material.textures)[mjTEXROLE_RGB] = text;
}

void readParams(mjsMesh& mesh, std::string_view text, const Traits& /*traits*/) {
  static_cast<Mesh&>(mesh).params = readNumbers<double>(text);
}

void readBuiltin(mjsMesh& mesh, std::string_view text, const Traits& /*traits*/) {
  if (!mesh.file->empty() || !mesh.uservert->empty()) fail("it takes the place of file and vertex");
  auto& node = static_cast<Mesh&>(mesh);
  makeBuiltinMesh(mesh, node.builtin = text, node.params);
}

// The keyword `auto` comes next after MuJoCo's, and its value does not.
constexpr int kPlaceOfAuto = mjMESH_INERTIA_SHELL + 1;

void readInertia(mjsMesh& mesh, std::string_view text, const Traits& traits) {
  const int place = readKeyword(text, traits.keywords);
  mesh.inertia = place == kPlaceOfAuto ? mjMESH_INERTIA_AUTO : static_cast<mjtMeshInertia>(place);
}

Written writeInertia(const mjsMesh& mesh, const Traits& traits) {
  const int value = mesh.inertia;
  if (value == kPlaceOfAuto) fail("{} is none of its values", value);
  return writeKeyword(value == mjMESH_INERTIA_AUTO ? kPlaceOfAuto : value, traits.keywords);
}

constexpr auto kMesh = std::array{
    attribute<&mjsMesh::file>("file", kFile),
    attribute<&mjsMesh::content_type>("content_type", kMediaType),
    attribute<&mjsMesh::uservert>("vertex", {.own = true, .doc = "Vertices, in place of a file."}),
    attribute<&mjsMesh::usernormal>("normal", {.own = true, .doc = "Normals at the vertices."}),
    attribute<&mjsMesh::usertexcoord>("texcoord",
                                      {.own = true, .doc = "Texture coordinates of the vertices."}),
    attribute<&mjsMesh::userface>(
        "face", {.own = true, .doc = "Triangles. Without them, the convex hull is used."}),
    attribute<&mjsMesh::userfacetexcoord>(
        "facetexcoord",
        {.own = true, .doc = "For each corner of each triangle, which of `texcoord` it has."}),
    attribute<&mjsMesh::refpos>("refpos", {.own = true, .doc = "Subtracted from the vertices."}),
    attribute<&mjsMesh::refquat>(
        "refquat", {.initial = "1 0 0 0", .own = true, .doc = "Its inverse turns the vertices."}),
    attribute<&mjsMesh::scale, &mjModel::mesh_scale>(
        "scale", {.initial = "1 1 1", .doc = "Scale along each axis."}),
    Attribute<mjsMesh>{"inertia",
                       {.initial = "auto",
                        .keywords = "convex exact legacy shell auto",
                        .doc = "How mass is integrated. `auto` is `exact` for a closed mesh, and "
                               "else `legacy`, which overcounts hollows."},
                       readInertia,
                       writeInertia},
    attribute<&mjsMesh::convex>("convex", {.doc = "Collide as the convex hull. An extension."}),
    attribute<&mjsMesh::ros>("ros", {.doc = "Read the file as ROS does: COLLADA's up axis is "
                                            "ignored, and its colors win over a geom's `rgba`."}),
    attribute<&mjsMesh::smoothnormal>(
        "smoothnormal", {.own = true, .doc = "Smooth computed normals across sharp edges."}),
    attribute<&mjsMesh::maxhullvert>("maxhullvert",
                                     {.initial = "-1", .doc = "Most vertices of the hull, or -1."}),
    attribute<&mjsMesh::material>("material",
                                  {.own = true, .doc = "Material of the geoms that name none."}),
    // These come last, since a shape overrides the rows above.
    Attribute<mjsMesh>{
        "params", {.own = true, .doc = "The numbers that the builtin shape takes."}, readParams},
    Attribute<mjsMesh>{"builtin",
                       {.keywords = kBuiltinMeshes,
                        .own = true,
                        .doc = "A shape to generate, in place of a file."},
                       readBuiltin},
};

constexpr auto kHeightField = std::array{
    attribute<&mjsHField::file>("file", kFile),
    attribute<&mjsHField::content_type>("content_type", kMediaType),
    attribute<&mjsHField::size, &mjModel::hfield_size>(
        "size", {.required = true,
                 .bound = Bound::kPositive,
                 .doc = "Half widths, greatest height, and depth of the base."}),
    attribute<&mjsHField::nrow>(
        "nrow", {.bound = Bound::kNonNegative, .doc = "Samples along y, in place of a file."}),
    attribute<&mjsHField::ncol>("ncol", {.bound = Bound::kNonNegative, .doc = "Samples along x."}),
    attribute<&mjsHField::userdata>(
        "elevation",
        {.doc = "Heights, from the row of greatest y. They are scaled to run from 0 to 1."}),
};

constexpr auto kSkin = std::array{
    attribute<&mjsSkin::file>("file", kFile),
    attribute<&mjsSkin::vert>("vertex", {.doc = "Vertices in the bind pose, in place of a file."}),
    attribute<&mjsSkin::texcoord>("texcoord", {.doc = "Texture coordinates of the vertices."}),
    attribute<&mjsSkin::face>("face", {.doc = "Triangles."}),
    attribute<&mjsSkin::inflate, &mjModel::skin_inflate>("inflate",
                                                         {.doc = "Offset along the normals."}),
    attribute<&mjsSkin::material>("material", kMaterial),
    attribute<&mjsSkin::rgba, &mjModel::skin_rgba>("rgba", kColor),
    attribute<&mjsSkin::group, &mjModel::skin_group>("group", kGroup),
};

constexpr auto kTexture = std::array{
    attribute<&mjsTexture::type, &mjModel::tex_type>(
        "type", {.initial = "cube", .keywords = "2d cube skybox", .doc = "How it is wrapped."}),
    attribute<&mjsTexture::colorspace>(
        "colorspace",
        {.initial = "auto", .keywords = "auto linear sRGB", .doc = "Encoding of its colors."}),
    attribute<&mjsTexture::file>("file", kFile),
    attribute<&mjsTexture::content_type>("content_type", kMediaType),
    attribute<&mjsTexture::gridsize>("gridsize",
                                     {.initial = "1 1",
                                      .bound = Bound::kPositive,
                                      .doc = "Rows and columns of cube faces in the file."}),
    Attribute<mjsTexture>{"gridlayout",
                          {.doc = "Which face each cell of the grid is."},
                          readGridLayout,
                          writeGridLayout},
    cubeFile<0>("fileright"),
    cubeFile<1>("fileleft"),
    cubeFile<2>("fileup"),
    cubeFile<3>("filedown"),
    cubeFile<4>("filefront"),
    cubeFile<5>("fileback"),
    attribute<&mjsTexture::embed>("embed", {.initial = "auto",
                                            .keywords = kBooleansOrAuto,
                                            .doc = "Whether the model holds its pixels, or only "
                                                   "its path. `auto` follows `passthrough`."}),
    attribute<&mjsTexture::hflip>("hflip", {.doc = "Mirror the file left to right."}),
    attribute<&mjsTexture::vflip>("vflip", {.doc = "Mirror the file top to bottom."}),
    attribute<&mjsTexture::nchannel>(
        "nchannel", {.initial = "3", .bound = Bound::kPositive, .doc = "Channels to keep."}),
    attribute<&mjsTexture::builtin>("builtin",
                                    {.initial = "none",
                                     .keywords = "none gradient checker flat",
                                     .doc = "A pattern to generate, in place of a file."}),
    attribute<&mjsTexture::rgb1>("rgb1",
                                 {.initial = "0.8 0.8 0.8",
                                  .doc = "First color of the pattern, and that of missing faces."}),
    attribute<&mjsTexture::rgb2>("rgb2",
                                 {.initial = "0.5 0.5 0.5", .doc = "Second color of the pattern."}),
    attribute<&mjsTexture::mark>(
        "mark",
        {.initial = "none", .keywords = "none edge cross random", .doc = "Marks on the pattern."}),
    attribute<&mjsTexture::markrgb>("markrgb", {.doc = "Color of the marks."}),
    attribute<&mjsTexture::random>(
        "random", {.initial = "0.01", .doc = "Share of pixels with a random mark."}),
    attribute<&mjsTexture::width>("width", {.doc = "Columns of the pattern."}),
    attribute<&mjsTexture::height>("height", {.doc = "Rows of a 2d pattern."}),
};

constexpr auto kMaterialRows = std::array{
    Attribute<mjsMaterial>{"texture", {.doc = "Its color texture."}, readColorTexture},
    attribute<&mjsMaterial::texrepeat, &mjModel::mat_texrepeat>(
        "texrepeat", {.initial = "1 1", .doc = "Repeats of a 2d texture."}),
    attribute<&mjsMaterial::texuniform, &mjModel::mat_texuniform>(
        "texuniform", {.doc = "Count repeats per unit length, not per object."}),
    attribute<&mjsMaterial::rgba, &mjModel::mat_rgba>(
        "rgba", {.initial = "1 1 1 1", .doc = "Color and opacity."}),
    attribute<&mjsMaterial::emission, &mjModel::mat_emission>("emission", {.doc = "Glow."}),
    attribute<&mjsMaterial::specular, &mjModel::mat_specular>(
        "specular", {.initial = "0.5", .doc = "Strength of highlights."}),
    attribute<&mjsMaterial::shininess, &mjModel::mat_shininess>(
        "shininess", {.initial = "0.5", .doc = "Tightness of highlights."}),
    attribute<&mjsMaterial::reflectance, &mjModel::mat_reflectance>(
        "reflectance", {.doc = "Strength of mirroring."}),
    attribute<&mjsMaterial::metallic, &mjModel::mat_metallic>(
        "metallic", {.initial = "-1", .doc = "Metalness, or -1."}),
    attribute<&mjsMaterial::roughness, &mjModel::mat_roughness>(
        "roughness", {.initial = "-1", .doc = "Roughness, or -1."}),
};

}  // namespace

SUPPLE_DEFINE_TABLE(mjsMesh, kMesh)
SUPPLE_DEFINE_TABLE(mjsHField, kHeightField)
SUPPLE_DEFINE_TABLE(mjsSkin, kSkin)
SUPPLE_DEFINE_TABLE(mjsTexture, kTexture)
SUPPLE_DEFINE_TABLE(mjsMaterial, kMaterialRows)

}  // namespace supple
