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

// As jstat shows them.
struct CompileCounts {
  uint64_t compiled = 0;
  uint64_t refused = 0;
  uint64_t retired = 0;
  uint32_t last_size = 0;  // Of the bytecode.
  bool last_was_osr = false;
  bool last_refused_was_osr = false;
  // The class and the name, with a blank between.
  char last_method[160] = {};
  char last_refused[160] = {};
};
CompileCounts compile_counts();

// Each counts the event, and prints a line with -XX:+PrintCompilation.
void print_compilation(const Code& code, std::string_view remark = {});
void print_retirement(const Code& code, std::string_view remark);
void print_refusal(const Method& method, Bci osr_bci, std::string_view why);

}  // namespace ijen
