// The code of tests, branches, switches, calls and returns.
#include <algorithm>

#include "base/fatal.h"
#include "base/flags.h"
#include "object/known.h"
#include "x64/assembler/sequences.h"
#include "x64/backend/emitter.h"

namespace ijen::x64 {
namespace {

using ir::Relation;
using ir::Test;

// The processor's answer for NaN is "equal" with parity, which takes two jumps to tell from a true one.
bool needs_parity(Test test, ir::Type type) {
  return is_floating(type) && is_equality(test.relation) && (test.relation == Relation::Eq) != test.if_unordered;
}

bool is_bare_edge(const ir::Block& block) { return block.nodes.size() == 1 && block.last().is(ir::Op::Goto); }

// Of two integers.
Condition condition_for(Relation relation) {
  switch (relation) {
    case Relation::Eq: return Condition::Equal;
    case Relation::Ne: return Condition::NotEqual;
    case Relation::Lt: return Condition::Less;
    case Relation::Ge: return Condition::GreaterOrEqual;
    case Relation::Gt: return Condition::Greater;
    case Relation::Le: return Condition::LessOrEqual;
    case Relation::Below: return Condition::Below;
    case Relation::NotBelow: return Condition::AboveOrEqual;
    case Relation::Above: return Condition::Above;
    case Relation::NotAbove: return Condition::BelowOrEqual;
    default: fatal("a test of subtypes is no comparison");
  }
}

}  // namespace

const ir::Block* Emitter::next_block() const {
  for (size_t i = layout_index_ + 1; i < layout_.order.size(); ++i) {
    if (!is_skipped_[layout_.order[i]->id]) return layout_.order[i];
  }
  return nullptr;
}

void Emitter::jump(const Block& to) {
  falls_through_ = &to == next_block();
  if (!falls_through_) as.jump(label_of(to));
}

// Sets the flags, and gives the condition under which the test holds.
Condition Emitter::compare(Test test, Node* a, Node* b) {
  if (is_floating(a->type)) {
    // "Above" is false for NaN. So an order is asked with its larger side first, and one that should hold for NaN is
    // the denial of its opposite.
    const bool is_order = !is_equality(test.relation);
    const bool is_denied = is_order && test.if_unordered;
    if (is_denied) test = !test;
    if (test.relation == Relation::Lt || test.relation == Relation::Le) {
      test = test.swapped();
      std::swap(a, b);
    }
    const Xmm left = as_xmm(use(a));
    const Source right = source(b);
    compare_floating(as, a->type == Type::Float, left, right);
    if (!is_order) return test.relation == Relation::Eq ? Condition::Equal : Condition::NotEqual;
    const Condition condition = test.relation == Relation::Gt ? Condition::Above : Condition::AboveOrEqual;
    return is_denied ? opposite(condition) : condition;
  }

  if (!immediate(b) && !b->is_class && !allocator_.is_in_register(a) && allocator_.is_in_register(b)) {
    test = test.swapped();
    std::swap(a, b);
  }
  if (b->is_constant(0) && allocator_.is_in_register(a)) {
    as.test(use(a), use(a));
  } else if (b->is_class) {
    compare_address(source(a), class_of_constant(b));
  } else if (immediate(b)) {
    as.cmp(source(a), *immediate(b));
  } else {
    const Reg left = use(a);
    as.cmp(left, source(b));
  }
  return condition_for(test.relation);
}

void Emitter::jump_unless_subtype(const Reg32& sub, const Node* super, const Reg32& super_register, Label no) {
  const Class* known = super->is(Op::Constant) ? &class_of_constant(super) : nullptr;
  if (known != nullptr && known->is_interface()) {
    const Address list = dword[sub.cvt64() + offsetof(Class, secondary_list)];
    as.mov(eax, dword[sub.cvt64() + offsetof(Class, secondary_count)]);
    as.shl(eax, std::countr_zero(sizeof(Secondary)));
    as.add(eax, list);
    const Label next = as.here();
    as.cmp(eax, list);
    as.jump_if(Condition::Equal, no);
    as.sub(eax, sizeof(Secondary));
    compare_address(dword[rax + offsetof(Secondary, type)], *known);
    return as.jump_if(Condition::NotEqual, next);
  }

  const Label yes = as.new_label();
  // As in check_subtype(), an offset of 0 reads something that is no class.
  as.mov(eax, dword[super_register.cvt64() + offsetof(Class, check_offset)]);
  as.cmp(super_register, dword[sub.cvt64() + rax]);
  as.jump_if(Condition::NotEqual, defer([this, sub, super_register, yes, no] {
               as.test(eax, eax);
               as.jump_if(Condition::NotEqual, no);
               for (const Reg64& changed : {rbx, rcx, rdx}) as.push(changed);
               as.mov(eax, sub);
               as.mov(ebx, super_register);
               as.call_stub(Stub::IsSecondarySubtype);
               for (const Reg64& changed : {rdx, rcx, rbx}) as.pop(changed);
               as.jump_if(Condition::NotEqual, no);
               as.jump(yes);
             }));
  as.bind(yes);
}

std::function<void(Test, Label)> Emitter::prepare_test(Node& node) {
  const Relation relation = node.test.relation;
  auto jump_on = [this, relation](Condition holds) {
    return [this, relation, holds](Test test, Label target) {
      as.jump_if(test.relation == relation ? holds : opposite(holds), target);
    };
  };
  if (node.value != 0) {  // A test of the bits in that mask.
    as.test(source(node[0]), static_cast<uint32_t>(node.value));
    return jump_on(relation == Relation::Eq ? Condition::Equal : Condition::NotEqual);
  }
  if (needs_parity(node.test, node[0]->type)) {
    compare(node.test, node[0], node[1]);
    return [this](Test test, Label target) {
      if (test.relation == Relation::Ne) {
        as.jump_if(Condition::Parity, target);
        return as.jump_if(Condition::NotEqual, target);
      }
      const Skip unordered = as.skip_if(Condition::Parity);
      as.jump_if(Condition::Equal, target);
      as.land(unordered);
    };
  }
  if (!is_subtyping(relation)) return jump_on(compare(node.test, node[0], node[1]));

  const Reg32 sub = use(node[0]).cvt32();
  const Class* known = node[1]->is(Op::Constant) ? &class_of_constant(node[1]) : nullptr;
  if (known != nullptr && known->check_offset != 0) {
    compare_address(dword[sub.cvt64() + known->check_offset], *known);
    return jump_on(relation == Relation::Subtype ? Condition::Equal : Condition::NotEqual);
  }
  const Reg32 super = known != nullptr && known->is_interface() ? eax : use(node[1]).cvt32();
  return [this, sub, super, &node](Test test, Label target) {
    if (test.relation == Relation::NotSubtype) return jump_unless_subtype(sub, node[1], super, target);
    const Label no = as.new_label();
    jump_unless_subtype(sub, node[1], super, no);
    as.jump(target);
    as.bind(no);
  };
}

void Emitter::write_guard(Node& node) {
  const auto jump_if = prepare_test(node);
  const Label exit = exit_for(node);
  jump_if(!node.test, exit);
  if (flags.DeoptimizeEvery != 0 && !node.resumes_past_test) stress_exit(exit);
}

void Emitter::write_select(Node& node) {
  const bool is_one_condition = !is_subtyping(node.test.relation) && !needs_parity(node.test, node[0]->type);
  const bool is_truth =
      (node[2]->is_constant(1) && node[3]->is_constant(0)) || (node[2]->is_constant(0) && node[3]->is_constant(1));
  if (is_one_condition && is_truth) {
    const Condition holds = compare(node.test, node[0], node[1]);
    as.set_if(node[2]->is_constant(1) ? holds : opposite(holds), al);
    return as.movzx(result(node).cvt32(), al);
  }

  // The result starts as the side that dies here, unless the test still needs that.
  const bool starts_true = allocator_.dies_here(node[2]) && !allocator_.dies_here(node[3]);
  Node* first = node[starts_true ? 2 : 3];
  const Source second = source(node[starts_true ? 3 : 2]);
  const Test takes_second = starts_true ? !node.test : node.test;
  const Reg to = result_from(node, first);
  if (is_one_condition) return as.move_if(compare(takes_second, node[0], node[1]), to, second);
  const Label done = as.new_label();
  prepare_test(node)(!takes_second, done);
  as.mov(to, second);
  as.bind(done);
}

void Emitter::write_branch(Node& node) {
  const auto jump_if = prepare_test(node);
  const Block* targets[] = {node.block->successors[0], node.block->successors[1]};
  // An edge that needs no moves is skipped. The one that is laid out next goes first, since it may choose the
  // registers of its successor.
  const bool second_is_next = targets[1] == next_block();
  for (const int side : {second_is_next ? 1 : 0, second_is_next ? 0 : 1}) {
    const Block& successor = *targets[side];
    allocator_.pass_to(successor);
    if (!is_bare_edge(successor) || !allocator_.can_skip(successor, &successor == next_block())) continue;
    is_skipped_[successor.id] = true;
    targets[side] = successor.successors[0];
    as.redirect(label_of(successor), label_of(*targets[side]));
  }
  // The conditional jump goes to the target that is not next, or else to the likelier one.
  const bool falls_to_first =
      targets[0] == next_block() ||
      (targets[1] != next_block() && node.block->successors[0]->frequency < node.block->successors[1]->frequency);
  jump_if(falls_to_first ? !node.test : node.test, label_of(*targets[falls_to_first ? 1 : 0]));
  jump(*targets[falls_to_first ? 0 : 1]);
}

void Emitter::search_cases(const Reg32& key, std::span<const ir::SwitchCase> cases, const Block& from) {
  constexpr size_t kMostInARow = 3, kFewestForTable = 5, kMostGapsForEach = 8;
  const Label otherwise = label_of(*from.successors[0]);
  const int64_t span = cases.empty() ? 0 : int64_t{cases.back().key} - cases[0].key + 1;
  if (cases.size() >= kFewestForTable && span <= static_cast<int64_t>(kMostGapsForEach * cases.size())) {
    const Label table = defer([this, cases, otherwise, &from] {
      int64_t next_key = cases[0].key;
      for (const ir::SwitchCase& one : cases) {
        for (; next_key < one.key; ++next_key) as.emit_distance_to(otherwise);
        as.emit_distance_to(label_of(*from.successors[one.successor]));
        ++next_key;
      }
    });
    if (cases[0].key != 0) as.sub(key, cases[0].key);
    as.cmp(key, span);
    as.jump_if(Condition::AboveOrEqual, otherwise);
    return jump_through_table(as, key.cvt64(), table);
  }
  auto try_case = [&](const ir::SwitchCase& one) {
    as.cmp(key, one.key);
    as.jump_if(Condition::Equal, label_of(*from.successors[one.successor]));
  };
  if (cases.size() <= kMostInARow) {
    std::for_each(cases.begin(), cases.end(), try_case);
    return as.jump(otherwise);
  }
  const size_t middle = cases.size() / 2;
  const Label upper = as.new_label();
  try_case(cases[middle]);
  as.jump_if(Condition::Greater, upper);
  search_cases(key, cases.first(middle), from);
  as.bind(upper);
  search_cases(key, cases.subspan(middle + 1), from);
}

void Emitter::write_switch(Node& node) {
  const Block& from = *node.block;
  const Reg32 key = register_at(allocator_.scratch_copy(node[0]), Type::Int).cvt32();
  for (const Block* successor : from.successors) allocator_.pass_to(*successor);
  // A case that is taken more often than not is worth a test of its own.
  for (const ir::SwitchCase& one : node.cases) {
    const Block& target = *from.successors[one.successor];
    if (target.frequency < from.frequency / 2) continue;
    if (std::count_if(node.cases.begin(), node.cases.end(),
                      [&](const ir::SwitchCase& other) { return other.successor == one.successor; }) == 1) {
      as.cmp(key, one.key);
      as.jump_if(Condition::Equal, label_of(target));
    }
    break;
  }
  search_cases(key, node.cases, from);
}

void Emitter::write_poll(Node& node) {
  const bool checks_stack = node.is(Op::EntryCheck) && info_.osr_bci == OptimizedInfo::kWholeMethod;
  const Label done = as.new_label();
  const Label slow = slow_path(node, checks_stack ? SiteAction::EntryCheck : SiteAction::Poll, done);
  as.cmp(rsp, qword[thread_field(offsetof(Thread, poll_limit))]);
  as.jump_if(Condition::BelowOrEqual, slow);
  if (flags.DeoptimizeEvery != 0) stress_exit(slow);
  as.bind(done);
}

// Into rbx. Only the arguments are in registers.
void Emitter::find_callee(const Node& call) {
  const Method& method = *call.method;
  if (call.dispatch == ir::Dispatch::Direct) return move_address(ebx, method);

  const Label found = as.new_label();
  // A call reads only the entry from a Method, so the thread's own pointer to the stub can stand in for one.
  const Label not_in_tables = defer([this, &method, found] {
    static_assert(offsetof(Method, entry) == 0);
    move_address(eax, method);
    as.lea(rbx, as.stub_address(Stub::SelectAndCall));
    as.jump(found);
  });
  const int offset = method.dispatch_index * static_cast<int>(sizeof(Meta<Method>));
  as.mov(eax, dword[in_object(kArguments[0], Object::kClassOffset)]);
  if (call.dispatch == ir::Dispatch::Virtual) {
    as.mov(ebx, dword[rax + sizeof(Class) + offset]);
  } else {
    as.mov(ebx, dword[rax + offsetof(Class, secondary_count)]);
    as.mov(eax, dword[rax + offsetof(Class, secondary_list)]);
    const Label next = as.here();
    as.sub(ebx, 1);
    as.jump_if(Condition::Below, not_in_tables);
    compare_address(dword[rax + rbx * sizeof(Secondary) + offsetof(Secondary, type)], *method.holder);
    as.jump_if(Condition::NotEqual, next);
    as.mov(ebx, dword[rax + rbx * sizeof(Secondary) + offsetof(Secondary, itable)]);
    as.test(ebx, ebx);
    as.jump_if(Condition::Equal, not_in_tables);
    as.mov(ebx, dword[rbx + offset]);
  }
  as.test(ebx, ebx);
  as.jump_if(Condition::Equal, not_in_tables);
  as.bind(found);
}

void Emitter::write_call(Node& node) {
  std::vector<ir::Move> arguments;
  for (int slot = 0; slot < std::ssize(node.inputs); ++slot) {
    Node* argument = node[slot];
    if (argument->type == Type::Void) continue;
    if (slot < Thread::kRegisterArguments) {
      arguments.push_back({kArguments[slot].getIdx(), ir::kNowhere, argument});
      continue;
    }
    load_scratch(argument);
    as.mov(qword[extra_argument(slot)], rax);
  }
  allocator_.prepare_call(std::move(arguments));
  fresh_objects_.clear();
  if (node.method->primitive == HandlePrimitive::LinkToNative &&
      loaded_class(KnownClass::NativeEntryPoint) != nullptr) {
    // Straight to the stub. Its address is read from the entry point, since it is another in each run.
    constexpr int kCallSize = 7;
    load_last_argument(as, node.method->info->argument_slots);
    as.make_room_for_jump(kCallSize);
    as.call(downcall_stub_of(rax));
  } else {
    find_callee(node);
    as.make_room_for_jump(2);
    as.call(qword[rbx + offsetof(Method, entry)]);
  }
  const size_t site = sites_.add(node, SiteAction::Call);
  info_.sites[site].pc_offset = as.position();
  if (node.block->last().is(Op::Catch) && node.block->nodes.end()[-2] == &node)
    landings_.emplace_back(site, node.block->successors[1]);

  if (flags.DeoptimizeEvery != 0) {
    stress_exit(defer([this, returned = as.here()] {
      as.load_address(rcx, returned);
      as.push(rcx);
      as.jump(stub_);
    }));
  }
  if (node.type != Type::Void && !allocator_.dies_here(&node)) copy(result(node), rax, node.type);
}

void Emitter::write_return(Node& node) {
  if (!node.inputs.empty()) load_scratch(node[0]);
  if (has_frame_) as.leave();
  as.make_room_for_jump(1);
  as.ret();
}

}  // namespace ijen::x64
