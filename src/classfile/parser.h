// Bytes to a ClassFile, with the format checks of JVMS 4.8.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "classfile/class_file.h"

namespace ijen {

struct ParseOptions {
  std::string_view expected_name;  // For messages; may be empty.
  // Skips the checks of spelling and flags, as for the boot loader's classes. Structure is always checked.
  bool trusted = false;
  bool preview_enabled = false;
  const Digest* digest = nullptr;  // Of the bytes, if the caller has it already.
};

struct ParseError {
  enum class Kind { ClassFormat, UnsupportedClassVersion, NoClassDefFound };
  Kind kind;
  std::string message;
};

struct FreeClassFile {
  void operator()(const ClassFile* file) const;
};
using OwnedClassFile = std::unique_ptr<const ClassFile, FreeClassFile>;

std::variant<OwnedClassFile, ParseError> parse_class_file(Bytes bytes, const ParseOptions& options);

}  // namespace ijen
