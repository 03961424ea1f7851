// The templates that read and write the elements of arrays and the fields of objects.
#include "templates/steps.h"
#include "templates/templates.h"

namespace ijen::codegen {
namespace {

struct Element {
  Register array;
  Register index;
};

// Checks for null and for the bounds.
Element pop_element(Tier& tier) {
  const Register index = tier.stack.pop(Kind::Int);
  const Register array = tier.stack.pop(Kind::Reference);
  const Label out_of_bounds = tier.defer([&tier, index, array] {
    tier.as.move(I32, kScratchA, index);
    tier.as.move(kReference, kScratchB, array);
    tier.call_vm(Stub::ThrowOutOfBounds);
  });
  const Address length = start_of_non_null(tier, array, kScratchA) + Array::kLengthOffset;
  // Without its sign, a negative index is above every length.
  tier.as.branch_if({I32, index, AboveOrEqual, length}, out_of_bounds);
  return {array, index};
}

// An address can scale only one register. Unless that can be the reference, the array's address goes in kScratchA.
Address address_of_element(MacroAssembler& as, Element element, BasicType type) {
  if (size_in_bytes(type) == 1) return element.index + as.start_of(element.array, kScratchA) + Array::data_offset(type);
  as.move(kReference, kScratchA, element.array);
  as.shift_left(kPointer, kScratchA, ref_shift());
  return kScratchA + element.index * size_in_bytes(type) + Array::data_offset(type);
}

void check_array_store(Tier& tier, Register array, Register value) {
  MacroAssembler& as = tier.as;
  const Label is_allowed = as.new_near_label();
  as.branch_if({kReference, value, Equal, 0}, is_allowed);
  load_class_of(as, kScratchB, array);
  tier.note_class(kScratchB);
  load_class_of(as, kScratchA, value);
  as.load(kMeta, kScratchB, kScratchB + offsetof(Class, component));
  as.branch_unless_subtype(tier.defer_throw(Stub::ThrowArrayStore));
  as.bind(is_allowed);
}

// bastore serves boolean arrays too, which hold only the lowest bit.
void narrow_if_boolean_array(Tier& tier, Register array, Register value) {
  MacroAssembler& as = tier.as;
  const Label done = as.new_near_label();
  load_class_of(as, kScratchA, array);
  tier.note_class(kScratchA);
  as.branch_if({U8, kScratchA + offsetof(Class, element_type), NotEqual, static_cast<int>(BasicType::Boolean)}, done);
  as.bit_and(I32, value, 1);
  as.bind(done);
}

// A static field is in the mirror of its holder. Its offset is in kScratchA.
Address address_of_static_field(Tier& tier, Link link) {
  const int link_to_holder = static_cast<int>(offsetof(FieldSlot, holder)) - static_cast<int>(link);
  tier.as.load(kMeta, kScratchC, tier.link_word(link) + link_to_holder);
  tier.as.load(kReference, kScratchC, kScratchC + offsetof(Class, mirror));
  return kScratchA + tier.as.start_of(kScratchC, kScratchC);
}

// The link word of a load does not say whether the field is volatile, so each load has the order that one would need.
constexpr Order kOrderOfFieldLoads = Order::Acquire;

void get_static(Tier& tier, BasicType type) {
  load_static_link(tier, Link::Get, kScratchA);
  const Register result = tier.stack.allocate(kind_of(type));
  tier.as.load(machine_type_of(type), result, address_of_static_field(tier, Link::Get), kOrderOfFieldLoads);
  if (type == BasicType::Reference) tier.as.after_reference_read(result);
  tier.stack.push(kind_of(type), result);
}

void get_field(Tier& tier, BasicType type) {
  const Register object = tier.stack.pop(Kind::Reference);
  load_link(tier, Link::Get, kScratchA);
  const Register result = is_floating(type) ? tier.stack.allocate(kind_of(type)) : object;
  const Address place = kScratchA + start_of_non_null(tier, object, kScratchC);
  tier.as.load(machine_type_of(type), result, place, kOrderOfFieldLoads);
  if (type == BasicType::Reference) tier.as.after_reference_read(result);
  tier.stack.push(kind_of(type), result);
}

void put_field(Tier& tier, BasicType type, bool is_static) {
  MacroAssembler& as = tier.as;
  const Register value = tier.stack.pop(kind_of(type));
  const Register object = is_static ? Register() : tier.stack.pop(Kind::Reference);
  const Register offset = kScratchA, link = kScratchB;
  if (is_static) {
    load_static_link(tier, Link::Put, offset);
  } else {
    load_link(tier, Link::Put, offset);
  }
  // The link word of a volatile field has kFence added to the offset.
  const Certainty is_volatile = tier.field_is_volatile();
  if (is_volatile == Certainty::Unknown) as.move(I32, link, offset);
  if (is_volatile != Certainty::No) as.bit_and(I32, offset, FieldSlot::kFence - 1);

  if (type == BasicType::Boolean) as.bit_and(I32, value, 1);
  const Address place = is_static ? address_of_static_field(tier, Link::Put) : offset + as.start_of(object, kScratchC);
  if (type == BasicType::Reference) as.before_reference_write(place);
  if (!is_static) tier.check_null(place.scaled);
  as.store(machine_type_of(type), place, value, is_volatile == Certainty::No ? Order::Plain : Order::Release);
  if (type == BasicType::Reference) as.after_reference_write(place);

  // No later volatile load may come before a volatile store.
  if (is_volatile == Certainty::No) return;
  const Label done = as.new_near_label();
  if (is_volatile == Certainty::Unknown) as.branch_if({I32, link, HasNoBitOf, FieldSlot::kFence}, done);
  as.full_fence();
  as.bind(done);
}

}  // namespace

void write_array_length(Tier& tier) {
  const Register array = tier.stack.pop(Kind::Reference);
  tier.as.load(I32, array, start_of_non_null(tier, array, kScratchA) + Array::kLengthOffset);
  tier.stack.push(Kind::Int, array);
}

void write_array_load(Tier& tier, BasicType type) {
  const Element element = pop_element(tier);
  const Register result = is_floating(type) ? tier.stack.allocate(kind_of(type)) : element.array;
  tier.as.load(machine_type_of(type), result, address_of_element(tier.as, element, type));
  if (type == BasicType::Reference) tier.as.after_reference_read(result);
  tier.stack.push(kind_of(type), result);
}

void write_array_store(Tier& tier, BasicType type) {
  MacroAssembler& as = tier.as;
  const Register value = tier.stack.pop(kind_of(type));
  const Element element = pop_element(tier);
  if (type == BasicType::Reference) check_array_store(tier, element.array, value);
  if (type == BasicType::Byte) narrow_if_boolean_array(tier, element.array, value);
  const Address place = address_of_element(as, element, type);
  if (type == BasicType::Reference) as.before_reference_write(place);
  as.store(machine_type_of(type), place, value);
  if (type == BasicType::Reference) as.after_reference_write(place);
}

void write_field_load(Tier& tier, bool is_static) {
  tier.for_field_type([&](BasicType type) {
    if (is_static) return get_static(tier, type);
    get_field(tier, type);
  });
}

void write_field_store(Tier& tier, bool is_static) {
  tier.for_field_type([&](BasicType type) { put_field(tier, type, is_static); });
}

}  // namespace ijen::codegen
