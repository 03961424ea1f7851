#include "execution/superseding.h"

#include <algorithm>
#include <unordered_set>

#include "baseline/compiled_methods.h"
#include "code/cells.h"
#include "code/code.h"
#include "debugging/vital_methods.h"
#include "loading/class_space.h"
#include "loading/loader.h"
#include "loading/resolve.h"
#include "machine/stubs.h"
#include "optimizer/broker/broker.h"
#include "tiering/installed/optimized_code.h"

namespace ijen {
namespace {

constinit std::atomic<const void*> forwarding_entry = nullptr;

// Makes each method of an old version pass its calls on to its successor.
void pass_calls_on(const Class& klass) {
  for (const Class* version = klass.previous_version; version != nullptr; version = version->previous_version) {
    for (Method& method : version->methods()) {
      // That stub tells a method that was removed from an abstract one.
      method.entry =
          method.history()->successor != nullptr ? forwarding_entry.load() : address_of(Stub::ThrowAbstractMethod);
      if (uint32_t* cells = method.extras().cells) cells[kVersionCell] = Meta(&method.version()).bits();
    }
  }
}

void empty_dispatch_tables(Class& klass) {
  if (klass.is_interface()) return;
  std::fill_n(klass.vtable(), klass.vtable_length, nullptr);
  for (const Secondary& entry : klass.secondary_table.all()) {
    if (entry.itable != nullptr) std::fill_n(entry.itable.get(), entry.type->vtable_length, nullptr);
  }
}

bool is_new_in_this_version(Method& method) { return &method.first_version() == &method; }

bool has_rewritten_method(const Class* klass) {
  return std::ranges::any_of(klass->methods(),
                             [](const Method& method) { return method.has_mark(Method::kRewritten); });
}

// An added method may hide or override one that references have resolved to.
class HiddenMethods {
 public:
  explicit HiddenMethods(std::span<Class* const> redefined) {
    for (const Class* klass : redefined) {
      for (Method& method : klass->methods()) {
        const bool is_initializer = method.name().text().starts_with('<');
        if (is_new_in_this_version(method) && !is_initializer) add_those_behind(method);
      }
    }
  }

  bool is_empty() const { return addresses_.empty(); }
  // The word of a static call is negated.
  bool is_link_to_one(uint32_t word) const { return addresses_.contains(word) || addresses_.contains(-word); }

  void unlink_from(const Class& version) const {
    if (version.slots == nullptr) return;
    for (size_t i = 0; i < version.file->pool().size(); ++i) {
      const auto index = static_cast<PoolIndex>(i);
      const Tag tag = version.file->tag(index);
      if ((tag != Tag::MethodRef && tag != Tag::InterfaceMethodRef) || version.file->is_signature_polymorphic(index))
        continue;
      MethodSlot& slot = version.slot(index).method;
      if (!is_link_to_one(slot.resolved.bits()) && !is_link_to_one(slot.direct)) continue;
      slot.resolved = nullptr;
      slot.dispatched = nullptr;
      slot.direct = 0;
    }
  }

 private:
  void add_those_behind(const Method& added) {
    auto add = [&](const Class* type) {
      for (; type != nullptr; type = type->previous_version) {
        if (Method* namesake = type->declared_method(added.name(), added.descriptor()))
          addresses_.insert(Meta(namesake).bits());
      }
    };
    for (const Class* ancestor = added.holder->super; ancestor != nullptr; ancestor = ancestor->super) add(ancestor);
    for (Class* secondary : added.holder->secondaries()) add(secondary);
    add(added.holder->previous_version);
  }

  std::unordered_set<uint32_t> addresses_;
};

}  // namespace

bool prepare_superseding() {
  if (forwarding_entry == nullptr) forwarding_entry = generate_forwarding();
  return forwarding_entry != nullptr;
}

void withdraw_built_in(Method& native) {
  ++interventions;
  native.marks |= Method::kRewritten;
  // So that the run cache offers no code that has its intrinsic.
  native.holder->shape = native.holder->shape.with(native.index());
  native.entry = Method::first_call_entry;
  invalidate_code_for_agent([](const Code& /*code*/) { return true; });
}

void supersede_code(std::span<Class* const> classes) {
  ++interventions;
  const HiddenMethods hidden(classes);
  // Code keeps no list of the intrinsics that it has used.
  const bool may_lose_intrinsics = std::ranges::any_of(classes, has_rewritten_method);
  auto is_superseded = [](const Method* method) { return method->has_mark(Method::kSuperseded); };
  invalidate_code_for_agent([&](const Code& code) {
    const OptimizedInfo& info = *code.optimized_info();
    return may_lose_intrinsics || !hidden.is_empty() || std::ranges::any_of(info.parsed, is_superseded) ||
           std::ranges::any_of(info.assumed_final, is_superseded);
  });
  debugging::review_object_constructor();
  for (const Class* klass : classes) pass_calls_on(*klass);
  for_each_enlisted_class([&](Class& klass) {
    if (std::ranges::any_of(classes, [&](const Class* changed) { return klass.is_subtype_of(*changed); }))
      empty_dispatch_tables(klass);
    for (const Class* version = &klass; version != nullptr && !hidden.is_empty(); version = version->previous_version)
      hidden.unlink_from(*version);
  });
  if (!hidden.is_empty()) forget_call_targets([&](uint32_t word) { return hidden.is_link_to_one(word); });
}

}  // namespace ijen
