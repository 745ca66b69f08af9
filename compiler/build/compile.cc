#include "compiler/build/compile.h"

#include <supple/log.h>

#include "compiler/build/build.h"
#include "compiler/build/plain_links.h"
#include "compiler/build/resting_links.h"
#include "compiler/build/stopwatch.h"
#include "compiler/edit/editing.h"
#include "compiler/schema/limits.h"
#include "engine/api/dispatch.h"
#include "engine/base/log.h"
#include "engine/data/quirks.h"
#include "generated/api.h"

namespace supple {
namespace {

// Sizes that a model states as a bare number, with no data behind them.
void checkStatedSizes(const Spec& spec) {
  const auto check = [](const char* attribute, int size) {
    try {
      limits.stated.check(size);
    } catch (const Error& error) {
      fail("attribute '{}': {}", attribute, error.what());
    }
  };
  check("nkey", spec.nkey);
  check("nuserdata", spec.nuserdata);
  check("nuser_*",
        std::max({spec.nuser_body, spec.nuser_jnt, spec.nuser_geom, spec.nuser_site, spec.nuser_cam,
                  spec.nuser_tendon, spec.nuser_actuator, spec.nuser_sensor}));
  for (const Numeric& numeric : spec.all<Numeric>())
    blame(numeric, [&] { check("size", numeric.size); });
  for (const Sensor& sensor : spec.all<Sensor>()) {
    blame(sensor, [&] {
      check("dim", sensor.dim);
      check("nsample", sensor.nsample);
    });
  }
  double activations = 0;
  for (const Actuator& actuator : spec.all<Actuator>()) {
    blame(actuator, [&] {
      check("actdim", actuator.actdim);
      check("nsample", actuator.nsample);
      limits.stated.check(activations += std::max(actuator.actdim, 0));
    });
  }
}

void warnOfMixedSolrefs(Build& build) {
  forEachKind([&]<class N>() {
    for (const N* node : build.all<N>()) {
      [[maybe_unused]] const auto check = [&](const double* solref) {
        if (std::isnan(solref[0]) || (solref[0] > 0) == (solref[1] > 0)) return;
        reportWarning(ModelError(node->source, node->name,
                                 "a solref with only one positive number acts as the default")
                          .what());
      };
      if constexpr (requires { node->solref; }) check(node->solref);
      if constexpr (requires { node->solref_limit; }) {
        check(node->solref_limit);
        check(node->solref_friction);
      }
    }
  });
}

void storeSettings(Build& build) {
  const Spec& spec = build.spec;
  Model& m = build.m;

  m.opt = spec.option;
  m.vis = spec.visual;
  if (hasQuirk(m.opt, quirk::kHeadlightAlwaysOn))
    m.vis.headlight.active = m.vis.headlight.active != 0;
  m.njmax = spec.njmax;
  m.nconmax = spec.nconmax;
  m.nuserdata = spec.nuserdata;
  constexpr mjtSize kBytesPerDof = 4096, kLeastBytes = 1 << 20;
  m.narena = spec.memory > 0   ? spec.memory
             : spec.nstack > 0 ? spec.nstack * mjtSize{sizeof(mjtNum)}
                               : kLeastBytes + kBytesPerDof * m.nv;
}

// These need the inertia that each joint feels.
void tuneSprings(Build& build, Model& m) {
  build.each<Joint>([&](Joint& joint) {
    const auto [time, ratio] = joint.springdamper;
    if (time <= 0 || ratio <= 0) return;
    const int first = m.jnt_dofadr[joint.id], count = dofCount(joint.type);
    const double inertia = count / max(std::accumulate(m.dof_invweight0 + first,
                                                       m.dof_invweight0 + first + count, 0.0),
                                       mjMINVAL);
    m.jnt_stiffness[joint.id] = inertia / square(time * ratio);
    std::fill_n(m.dof_damping + first, count, 2 * inertia / time);
  });
}

// A side site that was placed for MuJoCo 3.12 can let a tendon snap through its geom within the
// joints' ranges. MuJoCo 4.2 finds no length range then, and refuses the model. Gives whether the
// actuator's tendon has such sites, and now follows the older rule.
bool takeOlderSideSites(Model& m, int actuator) {
  if (m.actuator_trntype[actuator] != mjTRN_TENDON) return false;
  const int tendon = m.actuator_trnid[actuator][0];
  for (int w : run(m.tendon_adr[tendon], m.tendon_num[tendon])) {
    const bool is_geom = m.wrap_type[w] == mjWRAP_SPHERE || m.wrap_type[w] == mjWRAP_CYLINDER;
    if (is_geom && m.wrap_prm[w] >= 0) return !std::exchange(m.tendon_halfplane[tendon], true);
  }
  return false;
}

// Only limits and equalities may stop the search.
void findLengthRanges(Build& build, mjModel& model, mjData& data) {
  const mjLROpt& options = build.spec.compiler.LRopt;
  model.opt.disableflags = mjDSBL_FRICTIONLOSS | mjDSBL_CONTACT | mjDSBL_SPRING | mjDSBL_DAMPER |
                           mjDSBL_GRAVITY | mjDSBL_ACTUATION | mjDSBL_SENSOR;
  if (options.timestep > 0) model.opt.timestep = options.timestep;
  build.each<Actuator>([&](Actuator& actuator) {
    const bool muscle = actuator.gaintype == mjGAIN_MUSCLE || actuator.biastype == mjBIAS_MUSCLE;
    if (options.mode > mjLRMODE_MUSCLE || (options.mode == mjLRMODE_MUSCLE && muscle))
      limits.settling.check(options.inttotal / model.opt.timestep);
    char error[500];
    while (!api::mj_setLengthRange(&model, &data, actuator.id, &options, error, sizeof error)) {
      if (!takeOlderSideSites(view(&model), actuator.id)) throwError(error);
      api::mj_setConst(&model, &data);
    }
  });
}

void overrideStatistics(const mjStatistic& given, mjStatistic& stat) {
  for (auto member : {&mjStatistic::meaninertia, &mjStatistic::meanmass, &mjStatistic::meansize,
                      &mjStatistic::extent}) {
    if (!std::isnan(given.*member)) stat.*member = given.*member;
  }
  if (!std::isnan(given.center[0])) std::ranges::copy(given.center, stat.center);
}

void deriveConstants(Build& build, mjModel& model) {
  const Spec& spec = build.spec;
  if (spec.compiler.settotalmass > 0) api::mj_setTotalmass(&model, spec.compiler.settotalmass);
  for (int k : upTo(model.nkey)) api::mj_normalizeQuat(&model, model.key_qpos + k * model.nq);
  model.opt.enableflags &= ~mjENBL_SLEEP;  // the constants are those of a model that is awake
  const DataPtr data = makeData(model);
  recallMeshConstants(build, view(&model));
  kernels().compileModel(view(&model), view(data.get()));
  keepMeshConstants(build, view(&model));
  tuneSprings(build, view(&model));
  storePlasticKeys(build, view(&model));
  checkFlexStability(build, view(&model));
  findLengthRanges(build, model, *data);
  model.opt = spec.option;
  overrideStatistics(spec.stat, model.stat);
  api::mj_resetData(&model, data.get());  // warns if trees cannot start asleep as they ask
}

}  // namespace

void placeTree(Build& build, bool drops_visuals) {
  build.spec.timers.resize(mjNCTIMER);
  build.scaling = std::make_unique<Scaling>(build.spec);
  for (Element* element : build.spec.elements()) element->id = -1;
  build.list();
  build.number();
  if (drops_visuals) dropMasslessVisuals(build);
  for (auto step : {prepareMeshes, placeElements, findSpringBodies}) step(build);
}

ModelPtr compile(Spec& spec, const MemoryFiles* files) {
  bool is_outdated = false;
  ModelPtr compiled = blame(spec.source, "", [&] {
    if (spec.departures) fail("the spec has been attached to another: compile that one");
    spec.warnings.clear();
    spec.timers.assign(mjNCTIMER, 0);
    const Stopwatch whole(spec, mjCTIMER_TOTAL);
    const WarningRecorder recorder(spec.warnings);
    keepFiles(spec, files);
    completeElements(spec);
    Build build(spec, spec.files.get());
    checkStatedSizes(spec);
    placeTree(build, spec.compiler.discardvisual);
    for (auto step :
         {simplifyTree,     storePlugins,      storeMeshes,        storeHeightFields,
          storeTextures,    storeBodies,       storeGeomsAndSites, storeCamerasAndLights,
          storeSkins,       storeContactPairs, storeTendons,       storeEqualities,
          storeActuators,   storeSensors,      storeSpringBones,   storeSparsity,
          storeFlexes,      storeCustom,       storeKeys,          storeUserData,
          storeNames,       storeSettings,     storePluginStates,  warnOfMixedSolrefs,
          warnOfLooseFlexes}) {
      step(build);
    }
    ModelPtr model = build.draft.finish();
    deriveConstants(build, *model);
    findPlainLinks(*model);
    is_outdated = keepRestingLinksApart(build, *model);
    return model;
  });
  if (is_outdated) return compile(spec, files);
  if (mju_getLogConfig().topics & 1 << (mjTOPIC_TIME_CMP - 1)) {
    mju_info(mjTOPIC_TIME_CMP, "compile time: %.1f ms, of which assets took %.1f ms",
             1e3 * spec.timers[mjCTIMER_TOTAL], 1e3 * spec.timers[mjCTIMER_ASSETS]);
  }
  return compiled;
}

}  // namespace supple
