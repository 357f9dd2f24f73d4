# colcon builds this file directly. pip builds it through setup.py, which sets SBENCH_PIP.
cmake_minimum_required(VERSION 3.21)
project(sbench_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
set(interface_dependencies builtin_interfaces geometry_msgs sensor_msgs std_msgs)
foreach(dependency IN LISTS interface_dependencies)
  find_package(${dependency} REQUIRED)
endforeach()
include(cmake/ros_wheels.cmake)

set(here "${CMAKE_CURRENT_SOURCE_DIR}")
file(GLOB messages RELATIVE "${here}" CONFIGURE_DEPENDS msg/*.msg)
# "base:path" keeps the msg/ folder out of the names of services and actions.
file(GLOB calls RELATIVE "${here}/msg" CONFIGURE_DEPENDS msg/srv/*.srv msg/action/*.action)
list(TRANSFORM calls PREPEND "${here}/msg:")
rosidl_generate_interfaces(${PROJECT_NAME} ${messages} ${calls}
  DEPENDENCIES ${interface_dependencies})

if(SBENCH_PIP)
  # Expanded by the shell: a wheel cannot know which environment it will be installed in.
  set(interpreter [[${0%/*}/../../bin/python3]])
else()
  set(interpreter "${Python3_EXECUTABLE}")
  include(cmake/python_package.cmake)
endif()

# The templates are executable because --symlink-install links to the configured files as they are.
foreach(node world reasoner harness runner)
  if(node STREQUAL "runner")
    set(module sbench_ros.cli.launch)
    set(arguments "")
  else()
    set(module sbench_ros.nodes)
    set(arguments "\"${node}\"")
  endif()
  configure_file(scripts/node.in programs/${node} @ONLY)
  install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/programs/${node}" DESTINATION lib/${PROJECT_NAME})
endforeach()

foreach(folder launch config examples)
  if(EXISTS "${here}/${folder}")
    install(DIRECTORY ${folder} DESTINATION share/${PROJECT_NAME} PATTERN "__pycache__" EXCLUDE)
  endif()
endforeach()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
