# The stock JDKs: the one under build/jdk, the one that the build compiles with, and the others that the tests use.

set(debian_jdk /usr/lib/jvm/java-17-openjdk-amd64)
set(IJEN_STOCK_JDK ${debian_jdk} CACHE PATH "The OpenJDK 17, 21 or 25 whose libjvm.so Ijen replaces")

execute_process(COMMAND ${CMAKE_SOURCE_DIR}/cmake/check-jdk ${IJEN_STOCK_JDK} OUTPUT_VARIABLE IJEN_STOCK_VERSION
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_VARIABLE refusal RESULT_VARIABLE refused)
if(refused)
  message(FATAL_ERROR "${refusal}")
endif()

# The VM is the same with the headers of any supported JDK. Debian's come first, so that a change of the stock JDK does
# not compile everything again, and so that the stock JDK may be a JRE.
if(EXISTS ${debian_jdk}/include/jni.h)
  set(IJEN_BUILD_JDK ${debian_jdk})
elseif(EXISTS ${IJEN_STOCK_JDK}/include/jni.h AND EXISTS ${IJEN_STOCK_JDK}/bin/javac)
  set(IJEN_BUILD_JDK ${IJEN_STOCK_JDK})
else()
  message(FATAL_ERROR "The build needs javac and jni.h, and ${IJEN_STOCK_JDK} lacks them: install openjdk-17-jdk-headless")
endif()

if(NOT DEFINED IJEN_TEST_JDKS)
  execute_process(COMMAND ${CMAKE_SOURCE_DIR}/cmake/find-jdks OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  set(IJEN_TEST_JDKS "${found}" CACHE STRING "A JDK of each version to test on, as in 21=PATH;25=PATH")
endif()

# For each version N to test on, IJEN_STOCK_N is the stock JDK, and IJEN_HOME_N is Ijen's home over it.
set(IJEN_IMAGE ${CMAKE_BINARY_DIR}/jdk)
set(IJEN_STOCK_${IJEN_STOCK_VERSION} ${IJEN_STOCK_JDK})
set(IJEN_HOME_${IJEN_STOCK_VERSION} ${IJEN_IMAGE})
set(IJEN_OTHER_VERSIONS "")
foreach(entry IN LISTS IJEN_TEST_JDKS)
  string(REGEX MATCH "^([0-9]+)=(.+)$" entry "${entry}")
  if(NOT CMAKE_MATCH_1 EQUAL IJEN_STOCK_VERSION)
    list(APPEND IJEN_OTHER_VERSIONS ${CMAKE_MATCH_1})
    set(IJEN_STOCK_${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
    set(IJEN_HOME_${CMAKE_MATCH_1} ${CMAKE_BINARY_DIR}/jdk${CMAKE_MATCH_1})
  endif()
endforeach()
