#include "classfile/hints.h"

#include <utility>

#include "classfile/descriptor.h"
#include "library/table.h"

namespace ijen {
namespace {

// 0 for an annotation that means nothing to the VM. The descriptor of its type has not been checked.
uint16_t hint_of(Name type) {
  if (!type.text().starts_with('L') || !type.text().ends_with(';')) return 0;
  switch (known::class_named(class_name_in(type.text()))) {
    case KnownClass::CallerSensitive: return hint::kCallerSensitive;
    case KnownClass::ChangesCurrentThread: return hint::kChangesCurrentThread;
    case KnownClass::Contended: return hint::kContended;
    case KnownClass::DontInline: return hint::kDontInline;
    case KnownClass::ForceInline: return hint::kForceInline;
    case KnownClass::Hidden: return hint::kHidden;
    case KnownClass::IntrinsicCandidate: return hint::kIntrinsicCandidate;
    case KnownClass::JvmtiHideEvents:
    case KnownClass::JvmtiMountTransition: return hint::kHiddenFromAgents;
    case KnownClass::LambdaFormCompiled: return hint::kLambdaFormCompiled;
    case KnownClass::ReservedStackAccess: return hint::kReservedStackAccess;
    case KnownClass::Scoped: return hint::kScoped;
    case KnownClass::Stable: return hint::kStable;
    default: return 0;
  }
}

// JVMS 4.7.16. Past the end, or after any damage, everything reads as zero.
class AnnotationReader {
 public:
  explicit AnnotationReader(Bytes bytes) : rest_(bytes) {}

  bool at_end() const { return rest_.empty(); }
  uint16_t u2() {
    const int high = u1();
    return static_cast<uint16_t>(high << 8 | u1());
  }

  void skip_elements(int depth) {
    for (int left = u2(); left > 0 && !at_end(); --left) {
      u2();
      skip_value(depth);
    }
  }

  // The value of its only element, if that is a string.
  std::optional<PoolIndex> only_string() {
    if (u2() != 1) return std::nullopt;
    u2();
    return u1() == 's' ? std::optional(PoolIndex{u2()}) : std::nullopt;
  }

 private:
  static constexpr int kMaxDepth = 32;

  uint8_t u1() {
    if (at_end()) return 0;
    const uint8_t byte = rest_[0];
    rest_ = rest_.subspan(1);
    return byte;
  }

  void skip_value(int depth) {
    if (depth > kMaxDepth) rest_ = {};
    const auto tag = static_cast<char>(u1());
    const uint16_t operand = u2();
    if (tag == 'e') {
      u2();
    } else if (tag == '@') {
      skip_elements(depth + 1);
    } else if (tag == '[') {
      for (int left = operand; left > 0 && !at_end(); --left) skip_value(depth + 1);
    } else if (std::string_view("BCDFIJSZsc").find(tag) == std::string_view::npos) {
      rest_ = {};
    }
  }

  Bytes rest_;
};

// Gives each annotation's type, and a reader of its elements.
void for_each_annotation(const ClassFile& file, Bytes annotations, auto visit) {
  AnnotationReader reader(annotations);
  for (int left = reader.u2(); left > 0; --left) {
    const PoolIndex type{reader.u2()};
    if (reader.at_end() || file.tag(type) != Tag::Utf8) break;
    visit(file.utf8(type), reader);
    reader.skip_elements(0);
  }
}

}  // namespace

uint16_t read_hints(const ClassFile& file, Bytes annotations) {
  uint16_t hints = 0;
  for_each_annotation(file, annotations, [&](Name type, AnnotationReader /*elements*/) { hints |= hint_of(type); });
  return hints;
}

std::string_view contention_group(const ClassFile& file, const FieldInfo& field) {
  std::string_view group;
  const Bytes annotations = file.find_attribute(field.attributes, "RuntimeVisibleAnnotations").value_or(Bytes());
  for_each_annotation(file, annotations, [&](Name type, AnnotationReader elements) {
    const std::optional<PoolIndex> name = hint_of(type) == hint::kContended ? elements.only_string() : std::nullopt;
    if (name && file.tag(*name) == Tag::Utf8) group = file.utf8(*name).text();
  });
  return group;
}

}  // namespace ijen
