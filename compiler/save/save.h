// The forms in which a model is saved. docs/saving.md describes them.
#pragma once

#include <supple/scene_types.h>

#include "compiler/assets/files.h"
#include "compiler/spec/spec.h"
#include "engine/data/allocation.h"

namespace supple {

// `folder` is where the text is to be kept, if that is known.
std::string writeMjcf(const Spec& spec, const std::optional<std::filesystem::path>& folder = {});

// The same, for a spec that has been through `flatten`.
std::string writeFlatMjcf(Spec& spec);

// Sets in the spec what differs between `edited` and the model that the spec compiles to. If the
// spec cannot express all of that, it fails and sets nothing.
void copyBack(Spec& spec, const mjModel& edited);

// The two models have the same sizes. `saved` is compiled from the spec with the edits in it.
bool hasEditedArrays(const mjModel& edited, const mjModel& original);
void rejectLostEdits(const mjModel& edited, const mjModel& original, const mjModel& saved);

// The model and its assets, in a zip file.
std::string writeArchive(const Spec& spec);

std::string writeBinary(const mjModel& m);
ModelPtr readBinary(std::string_view bytes);
// Fails unless each id, address and count stays inside the arrays that it leads to.
void checkIndices(const mjModel& m);

constexpr const char* kNumberFormat = "%.6g";
// A null format is the one above.
std::string describeModel(const mjModel& m, const char* number_format);
std::string describeData(const mjModel& m, const mjData& d, const char* number_format);
std::string describeScene(const mjvScene& scene, const char* number_format);

// Writes beside the file and then renames, so that a failure leaves the old one whole. A path that
// a provider serves goes to that instead.
void replaceFile(const std::filesystem::path& path, std::string_view contents,
                 const MemoryFiles* mounted = nullptr);

// Keeps a spec for mj_saveLastXML.
void rememberLastModel(std::unique_ptr<Spec> spec);
// `m` may be null.
void saveLastModel(const std::filesystem::path& path, const mjModel* m);

}  // namespace supple
