cmake_minimum_required(VERSION 3.25)
project(Ijen VERSION 0.1 LANGUAGES CXX ASM)

set(IJEN_STOCK_JDK /usr/lib/jvm/java-17-openjdk-amd64 CACHE PATH "The OpenJDK 17 whose libjvm.so Ijen replaces")
option(IJEN_ASSERTIONS "Keep assert()" OFF)
option(IJEN_SANITIZE "Build the unit tests with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(IJEN_FUZZ "Build the libFuzzer targets (needs clang; implies IJEN_SANITIZE)" OFF)

if(NOT EXISTS ${IJEN_STOCK_JDK}/include/jni.h)
  message(FATAL_ERROR "No JDK at ${IJEN_STOCK_JDK}: install openjdk-17-jdk-headless or set IJEN_STOCK_JDK")
endif()
execute_process(COMMAND ${CMAKE_SOURCE_DIR}/cmake/check-jdk ${IJEN_STOCK_JDK} ERROR_VARIABLE refusal
                RESULT_VARIABLE refused)
if(refused)
  message(FATAL_ERROR "${refusal}")
endif()

# Each layer may use those before it.
set(IJEN_LAYERS base cache classfile verify object code thread heap runtime compiler image jdk service vm)

enable_testing()
include(cmake/compiler.cmake)
include(cmake/layers.cmake)
if(IJEN_FUZZ)
  include(cmake/fuzz.cmake)
else()
  include(cmake/unit_tests.cmake)
endif()
if(NOT IJEN_SANITIZE)
  include(cmake/libjvm.cmake)
  include(cmake/java_tests.cmake)
  include(cmake/usage_tests.cmake)
  include(cmake/docs.cmake)
endif()
