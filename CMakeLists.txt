cmake_minimum_required(VERSION 3.25)
project(Ijen VERSION 0.1 LANGUAGES CXX ASM)

option(IJEN_CHECKED "Check the rules for references and mutexes, and keep assert()" OFF)
option(IJEN_SANITIZE "Build the unit tests with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(IJEN_RACES "Build the unit tests with ThreadSanitizer" OFF)
option(IJEN_FUZZ "Build the libFuzzer targets (needs clang; implies IJEN_SANITIZE)" OFF)

include(cmake/jdks.cmake)

# The folder of src/ that knows the processor.
set(IJEN_PROCESSOR x64)

# Each top folder of src/ is a layer, which may use those before it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/rooms.txt)
file(STRINGS src/rooms.txt IJEN_LAYERS REGEX "^[a-z]")
list(TRANSFORM IJEN_LAYERS REPLACE "/.*" "")
list(REMOVE_DUPLICATES IJEN_LAYERS)

enable_testing()
include(cmake/compiler.cmake)
include(cmake/layers.cmake)
if(IJEN_FUZZ)
  include(cmake/fuzz.cmake)
else()
  include(cmake/unit_tests.cmake)
endif()
if(NOT IJEN_SANITIZE AND NOT IJEN_RACES)
  include(cmake/libjvm.cmake)
  include(cmake/tool.cmake)
  include(cmake/homes.cmake)
  include(cmake/tests_on_jdks.cmake)
  include(cmake/docs.cmake)
endif()
