<!-- Two foam pads, pinned to sliding fingers, close around an egg. -->
<mujoco model="soft gripper">
  <include file="../studio.xml"/>
  <option timestep="0.001" integrator="implicitfast" solver="CG" tolerance="1e-8"/>
  <statistic center="0 0 0.1" extent="0.4"/>

  <default>
    <geom rgba="0.13 0.45 0.55 1"/>
    <default class="drive">
      <joint type="slide" damping="20" armature="0.2"/>
    </default>
  </default>

  <worldbody>
    <body name="hand" pos="0 0 0.1" gravcomp="1">
      <joint name="lift" class="drive" axis="0 0 1" range="0 0.2"/>
      <geom type="box" size="0.07 0.03 0.008" mass="0.3"/>
      <replicate count="2" euler="0 0 180">
        <body name="finger" pos="0.056 0 -0.05" gravcomp="1">
          <joint name="grip" class="drive" axis="-1 0 0" range="0 0.03"/>
          <geom type="box" size="0.004 0.025 0.042" mass="0.05" contype="0" conaffinity="0"/>
          <flexcomp name="pad" dim="3" count="3 5 5" spacing="0.01 0.012 0.012" pos="-0.014 0 -0.018"
                    radius="0.001" mass="0.03" rgba="0.95 0.6 0.2 1">
            <elasticity young="5e4" poisson="0.3" damping="0.005"/>
            <contact selfcollide="none" condim="4" friction="1.5" solref="0.004 1" solimp="0.99 0.999"/>
            <pin gridrange="2 0 0 2 4 4"/>
          </flexcomp>
        </body>
      </replicate>
    </body>
    <body name="egg" pos="0 0 0.03">
      <freejoint/>
      <geom type="ellipsoid" size="0.022 0.022 0.03" mass="0.06" rgba="0.96 0.92 0.82 1"/>
    </body>
  </worldbody>

  <tendon>
    <fixed name="grip">
      <joint joint="grip0" coef="0.5"/>
      <joint joint="grip1" coef="0.5"/>
    </fixed>
  </tendon>
  <equality>
    <joint joint1="grip0" joint2="grip1"/>
  </equality>
  <actuator>
    <position name="grip" tendon="grip" kp="500" ctrlrange="0 0.03"/>
    <position name="lift" joint="lift" kp="300" ctrlrange="0 0.2"/>
  </actuator>
</mujoco>
