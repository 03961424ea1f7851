// Descriptors that are put together from random types must come apart into the same types.
#include "classfile/any_type.h"
#include "classfile/descriptor.h"
#include "classfile/spelling.h"

namespace ijen {
namespace {

bool is_sound_method_descriptor(std::string_view text) {
  return scan_method_descriptor(text, NameRules::Unqualified).fault == DescriptorShape::Fault::None;
}

TEST(DescriptorProperties, AMethodsDescriptorComesApartIntoItsTypes) {
  EXPECT_TRUE(rc::check([] {
    const AnySignature signature = any_signature();
    const DescriptorShape shape = scan_method_descriptor(signature.descriptor, NameRules::Unqualified);
    RC_ASSERT(shape.fault == DescriptorShape::Fault::None);
    RC_ASSERT(shape.argument_slots == signature.parameter_slots);
    RC_ASSERT(slot_count(shape.type) == signature.result.slots);

    std::vector<std::string> expected;
    std::vector<std::string> found;
    expected.reserve(signature.parameters.size());
    for (const AnyType& parameter : signature.parameters) expected.push_back(parameter.descriptor);
    for (const std::string_view parameter : Parameters(signature.descriptor)) found.emplace_back(parameter);
    RC_ASSERT(found == expected);
    RC_ASSERT(std::string(Parameters(signature.descriptor).result()) == signature.result.descriptor);
  }));
}

TEST(DescriptorProperties, MessagesSpellAMethodAsItsSourceDoes) {
  EXPECT_TRUE(rc::check([] {
    const AnySignature signature = any_signature();
    std::string parameters;
    for (const AnyType& parameter : signature.parameters)
      parameters += (parameters.empty() ? "" : ", ") + parameter.in_source;
    RC_ASSERT(source_method_name("p.C", "m", signature.descriptor) ==
              signature.result.in_source + " p.C.m(" + parameters + ")");
  }));
}

TEST(DescriptorProperties, NoDescriptorIsTheBeginningOfAnother) {
  EXPECT_TRUE(rc::check([] {
    const std::string descriptor = any_signature().descriptor;
    const int length = any_between(0, static_cast<int>(descriptor.size()) - 1);
    RC_ASSERT(!is_sound_method_descriptor(descriptor.substr(0, length)));
    RC_ASSERT(!is_sound_method_descriptor(descriptor + any_type().descriptor));
  }));
}

// The readers trust what the scanner has let through.
TEST(DescriptorProperties, WhateverPassesTheScannerCanBeReadBack) {
  EXPECT_TRUE(rc::check([] {
    const std::string original = any_signature().descriptor;
    for (size_t place = 0; place < std::min<size_t>(original.size(), 40); ++place) {
      std::string changed = original;
      changed[place] = any_of({'(', ')', '[', ';', '/', '.', 'L', 'J', 'V', 'x'});
      if (!is_sound_method_descriptor(changed)) continue;
      std::string rebuilt = "(";
      for (const std::string_view parameter : Parameters(changed)) rebuilt += parameter;
      RC_ASSERT(rebuilt.append(")").append(Parameters(changed).result()) == changed);
    }
  }));
}

TEST(DescriptorProperties, OneMoreDimensionIsRefusedOnlyPastTheLimit) {
  EXPECT_TRUE(rc::check([] {
    const std::string array = "[" + any_type().descriptor;
    const bool is_too_deep = array.find_first_not_of('[') > 255;
    RC_ASSERT(scan_field_descriptor(array, NameRules::Unqualified).fault ==
              (is_too_deep ? DescriptorShape::Fault::TooManyDimensions : DescriptorShape::Fault::None));
  }));
}

}  // namespace
}  // namespace ijen
