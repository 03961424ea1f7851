# libjvm.so, and the JDK image around it.

set(IJEN_IMAGE ${CMAKE_BINARY_DIR}/jdk)

# Runs in every build: a package update keeps its files' old times, so the script compares for itself.
set(stock_state ${IJEN_IMAGE}/lib/ijen/stock-state)
add_custom_target(image COMMAND ${CMAKE_SOURCE_DIR}/cmake/make-image ${IJEN_STOCK_JDK} ${IJEN_IMAGE}
                  BYPRODUCTS ${stock_state} VERBATIM)

# CMake wants a source of the library's own; all the code is in the layers.
file(CONFIGURE OUTPUT libjvm.cpp CONTENT "")
add_library(jvm SHARED ${CMAKE_BINARY_DIR}/libjvm.cpp)
add_dependencies(jvm image)
set(version_script ${CMAKE_SOURCE_DIR}/cmake/libjvm.map)
set_target_properties(jvm PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${IJEN_IMAGE}/lib/server LINK_DEPENDS ${version_script})

# Whole, since only the JDK refers to the exports.
list(TRANSFORM IJEN_LIBRARIES REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
target_link_options(jvm PRIVATE -static-libstdc++ -static-libgcc LINKER:--version-script=${version_script}
                    LINKER:-Bsymbolic LINKER:--no-undefined LINKER:--as-needed LINKER:-O1)
target_link_libraries(jvm PRIVATE -Wl,--whole-archive ${archives} -Wl,--no-whole-archive ${NETTLE_ARCHIVE})
add_dependencies(jvm ${IJEN_LIBRARIES})

set(warmup_jar ${IJEN_IMAGE}/lib/ijen/warmup.jar)
add_custom_command(OUTPUT ${warmup_jar} DEPENDS src/image/Warmup.java VERBATIM
                   COMMAND ${CMAKE_COMMAND} -E rm -rf warmup
                   COMMAND ${IJEN_STOCK_JDK}/bin/javac -d warmup ${CMAKE_SOURCE_DIR}/src/image/Warmup.java
                   COMMAND ${IJEN_STOCK_JDK}/bin/jar --create --file ${warmup_jar} -C warmup .)

# The boot image's time lies in the past, so a stamp stands for it.
add_custom_command(OUTPUT boot-image.stamp VERBATIM
                   DEPENDS jvm ${warmup_jar} ${stock_state} cmake/make-boot-image cmake/make-boot-pack
                   COMMAND ${CMAKE_SOURCE_DIR}/cmake/make-boot-image ${IJEN_IMAGE}
                   COMMAND ${CMAKE_COMMAND} -E touch boot-image.stamp)
add_custom_target(home ALL DEPENDS boot-image.stamp)
