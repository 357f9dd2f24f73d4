# Installs for colcon what setuptools installs for pip: the Python code, the entry points and
# the sbench command.

# Not ament_python_install_package(): rosidl has already called it for this name. The excluded
# files are the interfaces that an editable pip install generates in the source tree.
ament_get_python_install_dir(python_dir)
file(GLOB entries CONFIGURE_DEPENDS ${PROJECT_NAME}/*)
list(FILTER entries EXCLUDE REGEX "(/(msg|srv|action|__pycache__)|\\.so)$")
foreach(entry IN LISTS entries)
  if(IS_DIRECTORY "${entry}")
    install(DIRECTORY "${entry}" DESTINATION "${python_dir}/${PROJECT_NAME}"
      PATTERN "__pycache__" EXCLUDE PATTERN "*.pyc" EXCLUDE)
  else()
    install(FILES "${entry}" DESTINATION "${python_dir}/${PROJECT_NAME}")
  endif()
endforeach()

# importlib.metadata reads one record per name, so the entry points join the one rosidl installs.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pyproject.toml)
execute_process(
  COMMAND "${Python3_EXECUTABLE}" cmake/entry_points.py pyproject.toml
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  OUTPUT_FILE "${CMAKE_CURRENT_BINARY_DIR}/entry_points.txt"
  COMMAND_ERROR_IS_FATAL ANY)
set(python_tag "py${Python3_VERSION_MAJOR}.${Python3_VERSION_MINOR}")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/entry_points.txt"
  DESTINATION "${python_dir}/${PROJECT_NAME}-${${PROJECT_NAME}_VERSION}-${python_tag}.egg-info")

configure_file(scripts/sbench.in programs/sbench @ONLY)
foreach(destination bin lib/${PROJECT_NAME})
  install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/programs/sbench" DESTINATION ${destination})
endforeach()
