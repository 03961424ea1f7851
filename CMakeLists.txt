cmake_minimum_required(VERSION 3.25)
project(Ijen VERSION 0.1 LANGUAGES CXX ASM)

set(IJEN_STOCK_JDK /usr/lib/jvm/java-17-openjdk-amd64 CACHE PATH "The OpenJDK 17 whose libjvm.so Ijen replaces")
option(IJEN_CHECKED "Check the rules for references and mutexes, and keep assert()" OFF)
option(IJEN_SANITIZE "Build the unit tests with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(IJEN_RACES "Build the unit tests with ThreadSanitizer" OFF)
option(IJEN_FUZZ "Build the libFuzzer targets (needs clang; implies IJEN_SANITIZE)" OFF)

if(NOT EXISTS ${IJEN_STOCK_JDK}/include/jni.h)
  message(FATAL_ERROR "No JDK at ${IJEN_STOCK_JDK}: install openjdk-17-jdk-headless or set IJEN_STOCK_JDK")
endif()
execute_process(COMMAND ${CMAKE_SOURCE_DIR}/cmake/check-jdk ${IJEN_STOCK_JDK} ERROR_VARIABLE refusal
                RESULT_VARIABLE refused)
if(refused)
  message(FATAL_ERROR "${refusal}")
endif()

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
  include(cmake/java_tests.cmake)
  include(cmake/usage_tests.cmake)
  include(cmake/docs.cmake)
endif()
