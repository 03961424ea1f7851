#include "classfile/attribute_kind.h"

#include <iterator>

namespace ijen {
namespace {

struct KnownAttribute {
  std::string_view name;
  uint16_t first_version;
};

// In the order of AttributeKind, which puts the common ones first. MethodParameters and type annotations are older here
// than in the JVMS, because reflection reports them for older classes on HotSpot.
constexpr KnownAttribute kKnown[] = {
    {"Code", 45},
    {"LineNumberTable", 45},
    {"LocalVariableTable", 45},
    {"StackMapTable", 50},
    {"Signature", 49},
    {"LocalVariableTypeTable", 49},
    {"Exceptions", 45},
    {"ConstantValue", 45},
    {"SourceFile", 45},
    {"InnerClasses", 45},
    {"RuntimeVisibleAnnotations", 49},
    {"NestHost", 55},
    {"NestMembers", 55},
    {"BootstrapMethods", 51},
    {"EnclosingMethod", 49},
    {"MethodParameters", 45},
    {"Synthetic", 45},
    {"Deprecated", 45},
    {"RuntimeInvisibleAnnotations", 49},
    {"RuntimeVisibleParameterAnnotations", 49},
    {"RuntimeInvisibleParameterAnnotations", 49},
    {"RuntimeVisibleTypeAnnotations", 49},
    {"RuntimeInvisibleTypeAnnotations", 49},
    {"AnnotationDefault", 49},
    {"SourceDebugExtension", 45},
    {"Record", 60},
    {"PermittedSubclasses", 61},
};
static_assert(std::size(kKnown) == static_cast<size_t>(AttributeKind::Unknown));

}  // namespace

AttributeKind attribute_kind(std::string_view name, uint16_t major_version) {
  for (size_t i = 0; i < std::size(kKnown); ++i) {
    if (kKnown[i].name != name) continue;
    return major_version >= kKnown[i].first_version ? static_cast<AttributeKind>(i) : AttributeKind::TooNew;
  }
  return AttributeKind::Unknown;
}

std::string_view attribute_name(AttributeKind known) { return kKnown[static_cast<size_t>(known)].name; }

}  // namespace ijen
