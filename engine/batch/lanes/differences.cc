#include "engine/batch/lanes/differences.h"

#include "engine/batch/lanes.h"
#include "engine/collision/primitive/closed_forms.h"
#include "engine/data/first_guess.h"
#include "engine/data/model_snapshot.h"
#include "engine/solver/convergence.h"
#include "generated/kernel.h"

namespace supple::lanes {
namespace {

// Lanes always solve to convergence, by Newton's method. Another solver must be seen to converge.
bool solverMayConverge(const Model& m) {
  constexpr int kIterationsToConverge = 20;
  const bool has_same_optimum = (m.opt.solver == mjSOL_CG || m.opt.solver == mjSOL_PGS) &&
                                m.opt.noslip_iterations == 0 && m.nflex == 0 &&
                                m.opt.tolerance <= kDefaultTolerance;
  return (m.opt.solver == mjSOL_NEWTON || has_same_optimum) &&
         m.opt.iterations >= kIterationsToConverge;
}

bool hasConverged(const Model& m, const WorldData& d) {
  const int islands = std::max(d.nisland, 1);
  return islands <= std::ssize(d.solver_niter) &&
         *std::max_element(d.solver_niter, d.solver_niter + islands) < m.opt.iterations;
}

// Whether a step would call any of the user's callbacks. Lanes call none.
bool callsBack(const Model& m, bool with_sensors) {
  const auto has = [](const int* types, mjtSize count, int type) {
    return std::count(types, types + count, type) > 0;
  };
  const bool actuates = !disabled(m, mjDSBL_ACTUATION);
  return mjcb_passive || mjcb_contactfilter || (mjcb_control && actuates) ||
         (mjcb_sensor && with_sensors && has(m.sensor_type, m.nsensor, mjSENS_USER)) ||
         (mjcb_act_dyn && has(m.actuator_dyntype, m.nactuator, mjDYN_USER)) ||
         (mjcb_act_gain && has(m.actuator_gaintype, m.nactuator, mjGAIN_USER)) ||
         (mjcb_act_bias && has(m.actuator_biastype, m.nactuator, mjBIAS_USER));
}

// Lanes find the contacts anew for every input, and one world only for the positions. That is the
// greater cost where many come from the colliders that take one world at a time.
bool collidersDominate(const Model& m, const WorldData& d) {
  constexpr int kDofsPerContact = 4;  // that lanes step in the time of such a contact
  int costly = 0;
  for (const mjContact& contact : std::span(d.contact, d.ncon)) {
    const int first = m.geom_type[contact.geom[0]], second = m.geom_type[contact.geom[1]];
    if (second == mjGEOM_SDF) return true;
    costly += first != mjGEOM_PLANE && !primitives::covers(first, second);
  }
  return kDofsPerContact * costly > m.nv;
}

// Lanes measure distances anew for every input too, one world at a time.
bool distancesDominate(const Model& m) {
  int pairs = 0;
  for (int s : upTo(m.nsensor)) {
    if (m.sensor_type[s] < mjSENS_GEOMDIST || m.sensor_type[s] > mjSENS_GEOMFROMTO) continue;
    const auto geomsOf = [&](int type, int id) {
      return type == mjOBJ_BODY ? m.body_geomnum[id] : 1;
    };
    pairs += geomsOf(m.sensor_objtype[s], m.sensor_objid[s]) *
             geomsOf(m.sensor_reftype[s], m.sensor_refid[s]);
  }
  constexpr int kPairsPerDof = 4;  // that take as long as lanes save
  return pairs > kPairsPerDof * m.nv;
}

// What the solver leaves would be divided by eps.
Model withoutTolerance(const mjModel& m) {
  Model copy = view(&m);
  copy.opt.solver = mjSOL_NEWTON;
  copy.opt.tolerance = 0;
  return copy;
}

class Differences final : public Cache, public ManySteps {
 public:
  explicit Differences(const mjModel& m)
      : snapshot_(m),
        model_(withoutTolerance(m)),
        plan_(*raw(model_), {}),
        uses_newton_(m.opt.solver == mjSOL_NEWTON) {
    if (plan_.stepsAlone()) return;
    lanes_.reset(kernel::newLanes(plan_, false));
    lanes_->startAfresh();
    has_slow_sensors_ = distancesDominate(model_) || anyOf(m.nsensor, [&](int s) {
                          return plan_.pathOf(s) == SensorPath::kAfterForward;
                        });
  }

  bool suits(const mjModel& m) const { return snapshot_.matches(m); }

  bool hasLanes() const { return lanes_ != nullptr; }

  bool begin(const WorldData& nominal, bool with_sensors) override {
    if ((with_sensors && has_slow_sensors_) || collidersDominate(model_, nominal)) return false;
    if (!uses_newton_ && !hasConverged(model_, nominal)) return false;
    if (model_.nmesh > 0 || model_.nhfield > 0) lanes_->startAfresh();
    return true;
  }

  int width() const override { return lanes_->count(); }

  unsigned step(std::span<double* const> rows, std::span<double* const> readings) override {
    lanes_->load(rows, mjSTATE_INTEGRATION);
    const unsigned failed = lanes_->step(rows, readings.empty() ? 0 : unsigned{kSensors});
    if (!readings.empty()) lanes_->read(sensordata_, readings);
    return failed;
  }

 private:
  const ModelSnapshot snapshot_;
  const Model model_;
  const BatchPlan plan_;
  const bool uses_newton_;
  const Field& sensordata_ =
      *std::ranges::find(fieldsOf<mjData>(), offsetof(mjData, sensordata), &Field::offset);
  std::unique_ptr<Lanes> lanes_;
  bool has_slow_sensors_ = false;  // that would cost more than lanes save
};

Differences* differencesOf(const Model& m, WorldData& d) {
  constexpr int kLeastInputs = 4;  // with fewer, most of a pack would be idle
  if (2 * m.nv + m.na + m.nu < kLeastInputs || !solverMayConverge(m)) return nullptr;
  std::unique_ptr<Cache>& cache = worldWorkspace(d).differences;
  if (!cache || !static_cast<Differences&>(*cache).suits(*raw(m)))
    cache = std::make_unique<Differences>(*raw(m));
  auto& differences = static_cast<Differences&>(*cache);
  return differences.hasLanes() ? &differences : nullptr;
}

}  // namespace

ManySteps* differencesInLanes(const Model& m, WorldData& d, bool with_sensors) {
  return callsBack(m, with_sensors) ? nullptr : differencesOf(m, d);
}

void prepareDifferences(const Model& m, WorldData& d) { differencesOf(m, d); }

}  // namespace supple::lanes
