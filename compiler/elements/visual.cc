// The parts of <visual>.
#include "compiler/elements/common.h"

namespace supple {
namespace {

using Global = decltype(mjVisual::global);
using Quality = decltype(mjVisual::quality);
using Headlight = decltype(mjVisual::headlight);
using Map = decltype(mjVisual::map);
using Scale = decltype(mjVisual::scale);
using Rgba = decltype(mjVisual::rgba);

constexpr auto kGlobal = std::array{
    attribute<&Global::cameraid>(
        "cameraid", {.initial = "-1", .doc = "The camera to start with, or -1 for the free one."}),
    attribute<&Global::orthographic>(
        "orthographic", {.keywords = kBooleans, .doc = "Whether the free camera is orthographic."}),
    attribute<&Global::fovy>("fovy", {.initial = "45", .doc = "Its vertical field of view."}),
    attribute<&Global::ipd>("ipd", {.initial = "0.068", .doc = "Its distance between the eyes."}),
    attribute<&Global::azimuth>("azimuth",
                                {.initial = "90", .doc = "Its first heading, in degrees."}),
    attribute<&Global::elevation>("elevation",
                                  {.initial = "-45", .doc = "Its first pitch, in degrees."}),
    attribute<&Global::linewidth>("linewidth",
                                  {.initial = "1", .doc = "Width of wireframe lines."}),
    attribute<&Global::glow>("glow", {.initial = "0.3", .doc = "Glow of the selected body."}),
    attribute<&Global::realtime>("realtime",
                                 {.initial = "1",
                                  .bound = Bound::kPositive,
                                  .doc = "First speed of the viewer against real time."}),
    attribute<&Global::offwidth>("offwidth",
                                 {.initial = "640", .doc = "Width of the offscreen image."}),
    attribute<&Global::offheight>("offheight",
                                  {.initial = "480", .doc = "Height of the offscreen image."}),
    attribute<&Global::ellipsoidinertia>(
        "ellipsoidinertia",
        {.keywords = kBooleans, .doc = "Draw inertias as ellipsoids, not boxes."}),
    attribute<&Global::bvactive>(
        "bvactive", {.keywords = kBooleans, .doc = "Mark the bounding boxes that are visited."}),
};

constexpr auto kQuality = std::array{
    attribute<&Quality::shadowsize>("shadowsize",
                                    {.initial = "4096", .doc = "Side of the shadow map."}),
    attribute<&Quality::offsamples>("offsamples",
                                    {.initial = "4", .doc = "Samples per offscreen pixel."}),
    attribute<&Quality::numslices>(
        "numslices", {.initial = "28", .doc = "Divisions of round shapes about their axis."}),
    attribute<&Quality::numstacks>("numstacks", {.initial = "16", .doc = "Divisions along it."}),
    attribute<&Quality::numquads>("numquads", {.initial = "4", .doc = "Divisions of flat faces."}),
};

constexpr auto kHeadlight = std::array{
    attribute<&Headlight::ambient>("ambient", {.initial = "0.1 0.1 0.1", .doc = "Ambient color."}),
    attribute<&Headlight::diffuse>("diffuse", {.initial = "0.4 0.4 0.4", .doc = "Diffuse color."}),
    attribute<&Headlight::specular>("specular",
                                    {.initial = "0.5 0.5 0.5", .doc = "Highlight color."}),
    Attribute<Headlight>{"active",
                         {.initial = "auto",
                          .keywords = "false true auto 0 1 2",
                          .doc = "Whether it shines. Here `auto` is on."},
                         [](Headlight& light, std::string_view text, const Traits& traits) {
                           light.active = readKeyword(text, traits.keywords) % 3;
                         },
                         [](const Headlight& light, const Traits&) {
                           return writeNumbers<int>({&light.active, 1});
                         },
                         {Syntax::kKeyword}},
};

constexpr auto kMap = std::array{
    attribute<&Map::stiffness>("stiffness",
                               {.initial = "100", .doc = "Stiffness of dragging with the mouse."}),
    attribute<&Map::stiffnessrot>(
        "stiffnessrot", {.initial = "500", .doc = "Stiffness of turning with the mouse."}),
    attribute<&Map::force>("force", {.initial = "0.005", .doc = "Drawn length per force."}),
    attribute<&Map::torque>("torque", {.initial = "0.1", .doc = "Drawn length per torque."}),
    attribute<&Map::alpha>("alpha", {.initial = "0.3", .doc = "Opacity in transparent mode."}),
    attribute<&Map::fogstart>("fogstart", {.initial = "3", .doc = "Start of fog, in extents."}),
    attribute<&Map::fogend>("fogend", {.initial = "10", .doc = "End of fog, in extents."}),
    attribute<&Map::znear>(
        "znear",
        {.initial = "0.01", .bound = Bound::kPositive, .doc = "Near clipping plane, in extents."}),
    attribute<&Map::zfar>("zfar", {.initial = "50", .doc = "Far clipping plane, in extents."}),
    attribute<&Map::haze>(
        "haze", {.initial = "0.3", .doc = "Share of the way to the horizon that is hazy."}),
    attribute<&Map::shadowclip>(
        "shadowclip", {.initial = "1", .doc = "Reach of directional shadows, in extents."}),
    attribute<&Map::shadowscale>(
        "shadowscale", {.initial = "0.6", .doc = "Share of a spotlight that casts shadows."}),
    attribute<&Map::actuatortendon>(
        "actuatortendon", {.initial = "2", .doc = "Width of an actuator against its tendon."}),
};

constexpr auto kScale = std::array{
    attribute<&Scale::forcewidth>(
        "forcewidth", {.initial = "0.1", .doc = "Width of force arrows, in mean body sizes."}),
    attribute<&Scale::contactwidth>(
        "contactwidth", {.initial = "0.3", .doc = "Width of contact points, in mean body sizes."}),
    attribute<&Scale::contactheight>(
        "contactheight",
        {.initial = "0.1", .doc = "Height of contact points, in mean body sizes."}),
    attribute<&Scale::connect>(
        "connect", {.initial = "0.2", .doc = "Width of skeleton bones, in mean body sizes."}),
    attribute<&Scale::com>(
        "com", {.initial = "0.4", .doc = "Size of centers of mass, in mean body sizes."}),
    attribute<&Scale::camera>("camera",
                              {.initial = "0.3", .doc = "Size of cameras, in mean body sizes."}),
    attribute<&Scale::light>("light",
                             {.initial = "0.3", .doc = "Size of lights, in mean body sizes."}),
    attribute<&Scale::selectpoint>(
        "selectpoint",
        {.initial = "0.2", .doc = "Size of the selected point, in mean body sizes."}),
    attribute<&Scale::jointlength>(
        "jointlength", {.initial = "1", .doc = "Length of joint axes, in mean body sizes."}),
    attribute<&Scale::jointwidth>(
        "jointwidth", {.initial = "0.1", .doc = "Width of joint axes, in mean body sizes."}),
    attribute<&Scale::actuatorlength>(
        "actuatorlength", {.initial = "0.7", .doc = "Length of actuators, in mean body sizes."}),
    attribute<&Scale::actuatorwidth>(
        "actuatorwidth", {.initial = "0.2", .doc = "Width of actuators, in mean body sizes."}),
    attribute<&Scale::framelength>(
        "framelength", {.initial = "1", .doc = "Length of frame axes, in mean body sizes."}),
    attribute<&Scale::framewidth>(
        "framewidth", {.initial = "0.1", .doc = "Width of frame axes, in mean body sizes."}),
    attribute<&Scale::constraint>(
        "constraint", {.initial = "0.1", .doc = "Width of constraint errors, in mean body sizes."}),
    attribute<&Scale::slidercrank>(
        "slidercrank", {.initial = "0.2", .doc = "Width of slider-cranks, in mean body sizes."}),
    attribute<&Scale::frustum>(
        "frustum", {.initial = "10", .doc = "Depth of camera frusta, in mean body sizes."}),
};

constexpr auto kRgba = std::array{
    attribute<&Rgba::fog>("fog", {.initial = "0 0 0 1", .doc = "Color of fog."}),
    attribute<&Rgba::haze>("haze", {.initial = "1 1 1 1", .doc = "Color of haze."}),
    attribute<&Rgba::force>("force", {.initial = "1 0.5 0.5 1", .doc = "Color of applied forces."}),
    attribute<&Rgba::inertia>("inertia",
                              {.initial = "0.8 0.2 0.2 0.6", .doc = "Color of inertias."}),
    attribute<&Rgba::joint>("joint", {.initial = "0.2 0.6 0.8 1", .doc = "Color of joint axes."}),
    attribute<&Rgba::actuator>("actuator",
                               {.initial = "0.2 0.25 0.2 1", .doc = "Color of idle actuators."}),
    attribute<&Rgba::actuatornegative>(
        "actuatornegative",
        {.initial = "0.2 0.6 0.9 1", .doc = "Color of actuators at their lowest."}),
    attribute<&Rgba::actuatorpositive>(
        "actuatorpositive",
        {.initial = "0.9 0.4 0.2 1", .doc = "Color of actuators at their highest."}),
    attribute<&Rgba::com>("com", {.initial = "0.9 0.9 0.9 1", .doc = "Color of centers of mass."}),
    attribute<&Rgba::camera>("camera", {.initial = "0.6 0.9 0.6 1", .doc = "Color of cameras."}),
    attribute<&Rgba::light>("light", {.initial = "0.6 0.6 0.9 1", .doc = "Color of lights."}),
    attribute<&Rgba::selectpoint>(
        "selectpoint", {.initial = "0.9 0.9 0.1 1", .doc = "Color of the selected point."}),
    attribute<&Rgba::connect>("connect",
                              {.initial = "0.2 0.2 0.8 1", .doc = "Color of skeleton bones."}),
    attribute<&Rgba::contactpoint>("contactpoint",
                                   {.initial = "0.9 0.6 0.2 1", .doc = "Color of contact points."}),
    attribute<&Rgba::contactforce>("contactforce",
                                   {.initial = "0.7 0.9 0.9 1", .doc = "Color of contact forces."}),
    attribute<&Rgba::contactfriction>(
        "contactfriction", {.initial = "0.9 0.8 0.4 1", .doc = "Color of friction forces."}),
    attribute<&Rgba::contacttorque>(
        "contacttorque", {.initial = "0.9 0.7 0.9 1", .doc = "Color of contact torques."}),
    attribute<&Rgba::contactgap>(
        "contactgap", {.initial = "0.5 0.8 0.9 1", .doc = "Color of contacts in the gap."}),
    attribute<&Rgba::rangefinder>("rangefinder",
                                  {.initial = "1 1 0.1 1", .doc = "Color of rangefinder rays."}),
    attribute<&Rgba::constraint>("constraint",
                                 {.initial = "0.9 0 0 1", .doc = "Color of constraint errors."}),
    attribute<&Rgba::slidercrank>("slidercrank",
                                  {.initial = "0.5 0.3 0.8 1", .doc = "Color of slider-cranks."}),
    attribute<&Rgba::crankbroken>(
        "crankbroken", {.initial = "0.9 0 0 1", .doc = "Color of rods that cannot reach."}),
    attribute<&Rgba::frustum>("frustum",
                              {.initial = "1 1 0 0.2", .doc = "Color of camera frusta."}),
    attribute<&Rgba::bv>("bv", {.initial = "0 1 0 0.5", .doc = "Color of bounding boxes."}),
    attribute<&Rgba::bvactive>("bvactive",
                               {.initial = "1 0 0 0.5", .doc = "Color of visited bounding boxes."}),
};

}  // namespace

SUPPLE_DEFINE_TABLE(Global, kGlobal)
SUPPLE_DEFINE_TABLE(Quality, kQuality)
SUPPLE_DEFINE_TABLE(Headlight, kHeadlight)
SUPPLE_DEFINE_TABLE(Map, kMap)
SUPPLE_DEFINE_TABLE(Scale, kScale)
SUPPLE_DEFINE_TABLE(Rgba, kRgba)

}  // namespace supple
