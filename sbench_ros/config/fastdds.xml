<?xml version="1.0" encoding="UTF-8"?>
<!-- For `discovery: localhost`: shared memory, and UDP on loopback alone. -->
<profiles xmlns="http://www.eprosima.com">
  <!-- The default segment holds less than one raw image, which is then lost under load. -->
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>roomy_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>12582912</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>loopback</transport_id>
      <type>UDPv4</type>
      <interfaceWhiteList>
        <address>127.0.0.1</address>
      </interfaceWhiteList>
      <!-- How many processes of a domain are looked for, as with ROS's range LOCALHOST. -->
      <maxInitialPeersRange>32</maxInitialPeersRange>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="sbench" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>roomy_shared_memory</transport_id>
        <transport_id>loopback</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
      <builtin>
        <!-- Any unicast locator keeps Fast DDS from adding its multicast one. -->
        <metatrafficUnicastLocatorList>
          <locator>
            <udpv4/>
          </locator>
        </metatrafficUnicastLocatorList>
        <initialPeersList>
          <locator>
            <udpv4>
              <address>127.0.0.1</address>
            </udpv4>
          </locator>
        </initialPeersList>
        <!-- Processes that start together can miss each other's first five, and then wait 3 s. -->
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
