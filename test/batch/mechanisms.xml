<!-- Every joint, tendon, transmission, actuator law and passive force. -->
<mujoco>
  <option density="20" viscosity="0.1" wind="1 0 0"/>
  <default><geom type="capsule" size="0.03 0.1"/><joint damping="0.2 0.05" armature="0.01"/></default>
  <worldbody>
    <site name="anchor" pos="-0.3 0 1"/>
    <body mocap="true" pos="0 1 0"><site name="slider"/><camera mode="targetbody" target="hand"/></body>
    <body pos="0 0 1" gravcomp="0.5">
      <joint name="ball" type="ball" stiffness="2"/><geom pos="0.1 0 0"/>
      <geom name="drum" type="cylinder" size="0.06 0.05" euler="90 0 0"/><site name="side" pos="0 0 0.2"/>
      <body pos="0.2 0 0" euler="0 20 0">
        <joint name="hinge" axis="0 1 0" pos="0 0 0.02" stiffness="1 0 3" actuatorfrcrange="-1 1"/><geom/>
        <site name="elbow" pos="0.05 0 0.05"/>
        <body name="hand" pos="0.2 0 0"><joint name="slide" type="slide"/><geom fluidshape="ellipsoid"/>
          <site name="tip"/><light mode="trackcom"/></body>
      </body>
    </body>
    <body pos="1 0 1"><freejoint name="free"/><geom type="box" size="0.05 0.1 0.2"/><site name="load"/></body>
  </worldbody>
  <tendon>
    <spatial name="wrapped" stiffness="5" damping="1" springlength="0.3 0.4">
      <site site="anchor"/><geom geom="drum"/><site site="elbow"/>
      <pulley divisor="2"/><site site="tip"/><site site="load"/></spatial>
    <spatial damping="0.1"><site site="anchor"/><site site="tip"/></spatial>
    <fixed name="fixed" actuatorfrcrange="-0.5 0.5"><joint joint="hinge" coef="1"/><joint joint="slide" coef="-2"/></fixed>
  </tendon>
  <actuator>
    <position joint="hinge" kp="3" kv="0.2" ctrlrange="-0.5 0.5"/><intvelocity joint="ball" gear="0 0 1"/>
    <motor jointinparent="free" gear="1 0 0 0 0.1 0"/><cylinder tendon="fixed" timeconst="0.1"/>
    <muscle tendon="wrapped" lengthrange="0.5 1.2" force="5"/><damper joint="slide" kv="2" ctrlrange="0 1"/>
    <position site="tip" refsite="anchor" timeconst="0.05" forcerange="-0.3 0.3"/>
    <motor cranksite="elbow" slidersite="slider" cranklength="2"/>
    <orientation joint="ball" input="quat" kv="0.1" forcerange="0 1"/><orientation site="tip" refsite="load"/>
    <general joint="ball" gaintype="so3" biastype="so3" biasprm="0 -1" dyntype="integrator"/>
    <pid joint="slide" kp="2" ki="3" imax="0.01" slewmax="4"/>
    <dcmotor joint="hinge" nominal="12 1 90" inductance="0.01" thermal="2 1" cogging="0.1 4"
             lugre="20 0.1 0.1 0.2 0.5" input="pos ff" controller="1 2 0.1 3 0.1 5"/>
  </actuator>
</mujoco>
