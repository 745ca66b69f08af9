<!-- A 10 kg weight swings on 20 links of 10 g, at a 10 ms step. Try it with another integrator. -->
<mujoco model="chain">
  <include file="../studio.xml"/>
  <option timestep="0.01" integrator="discrete"/>
  <statistic center="0 0 0.9" extent="1.8"/>

  <default>
    <site size="0.008" rgba="0.2 0.2 0.2 1"/>
    <equality solref="-1e9 -1e5"/>
    <default class="link">
      <geom type="capsule" size="0.006" fromto="0 0 0 0 0 -0.05" mass="0.01" contype="0"
            rgba="0.8 0.36 0.25 1"/>
    </default>
  </default>

  <worldbody>
    <frame pos="0 0 1.5" euler="0 35 0">
      <site name="hook" size="0.02"/>
      <replicate count="20" offset="0 0 -0.05">
        <body name="link">
          <freejoint/>
          <geom class="link"/>
          <site name="top"/>
          <site name="bottom" pos="0 0 -0.05"/>
        </body>
      </replicate>
      <body name="weight" pos="0 0 -1">
        <freejoint/>
        <geom size="0.07" pos="0 0 -0.07" mass="10" rgba="0.13 0.45 0.55 1"/>
        <site name="eye"/>
      </body>
    </frame>
  </worldbody>

  <equality>
    <connect site1="hook" site2="top00"/>
    <connect site1="bottom00" site2="top01"/>
    <connect site1="bottom01" site2="top02"/>
    <connect site1="bottom02" site2="top03"/>
    <connect site1="bottom03" site2="top04"/>
    <connect site1="bottom04" site2="top05"/>
    <connect site1="bottom05" site2="top06"/>
    <connect site1="bottom06" site2="top07"/>
    <connect site1="bottom07" site2="top08"/>
    <connect site1="bottom08" site2="top09"/>
    <connect site1="bottom09" site2="top10"/>
    <connect site1="bottom10" site2="top11"/>
    <connect site1="bottom11" site2="top12"/>
    <connect site1="bottom12" site2="top13"/>
    <connect site1="bottom13" site2="top14"/>
    <connect site1="bottom14" site2="top15"/>
    <connect site1="bottom15" site2="top16"/>
    <connect site1="bottom16" site2="top17"/>
    <connect site1="bottom17" site2="top18"/>
    <connect site1="bottom18" site2="top19"/>
    <connect site1="bottom19" site2="eye"/>
  </equality>
</mujoco>
