#include "base/fatal.h"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "base/process_files.h"
#include "base/settings.h"

namespace ijen {
namespace {

void prepare_to_fail() {
  remove_process_files();
  if (settings.abort_hook != nullptr) settings.abort_hook();
}

}  // namespace

void die(std::string_view message) {
  fmt::print(stderr, "Ijen: fatal error: {}\n", message);
  remove_process_files();
  std::abort();
}

void abort_after_failure() {
  prepare_to_fail();
  (void)std::signal(SIGABRT, SIG_DFL);
  std::abort();
}

void exit_after_failure() {
  prepare_to_fail();
  _exit(1);
}

void not_built(std::string_view feature) { fatal("{} is not built yet", feature); }

}  // namespace ijen
