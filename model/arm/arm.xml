<!-- A six-joint arm with a parallel gripper. The keyframe holds the open gripper around the block:
     set the last control to 0 to grip, and lessen the second to lift. -->
<mujoco model="arm">
  <include file="../studio.xml"/>
  <compiler angle="radian"/>
  <option integrator="implicitfast" cone="elliptic" impratio="10"/>
  <statistic center="0.25 0 0.25" extent="1"/>

  <asset>
    <material name="link" rgba="0.92 0.93 0.94 1" specular="0.6"/>
    <material name="joint" rgba="0.13 0.45 0.55 1" specular="0.6"/>
    <material name="rubber" rgba="0.12 0.13 0.15 1" specular="0.1"/>
    <mesh name="finger" vertex="-0.012 0 0  0.012 0 0  -0.012 0.016 0  0.012 0.016 0
                                -0.009 0 0.07  0.009 0 0.07  -0.009 0.005 0.07  0.009 0.005 0.07"/>
  </asset>

  <default>
    <default class="arm">
      <joint axis="0 1 0" armature="0.08" damping="1" range="-2.8 2.8" actuatorfrcrange="-80 80"
             actuatorgravcomp="true"/>
      <geom type="capsule" material="link"/>
      <position kp="600" dampratio="1" inheritrange="1"/>
      <default class="housing">
        <geom type="cylinder" zaxis="0 1 0" material="joint" contype="0" conaffinity="0"/>
      </default>
      <default class="finger">
        <joint type="slide" range="0 0.04" armature="0.1" damping="10"/>
        <geom type="mesh" mesh="finger" mass="0.04" material="rubber" friction="1.2 0.01 0.001"
              solref="0.006 1"/>
      </default>
    </default>
  </default>

  <worldbody>
    <geom name="pedestal" type="cylinder" size="0.08 0.03" pos="0 0 0.03" material="rubber"
          contype="0" conaffinity="0"/>
    <body name="turret" childclass="arm" pos="0 0 0.06" gravcomp="1">
      <joint name="pan" axis="0 0 1"/>
      <geom type="cylinder" size="0.06 0.05" pos="0 0 0.05" mass="2.5"/>
      <body name="upper_arm" pos="0 0 0.14" gravcomp="1">
        <joint name="shoulder" range="-1.8 1.8"/>
        <geom class="housing" size="0.055 0.07" mass="1"/>
        <geom size="0.04" fromto="0 0 0.03 0 0 0.32" mass="1.6"/>
        <body name="forearm" pos="0 0 0.35" gravcomp="1">
          <joint name="elbow" range="-2.5 2.5"/>
          <geom class="housing" size="0.046 0.055" mass="0.8"/>
          <geom size="0.032" fromto="0 0 0.03 0 0 0.2" mass="0.9"/>
          <body name="cuff" pos="0 0 0.22" gravcomp="1">
            <joint name="roll" axis="0 0 1"/>
            <geom size="0.028" fromto="0 0 0.02 0 0 0.07" mass="0.4"/>
            <body name="wrist" pos="0 0 0.1" gravcomp="1">
              <joint name="pitch" range="-2 2"/>
              <geom class="housing" size="0.034 0.04" mass="0.4"/>
              <body name="hand" pos="0 0 0.06" gravcomp="1">
                <joint name="twist" axis="0 0 1"/>
                <geom type="box" size="0.022 0.06 0.016" pos="0 0 0.016" mass="0.35" material="joint"/>
                <site name="flange"/>
                <site name="grasp" pos="0 0 0.085" group="3"/>
                <camera name="hand" pos="-0.04 0 0.02" xyaxes="0 -1 0 -1 0 0.4" fovy="70"/>
                <body name="left_finger" pos="0 0 0.032" gravcomp="1">
                  <joint name="left_finger" class="finger"/>
                  <geom class="finger"/>
                </body>
                <body name="right_finger" pos="0 0 0.032" quat="0 0 0 1" gravcomp="1">
                  <joint name="right_finger" class="finger"/>
                  <geom class="finger"/>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>

    <body name="block" pos="0.45 0 0.02">
      <freejoint name="block"/>
      <geom type="box" size="0.02 0.02 0.02" mass="0.1" rgba="0.95 0.6 0.2 1"/>
    </body>
  </worldbody>

  <contact>
    <exclude body1="left_finger" body2="right_finger"/>
  </contact>

  <equality>
    <joint name="fingers" joint1="right_finger" joint2="left_finger" solref="0.005 1"/>
  </equality>

  <tendon>
    <fixed name="opening" range="0 0.08" limited="false">
      <joint joint="left_finger" coef="1"/>
      <joint joint="right_finger" coef="1"/>
    </fixed>
  </tendon>

  <actuator>
    <position name="pan" class="arm" joint="pan"/>
    <position name="shoulder" class="arm" joint="shoulder"/>
    <position name="elbow" class="arm" joint="elbow"/>
    <position name="roll" class="arm" joint="roll"/>
    <position name="pitch" class="arm" joint="pitch"/>
    <position name="twist" class="arm" joint="twist"/>
    <position name="opening" tendon="opening" kp="500" kv="10" inheritrange="1" forcerange="-30 30"/>
  </actuator>

  <sensor>
    <force name="wrist_force" site="flange"/>
    <torque name="wrist_torque" site="flange"/>
    <framepos name="grasp" objtype="site" objname="grasp"/>
  </sensor>

  <keyframe>
    <key name="test" qpos="0 0.8602 1.6661 0 0.6153 0 0.035 0.035  0.45 0 0.02 1 0 0 0"
         ctrl="0 0.8602 1.6661 0 0.6153 0 0.07"/>
  </keyframe>
</mujoco>
