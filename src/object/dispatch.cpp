#include "object/dispatch.h"

#include <algorithm>
#include <unordered_set>
#include <vector>

namespace ijen {
namespace {

Method* overridable_method(const Class& klass, Name name, Name descriptor) {
  Method* method = klass.declared_method(name, descriptor);
  return method != nullptr && !method->is(acc::kPrivate | acc::kStatic) ? method : nullptr;
}

// Methods that redefinitions have added share one entry, which stays empty.
Method* remember(Meta<Method>& entry, const Method& resolved, Method& selected) {
  if (!resolved.has_mark(Method::kAdded)) entry.release(&selected.current());
  return &selected.current();
}

Method* select_class_method(Class& receiver, Method& resolved) {
  Meta<Method>& entry = receiver.vtable()[resolved.dispatch_index];
  if (Method* known = entry.acquire()) return known;
  Method* selected = find_override(receiver, resolved);
  return selected->is(acc::kAbstract) ? nullptr : remember(entry, resolved, *selected);
}

Method* select_interface_method(Class& receiver, Method& resolved) {
  Secondary* secondary = receiver.secondary_table.find(*resolved.holder);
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
  return remember(entry, resolved, *selected);
}

// Keeps the maximally specific ones, in their order. An interface has more supertypes than any that it extends, so
// going by that count looks through the supertypes only of those that stay.
void drop_redeclared(std::vector<Method*>& candidates) {
  std::vector<Method*> lowest_first = candidates;
  std::sort(lowest_first.begin(), lowest_first.end(),
            [](Method* a, Method* b) { return a->holder->secondary_count > b->holder->secondary_count; });
  std::unordered_set<const Class*> redeclared;
  for (const Method* method : lowest_first) {
    if (redeclared.contains(method->holder)) continue;
    for (Class* above : method->holder->secondaries()) redeclared.insert(above);
  }
  std::erase_if(candidates, [&](const Method* method) { return redeclared.contains(method->holder); });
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
  std::vector<Method*> candidates;
  for (Class* supertype : klass.secondaries()) {
    Method* method = supertype->is_interface() ? overridable_method(*supertype, name, descriptor) : nullptr;
    if (method != nullptr) candidates.push_back(method);
  }
  if (candidates.size() > 1) drop_redeclared(candidates);
  InterfaceMethods found;
  for (Method* method : candidates) {
    (method->is(acc::kAbstract) ? found.abstract : found.concrete == nullptr ? found.concrete : found.rival) = method;
  }
  return found;
}

Method* lookup_in_superclasses(Class& holder, Name name, Name descriptor, bool skips_static) {
  for (Class* klass = &holder; klass != nullptr; klass = klass->super) {
    Method* method = klass->declared_method(name, descriptor);
    if (method == nullptr || (skips_static && method->is_static())) continue;
    const bool is_objects = holder.is_interface() && klass != &holder;
    return is_objects && (!method->is(acc::kPublic) || method->is_static()) ? nullptr : method;
  }
  return nullptr;
}

Method* lookup_method(Class& holder, Name name, Name descriptor) {
  Method* method = lookup_in_superclasses(holder, name, descriptor, false);
  return method != nullptr ? method : find_interface_methods(holder, name, descriptor).any();
}

}  // namespace ijen
