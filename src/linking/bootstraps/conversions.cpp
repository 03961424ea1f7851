#include "linking/bootstraps/conversions.h"

#include <fmt/core.h>

#include "library/jvms.h"
#include "linking/bootstraps/typed_methods.h"
#include "loading/load.h"
#include "runtime/allocation.h"

namespace ijen {
namespace {

// Reference if the class is no box.
BasicType type_in_box(const Class& klass) {
  for (auto code = static_cast<int>(BasicType::Boolean); code <= static_cast<int>(BasicType::Long); ++code) {
    if (&klass == loaded_class(box_class(static_cast<BasicType>(code)))) return static_cast<BasicType>(code);
  }
  return BasicType::Reference;
}

bool is_number(BasicType type) { return type != BasicType::Boolean && type != BasicType::Char; }

// JLS 5.1.1 and 5.1.2.
bool widens_to(BasicType from, BasicType to) {
  constexpr std::string_view kNumbers = "BSIJFD";
  if (from == to || !is_number(to) || from == BasicType::Boolean) return from == to;
  return kNumbers.find(from == BasicType::Char ? 'I' : descriptor_letter(from)) <= kNumbers.find(descriptor_letter(to));
}

void write_widening(MethodWriter& code, BasicType from, BasicType to) {
  if (from == to || !widens_to(from, to)) return;
  const int growth = slot_count(to) - slot_count(from);
  const bool is_long = from == BasicType::Long;
  if (to == BasicType::Long) code.emit(Op::i2l, growth);
  if (to == BasicType::Float) code.emit(is_long ? Op::l2f : Op::i2f, growth);
  if (to == BasicType::Double) code.emit(is_long ? Op::l2d : from == BasicType::Float ? Op::f2d : Op::i2d, growth);
}

std::string_view box_name(BasicType type) { return known::name_of(box_class(type)); }

void write_cast(MethodWriter& code, std::string_view from, std::string_view to) {
  if (from != to && to != jvms::kObject) code.use_class(Op::checkcast, to);
}

void write_value_call(MethodWriter& code, std::string_view holder, BasicType type) {
  const KnownMethod unbox = methods_for(type).unbox;
  code.invoke(Op::invokevirtual, holder, known::name_of(unbox), known::descriptor_of(unbox));
}

void write_unboxing(MethodWriter& code, const Class& from, BasicType to) {
  const BasicType held = type_in_box(from);
  if (held == BasicType::Reference) {
    const std::string_view holder = is_number(to) ? known::name_of(KnownClass::Number) : box_name(to);
    write_cast(code, from.name.text(), holder);
    return write_value_call(code, holder, to);
  }
  write_value_call(code, from.name.text(), is_number(held) ? to : held);
  if (!is_number(held)) write_widening(code, held, to);
}

}  // namespace

Throws<bool> is_adaptable(Thread& thread, Class& from, Class& to, bool may_cast) {
  if (from.is_primitive()) {
    if (to.is_primitive()) return widens_to(from.element_type, to.element_type);
    return TRY(known_class(thread, box_class(from.element_type)))->is_subtype_of(to);
  }
  if (!to.is_primitive()) return may_cast || from.is_subtype_of(to);
  const BasicType held = type_in_box(from);
  return held != BasicType::Reference ? widens_to(held, to.element_type)
                                      : may_cast && from.known_id != KnownClass::Void;
}

void write_boxing(MethodWriter& code, BasicType type) {
  if (is_primitive(type)) code.call(methods_for(type).box);
}

void write_adaptation(MethodWriter& code, Class& from, Class& checked, Class& to) {
  if (from.is_primitive()) {
    const BasicType wanted = to.is_primitive() ? to.element_type : type_in_box(to);
    const BasicType widened = wanted != BasicType::Reference ? wanted : from.element_type;
    write_widening(code, from.element_type, widened);
    if (to.is_primitive()) return;
    write_boxing(code, widened);
    return write_cast(code, box_name(widened), to.name.text());
  }
  const Class& cast = checked.is_primitive() ? from : checked;
  write_cast(code, from.name.text(), cast.name.text());
  if (to.is_primitive()) return write_unboxing(code, cast, to.element_type);
  write_cast(code, cast.name.text(), to.name.text());
}

}  // namespace ijen
