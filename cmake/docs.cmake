# The generators of src/library/known_code.def and docs/flags.md, and the test that the page is current.

add_executable(method_digests tools/method_digests/main.cpp)
target_link_libraries(method_digests PRIVATE ijen_loading)

add_executable(flags_doc tools/flags_doc/main.cpp)
target_link_libraries(flags_doc PRIVATE ijen_base)
add_test(NAME docs/flags COMMAND sh -c [["$0" | diff -u "$1" - || { echo "Run ./dev docs"; exit 1; }]]
                                 $<TARGET_FILE:flags_doc> ${CMAKE_SOURCE_DIR}/docs/flags.md)
