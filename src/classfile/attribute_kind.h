// The attributes that the VM knows (JVMS 4.7).
#pragma once

#include <cstdint>
#include <string_view>

namespace ijen {

enum class AttributeKind : uint8_t {
  Code,
  LineNumberTable,
  LocalVariableTable,
  StackMapTable,
  Signature,
  LocalVariableTypeTable,
  Exceptions,
  ConstantValue,
  SourceFile,
  InnerClasses,
  RuntimeVisibleAnnotations,
  NestHost,
  NestMembers,
  BootstrapMethods,
  EnclosingMethod,
  MethodParameters,
  Synthetic,
  Deprecated,
  RuntimeInvisibleAnnotations,
  RuntimeVisibleParameterAnnotations,
  RuntimeInvisibleParameterAnnotations,
  RuntimeVisibleTypeAnnotations,
  RuntimeInvisibleTypeAnnotations,
  AnnotationDefault,
  SourceDebugExtension,
  Record,
  PermittedSubclasses,
  Unknown,
  TooNew,  // A known name in a class file from before it had a meaning.
};

AttributeKind attribute_kind(std::string_view name, uint16_t major_version);
std::string_view attribute_name(AttributeKind known);

}  // namespace ijen
