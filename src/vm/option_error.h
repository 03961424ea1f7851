// Why the options do not lead to a running VM.
#pragma once

#include <jni.h>

#include <string>
#include <string_view>

#include "base/log.h"

namespace ijen {

struct OptionError {
  jint code;  // JNI_OK for an option that only asks for the message, such as -Xinternalversion.
  std::string message;
  Console console = Console::Err;

  // For options that are well formed but cannot be obeyed. HotSpot prints these on stdout.
  static OptionError during_initialization(std::string_view reason);

  // Prints the message, and returns the result for JNI_CreateJavaVM. If that is JNI_OK, it exits instead.
  jint report() const;
};

}  // namespace ijen
