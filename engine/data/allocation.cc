#include "engine/data/allocation.h"

#include "engine/base/system.h"
#include "engine/data/field.h"
#include "engine/data/first_guess.h"
#include "engine/data/parallel.h"
#include "engine/data/plugins.h"
#include "engine/data/spare_cache.h"
#include "engine/data/state.h"
#include "generated/api.h"

namespace supple {
namespace {

template <class Record>
size_t bufferSize(const mjModel& m) {
  size_t bytes = kAlignment;  // vector loads may run past the last array
  for (const Field& field : fieldsOf<Record>()) {
    if (field.storage == Storage::kBuffer) bytes += alignUp(field.bytes(m));
  }
  return bytes;
}

template <class Record>
void pointInto(void* buffer, const mjModel& m, Record& record) {
  record.buffer = buffer;
  auto* next = static_cast<std::byte*>(buffer);
  for (const Field& field : fieldsOf<Record>()) {
    if (field.storage != Storage::kBuffer) continue;
    field.setPointerIn(&record, next);
    next += alignUp(field.bytes(m));
  }
}

template <class Record>
void allocateBuffer(const mjModel& m, Record& record) {
  record.nbuffer = static_cast<mjtSize>(bufferSize<Record>(m));
  pointInto(allocateAligned(record.nbuffer), m, record);
  if constexpr (std::is_same_v<Record, mjModel>) os::preferHugePages(record.buffer, record.nbuffer);
  std::memset(record.buffer, 0, record.nbuffer);
}

template <class Record>
void copyBuffered(const mjModel& m, Record& to, const Record& from) {
  if (to.nbuffer != from.nbuffer || static_cast<size_t>(from.nbuffer) != bufferSize<Record>(m)) {
    fail("cannot copy between structs made for different models");
  }
  void* buffer = to.buffer;
  to = from;
  std::memcpy(buffer, from.buffer, from.nbuffer);
  pointInto(buffer, m, to);
}

DataPtr allocateData(const mjModel& m) {
  DataPtr d(new mjData{});
  d->narena = m.narena;
  d->signature = m.signature;
  d->arena = static_cast<Workspace*>(new WorldWorkspace(view(&m)));
  allocateBuffer(m, *d);
  prepareStages(m, *d);
  startPlugins(m, *d);
  return d;
}

// What an mjData's instances of plugins own. It outlives a reset or a copy.
class PluginInstances {
 public:
  explicit PluginInstances(const mjData& d)
      : slots_(d.plugin, d.plugin + d.nplugin), data_(d.plugin_data, d.plugin_data + d.nplugin) {}

  void restore(mjData& d) const {
    std::ranges::copy(slots_, d.plugin);
    std::ranges::copy(data_, d.plugin_data);
  }

 private:
  std::vector<int> slots_;
  std::vector<uintptr_t> data_;
};

Workspace& emptiedWorkspace(const mjData& d) {
  auto& memory = *static_cast<Workspace*>(d.arena);
  for (Arena* arena : {&memory.contacts, &memory.rows, &memory.islands, &memory.dual}) {
    arena->clear();
  }
  return memory;
}

}  // namespace

// A workspace gives an eighth of its bytes to each arena of public arrays.
WorldWorkspace::WorldWorkspace(const Model& m) : Workspace(8 * firstGuessOfBytes(m)) {
  for (Arena* arena : {&scratch, &contacts, &rows, &islands, &dual}) reserveFirstChunk(*arena);
  const size_t forces = firstGuessOfContacts(m) + mostRowsWithoutContacts(m);
  kept.last.reserve(forces);
  kept.solved.reserve(forces);
  kept.lag.reserve(m.nv);
}

void Deleter::operator()(mjModel* m) const {
  SpareCache::dropAll();
  freeAligned(m->buffer);
  delete m;
}

void Deleter::operator()(mjData* d) const {
  destroyPlugins(*d);
  if (d->arena) SpareCache::keep(std::move(workspace(view(d)).transition));
  delete workersOf(view(d));
  freeAligned(d->buffer);
  delete static_cast<WorldWorkspace*>(static_cast<Workspace*>(d->arena));
  delete d;
}

ModelPtr allocateModel(const mjModel& header) {
  ModelPtr m(new mjModel(header));
  m->buffer = nullptr;
  allocateBuffer(header, *m);
  return m;
}

void clearData(mjData& d) {
  const KeptForces none;
  emptiedWorkspace(d).kept = none;  // unlike a move, this keeps the capacity
  const PluginInstances instances(d);
  std::memset(d.buffer, 0, d.nbuffer);
  instances.restore(d);
  // Everything from the statistics to the energy is a count, a flag or a scalar of the state.
  auto* bytes = reinterpret_cast<std::byte*>(&d);
  std::fill(bytes + offsetof(mjData, maxuse_stack), bytes + offsetof(mjData, buffer), std::byte{});
  for (const Field& field : fieldsOf<mjData>()) {
    if (field.storage == Storage::kArena) field.setPointerIn(&d, nullptr);
  }
}

mjModel* api::mj_copyModel(mjModel* dest, const mjModel* src) {
  view(src);
  if (dest == src) return dest;
  if (!dest) dest = allocateModel(*src).release();
  copyBuffered(*src, *dest, *src);
  return dest;
}

void api::mj_deleteModel(mjModel* m) { ModelPtr{m}.reset(); }

DataPtr makeData(const mjModel& m) {
  DataPtr d = allocateData(m);
  resetData(m, *d);
  return d;
}

mjData* api::mj_makeData(const mjModel* m) {
  view(m);
  DataPtr d = makeData(*m);
  prepareForRealTime(*m, *d);
  return d.release();
}

DataPtr cloneData(const mjModel& m, const mjData& source) {
  DataPtr d = allocateData(m);
  api::mj_copyData(d.get(), &m, &source);
  return d;
}

mjData* api::mj_copyData(mjData* dest, const mjModel* m, const mjData* src) {
  view(m);
  view(src);
  if (dest == src) return dest;
  if (!dest) {
    DataPtr created = cloneData(*m, *src);
    prepareForRealTime(*m, *created);
    return created.release();
  }
  mjData& copy = *dest;

  void* own_workspace = copy.arena;
  const size_t own_stack = copy.pbase;
  const uintptr_t own_threads = copy.threadpool;
  if (!std::equal(copy.plugin, copy.plugin + copy.nplugin, src->plugin,
                  src->plugin + src->nplugin)) {
    fail("cannot copy between data with different plugins");
  }
  const PluginInstances instances(copy);
  copyBuffered(*m, copy, *src);
  instances.restore(copy);
  copy.arena = own_workspace;
  copy.pbase = own_stack;
  copy.threadpool = own_threads;

  // Rerunning a stage clears its own arena and those of later stages, never an earlier one's. So
  // the arena of the earliest stage may hold the copies of all.
  Arena& arena = emptiedWorkspace(copy).contacts;
  for (const Field& field : fieldsOf<mjData>()) {
    if (field.storage != Storage::kArena || !field.pointerIn(src)) continue;
    field.setPointerIn(&copy, arena.copy(field.pointerIn(src), field.bytes(*m, src)));
  }
  workspace(view(&copy)).kept = workspace(view(src)).kept;
  copyPlugins(*m, copy, *src);
  return dest;
}

void api::mj_deleteData(mjData* d) { DataPtr{d}.reset(); }

}  // namespace supple
