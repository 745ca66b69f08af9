<!-- A person of 1.75 m and 70 kg, facing +x, with no surroundings. Torque limits are in N m. -->
<mujoco model="figure">
  <asset>
    <material name="suit" rgba="0.13 0.45 0.55 1" specular="0.3"/>
    <material name="trim" rgba="0.95 0.6 0.2 1" specular="0.3"/>
    <material name="visor" rgba="0.08 0.1 0.12 1" specular="1" shininess="0.9"/>
  </asset>

  <default>
    <geom type="capsule" material="suit" condim="1"/>
    <joint armature="0.02" damping="2" stiffness="4" solimplimit="0.5 0.99 0.02"/>
    <motor ctrlrange="-1 1"/>
    <default class="spine">
      <joint damping="6" stiffness="40"/>
    </default>
    <default class="light">
      <joint armature="0.01" damping="0.5" stiffness="1"/>
    </default>
    <default class="sole">
      <geom size="0.025" mass="0.5" material="trim"/>
    </default>
  </default>

  <worldbody>
    <body name="pelvis" pos="0 0 0.96">
      <freejoint name="root"/>
      <camera name="follow" mode="trackcom" pos="2.4 -2.4 0.5" xyaxes="1 1 0 -0.15 0.15 1"/>
      <geom name="pelvis" size="0.09" fromto="0 -0.06 0 0 0.06 0" mass="10"/>
      <site name="imu"/>

      <body name="belly" pos="0 0 0.1">
        <joint name="waist_bend" class="spine" axis="0 1 0" range="-25 70"/>
        <joint name="waist_lean" class="spine" axis="1 0 0" range="-30 30"/>
        <geom name="belly" size="0.08" fromto="0 -0.04 0.07 0 0.04 0.07" mass="9"/>
        <body name="chest" pos="0 0 0.16">
          <joint name="waist_twist" class="spine" axis="0 0 1" range="-45 45"/>
          <geom name="chest" size="0.1" fromto="0 -0.07 0.12 0 0.07 0.12" mass="16"/>
          <body name="head" pos="0 0 0.26">
            <geom name="neck" size="0.04" fromto="0 0 -0.03 0 0 0.07" mass="0.7" contype="0" conaffinity="0"/>
            <geom name="head" type="sphere" size="0.1" pos="0.01 0 0.17" mass="4.3" material="trim"/>
            <geom name="visor" size="0.035" fromto="0.075 -0.035 0.18 0.075 0.035 0.18" mass="0"
                  material="visor" contype="0" conaffinity="0"/>
            <camera name="eyes" pos="0.12 0 0.18" xyaxes="0 -1 0 0 0 1" fovy="75"/>
          </body>

          <body name="left_arm" pos="0 0.22 0.18">
            <joint name="left_shoulder_swing" class="light" axis="0 -1 0" range="-50 170"/>
            <joint name="left_shoulder_lift" class="light" axis="1 0 0" range="-10 120"/>
            <geom name="left_arm" size="0.042" fromto="0 0 0 0 0.02 -0.28" mass="2"/>
            <body name="left_forearm" pos="0 0.02 -0.29">
              <joint name="left_elbow" class="light" axis="0 -1 0" range="-2 145"/>
              <geom name="left_forearm" size="0.033" fromto="0 0 0 0 0 -0.23" mass="1.1"/>
              <geom name="left_hand" type="sphere" size="0.045" pos="0 0 -0.29" mass="0.4" material="trim"/>
            </body>
          </body>
          <body name="right_arm" pos="0 -0.22 0.18">
            <joint name="right_shoulder_swing" class="light" axis="0 -1 0" range="-50 170"/>
            <joint name="right_shoulder_lift" class="light" axis="-1 0 0" range="-10 120"/>
            <geom name="right_arm" size="0.042" fromto="0 0 0 0 -0.02 -0.28" mass="2"/>
            <body name="right_forearm" pos="0 -0.02 -0.29">
              <joint name="right_elbow" class="light" axis="0 -1 0" range="-2 145"/>
              <geom name="right_forearm" size="0.033" fromto="0 0 0 0 0 -0.23" mass="1.1"/>
              <geom name="right_hand" type="sphere" size="0.045" pos="0 0 -0.29" mass="0.4" material="trim"/>
            </body>
          </body>
        </body>
      </body>

      <body name="left_thigh" pos="0 0.095 -0.05">
        <joint name="left_hip_swing" axis="0 -1 0" range="-25 125"/>
        <joint name="left_hip_spread" axis="1 0 0" range="-20 45"/>
        <joint name="left_hip_twist" axis="0 0 1" range="-35 45"/>
        <geom name="left_thigh" size="0.065" fromto="0 0 -0.05 0 0 -0.38" mass="7.2"/>
        <body name="left_shin" pos="0 0 -0.42">
          <joint name="left_knee" axis="0 1 0" range="-2 150"/>
          <geom name="left_shin" size="0.048" fromto="0 0 -0.02 0 0 -0.37" mass="3.3"/>
          <body name="left_foot" pos="0 0 -0.42">
            <joint name="left_ankle_bend" axis="0 -1 0" range="-50 35"/>
            <joint name="left_ankle_roll" axis="1 0 0" range="-25 25"/>
            <geom name="left_sole_inner" class="sole" fromto="-0.05 -0.015 -0.045 0.16 -0.025 -0.045"/>
            <geom name="left_sole_outer" class="sole" fromto="-0.05 0.015 -0.045 0.14 0.03 -0.045"/>
            <site name="left_sole" type="box" size="0.14 0.06 0.03" pos="0.055 0 -0.05" group="3"/>
          </body>
        </body>
      </body>
      <body name="right_thigh" pos="0 -0.095 -0.05">
        <joint name="right_hip_swing" axis="0 -1 0" range="-25 125"/>
        <joint name="right_hip_spread" axis="-1 0 0" range="-20 45"/>
        <joint name="right_hip_twist" axis="0 0 -1" range="-35 45"/>
        <geom name="right_thigh" size="0.065" fromto="0 0 -0.05 0 0 -0.38" mass="7.2"/>
        <body name="right_shin" pos="0 0 -0.42">
          <joint name="right_knee" axis="0 1 0" range="-2 150"/>
          <geom name="right_shin" size="0.048" fromto="0 0 -0.02 0 0 -0.37" mass="3.3"/>
          <body name="right_foot" pos="0 0 -0.42">
            <joint name="right_ankle_bend" axis="0 -1 0" range="-50 35"/>
            <joint name="right_ankle_roll" axis="-1 0 0" range="-25 25"/>
            <geom name="right_sole_inner" class="sole" fromto="-0.05 0.015 -0.045 0.16 0.025 -0.045"/>
            <geom name="right_sole_outer" class="sole" fromto="-0.05 -0.015 -0.045 0.14 -0.03 -0.045"/>
            <site name="right_sole" type="box" size="0.14 0.06 0.03" pos="0.055 0 -0.05" group="3"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>

  <!-- A leg can be raised high only if its knee bends. -->
  <tendon>
    <fixed name="left_hamstring" range="-3 1.5">
      <joint joint="left_hip_swing" coef="1"/>
      <joint joint="left_knee" coef="-0.6"/>
    </fixed>
    <fixed name="right_hamstring" range="-3 1.5">
      <joint joint="right_hip_swing" coef="1"/>
      <joint joint="right_knee" coef="-0.6"/>
    </fixed>
  </tendon>

  <actuator>
    <motor name="waist_bend" joint="waist_bend" gear="120"/>
    <motor name="waist_lean" joint="waist_lean" gear="100"/>
    <motor name="waist_twist" joint="waist_twist" gear="60"/>
    <motor name="left_shoulder_swing" joint="left_shoulder_swing" gear="45"/>
    <motor name="left_shoulder_lift" joint="left_shoulder_lift" gear="45"/>
    <motor name="left_elbow" joint="left_elbow" gear="35"/>
    <motor name="right_shoulder_swing" joint="right_shoulder_swing" gear="45"/>
    <motor name="right_shoulder_lift" joint="right_shoulder_lift" gear="45"/>
    <motor name="right_elbow" joint="right_elbow" gear="35"/>
    <motor name="left_hip_swing" joint="left_hip_swing" gear="160"/>
    <motor name="left_hip_spread" joint="left_hip_spread" gear="100"/>
    <motor name="left_hip_twist" joint="left_hip_twist" gear="50"/>
    <motor name="left_knee" joint="left_knee" gear="150"/>
    <motor name="left_ankle_bend" joint="left_ankle_bend" gear="90"/>
    <motor name="left_ankle_roll" joint="left_ankle_roll" gear="35"/>
    <motor name="right_hip_swing" joint="right_hip_swing" gear="160"/>
    <motor name="right_hip_spread" joint="right_hip_spread" gear="100"/>
    <motor name="right_hip_twist" joint="right_hip_twist" gear="50"/>
    <motor name="right_knee" joint="right_knee" gear="150"/>
    <motor name="right_ankle_bend" joint="right_ankle_bend" gear="90"/>
    <motor name="right_ankle_roll" joint="right_ankle_roll" gear="35"/>
  </actuator>

  <sensor>
    <accelerometer name="acceleration" site="imu"/>
    <gyro name="spin" site="imu"/>
    <touch name="left_load" site="left_sole"/>
    <touch name="right_load" site="right_sole"/>
  </sensor>
</mujoco>
