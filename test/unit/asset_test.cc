#include "test/simulation.h"

namespace {

using testing::HasSubstr;

template <class T>
std::string bytes(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

// The same corner of a unit cube in each format.
Files tetrahedra() {
  const std::string corners[] = {bytes<float>({0, 0, 0}), bytes<float>({1, 0, 0}),
                                 bytes<float>({0, 1, 0}), bytes<float>({0, 0, 1})};
  const char* words[] = {"0 0 0\n", "1 0 0\n", "0 1 0\n", "0 0 1\n"};
  const std::array<int, 3> faces[] = {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}};
  Files files{{"t.stl", std::string(80, ' ') + bytes({4})},
              {"text.STL", "solid t\n"},
              {"t.msh", bytes({4, 0, 0, 4})}};
  for (int i = 0; i < 4; i++) {
    files["t.msh"] += corners[i];
    files["t.obj"] += std::string("v ") + words[i];
  }
  for (const auto& [a, b, c] : faces) {
    files["t.stl"] += corners[0] + corners[a] + corners[b] + corners[c] + "  ";
    for (int corner : {a, b, c}) files["text.STL"] += std::string("vertex ") + words[corner];
    files["t.msh"] += bytes({a, b, c});
    files["t.obj"] += "f " + std::to_string(a + 1) + " " + std::to_string(b + 1) + " " +
                      std::to_string(c + 1) + "\n";
  }
  files["text.STL"] += "endsolid t\n";
  return files;
}

std::string bodyOfMesh(const std::string& attributes) {
  return "<asset><mesh name='m' " + attributes +
         "/></asset><worldbody><body><geom type='mesh' mesh='m' density='6'/></body></worldbody>";
}

TEST(Mesh, EveryFormatGivesTheSameSolid) {
  const Files files = tetrahedra();
  for (const auto& file : files) {
    const Simulation sim(bodyOfMesh("inertia='exact' scale='-1 1 2' file='" + file.first + "'"),
                         files);
    EXPECT_EQ(sim.model->nmeshvert, 4) << file.first;
    EXPECT_NEAR(sim.model->body_mass[1], 2, 1e-12) << file.first;
    EXPECT_TRUE(near(sim.model->body_ipos + 3, {-0.25, 0.25, 0.5})) << file.first;
  }
}

TEST(Mesh, AHullDropsInnerPointsAndMergesFlatFaces) {
  const Simulation sim(
      bodyOfMesh("vertex='0 0 0 2 0 0 0 2 0 2 2 0 0 0 2 2 0 2 0 2 2 2 2 2 1 1 1'"));
  EXPECT_EQ(sim.model->mesh_graph[0], 8);
  EXPECT_EQ(sim.model->nmeshpoly, 6);
  EXPECT_TRUE(near(sim.model->body_inertia + 3, {32, 32, 32}, 1e-9));
}

TEST(Mesh, DamageIsReported) {
  Files files = tetrahedra();
  files["t.stl"].resize(200);
  files["t.obj"] += "f 1 2 9\n";
  EXPECT_THAT(errorOf(bodyOfMesh("file='t.stl'"), files), HasSubstr("truncated"));
  EXPECT_THAT(errorOf(bodyOfMesh("file='t.obj'"), files), HasSubstr("uses v 9"));
  EXPECT_THAT(errorOf(bodyOfMesh("file='gone.obj'")), HasSubstr("gone.obj"));
  EXPECT_THAT(errorOf(bodyOfMesh("vertex='0 0 0 1 0 0 0 1 0 1 1 0'")), HasSubstr("one plane"));
}

// 2 x 2 gray pixels: 0 and 51, then 102 and 255.
const std::string kPng = bytes<unsigned char>(
    {137, 80, 78, 71, 13,  10,  26,  10, 0,  0,  0,   13, 73,  72,  68,  82, 0,   0,
     0,   2,  0,  0,  0,   2,   8,   0,  0,  0,  0,   87, 221, 82,  248, 0,  0,   0,
     14,  73, 68, 65, 84,  120, 156, 99, 96, 48, 102, 72, 251, 15,  0,   2,  157, 1,
     153, 50, 6,  58, 117, 0,   0,   0,  0,  73, 69,  78, 68,  174, 66,  96, 130});

TEST(HeightField, RowsRunUpwardAndHeightsFromZeroToOne) {
  const Simulation sim(
      R"(<asset><hfield file="image.png" size="1 1 1 1"/><hfield file="raw.bin" size="1 1 1 1"/>
      <hfield name="inline" nrow="2" ncol="2" elevation="1 2 3 6" size="1 1 1 1"/></asset>)",
      {{"image.png", kPng}, {"raw.bin", bytes({2, 2}) + bytes<float>({4, 10, 0, 2})}});
  for (long field = 0; field < 3; field++) {
    EXPECT_TRUE(near(Eigen::Vector4f(sim.model->hfield_data + 4 * field).cast<double>(),
                     Eigen::Vector4d(0.4, 1, 0, 0.2), 1e-6));
  }
}

TEST(Texture, IsReadFlippedOrGenerated) {
  const Simulation sim(R"(<asset><texture file="image.png" type="2d" nchannel="1" hflip="true"/>
      <texture name="board" type="2d" builtin="checker" width="2" height="2" nchannel="1" rgb1="1 1 1" rgb2="0 0 0"/>
      <texture name="cube" file="image.png" gridsize="2 2" gridlayout="BFU." nchannel="1" rgb1="1 1 1"/>
      <material name="m" texture="board"/></asset>)",
                       {{"image.png", kPng}});
  EXPECT_THAT(std::vector(sim.model->tex_data, sim.model->tex_data + sim.model->ntexdata),
              testing::ElementsAre(51, 0, 255, 102, 255, 0, 0, 255, 255, 255, 102, 255, 51, 0));
  EXPECT_EQ(sim.model->mat_texid[mjTEXROLE_RGB], 1);
}

TEST(Skin, WeightsOfEachVertexAddUpToOne) {
  const Simulation sim(R"(<worldbody><body name="a"/><body name="b"/></worldbody>
    <deformable><skin vertex="0 0 0 1 0 0 0 1 0" face="0 1 2">
      <bone body="a" bindpos="0 0 0" bindquat="1 0 0 0" vertid="0 1" vertweight="2 3"/>
      <bone body="b" bindpos="0 0 0" bindquat="1 0 0 0" vertid="1 2" vertweight="1 5"/></skin></deformable>)");
  EXPECT_EQ(Eigen::Vector4f(sim.model->skin_bonevertweight), Eigen::Vector4f(1, 0.75, 0.25, 1));
  EXPECT_EQ(sim.model->skin_bonebodyid[1], 2);
}

}  // namespace
