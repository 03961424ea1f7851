// The code of loads, stores, allocation and monitors.
#include <algorithm>

#include "optimizer/passes/target.h"
#include "x64/assembler/sequences.h"
#include "x64/backend/emitter.h"

namespace ijen::x64 {
namespace {

using ir::Addressing;

constexpr int32_t kLongestInTlab = 1 << 20;

}  // namespace

// May be based on rax.
RegExp Emitter::address_of(Node& access) {
  const auto offset = static_cast<int>(access.value);
  switch (access.addressing) {
    case Addressing::Thread: return thread_field(offset);
    case Addressing::Field: return in_object(use(access[0]), offset);
    case Addressing::Metadata: return use(access[0]).cvt64() + offset;
    case Addressing::Raw:
      if (access[0]->is(Op::Constant)) return use(access[1]).cvt64() + offset;
      if (const std::optional<int32_t> constant = immediate(access[1]))
        return in_object(use(access[0]), *constant) + offset;
      return use(access[1]).cvt64() + in_object(use(access[0]), offset);
    default: break;
  }

  const auto size = static_cast<int>(size_in_bytes(access.memory_type));
  const Reg64 array = use(access[0]).cvt64();
  const std::optional<int32_t> constant = immediate(access[1]);
  if (constant && *constant >= 0 && *constant < kLongestInTlab) {
    return access.addressing == Addressing::Pointer ? array + (offset + *constant * size)
                                                    : in_object(array, offset + *constant * size);
  }
  const Reg64 index = use(access[1]).cvt64();
  if (access.addressing == Addressing::Pointer) return array + index * size + offset;
  if (size == 1) return index + in_object(array, offset);
  as.lea(rax, ptr[in_object(array, 0)]);
  return rax + index * size + offset;
}

bool Emitter::is_fresh(const Node* object) const {
  return std::find(fresh_objects_.begin(), fresh_objects_.end(), object) != fresh_objects_.end();
}

void Emitter::enqueue_overwritten(const Node& access, const RegExp& place) {
  if (access.memory_type == BasicType::Reference && !is_fresh(access[0])) before_reference_write(as, place, deferrer());
}

void Emitter::mark_card(const Node& access, const RegExp& place) {
  if (access.memory_type != BasicType::Reference || access.inputs.back()->is_constant(0)) return;
  if (!is_fresh(access[0])) after_reference_write(as, place);
}

void Emitter::write_load(Node& node) {
  const RegExp place = address_of(node);
  const Reg to = result(node);
  may_fault(node);
  load_value(as, node.memory_type, to, place);
  if (node.may_be_weak) after_weak_read(as, to, deferrer());
}

void Emitter::write_store(Node& node) {
  Node* value = node.inputs.back();
  const int bits = 8 * static_cast<int>(size_in_bytes(node.memory_type));
  const bool is_immediate = value->is(Op::Constant) && value->value == static_cast<int32_t>(value->value);
  const Reg from = is_immediate ? Reg() : use(value);
  const RegExp place = address_of(node);
  enqueue_overwritten(node, place);
  may_fault(node);
  if (is_immediate) {
    int64_t narrowed = value->value;
    if (bits == 8) narrowed = static_cast<int8_t>(narrowed);  // NOLINT(bugprone-signed-char-misuse)
    if (bits == 16) narrowed = static_cast<int16_t>(narrowed);
    return as.mov(Xbyak::AddressFrame(bits)[place], narrowed);
  }
  store_value(as, node.memory_type == BasicType::Reference ? BasicType::Int : node.memory_type, place, from);
  mark_card(node, place);
}

// The processor reorders only a store and a later load, so every weaker order comes for free. An atomic update is a
// full fence by itself.
void Emitter::write_fence_after(const Node& node) {
  if (node.order == MemoryOrder::SequentiallyConsistent) full_fence(as);
}

void Emitter::write_atomic(Node& node) {
  const RegExp place = address_of(node);
  const Reg accumulator = register_at(rax.getIdx(), node.type);
  const Reg value = use(node.inputs.back());
  const Source first = node.is(Op::CompareExchange) ? source(node[2]) : Source(value);
  const Reg to = result_apart(node);
  as.mov(accumulator, first);
  enqueue_overwritten(node, place);
  may_fault(node);
  if (node.is(Op::Exchange)) {
    as.xchg(ptr[place], accumulator);
  } else if (node.is(Op::FetchAdd)) {
    as.lock();
    as.xadd(ptr[place], accumulator);
  } else {
    as.lock();
    as.cmpxchg(ptr[place], value);
  }
  as.mov(to, accumulator);
  mark_card(node, place);
}

void Emitter::write_copy(Node& node) {
  for (const Reg64& changed : {rcx, rdx}) allocator_.reserve(changed.getIdx());
  const auto size = static_cast<int>(size_in_bytes(node.memory_type));
  auto find_element = [&](const Reg64& to, Node* array, Node* index) {
    as.mov(to.cvt32(), source(array));
    const Reg64 place = immediate(index) == 0 ? Reg64() : use(index).cvt64();
    as.lea(to, ptr[in_object(to, Array::data_offset(node.memory_type))]);
    if (immediate(index) != 0) as.lea(to, ptr[to + place * size]);
  };
  if (const std::optional<int32_t> length = immediate(node[4])) {
    as.mov(edx, *length);
  } else {
    as.mov(edx, source(node[4]));
  }
  if (size != 1) as.shl(rdx, size_shift(node.memory_type));
  find_element(rcx, node[0], node[1]);
  find_element(rax, node[2], node[3]);
  as.call_stub(node.memory_type == BasicType::Reference ? Stub::CopyReferences : Stub::CopyPrimitives);
}

// A small number has its box in the class's cache, and any other gets a new one.
void Emitter::write_box(Node& node) {
  const Reg number = use(node[0]);
  const Place place = allocator_.result_apart(node);
  const Reg64 to(place);
  const Label uncached = as.new_label();
  const Label done = as.new_label();
  const Reg index = register_at(rax.getIdx(), node[0]->type);
  as.lea(index, ptr[number.cvt64() - node.value]);
  as.cmp(index, node[2]->value);
  as.jump_if(Condition::AboveOrEqual, uncached);
  as.mov(to.cvt32(), literal(node[1]));
  as.shl(to, kRefShift);
  as.mov(to.cvt32(), dword[to + rax * sizeof(StoredRef) + Array::data_offset(BasicType::Reference)]);
  as.jump(done);
  as.bind(uncached);
  allocate(node, place, {});
  store_value(as, node.memory_type, in_object(to, Object::kFirstFieldOffset), number);
  as.bind(done);
}

// A length that is not a constant is in a register already.
void Emitter::allocate(Node& node, Place place, std::span<Node*> lengths) {
  const Class& klass = *node.known.klass;
  const std::optional<int32_t> constant_length = lengths.empty() ? 0 : immediate(lengths[0]);
  const bool has_known_size = constant_length.has_value();
  const Reg64 to(place);

  std::vector<ValueLocation> operands{ir::SiteWriter::location_of(place, false),
                                      {ValueLocation::Kind::Small, false, sites_.number_of(*node.known.klass)}};
  for (const Node* input : lengths) operands.push_back(sites_.location_of(input));
  const Label done = as.new_label();
  const Label slow = slow_path(node, SiteAction::Allocate, done, operands);
  if (lengths.size() > 1 || static_cast<uint32_t>(constant_length.value_or(0)) > kLongestInTlab) {
    as.jump(slow);
    return as.bind(done);
  }

  const Reg length = has_known_size ? Reg() : use(lengths[0]);
  const Address tlab_top = qword[thread_field(offsetof(Thread, mutator.tlab.top))];
  as.mov(to, tlab_top);
  if (has_known_size) {
    const size_t size = klass.is_array() ? Array::size_for(klass.element_type, *constant_length) : klass.instance_size;
    as.lea(rax, ptr[to + size]);
    if (size <= barrier::kLargestFreshObject) fresh_objects_.push_back(&node);
  } else {
    as.cmp(length, kLongestInTlab);
    as.jump_if(Condition::Above, slow);
    as.lea(rax, ptr[to + length.cvt64() * static_cast<int>(size_in_bytes(klass.element_type)) +
                    (Array::data_offset(klass.element_type) + kObjectAlignment - 1)]);
    as.and_(rax, -static_cast<int>(kObjectAlignment));
  }
  as.cmp(rax, qword[thread_field(offsetof(Thread, mutator.tlab.end))]);
  as.jump_if(Condition::Above, slow);
  as.mov(tlab_top, rax);
  move_address(dword[to + Object::kClassOffset], klass);
  if (!has_known_size) {
    as.mov(dword[to + Array::kLengthOffset], length);
  } else if (klass.is_array()) {
    as.mov(dword[to + Array::kLengthOffset], *constant_length);
  }
  as.shr(to, kRefShift);
  as.bind(done);
}

void Emitter::write_lock(Node& node) {
  const Reg object = use(node[0]);
  const Reg tag = temporary(Type::Int);
  const ValueLocation operand = sites_.location_of(node[0]);
  const Label done = as.new_label();
  try_lock(as, object, rax, tag, slow_path(node, SiteAction::Lock, done, {&operand, 1}));
  as.bind(done);
}

void Emitter::write_unlock(Node& node) {
  const Place place = allocator_.temporary(Type::Int);
  const Reg32 object(place);
  as.mov(rax, qword[thread_field(offsetof(Thread, java.locks.top))]);
  as.mov(object, dword[rax + offsetof(LockEntry, object)]);
  if (node.state != nullptr) {
    as.cmp(object, source(node[0]));
    as.jump_if(Condition::NotEqual, exit_for(node));
  }
  const Label done = as.new_label();
  const ValueLocation operand = ir::SiteWriter::location_of(place, true);
  const Label wake_sleeper = slow_path(node, SiteAction::WakeSleeper, done, {&operand, 1});
  as.test(byte[rax + offsetof(LockEntry, frame)], LockEntry::kRecursive);
  unlock_newest(as, rax, object, eax, Condition::NotEqual, wake_sleeper);
  as.bind(done);
}

}  // namespace ijen::x64

bool ijen::ir::target_keeps_stores_in_order() { return true; }
