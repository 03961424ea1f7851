// Only the failure to resolve a class is remembered. Given the class, resolving a member fails the same way each time.
#include "loading/resolve.h"

#include <algorithm>

#include "classfile/descriptor.h"
#include "library/version.h"
#include "loading/access.h"
#include "loading/constraints.h"
#include "loading/journal.h"
#include "loading/load.h"
#include "loading/outcomes.h"
#include "object/dispatch.h"
#include "runtime/exceptions.h"
#include "runtime/selection_errors.h"

namespace ijen {
namespace {

Throws<Class*> load_accessible_class(Thread& thread, ConstantPool from, PoolIndex index) {
  // No loader could find a hidden class by its name.
  if (index == from.file.this_class()) return &from.owner;
  Class* klass = TRY(load_class(thread, *from.owner.loader, from.file.class_name(index), &from.owner));
  if (check_class_access(thread, from.owner, *klass).ok()) return klass;
  loading_journal->class_has_changed(thread, {&from.owner}, *klass, {}, {});
  return Thrown{};
}

bool declares_or_inherits_field(const Class& interface, Name name, Name descriptor) {
  auto declares = [&](const Class& type) { return type.declared_field(name, descriptor) != nullptr; };
  const std::span<Meta<Class>> above = interface.secondaries();
  return declares(interface) ||
         std::any_of(above.begin(), above.end(), [&](const Class* other) { return declares(*other); });
}

// HotSpot words this by the instruction, which a static method gives away.
Thrown raise_wrong_kind(Thread& thread, const MemberQuery& query, const Method* method) {
  const bool is_interface = query.referenced.is_interface();
  if (method != nullptr && method->is_static()) {
    return raise(thread, JavaError::IncompatibleClassChange, "Method {} must be {} constant",
                 quoted_method(query.referenced, query.name, query.descriptor),
                 is_interface ? "InterfaceMethodref" : "Methodref");
  }
  return raise(thread, JavaError::IncompatibleClassChange, "Found {} {}, but {} was expected",
               is_interface ? "interface" : "class", query.referenced.java_name(),
               is_interface ? "class" : "interface");
}

// JVMS 6.5, invokespecial.
Throws<Method*> select_from(Thread& thread, Class& start, Class& referenced, Method& resolved) {
  const Name name = resolved.name();
  const Name descriptor = resolved.descriptor();
  if (resolved.is_static()) {
    return raise(thread, JavaError::IncompatibleClassChange, "Expected instance not static method {}",
                 quoted_method(referenced, name, descriptor));
  }
  if (resolved.is_constructor()) {
    if (resolved.holder == &referenced) return &resolved;
    return raise(thread, JavaError::NoSuchMethod, "{}: method '{}' not found", referenced.java_name(),
                 method_without_holder(resolved));
  }
  Method* selected = resolved.holder == &start ? &resolved : lookup_in_superclasses(start, name, descriptor, true);
  if (selected == nullptr) {
    const InterfaceMethods candidates = find_interface_methods(start, name, descriptor);
    if (candidates.rival != nullptr) return raise_conflict(thread, candidates);
    selected = candidates.concrete;
  }
  if (selected != nullptr && !selected->is(acc::kAbstract)) return selected;
  return raise_text(thread, JavaError::AbstractMethod, quoted_method(referenced, name, descriptor));
}

Thrown raise_no_such_field(Thread& thread, const MemberQuery& query) {
  if (known::jdk_version < 21) return raise_text(thread, JavaError::NoSuchField, query.name.text());
  return raise(thread, JavaError::NoSuchField, "Class {} does not have member field '{} {}'",
               query.referenced.java_name(), source_type_name(query.descriptor.text()), query.name.text());
}

Throws<Field*> find_and_check_field(Thread& thread, const MemberQuery& query) {
  Field* field = lookup_field(query.referenced, query.name, query.descriptor);
  if (field == nullptr) return raise_no_such_field(thread, query);
  if (query.from == nullptr) return field;
  Class& from = *query.from;
  Class& holder = *field->holder;
  if (query.checks_access) TRY(check_field_access(thread, from, query.referenced, *field));
  if (!query.imposes_constraints) return field;
  const auto type = impose_constraints(*from.loader, *holder.loader, query.descriptor.text());
  if (!type) return field;
  return raise(thread, JavaError::Linkage,
               "loader constraint violation: when resolving field \"{0}\" of type {1}, the class loader {2} of the "
               "current class, {3}, and the class loader {4} for the field's defining {5}, {6}, have different Class "
               "objects for type {1} ({7}; {8})",
               query.name.text(), with_dots(*type), from.loader->name_and_id(), from.java_name(),
               holder.loader->name_and_id(), describe_kind(holder), holder.java_name(),
               describe_origin_and_parent(from), describe_origin_and_parent(holder));
}

// JVMS 5.4.3.3 and 5.4.3.4.
Throws<Method*> find_and_check_method(Thread& thread, const MemberQuery& query, bool expects_interface) {
  Class& referenced = query.referenced;
  Method* method = lookup_method(referenced, query.name, query.descriptor);
  if (referenced.is_interface() != expects_interface) return raise_wrong_kind(thread, query, method);
  if (method == nullptr) {
    return raise_text(thread, JavaError::NoSuchMethod, quoted_method(referenced, query.name, query.descriptor));
  }
  if (query.from == nullptr) return method;
  Class& from = *query.from;
  Class& holder = *method->holder;
  if (query.checks_access) TRY(check_method_access(thread, from, referenced, *method));
  if (!query.imposes_constraints) return method;
  const auto type = impose_constraints(*from.loader, *holder.loader, query.descriptor.text());
  if (!type) return method;
  return raise(thread, JavaError::Linkage,
               "loader constraint violation: when resolving {}method {} the class loader {} of the current class, {}, "
               "and the class loader {} for the method's defining class, {}, have different Class objects for the "
               "type {} used in the signature ({}; {})",
               expects_interface ? "interface " : "", quoted_method(referenced, query.name, query.descriptor),
               from.loader->name_and_id(), from.name.text(), holder.loader->name_and_id(), holder.name.text(), *type,
               describe_origin_and_parent(from), describe_origin_and_parent(holder));
}

template <class Member>
Throws<Member*> noting_mismatch(Thread& thread, const MemberQuery& query, Throws<Member*> result) {
  if (!result.ok())
    loading_journal->class_has_changed(thread, {query.from}, query.referenced, query.name, query.descriptor);
  return result;
}

}  // namespace

Field* lookup_field(Class& holder, Name name, Name descriptor) {
  // JVMS 5.4.3.2. It enters only an interface that has the field, so it never has to come back.
  for (Class* klass = &holder; klass != nullptr;) {
    if (Field* field = klass->declared_field(name, descriptor)) return field;
    const std::span<Meta<Class>> interfaces = klass->interfaces();
    const auto source = std::find_if(interfaces.begin(), interfaces.end(), [&](const Class* interface) {
      return declares_or_inherits_field(*interface, name, descriptor);
    });
    klass = source != interfaces.end() ? *source : klass->super;
  }
  return nullptr;
}

Throws<Class*> resolve_class(Thread& thread, ConstantPool from, PoolIndex index) {
  checks::may_reach_safepoint();
  const bool has_slots = from.owner.state.load(std::memory_order_acquire) != ClassState::Loaded;
  Meta<Class> stand_in;
  Meta<Class>& resolved = has_slots ? from.slot(index).klass.resolved : stand_in;
  if (Class* klass = resolved.acquire()) return klass;

  TRY(repeat_failure(thread, from.version(), attempt_at(index)));
  if (Class* klass = load_accessible_class(thread, from, index).take()) {
    TRY(settle_success(thread, from.version(), attempt_at(index), [&] { resolved.publish(klass); }));
  } else {
    TRY(settle_failure(thread, from.version(), attempt_at(index), [&] { return resolved.acquire() != nullptr; }));
  }
  return resolved.get();
}

Throws<Field*> resolve_field(Thread& thread, const MemberQuery& query) {
  return noting_mismatch(thread, query, find_and_check_field(thread, query));
}

Throws<Method*> resolve_method(Thread& thread, const MemberQuery& query, bool expects_interface) {
  return noting_mismatch(thread, query, find_and_check_method(thread, query, expects_interface));
}

Throws<Field*> resolve_field(Thread& thread, ConstantPool from, PoolIndex index) {
  checks::may_reach_safepoint();
  FieldSlot& slot = from.slot(index).field;
  if (Field* field = slot.resolved.acquire()) return field;
  const MemberRef wanted = from.file.member(index);
  Class* referenced = TRY(resolve_class(thread, from, wanted.holder));
  Field* field = TRY(resolve_field(thread, {&from.owner, *referenced, wanted.name, wanted.descriptor}));
  slot.holder = field->holder;
  slot.resolved.release(field);
  return field;
}

Throws<Method*> resolve_method(Thread& thread, ConstantPool from, PoolIndex index) {
  checks::may_reach_safepoint();
  MethodSlot& slot = from.slot(index).method;
  if (Method* method = slot.resolved.acquire()) return method;
  const MemberRef wanted = from.file.member(index);
  Class* referenced = TRY(resolve_class(thread, from, wanted.holder));
  const bool expects_interface = from.file.tag(index) == Tag::InterfaceMethodRef;
  Method* method =
      TRY(resolve_method(thread, {&from.owner, *referenced, wanted.name, wanted.descriptor}, expects_interface));
  slot.referenced = referenced;
  slot.resolved.release(method);
  return method;
}

Throws<Method*> select_special(Thread& thread, Class& from, Class& referenced, Method& resolved) {
  if (&referenced == &from || resolved.is_static() || resolved.is_constructor()) {
    return check_special(thread, referenced, resolved);
  }
  if (!referenced.is_interface()) {
    return select_from(thread, from.is_subtype_of(referenced) ? *from.super : referenced, referenced, resolved);
  }
  const std::span<Meta<Class>> direct = from.interfaces();
  if (std::find(direct.begin(), direct.end(), &referenced) == direct.end() && !from.has(trait::kMagicAccessor)) {
    return raise(thread, JavaError::IncompatibleClassChange,
                 "Interface method reference: {}, is {} superinterface of {}",
                 quoted_method(referenced, resolved.name(), resolved.descriptor()),
                 known::jdk_version >= 25 ? "not in a direct" : "in an indirect", from.java_name());
  }
  return check_special(thread, referenced, resolved);
}

Throws<Method*> check_special(Thread& thread, Class& referenced, Method& resolved) {
  return select_from(thread, referenced, referenced, resolved);
}

}  // namespace ijen
