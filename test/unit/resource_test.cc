// Files from memory, from providers and from the disk, and the cache of what is made from them.
#include <filesystem>
#include <fstream>

#include "test/simulation.h"

namespace {

using testing::HasSubstr;

constexpr const char* kTetrahedron =
    "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

std::string modelOf(const std::string& mesh, const std::string& attributes = "") {
  return R"(<asset><mesh name="m" file=")" + mesh + "\" " + attributes + R"(/></asset>
    <worldbody><body><freejoint/><geom type="mesh" mesh="m"/></body></worldbody>)";
}

class Resources : public testing::Test {
 protected:
  Resources() {
    mj_defaultVFS(&vfs);
    mju_user_warning = [](const char* text) { warning = text; };
    mjp_defaultProvider(&provider);
    provider.prefix = "shelf";
    provider.open = [](mjResource* r) {
      if (!shelf.contains(r->name)) return 0;
      open_files++;
      return 1;
    };
    provider.read = [](mjResource* r, const void** bytes) {
      *bytes = shelf[r->name].data();
      return static_cast<int>(shelf[r->name].size());
    };
    provider.close = [](mjResource*) { open_files--; };
    provider.mount = [](mjResource*) { return ++mounts; };
    provider.unmount = [](mjResource*) { return mounts--; };
    provider.write = [](mjResource* r, const void* bytes, mjtSize size) {
      shelf[r->name].assign(static_cast<const char*>(bytes), size);
      return size;
    };
  }
  ~Resources() override {
    mj_deleteVFS(&vfs);
    mju_user_warning = nullptr;
    EXPECT_EQ(open_files + mounts, 0);
  }

  // -1 if it does not load.
  double massOf(const char* path) {
    mjModel* m = mj_loadXML(path, &vfs, error, sizeof error);
    const double mass = m ? mj_getTotalmass(m) : -1;
    mj_deleteModel(m);
    return mass;
  }

  static inline Files shelf;
  static inline int open_files = 0, mounts = 0;
  static inline std::string warning;
  mjpResourceProvider provider{};
  mjVFS vfs{};
  char error[500] = "";
};

TEST_F(Resources, TheNamesOfMuJoCo312StillWork) {
  mjpResourceProvider cleared = provider;
  mjp_defaultResourceProvider(&cleared);
  EXPECT_EQ(cleared.open, nullptr);
  const int slot = mjp_registerResourceProvider(&provider);
  EXPECT_LE(slot, mjp_resourceProviderCount());
  EXPECT_EQ(mjp_getResourceProvider("shelf:a"), mjp_getResourceProviderAtSlot(slot));
}

TEST_F(Resources, AProviderServesModelsTheirIncludesAndTheirAssets) {
  const int slot = mjp_registerProvider(&provider);
  EXPECT_EQ(slot, mjp_providerCount());
  EXPECT_EQ(mjp_findProvider("SHELF:a"), mjp_getProviderAtSlot(slot));
  EXPECT_EQ(mjp_findProvider("shelfs:a"), nullptr);
  shelf = {{"shelf://a/main.xml", R"(<mujoco><include file="part.xml"/></mujoco>)"},
           {"shelf://a/part.xml", "<mujoco>" + modelOf("t.obj") + "</mujoco>"},
           {"shelf://a/t.obj", kTetrahedron}};
  EXPECT_NEAR(massOf("shelf://a/main.xml"), 1000, 1e-6) << error;
  EXPECT_EQ(errorOf(R"(<compiler meshdir="elsewhere"/>)" + modelOf("shelf://a/t.obj")), "");
  EXPECT_EQ(massOf("shelf://a/none.xml"), -1);
  EXPECT_THAT(error, HasSubstr("none.xml"));

  EXPECT_EQ(mju_writeResource("shelf:note", "abc", 3, nullptr, error, sizeof error), 3);
  EXPECT_EQ(shelf["shelf:note"], "abc");
}

TEST_F(Resources, NamesAreRelativeToAModelAtTheTopOfAProvider) {
  mjp_registerProvider(&provider);
  const std::pair<std::string, std::string> tops[] = {
      {"shelf:", "shelf:/"}, {"shelf:/", "shelf:/"}, {"shelf://", "shelf://"}};
  for (const auto& [given, asked] : tops) {
    shelf = {{given + "main.xml", R"(<mujoco><asset><model name="p" file="part.xml"/></asset>
               <include file="sub/outer.xml"/></mujoco>)"},
             {asked + "sub/outer.xml", R"(<mujoco><include file="inner.xml"/></mujoco>)"},
             {asked + "sub/inner.xml", "<mujoco>" + modelOf("t.obj") + "</mujoco>"},
             {asked + "part.xml", "<mujoco/>"},
             {asked + "t.obj", kTetrahedron}};
    EXPECT_NEAR(massOf((given + "main.xml").c_str()), 1000, 1e-6) << given << error;
  }
}

TEST_F(Resources, ABadProviderIsRefused) {
  const int slot = mjp_registerProvider(&provider);
  EXPECT_EQ(mjp_registerProvider(&provider), slot);
  provider.write = nullptr;
  EXPECT_EQ(mjp_registerProvider(&provider), -1);
  EXPECT_THAT(warning, HasSubstr("another"));
  provider.prefix = "1 bad";
  EXPECT_EQ(mjp_registerProvider(&provider), -1);
  provider.read = nullptr;
  EXPECT_EQ(mj_mountVFS(&vfs, "/a", &provider), -1);
}

TEST_F(Resources, AMountedProviderServesItsFolder) {
  shelf = {{"/rack/main.xml", "<mujoco>" + modelOf("t.obj") + "</mujoco>"},
           {"/rack/t.obj", kTetrahedron},
           {"/racks/main.xml", "<mujoco/>"}};
  ASSERT_EQ(mj_mountVFS(&vfs, "/rack", &provider), 0);
  EXPECT_EQ(mj_mountVFS(&vfs, "/rack/", &provider), 2);
  EXPECT_NEAR(massOf("/rack/main.xml"), 1000, 1e-6) << error;
  EXPECT_EQ(massOf("/racks/main.xml"), -1);
  EXPECT_EQ(mj_unmountVFS(&vfs, "/rack"), 0);
  EXPECT_EQ(mj_unmountVFS(&vfs, "/rack"), -1);
  EXPECT_EQ(massOf("/rack/main.xml"), -1);
  mj_freeLastXML();
}

TEST_F(Resources, AnArchiveProviderServesWhatIsInItsArchives) {
  const int before = mjp_archiveProviderCount();
  provider.prefix = ".crate|.crate.gz";
  mjp_registerArchiveProvider(&provider);
  EXPECT_EQ(mjp_archiveProviderCount(), before + 2);
  EXPECT_STREQ(mjp_findArchiveProvider("a/b.CRATE.gz")->prefix, ".crate.gz");
  EXPECT_EQ(mjp_findArchiveProvider("b.gz"), nullptr);
  EXPECT_NE(mjp_findArchiveProvider("b.mjz"), nullptr);
  shelf = {{"/a.crate/in/main.xml", "<mujoco>" + modelOf("../t.obj") + "</mujoco>"},
           {"/a.crate/t.obj", kTetrahedron}};
  EXPECT_NEAR(massOf("/a.crate/in/main.xml"), 1000, 1e-6) << error;
  EXPECT_EQ(massOf("/a.crate/none.xml"), -1);
  mj_freeLastXML();
}

TEST_F(Resources, AFileOnDiskIsOpenedReadDecodedAndWatched) {
  const std::string folder = testing::TempDir(), path = folder + "supple_resource.xml";
  const std::string text = R"(<mujoco model="found"/>)";
  ASSERT_GT(
      mju_writeResource(path.c_str(), text.data(), std::ssize(text), nullptr, error, sizeof error),
      0);
  mjResource* file =
      mju_openResource(folder.c_str(), "supple_resource.xml", nullptr, error, sizeof error);
  ASSERT_TRUE(file) << error;
  const void* bytes = nullptr;
  const int size = mju_readResource(file, &bytes);
  EXPECT_EQ(std::string(static_cast<const char*>(bytes), size), text);
  const char* start = nullptr;
  int length = 0;
  mju_getResourceDir(file, &start, &length);
  EXPECT_EQ(std::string(start, length), folder);
  mjSpec* spec = mju_decodeResource(file, nullptr, nullptr, nullptr, 0);
  EXPECT_STREQ(mjs_getString(spec->modelname), "found");
  mj_deleteSpec(spec);

  EXPECT_EQ(mju_isModifiedResource(file, file->timestamp), 0);
  std::filesystem::last_write_time(path,
                                   std::filesystem::last_write_time(path) + std::chrono::hours(1));
  EXPECT_GT(mju_isModifiedResource(file, file->timestamp), 0);
  mju_closeResource(file);

  EXPECT_EQ(mj_addFileVFS(&vfs, folder.c_str(), "supple_resource.xml"), 0);
  std::filesystem::remove(path);
  EXPECT_EQ(mju_openResource(nullptr, path.c_str(), nullptr, error, sizeof error), nullptr);
  EXPECT_THAT(error, HasSubstr("supple_resource.xml"));
  EXPECT_TRUE(mj_containsFileVFS(&vfs, nullptr, "supple_resource.xml"));
  EXPECT_EQ(massOf("supple_resource.xml"), 0);
  EXPECT_EQ(mj_deleteFileVFS(&vfs, "supple_resource.xml"), 0);
  EXPECT_FALSE(mj_containsBufferVFS(&vfs, "supple_resource.xml"));
}

TEST(Cache, KeepsMeshesButNeverAStaleOne) {
  mjCache* cache = mj_getCache();
  const size_t capacity = mj_getCacheCapacity(cache);
  const auto massOf = [](const std::string& attributes, const std::string& mesh) {
    return mj_getTotalmass(Simulation(modelOf("t.obj", attributes), {{"t.obj", mesh}}).model);
  };
  mj_clearCache(cache);
  const double mass = massOf("", kTetrahedron);
  const size_t one = mj_getCacheSize(cache);
  EXPECT_GT(one, 0);
  EXPECT_EQ(massOf("", kTetrahedron), mass);
  EXPECT_EQ(mj_getCacheSize(cache), one);

  EXPECT_EQ(mj_setCacheCapacity(cache, one + 100), one + 100);
  EXPECT_NEAR(massOf(R"(scale="2 1 1")", kTetrahedron), 2 * mass, 1e-6);
  EXPECT_NEAR(massOf("", std::string(kTetrahedron).replace(10, 1, "3")), 3 * mass, 1e-6);
  EXPECT_LE(mj_getCacheSize(cache), one + 100);
  mj_setCacheCapacity(cache, 0);
  EXPECT_EQ(massOf("", kTetrahedron), mass);
  EXPECT_EQ(mj_getCacheSize(cache), 0);
  mj_setCacheCapacity(cache, capacity);
}

}  // namespace
