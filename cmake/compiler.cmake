# Compiler and linker settings shared by everything that is built.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

if(IJEN_FUZZ)
  set(IJEN_SANITIZE ON)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(IJEN_SANITIZE)
  set(IJEN_CHECKED ON)
  # The check of virtual pointers needs RTTI.
  add_compile_options(-fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
if(IJEN_RACES)
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
endif()
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2 -g1)
  if(NOT IJEN_CHECKED)
    add_compile_definitions(NDEBUG)
  endif()
endif()

add_compile_options(-Wall -Wextra -Werror -Wno-invalid-offsetof -fno-omit-frame-pointer -fno-strict-aliasing
                    -ftls-model=initial-exec -ffunction-sections -fdata-sections)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC 12 reports overlaps that cannot happen inside std::string's own code (its bug 105329).
  add_compile_options(-Wno-restrict)
endif()
add_compile_definitions(XBYAK_NO_EXCEPTION)
add_link_options(LINKER:--gc-sections LINKER:--build-id LINKER:-z,noexecstack)
include_directories(src)
include_directories(SYSTEM ${IJEN_BUILD_JDK}/include ${IJEN_BUILD_JDK}/include/linux)

# For the VM's own code. Tests keep both, as their libraries need them.
set(IJEN_VM_COMPILE_OPTIONS -fno-exceptions -fno-rtti)
