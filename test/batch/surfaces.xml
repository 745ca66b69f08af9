<!-- Contacts that stick, that are carried along, that lie in a gap, and that nothing moves. -->
<mujoco>
  <default><geom margin="0.002"/></default>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1" gap="0.02"/>
    <geom name="post" size="0.1" pos="0 2 0.05"/>
    <geom type="box" size="0.3 0.3 0.05" pos="1 0 0.05" euler="0 0 30" surfacevel="0.3 0.1 0 0 0 1"/>
    <body pos="1 0.1 0.15"><freejoint/><geom size="0.05" condim="4"/></body>
    <body pos="0 0 0.055"><freejoint/><geom size="0.05" adhesion="4"/><site name="skin" size="0.1"/>
      <body pos="0.2 0 0">
        <joint name="arm" axis="0 1 0" frictionloss="0.05"/>
        <geom type="capsule" size="0.054 0.05" euler="90 0 0" adhesion="1" condim="6"/>
      </body>
    </body>
    <body name="pad" pos="-1 0 0.048"><freejoint/>
      <geom type="capsule" size="0.05 0.1" euler="88 0 0" gap="0.02"/></body>
    <body pos="-1 0 0.147"><freejoint/><geom size="0.05" surfacevel="0 0 0 2 0 0"/></body>
  </worldbody>
  <contact><pair geom1="floor" geom2="post"/></contact>
  <actuator><adhesion body="pad" ctrlrange="0 1" gain="20"/><motor joint="arm"/></actuator>
  <sensor>
    <touch site="skin"/><force site="skin"/><contact geom1="floor" num="8" data="found force dist"/>
  </sensor>
</mujoco>
