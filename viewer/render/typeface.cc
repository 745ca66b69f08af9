#include "viewer/render/typeface.h"

namespace supple::viewer {
namespace {

// Built in, so that text shows on a machine with no fonts.
constexpr unsigned char kTypeface[] =
#include "generated/typeface.inc"
    ;

}  // namespace

std::span<const unsigned char> typeface() { return {kTypeface, sizeof kTypeface - 1}; }

}  // namespace supple::viewer
