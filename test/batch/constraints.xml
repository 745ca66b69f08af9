<!-- Every constraint, contact dimension and family of sensors, with no spatial tendon. -->
<mujoco>
  <option><flag energy="enable"/></option>
  <default><joint damping="0.05" armature="0.01"/><site size="0.2"/></default>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1" condim="1" friction="0.5"/>
    <body name="target" mocap="true" pos="1 0 0.5"><geom size="0.05" pos="0 0 -0.12"/></body>
    <body name="held" pos="1 0 0.5"><freejoint/><geom type="box" size="0.05 0.06 0.08"/></body>
    <body name="trunk" pos="0 0 0.09">
      <freejoint/>
      <geom name="trunk" type="box" size="0.2 0.1 0.1" condim="4"/><site name="imu"/>
      <camera name="eye"/>
      <body name="thigh" pos="0.3 0 0">
        <joint name="hip" type="ball" range="0 5"/>
        <geom type="capsule" size="0.05" fromto="0 0 0 0.2 0 -0.05" condim="6"/><site name="thigh"/>
        <body pos="0.3 0 0">
          <joint name="knee" axis="0 1 0" range="-3 3" frictionloss="0.2" margin="0.01"/>
          <geom type="ellipsoid" size="0.06 0.08 0.1"/>
        </body>
      </body>
      <body name="tail" pos="-0.3 0 0">
        <joint name="tail" axis="0 1 0" range="-1 1" margin="0.05"/>
        <geom type="cylinder" size="0.05 0.1" condim="1"/>
        <body pos="-0.2 0 0"><joint name="tip" type="slide"/><geom name="tip" size="0.08"/></body>
      </body>
    </body>
    <body name="rider" pos="0 0 0.23"><freejoint/><geom size="0.05" condim="6" priority="1"/></body>
    <body pos="0.1 0 0.21"><freejoint/><geom type="capsule" size="0.03 0.05" euler="90 0 0"/></body>
    <body name="tied" pos="-0.1 0.3 0.04"><freejoint/><geom name="tied" size="0.05"/></body>
  </worldbody>
  <contact>
    <pair geom1="floor" geom2="tied" friction="0.3 0.9" solreffriction="0.05 1" margin="0.01"/>
  </contact>
  <tendon>
    <fixed name="sum" range="-0.02 0.02" frictionloss="0.1">
      <joint joint="knee" coef="1"/><joint joint="tail" coef="1"/></fixed>
    <fixed name="reach"><joint joint="tip" coef="2"/></fixed>
  </tendon>
  <equality>
    <weld body1="held" body2="target"/><connect body1="tied" body2="trunk" anchor="0 -0.1 0"/>
    <joint joint1="tip" joint2="tail" polycoef="0 0.1 0.2"/>
    <tendon tendon1="reach" active="false"/>
  </equality>
  <actuator><position joint="knee" kp="5" kv="0.1"/><motor joint="tail"/></actuator>
  <sensor>
    <touch site="imu"/><accelerometer site="imu"/><velocimeter site="imu"/><gyro site="imu"/>
    <force site="thigh"/><torque site="thigh" cutoff="2"/><magnetometer site="imu"/>
    <jointpos joint="knee"/><ballquat joint="hip"/><tendonvel tendon="sum"/>
    <framepos objtype="geom" objname="tip" reftype="site" refname="imu"/>
    <framequat objtype="body" objname="held"/><framelinacc objtype="xbody" objname="tail"/>
    <subtreeangmom body="trunk"/><e_kinetic/><e_potential/><clock/>
    <rangefinder name="range" site="imu"/><jointlimitfrc name="stop" joint="knee"/>
    <framepos name="eye" objtype="camera" objname="eye"/>
  </sensor>
  <keyframe><key name="late" time="3" ctrl="0.1 0.2"/></keyframe>
</mujoco>
