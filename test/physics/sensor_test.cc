#include "test/simulation.h"

namespace {

TEST(Sensors, OnASpinningArmReadItsMotion) {
  const Simulation sim(R"(<option gravity="0 0 -10"/>
    <worldbody><site name="base" euler="0 0 90"/>
      <body name="arm"><joint name="j"/><geom size="0.1" pos="2 0 0" mass="3"/><site name="s" pos="2 0 0"/></body></worldbody>
    <sensor><gyro site="s"/><velocimeter site="s"/><accelerometer site="s"/><force site="s"/><jointvel joint="j"/>
      <framepos objtype="site" objname="s" reftype="site" refname="base"/><subtreelinvel body="arm"/>
      <gyro site="s" cutoff="1"/></sensor>
    <keyframe><key qvel="4"/></keyframe>)");
  EXPECT_TRUE(near(sim.data->sensordata,
                   {0, 0, 4, 0, 8, 0, -32, 0, 10, -96, 0, 30, 4, 0, -2, 0, 0, 8, 0, 0, 0, 1},
                   1e-10));
}

TEST(Touch, ReadsTheWeightOnItsZoneOnly) {
  const Simulation sim(R"(<worldbody><geom type="plane" size="0 0 1"/>
    <body pos="0 0 0.1"><freejoint/><geom type="box" size="0.3 0.1 0.1" mass="2"/>
      <site name="half" type="box" size="0.1 0.2 0.05" pos="0.3 0 -0.1"/></body></worldbody>
    <sensor><touch site="half"/></sensor>)");
  sim.runFor(1);
  EXPECT_NEAR(sim.sensors()[0], kGravity, 1e-6);
}

TEST(Rangefinder, SeesEveryKindOfGeom) {
  for (const char* geom :
       {"type='plane' size='0 0 1' pos='0 0 1'", "size='1'", "type='capsule' size='0.3 0.7'",
        "type='ellipsoid' size='2 3 1'", "type='cylinder' size='2 1'", "type='box' size='2 3 1'",
        "type='mesh' mesh='m'", "type='hfield' hfield='h'"}) {
    const Simulation sim(
        std::string(R"(<asset><mesh name="m" vertex="-1 -1 1  2 -1 1  -1 2 1  0 0 -1"/>
        <hfield name="h" nrow="3" ncol="3" size="1 1 1 1" elevation="0 0 0 0 1 0 0 0 0"/></asset>
      <sensor><rangefinder site="down"/><rangefinder site="up"/></sensor>
      <worldbody><body pos="0 0 5"><site name="down" zaxis="0 0 -1"/><site name="up"/></body><geom )") +
        geom + "/></worldbody>");
    EXPECT_TRUE(near(sim.data->sensordata, {4, -1}, 1e-6)) << geom;
  }
}

}  // namespace
