<?xml version="1.0" encoding="UTF-8"?>
<!-- For `discovery: subnet`: fastdds.xml with the built-in transports and discovery. -->
<profiles xmlns="http://www.eprosima.com">
  <!-- The default segment holds less than one raw image, which is then lost under load. -->
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>roomy_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>12582912</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="sbench" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>roomy_shared_memory</transport_id>
      </userTransports>
      <!-- Processes that start together can miss each other's first five, and then wait 3 s. -->
      <builtin>
        <discovery_config>
          <initialAnnouncements>
            <count>20</count>
            <period>
              <sec>0</sec>
              <nanosec>150000000</nanosec>
            </period>
          </initialAnnouncements>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
  <!-- A reply is dropped if its client has not matched within this time, 0.1 s by default. -->
  <data_writer profile_name="service">
    <qos>
      <reliability>
        <max_blocking_time>
          <sec>10</sec>
        </max_blocking_time>
      </reliability>
    </qos>
  </data_writer>
</profiles>
