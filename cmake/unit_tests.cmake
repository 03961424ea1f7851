# A GoogleTest executable `<layer>_test` for each folder of tests/ that is named after a layer.

find_package(GTest REQUIRED)
find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)

add_library(test_settings INTERFACE)
target_include_directories(test_settings INTERFACE tests)
target_compile_definitions(test_settings INTERFACE IJEN_STOCK_JDK="${IJEN_BUILD_JDK}"
                           IJEN_SOURCE_DIR="${CMAKE_SOURCE_DIR}")
# Tests take far longer to optimize than to run.
target_compile_options(test_settings INTERFACE -O0)

file(GLOB support_sources CONFIGURE_DEPENDS tests/support/*.cpp)
if(support_sources)
  # An archive, so that a test takes only the helpers that it uses.
  add_library(test_support STATIC ${support_sources})
  target_link_libraries(test_support PUBLIC test_settings)
else()
  add_library(test_support INTERFACE)
  target_link_libraries(test_support INTERFACE test_settings)
endif()

add_custom_target(unit_tests)
foreach(layer IN LISTS IJEN_LAYERS)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS tests/${layer}/*.cpp)
  if(sources)
    add_executable(${layer}_test ${sources})
    target_link_libraries(${layer}_test PRIVATE test_support ijen_${layer} GTest::gmock GTest::gtest_main
                          ${RAPIDCHECK_LIBRARY})
    set_target_properties(${layer}_test PROPERTIES UNITY_BUILD ON)
    add_dependencies(unit_tests ${layer}_test)
    add_test(NAME unit/${layer} COMMAND ${layer}_test --gtest_brief=1)
    set_tests_properties(unit/${layer} PROPERTIES LABELS unit ENVIRONMENT RC_PARAMS=seed=1)
    if(IJEN_SANITIZE)
      # libjimage opens libzip by its own run path, which AddressSanitizer's dlopen hides.
      set_property(TEST unit/${layer} APPEND PROPERTY ENVIRONMENT LD_LIBRARY_PATH=${IJEN_BUILD_JDK}/lib)
    endif()
  endif()
endforeach()

# The unit tests read the JDK that they were compiled with. Those of the tables also run on each JDK that is tested on.
foreach(version IN LISTS IJEN_STOCK_VERSION IJEN_OTHER_VERSIONS)
  add_test(NAME jdk${version}/unit/library-table COMMAND loading_test --gtest_brief=1 --gtest_filter=LibraryTable.*)
  add_test(NAME jdk${version}/unit/flags COMMAND base_test --gtest_brief=1 --gtest_filter=*.KnowsEveryProductFlag*)
  set_tests_properties(jdk${version}/unit/library-table jdk${version}/unit/flags PROPERTIES LABELS "unit;jdk${version}"
                       ENVIRONMENT "IJEN_UNIT_JDK=${IJEN_STOCK_${version}}")
endforeach()
