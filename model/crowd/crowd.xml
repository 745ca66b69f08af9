<!-- Twenty-five people, each facing another way. -->
<mujoco model="crowd">
  <include file="../studio.xml"/>
  <option timestep="0.004" integrator="implicitfast"/>
  <statistic center="0 0 0.9" extent="9"/>

  <asset>
    <model name="figure" file="../humanoid/figure.xml"/>
  </asset>

  <worldbody>
    <replicate count="5" euler="0 0 72" sep="_">
      <replicate count="5" offset="1 0.6 0" euler="0 0 20" sep="_">
        <frame pos="1.2 0 0">
          <attach model="figure" body="pelvis" prefix="person_"/>
        </frame>
      </replicate>
    </replicate>
  </worldbody>
</mujoco>
