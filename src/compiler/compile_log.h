// What the compilers tell of their work.
#pragma once

#include <string>

#include "code/code.h"
#include "object/class.h"

namespace ijen {

// The time that they have taken so far, on all threads.
inline constinit std::atomic<int64_t> compile_nanos = 0;

// As profilers and -XX:+PrintCompilation have it.
std::string code_name_of(const Method& method);

// Each prints a line, with -XX:+PrintCompilation.
void print_compilation(const Code& code, std::string_view remark = {});
void print_refusal(const Method& method, Bci osr_bci, std::string_view why);

}  // namespace ijen
