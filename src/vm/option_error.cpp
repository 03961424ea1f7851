#include "vm/option_error.h"

#include <cstdlib>

namespace ijen {

OptionError OptionError::during_initialization(std::string_view reason) {
  return {JNI_EINVAL, fmt::format("Error occurred during initialization of VM\n{}", reason), Console::Out};
}

jint OptionError::report() const {
  write_console(console, message + "\n");
  if (code == JNI_OK) std::exit(0);
  return code;
}

}  // namespace ijen
