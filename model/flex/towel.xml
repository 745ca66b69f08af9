<!-- An arm pinches a towel and folds it in half. Its keyframes have the controls, in order. -->
<mujoco model="towel">
  <include file="../studio.xml"/>
  <option integrator="implicitfast"/>
  <statistic center="-0.1 0 0.15" extent="0.7"/>

  <default>
    <default class="arm">
      <geom type="capsule" size="0.02" density="500" contype="0" conaffinity="0" rgba="0.13 0.45 0.55 1"/>
      <joint axis="0 1 0" armature="0.05"/>
      <position kp="300" kv="20" timeconst="0.15"/>
      <default class="finger">
        <geom type="box" size="0.025 0.11 0.004" mass="0.05" contype="1" rgba="0.3 0.32 0.35 1"/>
        <joint type="slide" range="0 0.03" damping="5"/>
      </default>
    </default>
  </default>

  <worldbody>
    <geom name="table" type="box" size="0.16 0.15 0.05" pos="0.04 0 0.05" rgba="0.96 0.92 0.82 1"/>
    <flexcomp name="towel" count="16 9 1" spacing="0.02 0.025 1" pos="0 0 0.102" radius="0.002" mass="0.04"
              rgba="0.95 0.6 0.2 1">
      <elasticity young="2e4" thickness="0.002" elastic2d="bend" damping="0.01"/>
      <edge equality="true"/>
    </flexcomp>

    <geom class="arm" type="cylinder" fromto="-0.4 0 0 -0.4 0 0.3" size="0.035"/>
    <body name="upper arm" childclass="arm" pos="-0.4 0 0.3" euler="0 -14.9 0" gravcomp="1">
      <joint name="shoulder"/>
      <geom fromto="0 0 0 0.3 0 0"/>
      <body name="forearm" pos="0.3 0 0" euler="0 127.4 0" gravcomp="1">
        <joint name="elbow"/>
        <geom fromto="0 0 0 0.3 0 0"/>
        <body name="hand" pos="0.3 0 0" euler="0 -112.5 0" gravcomp="1">
          <joint name="wrist"/>
          <geom type="box" size="0.025 0.03 0.04" pos="0.025 0 0"/>
          <body name="lower finger" childclass="finger" pos="0.075 0 -0.032" gravcomp="1">
            <joint name="lower" axis="0 0 1"/>
            <geom/>
          </body>
          <body name="upper finger" childclass="finger" pos="0.075 0 0.032" gravcomp="1">
            <joint name="upper" axis="0 0 -1"/>
            <geom/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>

  <equality>
    <joint joint1="lower" joint2="upper"/>
  </equality>
  <actuator>
    <position name="shoulder" class="arm" joint="shoulder" ctrlrange="-3 3"/>
    <position name="elbow" class="arm" joint="elbow" ctrlrange="-3 3"/>
    <position name="wrist" class="arm" joint="wrist" ctrlrange="-3 3"/>
    <position name="grip" joint="lower" kp="1000" timeconst="0.15" ctrlrange="0 0.035"/>
  </actuator>
  <keyframe>
    <key name="pinch" ctrl="0 0 0 0.035"/>
    <key name="lift" ctrl="-0.735 0.082 1.453 0.035"/>
    <key name="carry" ctrl="-0.575 -0.601 2.676 0.035"/>
    <key name="lay" ctrl="-0.222 -0.914 2.336 0.035"/>
    <key name="release" ctrl="-0.222 -0.914 2.336 0"/>
    <key name="leave" ctrl="-0.543 -0.808 2.551 0"/>
  </keyframe>
</mujoco>
