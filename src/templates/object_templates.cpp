// The templates that load constants, make objects and test their types.
#include "templates/steps.h"
#include "templates/templates.h"

namespace ijen::codegen {
namespace {

void load_object_constant(Tier& tier) {
  const Label done = tier.as.new_label();
  const Label ask_vm = tier.defer_call(Stub::LoadConstant, done);
  tier.load_constant_object(ask_vm);
  tier.as.branch_if({kReference, kScratchA, Equal, 0}, ask_vm);
  tier.as.bind(done);
}

void push_new_object(Tier& tier) {
  // Even a thread that gets the reference through a data race must find the header filled in.
  tier.as.store_fence();
  tier.stack.push(Kind::Reference, kScratchA);
}

// Loads the two classes for branch_unless_subtype(). Null passes a cast and fails instanceof without the class being
// resolved.
void load_classes_to_test(Tier& tier, Register object, Label is_null) {
  tier.note_whether_null(object);
  tier.as.branch_if({kReference, object, Equal, 0}, is_null);
  load_link(tier, Link::Resolved, kScratchB);
  load_class_of(tier.as, kScratchA, object);
  tier.note_class(kScratchA);
}

}  // namespace

void write_constant(Tier& tier, Op op) {
  tier.for_constant(op, [&](ConstantKind kind, BasicType type) {
    switch (kind) {
      case ConstantKind::Number: return tier.push_number(type);
      case ConstantKind::Computed: tier.call_vm(Stub::LoadConstant); break;
      case ConstantKind::Object: load_object_constant(tier); break;
      case ConstantKind::Class:
        load_link(tier, Link::Resolved, kScratchA);
        tier.as.load(kReference, kScratchA, kScratchA + offsetof(Class, mirror));
        break;
    }
    tier.stack.push(kind_of(type), kScratchA);
  });
}

// Takes the object from the thread's TLAB, whose memory is zero already.
void write_new(Tier& tier) {
  MacroAssembler& as = tier.as;
  const Register object = kScratchA, klass = kScratchB, end = kScratchC;
  const Address tlab_top = kThread + offsetof(Thread, mutator.tlab.top);
  const Address tlab_end = kThread + offsetof(Thread, mutator.tlab.end);
  const Label done = as.new_label();
  load_link(tier, Link::Instantiable, klass);
  as.load(kPointer, object, tlab_top);
  as.load(I32, end, klass + offsetof(Class, instance_size));
  as.add(kPointer, end, object);
  as.branch_if({kPointer, end, Above, tlab_end}, tier.defer_call(Stub::Allocate, done));
  as.store(kPointer, tlab_top, end);
  as.store(kMeta, object + Object::kClassOffset, klass);
  as.shift_right_unsigned(kPointer, object, ref_shift());
  as.bind(done);
  push_new_object(tier);
}

void write_new_array(Tier& tier, Op op) {
  const bool is_primitive = op == Op::newarray;
  const Register length = tier.stack.pop(Kind::Int);
  if (is_primitive) {
    tier.load_array_type(kScratchB);
  } else {
    load_link(tier, Link::Array, kScratchB);
  }
  tier.as.move(I32, kScratchA, length);
  tier.call_vm(is_primitive ? Stub::NewPrimitiveArray : Stub::NewArray);
  tier.stack.end_instruction();  // So that the result can have the length's register.
  push_new_object(tier);
}

// The VM reads the lengths from the frame.
void write_new_multi_array(Tier& tier) {
  tier.stack.flush();
  tier.as.load_address(kPointer, kScratchA, tier.stack.top_slot());
  tier.call_vm(Stub::AllocateMultiArray);
  tier.drop_dimensions();
  push_new_object(tier);
}

void write_cast(Tier& tier) {
  const Register object = tier.stack.pop(Kind::Reference);
  const Label passes = tier.as.new_near_label();
  load_classes_to_test(tier, object, passes);
  tier.as.branch_unless_subtype(tier.defer_throw(Stub::ThrowClassCast));
  tier.as.bind(passes);
  tier.stack.push(Kind::Reference, object);
}

void write_instanceof(Tier& tier) {
  MacroAssembler& as = tier.as;
  // The answer takes the object's register, where null is the 0 that it should give.
  const Register value = tier.stack.pop(Kind::Reference);
  const Label answered = as.new_near_label();
  load_classes_to_test(tier, value, answered);
  as.move(I32, value, 0);
  as.branch_unless_subtype(answered);
  as.increment(value);
  as.bind(answered);
  tier.stack.push(Kind::Int, value);
}

}  // namespace ijen::codegen
