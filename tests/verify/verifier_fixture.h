// Methods of a class T that extends p/Base, written as text, and what the verifier says of them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/class_builder.h"
#include "support/fake_class_oracle.h"

namespace ijen {

inline constexpr int kChecked = 61, kFailover = 50, kInferred = 49;

// `text` is a method's name and descriptor, and then words. "~" stands for "java/lang/". Only "m" is static.
//
//   LABEL:   INSTRUCTION OPERANDS   .limits STACK LOCALS   .catch CLASS|any FROM TO HANDLER   .frame LOCALS STACK
//   .bytes HEX (raw code)   .attribute NAME HEX (of the code)
//
// An operand is a number, a label, a class, Holder.name:TYPE or Holder.name(DESCRIPTOR). The lists of a frame are "-"
// or types joined by commas: I, F, J, D, top, null, this, new@LABEL or a class. T has the field own:I.
std::vector<uint8_t> assemble_method(int version, std::string_view text);

// "ok", "unparsed", "missing class", "too large", or the first line of the message without the name of the method.
// A ClassFormatError starts with "format: ".
std::string verdict_of(const std::vector<uint8_t>& bytes, FakeClassOracle& oracle);
std::string verdict_of(const std::vector<uint8_t>& bytes);
std::string verdict_of(int version, std::string_view text);

struct Verdicts {
  std::string_view method;
  std::string_view checked = "ok";
  std::string_view inferred = "ok";
};
void expect_verdicts(std::initializer_list<Verdicts> rows);

}  // namespace ijen
