#include "engine/batch/lanes.h"

#include "engine/actuator/actuation.h"
#include "engine/actuator/transmission.h"
#include "engine/data/model_fields.h"
#include "engine/dynamics/inertia.h"
#include "engine/step/integrate.h"
#include "engine/step/smooth.h"

namespace supple {
namespace {

// Calls visit(field of mjData, the same field of Data<Pack>) for the arrays of fixed size.
template <class Visit>
void forEachArray(Visit visit) {
  const size_t* offset = kDataOffsets<Pack>;
  for (const Field& field : fieldsOf<mjData>()) {
    Field wide = field;
    wide.offset = *offset++;
    if (field.storage == Storage::kBuffer) visit(field, wide);
  }
}

void forwardSmooth(const Model& m, Data<Pack>& d) {
  placeEverything(m, d);
  makeInertia(m, d);
  factorInertia(m, d);
  transmission(m, d);
  velocityForces(m, d);
  actuation(m, d);
  smoothAcceleration(m, d);
  std::copy_n(d.qacc_smooth, m.nv, d.qacc);
  std::fill_n(d.qfrc_constraint, m.nv, Pack(0.0));
}

}  // namespace

// The arrays are the bottom of the scratch arena, and are never given back.
Lanes::Lanes(const Model& m)
    : m_(m), workspace_(m.narena), d_(*workspace_.scratch.filled<LaneData<Pack>>(1)) {
  d_.arena = &workspace_;
  forEachParameter(d_.own, [&]<class Member>(const char* name, Member& member) {
    const ModelField& field = *findModelField(name);
    auto* packs = reinterpret_cast<Pack*>(&member);
    if constexpr (std::is_pointer_v<Member>) {
      packs = workspace_.scratch.array<Pack>(field.count(*raw(m)));
      member = reinterpret_cast<Member>(packs);
    }
    std::copy_n(reinterpret_cast<const double*>(field.bytesIn(*raw(m)).data()),
                field.count(*raw(m)), packs);
  });
  forEachArray([&](const Field& field, const Field& wide) {
    const size_t copies = field.type == FieldType::kDouble ? Pack::kLanes : 1;
    wide.setPointerIn(&d_, workspace_.scratch.filled<std::byte>(field.bytes(*raw(m)) * copies));
  });
}

template <class Visit>
void Lanes::forEachNumber(const mjData& world, Visit visit) const {
  forEachArray([&](const Field& field, const Field& wide) {
    if (field.type != FieldType::kDouble) return;
    auto* narrow = reinterpret_cast<double*>(field.pointerIn(&world));
    auto* packs = reinterpret_cast<Pack*>(wide.pointerIn(&d_));
    for (size_t i = 0; i < field.bytes(*raw(m_)) / sizeof(double); i++) visit(packs[i], narrow[i]);
  });
}

void Lanes::load(int lane, const mjData& world) {
  d_.time.setLane(lane, world.time);
  forEachNumber(world, [&](Pack& pack, double& number) { pack.setLane(lane, number); });
}

void Lanes::store(int lane, mjData& world) const {
  world.time = d_.time.lane(lane);
  forEachNumber(world, [&](Pack& pack, double& number) { number = pack.lane(lane); });
}

void Lanes::stepSmooth() {
  forwardSmooth(m_, d_);
  if (m_.opt.integrator == mjINT_RK4) return rungeKutta(m_, d_, forwardSmooth);
  integrateOnce(m_, d_, static_cast<mjtIntegrator>(m_.opt.integrator));
}

}  // namespace supple
