<!-- A ball bounces on an elastic sheet that is pinned all around. -->
<mujoco model="trampoline">
  <include file="../studio.xml"/>
  <option timestep="0.001" integrator="implicitfast" solver="CG" tolerance="1e-6"/>
  <statistic center="0 0 0.8" extent="2.5"/>

  <worldbody>
    <replicate count="4" euler="0 0 90">
      <geom type="capsule" size="0.03" fromto="0.7 -0.7 0.6 0.7 0.7 0.6" contype="0" conaffinity="0"/>
      <geom type="capsule" size="0.03" fromto="0.7 0.7 0 0.7 0.7 0.6" contype="0" conaffinity="0"/>
    </replicate>
    <flexcomp name="sheet" count="15 15 1" spacing="0.1 0.1 0.1" pos="0 0 0.6" radius="0.004" mass="2"
              rgba="0.13 0.45 0.55 1">
      <elasticity young="2e6" poisson="0.3" thickness="0.002" elastic2d="stretch"/>
      <contact selfcollide="none" solref="0.003 1"/>
      <pin gridrange="0 0 0 14  14 0 14 14  0 0 14 0  0 14 14 14"/>
    </flexcomp>
    <body name="ball" pos="0.03 0.02 1.6">
      <freejoint/>
      <geom size="0.15" mass="5" solref="0.003 1" rgba="0.95 0.6 0.2 1"/>
    </body>
  </worldbody>
</mujoco>
