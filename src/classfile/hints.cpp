#include "classfile/hints.h"

#include <utility>

namespace ijen {
namespace {

constexpr std::string_view kContended = "Ljdk/internal/vm/annotation/Contended;";
constexpr std::pair<std::string_view, uint16_t> kHints[] = {
    {"Ljdk/internal/vm/annotation/Hidden;", hint::kHidden},
    {"Ljdk/internal/reflect/CallerSensitive;", hint::kCallerSensitive},
    {"Ljava/lang/invoke/LambdaForm$Compiled;", hint::kLambdaFormCompiled},
    {"Ljdk/internal/vm/annotation/ForceInline;", hint::kForceInline},
    {"Ljdk/internal/vm/annotation/DontInline;", hint::kDontInline},
    {"Ljdk/internal/vm/annotation/ReservedStackAccess;", hint::kReservedStackAccess},
    {"Ljdk/internal/vm/annotation/IntrinsicCandidate;", hint::kIntrinsicCandidate},
    {"Ljdk/internal/misc/ScopedMemoryAccess$Scoped;", hint::kScoped},
    {"Ljdk/internal/vm/annotation/Stable;", hint::kStable},
    {kContended, hint::kContended},
};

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
  for_each_annotation(file, annotations, [&](Name type, AnnotationReader /*elements*/) {
    for (const auto& [descriptor, bit] : kHints) {
      if (type == descriptor) hints |= bit;
    }
  });
  return hints;
}

std::string_view contention_group(const ClassFile& file, const FieldInfo& field) {
  std::string_view group;
  const Bytes annotations = file.find_attribute(field.attributes, "RuntimeVisibleAnnotations").value_or(Bytes());
  for_each_annotation(file, annotations, [&](Name type, AnnotationReader elements) {
    const std::optional<PoolIndex> name = type == kContended ? elements.only_string() : std::nullopt;
    if (name && file.tag(*name) == Tag::Utf8) group = file.utf8(*name).text();
  });
  return group;
}

}  // namespace ijen
