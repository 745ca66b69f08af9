// <geom> and <site>.
#include "compiler/elements/common.h"

namespace supple {
namespace {

constexpr Traits kFromTo{.doc = "Two end points, which set the pose and the length."};

constexpr auto kGeom = join(
    kPose<mjsGeom>,
    std::array{
        attribute<&mjsGeom::type, &mjModel::geom_type>(
            "type", {.initial = "sphere",
                     .keywords = "plane hfield sphere capsule ellipsoid cylinder box mesh sdf",
                     .doc = "Shape."}),
        attribute<&mjsGeom::size>(
            "size", {.partial = true, .doc = "Radius and half length, or three half sizes."}),
        attribute<&mjsGeom::fromto>("fromto", kFromTo),
        attribute<&mjsGeom::meshname>("mesh",
                                      {.doc = "Its mesh. A primitive is fitted to the mesh."}),
        attribute<&mjsGeom::hfieldname>("hfield", {.doc = "Its height field."}),
        attribute<&mjsGeom::fitscale>(
            "fitscale",
            {.initial = "1", .bound = Bound::kPositive, .doc = "Scale of a fitted primitive."}),
        attribute<&mjsGeom::mass>(
            "mass", {.bound = Bound::kNonNegative, .doc = "Mass, in place of density."}),
        attribute<&mjsGeom::density>("density",
                                     {.initial = "1000",
                                      .bound = Bound::kNonNegative,
                                      .doc = "Mass per volume, or per area of a shell."}),
        attribute<&mjsGeom::typeinertia>(
            "shellinertia", {.keywords = kBooleans, .doc = "Put all the mass on the surface."}),
        attribute<&mjsGeom::contype, &mjModel::geom_contype>(
            "contype",
            {.initial = "1",
             .doc =
                 "Two geoms collide if one's contype shares a bit with the other's conaffinity."}),
        attribute<&mjsGeom::conaffinity, &mjModel::geom_conaffinity>(
            "conaffinity", {.initial = "1", .doc = "See `contype`."}),
        attribute<&mjsGeom::condim, &mjModel::geom_condim>(
            "condim",
            {.initial = "3",
             .doc = "1: frictionless; 3: sliding friction; 4: and spinning; 6: and rolling."}),
        attribute<&mjsGeom::priority, &mjModel::geom_priority>(
            "priority", {.doc = "The geom of higher priority sets the contact parameters."}),
        attribute<&mjsGeom::friction, &mjModel::geom_friction>(
            "friction", {.initial = "1 0.005 0.0001",
                         .partial = true,
                         .doc = "Sliding, spinning and rolling friction."}),
        attribute<&mjsGeom::solmix, &mjModel::geom_solmix>(
            "solmix", {.initial = "1", .doc = "Weight when blending solref and solimp."}),
        attribute<&mjsGeom::solref, &mjModel::geom_solref>(
            "solref", solref("Time constant and damping ratio of contacts.")),
        attribute<&mjsGeom::solimp, &mjModel::geom_solimp>("solimp",
                                                           solimp("Impedance curve of contacts.")),
        attribute<&mjsGeom::margin, &mjModel::geom_margin>(
            "margin", {.doc = "Distance at which contacts start to push."}),
        attribute<&mjsGeom::gap, &mjModel::geom_gap>(
            "gap", {.doc = "Further distance at which contacts are listed."}),
        attribute<&mjsGeom::surfacevel, &mjModel::geom_surfacevel>(
            "surfacevel", {.partial = true,
                           .doc = "Linear and angular velocity of its surface, in its own axes."}),
        attribute<&mjsGeom::adhesion, &mjModel::geom_adhesion>(
            "adhesion",
            {.bound = Bound::kNonNegative, .doc = "Force with which each contact can pull."}),
        attribute<&mjsGeom::restitution, &mjModel::geom_restitution>(
            "restitution",
            {.bound = Bound::kShare,
             .doc = "Share of the speed that an impact keeps. The larger of two geoms' counts."}),
        attribute<&mjsGeom::fluid_ellipsoid>(
            "fluidshape",
            {.keywords = "none ellipsoid", .doc = "Use the ellipsoid model of fluid forces."}),
        attribute<&mjsGeom::fluid_coefs>(
            "fluidcoef", {.initial = "0.5 0.25 1.5 1 1",
                          .partial = true,
                          .doc = "Blunt, slender and angular drag; Kutta and Magnus lift."}),
        attribute<&mjsGeom::material>("material", kMaterial),
        attribute<&mjsGeom::rgba, &mjModel::geom_rgba>("rgba", kColor),
        attribute<&mjsGeom::castshadow, &mjModel::geom_castshadow>(
            "castshadow", {.initial = "true", .doc = "Whether it casts shadows."}),
        attribute<&mjsGeom::group, &mjModel::geom_group>("group", kGroup),
        attribute<&mjsGeom::userdata>("user", kUser),
    });

constexpr auto kSite = join(
    kPose<mjsSite>,
    std::array{
        attribute<&mjsSite::type, &mjModel::site_type>(
            "type", {.initial = "sphere",
                     .keywords = "- - sphere capsule ellipsoid cylinder box mesh",
                     .doc = "Shape."}),
        attribute<&mjsSite::size>(
            "size", {.initial = "0.005 0.005 0.005", .partial = true, .doc = "As for a geom."}),
        attribute<&mjsSite::fromto>("fromto", kFromTo),
        attribute<&mjsSite::meshname>("mesh",
                                      {.doc = "For the type `mesh`. Sensors use its hull."}),
        attribute<&mjsSite::material>("material", kMaterial),
        attribute<&mjsSite::rgba, &mjModel::site_rgba>("rgba", kColor),
        attribute<&mjsSite::group, &mjModel::site_group>("group", kGroup),
        attribute<&mjsSite::userdata>("user", kUser),
    });

}  // namespace

SUPPLE_DEFINE_TABLE(mjsGeom, kGeom)
SUPPLE_DEFINE_TABLE(mjsSite, kSite)

}  // namespace supple
