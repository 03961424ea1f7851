#include "object/class.h"

#include <algorithm>

#include "base/imaged.h"
#include "classfile/descriptor.h"
#include "library/jvms.h"
#include "library/packages.h"

namespace ijen {

IMAGED const void* Method::first_call_entry = nullptr;

MethodExtras& Method::extras() {
  if (MethodExtras* existing = extras_if_any.acquire()) return *existing;
  return *extras_if_any.publish(holder->arena->make<MethodExtras>());
}

std::string Method::source_name() const {
  return source_method_name(holder->java_name(), name().text(), descriptor().text());
}

Field* Class::declared_field(Name field_name, Name descriptor) const {
  const int index = file != nullptr ? file->find_field(field_name, descriptor) : -1;
  return index < 0 ? nullptr : field_list + index;
}

Method* Class::declared_method(Name method_name, Name descriptor) const {
  const int index = file != nullptr ? file->find_method(method_name, descriptor) : -1;
  return index < 0 ? nullptr : method_list + index;
}

Method* Class::static_initializer() const {
  return declared_method(Name("<clinit>"), Name(jvms::kTakesAndGivesNothing));
}

bool Class::is_secondary_subtype_of(const Class& other) const {
  if (other.kind == ClassKind::ObjectArray) {
    return kind == ClassKind::ObjectArray && component->is_subtype_of(*other.component);
  }
  return secondary_table.find(other) != nullptr;
}

Class& Class::innermost_element() {
  Class* element = this;
  while (element->is_array()) element = element->component;
  return *element;
}

std::string_view Class::package() const {
  if (is_array()) return component->package();
  return is_primitive() ? packages::kJavaLang : package_of(name.text());
}

bool Class::in_same_package_as(const Class& other) const {
  return loader == other.loader && package() == other.package();
}

std::string Class::java_name() const {
  // The only dot that a name can hold is the one before a hidden class's address, and there Java shows a slash.
  std::string text(name.text());
  for (char& letter : text) {
    if (letter == '/' || letter == '.') letter ^= '/' ^ '.';
  }
  return text;
}

std::string Class::descriptor() const {
  if (is_primitive()) return {descriptor_letter(element_type)};
  return is_array() ? std::string(name.text()) : "L" + std::string(name.text()) + ";";
}

const char* describe_kind(const Class& klass) {
  if (klass.is_interface()) return "interface";
  return klass.is(acc::kAbstract) ? "abstract class" : "class";
}

}  // namespace ijen
