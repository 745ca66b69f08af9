<!-- A thousand boxes laid like bricks, so that they form one island. All options are the defaults. -->
<mujoco model="pile">
  <include file="../studio.xml"/>
  <size memory="1G"/>
  <statistic center="0 0 0.5" extent="2.5"/>

  <default>
    <default class="box">
      <geom type="box" size="0.05 0.05 0.05"/>
    </default>
  </default>

  <worldbody>
    <replicate count="5" offset="0 0 0.1998">
      <replicate count="10" offset="0.115 0 0">
        <replicate count="10" offset="0 0.115 0">
          <body pos="-0.545 -0.545 0.0499" euler="0 0 2">
            <freejoint/>
            <geom class="box" rgba="0.8 0.36 0.25 1"/>
          </body>
          <body pos="-0.49 -0.49 0.1498" euler="0 0 -3">
            <freejoint/>
            <geom class="box" rgba="0.9 0.7 0.45 1"/>
          </body>
        </replicate>
      </replicate>
    </replicate>
  </worldbody>
</mujoco>
