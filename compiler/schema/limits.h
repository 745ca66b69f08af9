// How much a model may ask for. A few bytes of a file could otherwise take all the memory there is.
// docs/files.md lists these.
#pragma once

#include "engine/base/error.h"

namespace supple {

struct Limit {
  // A double holds a product of counts without overflow.
  void check(double amount) const {
    if (amount > most) fail("it needs {:.0f} {}, and the limit is {:.0f}", amount, what, most);
  }

  double most;
  const char* what;
};

struct Limits {
  Limit file{0x1p31 - 1, "bytes in one file"};
  Limit unpacked{0x1p31 - 1, "bytes to unpack"};
  Limit entries{1e5, "files in one archive"};
  Limit nesting{1000, "levels of nested elements"};
  Limit chain{32, "levels of files within files"};
  Limit models{1e4, "model files"};
  Limit elements{2e6, "elements"};
  Limit stated{0x1p24, "items in one array"};
  Limit points{5e5, "points in one flexcomp or composite"};
  Limit faces{2e7, "faces in one mesh"};
  Limit corners{1e4, "corners in one face"};
  Limit pixels{0x1p28, "pixels in one image"};
  Limit heights{1e8, "samples in one height field"};
  Limit coupled{1e8, "pairs of dofs coupled by chains of joints"};
  Limit memory{0x1p33, "bytes for its arrays"};
  Limit settling{1e7, "steps to find a length range"};
};

// The fuzzers lower them, to spend their time on small inputs. Nothing else writes to them.
inline constinit Limits limits;

}  // namespace supple
