// The lists of <mujoco/mjxmacro.h>, used as programs use them.
#include <mujoco/mjxmacro.h>

#include <map>
#include <string>

#include "test/simulation.h"

namespace {

using Shapes = std::map<std::string, std::pair<mjtSize, mjtSize>>;
using testing::Pair;

constexpr const char* kBall = R"(
  <size nuser_body="2" nkey="3"/>
  <worldbody>
    <geom type="plane" size="1 1 1"/>
    <body mocap="true"/>
    <body pos="0 0 .09"><freejoint/><geom size=".1"/></body>
  </worldbody>)";

TEST(FieldLists, GiveTheShapeOfEachArray) {
  Simulation sim(kBall);
  const mjModel* m = sim.model;
  mjData* d = sim.data;
  mj_forward(m, d);
  Shapes shapes;
#define RECORD(owner, type, name, rows, columns)         \
  static_assert(sizeof(*(owner)->name) == sizeof(type)); \
  shapes[#name] = {rows, columns};

#define X(type, name, rows, columns) RECORD(m, type, name, m->rows, columns)
  MJMODEL_POINTERS_PREAMBLE(m)
  MJMODEL_POINTERS
#undef X
#define X(type, name, rows, columns) RECORD(d, type, name, m->rows, columns)
  MJDATA_POINTERS
#undef X
#undef MJ_M
#undef MJ_D
#define MJ_M(n) m->n
#define MJ_D(n) d->n
#define X(type, name, rows, columns) RECORD(d, type, name, rows, columns)
  MJDATA_ARENA_POINTERS
#undef X

  EXPECT_THAT(shapes["body_user"], Pair(3, 2));
  EXPECT_THAT(shapes["key_mquat"], Pair(3, 4));
  EXPECT_THAT(shapes["xmat"], Pair(3, 9));
  EXPECT_THAT(shapes["contact"], Pair(1, 1));
  EXPECT_THAT(shapes["efc_KBIP"], Pair(4, 4));
  EXPECT_THAT(shapes["dof_island"], Pair(6, 1));
}

TEST(FieldLists, CoverTheStructsThatHaveNoPointers) {
  size_t bytes = 0;
#define X(type, name, length) bytes += sizeof(type) * (length);
#define XVEC X
  MJVISUAL_GLOBAL_FIELDS MJVISUAL_QUALITY_FIELDS MJVISUAL_HEADLIGHT_FIELDS;
  MJVISUAL_MAP_FIELDS MJVISUAL_SCALE_FIELDS MJVISUAL_RGBA_FIELDS;
  EXPECT_EQ(std::exchange(bytes, 0), sizeof(mjVisual));
  MJOPTION_FIELDS;
  EXPECT_LT(sizeof(mjOption) - std::exchange(bytes, 0), alignof(mjOption));
#undef X
#define X(name, length) bytes += sizeof(mjtNum) * (length);
  MJSTATISTIC_FIELDS;
  EXPECT_EQ(bytes, sizeof(mjStatistic));
#undef X
#define X(type, name, rows, columns) \
  static_assert(sizeof(mjData::name) == sizeof(type) * (rows) * (columns));
  MJDATA_VECTOR;
#undef X
}

}  // namespace
