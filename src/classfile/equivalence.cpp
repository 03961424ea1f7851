#include "classfile/equivalence.h"

#include <algorithm>

#include "classfile/bytecodes.h"

namespace ijen {
namespace {

class PoolComparison {
 public:
  PoolComparison(const ClassFile& first, const ClassFile& second, NameMatch names_match)
      : first_(first), second_(second), names_match_(names_match) {}

  bool are_same(PoolIndex a, PoolIndex b) {
    if (first_.tag(a) != second_.tag(b)) return false;
    switch (first_.tag(a)) {
      case Tag::Unusable: return true;
      case Tag::Integer:
      case Tag::Float:
      case Tag::Long:
      case Tag::Double: return first_.number_bits(a) == second_.number_bits(b);
      case Tag::Class: return first_.class_name(a) == second_.class_name(b);
      case Tag::String:
      case Tag::MethodType: return first_.text(a) == second_.text(b);
      case Tag::FieldRef:
      case Tag::MethodRef:
      case Tag::InterfaceMethodRef: return are_same(first_.member(a), second_.member(b));
      case Tag::MethodHandle:
        return first_.method_handle(a).kind == second_.method_handle(b).kind &&
               are_same(first_.method_handle(a).member, second_.method_handle(b).member);
      case Tag::Dynamic:
      case Tag::InvokeDynamic: return are_same(first_.dynamic(a), second_.dynamic(b));
      default: return false;
    }
  }

 private:
  // Dynamic constants may name one another without end.
  static constexpr int kMostDynamics = 4096, kDeepest = 8;

  bool are_same(const MemberRef& a, const MemberRef& b) {
    return a.descriptor == b.descriptor && are_same(a.holder, b.holder) && names_match_(a.name, b.name);
  }

  bool are_same(const DynamicRef& a, const DynamicRef& b) {
    const BootstrapMethod first = first_.bootstrap_method(a.bootstrap);
    const BootstrapMethod second = second_.bootstrap_method(b.bootstrap);
    bool is_same = ++depth_ <= kDeepest && ++dynamics_ <= kMostDynamics && a.name == b.name &&
                   a.descriptor == b.descriptor && first.arguments.size() == second.arguments.size() &&
                   are_same(first.handle, second.handle);
    for (size_t i = 0; is_same && i < first.arguments.size(); ++i)
      is_same = are_same(first.arguments[i], second.arguments[i]);
    --depth_;
    return is_same;
  }

  const ClassFile& first_;
  const ClassFile& second_;
  NameMatch names_match_;
  int depth_ = 0;
  int dynamics_ = 0;
};

int pool_index_size(Op op) {
  const OperandFormat format = info(op).format;
  if (format == OperandFormat::Pool8) return 1;
  return format == OperandFormat::Pool16 || format == OperandFormat::Pool16Byte || format == OperandFormat::Pool16Padded
             ? 2
             : 0;
}

}  // namespace

bool have_same_code(const ClassFile& first, const MethodInfo& first_method, const ClassFile& second,
                    const MethodInfo& second_method) {
  return have_same_code(first, first_method, second, second_method, [](Name a, Name b) { return a == b; });
}

bool have_same_code(const ClassFile& first, const MethodInfo& first_method, const ClassFile& second,
                    const MethodInfo& second_method, NameMatch names_match) {
  const int handler_count = first.handler_count(first_method);
  if (first_method.code_length != second_method.code_length || first_method.max_locals != second_method.max_locals ||
      first_method.max_stack != second_method.max_stack || handler_count != second.handler_count(second_method)) {
    return false;
  }
  PoolComparison pools(first, second, names_match);
  for (int i = 0; i < handler_count; ++i) {
    const ExceptionHandler a = first.handler(first_method, i);
    const ExceptionHandler b = second.handler(second_method, i);
    if (a.start != b.start || a.end != b.end || a.handler != b.handler || !pools.are_same(a.catch_type, b.catch_type))
      return false;
  }
  const Bytes code = first.code(first_method);
  const Bytes other = second.code(second_method);
  bool is_same = true;
  for_each_instruction(code, [&](Instruction instruction) {
    const Bci bci = instruction.bci();
    const int index_size = pool_index_size(Op{code[bci]});
    is_same =
        is_same && code[bci] == other[bci] &&
        std::equal(code.begin() + bci + 1 + index_size, code.begin() + instruction.next(),
                   other.begin() + bci + 1 + index_size) &&
        (index_size == 0 || pools.are_same(instruction.pool_index(), Instruction(other.data(), bci).pool_index()));
  });
  return is_same;
}

}  // namespace ijen
