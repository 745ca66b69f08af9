#include "viewer/render/typeface.h"

// Built in, so that text shows on a machine with no fonts.
asm(".pushsection .rodata\n"
    "supple_typeface_start: .incbin \"" SUPPLE_TYPEFACE
    "\"\n"
    "supple_typeface_end:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const unsigned char supple_typeface_start[],
    supple_typeface_end[];

std::span<const unsigned char> supple::viewer::typeface() {
  return {supple_typeface_start, supple_typeface_end};
}
