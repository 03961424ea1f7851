// Random Java types for property tests, spelled both ways.
#pragma once

#include <string>
#include <vector>

#include "support/properties.h"

namespace ijen {

struct AnyType {
  std::string descriptor;
  std::string in_source;
  int slots;
};

// Its parts may hold whatever JVMS 4.2.2 allows, such as the characters that mean something else in a descriptor.
inline AnyType any_class_type() {
  AnyType type{"L", "", 1};
  for (int parts = any_between(1, 3); parts > 0; --parts) {
    const std::string part = any_of({"a", "Map$Entry", "L", "x)y", "(", "I", "\xc3\xa9", "two words"});
    type.descriptor += part + (parts > 1 ? "/" : ";");
    type.in_source += part + (parts > 1 ? "." : "");
  }
  return type;
}

inline AnyType any_type() {
  AnyType type = any_bool() ? any_class_type()
                            : any_of<AnyType>({{"I", "int", 1},
                                               {"J", "long", 2},
                                               {"D", "double", 2},
                                               {"F", "float", 1},
                                               {"Z", "boolean", 1},
                                               {"B", "byte", 1},
                                               {"C", "char", 1},
                                               {"S", "short", 1}});
  for (int dimensions = any_of({0, 0, 1, 2, 255}); dimensions > 0; --dimensions) {
    type = {"[" + type.descriptor, type.in_source + "[]", 1};
  }
  return type;
}

struct AnySignature {
  std::vector<AnyType> parameters;
  AnyType result{"V", "void", 0};
  std::string descriptor = "(";
  int parameter_slots = 0;
};

inline AnySignature any_signature() {
  AnySignature signature;
  for (int count = any_between(0, 6); count > 0; --count) {
    const AnyType& parameter = signature.parameters.emplace_back(any_type());
    signature.descriptor += parameter.descriptor;
    signature.parameter_slots += parameter.slots;
  }
  if (any_bool()) signature.result = any_type();
  signature.descriptor += ")" + signature.result.descriptor;
  return signature;
}

}  // namespace ijen
