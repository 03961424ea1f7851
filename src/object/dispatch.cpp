#include "object/dispatch.h"

#include <algorithm>

namespace ijen {
namespace {

Method* overridable_method(const Class& klass, Name name, Name descriptor) {
  Method* method = klass.declared_method(name, descriptor);
  return method != nullptr && !method->is(acc::kPrivate | acc::kStatic) ? method : nullptr;
}

Secondary* find_secondary(const Class& receiver, const Class& type) {
  for (uint32_t i = receiver.secondary_count; i-- > 0;) {
    if (receiver.secondaries()[i].type == &type) return &receiver.secondaries()[i];
  }
  return nullptr;
}

Method* select_class_method(Class& receiver, Method& resolved) {
  Meta<Method>& entry = receiver.vtable()[resolved.dispatch_index];
  if (Method* known = entry.acquire()) return known;
  Method* selected = find_override(receiver, resolved);
  if (selected->is(acc::kAbstract)) return nullptr;
  entry.release(selected);
  return selected;
}

Method* select_interface_method(Class& receiver, Method& resolved) {
  Secondary* secondary = find_secondary(receiver, *resolved.holder);
  if (secondary == nullptr) return nullptr;
  if (!resolved.is_dispatched()) return &resolved;

  Meta<Method>* itable = secondary->itable.acquire();
  if (itable == nullptr) {
    itable = secondary->itable.publish(receiver.arena->make_array<Meta<Method>>(resolved.holder->vtable_length));
  }
  Meta<Method>& entry = itable[resolved.dispatch_index];
  if (Method* known = entry.acquire()) return known;

  Method* selected = find_override(receiver, resolved);
  if (selected == nullptr) {
    selected = find_interface_methods(receiver, resolved.name(), resolved.descriptor()).only_concrete();
  }
  if (selected == nullptr || selected->is(acc::kAbstract) || !selected->is(acc::kPublic)) return nullptr;
  entry.release(selected);
  return selected;
}

}  // namespace

Method* select_method(Class& receiver, Method& resolved) {
  if (resolved.holder->is_interface()) return select_interface_method(receiver, resolved);
  return resolved.is_dispatched() ? select_class_method(receiver, resolved) : &resolved;
}

// JVMS 5.4.5. A package-private method is overridden from another package only by way of one in its own package that
// is public or protected; below such a method, every namesake overrides.
Method* find_override(Class& receiver, Method& resolved) {
  constexpr uint16_t kVisibleEverywhere = acc::kPublic | acc::kProtected;
  const Name name = resolved.name();
  const Name descriptor = resolved.descriptor();
  Method* lowest = nullptr;
  Method* lowest_in_package = nullptr;
  for (Class* klass = &receiver; klass != nullptr; klass = klass->super) {
    Method* method = klass == resolved.holder ? &resolved : overridable_method(*klass, name, descriptor);
    if (method == nullptr) continue;
    if (resolved.is(kVisibleEverywhere)) return method;
    if (lowest == nullptr) lowest = method;
    if (!klass->in_same_package_as(*resolved.holder)) continue;
    if (method->is(kVisibleEverywhere)) return lowest;
    if (lowest_in_package == nullptr) lowest_in_package = method;
    if (method == &resolved) break;
  }
  return lowest_in_package;
}

InterfaceMethods find_interface_methods(Class& klass, Name name, Name descriptor) {
  const std::span<Secondary> supertypes = klass.secondaries();
  InterfaceMethods found;
  for (const Secondary& candidate : supertypes) {
    Method* method = candidate.type->is_interface() ? overridable_method(*candidate.type, name, descriptor) : nullptr;
    if (method == nullptr) continue;
    const bool redeclared = std::any_of(supertypes.begin(), supertypes.end(), [&](const Secondary& other) {
      return other.type->is_interface() && find_secondary(*other.type, *candidate.type) != nullptr &&
             overridable_method(*other.type, name, descriptor) != nullptr;
    });
    if (redeclared) continue;
    (method->is(acc::kAbstract) ? found.abstract : found.concrete == nullptr ? found.concrete : found.rival) = method;
  }
  return found;
}

}  // namespace ijen
