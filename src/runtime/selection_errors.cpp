#include "runtime/selection_errors.h"

#include "classfile/descriptor.h"
#include "classfile/spelling.h"
#include "runtime/exceptions.h"

namespace ijen {

std::string quoted_method(const Class& holder, Name name, Name descriptor) {
  return "'" + source_method_name(holder.java_name(), name.text(), descriptor.text()) + "'";
}

std::string method_without_holder(const Method& method) {
  const std::string_view descriptor = method.descriptor().text();
  return fmt::format("{} {}({})", source_type_name(Parameters(descriptor).result()), method.name().text(),
                     source_parameter_list(descriptor));
}

Thrown raise_conflict(Thread& thread, const InterfaceMethods& candidates) {
  const Method& first = *candidates.rival;
  return raise(thread, JavaError::IncompatibleClassChange, "Conflicting default methods: {0}.{2} {1}.{2}",
               first.holder->name.text(), candidates.concrete->holder->name.text(), first.name().text());
}

Thrown raise_selection_error(Thread& thread, Class& receiver, Method& resolved, bool through_interface) {
  Class& holder = *resolved.holder;
  if (!receiver.is_subtype_of(holder)) {
    return raise(thread, JavaError::IncompatibleClassChange, "Class {} does not implement the requested interface {}",
                 receiver.java_name(), holder.java_name());
  }
  const Method* selected = find_override(receiver, resolved);
  if (selected != nullptr && holder.is_interface() && !selected->is(acc::kPublic)) {
    return raise_text(thread, JavaError::IllegalAccess,
                      quoted_method(receiver, resolved.name(), resolved.descriptor()));
  }
  if (selected == nullptr && names_conflicting_defaults(through_interface)) {
    const InterfaceMethods candidates = find_interface_methods(receiver, resolved.name(), resolved.descriptor());
    if (candidates.rival != nullptr) return raise_conflict(thread, candidates);
  }
  std::string message = fmt::format(
      "Receiver class {} does not define or inherit an implementation of the resolved method '{}{}' of {} {}.",
      receiver.java_name(), resolved.is(acc::kAbstract) ? "abstract " : "", method_without_holder(resolved),
      describe_kind(holder), holder.java_name());
  if (selected != nullptr && selected != &resolved) {
    message += fmt::format(" Selected method is 'abstract {}'.", selected->source_name());
  }
  return raise_text(thread, JavaError::AbstractMethod, message);
}

}  // namespace ijen
