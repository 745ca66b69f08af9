<!-- A woollen poncho drops onto the humanoid, which is held upright at the pelvis. -->
<mujoco model="poncho">
  <include file="../studio.xml"/>
  <option timestep="0.002" integrator="implicitfast" solver="CG" tolerance="1e-6"/>
  <statistic center="0 0 1" extent="2"/>

  <asset>
    <model name="figure" file="../humanoid/figure.xml"/>
  </asset>

  <worldbody>
    <attach model="figure" prefix=""/>
    <flexcomp name="poncho" type="mesh" file="poncho.obj" pos="0 0 1.5" radius="0.005" mass="0.8"
              rgba="0.75 0.2 0.15 1">
      <elasticity young="1e5" poisson="0.3" thickness="0.002" elastic2d="both" damping="0.01"/>
      <contact selfcollide="none" solref="0.005 1"/>
    </flexcomp>
  </worldbody>

  <equality>
    <weld name="stand" body1="pelvis"/>
    <weld name="posture" body1="chest"/>
  </equality>
</mujoco>
