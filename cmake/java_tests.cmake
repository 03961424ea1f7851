# The tests that run Java programs on the JDK image: tests/accept and tests/programs.

# The cases that are quick enough to run under -Xint and -Xcomp as well.
set(quick boot-hello field-* lang-* load-* verify-*)
# Those that allocate little enough to run on the checked build with a collection every few thousand objects.
set(checked boot-hello field-* lang-* load-* spec-* jit-assumptions jit-call-sites jit-loop-faults jit-stack-traces
            tool-jvmti tool-javaagent verify-*)
set(stress "-XX:CollectEvery=4999 -XX:+VerifyHeap -XX:+VerifyIR -XX:OptimizeThreshold=200")

# A launcher that found HotSpot would pass everything, so nothing runs unless this passes.
add_test(NAME vm-is-ijen COMMAND ${IJEN_IMAGE}/bin/java -XshowSettings:properties -version)
set_tests_properties(vm-is-ijen PROPERTIES FIXTURES_SETUP ijen TIMEOUT 60 ENVIRONMENT XDG_CACHE_HOME=${CMAKE_BINARY_DIR}/cache
                     PASS_REGULAR_EXPRESSION "java\\.vm\\.name = [^\n]*Ijen")

function(add_java_test name label)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label} FIXTURES_REQUIRED ijen TIMEOUT 400
                       ENVIRONMENT "REF_HOME=${IJEN_STOCK_JDK};XDG_CACHE_HOME=${CMAKE_BINARY_DIR}/cache")
endfunction()

set(cases_dir ${CMAKE_SOURCE_DIR}/tests/accept/cases)
function(find_cases result)
  list(TRANSFORM ARGN PREPEND ${cases_dir}/)
  file(GLOB cases CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${cases_dir} ${ARGN})
  set(${result} ${cases} PARENT_SCOPE)
endfunction()

find_cases(cases *)
# These need large packages.
list(FILTER cases EXCLUDE REGEX "^more-")
find_cases(quick_cases ${quick})
find_cases(checked_cases ${checked})
# It keeps a million objects, which each of those collections would check.
list(REMOVE_ITEM checked_cases field-identity-hash)
set(packages "")
foreach(case IN LISTS cases)
  set(command ${CMAKE_SOURCE_DIR}/tests/accept/run --jdk ${IJEN_IMAGE} --timeout 300 ${case})
  set(tests accept/${case})
  add_java_test(accept/${case} accept ${command})
  if(case IN_LIST quick_cases)
    foreach(mode Xint Xcomp)
      add_java_test(accept/${case}/${mode} ${mode} ${command} --flags=-${mode})
      list(APPEND tests accept/${case}/${mode})
    endforeach()
  endif()
  if(case MATCHES "^(jit|lang|field)-")
    add_java_test(accept/${case}/deoptimizing deoptimizing ${command}
                  "--flags=-XX:OptimizeThreshold=50 -XX:DeoptimizeEvery=5003 -XX:+VerifyIR")
    list(APPEND tests accept/${case}/deoptimizing)
  endif()
  # G1 is the default.
  if(case MATCHES "^(tool-(heap|javaagent|jvmti|mxbeans)|agent-mockito-inline)$")
    foreach(collector Serial Parallel ConcMarkSweep)
      add_java_test(accept/${case}/${collector} accept ${command} --flags=-XX:+Use${collector}GC)
      list(APPEND tests accept/${case}/${collector})
    endforeach()
  endif()
  if(IJEN_CHECKED AND case IN_LIST checked_cases)
    foreach(collector Serial Parallel ConcMarkSweep G1)
      add_java_test(accept/${case}/checked/${collector} checked ${command} "--flags=-XX:+Use${collector}GC ${stress}")
      list(APPEND tests accept/${case}/checked/${collector})
    endforeach()
  endif()
  # The modes share the case's compiled classes, which the first to run makes.
  set_tests_properties(${tests} PROPERTIES RESOURCE_LOCK ${case})
  if(EXISTS ${cases_dir}/${case}/needs)
    file(READ ${cases_dir}/${case}/needs needs)
    string(REGEX MATCHALL "[^ \n]+" needs "${needs}")
    list(APPEND packages ${needs})
  endif()
endforeach()

# For ./dev to install.
list(REMOVE_DUPLICATES packages)
list(JOIN packages "\n" packages)
file(WRITE ${CMAKE_BINARY_DIR}/test-packages.txt "${packages}\n")

add_java_test(random-methods random ${CMAKE_SOURCE_DIR}/tests/random/run ${IJEN_IMAGE} 750)

file(GLOB programs CONFIGURE_DEPENDS LIST_DIRECTORIES true tests/programs/*)
list(FILTER programs EXCLUDE REGEX "/shared$")
foreach(program IN LISTS programs)
  if(IS_DIRECTORY ${program} OR program MATCHES "\\.java$")
    cmake_path(GET program STEM name)
    add_java_test(programs/${name} programs ${CMAKE_SOURCE_DIR}/tests/programs/run ${IJEN_IMAGE} ${program})
  endif()
endforeach()
