# The tests of Ijen as it is used: the examples, installing, odd jars, linking real libraries, and the chart.

file(GLOB examples CONFIGURE_DEPENDS examples/*/Main.java)
foreach(main IN LISTS examples)
  cmake_path(GET main PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  add_java_test(examples/${name} examples bash -o pipefail -c [["$0" "$1" "$2" | diff -u "$3" -]]
                ${CMAKE_SOURCE_DIR}/examples/run ${IJEN_IMAGE} ${name} ${folder}/expected)
endforeach()

foreach(case install prefixes update other-version tarball deb)
  add_java_test(packaging/${case} packaging ${CMAKE_SOURCE_DIR}/tests/packaging/run $<TARGET_FILE:jvm> ${case})
endforeach()

add_java_test(jars jars ${CMAKE_SOURCE_DIR}/tests/jars/run ${IJEN_IMAGE})
add_java_test(jars/short-cut jars ${CMAKE_SOURCE_DIR}/tests/short_cut/run ${IJEN_IMAGE})

foreach(case control folders changes code-flags exits killed file-limit full-disk crowd base-pack damage
             modes secrets synthetic-secret)
  add_java_test(cache/${case} cache ${CMAKE_SOURCE_DIR}/tests/cache/run ${IJEN_IMAGE} ${case})
  set_tests_properties(cache/${case} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

foreach(case options statics update damage addresses)
  add_java_test(boot-image/${case} boot-image ${CMAKE_SOURCE_DIR}/tests/image/run ${IJEN_IMAGE} ${case})
  set_tests_properties(boot-image/${case} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

add_java_test(taken-addresses boot-image ${CMAKE_SOURCE_DIR}/tests/heap/taken_addresses ${IJEN_IMAGE})

foreach(case patches agents update flags properties manager)
  add_java_test(replacing/${case} replacing ${CMAKE_SOURCE_DIR}/tests/replacing/run ${IJEN_IMAGE} ${case})
endforeach()

add_test(NAME structure COMMAND ${CMAKE_SOURCE_DIR}/tests/structure/run)

foreach(group Attach Counters Dumps Jmx)
  add_java_test(tools/${group} tools ${CMAKE_SOURCE_DIR}/tests/tools/run ${IJEN_IMAGE} ${group})
endforeach()

foreach(case debugger throws native events redefinition enhanced lambdas fixed-lambdas variables vital refusals)
  add_java_test(agents/${case} agents ${CMAKE_SOURCE_DIR}/tests/agents/run ${IJEN_IMAGE} ${case})
endforeach()

foreach(case missing-member missing-class incompatible-change refused-class same-name initializer deadlock metaspace
             journal-file redefined-caller lost-interface handler-that-exits caught-request module-path)
  add_java_test(faults/${case} faults ${CMAKE_SOURCE_DIR}/tests/faults/run ${IJEN_IMAGE} ${case})
endforeach()

add_java_test(ijen ijen ${CMAKE_SOURCE_DIR}/tests/ijen/run ${IJEN_IMAGE})
file(APPEND ${CMAKE_BINARY_DIR}/test-packages.txt "chromium\nchromium-driver\nlibtomcat10-embed-java\nlibtomcat10-java\n")

add_java_test(doctor doctor ${CMAKE_SOURCE_DIR}/tests/doctor/run ${IJEN_IMAGE})

add_java_test(linking/samples linking ${CMAKE_SOURCE_DIR}/tests/linking/run ${IJEN_IMAGE})
# From javac and from Clojure, with optional dependencies that are missing.
set(jars clojure.jar h2.jar js.jar)
list(TRANSFORM jars PREPEND /usr/share/java/)
add_java_test(linking/libraries linking ${CMAKE_SOURCE_DIR}/tools/compare_linking/run --jdk ${IJEN_IMAGE} ${jars})

file(APPEND ${CMAKE_BINARY_DIR}/test-packages.txt "dpkg-dev\nlibclojure-java\nlibguava-java\nlibh2-java\nlibrhino-java\n")

add_test(NAME bench/chart COMMAND ${CMAKE_SOURCE_DIR}/tests/bench/chart_test.py)
