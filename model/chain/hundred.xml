<!-- A chain of 100 free links falls from level and swings from its hook. -->
<mujoco model="chain">
  <include file="../studio.xml"/>
  <option solver="Wide" wide_substeps="16"/>
  <statistic center="0 0 2.2" extent="6"/>

  <default>
    <equality solref="0.004 1" solimp="0.9999 0.9999"/>
    <site size="0.004" group="3"/>
  </default>

  <worldbody>
    <site name="hook" pos="0 0 4.2" size="0.04" group="0"/>
    <frame pos="0.02 0 4.2">
      <replicate count="100" offset="0.04 0 0">
        <body name="link">
          <freejoint/>
          <geom type="capsule" size="0.012" fromto="-0.012 0 0 0.012 0 0" mass="0.05" conaffinity="0"
                rgba="0.13 0.45 0.55 1"/>
          <site name="start" pos="-0.02 0 0"/>
          <site name="end" pos="0.02 0 0"/>
        </body>
      </replicate>
    </frame>
  </worldbody>

  <equality>
    <connect site1="hook" site2="start000"/>
    <connect site1="end000" site2="start001"/><connect site1="end001" site2="start002"/>
    <connect site1="end002" site2="start003"/><connect site1="end003" site2="start004"/>
    <connect site1="end004" site2="start005"/><connect site1="end005" site2="start006"/>
    <connect site1="end006" site2="start007"/><connect site1="end007" site2="start008"/>
    <connect site1="end008" site2="start009"/><connect site1="end009" site2="start010"/>
    <connect site1="end010" site2="start011"/><connect site1="end011" site2="start012"/>
    <connect site1="end012" site2="start013"/><connect site1="end013" site2="start014"/>
    <connect site1="end014" site2="start015"/><connect site1="end015" site2="start016"/>
    <connect site1="end016" site2="start017"/><connect site1="end017" site2="start018"/>
    <connect site1="end018" site2="start019"/><connect site1="end019" site2="start020"/>
    <connect site1="end020" site2="start021"/><connect site1="end021" site2="start022"/>
    <connect site1="end022" site2="start023"/><connect site1="end023" site2="start024"/>
    <connect site1="end024" site2="start025"/><connect site1="end025" site2="start026"/>
    <connect site1="end026" site2="start027"/><connect site1="end027" site2="start028"/>
    <connect site1="end028" site2="start029"/><connect site1="end029" site2="start030"/>
    <connect site1="end030" site2="start031"/><connect site1="end031" site2="start032"/>
    <connect site1="end032" site2="start033"/><connect site1="end033" site2="start034"/>
    <connect site1="end034" site2="start035"/><connect site1="end035" site2="start036"/>
    <connect site1="end036" site2="start037"/><connect site1="end037" site2="start038"/>
    <connect site1="end038" site2="start039"/><connect site1="end039" site2="start040"/>
    <connect site1="end040" site2="start041"/><connect site1="end041" site2="start042"/>
    <connect site1="end042" site2="start043"/><connect site1="end043" site2="start044"/>
    <connect site1="end044" site2="start045"/><connect site1="end045" site2="start046"/>
    <connect site1="end046" site2="start047"/><connect site1="end047" site2="start048"/>
    <connect site1="end048" site2="start049"/><connect site1="end049" site2="start050"/>
    <connect site1="end050" site2="start051"/><connect site1="end051" site2="start052"/>
    <connect site1="end052" site2="start053"/><connect site1="end053" site2="start054"/>
    <connect site1="end054" site2="start055"/><connect site1="end055" site2="start056"/>
    <connect site1="end056" site2="start057"/><connect site1="end057" site2="start058"/>
    <connect site1="end058" site2="start059"/><connect site1="end059" site2="start060"/>
    <connect site1="end060" site2="start061"/><connect site1="end061" site2="start062"/>
    <connect site1="end062" site2="start063"/><connect site1="end063" site2="start064"/>
    <connect site1="end064" site2="start065"/><connect site1="end065" site2="start066"/>
    <connect site1="end066" site2="start067"/><connect site1="end067" site2="start068"/>
    <connect site1="end068" site2="start069"/><connect site1="end069" site2="start070"/>
    <connect site1="end070" site2="start071"/><connect site1="end071" site2="start072"/>
    <connect site1="end072" site2="start073"/><connect site1="end073" site2="start074"/>
    <connect site1="end074" site2="start075"/><connect site1="end075" site2="start076"/>
    <connect site1="end076" site2="start077"/><connect site1="end077" site2="start078"/>
    <connect site1="end078" site2="start079"/><connect site1="end079" site2="start080"/>
    <connect site1="end080" site2="start081"/><connect site1="end081" site2="start082"/>
    <connect site1="end082" site2="start083"/><connect site1="end083" site2="start084"/>
    <connect site1="end084" site2="start085"/><connect site1="end085" site2="start086"/>
    <connect site1="end086" site2="start087"/><connect site1="end087" site2="start088"/>
    <connect site1="end088" site2="start089"/><connect site1="end089" site2="start090"/>
    <connect site1="end090" site2="start091"/><connect site1="end091" site2="start092"/>
    <connect site1="end092" site2="start093"/><connect site1="end093" site2="start094"/>
    <connect site1="end094" site2="start095"/><connect site1="end095" site2="start096"/>
    <connect site1="end096" site2="start097"/><connect site1="end097" site2="start098"/>
    <connect site1="end098" site2="start099"/>
  </equality>
</mujoco>
