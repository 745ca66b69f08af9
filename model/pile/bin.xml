<!-- 750 parts fall into a bin, and sleep once they have settled. -->
<mujoco model="bin">
  <include file="../studio.xml"/>
  <option solver="Wide" timestep="0.004" maxrecovery="1" sleep_tolerance="0.003">
    <flag sleep="enable"/>
  </option>
  <statistic center="0 0 0.5" extent="2.2"/>

  <default>
    <geom friction="0.5"/>
    <default class="wall">
      <geom type="box" size="0.03 0.56 0.3" rgba="0.13 0.45 0.55 0.3"/>
    </default>
  </default>

  <worldbody>
    <replicate count="4" euler="0 0 90">
      <geom class="wall" pos="0.53 0 0.3"/>
    </replicate>
    <frame pos="-0.32 -0.32 0.1">
      <replicate count="10" offset="0.004 0.003 0.27">
        <replicate count="5" offset="0.15 0 0">
          <replicate count="5" offset="0 0.15 0">
            <body euler="10 20 30">
              <freejoint/>
              <geom type="box" size="0.04 0.03 0.02" rgba="0.8 0.36 0.25 1"/>
            </body>
            <body pos="0.02 0.01 0.09" euler="80 30 0">
              <freejoint/>
              <geom type="box" size="0.016 0.016 0.055" rgba="0.9 0.7 0.45 1"/>
            </body>
            <body pos="-0.01 0.02 0.18" euler="-20 15 60">
              <freejoint/>
              <geom type="box" size="0.028 0.028 0.028" rgba="0.92 0.93 0.94 1"/>
            </body>
          </replicate>
        </replicate>
      </replicate>
    </frame>
  </worldbody>
</mujoco>
