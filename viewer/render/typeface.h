#pragma once

#include <span>

namespace supple::viewer {

// The TrueType file that was built in.
std::span<const unsigned char> typeface();

}  // namespace supple::viewer
