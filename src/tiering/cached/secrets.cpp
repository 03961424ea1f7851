#include "tiering/cached/secrets.h"

#include <algorithm>

#include "classfile/bytecodes.h"
#include "library/packages.h"
#include "loading/loader.h"
#include "loading/modules.h"
#include "object/known.h"

namespace ijen {
namespace {

bool is_from_jdk(const Class& klass) {
  return (klass.loader->is_boot() || klass.loader->is_platform()) && klass.module->is_named() &&
         !klass.has(trait::kHidden);
}

// Whether an instance's numbers are only serial numbers, offsets and flags. Those of a bound method handle are
// arguments, and may be anything.
bool holds_no_data(const Class& klass) {
  if (is_subclass(klass, KnownClass::Enum) || is_subclass(klass, KnownClass::ThreadLocal)) return true;
  if (!is_from_jdk(klass) || is_subclass(klass, KnownClass::BoundMethodHandle)) return false;
  return packages::is_of_handles(klass.package(), klass.name.text());
}

bool is_string_literal(const ClassFile& file, uint64_t constant_number) {
  for (size_t i = 0; i < file.pool().size(); ++i) {
    const auto index = static_cast<PoolIndex>(i);
    if (file.tag(index) == Tag::String && file.use(index).number == constant_number) return true;
  }
  return false;
}

std::optional<int64_t> number_pushed_by(const ClassFile& file, Instruction instruction) {
  const Op op = instruction.op();
  if (is_int_constant(op)) return op - Op::iconst_0;
  if (op == Op::bipush || op == Op::sipush) return instruction.immediate();
  if (op != Op::ldc && op != Op::ldc_w && op != Op::ldc2_w) return std::nullopt;
  const Tag tag = file.tag(instruction.pool_index());
  if (tag != Tag::Integer && tag != Tag::Float && tag != Tag::Long && tag != Tag::Double) return std::nullopt;
  return file.number_bits(instruction.pool_index());
}

// Whether the class's initializer spells the number out, as it does the length of a table or a setting's default.
bool is_written_in_initializer(const Class& klass, BasicType type, uint64_t bits) {
  const Method* initializer = klass.static_initializer();
  if (initializer == nullptr) return false;
  const uint64_t mask = is_wide(type) ? UINT64_MAX : UINT32_MAX;
  bool is_written = false;
  for_each_instruction(initializer->code(), [&](Instruction instruction) {
    const std::optional<int64_t> number = number_pushed_by(initializer->file(), instruction);
    is_written |= number && ((*number ^ bits) & mask) == 0;
  });
  return is_written;
}

// What follows from the way in which the compilation came to an object.
struct Provenance {
  bool is_public = false;         // So are all the numbers in it.
  const Class* holder = nullptr;  // The class that has it in a static field.
};

class SecretFinder {
 public:
  explicit SecretFinder(const Inquiry& inquiry) : inquiry_(inquiry) {}

  const Finding* run() {
    for (const Finding& finding : inquiry_.findings()) {
      if (finding.object) trace(finding.question, *finding.object);
    }
    for (const Finding& finding : inquiry_.findings()) {
      if (finding.question.asks_for_number() && !is_public_number(finding)) return &finding;
    }
    return nullptr;
  }

 private:
  // Null unless the question is about a static field.
  const Field* static_field_of(Question question) const {
    if (!reads_object_part(question.topic)) return nullptr;
    const Ref<> subject = inquiry_.object_at(question.subject);
    if (subject->klass().kind != ClassKind::Mirror) return nullptr;
    const FieldOffset offset{ObjectPart::decode(question.operand).position};
    for (const Field& field : class_of_mirror(subject).fields()) {
      if (field.is_static() && field.offset == offset) return &field;
    }
    return nullptr;
  }

  // The compiler's own tables are $VALUES and $SwitchMap. The flag alone shows little: obfuscators set it on any field.
  static bool is_public_field(const Field& field) {
    const bool is_table =
        field.is(acc::kSynthetic) && field.name().text().starts_with('$') && field.descriptor().text().starts_with('[');
    return is_from_jdk(*field.holder) || is_table || field.info->constant_value != PoolIndex::None;
  }

  bool is_public_object(uint32_t number) {
    return provenances_[number].is_public || holds_no_data(inquiry_.object_at(number)->klass());
  }

  // Notes what the question says about the object that it gave.
  void trace(Question question, uint32_t answer) {
    const bool is_array = inquiry_.object_at(answer)->klass().is_array();
    bool is_public = false;
    if (question.topic == Topic::Constant) {
      is_public = is_string_literal(*inquiry_.class_at(question.subject).file, question.operand);
    } else if (const Field* field = static_field_of(question)) {
      provenances_[answer].holder = field->holder;
      is_public = is_array && is_public_field(*field);
    } else if (reads_object_part(question.topic)) {
      is_public = (is_array || question.topic == Topic::StableElement) && is_public_object(question.subject);
    }
    provenances_[answer].is_public |= is_public;
  }

  bool is_public_number(const Finding& finding) {
    const Question question = finding.question;
    if (is_public_object(question.subject)) return true;
    if (question.topic == Topic::StableElement) return false;
    // A 0 or a 1 tells no more than which way a branch has gone, and no code can hide that.
    if (finding.bits <= 1) return true;
    if (const Field* field = static_field_of(question))
      return is_public_field(*field) || is_written_in_initializer(*field->holder, field->type(), finding.bits);
    const Class* holder = provenances_[question.subject].holder;
    return question.topic == Topic::Length && holder != nullptr &&
           is_written_in_initializer(*holder, BasicType::Int, finding.bits);
  }

  const Inquiry& inquiry_;
  std::unordered_map<uint32_t, Provenance> provenances_;  // By the object's number.
};

}  // namespace

const Finding* find_possible_secret(const Inquiry& inquiry) { return SecretFinder(inquiry).run(); }

}  // namespace ijen
