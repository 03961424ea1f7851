// The instructions that allocate objects and take their monitors. Each has a quick path, and asks the VM for the rest.
#include <vector>

#include "heap/collector/tlabs.h"
#include "x64/assembler/sequences.h"
#include "x64/backend/emitter.h"
#include "x64/backend/selections.h"

namespace ijen::x64 {
namespace {

constexpr int32_t kLongestInTlab = 1 << 20;

struct Allocation {
  const Node* node;
  std::span<Node* const> lengths;
  std::optional<Virtual> length;  // If there is one, and it is not a constant.
  Virtual end;
  Virtual to;
  const mir::Site* site;
};

Allocation add_allocation_operands(Selector& s, const Node& node, std::span<Node* const> lengths) {
  const bool has_variable_length = lengths.size() == 1 && !lengths[0]->is_constant();
  return {.node = &node,
          .lengths = lengths,
          .length = has_variable_length ? std::optional(s.use(lengths[0])) : std::nullopt,
          .end = s.temporary(Kind::Int64),
          .to = s.define_apart(&node),
          .site = s.add_site(mir::Site::Form::Pause, &node, lengths)};
}

// The VM makes an object of the class that the site's node has, and puts it in `to`.
Label make_in_vm(Emitter& out, const mir::Site& site, SiteAction action, Virtual to, std::span<Node* const> details,
                 Label resume) {
  std::vector<ValueLocation> operands{
      mir::location_of_register(to.place(), false),
      {ValueLocation::Kind::Small, false, out.sites().number_of(*site.node->known.klass)}};
  for (const Node* detail : details) operands.push_back(out.sites().location_of(site, detail));
  return out.slow_path(site, action, resume, operands);
}

// The TLAB is full of zeros, so only the header is written.
void write_allocation(Assembler& as, Emitter& out, const Allocation& allocation) {
  const Node& node = *allocation.node;
  const Class& klass = *node.known.klass;
  const Label done = as.new_label();
  const Label slow = make_in_vm(out, *allocation.site, SiteAction::Allocate, allocation.to, allocation.lengths, done);
  const bool has_constant_size = allocation.lengths.empty() || node.makes_array_of_at_most(kLongestInTlab);
  if (!has_constant_size && !allocation.length) {
    as.jump(slow);
    return as.bind(done);
  }

  const Reg64 to = allocation.to.r64();
  const Reg64 end = allocation.end.r64();
  const Address tlab_top = qword[thread_field(offsetof(Thread, mutator.tlab.top))];
  as.mov(to, tlab_top);
  if (allocation.length) {
    const Reg64 length = allocation.length->r64();
    as.cmp(length.cvt32(), kLongestInTlab);
    as.jump_if(Condition::Above, slow);
    as.lea(end, ptr[to + length * static_cast<int>(size_in_bytes(klass.element_type)) +
                    (Array::data_offset(klass.element_type) + object_alignment() - 1)]);
    as.and_(end, -static_cast<int>(object_alignment()));
  } else {
    as.lea(end, ptr[to + *constant_size_of(node)]);
  }
  as.cmp(end, qword[thread_field(offsetof(Thread, mutator.tlab.end))]);
  as.jump_if(Condition::Above, slow);
  as.mov(tlab_top, end);
  // The next TLAB mostly follows this one, and zeroing it then need not wait for memory.
  as.prefetcht2(ptr[end + heap::kLargestTlab]);

  move_address(as, dword[to + Object::kClassOffset], klass);
  if (allocation.length) {
    as.mov(dword[to + Array::kLengthOffset], allocation.length->r32());
  } else if (klass.is_array()) {
    as.mov(dword[to + Array::kLengthOffset], node[0]->value);
  }
  as.shr(to, ref_shift());
  as.bind(done);
}

Address newest_lock() { return qword[thread_field(offsetof(Thread, java.locks.top))]; }

void select_newest_lock_guard(Selector& s, const Node& unlock) {
  const Virtual object = s.use(unlock[0]);
  const Virtual entry = s.temporary(Kind::Int64);
  const mir::Site* site = s.add_site(mir::Site::Form::Exit, &unlock);
  s.emit([=](Assembler& as, Emitter& out) {
    as.mov(entry.r64(), newest_lock());
    as.cmp(object.r32(), dword[entry.r64() + offsetof(LockEntry, object)]);
    as.jump_if(Condition::NotEqual, out.exit_for(*site));
  });
}

}  // namespace

void select_allocation(Selector& s, const Node& node) {
  const Allocation allocation = add_allocation_operands(s, node, node.inputs);
  s.emit([=](Assembler& as, Emitter& out) { write_allocation(as, out, allocation); });
}

// A small number has its box in the class's cache, and any other gets a new one.
void select_box(Selector& s, const Node& node) {
  const Virtual number = s.use(node[0]);
  const Literal cache = s.literal(node[1]);
  const Allocation allocation = add_allocation_operands(s, node, {});
  if (barrier::uses_load_barrier) s.lose_vectors();
  s.emit([=, &node](Assembler& as, Emitter& out) {
    const Reg64 to = allocation.to.r64();
    const Reg index = like(number.reg(), allocation.end.reg());
    const Label done = as.new_label();
    as.lea(index, ptr[number.r64() - node.value]);
    as.cmp(index, node[2]->value);
    const Skip uncached = as.skip_if(Condition::AboveOrEqual);
    as.mov(to.cvt32(), cache.get());
    as.shl(to, ref_shift());
    as.mov(to.cvt32(), dword[to + index.cvt64() * sizeof(StoredRef) + Array::data_offset(BasicType::Reference)]);
    after_reference_read(as, to, out.deferrer());
    as.jump(done);
    as.land(uncached);
    write_allocation(as, out, allocation);
    store_value(as, node.memory_type, as.start_of(to, index) + Object::kFirstFieldOffset, number.reg());
    as.bind(done);
  });
}

void select_new_error(Selector& s, const Node& node) {
  const Virtual to = s.define_apart(&node);
  const mir::Site* site = s.add_site(mir::Site::Form::Pause, &node, node.inputs);
  s.emit([=](Assembler& as, Emitter& out) {
    const Label done = as.new_label();
    as.jump(make_in_vm(out, *site, SiteAction::MakeError, to, site->node->inputs, done));
    as.bind(done);
  });
}

void select_lock(Selector& s, const Node& node) {
  const Virtual object = s.use(node[0]);
  const Virtual entry = s.temporary(Kind::Int64);
  const Virtual tag = s.temporary(Kind::Int32);
  const mir::Site* site = s.add_site(mir::Site::Form::Pause, &node);
  s.emit([=](Assembler& as, Emitter& out) {
    const ValueLocation operand = mir::location_of_register(object.place(), true);
    const Label done = as.new_label();
    try_lock(as, object.reg(), entry.r64(), tag.reg(), out.slow_path(*site, SiteAction::Lock, done, {&operand, 1}),
             out.deferrer());
    as.bind(done);
  });
}

void select_unlock(Selector& s, const Node& node) {
  if (node.state != nullptr) select_newest_lock_guard(s, node);
  const Virtual entry = s.temporary(Kind::Int64);
  const Virtual object = s.temporary(Kind::Int32);
  const mir::Site* site = s.add_site(mir::Site::Form::Pause, nullptr);
  s.emit([=](Assembler& as, Emitter& out) {
    const ValueLocation operand = mir::location_of_register(object.place(), true);
    const Label done = as.new_label();
    const Label wake_sleeper = out.slow_path(*site, SiteAction::WakeSleeper, done, {&operand, 1});
    as.mov(entry.r64(), newest_lock());
    as.mov(object.r32(), dword[entry.r64() + offsetof(LockEntry, object)]);
    as.test(byte[entry.r64() + offsetof(LockEntry, frame)], LockEntry::kRecursive);
    unlock_newest(as, entry.r64(), object.r32(), entry.r32(), Condition::NotEqual, wake_sleeper);
    as.bind(done);
  });
}

}  // namespace ijen::x64
