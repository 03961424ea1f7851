// The templates of the bytecodes that use the heap or the constant pool.
#include "templates/tier.h"
#include "x64/assembler/sequences.h"

namespace ijen::x64 {
namespace {

static_assert(offsetof(ClassSlot, instantiable) == static_cast<int>(Link::Instantiable) &&
              offsetof(ClassSlot, array) == static_cast<int>(Link::Array) &&
              offsetof(FieldSlot, get) == static_cast<int>(Link::Get) &&
              offsetof(FieldSlot, put) == static_cast<int>(Link::Put) &&
              offsetof(MethodSlot, direct) == static_cast<int>(Link::Direct));

void load_class_of(Assembler& as, const Reg32& to, const Reg& object) {
  as.mov(to, dword[in_object(object, Object::kClassOffset)]);
}

// Pops the index and the array, and checks both.
struct Element {
  explicit Element(Tier& tier) : index(tier.stack.pop(Kind::Int)), array(tier.stack.pop(Kind::Reference)) {
    Assembler& as = tier.as;
    tier.check_null(array);
    as.cmp(index, dword[in_object(array, Array::kLengthOffset)]);
    as.jump_if(Condition::AboveOrEqual, tier.defer([&tier, *this] {
      tier.as.mov(eax, index);
      tier.as.mov(ebx, array);
      tier.call_vm(Stub::ThrowOutOfBounds);
    }));
  }

  // May use rax.
  RegExp address(Assembler& as, BasicType type) const {
    if (size_shift(type) == 0) return index.cvt64() + in_object(array, Array::data_offset(type));
    as.mov(eax, array);
    as.shl(rax, kRefShift);
    return rax + index.cvt64() * size_in_bytes(type) + Array::data_offset(type);
  }

  Reg index;
  Reg array;
};

void check_array_store(Tier& tier, const Reg& array, const Reg& value) {
  Assembler& as = tier.as;
  as.test(value, value);
  const Skip is_null = as.skip_if(Condition::Equal);
  load_class_of(as, ebx, array);
  tier.note_class(ebx);
  load_class_of(as, eax, value);
  as.mov(ebx, dword[rbx + offsetof(Class, component)]);
  check_subtype(as, tier.defer_throw(Stub::ThrowArrayStore));
  as.land(is_null);
}

// bastore serves boolean arrays too, which hold only the lowest bit.
void narrow_if_boolean_array(Tier& tier, const Reg& array, const Reg& value) {
  Assembler& as = tier.as;
  load_class_of(as, eax, array);
  tier.note_class(eax);
  as.cmp(byte[rax + offsetof(Class, element_type)], static_cast<int>(BasicType::Boolean));
  const Skip of_bytes = as.skip_if(Condition::NotEqual);
  as.and_(value, 1);
  as.land(of_bytes);
}

// With the field's offset in rax.
RegExp static_field(Tier& tier, Link link) {
  const int to_holder = static_cast<int>(offsetof(FieldSlot, holder)) - static_cast<int>(link);
  tier.as.mov(ecx, dword[tier.link_word(link) + to_holder]);
  tier.as.mov(ecx, dword[rcx + offsetof(Class, mirror)]);
  return rax + in_object(rcx, 0);
}

void get_field(Tier& tier, BasicType type, bool is_static) {
  const Kind kind = kind_of(type);
  if (is_static) {
    load_link(tier, Link::Get, eax, true);
    const Reg result = tier.stack.allocate(kind);
    load_value(tier.as, type, result, static_field(tier, Link::Get));
    return tier.stack.push(kind, result);
  }
  const Reg object = tier.stack.pop(Kind::Reference);
  load_link(tier, Link::Get, eax);
  const Reg result = is_floating(kind) ? tier.stack.allocate(kind) : object;
  tier.check_null(object);
  load_value(tier.as, type, result, rax + in_object(object, 0));
  tier.stack.push(kind, result);
}

void put_field(Tier& tier, BasicType type, bool is_static) {
  Assembler& as = tier.as;
  const Reg value = tier.stack.pop(kind_of(type));
  const Reg object = is_static ? Reg() : tier.stack.pop(Kind::Reference);
  const Certainty is_volatile = tier.field_is_volatile();
  load_link(tier, Link::Put, eax, is_static);
  if (is_volatile == Certainty::Unknown) as.mov(ebx, eax);
  if (is_volatile != Certainty::No) as.and_(eax, FieldSlot::kFence - 1);
  if (type == BasicType::Boolean) as.and_(value, 1);
  const RegExp place = is_static ? static_field(tier, Link::Put) : rax + in_object(object, 0);
  if (type == BasicType::Reference) before_reference_write(as, place, tier.deferrer());
  if (!is_static) tier.check_null(object);
  store_value(as, type, place, value);

  if (is_volatile == Certainty::Yes) full_fence(as);
  if (is_volatile == Certainty::Unknown) {
    as.test(ebx, FieldSlot::kFence);
    const Skip plain = as.skip_if(Condition::Equal);
    full_fence(as);
    as.land(plain);
  }
}

void allocate_instance(Tier& tier) {
  Assembler& as = tier.as;
  const Address top = qword[thread_field(offsetof(Thread, mutator.tlab.top))];
  const Label done = as.new_label();
  load_link(tier, Link::Instantiable, ebx);
  as.mov(rax, top);
  as.mov(ecx, dword[rbx + offsetof(Class, instance_size)]);
  as.add(rcx, rax);
  as.cmp(rcx, qword[thread_field(offsetof(Thread, mutator.tlab.end))]);
  as.jump_if(Condition::Above, tier.defer([&tier, done] {
    tier.call_vm(Stub::Allocate);
    tier.as.jump(done);
  }));
  as.mov(top, rcx);
  as.mov(dword[rax + Object::kClassOffset], ebx);
  as.shr(rax, kRefShift);
  as.bind(done);
}

// Object's constructor only registers an object that has a finalizer.
void construct_object(Tier& tier) {
  Assembler& as = tier.as;
  const Reg object = tier.stack.pop(Kind::Reference);
  const Label done = as.new_label();
  load_class_of(as, eax, object);
  as.test(byte[rax + offsetof(Class, traits)], trait::kConstructsInVm);
  as.jump_if(Condition::NotEqual, tier.defer([&tier, object, done] {
    tier.as.mov(eax, object);
    tier.call_vm(Stub::RegisterFinalizer);
    tier.as.jump(done);
  }));
  as.bind(done);
}

void load_receiver_class(Tier& tier) {
  tier.load_receiver(eax);
  tier.check_null(eax);
  load_class_of(tier.as, eax, eax);
}

}  // namespace

void load_link(Tier& tier, Link link, const Reg32& to, bool negated) {
  Assembler& as = tier.as;
  const RegExp word = tier.link_word(link);
  const Label done = as.new_label();
  as.mov(to, dword[word]);
  negated ? as.neg(to) : as.test(to, to);
  as.jump_if(Condition::LessOrEqual, tier.defer([&tier, word, to, done] {
    tier.as.lea(eax, ptr[word]);
    tier.call_vm(Stub::Link);
    if (to != eax) tier.as.mov(to, eax);
    tier.as.jump(done);
  }));
  as.bind(done);
}

void write_array_access(Tier& tier, Op op) {
  constexpr BasicType kTypes[] = {BasicType::Int,       BasicType::Long, BasicType::Float, BasicType::Double,
                                  BasicType::Reference, BasicType::Byte, BasicType::Char,  BasicType::Short};
  Assembler& as = tier.as;
  if (op == Op::arraylength) {
    const Reg array = tier.stack.pop(Kind::Reference);
    tier.check_null(array);
    as.mov(array, dword[in_object(array, Array::kLengthOffset)]);
    return tier.stack.push(Kind::Int, array);
  }

  const BasicType type = kTypes[op - (op < Op::iastore ? Op::iaload : Op::iastore)];
  const Kind kind = kind_of(type);
  if (op < Op::iastore) {
    const Element element(tier);
    const Reg result = is_floating(kind) ? tier.stack.allocate(kind) : element.array;
    load_value(as, type, result, element.address(as, type));
    return tier.stack.push(kind, result);
  }
  const Reg value = tier.stack.pop(kind);
  const Element element(tier);
  if (type == BasicType::Reference) check_array_store(tier, element.array, value);
  if (type == BasicType::Byte) narrow_if_boolean_array(tier, element.array, value);
  const RegExp place = element.address(as, type);
  if (type == BasicType::Reference) before_reference_write(as, place, tier.deferrer());
  store_value(as, type, place, value);
}

void write_field_access(Tier& tier, Op op) {
  const bool is_static = op <= Op::putstatic;
  const bool is_get = op == Op::getstatic || op == Op::getfield;
  tier.for_field_type([&](BasicType type) { (is_get ? get_field : put_field)(tier, type, is_static); });
}

void write_allocation(Tier& tier, Op op) {
  Assembler& as = tier.as;
  if (op == Op::new_) {
    allocate_instance(tier);
  } else if (op == Op::multianewarray) {
    tier.stack.flush();
    as.lea(rax, ptr[tier.stack.top_slot()]);
    tier.call_vm(Stub::AllocateMultiArray);
    tier.drop_dimensions();
  } else {
    const Reg length = tier.stack.pop(Kind::Int);
    op == Op::newarray ? tier.load_array_type(ebx) : load_link(tier, Link::Array, ebx);
    as.mov(eax, length);
    tier.call_vm(op == Op::newarray ? Stub::NewPrimitiveArray : Stub::NewArray);
    tier.stack.end_instruction();
  }
  tier.stack.push(Kind::Reference, eax);
}

// Null passes a cast and fails instanceof without the class being resolved.
void write_type_test(Tier& tier, Op op) {
  Assembler& as = tier.as;
  const Reg object = tier.stack.pop(Kind::Reference);
  tier.note_whether_null(object);
  as.test(object, object);
  const Skip is_null = as.skip_if(Condition::Equal);
  load_link(tier, Link::Resolved, ebx);
  load_class_of(as, eax, object);
  tier.note_class(eax);
  if (op == Op::checkcast) {
    check_subtype(as, tier.defer_throw(Stub::ThrowClassCast));
  } else {
    const Label answered = as.new_label();
    as.xor_(object, object);
    check_subtype(as, answered);
    as.inc(object);
    as.bind(answered);
  }
  as.land(is_null);
  tier.stack.push(op == Op::checkcast ? Kind::Reference : Kind::Int, object);
}

void write_constant(Tier& tier, Op op) {
  Assembler& as = tier.as;
  tier.for_constant(op, [&](ConstantKind kind, BasicType type) {
    const Label done = as.new_label();
    switch (kind) {
      case ConstantKind::Number: return tier.push_number(type);
      case ConstantKind::Computed: tier.call_vm(Stub::LoadConstant); break;
      case ConstantKind::Class:
        load_link(tier, Link::Resolved, eax);
        as.mov(eax, dword[rax + offsetof(Class, mirror)]);
        break;
      case ConstantKind::Object: {
        const Label ask_vm = tier.defer([&tier, done] {
          tier.call_vm(Stub::LoadConstant);
          tier.as.jump(done);
        });
        tier.load_constants(ask_vm);
        load_value(as, BasicType::Reference, eax, tier.constant_place());
        as.test(eax, eax);
        as.jump_if(Condition::Equal, ask_vm);
        break;
      }
    }
    as.bind(done);
    tier.stack.push(kind_of(type), rax);
  });
}

void write_call(Tier& tier, Op op) {
  Assembler& as = tier.as;
  if (tier.calls_object_constructor()) return construct_object(tier);
  if (tier.prepare_linked_call(op)) return tier.call(op);
  if (op == Op::invokestatic) {
    load_link(tier, Link::Direct, ebx, true);
  } else if (op == Op::invokespecial) {
    load_link(tier, Link::Direct, ebx);
    load_receiver_class(tier);
    // The verifier lets any object pass for an interface, so here the receiver is still to be checked.
    tier.if_in_interface([&] {
      as.movq(xmm0, rbx);  // Kept by the stub, since the class is no array.
      tier.load_own_class(ebx);
      as.call_stub(Stub::IsSecondarySubtype);
      as.jump_if(Condition::NotEqual, tier.defer_throw(Stub::ThrowWrongSpecialReceiver));
      as.movq(rbx, xmm0);
    });
  } else {
    load_receiver_class(tier);
    tier.dispatch(op == Op::invokeinterface);
  }
  tier.call(op);
}

}  // namespace ijen::x64
