// How the interpreter reads an instruction's operands: from the bytecode, and from the constant pool.
#include <bit>

#include "interpreter/generator.h"

namespace ijen::codegen {
namespace {

// Of an instruction such as iload_2, whose opcode names it.
FrameSlot local_named_by(Op op) {
  const uint8_t code[sizeof(uint32_t)] = {static_cast<uint8_t>(op)};
  return Instruction(code, kFirstBci).local();
}

}  // namespace

// The PoolEntry that the instruction names, based on kScratchC.
Address InterpreterGenerator::pool_entry() {
  if (op_ == Op::ldc) {
    as.load(U8, kScratchC, kBytecode + 1);
  } else {
    as.load_big_endian(U16, kScratchC, kBytecode + 1);
  }
  static_assert(std::has_single_bit(sizeof(PoolEntry)));
  as.shift_left(I32, kScratchC, std::countr_zero(sizeof(PoolEntry)));
  as.add(kPointer, kScratchC, kFrame + frame::kClassFile);
  return kScratchC + ClassFile::pool_offset();
}

Address InterpreterGenerator::use_of_pool_entry() { return pool_entry() + offsetof(PoolEntry, use); }

void InterpreterGenerator::check_null(Scaled object) {
  as.branch_if({has_wide_references() ? kPointer : kReference, object.index, Equal, 0},
               defer_throw(Stub::ThrowNullPointer));
}

void InterpreterGenerator::push_immediate(Op op) {
  const Register value = stack.allocate(Kind::Int);
  if (op == Op::bipush) {
    as.load(I8, value, kBytecode + 1);
  } else {
    as.load_big_endian(I16, value, kBytecode + 1);
  }
  stack.push(Kind::Int, value);
}

// The value goes straight on to the frame, so only its size matters.
void InterpreterGenerator::push_local(Op op, Kind kind) {
  const Kind bits = is_wide(kind) ? Kind::Long : Kind::Int;
  const Register value = stack.allocate(bits);
  as.load(machine_type_of(bits), value, local_to_write(op, kind));
  stack.push(bits, value);
}

Address InterpreterGenerator::local_to_write(Op op, Kind /*kind*/) {
  if (info(op).format == OperandFormat::None) return address_of_local(local_named_by(op));
  if (is_wide_) {
    as.load_big_endian(U16, kScratchA, kBytecode + 2);
  } else {
    as.load(U8, kScratchA, kBytecode + 1);
  }
  as.negate(I64, kScratchA);
  return address_of_local(FrameSlot{0}) + kScratchA * frame::kSlotSize;
}

void InterpreterGenerator::increment_local() {
  if (is_wide_) {
    as.load_big_endian(I16, kScratchC, kBytecode + 4);
  } else {
    as.load(I8, kScratchC, kBytecode + 2);
  }
  as.add(I32, local_to_write(Op::iinc, Kind::Int), kScratchC);
}

void InterpreterGenerator::load_array_type(Register to) { as.load(U8, to, kBytecode + 1); }

void InterpreterGenerator::drop_dimensions() {
  as.load(U8, kScratchC, kBytecode + 3);
  as.load_address(kPointer, kFreeSlot, kFreeSlot + kScratchC * frame::kSlotSize);
}

Address InterpreterGenerator::link_word(Link link) {
  as.load(U16, kScratchC, use_of_pool_entry() + offsetof(PoolEntry::Use, number));
  // An address cannot scale by the whole size of a Slot.
  as.add(I32, kScratchC, kScratchC);
  static_assert(sizeof(Slot) / 2 == 8);
  return kContext + kScratchC * (sizeof(Slot) / 2) + static_cast<int>(link);
}

void InterpreterGenerator::for_field_type(FunctionRef<void(BasicType)> write) {
  using enum BasicType;
  as.load(U8, kScratchA, use_of_pool_entry() + offsetof(PoolEntry::Use, type));
  write_type_cases({Reference, Int, Boolean, Long, Byte, Char, Double, Float, Short}, write);
}

void InterpreterGenerator::for_int_result_type(FunctionRef<void(BasicType)> write) {
  using enum BasicType;
  load_method_info(kScratchA);
  as.load(U8, kScratchA, kScratchA + offsetof(MethodInfo, result));
  write_type_cases({Int, Boolean, Char, Byte, Short}, write);
}

// Leaves the address of the constant's bytes in kScratchB, for push_number(). They start with its tag.
void InterpreterGenerator::for_constant(Op op, FunctionRef<void(ConstantKind, BasicType)> write) {
  const Address entry = pool_entry();
  const Address type = entry + offsetof(PoolEntry, use) + offsetof(PoolEntry::Use, type);
  const Address tag{kScratchB};
  as.load(I32, kScratchB, entry + offsetof(PoolEntry, offset));
  add_start_of_class_bytes(kScratchB);
  if (op != Op::ldc2_w) {
    write_case({U8, tag, NotEqual, static_cast<int>(Tag::Class)},
               [&] { write(ConstantKind::Class, BasicType::Reference); });
    write_case({U8, type, NotEqual, static_cast<int>(BasicType::Reference)},
               [&] { write(ConstantKind::Object, BasicType::Reference); });
  }
  const BasicType bits = op == Op::ldc2_w ? BasicType::Long : BasicType::Int;
  write_case({U8, tag, NotEqual, static_cast<int>(Tag::Dynamic)}, [&] { write(ConstantKind::Computed, bits); });
  write_last_case([&] { write(ConstantKind::Number, bits); });
}

void InterpreterGenerator::push_number(BasicType type) {
  const Register value = stack.allocate(kind_of(type));
  as.load_big_endian(machine_type_of(type), value, kScratchB + sizeof(Tag));
  stack.push(kind_of(type), value);
}

void InterpreterGenerator::load_constant_object(Label ask_vm) {
  // A class has the constants of its newest version, so for a method that has been redefined the VM is asked.
  as.load(kMeta, kScratchA, kFrame + frame::kMethod);
  as.branch_if({U8, kScratchA + offsetof(Method, marks), HasAnyBitOf, Method::kSuperseded}, ask_vm);
  as.load(kMeta, kScratchA, kScratchA + offsetof(Method, holder));
  as.load(kReference, kScratchA, kScratchA + offsetof(Class, constants));
  as.load(U16, kScratchC, use_of_pool_entry() + offsetof(PoolEntry::Use, number));
  as.shift_left(kPointer, kScratchA, ref_shift());
  const Address element = kScratchA + kScratchC * sizeof(StoredRef) + Array::data_offset(BasicType::Reference);
  as.load(kReference, kScratchA, element, Order::Acquire);
  as.after_reference_read(kScratchA);
}

}  // namespace ijen::codegen
