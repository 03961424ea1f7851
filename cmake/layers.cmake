# A static library `ijen_<layer>` for each folder of src/, linked with the layers below it.

# Without it, fmt brings all of the C++ library's locales into libjvm.so.
set_source_files_properties(src/base/format.cpp PROPERTIES COMPILE_DEFINITIONS "FMT_STATIC_THOUSANDS_SEPARATOR=','")

set(IJEN_LIBRARIES "")
set(below "")
foreach(layer IN LISTS IJEN_LAYERS)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${layer}/*.cpp src/${layer}/*.S)
  if(sources)
    add_library(ijen_${layer} STATIC ${sources})
    target_compile_options(ijen_${layer} PRIVATE ${IJEN_VM_COMPILE_OPTIONS})
    target_link_libraries(ijen_${layer} INTERFACE ${below})
    # Most of a file's time goes into the headers. The compilers share a precompiled one, as their phases reuse names.
    # Elsewhere files are compiled in groups, so a private name must be unique in its layer.
    if(layer STREQUAL compiler)
      target_precompile_headers(ijen_${layer} PRIVATE <algorithm> <atomic> <memory> <optional> <span> <fmt/core.h>
                                <xbyak/xbyak.h>)
    else()
      set_target_properties(ijen_${layer} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
    endif()
    list(APPEND IJEN_LIBRARIES ijen_${layer})
  else()
    add_library(ijen_${layer} INTERFACE)
    target_link_libraries(ijen_${layer} INTERFACE ${below})
  endif()
  set(below ijen_${layer})
endforeach()
