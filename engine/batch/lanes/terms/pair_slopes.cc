#include "engine/batch/lanes/terms/pair_slopes.h"

#include "engine/dynamics/tree/dof_groups.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/solver/sloped_solver.h"

namespace supple::lanes {
namespace {

template <template <class> class Numbers>
void setDuals(Numbers<DualPack>& duals, const Numbers<Pack>& values, const Numbers<Pack>& slopes) {
  for (size_t k = 0; k < sizeof values / sizeof(Pack); k++) {
    reinterpret_cast<DualPack*>(&duals)[k] = {reinterpret_cast<const Pack*>(&values)[k],
                                              reinterpret_cast<const Pack*>(&slopes)[k]};
  }
}

// The change of a rotation matrix under a small turn in the world.
Mat3<Pack> turned(const Vec3<Pack>& turn, const Mat3<Pack>& axes) {
  return {axes[2] * turn.y - axes[1] * turn.z, axes[0] * turn.z - axes[2] * turn.x,
          axes[1] * turn.x - axes[0] * turn.y};
}

Model withContactsAlone(Model m) {
  m.opt.disableflags |= mjDSBL_EQUALITY | mjDSBL_FRICTIONLOSS | mjDSBL_LIMIT;
  return m;
}

std::array<int, 2> bodiesOf(const Model& m, const TouchingPair& touching) {
  return {m.geom_bodyid[touching.pair.pair.first], m.geom_bodyid[touching.pair.pair.second]};
}

std::pair<int, int> lastDofsOf(const Model& m, const TouchingPair& touching) {
  const auto [first, second] = bodiesOf(m, touching);
  return std::minmax({lastDof(m, first), lastDof(m, second)});
}

}  // namespace

PairSlopes::PairSlopes(const Model& m, Data<DualPack>& d, PlacedGeoms<DualPack>& geoms,
                       SlopedCollision<DualPack>& collision)
    : m_(m),
      d_(d),
      contacts_alone_(withContactsAlone(m)),
      rows_(contacts_alone_, d),
      geoms_(geoms),
      collision_(collision),
      lanes_(2 * m.nv) {
  inputs_.reserve(2 * m.nv);
}

// Pairs that the same dofs move share their passes.
void PairSlopes::add(const StepLog& log, SlopeMatrix& slopes) {
  values_ = log.values;
  for (const TouchingPair* first = log.pairs.begin(); first != log.pairs.end();) {
    const std::pair<int, int> dofs = lastDofsOf(m_, *first);
    const TouchingPair* const end = std::find_if(
        first, log.pairs.end(), [&](const auto& other) { return lastDofsOf(m_, other) != dofs; });
    sides_[0].last_dof = dofs.first;
    sides_[1].last_dof = dofs.second;
    if (dofs.first != dofs.second) addAlike({first, end}, slopes);
    first = end;
  }
}

// A velocity that the two bodies share has no bearing on their contacts.
void PairSlopes::listInputs() {
  const int nv = static_cast<int>(m_.nv);
  const auto bodyOf = [&](const Side& side) {
    return side.last_dof < 0 ? kWorld : m_.dof_bodyid[side.last_dof];
  };
  const auto list = [&](int input) {
    lanes_[input] = static_cast<int>(inputs_.size());
    inputs_.push_back(input);
  };
  inputs_.clear();
  forEachDofMovingEither(m_, bodyOf(sides_[0]), bodyOf(sides_[1]), [&](int i) {
    list(i);
    lanes_[nv + i] = -1;
  });
  moving_dofs_ = static_cast<int>(inputs_.size());
  forEachDofBetween(m_, bodyOf(sides_[0]), bodyOf(sides_[1]), [&](int i, int) { list(nv + i); });
}

// The positions up to a dof shift its axis S by  shift x S.
void PairSlopes::move(Side& side, int first_lane) {
  Motion<Pack> shift{};
  Motion<DualPack> velocity{};
  Motion<DualPack> acceleration{};
  for (int i : chainOf(m_, side.last_dof < 0 ? kWorld : m_.dof_bodyid[side.last_dof])) {
    if (startsGroup(m_, i)) {
      for (int k : groupOf(m_, i)) shift += values_->cdof[k] * unitIn(lanes_[k] - first_lane);
    }
    setDuals<Motion>(d_.cdof[i], values_->cdof[i], cross(shift, values_->cdof[i]));
    d_.qvel[i].slope = unitIn(lanes_[m_.nv + i] - first_lane);
    velocity += d_.cdof[i] * d_.qvel[i];
    const double rate = d_.qacc[i].value.lane(0);
    acceleration += {d_.cdof[i].angular * rate, d_.cdof[i].linear * rate};
  }
  side.shift = shift;
  side.velocity = velocity;
  side.acceleration = acceleration;
}

// The origin of the spatial vectors is held where it is.
void PairSlopes::place(int body, const Side& side) {
  const Data<Pack>& values = *values_;
  const Vec3<Pack>& turn = side.shift.angular;
  const int root = m_.body_rootid[body];
  const auto shifted = [&](const Vec3<Pack>& point) {
    return side.shift.at(point - values.subtree_com[root]);
  };
  d_.subtree_com[root] = values.subtree_com[root];
  if (m_.body_mocapid[root] >= 0) {
    d_.xpos[root] = values.xpos[root];
    d_.xquat[root] = values.xquat[root];
  }
  for (int b : {body, m_.body_weldid[body]})
    setDuals<Vec3>(d_.xpos[b], values.xpos[b], shifted(values.xpos[b]));
  setDuals<Mat3>(d_.xmat[body], values.xmat[body], turned(turn, values.xmat[body]));
  setDuals<Mat3>(d_.ximat[body], values.ximat[body], turned(turn, values.ximat[body]));
  setDuals<Quat>(d_.xquat[body], values.xquat[body],
                 Quat<Pack>::of(0.0, turn * 0.5) * values.xquat[body]);
  d_.cvel[body] = side.velocity;
}

void PairSlopes::addAlike(std::span<const TouchingPair> pairs, SlopeMatrix& slopes) {
  listInputs();
  const int count = static_cast<int>(inputs_.size());
  const std::span<const int> dofs(inputs_.data(), moving_dofs_);
  const int forces = Inputs(m_).qacc;
  Scratch scratch(d_);
  auto* const total = scratch.array<DualPack>(m_.nv);
  for (int first = 0; first < count; first += Pack::kLanes) {
    for (Side& side : sides_) move(side, first);
    geoms_.forgetPoses();
    rows_.begin(false);
    for (const TouchingPair& touching : pairs) {
      for (int body : bodiesOf(m_, touching))
        place(body, sides_[lastDof(m_, body) == sides_[1].last_dof]);
      collision_.collide(touching, rows_);
    }

    for (int i : dofs) total[i] = 0.0;
    Force<DualPack> load{};  // on the side that moves, if only one does
    addForcesOfRows(m_, d_, rows_, sides_[1].acceleration, load, total);
    const int lanes = std::min(Pack::kLanes, count - first);
    for (int i : dofs) {
      if (sides_[0].last_dof < 0) total[i] += dot(d_.cdof[i], load);
      double* const row = slopes[i];
      for (int k : upTo(lanes)) row[inputs_[first + k]] += total[i].slope.lane(k);
      if (first == 0) row[forces] += total[i].value.lane(0);
    }
  }
}

}  // namespace supple::lanes
