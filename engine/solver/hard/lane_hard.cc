// One island of each lane, as a Problem of augmented_lagrangian.h. That works on rows as one world
// has them, so this unscales those of the packed blocks, and scales them again for each solve. A
// packed pyramid cannot aim each edge apart, so its edges become blocks of their own.
#include "engine/solver/hard/lane_hard.h"

#include "engine/dynamics/tree/same_frame.h"
#include "engine/solver/convergence.h"
#include "engine/solver/hard/augmented_lagrangian.h"
#include "engine/solver/hard/curvature.h"

namespace supple {
namespace {

using hard::RowKind;

template <class T>
class LaneProblem {
 public:
  using Mask = MaskOf<T>;
  using Block = hard::RigidBlock<T>;
  using ContactRecord = typename PackedRows<T>::ContactRecord;

  // That of each lane whose lowest tree is `island`. `last` is null under the flag speculative.
  LaneProblem(const Model& m, Data<T>& d, PackedRows<T>& rows, LaneSolver<T>& solver,
              const LaneForces<T>* last, int island)
      : m_(m),
        d_(d),
        rows_(rows),
        solver_(solver),
        last_(last),
        scratch_(d),
        members_(scratch_.array<Mask>(m.ntree)),
        chosen_(scratch_.array<Mask>(m.ntree)),
        blocks_(scratch_.arena(), rows.rows().size() + rows.contacts().size()),
        motions_(scratch_.array<Motion<T>>(m.nbody)) {
    for (int t : upTo(m.ntree)) members_[t] = !(rows.islandOf(t) != island);
    allocateRows();
    if (last) addRows();
    for (int c : upTo(rows.contacts().size())) {
      const ContactRecord& contact = rows.contacts()[c];
      const Mask present =
          contact.has_rows ? contact.present && members_[contact.treeIn(m)] : everywhere<T>(false);
      if (any(present))
        withDirections(contact.place.rows, [&](auto n) { addContact<n()>(c, present); });
    }
    vectors_.reference = scratch_.copy(d.efc_aref, size_);
    vectors_.soft = scratch_.copy(d.efc_R, size_);
  }

  // The lanes in which the island has rows, and those in which a solve failed.
  Mask constrained() const { return constrained_; }
  Mask failed() const { return failed_; }
  const hard::RowVectors<T>& vectors() const { return vectors_; }

  std::span<Block> blocks() const { return {blocks_.begin(), blocks_.end()}; }

  [[gnu::noinline]] Mask solve(Mask lanes) {
    forEachBlockIn(lanes, [&](const Block& block, Mask own, auto n) {
      if (block.rows.pushing > 1) return packEdges<n()>(block, own);
      pack<n()>(block, own);
    });
    for (int t : upTo(m_.ntree)) chosen_[t] = lanes && members_[t];
    failed_ = failed_ || (lanes && solver_.solve(true, chosen_));
    forEachBlockIn(lanes, [&](const Block& block, Mask own, auto n) {
      if (block.rows.pushing > 1) return readEdges<n()>(block, own);
      const Source& source = sources_[block.rows.first];
      for (int i : upTo(n()))
        d_.efc_force[block.rows.first + i] = rows_.forceAt(source.place, i) * source.scale(i);
    });
    for (int i : upTo(m_.nv))
      d_.qacc_warmstart[i] = select(chosen_[m_.dof_treeid[i]], d_.qacc[i], d_.qacc_warmstart[i]);
    return !failed_;
  }

  IslandLoad<T> load() const {
    IslandLoad<T> total;
    for (int t : upTo(m_.ntree)) total.add(IslandLoad<T>::ofTree(m_, d_, t), members_[t]);
    return total;
  }

  [[gnu::noinline]] void takeAcceleration(const T* acceleration) {
    motions_[kWorld] = {};
    for (int b : rootToLeaves(m_)) {
      Motion<T> sum = motions_[m_.body_parentid[b]];
      for (int i : dofsOf(m_, b)) sum += d_.cdof[i] * acceleration[i];
      motions_[b] = sum;
    }
  }

  // Of a contact.
  [[gnu::noinline]] void rowAccelerations(const Block& block, T* out) const {
    const ContactRecord& contact = *sources_[block.rows.first].contact;
    const auto [a, b] = contact.bodies;
    const Vec3<T> linear = motions_[b].at(offsetIn(m_, d_, b, contact.pos)) -
                           motions_[a].at(offsetIn(m_, d_, a, contact.pos));
    const Vec3<T> angular = motions_[b].angular - motions_[a].angular;
    T scaled[kMostBlockRows];
    T* rates = block.rows.pushing > 1 ? scaled : out + block.rows.first;
    for (int i : upTo(block.rows.dim))
      rates[i] = dot(contact.frame[i % 3], i < 3 ? linear : angular);
    if (block.rows.pushing == 1) return;
    for (int i : upTo(block.rows.dim)) scaled[i] *= contact.scales[i];
    contact.heading.turn(scaled[1], scaled[2]);
    writeEdges(block.rows, scaled, out);
  }

 private:
  using Place = typename PackedRows<T>::Place;

  struct Source {
    T scale(int i) const { return contact ? contact->scales[i] : T(1.0); }

    Place place;
    const ContactRecord* contact;  // or null
    Place* edges = nullptr;        // of a pyramid, once it has been solved for
  };

  // From the rates of a pyramid's scaled directions.
  static void writeEdges(const ContactRowsOf<T>& rows, const T* scaled, T* out) {
    for (int edge : upTo(rows.size)) {
      const T lean = scaled[1 + edge / 2];
      out[rows.first + edge] = edge % 2 ? scaled[0] - lean : scaled[0] + lean;
    }
  }

  // Calls visit(block, those of the lanes that have it, its number of directions).
  template <class Visit>
  void forEachBlockIn(Mask lanes, Visit visit) {
    for (const Block& block : blocks_) {
      const Mask own = lanes && block.present;
      if (any(own)) withDirections(block.rows.dim, [&](auto n) { visit(block, own, n); });
    }
  }

  void allocateRows() {
    size_t most = rows_.rows().size();
    for (const ContactRecord& contact : rows_.contacts()) most += 2 * contact.place.rows;
    for (T** vector : {&d_.efc_vel, &d_.efc_aref, &d_.efc_R, &d_.efc_diagA, &d_.efc_force,
                       &vectors_.wanted, &vectors_.velocity, &vectors_.last, &vectors_.bend})
      *vector = scratch_.array<T>(most);
    vectors_.multiplier = scratch_.filled<T>(most);
    d_.efc_KBIP = scratch_.array<std::array<T, 4>>(most);
    sources_ = scratch_.array<Source>(most);
    edges_ = scratch_.array<Place>(most);
  }

  // Gives its first row.
  int addBlock(RowKind kind, const Source& source, int count, Mask present, T gap,
               const auto& record) {
    const int first = size_;
    ContactRowsOf<T> rows(first, count, source.contact ? source.contact->scales + 1 : nullptr);
    if (count > 1 && isPyramidal(m_)) rows.size = rows.pushing = 2 * (count - 1);
    size_ += rows.size;
    blocks_.push({kind, rows, present, gap});
    sources_[first] = source;
    d_.efc_diagA[first] = record.inverse_inertia;
    d_.efc_KBIP[first] = {record.softness.stiffness, record.softness.damping,
                          record.softness.impedance, 0.0};
    constrained_ = constrained_ || present;
    return first;
  }

  void addRows() {
    Motion<T> bends{};
    for (int index = 0, within = 0; index < rows_.rows().size(); index++) {
      const auto& record = rows_.rows()[index];
      const Mask present = record.present && members_[record.tree];
      if (!any(present)) continue;
      const bool is_equality = record.type == mjCNSTR_EQUALITY;
      const bool is_friction =
          record.type == mjCNSTR_FRICTION_DOF || record.type == mjCNSTR_FRICTION_TENDON;
      within = is_equality && index > 0 && rows_.rows()[index - 1].id == record.id ? within + 1 : 0;
      if (within == 0) {
        const T margin = record.type == mjCNSTR_LIMIT_TENDON
                             ? parameters(m_, d_).tendon_margin[record.id]
                             : T(0.0);
        bends = rowCurvature(m_, d_, record.type, record.id, record.violation + margin);
      }
      const RowKind kind = is_equality   ? RowKind::kEquality
                           : is_friction ? RowKind::kFriction
                                         : RowKind::kLimit;
      const int r = addBlock(kind, {record.place, nullptr}, 1, present, record.violation, record);
      const PackedBlock<T, 1> packed = rows_.template blockAt<1>(record.place);
      d_.efc_vel[r] = record.velocity;
      d_.efc_aref[r] = packed.reference[0];
      d_.efc_R[r] = packed.law.compliance;
      vectors_.last[r] = last_->ofRow(index);
      vectors_.bend[r] = bends[(within + 3) % 6];
    }
  }

  template <int N>
  [[gnu::noinline]] void addContact(int index, Mask present) {
    const ContactRecord& contact = rows_.contacts()[index];
    const T gap = contact.violation + skin(m_, parameters(m_, d_));
    const int first =
        addBlock(RowKind::kContact, {contact.place, &contact}, N, present, gap, contact);
    const PackedBlock<T, N> packed = rows_.template blockAt<N>(contact.place);
    const T compliance = 1.0 / packed.law.stiffness;
    Block& block = blocks_[blocks_.size() - 1];
    if (block.rows.pushing > 1) {
      writeEdges(block.rows, contact.velocity, d_.efc_vel);
      writeEdges(block.rows, packed.reference, d_.efc_aref);
      std::fill_n(d_.efc_R + first, block.rows.size, compliance);
      d_.efc_diagA[first] *= compliance / contact.softness.compliance(contact.inverse_inertia);
    } else {
      unrolled<N>([&](int i) {
        const T unscale = 1.0 / contact.scales[i];
        d_.efc_vel[first + i] = contact.velocity[i] * unscale;
        d_.efc_aref[first + i] = packed.reference[i] * unscale;
        d_.efc_R[first + i] = compliance * square(unscale);
      });
    }
    const auto [a, b] = contact.pair.pair;
    if (!last_) {
      const T h = timestep(m_, d_);
      block.goal = hard::cushionedGoal(CushionOf<T>(thicknessOf(a, b, present), h, false), gap, h);
      return;
    }
    const Vec3<T> drift =
        contactCurvature(m_, d_, {contact.bodies[0], contact.bodies[1]},
                         {centerOfGeom(m_, d_, a), centerOfGeom(m_, d_, b)}, contact.pos);
    hard::describeContact(contact.frame, contact.frame * drift, last_->ofContact(index), N,
                          vectors_.bend + first, vectors_.last + first);
  }

  T thicknessOf(int geom1, int geom2, Mask lanes) const {
    T thickness = 0.0;
    forEachBit(lanes.bits(), [&](int i) {
      setLane(thickness, i,
              halfThickness(modelOfLane(d_, i), geom1, geom2) +
                  halfThickness(modelOfLane(d_, i), geom2, geom1));
    });
    return thickness;
  }

  // The first solve has all the lanes that later ones do.
  template <int N>
  [[gnu::noinline]] void packEdges(const Block& block, Mask lanes) {
    Source& source = sources_[block.rows.first];
    if (!source.edges) {
      source.edges = edges_ + block.rows.first;
      rows_.setBlockAt(source.place, lanes, PackedBlock<T, N>{});
      for (int edge : upTo(block.rows.size))
        source.edges[edge] = rows_.addEdge(*source.contact, edge, lanes);
    }
    for (int r : block.rows.all()) {
      const auto [low, high] = ForceBounds<T>::pushing();
      const PackedBlock<T, 1> edge{{1.0 / d_.efc_R[r], d_.efc_R[r], low, high}, {d_.efc_aref[r]}};
      rows_.setBlockAt(edges_[r], lanes, edge);
    }
  }

  // The pyramid's own block has no law any more, but still holds the forces.
  template <int N>
  [[gnu::noinline]] void readEdges(const Block& block, Mask lanes) {
    PackedBlock<T, N> sums{};
    for (int edge : upTo(block.rows.size)) {
      const int r = block.rows.first + edge;
      const T force = d_.efc_force[r] = rows_.forceAt(edges_[r], 0);
      sums.force[0] += force;
      sums.force[std::min(1 + edge / 2, N - 1)] += edge % 2 ? -force : force;
    }
    rows_.setBlockAt(sources_[block.rows.first].place, lanes, sums);
  }

  template <int N>
  [[gnu::noinline]] void pack(const Block& block, Mask lanes) {
    const int first = block.rows.first;
    const Source& source = sources_[first];
    PackedBlock<T, N> packed = rows_.template blockAt<N>(source.place);
    unrolled<N>([&](int i) { packed.reference[i] = d_.efc_aref[first + i] * source.scale(i); });
    if constexpr (N == 1) {
      packed.law.compliance = d_.efc_R[first];
      packed.law.stiffness = 1.0 / d_.efc_R[first];
    } else {
      packed.law = ConeLaw<T>::of(1.0 / (d_.efc_R[first] * square(packed.law.mu)), packed.law.mu);
    }
    rows_.setBlockAt(source.place, lanes, packed);
  }

  const Model& m_;
  Data<T>& d_;
  PackedRows<T>& rows_;
  LaneSolver<T>& solver_;
  const LaneForces<T>* const last_;
  Scratch scratch_;
  Mask *const members_, *const chosen_;  // by tree
  ArenaList<Block> blocks_;
  Motion<T>* const motions_;  // of the bodies, at the acceleration that was taken
  Source* sources_;           // by a block's first row
  Place* edges_;              // by row
  hard::RowVectors<T> vectors_;
  int size_ = 0;
  Mask constrained_ = everywhere<T>(false);
  Mask failed_ = everywhere<T>(false);
};

}  // namespace

template <class T>
MaskOf<T> solveLanesRigidly(const Model& m, Data<T>& d, PackedRows<T>& rows, LaneSolver<T>& solver,
                            const LaneForces<T>& last, MaskOf<T> cold) {
  assert(!isPyramidal(m));
  Scratch scratch(d);
  const T* warm_start = scratch.copy(d.qacc_warmstart, m.nv);
  auto* free = scratch.filled<MaskOf<T>>(m.ntree, everywhere<T>(true));
  MaskOf<T> failed = everywhere<T>(false);
  for (int island : upTo(m.ntree)) {
    if (!any(!(rows.islandOf(island) != island))) continue;
    LaneProblem<T> problem(m, d, rows, solver, &last, island);
    hard::AugmentedLagrangian<T, LaneProblem<T>>(m, d, problem, problem.vectors())
        .solveHard(problem.constrained(), cold);
    failed = failed || problem.failed();
    for (int t : upTo(m.ntree))
      free[t] = free[t] && !(problem.constrained() && !(rows.islandOf(t) != island));
  }
  std::copy_n(warm_start, m.nv, d.qacc_warmstart);
  return failed || solver.solve(true, free);
}

template <class T>
MaskOf<T> stopOverrunsInLanes(const Model& m, Data<T>& d, PackedRows<T>& rows,
                              LaneSolver<T>& solver) {
  // The solver has but one set of options, so a world whose own are too loose mends its step alone.
  const bool ample =
      m.opt.iterations >= kDefaultIterations && m.opt.ls_iterations >= kDefaultSearchIterations;
  const MaskOf<T> thorough =
      everywhere<T>(ample) && parameters(m, d).opt.tolerance <= kDefaultTolerance;
  Scratch scratch(d);
  const T* warm_start = scratch.copy(d.qacc_warmstart, m.nv);
  MaskOf<T> failed = everywhere<T>(false);
  for (int island : upTo(m.ntree)) {
    if (!any(!(rows.islandOf(island) != island))) continue;
    LaneProblem<T> problem(m, d, rows, solver, nullptr, island);
    hard::AugmentedLagrangian<T, LaneProblem<T>> method(m, d, problem, problem.vectors());
    const MaskOf<T> overrun = method.findOverruns(problem.constrained());
    method.mend(overrun && thorough);
    failed = failed || (overrun && !thorough) || problem.failed();
  }
  std::copy_n(warm_start, m.nv, d.qacc_warmstart);
  return failed;
}

template decltype(solveLanesRigidly<Pack>) solveLanesRigidly<Pack>;
template decltype(solveLanesRigidly<FloatPack>) solveLanesRigidly<FloatPack>;
template decltype(stopOverrunsInLanes<Pack>) stopOverrunsInLanes<Pack>;
template decltype(stopOverrunsInLanes<FloatPack>) stopOverrunsInLanes<FloatPack>;

}  // namespace supple
