// Gathers the options from the environment, the caller and the files that they name, in the order that they apply.
#pragma once

#include <jni.h>

#include <optional>
#include <string>
#include <vector>

#include "base/flags.h"
#include "vm/option_error.h"

namespace ijen {

struct Option {
  std::string text;
  FlagSource source = FlagSource::CommandLine;
  bool may_be_unknown = false;
};

// The hooks among `args` go straight into `settings`, so that they serve the first message.
[[nodiscard]] std::optional<OptionError> gather_options(const JavaVMInitArgs& args, std::vector<Option>& options);

}  // namespace ijen
