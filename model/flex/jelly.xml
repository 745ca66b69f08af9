<!-- A block of jelly lands on a corner and wobbles to rest. -->
<mujoco model="jelly">
  <include file="../studio.xml"/>
  <option timestep="0.002" integrator="implicitfast" solver="CG" tolerance="1e-6"/>
  <statistic center="0 0 0.15" extent="0.7"/>

  <worldbody>
    <flexcomp name="jelly" dim="3" count="6 6 6" spacing="0.03 0.03 0.03" pos="0 0 0.3" euler="20 15 0"
              radius="0.002" mass="3.4" rgba="0.85 0.15 0.3 0.85">
      <elasticity young="3e4" poisson="0.4" damping="0.002"/>
      <contact selfcollide="none" solref="0.005 1"/>
    </flexcomp>
  </worldbody>
</mujoco>
