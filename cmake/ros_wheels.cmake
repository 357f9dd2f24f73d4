# Adjustments for the ROS wheels from PyPI. They are harmless on a normal ROS install.
# Include this after the find_package() calls and before rosidl_generate_interfaces().

# The wheels export Python include paths of the machine that built them.
function(drop_missing_includes)
  get_directory_property(targets IMPORTED_TARGETS)
  list(FILTER targets INCLUDE REGEX "__rosidl_generator_py$")
  foreach(target IN LISTS targets)
    get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
    if(folders)
      list(FILTER folders EXCLUDE REGEX "^/opt/python/")
      set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}")
    endif()
  endforeach()
endfunction()
cmake_language(DEFER CALL drop_missing_includes)

# CMake refuses to export a path inside the source tree, and NumPy's headers may be in ./.venv.
function(keep_numpy_private)
  set(target ${PROJECT_NAME}__rosidl_generator_py)
  get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
  if(folders)
    list(REMOVE_ITEM folders ${Python3_NumPy_INCLUDE_DIRS})
    set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}")
  endif()
endfunction()
cmake_language(DEFER CALL keep_numpy_private)

# Most of the compile time goes to parsing the same headers once per interface. rosidl_generator_c
# is left out because its files reuse static names.
function(compile_as_one_file)
  foreach(library generator_py typesupport_c typesupport_fastrtps_c typesupport_introspection_c)
    set_target_properties(${PROJECT_NAME}__rosidl_${library}
      PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endforeach()
endfunction()

if(SBENCH_PIP)
  # rclpy uses only the C type support, and a wheel ships no headers for C++ code to use.
  list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "_cpp:")
  cmake_language(DEFER CALL compile_as_one_file)
endif()
