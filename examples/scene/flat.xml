<!-- A small flat in MolmoSpaces' scene format, with its conventions: y-up assets, nested bodies, floors
     that are only visual, and a site wherever things can be put. -->
<mujoco model="flat">
  <compiler angle="radian"/>
  <option integrator="implicitfast" cone="elliptic" impratio="10"/>
  <visual><headlight ambient="0.45 0.45 0.45" diffuse="0.5 0.5 0.5" specular="0 0 0"/></visual>
  <default>
    <geom contype="8" conaffinity="15" density="500"/>
    <joint damping="5" frictionloss="2"/>
    <site type="box" group="4"/>
    <default class="visual"><geom contype="0" conaffinity="0"/></default>
  </default>
  <asset>
    <mesh name="room_2" vertex="0 0 0 4 0 0 4 4 0 0 4 0 0 0 -0.05 4 0 -0.05 4 4 -0.05 0 4 -0.05"
      face="0 1 2 0 2 3 4 6 5 4 7 6 0 4 5 0 5 1 1 5 6 1 6 2 2 6 7 2 7 3 3 7 4 3 4 0"/>
    <mesh name="room_3" vertex="4 0 0 9 0 0 9 4 0 4 4 0 4 0 -0.05 9 0 -0.05 9 4 -0.05 4 4 -0.05 7 4 0 9 4 0 9 8 0 7 8 0 7 4 -0.05 9 4 -0.05 9 8 -0.05 7 8 -0.05"
      face="0 1 2 0 2 3 4 6 5 4 7 6 0 4 5 0 5 1 1 5 6 1 6 2 2 6 7 2 7 3 3 7 4 3 4 0 8 9 10 8 10 11 12 14 13 12 15 14 8 12 13 8 13 9 9 13 14 9 14 10 10 14 15 10 15 11 11 15 12 11 12 8"/>
    <mesh name="room_4" vertex="0 4 0 3.5 4 0 3.5 8 0 0 8 0 0 4 -0.05 3.5 4 -0.05 3.5 8 -0.05 0 8 -0.05"
      face="0 1 2 0 2 3 4 6 5 4 7 6 0 4 5 0 5 1 1 5 6 1 6 2 2 6 7 2 7 3 3 7 4 3 4 0"/>
    <mesh name="room_5" vertex="3.5 4 0 7 4 0 7 8 0 3.5 8 0 3.5 4 -0.05 7 4 -0.05 7 8 -0.05 3.5 8 -0.05"
      face="0 1 2 0 2 3 4 6 5 4 7 6 0 4 5 0 5 1 1 5 6 1 6 2 2 6 7 2 7 3 3 7 4 3 4 0"/>
  </asset>
  <worldbody>
    <light directional="true" dir="0.3 0.2 -1" diffuse="0.3 0.3 0.3"/>
    <geom name="floor" type="plane" size="0 0 0.1" group="4"/>
    <body name="room_2"><geom name="room_2_visual_0" class="visual" type="mesh" mesh="room_2" rgba="0.62 0.53 0.44 1"/></body>
    <body name="room_3"><geom name="room_3_visual_0" class="visual" type="mesh" mesh="room_3" rgba="0.62 0.53 0.44 1"/></body>
    <body name="room_4"><geom name="room_4_visual_0" class="visual" type="mesh" mesh="room_4" rgba="0.62 0.53 0.44 1"/></body>
    <body name="room_5"><geom name="room_5_visual_0" class="visual" type="mesh" mesh="room_5" rgba="0.62 0.53 0.44 1"/></body>
    <body name="wall_0"><geom type="box" pos="4.5 0 1.25" size="4.54 0.04 1.25" rgba="0.9 0.87 0.8 1"/></body>
    <body name="wall_1"><geom type="box" pos="4.5 8 1.25" size="4.54 0.04 1.25" rgba="0.9 0.87 0.8 1"/></body>
    <body name="wall_2"><geom type="box" pos="0 4 1.25" size="0.04 4.04 1.25" rgba="0.9 0.87 0.8 1"/></body>
    <body name="wall_3"><geom type="box" pos="9 4 1.25" size="0.04 4.04 1.25" rgba="0.9 0.87 0.8 1"/></body>
    <body name="wall_4"><geom type="box" pos="4 1.1 1.25" size="0.04 1.14 1.25" rgba="0.9 0.87 0.8 1"/></body>
    <body name="wall_5"><geom type="box" pos="4 3.65 1.25" size="0.04 0.39 1.25" rgba="0.9 0.87 0.8 1"/></body>
    <body name="wall_6"><geom type="box" pos="0.9 4 1.25" size="0.94 0.04 1.25" rgba="0.9 0.87 0.8 1"/></body>
    <body name="wall_7"><geom type="box" pos="4.9 4 1.25" size="2.14 0.04 1.25" rgba="0.9 0.87 0.8 1"/></body>
    <body name="wall_8"><geom type="box" pos="3.5 6 1.25" size="0.04 2.04 1.25" rgba="0.9 0.87 0.8 1"/></body>
    <body name="wall_9"><geom type="box" pos="7 4.25 1.25" size="0.04 0.29 1.25" rgba="0.9 0.87 0.8 1"/></body>
    <body name="wall_10"><geom type="box" pos="7 6.75 1.25" size="0.04 1.29 1.25" rgba="0.9 0.87 0.8 1"/></body>
    <body name="countertop_c538b20180805402d1d5f3600477a149_1_0_2" pos="1.2 0.4 0" quat="0 0 0.7071 0.7071">
      <geom type="box" pos="0 0.43 0" size="1.1 0.43 0.33" rgba="0.95 0.95 0.95 1"/>
      <geom type="box" pos="0 0.88 0" size="1.1 0.02 0.33" rgba="0.5 0.51 0.53 1"/>
      <site name="countertop_c538b20180805402d1d5f3600477a149_1_0_2_site" pos="0 1 0" size="1.06 0.1 0.29"/>
    </body>
    <body name="toaster_b2ac8cba319254abd7021d8eb029bf7c_1_0_2" pos="1.2 0.35 0.9" quat="0.7071 0.7071 0 0">
      <geom type="box" pos="0 0.09 0" size="0.13 0.09 0.08" rgba="0.79 0.81 0.85 1"/>
    </body>
    <body name="refrigerator_5a1cb9d35791f7f9acfa7d661c12908e_1_0_2" pos="3.2 0.45 0" quat="0 0 0.7071 0.7071">
      <geom type="box" pos="0 0.8 -0.34" size="0.38 0.8 0.01" rgba="0.95 0.95 0.95 1"/>
      <geom type="box" pos="-0.37 0.8 0" size="0.01 0.8 0.35" rgba="0.95 0.95 0.95 1"/>
      <geom type="box" pos="0.37 0.8 0" size="0.01 0.8 0.35" rgba="0.95 0.95 0.95 1"/>
      <geom type="box" pos="0 1.59 0" size="0.38 0.01 0.35" rgba="0.95 0.95 0.95 1"/>
      <geom type="box" pos="0 0.05 0" size="0.38 0.05 0.35" rgba="0.95 0.95 0.95 1"/>
      <geom type="box" pos="0 0.6 0" size="0.36 0.01 0.33" rgba="0.95 0.95 0.95 1"/>
      <site name="refrigerator_5a1cb9d35791f7f9acfa7d661c12908e_1_0_2_site" pos="0 0.72 0" size="0.32 0.1 0.28"/>
      <geom type="box" pos="0 1.05 0" size="0.36 0.01 0.33" rgba="0.95 0.95 0.95 1"/>
      <site name="refrigerator_5a1cb9d35791f7f9acfa7d661c12908e_1_1_2_site" pos="0 1.17 0" size="0.32 0.1 0.28"/>
      <body name="refrigerator_5a1cb9d35791f7f9acfa7d661c12908e_1_1_2">
        <joint name="refrigerator_5a1cb9d35791f7f9acfa7d661c12908e_1_1_2_joint" pos="-0.38 0 0.37" axis="0 1 0" range="-1.57 0"/>
        <geom type="box" pos="0 0.85 0.375" size="0.38 0.75 0.02" rgba="0.95 0.95 0.95 1"/>
        <geom type="box" pos="0.3 1 0.41" size="0.012 0.15 0.015" rgba="0.15 0.15 0.16 1"/>
      </body>
    </body>
    <body name="diningtable_b38175d091f9e2c55d916a7e8cf09def_1_0_3" pos="6 1 0" quat="0.683 0.683 0.183 0.183">
      <freejoint/>
      <body name="diningtable_b38175d091f9e2c55d916a7e8cf09def_1_1_3">
        <geom type="box" pos="0 0.73 0" size="0.75 0.02 0.42" rgba="0.55 0.35 0.19 1"/>
        <site name="diningtable_b38175d091f9e2c55d916a7e8cf09def_1_0_3_site" pos="0 0.85 0" size="0.72 0.1 0.39"/>
      </body>
      <geom type="box" pos="-0.71 0.355 0.38" size="0.025 0.355 0.025" rgba="0.55 0.35 0.19 1"/>
      <geom type="box" pos="-0.71 0.355 -0.38" size="0.025 0.355 0.025" rgba="0.55 0.35 0.19 1"/>
      <geom type="box" pos="0.71 0.355 0.38" size="0.025 0.355 0.025" rgba="0.55 0.35 0.19 1"/>
      <geom type="box" pos="0.71 0.355 -0.38" size="0.025 0.355 0.025" rgba="0.55 0.35 0.19 1"/>
    </body>
    <body name="sofa_b51298051fd3477b002d258594216bab_1_0_3" pos="8.5 2 0" quat="0.5 0.5 -0.5 -0.5">
      <geom type="box" pos="0 0.205 0" size="0.95 0.205 0.4" rgba="0.15 0.36 0.88 1"/>
      <geom type="box" pos="0 0.43 0" size="0.95 0.02 0.4" rgba="0.15 0.36 0.88 1"/>
      <site name="sofa_b51298051fd3477b002d258594216bab_1_0_3_site" pos="0 0.55 0" size="0.91 0.1 0.36"/>
      <geom type="box" pos="0 0.65 -0.33" size="0.95 0.2 0.08" rgba="0.15 0.36 0.88 1"/>
    </body>
    <body name="obja_21bd62c48814a5f8e9df4706bc8a3a58_1_0_3" pos="8.6 7.5 0" quat="0.7071 0.7071 0 0">
      <body name="obja_21bd62c48814a5f8e9df4706bc8a3a58_1_1_3">
        <geom type="box" pos="0 0.58 0" size="0.25 0.02 0.25" rgba="0.2 0.64 0.22 1"/>
        <site name="obja_21bd62c48814a5f8e9df4706bc8a3a58_1_0_3_site" pos="0 0.7 0" size="0.22 0.1 0.22"/>
      </body>
      <geom type="box" pos="-0.21 0.28 0.21" size="0.025 0.28 0.025" rgba="0.2 0.64 0.22 1"/>
      <geom type="box" pos="-0.21 0.28 -0.21" size="0.025 0.28 0.025" rgba="0.2 0.64 0.22 1"/>
      <geom type="box" pos="0.21 0.28 0.21" size="0.025 0.28 0.025" rgba="0.2 0.64 0.22 1"/>
      <geom type="box" pos="0.21 0.28 -0.21" size="0.025 0.28 0.025" rgba="0.2 0.64 0.22 1"/>
    </body>
    <body name="bed_21ab223cdf4f1daf96f5ee52e8696e00_1_0_4" pos="0.8 6.9 0" quat="0.7071 0.7071 0 0">
      <geom type="box" pos="0 0.23 0" size="0.7 0.23 1" rgba="0.55 0.35 0.19 1"/>
      <geom type="box" pos="0 0.48 0" size="0.7 0.02 1" rgba="0.98 0.55 0.72 1"/>
      <site name="bed_21ab223cdf4f1daf96f5ee52e8696e00_1_0_4_site" pos="0 0.6 0" size="0.66 0.1 0.96"/>
      <geom type="box" pos="0 0.7 -0.97" size="0.7 0.2 0.03" rgba="0.55 0.35 0.19 1"/>
    </body>
    <body name="chestofdrawers_4556dd1eaff70cbd6c5f3ddc565ecc80_1_0_4" pos="2.7 7.65 0" quat="0.7071 0.7071 0 0">
      <geom type="box" pos="0 0.475 -0.24" size="0.46 0.475 0.01" rgba="0.55 0.35 0.19 1"/>
      <geom type="box" pos="-0.45 0.475 0" size="0.01 0.475 0.25" rgba="0.55 0.35 0.19 1"/>
      <geom type="box" pos="0.45 0.475 0" size="0.01 0.475 0.25" rgba="0.55 0.35 0.19 1"/>
      <geom type="box" pos="0 0.94 0" size="0.46 0.01 0.25" rgba="0.55 0.35 0.19 1"/>
      <geom type="box" pos="0 0.05 0" size="0.46 0.05 0.25" rgba="0.55 0.35 0.19 1"/>
      <site name="chestofdrawers_4556dd1eaff70cbd6c5f3ddc565ecc80_1_0_4_site" pos="0 1.05 0" size="0.42 0.1 0.21"/>
      <body name="chestofdrawers_4556dd1eaff70cbd6c5f3ddc565ecc80_1_1_4">
        <joint name="chestofdrawers_4556dd1eaff70cbd6c5f3ddc565ecc80_1_1_4_joint" type="slide" axis="0 0 1" range="0 0.4"/>
        <geom type="box" pos="0 0.13 0" size="0.42 0.01 0.22" rgba="0.55 0.35 0.19 1"/>
        <geom type="box" pos="0 0.3 0.26" size="0.45 0.19 0.01" rgba="0.55 0.35 0.19 1"/>
        <geom type="box" pos="0 0.35 0.285" size="0.1 0.012 0.012" rgba="0.15 0.15 0.16 1"/>
        <site name="chestofdrawers_4556dd1eaff70cbd6c5f3ddc565ecc80_1_1_4_site" pos="0 0.24 0" size="0.39 0.1 0.19"/>
      </body>
      <body name="chestofdrawers_4556dd1eaff70cbd6c5f3ddc565ecc80_1_2_4">
        <joint name="chestofdrawers_4556dd1eaff70cbd6c5f3ddc565ecc80_1_2_4_joint" type="slide" axis="0 0 1" range="0 0.4"/>
        <geom type="box" pos="0 0.53 0" size="0.42 0.01 0.22" rgba="0.55 0.35 0.19 1"/>
        <geom type="box" pos="0 0.7 0.26" size="0.45 0.19 0.01" rgba="0.55 0.35 0.19 1"/>
        <geom type="box" pos="0 0.75 0.285" size="0.1 0.012 0.012" rgba="0.15 0.15 0.16 1"/>
        <site name="chestofdrawers_4556dd1eaff70cbd6c5f3ddc565ecc80_1_2_4_site" pos="0 0.64 0" size="0.39 0.1 0.19"/>
      </body>
    </body>
    <body name="bed_21ab223cdf4f1daf96f5ee52e8696e00_2_0_5" pos="4.35 6.9 0" quat="0.7071 0.7071 0 0">
      <geom type="box" pos="0 0.23 0" size="0.7 0.23 1" rgba="0.55 0.35 0.19 1"/>
      <geom type="box" pos="0 0.48 0" size="0.7 0.02 1" rgba="0.2 0.64 0.22 1"/>
      <site name="bed_21ab223cdf4f1daf96f5ee52e8696e00_2_0_5_site" pos="0 0.6 0" size="0.66 0.1 0.96"/>
      <geom type="box" pos="0 0.7 -0.97" size="0.7 0.2 0.03" rgba="0.55 0.35 0.19 1"/>
    </body>
    <body name="table_330fc967f289e8693bda5352e4c77d78_1_0_5" pos="5.5 7.6 0" quat="0.7071 0.7071 0 0">
      <body name="table_330fc967f289e8693bda5352e4c77d78_1_1_5">
        <geom type="box" pos="0 0.58 0" size="0.33 0.02 0.28" rgba="0.89 0.78 0.6 1"/>
        <site name="table_330fc967f289e8693bda5352e4c77d78_1_0_5_site" pos="0 0.7 0" size="0.3 0.1 0.25"/>
      </body>
      <geom type="box" pos="-0.29 0.28 0.24" size="0.025 0.28 0.025" rgba="0.89 0.78 0.6 1"/>
      <geom type="box" pos="-0.29 0.28 -0.24" size="0.025 0.28 0.025" rgba="0.89 0.78 0.6 1"/>
      <geom type="box" pos="0.29 0.28 0.24" size="0.025 0.28 0.025" rgba="0.89 0.78 0.6 1"/>
      <geom type="box" pos="0.29 0.28 -0.24" size="0.025 0.28 0.025" rgba="0.89 0.78 0.6 1"/>
    </body>
    <body name="table_330fc967f289e8693bda5352e4c77d78_2_0_5" pos="6.4 7.6 0" quat="0.7071 0.7071 0 0">
      <body name="table_330fc967f289e8693bda5352e4c77d78_2_1_5">
        <geom type="box" pos="0 0.58 0" size="0.33 0.02 0.28" rgba="0.89 0.78 0.6 1"/>
        <site name="table_330fc967f289e8693bda5352e4c77d78_2_0_5_site" pos="0 0.7 0" size="0.3 0.1 0.25"/>
      </body>
      <geom type="box" pos="-0.29 0.28 0.24" size="0.025 0.28 0.025" rgba="0.89 0.78 0.6 1"/>
      <geom type="box" pos="-0.29 0.28 -0.24" size="0.025 0.28 0.025" rgba="0.89 0.78 0.6 1"/>
      <geom type="box" pos="0.29 0.28 0.24" size="0.025 0.28 0.025" rgba="0.89 0.78 0.6 1"/>
      <geom type="box" pos="0.29 0.28 -0.24" size="0.025 0.28 0.025" rgba="0.89 0.78 0.6 1"/>
    </body>
    <body name="Irishpotato_98dee472f1cf0a95c9fbc734935c5ea3_1_0_2" pos="0.6 0.45 0.9" quat="0.6964 0.6964 0.1228 0.1228">
      <freejoint/>
      <body name="Irishpotato_98dee472f1cf0a95c9fbc734935c5ea3_1_1_2">
        <geom type="box" pos="0 0.03 0" size="0.05 0.03 0.032" rgba="0.55 0.35 0.19 1"/>
      </body>
    </body>
    <body name="Irishpotato_98dee472f1cf0a95c9fbc734935c5ea3_2_0_2" pos="1.7 0.5 0.9" quat="0.5792 0.5792 0.4056 0.4056">
      <freejoint/>
      <body name="Irishpotato_98dee472f1cf0a95c9fbc734935c5ea3_2_1_2">
        <geom type="box" pos="0 0.03 0" size="0.05 0.03 0.032" rgba="0.55 0.35 0.19 1"/>
      </body>
    </body>
    <body name="apple_038a0ea9b393da66a161da588e6ecc2a_1_0_2" pos="3.2 0.45 1.06" quat="0.7071 0.7071 0 0">
      <freejoint/>
      <body name="apple_038a0ea9b393da66a161da588e6ecc2a_1_1_2">
        <geom type="box" pos="0 0.035 0" size="0.035 0.035 0.035" rgba="0.86 0.12 0.11 1"/>
      </body>
    </body>
    <body name="bread_5f50f53c9dcfbae4352335033a8b2bb4_1_0_2" pos="2 0.35 0.9" quat="0.7071 0.7071 0 0">
      <freejoint/>
      <body name="bread_5f50f53c9dcfbae4352335033a8b2bb4_1_1_2">
        <geom type="box" pos="0 0.045 0" size="0.12 0.045 0.05" rgba="0.89 0.78 0.6 1"/>
      </body>
    </body>
    <body name="atomizer_5056ffaf87aae7eba2def41c6a7d4389_1_0_2" pos="6.4 7.6 0.6" quat="0.7071 0.7071 0 0">
      <freejoint/>
      <body name="atomizer_5056ffaf87aae7eba2def41c6a7d4389_1_1_2">
        <geom type="box" pos="0 0.11 0" size="0.03 0.11 0.03" rgba="0.15 0.36 0.88 1"/>
      </body>
    </body>
    <body name="book_be545aaaeb1f643586d7965f7a571f70_1_0_3" pos="6 1 0.75" quat="0.7044 0.7044 0.0616 0.0616">
      <freejoint/>
      <body name="book_be545aaaeb1f643586d7965f7a571f70_1_1_3">
        <geom type="box" pos="0 0.015 0" size="0.1 0.015 0.07" rgba="0.86 0.12 0.11 1"/>
      </body>
    </body>
    <body name="cellulartelephone_c38f551cd93822d257f1f8f4a891921e_1_0_3" pos="6 1 0.78" quat="0.6645 0.6645 0.2418 0.2418">
      <freejoint/>
      <body name="cellulartelephone_c38f551cd93822d257f1f8f4a891921e_1_1_3">
        <geom type="box" pos="0 0.005 0" size="0.06 0.005 0.03" rgba="0.15 0.15 0.16 1"/>
      </body>
    </body>
    <body name="obja_3551894bc9477d7e54e254970278bb1f_1_0_3" pos="8.6 7.5 0.6" quat="0.7071 0.7071 0 0">
      <freejoint/>
      <body name="obja_3551894bc9477d7e54e254970278bb1f_1_1_3">
        <geom type="box" pos="0 0.07 0" size="0.04 0.07 0.03" rgba="0.98 0.52 0.08 1"/>
      </body>
    </body>
    <body name="pencil_871b1f13539d25a379dac1c4f20e3fae_1_0_4" pos="2.7 7.65 0.54" quat="0.7071 0.7071 0 0">
      <freejoint/>
      <body name="pencil_871b1f13539d25a379dac1c4f20e3fae_1_1_4">
        <geom type="box" pos="0 0.006 0" size="0.08 0.006 0.006" rgba="0.99 0.86 0.14 1"/>
      </body>
    </body>
    <body name="pillow_5cb13caf8778185b0322655bb3ed606d_1_0_4" pos="0.8 7.5 0.5" quat="0.7071 0.7071 0 0">
      <freejoint/>
      <body name="pillow_5cb13caf8778185b0322655bb3ed606d_1_1_4">
        <geom type="box" pos="0 0.05 0" size="0.28 0.05 0.17" rgba="0.95 0.95 0.95 1"/>
      </body>
    </body>
    <body name="fabric_c21db0f46643d25061825e5ee59c62eb_1_0_5" pos="5.9 5.2 0" quat="0.6903 0.6903 0.153 0.153">
      <freejoint/>
      <body name="fabric_c21db0f46643d25061825e5ee59c62eb_1_1_5">
        <geom type="box" pos="0 0.01 0" size="0.12 0.01 0.1" rgba="0.54 0.24 0.74 1"/>
      </body>
    </body>
  </worldbody>
  <contact>
    <exclude body1="refrigerator_5a1cb9d35791f7f9acfa7d661c12908e_1_0_2" body2="refrigerator_5a1cb9d35791f7f9acfa7d661c12908e_1_1_2"/>
    <exclude body1="chestofdrawers_4556dd1eaff70cbd6c5f3ddc565ecc80_1_0_4" body2="chestofdrawers_4556dd1eaff70cbd6c5f3ddc565ecc80_1_1_4"/>
    <exclude body1="chestofdrawers_4556dd1eaff70cbd6c5f3ddc565ecc80_1_0_4" body2="chestofdrawers_4556dd1eaff70cbd6c5f3ddc565ecc80_1_2_4"/>
  </contact>
</mujoco>
