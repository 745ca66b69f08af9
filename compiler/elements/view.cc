// <camera> and <light>.
#include "compiler/elements/common.h"

namespace supple {
namespace {

constexpr Traits kMode{.initial = "fixed",
                       .keywords = "fixed track trackcom targetbody targetbodycom",
                       .doc = "How it follows its body, or aims at its target."};
constexpr Traits kTarget{.doc = "The body that it aims at."};

void readOutputs(mjsCamera& camera, std::string_view text, const Traits& traits) {
  camera.output = readKeywordSet(text, traits.keywords, false);
}

void readDirectional(mjsLight& light, std::string_view text, const Traits& traits) {
  light.type = readKeyword(text, traits.keywords) ? mjLIGHT_DIRECTIONAL : mjLIGHT_SPOT;
}

constexpr auto kCamera = join(
    kPose<mjsCamera>,
    std::array{
        attribute<&mjsCamera::mode, &mjModel::cam_mode>("mode", kMode),
        attribute<&mjsCamera::targetbody>("target", kTarget),
        attribute<&mjsCamera::proj, &mjModel::cam_projection>(
            "projection", {.initial = "perspective",
                           .keywords = "perspective orthographic fisheye",
                           .doc = "Kind of projection."}),
        attribute<&mjsCamera::fovy, &mjModel::cam_fovy>(
            "fovy", {.initial = "45",
                     .doc = "Vertical field of view, in degrees, or as a length if orthographic."}),
        attribute<&mjsCamera::ipd, &mjModel::cam_ipd>(
            "ipd", {.initial = "0.068", .doc = "Distance between the eyes."}),
        attribute<&mjsCamera::resolution, &mjModel::cam_resolution>(
            "resolution",
            {.initial = "1 1", .bound = Bound::kNonNegative, .doc = "Width and height in pixels."}),
        Attribute<mjsCamera>{"output",
                             {.initial = "rgb",
                              .keywords = "rgb depth distance normal segmentation",
                              .doc = "The images that it offers."},
                             readOutputs,
                             [](auto& camera, auto& traits) {
                               return writeKeywordSet(camera.output, traits.keywords);
                             }},
        attribute<&mjsCamera::sensor_size, &mjModel::cam_sensorsize>(
            "sensorsize", {.bound = Bound::kNonNegative,
                           .doc = "Size of the sensor. With a focal length, it replaces `fovy`."}),
        attribute<&mjsCamera::focal_length>("focal", {.doc = "Focal lengths."}),
        attribute<&mjsCamera::focal_pixel>("focalpixel", {.doc = "Focal lengths in pixels."}),
        attribute<&mjsCamera::principal_length>("principal",
                                                {.doc = "Offset of the principal point."}),
        attribute<&mjsCamera::principal_pixel>("principalpixel",
                                               {.doc = "Offset of the principal point in pixels."}),
        attribute<&mjsCamera::distortion, &mjModel::cam_distortion>(
            "distortion", {.partial = true,
                           .doc = "OpenCV's coefficients of the lens: k1 k2 p1 p2 k3 k4 k5 k6, or "
                                  "k1 to k4 of a fisheye."}),
        attribute<&mjsCamera::userdata>("user", kUser),
    });

constexpr auto kLight = std::array{
    attribute<&mjsLight::pos>("pos", {.doc = "Position in the parent."}),
    attribute<&mjsLight::dir>("dir", {.initial = "0 0 -1", .doc = "Direction in the parent."}),
    attribute<&mjsLight::mode, &mjModel::light_mode>("mode", kMode),
    attribute<&mjsLight::targetbody>("target", kTarget),
    attribute<&mjsLight::type, &mjModel::light_type>(
        "type",
        {.initial = "spot", .keywords = "spot directional point image", .doc = "Kind of light."}),
    Attribute<mjsLight>{"directional",
                        {.keywords = kBooleans, .doc = "An older way to set `type`."},
                        readDirectional},
    attribute<&mjsLight::active, &mjModel::light_active>(
        "active", {.initial = "true", .doc = "Whether it is on."}),
    attribute<&mjsLight::castshadow, &mjModel::light_castshadow>(
        "castshadow", {.initial = "true", .doc = "Whether it casts shadows."}),
    attribute<&mjsLight::texture>("texture", {.doc = "Texture of an image light."}),
    attribute<&mjsLight::diffuse, &mjModel::light_diffuse>(
        "diffuse", {.initial = "0.7 0.7 0.7", .doc = "Diffuse color."}),
    attribute<&mjsLight::ambient, &mjModel::light_ambient>("ambient", {.doc = "Ambient color."}),
    attribute<&mjsLight::specular, &mjModel::light_specular>(
        "specular", {.initial = "0.3 0.3 0.3", .doc = "Highlight color."}),
    attribute<&mjsLight::intensity, &mjModel::light_intensity>("intensity",
                                                               {.doc = "Brightness in candela."}),
    attribute<&mjsLight::range, &mjModel::light_range>("range", {.initial = "10", .doc = "Reach."}),
    attribute<&mjsLight::bulbradius, &mjModel::light_bulbradius>(
        "bulbradius", {.initial = "0.02", .doc = "Size of the source."}),
    attribute<&mjsLight::attenuation, &mjModel::light_attenuation>(
        "attenuation", {.initial = "1 0 0", .doc = "Constant, linear and quadratic falloff."}),
    attribute<&mjsLight::cutoff, &mjModel::light_cutoff>(
        "cutoff", {.initial = "45", .doc = "Angle of the cone, in degrees."}),
    attribute<&mjsLight::softness, &mjModel::light_softness>(
        "softness", {.initial = "0.2", .doc = "Soft share of the cone."}),
    attribute<&mjsLight::exponent, &mjModel::light_exponent>(
        "exponent", {.initial = "10", .doc = "Focus of the cone."}),
};

}  // namespace

SUPPLE_DEFINE_TABLE(mjsCamera, kCamera)
SUPPLE_DEFINE_TABLE(mjsLight, kLight)

}  // namespace supple
