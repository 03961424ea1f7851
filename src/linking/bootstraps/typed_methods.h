// The JDK has many methods once for each type of value. Here are those that the generated classes call.
#pragma once

#include "classfile/basic_type.h"
#include "library/table.h"

namespace ijen {

// None where the written code needs none for the type.
struct TypedMethods {
  KnownMethod box;
  KnownMethod unbox;
  KnownMethod hash_code;
  KnownMethod to_string;
  // To a StringBuilder. A reference is made a string first.
  KnownMethod append;
  // A concatenation measures each part, and then writes it. It makes strings of floats, doubles and objects first.
  KnownMethod measure;
  KnownMethod prepend;
};

// The type is not void.
constexpr TypedMethods methods_for(BasicType type) {
  using enum KnownMethod;
  // clang-format off
  switch (type) {
    case BasicType::Boolean:
      return {Boolean_valueOf, Boolean_booleanValue, Boolean_hashCode, String_valueOf_boolean,
              StringBuilder_append_boolean, StringConcatHelper_mix_boolean, StringConcatHelper_prepend_boolean};
    case BasicType::Char:
      return {Character_valueOf, Character_charValue, Character_hashCode, String_valueOf_char,
              StringBuilder_append_char, StringConcatHelper_mix_char, StringConcatHelper_prepend_char};
    case BasicType::Byte:
      return {Byte_valueOf, Number_byteValue, Byte_hashCode, String_valueOf_int,
              StringBuilder_append_int, StringConcatHelper_mix_int, StringConcatHelper_prepend_int};
    case BasicType::Short:
      return {Short_valueOf, Number_shortValue, Short_hashCode, String_valueOf_int,
              StringBuilder_append_int, StringConcatHelper_mix_int, StringConcatHelper_prepend_int};
    case BasicType::Int:
      return {Integer_valueOf, Number_intValue, Integer_hashCode, String_valueOf_int,
              StringBuilder_append_int, StringConcatHelper_mix_int, StringConcatHelper_prepend_int};
    case BasicType::Long:
      return {Long_valueOf, Number_longValue, Long_hashCode, String_valueOf_long,
              StringBuilder_append_long, StringConcatHelper_mix_long, StringConcatHelper_prepend_long};
    case BasicType::Float:
      return {Float_valueOf, Number_floatValue, Float_hashCode, String_valueOf_float,
              StringBuilder_append_float, None, None};
    case BasicType::Double:
      return {Double_valueOf, Number_doubleValue, Double_hashCode, String_valueOf_double,
              StringBuilder_append_double, None, None};
    default:
      return {None, None, Objects_hashCode, Objects_toString,
              StringBuilder_append_string, StringConcatHelper_mix_string, StringConcatHelper_prepend_string};
  }
  // clang-format on
}

}  // namespace ijen
