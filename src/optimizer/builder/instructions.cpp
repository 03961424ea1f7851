// Building constants, locals, the operand stack and arithmetic; and the way to all other instructions.
#include "optimizer/builder/method_builder.h"
#include "verify/slot_effect.h"

namespace ijen::ir {
namespace {

// These rely on the order of the opcodes (JVMS chapter 7).
constexpr bool between(Bytecode op, Bytecode first, Bytecode last) { return op >= first && op <= last; }
constexpr bool is_small_constant(Bytecode op) { return between(op, Bytecode::aconst_null, Bytecode::dconst_1); }
constexpr bool loads_local(Bytecode op) { return between(op, Bytecode::iload, Bytecode::aload_3); }
constexpr bool returns(Bytecode op) { return between(op, Bytecode::ireturn, Bytecode::return_); }
constexpr bool accesses_field(Bytecode op) { return between(op, Bytecode::getstatic, Bytecode::putfield); }
constexpr bool invokes(Bytecode op) { return between(op, Bytecode::invokevirtual, Bytecode::invokedynamic); }
constexpr bool branches_on_test(Bytecode op) {
  return between(op, Bytecode::ifeq, Bytecode::if_acmpne) || between(op, Bytecode::ifnull, Bytecode::ifnonnull);
}

Node* small_constant(Graph& graph, Bytecode op) {
  if (op == Bytecode::aconst_null) return graph.null();
  if (op <= Bytecode::iconst_5) return graph.int_constant(op - Bytecode::iconst_0);
  if (op <= Bytecode::lconst_1) return graph.long_constant(op - Bytecode::lconst_0);
  if (op <= Bytecode::fconst_2) return graph.floating_constant(Type::Float, op - Bytecode::fconst_0);
  return graph.floating_constant(Type::Double, op - Bytecode::dconst_0);
}

Type type_stored_by(Bytecode op) {
  if (op == Bytecode::istore || between(op, Bytecode::istore_0, Bytecode::istore_3)) return Type::Int;
  if (op == Bytecode::lstore || between(op, Bytecode::lstore_0, Bytecode::lstore_3)) return Type::Long;
  if (op == Bytecode::fstore || between(op, Bytecode::fstore_0, Bytecode::fstore_3)) return Type::Float;
  if (op == Bytecode::dstore || between(op, Bytecode::dstore_0, Bytecode::dstore_3)) return Type::Double;
  return Type::Ref;
}

}  // namespace

void MethodBuilder::build_constant() {
  const PoolIndex index = instruction().pool_index();
  const Tag tag = file_.tag(index);
  const PoolEntry::Use& use = file_.use(index);
  if (tag == Tag::Class) {
    if (Class* klass = resolved_class()) push(broker_.mirror(*klass));
    return;
  }
  if (use.type == BasicType::Reference) {
    Node* object = broker_.constant(holder_, use.number);
    if (object == nullptr) return deoptimize(DeoptReason::Unlinked);
    return push(object);
  }
  if (tag == Tag::Dynamic) return deoptimize(DeoptReason::Unlinked);
  push(graph_.constant(ir::type_of(use.type), static_cast<int64_t>(file_.number_bits(index))));
}

void MethodBuilder::build_local_access(Bytecode op) {
  const int local = instruction().local();
  if (local >= local_count_) return refuse(kUnverifiable);
  Node* old = path_.slots[local];
  if (loads_local(op)) return push(old);
  if (op == Bytecode::iinc) {
    if (old == nullptr || old->type != Type::Int) return refuse(kUnverifiable);
    path_.slots[local] = add(Op::Add, Type::Int, {old, graph_.int_constant(instruction().increment())});
    return;
  }
  Node* value = pop(type_stored_by(op));
  path_.slots[local] = value;
  if (is_wide(value->type) && local + 1 < local_count_) path_.slots[local + 1] = nullptr;
}

// pop, dup, swap and their kin.
void MethodBuilder::build_shuffle(Bytecode op) {
  const SlotShuffle shuffle = shuffle_of(op);
  Node* taken[SlotShuffle::kMaxPops];
  for (int i = shuffle.pops - 1; i >= 0; --i) taken[i] = pop_slot();
  for (const char digit : shuffle.result) path_.slots.push_back(taken[digit - '0']);
}

void MethodBuilder::build_arithmetic(Op op, Type type) {
  if (op == Op::Neg) return push(add(op, type, {pop(type)}));
  Node* b = pop(is_shift(op) ? Type::Int : type);
  Node* a = pop(type);
  Node* result = graph_.make(op, type, {a, b});
  if (needs_divisor_proof(*result))
    result->proofs.defined =
        check(Relation::Ne, b, graph_.constant(type, 0), DeoptReason::Check, KnownClass::ArithmeticException);
  if (path_) push(add(result));
}

void MethodBuilder::build_instruction(Bytecode op) {
  if (is_small_constant(op)) return push(small_constant(graph_, op));
  if (loads_local(op) || is_local_store(op) || op == Bytecode::iinc) return build_local_access(op);
  if (is_shuffle(op)) return build_shuffle(op);
  if (branches_on_test(op)) return build_branch(op);
  if (returns(op)) return build_return(op);
  if (accesses_field(op)) return build_field_access(op);
  if (invokes(op)) return build_call(op);

  auto convert = [this](Type from, Type to) { push(add(Op::Convert, to, {pop(from)})); };
  switch (op) {
    case Bytecode::nop: return;
    case Bytecode::bipush:
    case Bytecode::sipush: return push(graph_.int_constant(instruction().immediate()));
    case Bytecode::ldc:
    case Bytecode::ldc_w:
    case Bytecode::ldc2_w: return build_constant();

    case Bytecode::iaload: return build_array_load(BasicType::Int);
    case Bytecode::laload: return build_array_load(BasicType::Long);
    case Bytecode::faload: return build_array_load(BasicType::Float);
    case Bytecode::daload: return build_array_load(BasicType::Double);
    case Bytecode::aaload: return build_array_load(BasicType::Reference);
    case Bytecode::baload: return build_array_load(BasicType::Byte);
    case Bytecode::caload: return build_array_load(BasicType::Char);
    case Bytecode::saload: return build_array_load(BasicType::Short);

    case Bytecode::iastore: return build_array_store(BasicType::Int);
    case Bytecode::lastore: return build_array_store(BasicType::Long);
    case Bytecode::fastore: return build_array_store(BasicType::Float);
    case Bytecode::dastore: return build_array_store(BasicType::Double);
    case Bytecode::aastore: return build_array_store(BasicType::Reference);
    case Bytecode::bastore: return build_array_store(BasicType::Byte);
    case Bytecode::castore: return build_array_store(BasicType::Char);
    case Bytecode::sastore: return build_array_store(BasicType::Short);

    case Bytecode::iadd: return build_arithmetic(Op::Add, Type::Int);
    case Bytecode::ladd: return build_arithmetic(Op::Add, Type::Long);
    case Bytecode::fadd: return build_arithmetic(Op::Add, Type::Float);
    case Bytecode::dadd: return build_arithmetic(Op::Add, Type::Double);
    case Bytecode::isub: return build_arithmetic(Op::Sub, Type::Int);
    case Bytecode::lsub: return build_arithmetic(Op::Sub, Type::Long);
    case Bytecode::fsub: return build_arithmetic(Op::Sub, Type::Float);
    case Bytecode::dsub: return build_arithmetic(Op::Sub, Type::Double);
    case Bytecode::imul: return build_arithmetic(Op::Mul, Type::Int);
    case Bytecode::lmul: return build_arithmetic(Op::Mul, Type::Long);
    case Bytecode::fmul: return build_arithmetic(Op::Mul, Type::Float);
    case Bytecode::dmul: return build_arithmetic(Op::Mul, Type::Double);
    case Bytecode::idiv: return build_arithmetic(Op::Div, Type::Int);
    case Bytecode::ldiv: return build_arithmetic(Op::Div, Type::Long);
    case Bytecode::fdiv: return build_arithmetic(Op::Div, Type::Float);
    case Bytecode::ddiv: return build_arithmetic(Op::Div, Type::Double);
    case Bytecode::irem: return build_arithmetic(Op::Rem, Type::Int);
    case Bytecode::lrem: return build_arithmetic(Op::Rem, Type::Long);
    case Bytecode::frem: return build_arithmetic(Op::Rem, Type::Float);
    case Bytecode::drem: return build_arithmetic(Op::Rem, Type::Double);
    case Bytecode::ineg: return build_arithmetic(Op::Neg, Type::Int);
    case Bytecode::lneg: return build_arithmetic(Op::Neg, Type::Long);
    case Bytecode::fneg: return build_arithmetic(Op::Neg, Type::Float);
    case Bytecode::dneg: return build_arithmetic(Op::Neg, Type::Double);
    case Bytecode::ishl: return build_arithmetic(Op::Shl, Type::Int);
    case Bytecode::lshl: return build_arithmetic(Op::Shl, Type::Long);
    case Bytecode::ishr: return build_arithmetic(Op::Shr, Type::Int);
    case Bytecode::lshr: return build_arithmetic(Op::Shr, Type::Long);
    case Bytecode::iushr: return build_arithmetic(Op::Ushr, Type::Int);
    case Bytecode::lushr: return build_arithmetic(Op::Ushr, Type::Long);
    case Bytecode::iand: return build_arithmetic(Op::And, Type::Int);
    case Bytecode::land: return build_arithmetic(Op::And, Type::Long);
    case Bytecode::ior: return build_arithmetic(Op::Or, Type::Int);
    case Bytecode::lor: return build_arithmetic(Op::Or, Type::Long);
    case Bytecode::ixor: return build_arithmetic(Op::Xor, Type::Int);
    case Bytecode::lxor: return build_arithmetic(Op::Xor, Type::Long);

    case Bytecode::i2l: return convert(Type::Int, Type::Long);
    case Bytecode::i2f: return convert(Type::Int, Type::Float);
    case Bytecode::i2d: return convert(Type::Int, Type::Double);
    case Bytecode::l2i: return convert(Type::Long, Type::Int);
    case Bytecode::l2f: return convert(Type::Long, Type::Float);
    case Bytecode::l2d: return convert(Type::Long, Type::Double);
    case Bytecode::f2i: return convert(Type::Float, Type::Int);
    case Bytecode::f2l: return convert(Type::Float, Type::Long);
    case Bytecode::f2d: return convert(Type::Float, Type::Double);
    case Bytecode::d2i: return convert(Type::Double, Type::Int);
    case Bytecode::d2l: return convert(Type::Double, Type::Long);
    case Bytecode::d2f: return convert(Type::Double, Type::Float);
    case Bytecode::i2b: return push(narrow(pop(Type::Int), BasicType::Byte));
    case Bytecode::i2c: return push(narrow(pop(Type::Int), BasicType::Char));
    case Bytecode::i2s: return push(narrow(pop(Type::Int), BasicType::Short));

    case Bytecode::lcmp: return build_comparison(Type::Long, -1);
    case Bytecode::fcmpl: return build_comparison(Type::Float, -1);
    case Bytecode::fcmpg: return build_comparison(Type::Float, 1);
    case Bytecode::dcmpl: return build_comparison(Type::Double, -1);
    case Bytecode::dcmpg: return build_comparison(Type::Double, 1);
    case Bytecode::goto_:
    case Bytecode::goto_w: return jump(take_path(), instruction().branch_target());
    case Bytecode::tableswitch:
    case Bytecode::lookupswitch: return build_switch();

    case Bytecode::new_:
    case Bytecode::newarray:
    case Bytecode::anewarray:
    case Bytecode::multianewarray: return build_allocation(op);
    case Bytecode::checkcast: return build_checkcast();
    case Bytecode:: instanceof: return build_instanceof();
    case Bytecode::athrow: return build_throw(pop(Type::Ref));
    case Bytecode::arraylength: {
      Node* array = pop(Type::Ref);
      if (check_null(array)) push(load_length(array));
      return;
    }
    case Bytecode::monitorenter: {
      Node* object = pop(Type::Ref);
      if (check_null(object)) lock(object, instruction().next());
      return;
    }
    case Bytecode::monitorexit: {
      Node* object = pop(Type::Ref);
      if (check_null(object)) unlock(object);
      return;
    }
    default: return refuse(kUnverifiable);  // BytecodeFlow has refused subroutines already.
  }
}

}  // namespace ijen::ir
