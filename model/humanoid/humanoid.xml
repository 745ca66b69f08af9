<mujoco model="humanoid">
  <include file="../studio.xml"/>
  <option timestep="0.004" integrator="implicitfast"/>
  <statistic center="0 0 0.9" extent="2"/>

  <asset>
    <model name="figure" file="figure.xml"/>
  </asset>

  <worldbody>
    <attach model="figure" prefix=""/>
  </worldbody>
</mujoco>
