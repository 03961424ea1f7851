#include "templates/templates.h"

#include <bit>

namespace ijen::codegen {
namespace {

void write_local_store(Tier& tier, Op op, Kind kind) { tier.stack.pop_to_local(kind, tier.local_to_write(op, kind)); }

}  // namespace

void write_bytecode(Tier& tier, Op op) {
  VirtualStack& stack = tier.stack;
  switch (op) {
    // Constants.
    case Op::aconst_null: return stack.push_constant(Kind::Reference, 0);
    case Op::iconst_m1: return stack.push_constant(Kind::Int, -1);
    case Op::iconst_0: return stack.push_constant(Kind::Int, 0);
    case Op::iconst_1: return stack.push_constant(Kind::Int, 1);
    case Op::iconst_2: return stack.push_constant(Kind::Int, 2);
    case Op::iconst_3: return stack.push_constant(Kind::Int, 3);
    case Op::iconst_4: return stack.push_constant(Kind::Int, 4);
    case Op::iconst_5: return stack.push_constant(Kind::Int, 5);
    case Op::lconst_0: return stack.push_constant(Kind::Long, 0);
    case Op::lconst_1: return stack.push_constant(Kind::Long, 1);
    case Op::fconst_0: return stack.push_constant(Kind::Float, std::bit_cast<int32_t>(0.0F));
    case Op::fconst_1: return stack.push_constant(Kind::Float, std::bit_cast<int32_t>(1.0F));
    case Op::fconst_2: return stack.push_constant(Kind::Float, std::bit_cast<int32_t>(2.0F));
    case Op::dconst_0: return stack.push_constant(Kind::Double, std::bit_cast<int64_t>(0.0));
    case Op::dconst_1: return stack.push_constant(Kind::Double, std::bit_cast<int64_t>(1.0));
    case Op::bipush:
    case Op::sipush: return tier.push_immediate(op);
    case Op::ldc:
    case Op::ldc_w:
    case Op::ldc2_w: return write_constant(tier, op);

    // Local variables.
    // clang-format off
    case Op::iload: case Op::iload_0: case Op::iload_1: case Op::iload_2: case Op::iload_3:
      return tier.push_local(op, Kind::Int);
    case Op::lload: case Op::lload_0: case Op::lload_1: case Op::lload_2: case Op::lload_3:
      return tier.push_local(op, Kind::Long);
    case Op::fload: case Op::fload_0: case Op::fload_1: case Op::fload_2: case Op::fload_3:
      return tier.push_local(op, Kind::Float);
    case Op::dload: case Op::dload_0: case Op::dload_1: case Op::dload_2: case Op::dload_3:
      return tier.push_local(op, Kind::Double);
    case Op::aload: case Op::aload_0: case Op::aload_1: case Op::aload_2: case Op::aload_3:
      return tier.push_local(op, Kind::Reference);
    case Op::istore: case Op::istore_0: case Op::istore_1: case Op::istore_2: case Op::istore_3:
      return write_local_store(tier, op, Kind::Int);
    case Op::lstore: case Op::lstore_0: case Op::lstore_1: case Op::lstore_2: case Op::lstore_3:
      return write_local_store(tier, op, Kind::Long);
    case Op::fstore: case Op::fstore_0: case Op::fstore_1: case Op::fstore_2: case Op::fstore_3:
      return write_local_store(tier, op, Kind::Float);
    case Op::dstore: case Op::dstore_0: case Op::dstore_1: case Op::dstore_2: case Op::dstore_3:
      return write_local_store(tier, op, Kind::Double);
    case Op::astore: case Op::astore_0: case Op::astore_1: case Op::astore_2: case Op::astore_3:
      return write_local_store(tier, op, Kind::Reference);
    // clang-format on
    case Op::iinc: return tier.increment_local();

    // Arrays and fields.
    case Op::iaload: return write_array_load(tier, BasicType::Int);
    case Op::laload: return write_array_load(tier, BasicType::Long);
    case Op::faload: return write_array_load(tier, BasicType::Float);
    case Op::daload: return write_array_load(tier, BasicType::Double);
    case Op::aaload: return write_array_load(tier, BasicType::Reference);
    case Op::baload: return write_array_load(tier, BasicType::Byte);
    case Op::caload: return write_array_load(tier, BasicType::Char);
    case Op::saload: return write_array_load(tier, BasicType::Short);
    case Op::iastore: return write_array_store(tier, BasicType::Int);
    case Op::lastore: return write_array_store(tier, BasicType::Long);
    case Op::fastore: return write_array_store(tier, BasicType::Float);
    case Op::dastore: return write_array_store(tier, BasicType::Double);
    case Op::aastore: return write_array_store(tier, BasicType::Reference);
    case Op::bastore: return write_array_store(tier, BasicType::Byte);
    case Op::castore: return write_array_store(tier, BasicType::Char);
    case Op::sastore: return write_array_store(tier, BasicType::Short);
    case Op::arraylength: return write_array_length(tier);
    case Op::getstatic:
    case Op::getfield: return write_field_load(tier, op == Op::getstatic);
    case Op::putstatic:
    case Op::putfield: return write_field_store(tier, op == Op::putstatic);

    // The operand stack.
    case Op::pop: return stack.drop(1);
    case Op::pop2: return stack.drop(2);
    case Op::dup: return stack.rearrange(1, {0, 0});
    case Op::dup_x1: return stack.rearrange(2, {1, 0, 1});
    case Op::dup_x2: return stack.rearrange(3, {2, 0, 1, 2});
    case Op::dup2: return stack.rearrange(2, {0, 1, 0, 1});
    case Op::dup2_x1: return stack.rearrange(3, {1, 2, 0, 1, 2});
    case Op::dup2_x2: return stack.rearrange(4, {2, 3, 0, 1, 2, 3});
    case Op::swap: return stack.rearrange(2, {1, 0});

    // Arithmetic.
    case Op::iadd: return write_operation(tier, Operation::Add, Kind::Int);
    case Op::ladd: return write_operation(tier, Operation::Add, Kind::Long);
    case Op::fadd: return write_operation(tier, Operation::Add, Kind::Float);
    case Op::dadd: return write_operation(tier, Operation::Add, Kind::Double);
    case Op::isub: return write_operation(tier, Operation::Subtract, Kind::Int);
    case Op::lsub: return write_operation(tier, Operation::Subtract, Kind::Long);
    case Op::fsub: return write_operation(tier, Operation::Subtract, Kind::Float);
    case Op::dsub: return write_operation(tier, Operation::Subtract, Kind::Double);
    case Op::imul: return write_operation(tier, Operation::Multiply, Kind::Int);
    case Op::lmul: return write_operation(tier, Operation::Multiply, Kind::Long);
    case Op::fmul: return write_operation(tier, Operation::Multiply, Kind::Float);
    case Op::dmul: return write_operation(tier, Operation::Multiply, Kind::Double);
    case Op::idiv: return write_division(tier, Operation::Divide, Kind::Int);
    case Op::ldiv: return write_division(tier, Operation::Divide, Kind::Long);
    case Op::fdiv: return write_operation(tier, Operation::Divide, Kind::Float);
    case Op::ddiv: return write_operation(tier, Operation::Divide, Kind::Double);
    case Op::irem: return write_division(tier, Operation::Remainder, Kind::Int);
    case Op::lrem: return write_division(tier, Operation::Remainder, Kind::Long);
    case Op::frem: return write_operation(tier, Operation::Remainder, Kind::Float);
    case Op::drem: return write_operation(tier, Operation::Remainder, Kind::Double);
    case Op::ineg: return write_negation(tier, Kind::Int);
    case Op::lneg: return write_negation(tier, Kind::Long);
    case Op::fneg: return write_negation(tier, Kind::Float);
    case Op::dneg: return write_negation(tier, Kind::Double);
    case Op::ishl: return write_shift(tier, Operation::ShiftLeft, Kind::Int);
    case Op::lshl: return write_shift(tier, Operation::ShiftLeft, Kind::Long);
    case Op::ishr: return write_shift(tier, Operation::ShiftRight, Kind::Int);
    case Op::lshr: return write_shift(tier, Operation::ShiftRight, Kind::Long);
    case Op::iushr: return write_shift(tier, Operation::ShiftRightUnsigned, Kind::Int);
    case Op::lushr: return write_shift(tier, Operation::ShiftRightUnsigned, Kind::Long);
    case Op::iand: return write_operation(tier, Operation::And, Kind::Int);
    case Op::land: return write_operation(tier, Operation::And, Kind::Long);
    case Op::ior: return write_operation(tier, Operation::Or, Kind::Int);
    case Op::lor: return write_operation(tier, Operation::Or, Kind::Long);
    case Op::ixor: return write_operation(tier, Operation::Xor, Kind::Int);
    case Op::lxor: return write_operation(tier, Operation::Xor, Kind::Long);

    // Conversions and comparisons.
    case Op::i2l: return write_conversion(tier, Kind::Int, BasicType::Long);
    case Op::i2f: return write_conversion(tier, Kind::Int, BasicType::Float);
    case Op::i2d: return write_conversion(tier, Kind::Int, BasicType::Double);
    case Op::l2i: return write_conversion(tier, Kind::Long, BasicType::Int);
    case Op::l2f: return write_conversion(tier, Kind::Long, BasicType::Float);
    case Op::l2d: return write_conversion(tier, Kind::Long, BasicType::Double);
    case Op::f2i: return write_conversion(tier, Kind::Float, BasicType::Int);
    case Op::f2l: return write_conversion(tier, Kind::Float, BasicType::Long);
    case Op::f2d: return write_conversion(tier, Kind::Float, BasicType::Double);
    case Op::d2i: return write_conversion(tier, Kind::Double, BasicType::Int);
    case Op::d2l: return write_conversion(tier, Kind::Double, BasicType::Long);
    case Op::d2f: return write_conversion(tier, Kind::Double, BasicType::Float);
    case Op::i2b: return write_conversion(tier, Kind::Int, BasicType::Byte);
    case Op::i2c: return write_conversion(tier, Kind::Int, BasicType::Char);
    case Op::i2s: return write_conversion(tier, Kind::Int, BasicType::Short);
    case Op::lcmp: return write_long_comparison(tier);
    case Op::fcmpl: return write_floating_comparison(tier, Kind::Float, -1);
    case Op::fcmpg: return write_floating_comparison(tier, Kind::Float, 1);
    case Op::dcmpl: return write_floating_comparison(tier, Kind::Double, -1);
    case Op::dcmpg: return write_floating_comparison(tier, Kind::Double, 1);

    // Control.
    case Op::ifeq:
    case Op::ifne:
    case Op::iflt:
    case Op::ifge:
    case Op::ifgt:
    case Op::ifle: return write_test_branch(tier, op, Kind::Int);
    case Op::ifnull:
    case Op::ifnonnull: return write_test_branch(tier, op, Kind::Reference);
    case Op::if_icmpeq:
    case Op::if_icmpne:
    case Op::if_icmplt:
    case Op::if_icmpge:
    case Op::if_icmpgt:
    case Op::if_icmple: return write_comparing_branch(tier, op, Kind::Int);
    case Op::if_acmpeq:
    case Op::if_acmpne: return write_comparing_branch(tier, op, Kind::Reference);
    case Op::goto_:
    case Op::goto_w:
    case Op::jsr:
    case Op::jsr_w:
    case Op::ret: return write_jump(tier, op);
    case Op::tableswitch:
    case Op::lookupswitch: return write_switch(tier);
    case Op::ireturn: return tier.for_int_result_type([&](BasicType type) { write_return(tier, type); });
    case Op::lreturn: return write_return(tier, BasicType::Long);
    case Op::freturn: return write_return(tier, BasicType::Float);
    case Op::dreturn: return write_return(tier, BasicType::Double);
    case Op::areturn: return write_return(tier, BasicType::Reference);
    case Op::return_: return write_return(tier, BasicType::Void);
    case Op::athrow: return write_object_stub(tier, Stub::Throw);
    case Op::invokevirtual:
    case Op::invokespecial:
    case Op::invokestatic:
    case Op::invokeinterface:
    case Op::invokedynamic: return write_call(tier, op);

    // Objects.
    case Op::new_: return write_new(tier);
    case Op::newarray:
    case Op::anewarray: return write_new_array(tier, op);
    case Op::multianewarray: return write_new_multi_array(tier);
    case Op::checkcast: return write_cast(tier);
    case Op:: instanceof: return write_instanceof(tier);
    case Op::monitorenter: return write_object_stub(tier, Stub::Lock);
    case Op::monitorexit: return write_object_stub(tier, Stub::Unlock);

    // The tiers look through wide, to the instruction that it widens.
    case Op::wide:
    case Op::nop: return;
  }
}

}  // namespace ijen::codegen
