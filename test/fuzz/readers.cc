// libFuzzer's targets, one for each reader. `--reader=NAME` chooses. A refusal must be an Error:
// any other exception, a crash, a leak or a hang is a finding.
#include <supple/supple.h>
#include <zlib.h>

#include "compiler/build/compile.h"
#include "compiler/save/save.h"
#include "compiler/schema/limits.h"
#include "compiler/xml/archive.h"
#include "compiler/xml/reader.h"
#include "generated/api.h"
#include "test/fuzz/mutate_xml.h"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

namespace supple {
namespace {

void simulate(mjModel& m) {
  // Many iterations are slow, but no fault.
  for (int* count : {&m.opt.iterations, &m.opt.ls_iterations, &m.opt.noslip_iterations,
                     &m.opt.ccd_iterations, &m.opt.sdf_iterations, &m.opt.sdf_initpoints}) {
    *count = std::min(*count, 5);
  }
  const DataPtr d(api::mj_makeData(&m));
  for (int step = 0; step < 2; step++) api::mj_step(&m, d.get());
}

// The files are sealed, so that no input leads to the disk.
void load(const std::string& xml, const std::string& asset_name, const std::string& asset) {
  MemoryFiles files;
  files.sealed = MemoryFiles::Match::kTail;
  files.add(asset_name, asset);
  files.add("painted.obj",
            "mtllib a.mtl\nusemtl Red\nvt 0 0\nv 0 0 0\nv 1 0 0\nv 0 2 0\nf 1/1 2/1 3/1\n");
  files.add("part.xml", R"(<mujoco><worldbody><body name="b"><joint name="j"/><geom size="1"/>
    </body></worldbody><actuator><motor joint="j"/></actuator>
    <keyframe><key qpos="1"/></keyframe></mujoco>)");
  simulate(*compile(*readModelText(xml, &files), nullptr));
}

void readXml(const std::string& bytes) {
  load(bytes, "m.obj", "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
}

constexpr const char* kMesh = R"(<asset><mesh name="m" file="{}"/></asset><worldbody>
  <geom type="plane" size="0 0 1"/><body><freejoint/><geom type="mesh" mesh="m"/></body></worldbody>)";

void loadAs(const char* name, const char* use, const std::string& bytes) {
  load("<mujoco>" + fmt::format(fmt::runtime(use), name) + "</mujoco>", name, bytes);
}

// The first byte chooses the format, in the order of seeds.py.
void readAsset(const std::string& bytes) {
  constexpr const char* kHeights = R"(<asset><hfield file="{}" size="1 1 1 1"/></asset>)";
  constexpr const char* kTexture = R"(<asset><texture file="{}"/></asset>)";
  constexpr std::pair<const char*, const char*> kUses[] = {
      {"a.stl", kMesh},
      {"a.obj", kMesh},
      {"a.msh", kMesh},
      {"a.msh", R"(<worldbody><flexcomp name="f" type="gmsh" file="{}"/></worldbody>)"},
      {"a.obj", R"(<worldbody><flexcomp name="f" type="mesh" dim="1" file="{}"/></worldbody>)"},
      {"a.skn", R"(<asset><skin file="{}"/></asset><worldbody><body name="b"/></worldbody>)"},
      {"a.png", kTexture},
      {"a.png", kHeights},
      {"a.bin", kHeights},
      {"a.ktx", kTexture},
      {"a.jpg", kTexture},
      {"a.mtl", R"(<asset><mesh file="painted.obj"/></asset>)"},
      {"a.ply", kMesh}};
  if (bytes.empty()) return;
  const auto& [name, use] = kUses[static_cast<uint8_t>(bytes[0]) % std::size(kUses)];
  loadAs(name, use, bytes.substr(1));
}

void readCollada(const std::string& bytes) { loadAs("a.dae", kMesh, bytes); }

void readGltf(const std::string& bytes) {
  loadAs(bytes.starts_with("glTF") ? "a.glb" : "a.gltf", kMesh, bytes);
}

void readZip(const std::string& bytes) {
  simulate(*compile(*readArchive({"a.mjz", bytes}), nullptr));
}

// With the size and the checksum made right, or hardly any change would get past them.
void readSaved(const std::string& given) {
  constexpr size_t kChecksum = 12, kSize = 16, kBody = 24;
  std::string bytes = given;
  if (const uint64_t size = bytes.size(); size >= kBody) {
    const uint32_t sum = crc32_z(0, reinterpret_cast<const Bytef*>(&bytes[kBody]), size - kBody);
    std::memcpy(&bytes[kChecksum], &sum, sizeof sum);
    std::memcpy(&bytes[kSize], &size, sizeof size);
  }
  readBinary(writeBinary(*readBinary(bytes)));
}

void (*chosen)(const std::string&) = nullptr;

}  // namespace
}  // namespace supple

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  using namespace supple;
  const std::map<std::string, decltype(chosen)> readers{
      {"--reader=mjcf", readXml},        {"--reader=urdf", readXml},  {"--reader=mesh", readAsset},
      {"--reader=collada", readCollada}, {"--reader=gltf", readGltf}, {"--reader=archive", readZip},
      {"--reader=binary", readSaved}};
  for (const char* argument : std::span(*arguments, *count)) {
    if (readers.contains(argument)) chosen = readers.at(argument);
  }
  if (!chosen)
    fail("give --reader= and one of mjcf, urdf, mesh, collada, gltf, archive and binary");
  mju_setLogHandler([](const mjLogMessage*) {});
  limits.elements.most = limits.stated.most = 1000;
  limits.points.most = limits.settling.most = 100;
  limits.pixels.most = limits.heights.most = limits.faces.most = 1e4;
  limits.unpacked.most = limits.memory.most = 1e7;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    supple::chosen({reinterpret_cast<const char*>(data), size});
  } catch (const supple::Error& refusal) {
    if (!*refusal.what()) throw;
  }
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  const bool is_xml = supple::chosen == supple::readXml || supple::chosen == supple::readCollada;
  if (is_xml && seed % 4 != 0) {
    const std::string text = mutateXml({reinterpret_cast<const char*>(data), size}, seed / 4);
    if (text.size() <= room) return text.copy(reinterpret_cast<char*>(data), room);
  }
  return LLVMFuzzerMutate(data, size, room);
}
// NOLINTEND(readability-identifier-naming)
