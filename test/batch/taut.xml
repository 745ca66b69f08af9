<!-- Tension and saturating servos, at a step so long that the discrete integrator's stiffness acts. -->
<mujoco>
  <option integrator="discrete" timestep="0.01"/>
  <default>
    <geom contype="0" conaffinity="0"/>
  </default>
  <worldbody>
    <site name="hook" pos="0 0 2"/>
    <site name="beam" pos="1 0 2"/>
    <geom name="drum" type="cylinder" size="0.1 0.3" pos="1.104 0 1.6" euler="90 0 0"/>
    <body pos="0 0 1.5">
      <freejoint/>
      <geom size="0.01"/>
      <site name="bead"/>
    </body>
    <body pos="0 0 1">
      <freejoint/>
      <geom type="box" size="0.1 0.08 0.06"/>
      <site name="load" pos="0.01 0 0.06"/>
    </body>
    <body pos="1 0 1">
      <freejoint/>
      <geom size="0.03"/>
      <site name="bob" pos="0 0 0.03"/>
    </body>
    <body pos="2 0 2">
      <joint type="ball" damping="1e-4"/>
      <geom type="capsule" size="0.004" fromto="0 0 0 0 0 -0.05"/>
      <body name="link" pos="0 0 -0.05">
        <joint type="ball" damping="1e-4"/>
        <geom type="capsule" size="0.004" fromto="0 0 0 0 0 -0.05"/>
      </body>
    </body>
    <body name="weight" pos="2 0 1.8">
      <freejoint/>
      <geom size="0.05"/>
    </body>
    <body pos="3 0 2">
      <joint name="shoulder" axis="0 1 0" actuatorfrcrange="-3 3"/>
      <geom type="capsule" size="0.02" fromto="0 0 0 0 0 -0.3"/>
      <body pos="0 0 -0.3">
        <joint name="elbow" axis="0 1 0" actuatorfrcrange="-2 2"/>
        <geom type="capsule" size="0.02" fromto="0 0 0 0 0 -0.3"/>
      </body>
    </body>
  </worldbody>
  <tendon>
    <spatial range="0 0.5">
      <site site="hook"/>
      <site site="bead"/>
    </spatial>
    <spatial stiffness="2000" damping="5" springlength="0 0.42">
      <site site="bead"/>
      <site site="load"/>
    </spatial>
    <spatial stiffness="5000" springlength="0 0.96">
      <site site="beam"/>
      <geom geom="drum"/>
      <site site="bob"/>
    </spatial>
    <fixed name="both" actuatorfrcrange="-1 1">
      <joint joint="shoulder" coef="1"/>
      <joint joint="elbow" coef="-0.5"/>
    </fixed>
  </tendon>
  <equality>
    <connect body1="link" body2="weight" anchor="0 0 -0.05"/>
  </equality>
  <actuator>
    <position joint="shoulder" kp="500" kv="5" gear="-1" ctrlrange="-0.2 0.2" forcerange="-4 2"/>
    <position joint="elbow" kp="200" ctrlrange="-0.2 0.2" forcerange="-1.5 1.5"/>
    <velocity joint="elbow" kv="2" ctrlrange="-1 1"/>
    <position tendon="both" kp="20" ctrlrange="-0.2 0.2"/>
  </actuator>
</mujoco>
