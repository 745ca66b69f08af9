<mujoco model="a swinging tail">
  <include file="../studio.xml"/>
  <statistic center="-0.25 0 0.45" extent="1.3"/>

  <default>
    <geom rgba="0.87 0.45 0.16 1"/>
    <default class="tail">
      <geom type="capsule" fromto="0 0 0 -0.07 0 0" mass="0" contype="0" conaffinity="0"/>
    </default>
    <default class="tuft">
      <geom size="0.026" rgba="0.97 0.95 0.9 1" mass="0" contype="0" conaffinity="0"/>
    </default>
  </default>

  <worldbody>
    <!-- Two springs that start stretched keep the base swaying and turning. -->
    <body name="base" pos="0 0 0.4">
      <joint name="sway" type="slide" axis="0 1 0" stiffness="45" springref="0.1"/>
      <joint name="turn" axis="0 0 1" stiffness="0.9" springref="-18"/>
      <geom name="rump" type="capsule" fromto="-0.1 0 0 0.1 0 0" size="0.09" mass="2"/>
      <body name="tail" pos="-0.19 0 0.04" euler="0 20 0" childclass="tail">
        <geom size="0.034"/>
        <body pos="-0.07 0 0" euler="0 8 0">
          <geom size="0.036"/>
          <body pos="-0.07 0 0" euler="0 8 0">
            <geom size="0.036"/>
            <body pos="-0.07 0 0" euler="0 8 0">
              <geom size="0.034"/>
              <body pos="-0.07 0 0" euler="0 -9 0">
                <geom size="0.03"/>
                <body pos="-0.07 0 0" euler="0 -9 0">
                  <geom size="0.025"/>
                  <body pos="-0.07 0 0" euler="0 -9 0">
                    <geom size="0.019"/>
                    <body pos="-0.07 0 0" euler="0 -9 0">
                      <geom size="0.013"/>
                      <body name="tip" pos="-0.07 0 0">
                        <geom class="tuft"/>
                      </body>
                    </body>
                  </body>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>

  <deformable>
    <springbone name="tail" body="tail" frequency="5" dampratio="0.45" stiffness="0.3" radius="0.03">
      <collider geom="rump"/>
      <collider geom="floor"/>
    </springbone>
  </deformable>
</mujoco>
