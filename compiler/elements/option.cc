// <option> and its <flag>.
#include "compiler/elements/common.h"

namespace supple {
namespace {

void readDisabledGroups(mjOption& options, std::string_view text, const Traits& /*traits*/) {
  for (int group : readNumbers<int>(text)) {
    if (group < 0 || group > 30) fail("groups run from 0 to 30");
    options.disableactuator |= 1 << group;
  }
}

Written writeDisabledGroups(const mjOption& options, const Traits& /*traits*/) {
  std::vector<int> groups;
  for (int group = 0; group <= 30; group++) {
    if (options.disableactuator & 1 << group) groups.push_back(group);
  }
  return writeNumbers<int>(groups);
}

// Wide's keyword comes next after MuJoCo's, and its value does not.
constexpr int kPlaceOfWide = mjSOL_NEWTON + 1;

void readSolver(mjOption& options, std::string_view text, const Traits& traits) {
  const int place = readKeyword(text, traits.keywords);
  options.solver = place == kPlaceOfWide ? mjSOL_WIDE : place;
}

Written writeSolver(const mjOption& options, const Traits& traits) {
  if (options.solver == kPlaceOfWide) fail("{} is none of its values", options.solver);
  return writeKeyword(options.solver == mjSOL_WIDE ? kPlaceOfWide : options.solver,
                      traits.keywords);
}

constexpr auto kOption = std::array{
    attribute<&mjOption::timestep>(
        "timestep", {.initial = "0.002", .bound = Bound::kPositive, .doc = "Seconds per step."}),
    attribute<&mjOption::integrator>("integrator",
                                     {.initial = "Euler",
                                      .keywords = "Euler RK4 implicit implicitfast discrete",
                                      .doc = "Time-stepping scheme."}),
    attribute<&mjOption::gravity>("gravity",
                                  {.initial = "0 0 -9.81", .doc = "Acceleration of free fall."}),
    attribute<&mjOption::wind>("wind", {.doc = "Velocity of the medium."}),
    attribute<&mjOption::density>("density", {.doc = "Density of the medium."}),
    attribute<&mjOption::viscosity>("viscosity", {.doc = "Viscosity of the medium."}),
    attribute<&mjOption::magnetic>(
        "magnetic", {.initial = "0 -0.5 0", .doc = "The field that magnetometers read."}),
    Attribute<mjOption>{
        "solver",
        {.initial = "Newton", .keywords = "PGS CG Newton Wide", .doc = "Constraint solver."},
        readSolver,
        writeSolver,
        {Syntax::kKeyword}},
    attribute<&mjOption::iterations>("iterations",
                                     {.initial = "100", .doc = "Most solver iterations."}),
    attribute<&mjOption::tolerance>("tolerance",
                                    {.initial = "1e-8", .doc = "Where the solver stops."}),
    attribute<&mjOption::ls_iterations>("ls_iterations",
                                        {.initial = "50", .doc = "Most steps of a line search."}),
    attribute<&mjOption::ls_tolerance>("ls_tolerance",
                                       {.initial = "0.01", .doc = "Where a line search stops."}),
    attribute<&mjOption::noslip_iterations>(
        "noslip_iterations", {.doc = "Sweeps that remove the creep of soft friction."}),
    attribute<&mjOption::noslip_tolerance>("noslip_tolerance",
                                           {.initial = "1e-6", .doc = "Where those sweeps stop."}),
    attribute<&mjOption::wide_substeps>(
        "wide_substeps", {.initial = "4",
                          .bound = Bound::kPositive,
                          .doc = "Substeps of the Wide solver in a step. An extension."}),
    attribute<&mjOption::wide_iterations>("wide_iterations",
                                          {.initial = "1",
                                           .bound = Bound::kPositive,
                                           .doc = "Its sweeps in each substep. An extension."}),
    attribute<&mjOption::maxrecovery>(
        "maxrecovery",
        {.bound = Bound::kNonNegative,
         .doc = "Fastest that an overlap is undone, or 0 for no cap. An extension."}),
    attribute<&mjOption::cone>("cone", {.initial = "pyramidal",
                                        .keywords = "pyramidal elliptic",
                                        .doc = "Shape of friction cones."}),
    attribute<&mjOption::fricmix>(
        "fricmix", {.initial = "max",
                    .keywords = "max geometric min",
                    .doc = "How the frictions of two geoms of equal priority combine."}),
    attribute<&mjOption::solmix>(
        "solmix",
        {.initial = "average",
         .keywords = "average series",
         .doc = "How their solref and solimp combine: as a mean, or as two springs in series."}),
    attribute<&mjOption::impratio>(
        "impratio", {.initial = "1", .doc = "Hardness of friction against the normal force."}),
    attribute<&mjOption::jacobian>(
        "jacobian", {.initial = "auto",
                     .keywords = "dense sparse auto",
                     .doc = "Storage of mjData.efc_J. `auto` is sparse from 60 dofs."}),
    attribute<&mjOption::ccd_iterations>(
        "ccd_iterations", {.initial = "35", .doc = "Most steps of a convex collision."}),
    attribute<&mjOption::ccd_tolerance>(
        "ccd_tolerance", {.initial = "1e-6", .doc = "Accuracy of convex collisions."}),
    attribute<&mjOption::sleep_tolerance>(
        "sleep_tolerance", {.initial = "1e-3", .doc = "Speed below which a tree may sleep."}),
    attribute<&mjOption::sdf_iterations>(
        "sdf_iterations", {.initial = "10", .doc = "Steps of a distance field search."}),
    attribute<&mjOption::sdf_initpoints>(
        "sdf_initpoints", {.initial = "40", .doc = "Starting points of that search."}),
    attribute<&mjOption::o_margin>("o_margin",
                                   {.doc = "Margin of all contacts, under the flag `override`."}),
    attribute<&mjOption::o_solref>("o_solref", solref("Their solref.")),
    attribute<&mjOption::o_solimp>("o_solimp", solimp("Their solimp.")),
    attribute<&mjOption::o_friction>(
        "o_friction",
        {.initial = "1 1 0.005 0.0001 0.0001", .partial = true, .doc = "Their friction."}),
    Attribute<mjOption>{"actuatorgroupdisable",
                        {.doc = "Groups of actuators that exert no force."},
                        readDisabledGroups,
                        writeDisabledGroups,
                        {Syntax::kInteger, 0}},
    attribute<&mjOption::compat>("compat",
                                 {.initial = "none",
                                  .keywords = "none 3.12 4.2",
                                  .doc = "Give the numbers of a release of MuJoCo. An extension."}),
};

template <auto kBit>
constexpr Attribute<mjOption> flag(const char* name, const char* doc) {
  constexpr bool kStandard = std::is_same_v<decltype(kBit), mjtDisableBit>;
  return {name,
          {.initial = kStandard ? "enable" : "disable", .keywords = "disable enable", .doc = doc},
          [](mjOption& options, std::string_view text, const Traits& traits) {
            int& flags = kStandard ? options.disableflags : options.enableflags;
            flags = (readKeyword(text, traits.keywords) == 1) != kStandard ? flags | kBit
                                                                           : flags & ~kBit;
          },
          [](const mjOption& options, const Traits& traits) {
            const bool set = (kStandard ? options.disableflags : options.enableflags) & kBit;
            return writeKeyword(set != kStandard, traits.keywords);
          },
          {Syntax::kKeyword}};
}

constexpr auto kFlags = std::array{
    flag<mjDSBL_CONSTRAINT>("constraint", "All constraints."),
    flag<mjDSBL_EQUALITY>("equality", "Equalities."),
    flag<mjDSBL_FRICTIONLOSS>("frictionloss", "Dry friction."),
    flag<mjDSBL_LIMIT>("limit", "Limits."),
    flag<mjDSBL_CONTACT>("contact", "Contacts."),
    flag<mjDSBL_SPRING>("spring", "Springs."),
    flag<mjDSBL_DAMPER>("damper", "Dampers. With springs off too, no passive force acts."),
    flag<mjDSBL_GRAVITY>("gravity", "Gravity."),
    flag<mjDSBL_CLAMPCTRL>("clampctrl", "Clamping of controls."),
    flag<mjDSBL_WARMSTART>("warmstart", "Starting the solver from the last step."),
    flag<mjDSBL_FILTERPARENT>("filterparent", "No contact between a body and its parent."),
    flag<mjDSBL_ACTUATION>("actuation", "Actuators."),
    flag<mjDSBL_REFSAFE>("refsafe", "Time constants of at least two steps."),
    flag<mjDSBL_SENSOR>("sensor", "Sensors."),
    flag<mjDSBL_MIDPHASE>("midphase", "No effect: pruning never changes the contacts."),
    flag<mjDSBL_EULERDAMP>("eulerdamp", "Implicit joint damping under Euler."),
    flag<mjDSBL_AUTORESET>("autoreset", "Reset after divergence."),
    flag<mjDSBL_NATIVECCD>("nativeccd", "No effect: there is one convex collider."),
    flag<mjDSBL_ISLAND>("island", "Solving islands apart."),
    flag<mjDSBL_MULTICCD>("multiccd", "Several contacts between flat parts of convex shapes."),
    flag<mjENBL_OVERRIDE>("override", "Use the `o_` options for all contacts."),
    flag<mjENBL_ENERGY>("energy", "Compute mjData.energy."),
    flag<mjENBL_FWDINV>("fwdinv", "Compare forward with inverse dynamics."),
    flag<mjENBL_INVDISCRETE>("invdiscrete", "Inverse dynamics undoes the integrator."),
    flag<mjENBL_SLEEP>("sleep", "Let trees at rest sleep."),
    flag<mjENBL_DIAGEXACT>("diagexact", "Scale softness by the exact inverse inertia."),
    flag<mjENBL_PRIMALNOSLIP>("primalnoslip", "Remove the creep of friction within Newton or CG."),
    flag<mjENBL_IPC>("ipc",
                     "Deprecated. Sets `ipc` on all flexes but solids that are not interpolated."),
    flag<mjENBL_HARD>("hard", "Coulomb friction, and constraints that do not give. An extension."),
    flag<mjENBL_SPECULATIVE>("speculative",
                             "Stop geoms that would meet within the step. An extension."),
};

}  // namespace

SUPPLE_DEFINE_TABLE(mjOption, kOption)

constexpr Table<mjOption> kFlagAttributes = kFlags;

}  // namespace supple
