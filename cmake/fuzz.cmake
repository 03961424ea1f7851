# A libFuzzer executable for each tests/fuzz/*_fuzz.cpp.

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "IJEN_FUZZ needs clang: use `./dev fuzz`")
endif()

file(GLOB sources CONFIGURE_DEPENDS tests/fuzz/*_fuzz.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  # Link with the highest layer that the target includes, so that the others need not be built.
  file(STRINGS ${source} includes REGEX "^#include \"")
  set(library ijen_base)
  foreach(layer IN LISTS IJEN_LAYERS)
    if(includes MATCHES "\"${layer}/")
      set(library ijen_${layer})
    endif()
  endforeach()
  add_executable(${name} ${source})
  # The option parser is in the top layer, but needs only the lowest.
  if(name STREQUAL options_fuzz)
    target_sources(${name} PRIVATE src/vm/escape_flags.cpp src/vm/flag_checks.cpp src/vm/option_error.cpp
                                   src/vm/option_sources.cpp src/vm/options.cpp src/vm/system_properties.cpp)
    set(library ijen_base)
  endif()
  target_include_directories(${name} PRIVATE tests)
  target_compile_definitions(${name} PRIVATE IJEN_STOCK_JDK="${IJEN_STOCK_JDK}")
  target_compile_options(${name} PRIVATE ${IJEN_VM_COMPILE_OPTIONS})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${name} PRIVATE ${library})
endforeach()
