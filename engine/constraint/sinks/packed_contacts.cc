// Packs the contacts of kinds/contact.h, with their directions scaled as PackedBlock describes.
#include "engine/collision/surface_velocity.h"
#include "engine/constraint/contact_rows.h"
#include "engine/constraint/kinds/contact.h"
#include "engine/constraint/sinks/packed_rows.h"
#include "engine/constraint/springy_contact.h"
#include "engine/data/parameters.h"
#include "engine/dynamics/tree/same_frame.h"
#include "engine/math/scalar/lane_scalars.h"

namespace supple {

namespace {

template <class T>
Mat3<T> frameOf(const ContactPointOf<T>& point, MaskOf<T> present) {
  return contactFrame(select(present, point.normal, Vec3<T>::axis(2)),
                      select(present, point.tangent, Vec3<T>{}));
}

}  // namespace

template <class T>
template <int N>
class PackedRows<T>::ContactPacker {
 public:
  ContactPacker(PackedRows& rows, const ContactParameters<T>& contact, const ContactPair& pair)
      : rows_(rows),
        m_(rows.m_),
        d_(rows.d_),
        own_(parameters(m_, d_)),
        contact_(contact),
        pair_(pair),
        bodies_{m_.geom_bodyid[pair.pair.first], m_.geom_bodyid[pair.pair.second]},
        sides_(m_, d_, bodies_[0], bodies_[1]) {}

  // Not inlined, so that a point rounds the same way wherever it is in the manifold.
  [[gnu::noinline, gnu::flatten]] void add(const ContactPointOf<T>& point, MaskOf<T> present) {
    const auto& weights = own_.body_invweight0;
    const T distance = select(present, point.distance, contact_.includemargin);
    T inverse_mass = weights[bodies_[0]][0] + weights[bodies_[1]][0];
    if (rows_.guarded_) {
      hardens_ = isBuiltIn(contact_.solref, contact_.solimp);
      inverse_mass = inverse_mass / (1.0 + select(hardens_, sides_.hardening(), T(0.0)));
    }
    const T pending = on_mocap_ ? takeMocapMotion(point, present) : T(0.0);
    ContactBlock<T> block(m_, own_, contact_, distance + pending, inverse_mass);
    if constexpr (N == 1) block.inverse_inertia = inverse_mass;  // in a gap too, whatever its dim
    if constexpr (N > 1) friction_ = block.frictionSoftness(m_, own_, contact_);
    if (needs(m_, kImplicitStiffness)) [[unlikely]]
      takeAtEndOfStep(block.softness);
    PackedBlock<T, N> packed;
    compliance_ = block.softness.compliance(block.inverse_inertia);
    rows_.checkCompliance(present, compliance_);
    setLaw(compliance_, packed.law);
    place(point, present);

    Place where;
    if (lastDof(m_, bodies_[0]) < 0 || lastDof(m_, bodies_[1]) < 0) {
      where = addOnBody(block, present, packed.law);
    } else {
      where = addBetweenBodies(block, present, packed);
    }
    if (rows_.guarded_) noteLoad(block, where);
    if (!rows_.keeps_records_) return;
    ContactRecord& record = rows_.contact_records_.add();
    record.place = where;
    std::ranges::copy(bodies_, record.bodies);
    record.pair = pair_;
    record.has_rows = true;
    record.present = present;
    record.distance = distance;
    record.pos = pos_;
    record.frame = N > 1 ? frame_ : frameOf(point, present);
    std::ranges::copy(scales_, record.scales);
    record.heading = heading_;
    record.adhesion = select(present, contact_.adhesion, T(0.0));
    record.violation = block.violation;
    record.inverse_inertia = block.inverse_inertia;
    std::ranges::copy(velocity_, record.velocity);
    if constexpr (N > 1) heading_.turn(record.velocity[1], record.velocity[2]);
    record.softness = block.softness;
  }

 private:
  using Law = typename PackedBlock<T, N>::Law;

  // The softness of a cone's friction follows that of its normal.
  void takeAtEndOfStep(SoftnessOf<T>& normal) {
    const T h = own_.opt.timestep;
    const T factor = normal.stepFactor(h);
    normal = normal.atEndOfStep(h, factor);
    if constexpr (N > 1) {
      friction_ = isPyramidal(m_) ? normal.damperAlone()
                                  : friction_.atEndOfStep(h, max(friction_.stepFactor(h), factor));
    }
  }

  // From the compliance of the normal.
  void setLaw(T compliance, Law& law) {
    scales_[0] = 1.0;
    if constexpr (N == 1) {
      const auto [low, high] = ForceBounds<T>::pushing();
      law = {1.0 / compliance, compliance, low, high};
    } else {
      const ConeCompliance<T> cone(m_, own_, contact_, compliance);
      unrolled<N - 1>([&](int k) { scales_[k + 1] = contact_.friction[k]; });
      if (isPyramidal(m_)) {
        law = {.stiffness = 1.0 / cone.scaled};
        compliance_ = cone.scaled * (0.5 / (N - 1));
      } else {
        law = ConeLaw<T>::of(1.0 / cone.scaled, cone.mu);
        scales_[0] = cone.mu;
      }
    }
  }

  // A lane that does not have the point gets a harmless one.
  void place(const ContactPointOf<T>& point, MaskOf<T> present) {
    pos_ = select(present, point.pos, Vec3<T>{});
    if constexpr (N == 1) {
      frame_ = {select(present, point.normal, Vec3<T>::axis(2)), {}, {}};
    } else {
      frame_ = frameOf(point, present);
    }
  }

  // What a unit of each row's force does to one side.
  void directionsOn(int side, Force<T> (&directions)[N]) const {
    const Vec3<T> offset = offsetIn(m_, d_, bodies_[side], pos_);
    unrolled<N>([&](int i) {
      const Vec3<T> axis = frame_[i % 3] * (side ? scales_[i] : -scales_[i]);
      directions[i] = i < 3 ? Force<T>{cross(offset, axis), axis} : Force<T>{axis, {}};
    });
  }

  [[gnu::noinline]] void addSurfaceVelocities() {
    Motion<T> relative{};
    for (int side : upTo(2)) {
      const int geom = side ? pair_.pair.second : pair_.pair.first;
      const T* given = own_.geom_surfacevel[geom].data();
      if (!any(isNonzero(Vec3<T>::load(given)) || isNonzero(Vec3<T>::load(given + 3)))) continue;
      const Vec3<T> center = centerOfGeom(m_, d_, geom);
      Mat3<T> axes;
      orientOnBody(d_, bodies_[side], m_.geom_sameframe[geom], mounts(m_, d_).geom_quat[geom],
                   axes);
      relative += surfaceMotion(given, center, axes, pos_) * T(2 * side - 1);
    }
    const Vec3<T> rates = slidingRates(frame_, relative);
    for (int k : upTo(std::min(N - 1, 3))) velocity_[k + 1] += scales_[k + 1] * rates[k];
  }

  // Gives the pending depth.
  [[gnu::noinline]] T takeMocapMotion(const ContactPointOf<T>& point, MaskOf<T> present) {
    const MocapMotion<T> motion =
        relativeMocapMotion(m_, d_, bodies_[0], bodies_[1], select(present, point.pos, Vec3<T>{}));
    mocap_velocity_ = motion.velocity;
    const T depth = contact_.includemargin - skin(m_, own_) - point.distance;
    return select(present, motion.pendingDepth(point.normal, depth), T(0.0));
  }

  [[gnu::noinline]] void addMocapVelocity() {
    const auto& [spin, velocity] = mocap_velocity_;
    for (int i : upTo(N)) velocity_[i] += scales_[i] * dot(frame_[i % 3], i < 3 ? velocity : spin);
  }

  // From velocity_. kinds/surface.h has the bias of a contact that sticks.
  void aim(const ContactBlock<T>& block, T (&reference)[N]) {
    if (on_mocap_) [[unlikely]]
      addMocapVelocity();
    reference[0] = block.softness.reference(block.violation * scales_[0], velocity_[0]);
    if (any(block.softness.isSpringy()) && guardsSprings(m_)) [[unlikely]]
      reference[0] += scales_[0] * conservingShift(m_, d_, block.softness, block.violation,
                                                   velocity_[0] / scales_[0]);
    if (const MaskOf<T> capped = own_.opt.maxrecovery > 0.0; any(capped)) [[unlikely]] {
      const T most = scales_[0] * fastestRecovery(own_, velocity_[0] / scales_[0]);
      reference[0] = select(capped && block.violation < 0.0, min(reference[0], most), reference[0]);
    }
    if (m_.flg_adhesion) [[unlikely]]
      reference[0] += scales_[0] * compliance_ * contact_.adhesion;
    if constexpr (N > 1) {
      if (m_.flg_surfacevel) [[unlikely]]
        addSurfaceVelocities();
      unrolled<N - 1>([&](int k) { reference[k + 1] = -friction_.damping * velocity_[k + 1]; });
    }
  }

  // Holds and steadies its friction, as guards/ describes, and sets heading_. Gives true if that
  // turns it. lastRates(rates) gives those of the directions under the last step's acceleration.
  bool guard(const ContactBlock<T>& block, MaskOf<T> present, T (&reference)[N], auto lastRates) {
    if constexpr (N > 1) {
      const T h = own_.opt.timestep;
      const bool pyramid = isPyramidal(m_);
      const Exactly<N> dim;
      const MaskOf<T> steadied = present && sides_.isSteadied();
      heading_ = {};
      if (!any(steadied || sides_.remembersSlip())) return false;
      T spring[N], velocity[N];
      std::ranges::copy(velocity_, velocity);
      const T stiffness =
          select(holdsFriction<T>(contact_, pyramid), springAcross(friction_.damping, h), T(0.0));
      ratesAcross(frame_, contact_.friction, dim, sides_.slipAt(pos_), spring);
      unrolled<N - 1>([&](int k) {
        spring[k + 1] *= stiffness;
        reference[k + 1] -= spring[k + 1];
      });

      const SoftnessOf<T>& normal = block.softness;
      const T speed = velocity_[0] / scales_[0];
      const MaskOf<T> needed = steadied && everywhere<T>(pyramid) &&
                               Heading<T>::isNeeded(reference[1], reference[2],
                                                    normal.reference(block.violation, speed));
      const bool turns = any(needed);
      T excess[N];
      if (turns) {
        lastRates(excess);
        const auto mean = [&](int i) {
          return reference[i] + 0.5 * h * friction_.damping * excess[i];
        };
        heading_ = Heading<T>::along(mean(1), mean(2), needed);
        for (T* rows : {reference + 0, velocity + 0, spring + 0}) heading_.turn(rows[1], rows[2]);
      }

      const T of_spring = liftOf(spring, dim, pyramid);
      if (pyramid) reference[0] -= shareOfSpringLift(N) * of_spring;
      const T harmless = harmlessLift(block.violation, speed, normal.stiffness * normal.impedance,
                                      normal.damping, h);
      const T of_damper =
          select(steadied, friction_.damping * liftOf(velocity, dim, pyramid), T(0.0));
      if (!any(kMostLiftByVelocity * of_damper > harmless)) return turns;
      lastRates(excess);
      heading_.turn(excess[1], excess[2]);
      unrolled<N - 1>([&](int k) { excess[k + 1] -= reference[k + 1]; });
      reference[0] -=
          scales_[0] * harmfulLift(liftOf(excess, dim, pyramid), of_spring, of_damper, harmless);
      return turns;
    }
    return false;
  }

  void noteLoad(const ContactBlock<T>& block, const Place& where) {
    GuardedContact& guarded = rows_.guarded_contacts_.add();
    guarded.place = where;
    guarded.compliance = compliance_;
    guarded.normal_scale = scales_[0];
    const T speed = velocity_[0] / scales_[0];
    guarded.touch.sides = sides_;
    guarded.touch.steadiness = steadiness(block.violation, speed);
    guarded.touch.pace = paceOf(velocity_, Exactly<N>());
    if (!any(sides_.isSettled())) return;

    guarded.adhesion = contact_.adhesion;
    ContactLoad<T>& load = guarded.load;
    load.pos = pos_;
    load.up = N > 1 ? frame_[0] : Vec3<T>{};
    const SoftnessOf<T>& normal = block.softness;
    load.normal.reference = normal.reference(block.violation, speed);
    load.normal.violation = block.violation;
    load.normal.velocity = speed;
    load.normal.spring = normal.stiffness * normal.impedance;
    load.normal.damping = normal.damping;
    load.hardens = hardens_;
    load.holds = N > 1 ? holdsFriction<T>(contact_, isPyramidal(m_)) : everywhere<T>(false);
    load.slip = motionAcross(frame_, contact_.friction, Exactly<N>(), velocity_);
    load.has_torque = N > 3;
    load.friction_damping = N > 1 ? friction_.damping : T(0.0);
  }

  Place addOnBody(const ContactBlock<T>& block, MaskOf<T> present, const Law& law) {
    const int side = lastDof(m_, bodies_[0]) < 0 ? 1 : 0;
    auto& list = rows_.template list<BodyBlock<T, N>>();
    BodyBlock<T, N>& added = list.add();
    added.body = bodies_[side];
    added.law = law;
    directionsOn(side, added.directions);
    unrolled<N>([&](int i) { velocity_[i] = dot(d_.cvel[added.body], added.directions[i]); });
    aim(block, added.reference);
    const auto lastRates = [&](T* rates) {
      Motion<T> acceleration{};
      for (int dof : chainOf(m_, added.body)) acceleration += d_.cdof[dof] * d_.qacc_carry[dof];
      for (int i = 1; i < N; i++) rates[i] = dot(acceleration, added.directions[i]);
    };
    if (rows_.guarded_ && guard(block, present, added.reference, lastRates))
      heading_.turn(added.directions[1 % N], added.directions[2 % N]);
    added.keepOnly(present);
    return {N, list.size() - 1, 0.0};
  }

  Place addBetweenBodies(const ContactBlock<T>& block, MaskOf<T> present,
                         PackedBlock<T, N>& packed) {
    Force<T> directions[2][N];
    directionsOn(0, directions[0]);
    directionsOn(1, directions[1]);
    Scratch scratch(d_);
    const int most = chainLength(m_, bodies_[0]) + chainLength(m_, bodies_[1]);
    int* dofs = scratch.array<int>(most);
    T* values = scratch.array<T>(most * N);
    T velocity[N] = {};
    int first = most;
    forEachDofBetween(m_, bodies_[0], bodies_[1], [&](int dof, int side) {
      first--;
      dofs[first] = dof;
      unrolled<N>([&](int i) {
        values[first * N + i] = dot(d_.cdof[dof], directions[side][i]);
        velocity[i] += values[first * N + i] * d_.qvel[dof];
      });
    });
    assert(first < most && "pairs that move as one are not collided");
    const SparseJacobian<T, N> jacobian{{dofs + first, dofs + most}, values + first * N};
    std::ranges::copy(velocity, velocity_);
    aim(block, packed.reference);
    const auto lastRates = [&](T* rates) {
      std::fill_n(rates, N, T(0.0));
      for (int k : run(first, most - first)) {
        for (int i = 1; i < N; i++) rates[i] += values[k * N + i] * d_.qacc_carry[dofs[k]];
      }
    };
    if (rows_.guarded_ && guard(block, present, packed.reference, lastRates)) {
      for (int k : run(first, most - first)) heading_.turn(values[k * N + 1], values[k * N + 2]);
    }
    rows_.joinTrees(present, jacobian.dofs);
    return rows_.addCoupled(present, packed, jacobian);
  }

  PackedRows& rows_;
  const Model& m_;
  const Data<T>& d_;
  const Parameters<T>& own_;
  const ContactParameters<T>& contact_;
  const ContactPair& pair_;
  const int bodies_[2];
  const bool on_mocap_ = mocapMovesPair(m_, bodies_[0], bodies_[1]);
  Motion<T> mocap_velocity_;
  const CarryingSides<T> sides_;
  MaskOf<T> hardens_;
  Heading<T> heading_;
  Vec3<T> pos_;
  Mat3<T> frame_;
  T scales_[N], velocity_[N];
  T compliance_;  // along the normal, of all the rows together
  SoftnessOf<T> friction_;
};

template <class T>
[[gnu::noinline]] void PackedRows<T>::addWithoutRows(const ContactPair& pair, int dim,
                                                     const ContactPointOf<T>& point,
                                                     MaskOf<T> lanes) {
  if (!keeps_records_ || !any(lanes)) return;
  contact_records_.add() = {
      .place = {dim, -1, -1.0},
      .pair = pair,
      .bodies = {m_.geom_bodyid[pair.pair.first], m_.geom_bodyid[pair.pair.second]},
      .has_rows = false,
      .present = lanes,
      .distance = select(lanes, point.distance, T(0.0)),
      .pos = select(lanes, point.pos, Vec3<T>{}),
      .frame = frameOf(point, lanes)};
}

template <class T>
void PackedRows<T>::addContacts(const ContactParameters<T>& contact, const ContactPair& pair,
                                const ManifoldOf<T>& manifold) {
  const bool moves =
      lastDof(m_, m_.geom_bodyid[pair.pair.first]) != lastDof(m_, m_.geom_bodyid[pair.pair.second]);
  withDirections(contact.dim, [&](auto dim) {
    ContactPacker<dim()> packer(*this, contact, pair);
    for (const ContactPointOf<T>& point : manifold) {
      const MaskOf<T> acts = everywhere<T>(moves) && point.distance < contact.includemargin;
      if (any(acts)) packer.add(point, acts);
      const MaskOf<T> rest = point.distance <= manifold.margin && !acts;
      if (!any(rest)) [[likely]]
        continue;

      // One that sticks pulls across its gap, with no friction.
      const MaskOf<T> pulls = everywhere<T>(moves) && rest && contact.adhesion > 0.0;
      if (any(pulls)) ContactPacker<1>(*this, contact, pair).add(point, pulls);
      addWithoutRows(pair, contact.dim, point, rest && !pulls);
    }
  });
}

template <class T>
auto PackedRows<T>::addEdge(const ContactRecord& contact, int edge, MaskOf<T> lanes) -> Place {
  const int direction = 1 + edge / 2;
  Vec3<T> axes[kMostBlockRows];
  for (int i : upTo(contact.place.rows)) axes[i] = contact.frame[i % 3] * contact.scales[i];
  contact.heading.turn(axes[1], axes[2]);
  const Vec3<T> lean = axes[direction] * T(edge % 2 ? -1.0 : 1.0);
  const Vec3<T> force = direction < 3 ? contact.frame[0] + lean : contact.frame[0];
  const Vec3<T> torque = direction < 3 ? Vec3<T>{} : lean;
  const int first = contact.bodies[0], second = contact.bodies[1];
  const Force<T> sides[] = {supple::forceAt(m_, d_, first, contact.pos, -force, -torque),
                            supple::forceAt(m_, d_, second, contact.pos, force, torque)};
  if (lastDof(m_, first) < 0 || lastDof(m_, second) < 0) {
    const int side = lastDof(m_, first) < 0 ? 1 : 0;
    auto& blocks = list<BodyBlock<T, 1>>();
    blocks.add() = {{}, {sides[side]}, contact.bodies[side]};
    return {1, blocks.size() - 1, 0.0};
  }
  Scratch scratch(d_);
  const int most = chainLength(m_, first) + chainLength(m_, second);
  int* dofs = scratch.array<int>(most);
  T* values = scratch.array<T>(most);
  int start = most;
  forEachDofBetween(m_, first, second, [&](int dof, int side) {
    dofs[--start] = dof;
    values[start] = dot(d_.cdof[dof], sides[side]);
  });
  return addCoupled(lanes, PackedBlock<T, 1>{},
                    SparseJacobian<T>{{dofs + start, dofs + most}, values + start});
}

template auto PackedRows<Pack>::addEdge(const ContactRecord&, int, MaskOf<Pack>) -> Place;
template auto PackedRows<FloatPack>::addEdge(const ContactRecord&, int, MaskOf<FloatPack>) -> Place;
template void PackedRows<Pack>::addContacts(const ContactParameters<Pack>&, const ContactPair&,
                                            const ManifoldOf<Pack>&);
template void PackedRows<FloatPack>::addContacts(const ContactParameters<FloatPack>&,
                                                 const ContactPair&, const ManifoldOf<FloatPack>&);
template void PackedRows<DualPack>::addContacts(const ContactParameters<DualPack>&,
                                                const ContactPair&, const ManifoldOf<DualPack>&);
template void PackedRows<Taped>::addContacts(const ContactParameters<Taped>&, const ContactPair&,
                                             const ManifoldOf<Taped>&);

}  // namespace supple
