// The stack, and conveniences that are built on the rest of the API.
#include <bit>
#include <map>

#include "engine/constraint/row_laws.h"
#include "engine/data/field.h"
#include "engine/data/workspace.h"
#include "generated/api.h"
#include "generated/tools.h"

namespace supple::api {
namespace {

// The first thing in a frame. mjData.pbase is the address of the innermost.
struct StackFrame {
  Arena::Mark mark;
  size_t outer;
};

Arena& stackOf(mjData* d) { return workspace(view(d)).scratch; }

template <class T>
T* allocateOnStack(mjData* d, size_t count) {
  if (count > PTRDIFF_MAX / sizeof(T)) fail("out of memory: cannot allocate {} items", count);
  return count ? stackOf(d).array<T>(count) : nullptr;
}

Vec3d columnOf(const mjtNum* matrix, int64_t width, int64_t i) {
  return {matrix[i], matrix[width + i], matrix[2 * width + i]};
}

void setColumn(mjtNum* matrix, int64_t width, int64_t i, const Vec3d& column) {
  for (int k : upTo(3)) matrix[k * width + i] = column[k];
}

}  // namespace

void mj_markStack(mjData* d) {
  const StackFrame frame{stackOf(d).mark(), d->pbase};
  d->pbase = std::bit_cast<size_t>(stackOf(d).copy(&frame, 1));
}

void mj_freeStack(mjData* d) {
  if (!view(d).pbase) return;
  const StackFrame frame = *std::bit_cast<const StackFrame*>(d->pbase);
  stackOf(d).release(frame.mark);
  d->pbase = frame.outer;
}

void* mj_stackAllocByte(mjData* d, size_t bytes, size_t alignment) {
  if (!std::has_single_bit(alignment)) fail("the alignment {} is not a power of two", alignment);
  if (bytes == 0) return nullptr;
  size_t room = std::max(bytes, bytes + alignment);
  void* start = allocateOnStack<std::byte>(d, room);
  return std::align(alignment, bytes, start, room);
}

mjtNum* mj_stackAllocNum(mjData* d, size_t size) { return allocateOnStack<mjtNum>(d, size); }

int* mj_stackAllocInt(mjData* d, size_t size) { return allocateOnStack<int>(d, size); }

void mj_defaultSolRefImp(mjtNum* solref, mjtNum* solimp) {
  mjOption options;
  api::mj_defaultOption(&options);
  if (solref) std::ranges::copy(options.o_solref, solref);
  if (solimp) std::ranges::copy(options.o_solimp, solimp);
}

void mj_resetDataDebug(const mjModel* m, mjData* d, mjtByte debug_value) {
  api::mj_resetData(m, d);
  if (m->opt.enableflags & mjENBL_SLEEP) return;  // what sleeps is not computed again
  for (const Field& field : fieldsOf<mjData>()) {
    const bool computed = field.offset >= offsetof(mjData, xpos);
    if (computed && field.storage == Storage::kBuffer && field.type == FieldType::kDouble)
      std::memset(field.pointerIn(d), debug_value, field.bytes(*m));
  }
}

void mj_extractState(const mjModel* m, const mjtNum* src, int srcsig, mjtNum* dst, int dstsig) {
  int rest = api::mj_stateSize(m, srcsig);
  if (dstsig & ~srcsig) fail("dstsig has parts that srcsig lacks");
  for (int i : upTo(mjNSTATE)) {
    const int size = api::mj_stateSize(m, srcsig & 1 << i);
    if (dstsig & 1 << i) dst = std::copy_n(src, size, dst);
    src += size;
    rest -= size;
  }
  if (dstsig == srcsig) std::copy_n(src, rest, dst);  // what the guards carry
}

void mj_copyState(const mjModel* m, const mjData* src, mjData* dst, int sig) {
  Scratch scratch(view(dst));
  auto* state = scratch.array<mjtNum>(api::mj_stateSize(m, sig));
  api::mj_getState(m, src, state, sig);
  api::mj_setState(m, dst, state, sig);
}

int mj_addContact(const mjModel* m, mjData* d, const mjContact* con) {
  const mjContact added = *con;
  for (int side : upTo(2)) {
    if (added.geom[side] >= 0) {
      checkId(added.geom[side], m->ngeom, "geom");
    } else {
      checkId(added.flex[side], m->nflex, "flex");
    }
  }
  if (added.dim != 1 && added.dim != 3 && added.dim != 4 && added.dim != 6)
    fail("the dim of a contact must be 1, 3, 4 or 6");

  // A list that ends where the arena does grows in place.
  Arena& arena = workspace(view(d)).contacts;
  const size_t bytes = d->ncon * sizeof(mjContact);
  auto* start = reinterpret_cast<std::byte*>(d->contact);
  if (Arena::Mark top = arena.mark(); d->ncon > 0 && top.next == start + alignUp(bytes)) {
    top.next = start;
    top.used -= alignUp(bytes);
    arena.release(top);
  }
  d->contact = arena.array<mjContact>(d->ncon + 1);
  if (bytes) std::memmove(d->contact, start, bytes);
  d->contact[d->ncon++] = added;
  if (d->nefc > 0) {
    for (int c : upTo(d->ncon)) d->contact[c].efc_address = -1;
  }
  d->ne = d->nf = d->nl = d->nefc = d->nJ = d->nisland = 0;
  return 0;
}

void mj_jacPointAxis(const mjModel* m, mjData* d, mjtNum* jacPoint, mjtNum* jacAxis,
                     const mjtNum* point, const mjtNum* axis, int body) {
  api::mj_jac(m, d, jacPoint, jacAxis, point, body);
  if (!jacAxis) return;
  for (int64_t i : upTo(m->nv))
    setColumn(jacAxis, m->nv, i, cross(columnOf(jacAxis, m->nv, i), Vec3d::load(axis)));
}

// Each body adds R I R' w + (its center - the subtree's) x m v.
void mj_angmomMat(const mjModel* model, mjData* data, mjtNum* mat, int body) {
  const Model& m = view(model);
  const WorldData& d = view(data);
  checkId(body, m.nbody, "body");
  std::fill_n(mat, 3 * m.nv, 0.0);
  for (int b = body; b < m.nbody && (b == body || m.body_parentid[b] >= body); b++) {
    const Vec3d offset = d.xipos[b] - d.subtree_com[m.body_rootid[b]];
    const Quatd axes = d.xquat[b] * m.body_iquat[b];
    for (int i = lastDof(m, b); i >= 0; i = m.dof_parentid[i]) {
      const Vec3d spin = axes * scale(axes.inverse() * d.cdof[i].angular, m.body_inertia[b]);
      const Vec3d orbit = cross(d.xipos[b] - d.subtree_com[body], d.cdof[i].at(offset));
      setColumn(mat, m.nv, i, columnOf(mat, m.nv, i) + spin + orbit * m.body_mass[b]);
    }
  }
}

// A row of qLD holds L's entries, and last D's.
void mj_mulM2(const mjModel* m, const mjData* d, mjtNum* res, const mjtNum* vec) {
  for (int64_t i = m->nv - 1; i >= 0; i--) {
    double sum = vec[i];
    for (int k : run(m->M_rowadr[i], m->M_rownnz[i] - 1)) sum += d->qLD[k] * vec[m->M_colind[k]];
    res[i] = sum / std::sqrt(d->qLDiagInv[i]);
  }
}

void mj_solveM2(const mjModel* m, mjData* d, mjtNum* x, const mjtNum* y, const mjtNum* sqrtInvD,
                int n) {
  std::copy_n(y, x == y ? 0 : n * m->nv, x);
  for (; n > 0; n--, x += m->nv) {
    for (int64_t i = m->nv - 1; i >= 0; i--) {
      for (int k : run(m->M_rowadr[i], m->M_rownnz[i] - 1)) x[m->M_colind[k]] -= d->qLD[k] * x[i];
      x[i] *= sqrtInvD[i];
    }
  }
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is MuJoCo's
void mj_addM(const mjModel* m, mjData* d, mjtNum* dst, int* rownnz, int* rowadr, int* colind) {
  for (int64_t i : upTo(m->nv)) {
    const auto entries = run(m->M_rowadr[i], m->M_rownnz[i]);
    if (!rownnz || !rowadr || !colind) {
      for (int k : entries) dst[i * m->nv + m->M_colind[k]] += d->M[k];
      continue;
    }
    std::map<int, double> row;
    for (int k : run(rowadr[i], rownnz[i])) row[colind[k]] = dst[k];
    for (int k : entries) row[m->M_colind[k]] += d->M[k];
    rownnz[i] = static_cast<int>(row.size());
    for (int k = rowadr[i]; const auto& [column, value] : row) {
      colind[k] = column;
      dst[k++] = value;
    }
  }
}

void mj_constraintUpdate(const mjModel* m, mjData* d, const mjtNum* jar, mjtNum* cost) {
  const double total = applyLaws(view(m), view(d), jar);
  if (cost) *cost = total;
  api::mj_mulJacTVec(m, d, d->qfrc_constraint, d->efc_force);
}

void mj_local2Global(mjData* data, mjtNum* xpos, mjtNum* xmat, const mjtNum* pos,
                     const mjtNum* quat, int body, mjtByte sameframe) {
  const WorldData& d = view(data);
  if (xpos && pos) {
    const Vec3d point = sameframe == mjSAMEFRAME_BODY ? d.xpos[body]
                        : sameframe == mjSAMEFRAME_INERTIA
                            ? d.xipos[body]
                            : d.xpos[body] + d.xmat[body] * Vec3d::load(pos);
    point.store(xpos);
  }
  if (!xmat || !quat) return;
  if (sameframe == mjSAMEFRAME_NONE) {
    mjtNum turn[4];
    (d.xquat[body] * Quatd::load(quat)).store(turn);
    return api::mju_quat2Mat(xmat, turn);
  }
  const bool inertial = sameframe == mjSAMEFRAME_INERTIA || sameframe == mjSAMEFRAME_INERTIAROT;
  std::copy_n((inertial ? data->ximat : data->xmat) + int64_t{9} * body, 9, xmat);
}

}  // namespace supple::api
