#include "verify/null_message.h"

#include <fmt/core.h>

#include <algorithm>

#include "classfile/descriptor.h"
#include "library/packages.h"
#include "library/table.h"
#include "verify/operand_sources.h"
#include "verify/slot_effect.h"

namespace ijen {
namespace {

using Text = std::optional<std::string>;

// How many links of a chain such as a.b[0].c are shown.
constexpr int kMaxLinks = 5;
// Array indexes nest without using up links, so only this bounds the recursion.
constexpr int kMaxParts = 200;

bool is_invoke(Op op) { return is_between(op, Op::invokevirtual, Op::invokeinterface); }

std::optional<MemberRef> member_of(const ClassFile& file, Instruction instruction) {
  const Tag tag = file.tag(instruction.pool_index());
  const bool fits =
      is_invoke(instruction.op()) ? tag == Tag::MethodRef || tag == Tag::InterfaceMethodRef : tag == Tag::FieldRef;
  return fits ? std::optional(file.member(instruction.pool_index())) : std::nullopt;
}

// The messages leave out the package of these two.
constexpr KnownClass kShortenedClasses[] = {KnownClass::Object, KnownClass::String};

std::string without_package(const std::string& name) { return name.substr(packages::kJavaLang.size() + 1); }

std::string holder_name(const ClassFile& file, const MemberRef& member) {
  const std::string name = with_dots(file.class_name(member.holder).text());
  auto is_named = [&](KnownClass id) { return name == known::java_name_of(id); };
  return std::ranges::any_of(kShortenedClasses, is_named) ? without_package(name) : name;
}

std::string method_name(const ClassFile& file, const MemberRef& method) {
  std::string parameters;
  for (const std::string_view type : Parameters(method.descriptor.text())) {
    std::string name = source_type_name(type);
    // Unlike a holder, a parameter such as StringBuilder is shortened too.
    auto starts_name = [&](KnownClass id) { return name.starts_with(known::java_name_of(id)); };
    if (std::ranges::any_of(kShortenedClasses, starts_name)) name = without_package(name);
    parameters.append(parameters.empty() ? "" : ", ").append(name);
  }
  return fmt::format("{}.{}({})", holder_name(file, method), method.name.text(), parameters);
}

Text failed_action(const ClassFile& file, Instruction instruction) {
  constexpr std::string_view kElements[] = {"int",    "long",         "float", "double",
                                            "object", "byte/boolean", "char",  "short"};
  const Op op = instruction.op();
  if (is_array_load(op)) return fmt::format("Cannot load from {} array", kElements[op - Op::iaload]);
  if (is_array_store(op)) {
    return fmt::format("Cannot store to {} array", kElements[op - Op::iastore]);
  }
  switch (op) {
    case Op::arraylength: return "Cannot read the array length";
    case Op::athrow: return "Cannot throw exception";
    case Op::monitorenter: return "Cannot enter synchronized block";
    case Op::monitorexit: return "Cannot exit synchronized block";
    case Op::getfield:
    case Op::putfield: {
      const std::optional<MemberRef> field = member_of(file, instruction);
      if (!field) return std::nullopt;
      return fmt::format("Cannot {} field \"{}\"", op == Op::getfield ? "read" : "assign", field->name.text());
    }
    case Op::invokevirtual:
    case Op::invokespecial:
    case Op::invokeinterface: {
      const std::optional<MemberRef> method = member_of(file, instruction);
      // A constructor's receiver is never null: this frame is making the exception itself.
      if (!method || method->name == "<init>") return std::nullopt;
      return fmt::format("Cannot invoke \"{}\"", method_name(file, *method));
    }
    default: return std::nullopt;
  }
}

// Spells the expression that a slot of the operand stack holds.
class ExpressionWriter {
 public:
  ExpressionWriter(const ClassFile& file, const MethodInfo& method, const OperandSources& sources)
      : file_(file), method_(method), sources_(sources) {}

  Text operand(Bci user, int depth, int links) {
    const std::optional<Bci> source = sources_.source(user, depth);
    if (!source || links == 0 || ++parts_ > kMaxParts) return std::nullopt;
    const Instruction instruction(file_.code(method_).data(), *source);
    const Op op = instruction.op();
    if (op == Op::aconst_null) return "null";
    if (is_int_constant(op)) return std::to_string(op - Op::iconst_0);
    if (op == Op::bipush || op == Op::sipush) return std::to_string(instruction.immediate());
    if (op == Op::iload || op == Op::aload || is_between(op, Op::iload_0, Op::iload_3) ||
        is_between(op, Op::aload_0, Op::aload_3)) {
      return local_variable(instruction, user);
    }
    if (op == Op::iaload || op == Op::aaload) {
      const std::string array = operand(*source, 1, links - 1).value_or("<array>");
      return fmt::format("{}[{}]", array, operand(*source, 0, links).value_or("..."));
    }
    if (op == Op::getstatic || op == Op::getfield || is_invoke(op)) return member(instruction, links);
    return std::nullopt;
  }

 private:
  Text member(Instruction instruction, int links) {
    const std::optional<MemberRef> used = member_of(file_, instruction);
    if (!used) return std::nullopt;
    if (is_invoke(instruction.op())) return method_name(file_, *used);
    const Text owner =
        instruction.op() == Op::getstatic ? holder_name(file_, *used) : operand(instruction.bci(), 0, links - 1);
    return owner ? fmt::format("{}.{}", *owner, used->name.text()) : std::string(used->name.text());
  }

  std::string local_variable(Instruction load, Bci user) const {
    const FrameSlot local = load.local();
    if (const std::optional<Name> name = file_.local_variable_name(method_, local, load.bci())) {
      return std::string(name->text());
    }
    if (!sources_.may_be_reassigned(user, local)) {
      int end = (method_.flags & acc::kStatic) == 0 ? 1 : 0;
      if (local < end) return "this";
      int position = 0;
      for (const std::string_view type : Parameters(file_.utf8(method_.descriptor).text())) {
        ++position;
        end += slot_count(basic_type_of(type[0]));
        if (local < end) return fmt::format("<parameter{}>", position);
      }
    }
    return fmt::format("<local{}>", local);
  }

  const ClassFile& file_;
  const MethodInfo& method_;
  const OperandSources& sources_;
  int parts_ = 0;
};

}  // namespace

std::optional<std::string> describe_null_pointer(const ClassFile& file, const MethodInfo& method, Bci bci) {
  const Bytes code = file.code(method);
  if (checked_instruction_length(code, bci) == 0) return std::nullopt;
  const Instruction instruction(code.data(), bci);
  Text action = failed_action(file, instruction);
  if (!action) return std::nullopt;

  // Each of these instructions dereferences the deepest of its operands.
  const int depth = slot_effect(file, instruction).pops - 1;
  const OperandSources sources(file, method, bci);
  const std::optional<Bci> source = sources.source(bci, depth);
  const Text expression = ExpressionWriter(file, method, sources).operand(bci, depth, kMaxLinks);
  if (!source || !expression) return action;
  const bool is_result = is_invoke(Op{code[*source]});
  return fmt::format("{} because {}\"{}\" is null", *action, is_result ? "the return value of " : "", *expression);
}

}  // namespace ijen
