// Parsing what a ClassBuilder wrote, for tests that need a sound ClassFile.
#pragma once

#include "base/fatal.h"
#include "classfile/parser.h"
#include "support/class_builder.h"

namespace ijen {

inline OwnedClassFile parsed_class(const ClassBuilder& builder) {
  auto result = parse_class_file(builder.build(), {});
  if (const auto* error = std::get_if<ParseError>(&result)) die(error->message);
  return std::move(std::get<OwnedClassFile>(result));
}

}  // namespace ijen
