<!-- A long sponge sags over a rod. Its vertices follow the 63 nodes of 24 cells. -->
<mujoco model="sponge">
  <include file="../studio.xml"/>
  <option timestep="0.002" integrator="implicitfast" solver="CG" tolerance="1e-6"/>
  <statistic center="0 0 0.15" extent="0.8"/>

  <worldbody>
    <geom name="rod" type="capsule" size="0.03" fromto="0 -0.2 0.15 0 0.2 0.15" rgba="0.13 0.45 0.55 1"/>
    <flexcomp name="sponge" type="box" dim="3" count="13 5 5" spacing="0.05 0.03 0.015" pos="0 0 0.25"
              dof="trilinear" cellcount="6 2 2" radius="0.002" mass="0.6" rgba="0.95 0.8 0.25 1">
      <elasticity young="5e3" poisson="0.2" damping="0.02"/>
      <contact selfcollide="none" solref="0.005 1"/>
    </flexcomp>
  </worldbody>
</mujoco>
