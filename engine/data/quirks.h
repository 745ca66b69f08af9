// Where a release of MuJoCo gives another result than Supple does by default. opt.compat names a
// release, and so turns on its quirks. This is the only place that reads it.
//
// An entry gives the releases that have the quirk, its case, what Supple does, and what they do.
// docs/generate_quirks.py makes the tables of docs/mujoco.md from these, one under each heading.
#pragma once

#include <supple/model.h>

#include <string_view>

namespace supple {

struct Quirk {
  enum Releases { k312, k42, kBoth };

  Releases releases;
  std::string_view subject, by_default, with_quirk;
};

[[gnu::always_inline]] inline bool hasQuirk(const mjOption& option, const Quirk& quirk) {
  return (quirk.releases != Quirk::k42 && option.compat == mjCOMPAT_3_12) ||
         (quirk.releases != Quirk::k312 && option.compat == mjCOMPAT_4_2);
}

// Whether any guard is on. A release of MuJoCo has none.
inline bool isGuarded(const mjOption& option) { return option.compat == mjCOMPAT_NONE; }

// clang-format off
namespace quirk {

// # Guards

constexpr Quirk kYieldingRows{Quirk::kBoth,
    "A steady load on a contact, limit or equality with the built-in `solref` and `solimp`",
    "It gives by at most a millimetre", "It gives in proportion to the load"};
constexpr Quirk kCreepingFriction{Quirk::kBoth, "A load inside the cone, or under `frictionloss`",
    "Is held", "Creeps"};
constexpr Quirk kLiftingSlip{Quirk::kBoth, "A sliding contact",
    "Stays down, with Coulomb's friction in every direction",
    "Hops, and a pyramid has up to 29% less friction between its axes"};
constexpr Quirk kTunnelling{Quirk::kBoth, "A geom that is too fast or too thin for a soft contact",
    "Is stopped", "Passes through"};
constexpr Quirk kSpringyContactsGainEnergy{Quirk::kBoth, "A contact with little or no damping",
    "Gains no energy", "Gains or loses some at each impact, and can explode"};
constexpr Quirk kExplicitStiffness{Quirk::kBoth,
    "A servo, spring, damper, cable, flex or taut chain that is too stiff for the time step",
    "Is taken implicitly", "Chatters or diverges"};
constexpr Quirk kUndividedSteps{Quirk::kBoth, "A step that would diverge",
    "Is taken in substeps", "Is taken whole, until the data is reset"};
constexpr Quirk kSpinGainsEnergy{Quirk::kBoth, "A free body that tumbles",
    "Gains no energy", "Gains some under Euler, and under `implicitfast` if it has fixed children"};
constexpr Quirk kMotionlessMocap{Quirk::kBoth, "A mocap body that is moved",
    "Its contacts have the velocity of its motion", "They have none, so it carries nothing"};
constexpr Quirk kSkatesOnPlanesOnly{Quirk::kBoth, "Friction that differs between the tangents",
    "Follows a capsule's axis on any ground", "Does so on a plane alone"};

// # Tendons and actuators

constexpr Quirk kDampedSlackCables{Quirk::k312, "A spatial tendon with `springlength=\"0 L\"`",
    "Only pulls, and has no force while it is slack", "Its damper always acts, and can push"};
constexpr Quirk kHalfPlaneSideSites{Quirk::k312, "A `sidesite`",
    "The tendon passes the geom as the path through the site does",
    "It takes the site's half of the plane, and can jump onto the geom"};
constexpr Quirk kTendonForceRangeOff{Quirk::k312, "A tendon's `actuatorfrcrange`",
    "Applies, as a joint's does", "Needs `actuatorfrclimited=\"true\"`"};
constexpr Quirk kDampingRatioByDofs{Quirk::k312, "The inertia behind `dampratio`",
    "1 / (J M⁻¹ Jᵀ), at `qpos0`", "The sum of each dof's inertia over its J²"};
constexpr Quirk kShortcutsInheritAnyGains{Quirk::k312, "The gains of an actuator's shortcut",
    "Come from a default of its own kind, or `general`", "Come from a default of any kind"};
constexpr Quirk kPidWithoutGain{Quirk::k312, "A `<pid>` with no `kp`",
    "Has the gain 1", "Has none"};
constexpr Quirk kUndeclaredInputs{Quirk::k312, "`actuator_ctrlspec` of a servo's shortcut",
    "Names its input", "Is zero"};
constexpr Quirk kThermalTimeIgnored{Quirk::k312, "A `<dcmotor>` with all three figures of `thermal`",
    "The time constant sets the capacity", "The time constant is ignored"};
constexpr Quirk kSiteTurnsBeforeBody{Quirk::k312, "The turn of a site against a `refsite`",
    "Body, then site", "Site, then body"};
constexpr Quirk kGravcompNeedsActuators{Quirk::k312,
    "`actuatorgravcomp` in a model with no actuator",
    "Holds the weight", "Is dropped"};
constexpr Quirk kDelaysCutShort{Quirk::kBoth, "A `delay` longer than `nsample` holds",
    "The history [grows](actuators.md#delays)", "The delay is cut short"};

// # Contacts and fluids

constexpr Quirk kMeshesAreHulls{Quirk::kBoth, "A concave mesh",
    "Collides as [it is drawn](meshes.md)", "Collides as its convex hull"};
constexpr Quirk kSeamsCatch{Quirk::kBoth, "Boxes or hulls that lie flush",
    "Are [one surface](meshes.md#seams)", "What slides over them catches on the seams"};
constexpr Quirk kSolmixIgnored{Quirk::k42, "`solmix` of a geom or a flex",
    "Weights the mean of `solref` and `solimp`", "Is ignored"};
constexpr Quirk kSoftSpeculativeContacts{Quirk::k42, "The flag `speculative`",
    "Sweeps the solved step, and stops geoms at the surface",
    "Sweeps `qvel` once, and adds a soft contact that removes the share 1 − t of the closing speed"};
constexpr Quirk kCoarseEllipsoidDepth{Quirk::kBoth, "A shallow contact with an ellipsoid",
    "Its depth is within a hundredth of `ccd_tolerance`, so its normal and point are close",
    "Its depth is within `ccd_tolerance`, so its normal can be a degree off"};
constexpr Quirk kSmallShapesLoseLift{Quirk::k312, "A small or slow ellipsoid in a fluid",
    "Has the drag and lift of a large one, to scale", "Loses its Kutta lift, and some of its drag"};
constexpr Quirk kCoarseAddedMass{Quirk::kBoth, "The added mass of an ellipsoid in a fluid",
    "Exact", "12% off for a disc a thousand times as wide as thick"};

// # Integrators and solvers

constexpr Quirk kSecondOrderTurns{Quirk::k312, "RK4 on ball and free joints",
    "Fourth order", "Second order"};
constexpr Quirk kLastStageRemains{Quirk::k312, "`qacc` and `actuator_velocity` after a step of RK4",
    "The step's mean, and the start's, by which LuGre friction advances", "The last stage's"};
constexpr Quirk kDampedSaturatedDrives{Quirk::k312, "A drive saturated by `actuatorfrcrange`",
    "Has no implicit damping", "Is damped as if it were free"};
constexpr Quirk kSaturationOfOwnJointOnly{Quirk::k42,
    "A saturated joint that is driven through a tendon or a site",
    "Has no implicit damping from that drive", "Is damped as if it were free"};
constexpr Quirk kDampedSaturatedMotors{Quirk::k312, "A DC motor at its voltage limit",
    "Is damped implicitly by its winding", "Is damped by its controller"};
constexpr Quirk kNominalMotorSlopes{Quirk::k312,
    "A DC motor that is warm, or whose current changes as fast as it may",
    "The implicit derivative follows its resistance, and that limit", "It follows neither"};
constexpr Quirk kDerivativeOfRawControls{Quirk::k312, "A control that is clamped or delayed",
    "The implicit derivative uses what arrives", "It uses `ctrl`"};
constexpr Quirk kImplicitAcrossBranches{Quirk::k312,
    "A damper or a servo that spans two branches, under `implicit` or `implicitfast`",
    "Is explicit", "Is implicit within each branch, which adds inertia that is not there"};
constexpr Quirk kExplicitAcrossBranches{Quirk::k42, "The same, if it is too stiff to be explicit",
    "Is implicit, with its coupling of the branches", "Is explicit, and can diverge"};
constexpr Quirk kImplicitNearPoles{Quirk::kBoth,
    "Negative damping above two thirds of `inertia / timestep`, a fast spin, or lift",
    "Where the step nears a pole, only what dissipates is implicit",
    "All is implicit, so the speed can leap or change sign"};
constexpr Quirk kNegativePivots{Quirk::k312, "A pivot of M − hD that is not positive",
    "Is raised to `mjMINVAL`", "Is used as it is"};
constexpr Quirk kEulerOverlooksNegativeDamping{Quirk::kBoth, "Euler with no damping but negative",
    "Takes it implicitly, as any other", "Takes it explicitly"};
constexpr Quirk kDiscreteWithoutTension{Quirk::k42, "Taut ropes and chains under `discrete`",
    "Their [geometric stiffness](discrete.md#geometric-stiffness) is implicit", "It is explicit"};
constexpr Quirk kDiscreteSaturatesAtStart{Quirk::k42, "Force limits and slack under `discrete`",
    "Are judged at the end of the step", "Are judged at its start"};
constexpr Quirk kDiscreteResolvedRows{Quirk::k42, "The softness of a row under `discrete`",
    "At rest it gives way as under any other integrator",
    "It follows the metric's diagonal, and has at most the impedance `mjMAXIMP`"};
constexpr Quirk kToleranceByMeanInertia{Quirk::k312, "The scale of the solvers' `tolerance`",
    "The inertia of the island", "`stat.meaninertia`"};
constexpr Quirk kFwdinvTakesQaccForStep{Quirk::kBoth,
    "`solver_fwdinv` after a step with the flags `fwdinv` and `invdiscrete`",
    "Compares the acceleration that was solved for", "Takes it for a difference of velocities"};
constexpr Quirk kKineticEnergyHasNoSlope{Quirk::kBoth,
    "`mjd_transitionFD` of a kinetic energy sensor",
    "Its derivative by velocity", "Zero"};

// # Sensors

constexpr Quirk kUnsensedTendons{Quirk::k312, "Force and torque sensors under spatial tendons",
    "Include the tendon's pull", "Leave it out"};
constexpr Quirk kRawWeldTorque{Quirk::k312, "Torque sensors under welds",
    "The weld's torque", "Twice that, or in the wrong axes"};
constexpr Quirk kWeightlessFixedBodies{Quirk::k312, "Accelerometers on fixed bodies",
    "Feel gravity", "Read zero"};
constexpr Quirk kTactileAxesAtRest{Quirk::k312, "Tactile sliding speeds",
    "Relative speed at each point, along the pad's tangents as it is turned now",
    "Against the other geom's center, along the tangents at rest"};
constexpr Quirk kLateContactSensors{Quirk::k312, "A contact sensor that reports no force",
    "Is read with the positions, or the velocities", "Is read with the forces"};
constexpr Quirk kTouchGridSignByIds{Quirk::k312, "The touch grid",
    "Reports the force on the site's body", "Its sign follows the ids of the two bodies"};

// # Compiling

constexpr Quirk kClassOverridesQuat{Quirk::k312, "`quat` on a geom, a site or a camera",
    "Overrides its class's `euler`, `axisangle`, `xyaxes` or `zaxis`", "Is overridden by them"};
constexpr Quirk kInertialIgnoresFrame{Quirk::k312, "An `<inertial>` in a `<frame>`",
    "Is placed by it", "Ignores it"};
constexpr Quirk kFusingChangesForces{Quirk::k312,
    "`fusestatic` on a body in a fluid, or with another `gravcomp` than its parent",
    "Keeps the body", "Fuses it, which changes the forces"};
constexpr Quirk kScalingOverlooks{Quirk::k42,
    "In a scaled `<frame>`: a free joint's forces, an orthographic `fovy`, a bias that feeds "
    "velocity, and a flexcomp that is in no body there",
    "Are scaled", "Keep their values"};
constexpr Quirk kAlignsBeforeFusing{Quirk::k312,
    "`alignfree` on a body whose children are all fused", "Aligns it", "Leaves it"};
constexpr Quirk kFittedGeomsNameMeshes{Quirk::k312, "`geom_dataid` of a primitive fitted to a mesh",
    "Is -1", "Is the mesh"};
constexpr Quirk kPathsAsWritten{Quirk::k312, "`mjModel.paths`",
    "Has each file with its folders, ready to open", "Has the attribute `file`"};
constexpr Quirk kOffCenterCross{Quirk::k312, "A texture of even size with `mark=\"cross\"`",
    "The cross is two pixels wide, and centered", "It is one pixel wide"};
constexpr Quirk kShortKeysAtOrigin{Quirk::k312, "A keyframe with a short `qpos`",
    "Free bodies stay in place", "They go to the origin"};
constexpr Quirk kReplicatedKeys{Quirk::k312, "Keyframes and `<replicate>`",
    "A keyframe describes the whole model", "Each replica gets a copy"};
constexpr Quirk kSetConstResolves{Quirk::k312, "`dampratio`, a `springlength` of -1, and `stat`",
    "Only the compiler works them out", "`mj_setConst` does too"};
constexpr Quirk kSetConstKeepsWelds{Quirk::k312, "A weld with no `relpose`, under `mj_setConst`",
    "Takes the pose at `qpos0` anew", "Keeps the pose that it was compiled with"};
constexpr Quirk kHeadlightAlwaysOn{Quirk::k312, "The default of the headlight's `active`",
    "2, which is auto", "1"};
constexpr Quirk kFixedOrthographicHeight{Quirk::k312, "An orthographic free camera's view",
    "Follows its distance, with `fovy` as an angle", "Is `fovy`, as a length"};
constexpr Quirk kPluginShapesLoseInertialFrame{Quirk::kBoth, "A shape from a plugin",
    "Keeps its center of mass and principal axes", "Has those of the geom's frame"};

// # Files

constexpr Quirk kFirstObjectOnly{Quirk::kBoth, "An OBJ file with several objects",
    "All their faces", "The first object's"};
constexpr Quirk kFannedQuadrilaterals{Quirk::k312, "A quadrilateral in an OBJ file",
    "Is cut along its shorter diagonal", "Is cut from its first corner"};
constexpr Quirk kMaterialFilesIgnored{Quirk::kBoth, "The materials of an OBJ file",
    "[Color](meshes.md#colors) a geom that has none of its own", "Are ignored"};
constexpr Quirk kHollowsHaveMass{Quirk::kBoth, "A closed mesh that states no `inertia`",
    "Has the exact mass and inertia", "Has those of `legacy`, which overcounts hollows"};
constexpr Quirk kSmallMeshesKeepAxes{Quirk::k312, "A mesh of a few millimeters",
    "Has its principal axes", "Keeps the axes of its file"};
constexpr Quirk kRoundingTurnsMeshes{Quirk::kBoth, "A mesh that is round to within rounding",
    "Keeps the axes of its file", "Is turned by the rounding"};
constexpr Quirk kRepeatedGmshElements{Quirk::kBoth, "A GMSH element in two physical groups",
    "Counts once", "Counts twice"};
constexpr Quirk kEightBitHeights{Quirk::kBoth, "A 16-bit PNG of heights",
    "Keeps its levels", "Has at most 256"};
constexpr Quirk kPackedKtx{Quirk::kBoth, "A KTX texture",
    "Is [unpacked](files.md#what-loads) into pixels",
    "Is stored as the file's bytes, which OpenGL cannot draw"};

// # URDF

constexpr Quirk kMimicIgnored{Quirk::k312, "`<mimic>`",
    "Couples the joints", "Is ignored"};
constexpr Quirk kUnturnedInertia{Quirk::k312, "`rpy` in `<inertial>`",
    "Turns the inertia tensor", "Is ignored"};
constexpr Quirk kMeshesByStem{Quirk::k312, "One name of a mesh in two folders, or at two scales",
    "Each use has its own file and scale", "Later uses can take the first file and scale"};
constexpr Quirk kLimitedContinuousJoints{Quirk::k312, "`lower` and `upper` of a continuous joint",
    "Are ignored", "Limit it"};
constexpr Quirk kOmittedBoundUnlimits{Quirk::kBoth, "A `<limit>` with only one of `lower` and `upper`",
    "The other is 0", "The joint has no limits"};
constexpr Quirk kMimicKeepsLimits{Quirk::kBoth, "The limits of a joint that mimics another",
    "Do not apply", "Apply, and can lock both"};
constexpr Quirk kEveryLinkWeighs{Quirk::kBoth, "A link with no `<inertial>`, fixed to one that has mass",
    "Has no mass", "Has that of its collision shapes"};
constexpr Quirk kBaseJamsFirstLink{Quirk::kBoth, "A fixed base and the links that are jointed to it",
    "Do not collide", "Collide, since the base is the world"};
constexpr Quirk kRestingLinksCollide{Quirk::kBoth, "Links that overlap while the robot rests",
    "Do not collide", "Push each other apart"};
constexpr Quirk kStrippedUris{Quirk::k312, "`strippath` on a provider's URI",
    "Keeps it whole", "Keeps only the name of the file"};

// # Flexes

constexpr Quirk kWrongLameConstants{Quirk::k312, "The stiffness of tetrahedra and triangles",
    "Lamé's λ and μ, with plane stress in a sheet",
    "Twice λ in a solid; in a sheet, a quarter of μ and half of a solid's λ"};
constexpr Quirk kWrongBending{Quirk::k312, "Bending",
    "Has the rigidity Et³/12(1−ν²), and a sheet that is curved at rest stays so",
    "0.75(1−ν) of that, with the ends of some edges swapped, and forces at rest"};
constexpr Quirk kWrongCellStiffness{Quirk::k312, "The stiffness of cells",
    "Lamé's λ and μ", "Half of μ, and misplaced Gauss points if quadratic"};
constexpr Quirk kShellsDoNotStretch{Quirk::k312, "An interpolated shell with `stretch`",
    "Resists stretching", "Does not"};
constexpr Quirk kNodeForcesStopAtSliders{Quirk::k312, "Elastic force on a node",
    "Reaches the joints above it", "Stops at its own sliders"};
constexpr Quirk kImplicitNegativeFlexDamping{Quirk::k312, "Negative `damping` of a flex",
    "Is explicit", "Is implicit, and can make the metric indefinite"};
constexpr Quirk kNegativeSharesDropped{Quirk::k312, "A contact on a quadratic cell",
    "Is shared by all its nodes", "Drops the negative shares"};
constexpr Quirk kFewVerticesOnPlanes{Quirk::k312, "Free vertices on a plane",
    "Each has a contact", "At most 50"};
constexpr Quirk kEdgesPassThrough{Quirk::k312, "A triangle's edge across a capsule or a box",
    "Touches", "Passes through"};
constexpr Quirk kExplicitEdgeDamping{Quirk::k42, "Edge `damping` under `implicit` or `implicitfast`",
    "Is implicit", "Is explicit"};
constexpr Quirk kUnsensedFlexContacts{Quirk::kBoth, "Force and torque sensors",
    "Feel contacts with flexes", "Do not"};
constexpr Quirk kFlexcompIgnoresFrame{Quirk::k312, "A flexcomp in a `<frame>`",
    "Is placed by it", "Ignores it"};
constexpr Quirk kLinesIgnoreYoung{Quirk::k312, "`young` on a flex of one dimension",
    "Makes an elastic rod", "Is ignored"};
constexpr Quirk kElasticFlexesStayAwake{Quirk::k312, "An elastic flex with no equality",
    "Sleeps as one", "Never sleeps"};
constexpr Quirk kOnePointOnTriangles{Quirk::kBoth, "A flat face of a hull or a cylinder on a sheet",
    "Has a patch of contacts on each triangle", "Has one"};
constexpr Quirk kFlexSharesByDistance{Quirk::k312, "A contact on an element",
    "Is shared by its barycentric coordinates", "By the inverse distances of the corners"};
constexpr Quirk kCarrierTurnsFreeVertices{Quirk::kBoth,
    "The free vertices of a flex that is in a moving body", "Move and touch as if they were in the world",
    "Their contacts twist that body, and they gain energy as it turns"};
constexpr Quirk kFewFlexContacts{Quirk::k312, "Contacts of a flex with free vertices",
    "Each point once, and up to four for each vertex", "At most 50 for a pair, with repeats"};
constexpr Quirk kThinIpcStandoff{Quirk::k42, "Where a sheet or a solid with `ipc` rests",
    "At its `radius` from a geom, and at the sum of the radii from a flex",
    "At the lesser radius, and at most 1 mm away"};

}  // namespace quirk
// clang-format on
}  // namespace supple
