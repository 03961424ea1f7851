# The tool bin/ijen.

find_package(PkgConfig REQUIRED)
pkg_check_modules(TOOL_LIBRARIES REQUIRED IMPORTED_TARGET CLI11 nlohmann_json cpp-httplib libzip)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS tools/ijen/*.cpp)
add_executable(ijen ${sources})
set_target_properties(ijen PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${IJEN_IMAGE}/bin UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_include_directories(ijen PRIVATE tools)
target_compile_definitions(ijen PRIVATE IJEN_VERSION="${PROJECT_VERSION}")
target_link_libraries(ijen PRIVATE ijen_verify PkgConfig::TOOL_LIBRARIES)
target_link_options(ijen PRIVATE LINKER:--as-needed)
add_dependencies(home ijen)

# Each folder is one unit, but for the files that include a heavy library. Only doctor has work worth optimizing.
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  cmake_path(GET source STEM stem)
  if(folder STREQUAL doctor)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP doctor)
  elseif(stem STREQUAL main)
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -O0)
  elseif(stem MATCHES "^(json_reader|server)$")
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -O1)
  else()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endif()
endforeach()
