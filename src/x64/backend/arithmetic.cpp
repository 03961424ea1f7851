// The code of arithmetic, conversion and comparison.
#include "machine/cpu.h"
#include "x64/backend/emitter.h"

namespace ijen::x64 {
namespace {

codegen::Operation floating_operation_of(ir::Op op) {
  switch (op) {
    case ir::Op::Add: return codegen::Operation::Add;
    case ir::Op::Sub: return codegen::Operation::Subtract;
    case ir::Op::Mul: return codegen::Operation::Multiply;
    case ir::Op::Div: return codegen::Operation::Divide;
    default: return codegen::Operation::Remainder;
  }
}

}  // namespace

void Emitter::write_integer_operation(Node& node) {
  Node* a = node[0];
  Node* b = node[1];
  // The result overwrites `a`, so that should be the input that is not needed afterwards.
  auto is_spent = [&](const Node* value) { return allocator_.is_in_register(value) && allocator_.dies_here(value); };
  if (!node.is(Op::Sub) && !is_spent(a) && (is_spent(b) || !is_value(a))) std::swap(a, b);
  const std::optional<int32_t> constant = node.is(Op::Min) || node.is(Op::Max) ? std::nullopt : immediate(b);

  if (node.is(Op::Add) && !is_spent(a) && allocator_.is_in_register(a) && (constant || allocator_.is_in_register(b))) {
    const Reg64 base = use(a).cvt64();
    const RegExp sum = constant ? base + *constant : base + use(b).cvt64();
    // lea adds into a third register, which saves a move.
    return as.lea(result(node), ptr[sum]);
  }
  if (node.is(Op::Mul) && constant) {
    if (*constant == 3 || *constant == 5 || *constant == 9) {
      const Reg64 factor = use(a).cvt64();
      return as.lea(result(node), ptr[factor + factor * (*constant - 1)]);
    }
    const Source factor = source(a);
    return as.imul(result(node), factor, *constant);
  }
  if (node.is(Op::And) && (b->is_constant(UINT8_MAX) || b->is_constant(UINT16_MAX) || b->is_constant(UINT32_MAX))) {
    const Reg value = use(a);
    if (b->is_constant(UINT32_MAX)) return as.mov(result(node).cvt32(), value.cvt32());
    return as.movzx(result(node).cvt32(), value.changeBit(b->is_constant(UINT8_MAX) ? 8 : 16));
  }

  auto write = [&](const Reg& to, const auto& right) {
    switch (node.op) {
      case Op::Add: return as.add(to, right);
      case Op::Sub: return as.sub(to, right);
      case Op::And: return as.and_(to, right);
      case Op::Or: return as.or_(to, right);
      default: return as.xor_(to, right);
    }
  };
  if (constant) return write(result_from(node, a), *constant);
  const Source held = source(b);
  const Operand& right = held;
  const Reg to = result_from(node, a);
  if (node.is(Op::Mul)) return as.imul(to, right);
  if (!node.is(Op::Min) && !node.is(Op::Max)) return write(to, right);
  as.cmp(to, right);
  as.move_if(node.is(Op::Min) ? Condition::Greater : Condition::Less, to, right);
}

void Emitter::write_floating_operation(Node& node) {
  Node* a = node[0];
  Node* b = node[1];

  const bool commutes = node.is(Op::Add) || node.is(Op::Mul);
  if (commutes && !allocator_.dies_here(a) && allocator_.dies_here(b) && allocator_.is_in_register(b)) std::swap(a, b);
  const Source right = source(b);
  const Xmm to = as_xmm(result_from(node, a));
  compute_floating(as, floating_operation_of(node.op), node.type == Type::Float, to, right);
}

void Emitter::write_division(Node& node) {
  allocator_.reserve(rdx.getIdx());
  const Reg right = use(node[1]);
  const Source left = source(node[0]);
  const Reg to = result(node);
  as.mov(like(to, rax), left);
  if (node.is(Op::MulHigh)) {
    as.imul(right);
    return as.mov(to, rdx);
  }
  if (node.is(Op::UnsignedMulHigh)) {
    as.mul(right);
    return as.mov(to, rdx);
  }

  const Label done = as.new_label();
  if (is_wide(node.type)) {
    // Many processors divide 32 bits several times as fast as 64, and most longs are small.
    as.mov(rdx, rax);
    as.or_(rdx, right);
    as.shr(rdx, 32);
    const Skip large = as.skip_if(Condition::NotEqual);
    as.div(right.cvt32());
    as.jump(done);
    as.land(large);
  }
  // The processor faults if dividing by -1 overflows.
  as.cmp(right, -1);
  as.jump_if(Condition::Equal, defer([this, to, done] {
               as.neg(like(to, rax));
               as.xor_(edx, edx);
               as.jump(done);
             }));
  divide_signed(as, right);
  as.bind(done);
  as.mov(to, like(to, node.is(Op::Rem) ? rdx : rax));
}

void Emitter::write_shift(Node& node) {
  auto write = [&](const Reg& to, const auto& count) {
    switch (node.op) {
      case Op::Shl: return as.shl(to, count);
      case Op::Shr: return as.sar(to, count);
      case Op::Ushr: return as.shr(to, count);
      default: return as.rol(to, count);
    }
  };
  if (const std::optional<int32_t> count = immediate(node[1]))
    return write(result_from(node, node[0]), *count & (is_wide(node.type) ? 63 : 31));

  if (cpu().has_bit_instructions && !node.is(Op::RotateLeft)) {
    const Reg count = use(node[1]);
    const Source value = source(node[0]);
    const Xbyak::Reg32e to = as_general(result(node));
    const Xbyak::Reg32e by = as_general(like(to, count));
    if (node.is(Op::Shl)) return as.shlx(to, value, by);
    if (node.is(Op::Shr)) return as.sarx(to, value, by);
    return as.shrx(to, value, by);
  }
  allocator_.reserve(rcx.getIdx());
  as.mov(ecx, source(node[1]));
  write(result_from(node, node[0]), cl);
}

void Emitter::write_masked_move(Node& node) {
  const Xbyak::Reg32e bits = as_general(use(node[0]));
  const Source mask = source(node[1]);
  const Xbyak::Reg32e to = as_general(result(node));
  if (node.is(Op::CompressBits)) return as.pext(to, bits, mask);
  as.pdep(to, bits, mask);
}

void Emitter::write_float16(Node& node) {
  if (node.is(Op::FromFloat16)) {
    const Reg32 bits = use(node[0]).cvt32();
    const Xmm to = as_xmm(result(node));
    as.vmovd(to, bits);
    return as.vcvtph2ps(to, to);
  }
  constexpr int kToNearest = 0;
  const Xmm number = as_xmm(register_at(allocator_.scratch_copy(node[0]), Type::Float));
  const Reg32 to = result(node).cvt32();
  as.vcvtps2ph(number, number, kToNearest);
  as.vmovd(to, number);
  as.movsx(to, to.cvt16());
}

void Emitter::write_unary(Node& node) {
  Node* input = node[0];
  if (node.is(Op::Reinterpret)) {
    const Reg from = use(input);
    return copy(result(node), from, node.type);
  }
  if (node.is(Op::Narrow)) {
    const Reg from = use(input).changeBit(8 * static_cast<int>(size_in_bytes(node.memory_type)));
    if (node.memory_type == BasicType::Char) return as.movzx(result(node), from);
    return as.movsx(result(node), from);
  }
  if (node.is(Op::BitCount) || node.is(Op::LeadingZeros) || node.is(Op::TrailingZeros)) {
    const Reg from = use(input);
    const Reg to = like(from, result(node));
    if (node.is(Op::BitCount)) return as.popcnt(to, from);
    if (node.is(Op::LeadingZeros)) return as.lzcnt(to, from);
    return as.tzcnt(to, from);
  }

  if (node.is(Op::MultiplyAdd)) {
    const Xmm a = as_xmm(use(input));
    const Source b = source(node[1]);
    const Xmm sum = as_xmm(result_from(node, node[2]));
    if (node.type == Type::Float) return as.vfmadd231ss(sum, a, b);
    return as.vfmadd231sd(sum, a, b);
  }

  const Reg to = result_from(node, input);
  if (!is_floating(node.type)) {
    if (node.is(Op::Neg)) return as.neg(to);
    return as.bswap(as_general(to));
  }
  const Masks& masks = is_wide(node.type) ? double_masks_ : float_masks_;
  if (node.is(Op::Neg)) return as.xorps(as_xmm(to), literal_at(masks.sign, xword));
  if (node.is(Op::Abs)) return as.andps(as_xmm(to), literal_at(masks.magnitude, xword));
  if (node.is(Op::Round)) return as.roundsd(as_xmm(to), to, node.value);
  as.sqrtsd(as_xmm(to), to);
}

void Emitter::write_conversion(Node& node) {
  const Type from = node[0]->type;
  const Reg value = use(node[0]);
  const Reg to = result(node);
  if (is_floating(node.type)) return convert_to_floating(as, node.type == Type::Float, as_xmm(to), value);
  if (is_floating(from)) return truncate(as, to, as_xmm(value), from == Type::Float, deferrer());
  if (node.type == Type::Long) return as.movsxd(to.cvt64(), value);
  as.mov(to, value.cvt32());
}

void Emitter::write_comparison(Node& node) {
  const Type type = node[0]->type;
  // The processor counts NaN as below. Where it should count as above, the question is asked the other way round.
  const bool reversed = is_floating(type) && node.value > 0;
  const Reg left = use(node[reversed ? 1 : 0]);
  const Source right = source(node[reversed ? 0 : 1]);
  const Reg to = result(node);
  if (is_floating(type)) {
    compare_floating(as, type == Type::Float, as_xmm(left), right);
    order_of_floating(as, to, reversed);
  } else {
    as.cmp(left, right);
    order_of_integers(as, to, to.cvt8());
  }
}

}  // namespace ijen::x64
