<!-- A wrecking ball swings into a round tower of 144 bricks. -->
<mujoco model="tower">
  <include file="../studio.xml"/>
  <option timestep="0.004" integrator="implicitfast"/>
  <statistic center="0 0 0.8" extent="3.5"/>

  <default>
    <default class="brick">
      <geom type="box" size="0.05 0.1 0.05" density="700" friction="0.6"/>
    </default>
  </default>

  <worldbody>
    <!-- Each course is turned half a brick from the one below. -->
    <replicate count="6" offset="0 0 0.2" sep="_">
      <replicate count="12" euler="0 0 30" sep="_">
        <body name="red" pos="0.46 0 0.05">
          <freejoint/>
          <geom class="brick" rgba="0.8 0.36 0.25 1"/>
        </body>
        <frame euler="0 0 15">
          <body name="buff" pos="0.46 0 0.15">
            <freejoint/>
            <geom class="brick" rgba="0.9 0.7 0.45 1"/>
          </body>
        </frame>
      </replicate>
    </replicate>

    <site name="hook" pos="-0.4 0 3" size="0.03"/>
    <body name="ball" pos="-2.3 0 1.5">
      <freejoint/>
      <geom size="0.2" mass="60" rgba="0.13 0.45 0.55 1"/>
      <site name="eye" pos="0.157 0 0.124"/>
    </body>
  </worldbody>

  <tendon>
    <spatial name="rope" range="0 2.22" width="0.01" rgba="0.2 0.2 0.2 1">
      <site site="hook"/>
      <site site="eye"/>
    </spatial>
  </tendon>
</mujoco>
