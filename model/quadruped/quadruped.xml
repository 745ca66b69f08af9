<!-- A 14 kg robot dog with position servos, standing before some steps and rough ground. -->
<mujoco model="quadruped">
  <include file="../studio.xml"/>
  <option integrator="implicitfast" cone="elliptic" impratio="10"/>
  <statistic center="0.6 0 0.2" extent="2"/>

  <asset>
    <model name="leg" file="leg.xml"/>
    <material name="shell" rgba="0.13 0.45 0.55 1" specular="0.6"/>
    <material name="stone" rgba="0.6 0.56 0.5 1" specular="0.1"/>
    <hfield name="mounds" nrow="7" ncol="7" size="0.9 0.9 0.12 0.05"
            elevation="0 0 0 0 0 0 0
                       0 3 5 2 1 4 0
                       0 6 9 4 2 6 0
                       0 2 5 3 7 8 0
                       0 4 2 6 9 5 0
                       0 1 3 5 4 2 0
                       0 0 0 0 0 0 0"/>
  </asset>

  <worldbody>
    <geom type="box" size="0.14 0.5 0.03" pos="1 0 0.03" material="stone"/>
    <geom type="box" size="0.14 0.5 0.03" pos="1.28 0 0.09" material="stone"/>
    <geom type="box" size="0.14 0.5 0.03" pos="1.56 0 0.15" material="stone"/>
    <geom type="box" size="0.14 0.5 0.03" pos="1.84 0 0.21" material="stone"/>
    <geom name="mounds" type="hfield" hfield="mounds" pos="0.6 1.7 0.001" material="stone"/>

    <body name="trunk" pos="0 0 0.45">
      <freejoint name="root"/>
      <camera name="follow" mode="trackcom" pos="1 -1.2 0.4" xyaxes="1.2 1 0 -0.16 0.19 1"/>
      <geom name="trunk" type="box" size="0.26 0.075 0.05" mass="7" material="shell"/>
      <geom name="head" type="capsule" size="0.04" fromto="0.28 -0.03 0.02 0.28 0.03 0.02" mass="0.5"
            rgba="0.08 0.1 0.12 1"/>
      <site name="imu"/>
      <frame pos="0.22 0.11 0"><attach model="leg" body="hip" prefix="front_left_"/></frame>
      <frame pos="0.22 -0.11 0"><attach model="leg" body="hip" prefix="front_right_"/></frame>
      <frame pos="-0.22 0.11 0"><attach model="leg" body="hip" prefix="rear_left_"/></frame>
      <frame pos="-0.22 -0.11 0"><attach model="leg" body="hip" prefix="rear_right_"/></frame>
    </body>
  </worldbody>

  <sensor>
    <accelerometer name="acceleration" site="imu"/>
    <gyro name="spin" site="imu"/>
    <framequat name="orientation" objtype="site" objname="imu"/>
  </sensor>

  <keyframe>
    <key name="test" qpos="0 0 0.33 1 0 0 0  0 0.75 -1.5  0 0.75 -1.5  0 0.75 -1.5  0 0.75 -1.5"
         ctrl="0 0.75 -1.5  0 0.75 -1.5  0 0.75 -1.5  0 0.75 -1.5"/>
  </keyframe>
</mujoco>
