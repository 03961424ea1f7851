# The tests that run Java programs: tests/accept and tests/programs. tests_on_jdks.cmake reads this for each JDK.

# The cases that are quick enough to run under -Xint and -Xcomp as well.
set(quick boot-hello field-* lang-* load-* verify-*)
# Those that allocate little enough to run on the checked build with a collection every few thousand objects.
set(checked boot-hello field-* lang-* load-* spec-* jit-assumptions jit-call-sites jit-loop-faults jit-stack-traces
            tool-jvmti tool-javaagent verify-*)
set(stress "-XX:CollectEvery=4999 -XX:+VerifyHeap -XX:+VerifyIR -XX:OptimizeThreshold=200")
# References that need all of their shift.
set(wide "-XX:ObjectAlignmentInBytes=64 -XX:HeapBaseMinAddress=140g")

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

# Runs a case with some VM options. Its modes share its compiled classes, which the first of them to run makes.
function(add_case_mode case mode label options)
  add_java_test(accept/${case}${mode} ${label} ${CMAKE_SOURCE_DIR}/tests/accept/run --jdk ${home} --timeout 300 ${case}
                --flags=${options})
  set_tests_properties(${test_prefix}accept/${case}${mode} PROPERTIES RESOURCE_LOCK ${test_prefix}${case})
endfunction()

foreach(case IN LISTS cases)
  read_words(versions ${cases_dir}/${case}/jdks ${version})
  if(NOT version IN_LIST versions)
    continue()
  endif()
  read_words(needs ${cases_dir}/${case}/needs)
  list(APPEND test_packages ${needs})
  # What only the later JDKs have is tested in depth on the newest of them.
  set(is_new FALSE)
  if(case MATCHES "^java2[0-9]-" AND (is_thorough OR version EQUAL 25))
    set(is_new TRUE)
  endif()

  add_case_mode(${case} "" accept "")
  if(is_thorough AND case IN_LIST quick_cases)
    add_case_mode(${case} /Xint Xint -Xint)
  endif()
  if(is_new OR case IN_LIST quick_cases)
    add_case_mode(${case} /Xcomp Xcomp -Xcomp)
  endif()
  if(is_thorough AND case MATCHES "^(jit|lang|field)-")
    add_case_mode(${case} /deoptimizing deoptimizing "-XX:OptimizeThreshold=50 -XX:DeoptimizeEvery=5003 -XX:+VerifyIR")
  endif()
  if((is_thorough AND case MATCHES "^((jit|lang)-.*|tool-(heap|jvmti))$")
     OR (is_new AND case MATCHES "vthread|foreign" AND NOT case MATCHES "deep-stacks|arenas"))
    add_case_mode(${case} /wide wide "${wide}")
  endif()
  if(is_thorough AND case MATCHES "^lang-")
    add_case_mode(${case} /wide/Xcomp wide "${wide} -Xcomp -XX:+UseZGC")
  endif()
  # G1 is the default. The case of deep stacks goes through the collectors by itself.
  if((is_thorough AND case MATCHES "^(tool-(heap|javaagent|jvmti|mxbeans)|agent-mockito-inline)$")
     OR (is_new AND case MATCHES "vthread|foreign|scoped" AND NOT case MATCHES "deep-stacks"))
    set(collectors Serial Parallel ConcMarkSweep)
    # jstat counts no full collection for GC.run there, as with HotSpot's ZGC.
    if(NOT case STREQUAL tool-heap)
      list(APPEND collectors Z)
    endif()
    foreach(collector IN LISTS collectors)
      add_case_mode(${case} /${collector} accept -XX:+Use${collector}GC)
    endforeach()
  endif()
  if(IJEN_CHECKED AND case IN_LIST checked_cases)
    set(collectors G1)
    if(is_thorough)
      list(APPEND collectors Serial Parallel ConcMarkSweep Z)
    endif()
    foreach(collector IN LISTS collectors)
      add_case_mode(${case} /checked/${collector} checked "-XX:+Use${collector}GC ${stress}")
    endforeach()
  endif()
  # They make too many objects for the stress.
  if(IJEN_CHECKED AND is_new)
    add_case_mode(${case} /checked checked -XX:+VerifyIR)
  endif()
endforeach()

if(is_thorough)
  add_java_test(random-methods random ${CMAKE_SOURCE_DIR}/tests/random/run ${home} 750)
endif()

file(GLOB programs CONFIGURE_DEPENDS LIST_DIRECTORIES true tests/programs/*)
list(FILTER programs EXCLUDE REGEX "/shared$")
foreach(program IN LISTS programs)
  cmake_path(GET program STEM name)
  if(IS_DIRECTORY ${program})
    read_words(versions ${program}/jdks ${version})
  elseif(program MATCHES "\\.java$")
    read_words(versions ${CMAKE_SOURCE_DIR}/tests/programs/${name}.jdks ${version})
  else()
    continue()
  endif()
  if(version IN_LIST versions)
    add_java_test(programs/${name} programs ${CMAKE_SOURCE_DIR}/tests/programs/run ${home} ${program})
  endif()
endforeach()
