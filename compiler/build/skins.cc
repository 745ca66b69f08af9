#include "compiler/build/build.h"

namespace supple {
namespace {

std::vector<float> totalWeights(const mjsSkin& skin, size_t vertex_count) {
  std::vector<float> totals(vertex_count);
  for (size_t bone = 0; bone < skin.bodyname->size(); bone++) {
    const auto& ids = (*skin.vertid)[bone];
    const auto& weights = (*skin.vertweight)[bone];
    if (ids.size() != weights.size())
      fail("bone '{}' needs one weight per vertex", (*skin.bodyname)[bone]);
    for (size_t i = 0; i < ids.size(); i++) {
      checkId(ids[i], std::ssize(totals), "vertex");
      totals[ids[i]] += weights[i];
    }
  }
  const auto loose = std::ranges::find_if(totals, [](float total) { return !(total > mjMINVAL); });
  if (loose != totals.end()) fail("no bone moves vertex {}", loose - totals.begin());
  return totals;
}

void storeBones(Build& build, int id, const mjsSkin& skin) {
  Model& m = build.m;
  const std::vector<float> totals = totalWeights(skin, m.skin_vertnum[id]);
  m.skin_bonenum[id] = static_cast<int>(skin.bodyname->size());
  m.skin_boneadr[id] = build.draft.extend(&mjModel::nskinbone, m.skin_bonenum[id]);
  for (int64_t i : upTo(m.skin_bonenum[id])) {
    const int64_t bone = m.skin_boneadr[id] + i;
    const auto& ids = (*skin.vertid)[i];
    m.skin_bonebodyid[bone] = build.idOf(mjOBJ_BODY, (*skin.bodyname)[i]);
    std::copy_n(&(*skin.bindpos)[3 * i], 3, m.skin_bonebindpos[bone].begin());
    normalized(Quatd::load(&(*skin.bindquat)[4 * i])).store(m.skin_bonebindquat[bone].data());
    m.skin_bonevertnum[bone] = static_cast<int>(ids.size());
    const int start = m.skin_bonevertadr[bone] =
        build.draft.extend(&mjModel::nskinbonevert, ids.size());
    for (int k : upTo(std::ssize(ids))) {
      m.skin_bonevertid[start + k] = ids[k];
      m.skin_bonevertweight[start + k] = (*skin.vertweight)[i][k] / totals[ids[k]];
    }
  }
}

// The bind pose is scaled as its bones are.
void scaleSkin(Build& build, mjsSkin& skin) {
  const Scales& scales = build.scaling->scales();
  if (scales.empty() || skin.bodyname->empty()) return;
  const auto scaleOfBone = [&](size_t bone) {
    const Quatd bound = normalized(Quatd::load(&(*skin.bindquat)[4 * bone]));
    return scales.of(build.find(mjOBJ_BODY, (*skin.bodyname)[bone])).turned(bound.inverse());
  };
  const Scale scale = scaleOfBone(0);
  constexpr double kRounding = 1e-5;  // of a bind pose in floats, as a share
  for (size_t bone = 1; bone < skin.bodyname->size(); bone++) {
    const Mat3d other = scaleOfBone(bone).map;
    for (int i : upTo(3)) {
      if (norm(other[i] - scale.map[i]) > kRounding * scale.length)
        fail("its bones are in frames of different scales");
    }
  }
  for (mjFloatVec* points : {skin.vert, skin.bindpos}) {
    for (size_t i = 0; i + 3 <= points->size(); i += 3)
      (scale.map * Vec3d::load(&(*points)[i])).store(&(*points)[i]);
  }
  skin.inflate *= static_cast<float>(scale.length);
}

void storeSkin(Build& build, const Skin& given) {
  Owned<mjsSkin> skin(given);
  if (!skin.file->empty()) {
    if (!skin.vert->empty() || !skin.bodyname->empty())
      fail("a skin from a file cannot have vertices or bones too");
    readSkinFile(build.readAsset(given, *skin.file), given, skin);
  }
  scaleSkin(build, skin);
  const MeshData surface{toPoints(*skin.vert), {}, *skin.texcoord, toTriangles(*skin.face)};
  checkMesh(surface, 3);

  Model& m = build.m;
  const int id = given.id;
  m.skin_inflate[id] = skin.inflate;
  m.skin_matid[id] = build.optionalId(mjOBJ_MATERIAL, *skin.material);
  m.skin_pathadr[id] = build.storePath(given, *skin.file);
  m.skin_vertnum[id] = static_cast<int>(surface.vertices.size());
  int next = m.skin_vertadr[id] = build.draft.extend(&mjModel::nskinvert, surface.vertices.size());
  for (const Vec3d& vertex : surface.vertices) vertex.store(m.skin_vert[next++].data());
  next = build.draft.extend(&mjModel::nskintexvert, surface.texcoords.size() / 2);
  m.skin_texcoordadr[id] = surface.texcoords.empty() ? -1 : next;
  for (size_t i = 0; i < surface.texcoords.size(); i++)
    m.skin_texcoord[next + i / 2][i % 2] = surface.texcoords[i];
  m.skin_facenum[id] = static_cast<int>(surface.faces.size());
  m.skin_faceadr[id] = build.draft.extend(&mjModel::nskinface, surface.faces.size());
  std::ranges::copy(surface.faces, m.skin_face + m.skin_faceadr[id]);
  storeBones(build, id, skin);
}

}  // namespace

void readSkinFile(const File& file, const Skin& owner, mjsSkin& skin) {
  BinaryReader reader(file);
  const std::vector<int> counts = reader.array<int>(4);
  *skin.vert = reader.array<float>(int64_t{3} * counts[0]);
  *skin.texcoord = reader.array<float>(int64_t{2} * counts[1]);
  *skin.face = reader.array<int>(int64_t{3} * counts[2]);
  for ([[maybe_unused]] int bone : upTo(counts[3])) {
    char name[41] = {};
    reader.read(name, sizeof name - 1);
    skin.bodyname->push_back(owner.prefix + name);
    for (float x : reader.array<float>(3)) skin.bindpos->push_back(x);
    for (float x : reader.array<float>(4)) skin.bindquat->push_back(x);
    const int64_t count = reader.integer();
    skin.vertid->push_back(reader.array<int>(count));
    skin.vertweight->push_back(reader.array<float>(count));
  }
  reader.expectEnd();
}

void storeSkins(Build& build) {
  build.storePlain<Skin>(&mjModel::nskin);
  build.each<Skin>([&](Skin& skin) { storeSkin(build, skin); });
}

}  // namespace supple
