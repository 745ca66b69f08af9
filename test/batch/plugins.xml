<!-- A built-in plugin of each kind. -->
<mujoco>
  <extension>
    <plugin plugin="mujoco.elasticity.cable"/><plugin plugin="mujoco.pid"/>
    <plugin plugin="mujoco.sensor.touch_grid"/>
    <plugin plugin="mujoco.sdf.torus"><instance name="ring"/></plugin>
  </extension>
  <asset><mesh name="ring"><plugin instance="ring"/></mesh></asset>
  <worldbody>
    <geom type="plane" size="0 0 1"/>
    <body pos="0 0 0.149"><freejoint/><geom type="sdf" mesh="ring"><plugin instance="ring"/></geom></body>
    <body pos="0.35 0 0.39">
      <joint name="lift" type="slide"/><geom size="0.1"/><site name="pad"/>
    </body>
    <composite type="cable" curve="s" count="5 1 1" size="1" offset="0 2 1" initial="none">
      <plugin plugin="mujoco.elasticity.cable">
        <config key="twist" value="1e5"/><config key="bend" value="1e5"/>
      </plugin>
      <joint kind="main" damping="0.01" armature="0.01"/>
      <geom type="capsule" size="0.02" contype="0" conaffinity="0"/>
    </composite>
  </worldbody>
  <actuator>
    <plugin joint="lift" plugin="mujoco.pid" actdim="2" forcerange="-8 8">
      <config key="kp" value="20"/><config key="ki" value="5"/><config key="slewmax" value="3"/>
    </plugin>
  </actuator>
  <sensor>
    <plugin name="pad" plugin="mujoco.sensor.touch_grid" objtype="site" objname="pad">
      <config key="size" value="3 3"/><config key="fov" value="60 60"/>
    </plugin>
  </sensor>
</mujoco>
