<?xml version="1.0" encoding="UTF-8"?>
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
