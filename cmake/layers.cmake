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
    list(APPEND IJEN_LIBRARIES ijen_${layer})
  else()
    add_library(ijen_${layer} INTERFACE)
    target_link_libraries(ijen_${layer} INTERFACE ${below})
  endif()
  set(below ijen_${layer})
endforeach()
