#include "compiler/assets/imported.h"

#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <algorithm>
#include <assimp/IOSystem.hpp>
#include <assimp/Importer.hpp>
#include <list>

#include "compiler/assets/import_checks.h"
#include "compiler/assets/triangulation.h"
#include "compiler/schema/limits.h"
#include "engine/base/range.h"

namespace supple {
namespace {

// Lets Assimp read the file, and its companions from wherever the model's files come.
class Files : public Assimp::IOSystem {
 public:
  Files(const File& file, std::string name, std::string contents, MeshReading& reading)
      : beside_(file.path),
        name_(std::move(name)),
        contents_(std::move(contents)),
        reading_(reading) {}

  bool Exists(const char* /*name*/) const override { return true; }
  char getOsSeparator() const override { return '/'; }
  void Close(Assimp::IOStream* stream) override { delete stream; }

  Assimp::IOStream* Open(const char* name, const char* /*mode*/) override {
    if (name == name_) return streamOf(contents_);
    std::optional<File> found = reading_.findCompanion(beside_, name);
    return found ? streamOf(opened_.emplace_back(std::move(found->contents))) : nullptr;
  }

 private:
  static Assimp::IOStream* streamOf(const std::string& bytes) {
    return new Assimp::MemoryIOStream(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  }

  const std::filesystem::path beside_;
  const std::string name_, contents_;
  MeshReading& reading_;
  std::list<std::string> opened_;
};

Vec3d vectorOf(const aiVector3D& v) { return {v.x, v.y, v.z}; }

struct Placement {
  Placement then(const aiMatrix4x4& inner) const {
    const Mat3d own{{{inner.a1, inner.a2, inner.a3},
                     {inner.b1, inner.b2, inner.b3},
                     {inner.c1, inner.c2, inner.c3}}};
    return {map * own, map * Vec3d{inner.a4, inner.b4, inner.c4} + shift};
  }

  Mat3d map;
  Vec3d shift;
};

class SceneFlattener {
 public:
  SceneFlattener(const aiScene& scene, const File& file, const std::string& format,
                 MeshReading& reading)
      : scene_(scene), file_(file), format_(format), reading_(reading) {
    const std::span parts(scene.mMeshes, scene.mNumMeshes);
    const auto isPoints = [](const aiMesh* part) {
      return part->mPrimitiveTypes < aiPrimitiveType_TRIANGLE;
    };
    has_normals_ =
        std::ranges::all_of(parts, [&](auto* p) { return isPoints(p) || p->HasNormals(); });
    has_texcoords_ = std::ranges::any_of(parts, [](auto* p) { return p->HasTextureCoords(0); });
    is_cloud_ = std::ranges::all_of(parts, isPoints);
  }

  MeshData flatten(const Mat3d& to_z_up) {
    std::vector<std::pair<const aiNode*, Placement>> pending{{scene_.mRootNode, {to_z_up, {}}}};
    while (!pending.empty()) {
      const auto [node, outer] = pending.back();
      pending.pop_back();
      const Placement placement = outer.then(node->mTransformation);
      for (unsigned id : std::span(node->mMeshes, node->mNumMeshes))
        addPart(*scene_.mMeshes[id], placement);
      for (int child : downFrom(node->mNumChildren))
        pending.emplace_back(node->mChildren[child], placement);
    }
    if (mesh_.vertices.empty()) fail("it has no shapes");
    if (!is_painted_) mesh_.paint = {};
    return std::move(mesh_);
  }

 private:
  struct Material {
    std::optional<Vec3d> color;
    int image = -1;
  };

  bool isGltf() const { return format_ == ".gltf" || format_ == ".glb"; }

  int addImage(const char* name) {
    const aiTexture* embedded = scene_.GetEmbeddedTexture(name);
    if (!embedded) return reading_.addImage(file_.path, name, mesh_.paint);
    if (embedded->mHeight != 0) return -1;  // these formats hold whole files, and never bare pixels
    const File image{"an image in it",
                     {reinterpret_cast<const char*>(embedded->pcData), embedded->mWidth}};
    return reading_.addImage(file_.path, image, mesh_.paint);
  }

  // Assimp makes up a material for what has none.
  const Material& materialOf(unsigned id) {
    const auto [entry, is_new] = materials_.try_emplace(id);
    Material& material = entry->second;
    if (!is_new || id >= scene_.mNumMaterials) return material;
    const aiMaterial& given = *scene_.mMaterials[id];
    if (aiString name; given.GetTexture(aiTextureType_DIFFUSE, 0, &name) == aiReturn_SUCCESS) {
      const auto [image, is_unread] = images_.try_emplace(name.C_Str());
      if (is_unread) image->second = addImage(name.C_Str());
      material.image = image->second;
    }
    const bool is_made_up = format_ == ".ply" || (isGltf() && id + 1 == scene_.mNumMaterials) ||
                            given.GetName() == aiString(AI_DEFAULT_MATERIAL_NAME);
    aiColor4D color;
    // Only in glTF does a color tint the texture.
    if (!is_made_up && (isGltf() || material.image < 0) &&
        given.Get(AI_MATKEY_COLOR_DIFFUSE, color) == aiReturn_SUCCESS)
      material.color = Vec3d{color.r, color.g, color.b};
    return material;
  }

  Paint::Color colorAt(const aiMesh& part, const Material& material, unsigned vertex) const {
    if (!material.color && material.image < 0 && !part.HasVertexColors(0)) return Paint::kNone;
    Vec3d rgb = material.color.value_or(Vec3d{1, 1, 1});
    if (part.HasVertexColors(0)) {
      const aiColor4D& own = part.mColors[0][vertex];
      rgb = scale(isGltf() ? rgb : Vec3d{1, 1, 1}, Vec3d{own.r, own.g, own.b});
    }
    constexpr double kGamma = 2.2;  // glTF's colors are linear, and a display's are not
    for (int i : upTo(3)) rgb[i] = isGltf() ? std::pow(rgb[i], 1 / kGamma) : rgb[i];
    return Paint::colorOf(rgb);
  }

  // Gives the id of each vertex in the mesh.
  std::vector<int> addVertices(const aiMesh& part, const Placement& placement) {
    const Mat3d& map = placement.map;
    const Mat3d of_normals{{cross(map[1], map[2]), cross(map[2], map[0]), cross(map[0], map[1])}};
    const double side = dot(map[0], of_normals[0]) < 0 ? -1 : 1;
    std::vector<int> ids;
    for (int v : upTo(part.mNumVertices)) {
      ids.push_back(merger_.idOf(map * vectorOf(part.mVertices[v]) + placement.shift));
      if (is_cloud_) continue;
      if (has_normals_) {
        const Vec3d normal = of_normals * vectorOf(part.mNormals[v]) * side;
        mesh_.normals.push_back(isZero(normal) ? normal : normal / norm(normal));
      }
      if (has_texcoords_) {
        const aiVector3D uv = part.HasTextureCoords(0) ? part.mTextureCoords[0][v] : aiVector3D();
        mesh_.texcoords.insert(mesh_.texcoords.end(), {uv.x, 1 - uv.y});
      }
    }
    return ids;
  }

  void addPart(const aiMesh& part, const Placement& placement) {
    if (!is_cloud_ && part.mPrimitiveTypes < aiPrimitiveType_TRIANGLE) return;
    limits.faces.check(static_cast<double>(mesh_.faces.size()) + part.mNumFaces);
    const std::vector<int> ids = addVertices(part, placement);
    const Mat3d& map = placement.map;
    const bool is_mirrored = dot(map[0], cross(map[1], map[2])) < 0;
    const Material material = reading_.with_paint ? materialOf(part.mMaterialIndex) : Material{};
    is_painted_ |= reading_.with_paint && !is_cloud_ &&
                   (material.color || material.image >= 0 || part.HasVertexColors(0));

    const auto addFace = [&](std::array<unsigned, 3> corners) {
      if (is_mirrored) std::swap(corners[1], corners[2]);
      Triangle points;
      Triangle extras;
      Paint::Face paint{{}, part.HasTextureCoords(0) ? material.image : -1};
      for (int i : upTo(3)) {
        points[i] = ids[corners[i]];
        extras[i] = extra_count_ + static_cast<int>(corners[i]);
        paint.corners[i] = colorAt(part, material, corners[i]);
      }
      mesh_.faces.push_back(points);
      if (has_normals_) mesh_.face_normals.push_back(extras);
      if (has_texcoords_) mesh_.face_texcoords.push_back(extras);
      if (reading_.with_paint) mesh_.paint.faces.push_back(paint);
    };
    for (const aiFace& face : std::span(part.mFaces, part.mNumFaces)) {
      const std::span corners(face.mIndices, face.mNumIndices);
      if (std::ranges::any_of(corners, [&](unsigned corner) { return corner >= ids.size(); }))
        fail("a face uses a vertex that there is not");
      if (corners.size() == 3) addFace({corners[0], corners[1], corners[2]});
      if (corners.size() <= 3) continue;
      limits.corners.check(static_cast<double>(corners.size()));
      std::vector<Vec3d> outline;
      for (unsigned corner : corners) outline.push_back(vectorOf(part.mVertices[corner]));
      for (const auto& [a, b, c] : triangulate(outline))
        addFace({corners[a], corners[b], corners[c]});
    }
    extra_count_ += static_cast<int>(part.mNumVertices);
  }

  const aiScene& scene_;
  const File& file_;
  const std::string& format_;
  MeshReading& reading_;
  MeshData mesh_;
  VertexMerger merger_{mesh_.vertices};
  std::map<unsigned, Material> materials_;
  std::map<std::string, int> images_;
  int extra_count_ = 0;  // of normals, and of texture coordinates
  bool has_normals_, has_texcoords_, is_cloud_;
  bool is_painted_ = false;
};

}  // namespace

bool isImported(std::string_view format) {
  return format == ".dae" || format == ".gltf" || format == ".glb" || format == ".ply";
}

MeshData importMesh(const File& file, const std::string& format, MeshReading& reading) {
  const bool keeps_axes = format == ".ply" || (format == ".dae" && reading.as_ros);
  const std::string name = "mesh" + format;
  Assimp::Importer importer;
  importer.SetIOHandler(new Files(file, name, checkedForImport(file, format), reading));
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, keeps_axes);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  const aiScene* scene = importer.ReadFile(name, 0);
  if (!scene || !scene->mRootNode) fail("{}", importer.GetErrorString());
  constexpr Mat3d kFromYUp{
      {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}};  // which is how Assimp gives a scene
  return SceneFlattener(*scene, file, format, reading)
      .flatten(keeps_axes ? Mat3d::identity() : kFromYUp);
}

}  // namespace supple
