// Warnings of flexes that will not hold together.
#include "compiler/build/flexes.h"
#include "engine/data/flex_material.h"

namespace supple {

void warnOfLooseFlexes(Build& build) {
  const Model& m = build.m;
  for (const Flex* flex : build.all<Flex>()) {
    const int f = flex->id;
    const FlexMesh mesh(m, f);
    const bool has_forces = m.flex_edgestiffness[f] > 0 || m.flex_edgedamping[f] > 0 ||
                            (mesh.bends() && !isRod(mesh)) || mesh.stretches();
    if (m.flex_rigid[f] || m.flex_edgeequality[f] || has_forces) continue;
    reportWarning(ModelError(flex->source, flex->name,
                             "it is not rigid, and no equality or elasticity holds it together")
                      .what());
  }
}

void checkFlexStability(Build& build, const Model& m) {
  if (!m.nflex || integratesElasticity(m)) return;
  if (hasPassiveContact(m)) fail("passive contact needs {}", kImplicitSettings);
  if (guardsSomeFlex(m)) return;
  for (const Flex* flex : build.all<Flex>()) {
    // It falls at least in proportion to the timestep.
    const double growth = explicitGrowth(m, flex->id);
    if (growth <= 1 || hasImplicitSettings(m)) continue;
    const double h = m.opt.timestep;
    reportWarning(
        ModelError(flex->source, flex->name,
                   fmt::format("it is too stiff for a timestep of {}, and will be unstable: "
                               "use {}, a timestep below {:.1g}, or no compat",
                               h, kImplicitSettings, 0.6 * h / growth))
            .what());
  }
}

}  // namespace supple
