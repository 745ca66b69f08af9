#include "compiler/assets/zip.h"

#include <zip.h>

#include "compiler/schema/limits.h"

namespace supple {
namespace {

namespace fs = std::filesystem;
using Match = MemoryFiles::Match;

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using Buffer = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;

Buffer bufferOf(std::string_view bytes) {
  Buffer buffer(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr), zip_source_free);
  if (!buffer) fail("out of memory");
  return buffer;
}

Archive openArchive(const Buffer& buffer, int flags) {
  Archive archive(zip_open_from_source(buffer.get(), flags, nullptr), zip_discard);
  if (!archive) fail("it is not a whole zip archive: is it truncated?");
  zip_source_keep(buffer.get());
  return archive;
}

zip_stat_t statusOf(zip_t* archive, zip_int64_t index) {
  zip_stat_t status{};
  if (zip_stat_index(archive, index, 0, &status) < 0 || !status.name) fail("its index is damaged");
  return status;
}

void checkStatedSize(zip_t* archive) {
  const zip_int64_t count = zip_get_num_entries(archive, 0);
  limits.entries.check(static_cast<double>(count));
  double bytes = 0;
  for (zip_int64_t i = 0; i < count; i++) bytes += static_cast<double>(statusOf(archive, i).size);
  limits.unpacked.check(bytes);
}

// In pieces, since the size that the archive states may be false.
std::string readEntry(zip_t* archive, const zip_stat_t& status) {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> entry(
      zip_fopen_index(archive, status.index, 0), zip_fclose);
  std::string contents;
  char piece[1 << 14];
  zip_int64_t count = -1;
  while (entry && contents.size() <= status.size &&
         (count = zip_fread(entry.get(), piece, sizeof piece)) > 0) {
    contents.append(piece, count);
  }
  if (count != 0) fail("its file '{}' is damaged or encrypted", status.name);
  return contents;
}

}  // namespace

std::vector<fs::path> unzip(std::string_view bytes, MemoryFiles& files) {
  const Buffer input = bufferOf(bytes);
  const Archive archive = openArchive(input, ZIP_RDONLY);
  checkStatedSize(archive.get());
  std::vector<fs::path> paths;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); i++) {
    const zip_stat_t status = statusOf(archive.get(), i);
    const fs::path path = portablePath(status.name).lexically_normal();
    // macOS adds a twin of each file, for its attributes.
    if (!path.has_filename() || path.filename().string().starts_with("._")) continue;
    // A file that is appended to an archive replaces the one of its name.
    if (files.find(path, Match::kExact)) files.remove(path.string());
    files.add(path.string(), readEntry(archive.get(), status));
    paths.push_back(path);
  }
  return paths;
}

std::optional<std::string> unzipOne(std::string_view bytes, const std::string& name) {
  const Buffer input = bufferOf(bytes);
  const Archive archive = openArchive(input, ZIP_RDONLY);
  checkStatedSize(archive.get());
  for (zip_int64_t i = zip_get_num_entries(archive.get(), 0); i-- > 0;) {
    const zip_stat_t status = statusOf(archive.get(), i);
    if (portablePath(status.name).lexically_normal() == name)
      return readEntry(archive.get(), status);
  }
  return {};
}

std::string zipped(const std::map<std::string, std::string>& files) {
  const Buffer output = bufferOf({});
  Archive archive = openArchive(output, ZIP_TRUNCATE);
  for (const auto& [name, contents] : files) {
    const Buffer source = bufferOf(contents);
    if (zip_file_add(archive.get(), name.c_str(), source.get(), ZIP_FL_ENC_GUESS) < 0)
      fail("cannot add '{}' to the archive: {}", name, zip_strerror(archive.get()));
    zip_source_keep(source.get());
  }
  if (zip_close(archive.get()) < 0)
    fail("cannot make the archive: {}", zip_strerror(archive.get()));
  std::ignore = archive.release();  // closing has freed it

  zip_stat_t status{};
  zip_source_stat(output.get(), &status);
  std::string bytes(status.size, '\0');
  if (zip_source_open(output.get()) < 0 ||
      zip_source_read(output.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) {
    fail("cannot make the archive");
  }
  zip_source_close(output.get());
  return bytes;
}

}  // namespace supple
