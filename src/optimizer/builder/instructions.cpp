// Building constants, locals, the operand stack and arithmetic; and the way to all other instructions.
#include <bit>

#include "object/observer.h"
#include "optimizer/builder/method_builder.h"
#include "verify/slot_effect.h"

namespace ijen::ir {
namespace {

// In the order of the typed families of bytecodes.
constexpr Type kTypes[] = {Type::Int, Type::Long, Type::Float, Type::Double, Type::Ref};

constexpr bool between(Bytecode op, Bytecode first, Bytecode last) { return op >= first && op <= last; }

Node* small_constant(Graph& graph, Bytecode op) {
  if (op == Bytecode::aconst_null) return graph.null();
  if (op <= Bytecode::iconst_5) return graph.int_constant(op - Bytecode::iconst_0);
  if (op <= Bytecode::lconst_1) return graph.constant(Type::Long, op - Bytecode::lconst_0);
  if (op <= Bytecode::fconst_2)
    return graph.constant(Type::Float, std::bit_cast<int32_t>(static_cast<float>(op - Bytecode::fconst_0)));
  return graph.constant(Type::Double, std::bit_cast<int64_t>(static_cast<double>(op - Bytecode::dconst_0)));
}

}  // namespace

void MethodBuilder::parse_constant() {
  const PoolIndex index = instruction().pool_index();
  const Tag tag = file_.tag(index);
  const PoolEntry::Use& use = file_.use(index);
  if (tag == Tag::Class) {
    if (Class* klass = resolved_class()) push(broker_.mirror(*klass));
  } else if (Node* object = use.type == BasicType::Reference ? broker_.constant(holder_, use.number) : nullptr) {
    push(object);
  } else if (use.type == BasicType::Reference || tag == Tag::Dynamic) {
    deoptimize(DeoptReason::Unlinked);
  } else {
    push(graph_.constant(ir::type_of(use.type), static_cast<int64_t>(file_.number_bits(index))));
  }
}

void MethodBuilder::parse_arithmetic(Bytecode op) {
  if (op >= Bytecode::lcmp) {
    const Type type = op == Bytecode::lcmp ? Type::Long : op <= Bytecode::fcmpg ? Type::Float : Type::Double;
    Node* b = pop(type);
    Node* comparison = graph_.make(Op::Compare, Type::Int, {pop(type), b});
    comparison->value = op == Bytecode::fcmpg || op == Bytecode::dcmpg ? 1 : -1;
    const std::optional<Bytecode> following = take_following_branch();
    if (!following) return push(add(comparison));
    return branch(static_cast<Relation>(*following - Bytecode::ifeq), comparison, graph_.int_constant(0));
  }
  if (op >= Bytecode::i2b) {
    return push(narrow(pop(Type::Int), op == Bytecode::i2b   ? BasicType::Byte
                                       : op == Bytecode::i2c ? BasicType::Char
                                                             : BasicType::Short));
  }
  if (op >= Bytecode::i2l) {
    const int from = (op - Bytecode::i2l) / 3;
    const int to = (op - Bytecode::i2l) % 3;
    return push(add(Op::Convert, kTypes[to < from ? to : to + 1], {pop(kTypes[from])}));
  }

  constexpr Op kOfFourTypes[] = {Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Rem, Op::Neg};
  constexpr Op kOfIntegers[] = {Op::Shl, Op::Shr, Op::Ushr, Op::And, Op::Or, Op::Xor};
  const bool of_integers = op >= Bytecode::ishl;
  const Op operation = of_integers ? kOfIntegers[(op - Bytecode::ishl) / 2] : kOfFourTypes[(op - Bytecode::iadd) / 4];
  const Type type = kTypes[(op - Bytecode::iadd) % (of_integers ? 2 : 4)];
  if (operation == Op::Neg) return push(add(operation, type, {pop(type)}));
  Node* b = pop(between(op, Bytecode::ishl, Bytecode::lushr) ? Type::Int : type);
  Node* a = pop(type);
  Node* result = graph_.make(operation, type, {a, b});
  if (needs_divisor_proof(*result))
    result->proofs.defined = guard(Relation::Ne, b, graph_.constant(type, 0), check_reason(DeoptReason::Check));
  if (path_) push(add(result));
}

void MethodBuilder::parse_instruction(Bytecode op) {
  using enum ijen::Op;
  auto local = [&]() -> Node*& { return path_.slots[instruction().local()]; };
  if ((between(op, iload, aload_3) || is_local_store(op) || op == iinc) && instruction().local() >= local_count_) {
    return refuse("its code would not pass verification");
  }
  if (between(op, aconst_null, dconst_1)) return push(small_constant(graph_, op));
  if (between(op, ldc, ldc2_w)) return parse_constant();
  if (between(op, iload, aload_3)) return push(local());
  if (is_local_store(op)) {
    Node* value = MethodBuilder::pop(kTypes[op <= astore ? op - istore : (op - istore_0) / 4]);
    local() = value;
    if (is_wide(value->type) && instruction().local() + 1 < local_count_)
      path_.slots[instruction().local() + 1] = nullptr;
    return;
  }
  if (is_shuffle(op)) {
    const SlotShuffle shuffle = shuffle_of(op);
    Node* taken[SlotShuffle::kMaxPops];
    for (int i = shuffle.pops; i-- > 0;) taken[i] = MethodBuilder::pop(Type::Void);
    for (const char digit : shuffle.result) path_.slots.push_back(taken[digit - '0']);
    return;
  }
  if (between(op, iaload, saload) || between(op, iastore, sastore) || op == arraylength) return parse_array_access(op);
  if (between(op, iadd, dcmpg) && op != iinc) return parse_arithmetic(op);
  if (between(op, ifeq, if_acmpne) || between(op, ifnull, ifnonnull)) return parse_branch(op);
  if (between(op, ireturn, return_)) return parse_return(op);
  if (between(op, getstatic, putfield)) return parse_field_access(op);
  if (between(op, invokevirtual, invokedynamic)) return parse_call(op);
  if (between(op, new_, anewarray) || op == multianewarray) return parse_allocation(op);

  switch (op) {
    case bipush:
    case sipush: return push(graph_.int_constant(instruction().immediate()));
    case iinc: {
      push(local());
      Node* sum =
          add(ir::Op::Add, Type::Int, {MethodBuilder::pop(Type::Int), graph_.int_constant(instruction().increment())});
      local() = sum;
      return;
    }
    case goto_:
    case goto_w: return jump(std::exchange(path_, {}), instruction().branch_target());
    case tableswitch:
    case lookupswitch: return parse_switch();
    case instanceof: return parse_instanceof();
    case nop: return;
    default: break;
  }

  Node* object = MethodBuilder::pop(Type::Ref);
  if (op == checkcast) {
    // Null passes even if the class is missing, so the class may never have been asked for.
    Class* klass = broker_.resolved_class(holder_, instruction().pool_index());
    if (klass != nullptr) return push(check_cast(object, class_constant(*klass)));
    guard(Relation::Eq, object, graph_.null(), DeoptReason::Unlinked);
    return push(graph_.null());
  }
  if (!check_null(object)) return;
  if (op == athrow) return throw_from_here(object, is_observed(Notice::Exceptions));  // The unwinder reports it.
  if (op == monitorenter) return lock(object, instruction().next());
  unlock(object);
}

}  // namespace ijen::ir
