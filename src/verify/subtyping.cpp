#include "verify/subtyping.h"

#include <algorithm>

namespace ijen {
namespace {

using known_type::kObject;

// The price of a question to the oracle, which also bounds the number of answers that are kept.
constexpr size_t kStepsPerQuestion = 256;
constexpr size_t kStepsPerLookup = 8;

uint64_t pair_key(SlotType first, SlotType second) { return uint64_t{first.element()} << 32 | second.element(); }

bool is_array_interface(SlotType type) { return type == known_type::kCloneable || type == known_type::kSerializable; }

// Sees int[][] as Object[].
SlotType without_primitive_element(SlotType type) {
  return type.has_primitive_element() ? kObject.with_dimensions(type.dimensions() - 1) : type;
}

}  // namespace

bool Subtyping::is_reference_assignable(SlotType value, SlotType target) {
  if (target.kind() != SlotType::Reference || !value.is_initialized_reference()) return false;
  if (value == SlotType::Null || target == kObject) return true;
  if (target.has_primitive_element()) return false;
  const int spare_dimensions = value.dimensions() - target.dimensions();
  const SlotType target_class = target.with_dimensions(0);
  if (spare_dimensions > 0) return is_array_assignable(value.with_dimensions(spare_dimensions), target_class);
  return spare_dimensions == 0 && !value.has_primitive_element() &&
         is_class_assignable(value.with_dimensions(0), target_class);
}

bool Subtyping::is_array_assignable(SlotType array, SlotType target_class) {
  if (target_class == kObject) return true;
  if (dialect_ == Dialect::Checking)
    return nature_of(target_class) == Nature::Interface && is_array_interface(target_class);
  // HotSpot's inference takes a flat primitive array for an Object, which passes for any interface.
  return is_array_interface(target_class) ||
         (!array.is_reference_array() && nature_of(target_class) == Nature::Interface);
}

bool Subtyping::is_class_assignable(SlotType value, SlotType target) {
  if (target == kObject) return true;
  const Nature nature = nature_of(target);
  if (nature != Nature::Class) return nature == Nature::Interface;
  if (value == kObject || !report_.spend(kStepsPerLookup)) return false;
  const auto known = extends_.find(pair_key(value, target));
  if (known != extends_.end()) return known->second;
  if (report_.failure() || !report_.spend(kStepsPerQuestion)) return false;
  const std::optional<bool> answer = oracle_.extends(types_.element_name(value), types_.element_name(target));
  if (!answer) return report_.oracle_failed();
  extends_.emplace(pair_key(value, target), *answer);
  return *answer;
}

SlotType Subtyping::merge_unequal(SlotType known, SlotType incoming) {
  if (!known.is_initialized_reference() || !incoming.is_initialized_reference()) return SlotType::Top;
  if (known == SlotType::Null) return incoming;
  if (known.is_array() && is_array_interface(incoming)) return incoming;
  known = without_primitive_element(known);
  incoming = without_primitive_element(incoming);
  if (known.dimensions() == incoming.dimensions()) {
    return merge_classes(known.with_dimensions(0), incoming.with_dimensions(0)).with_dimensions(known.dimensions());
  }
  const SlotType flatter = known.dimensions() < incoming.dimensions() ? known : incoming;
  return is_array_interface(flatter.with_dimensions(0)) ? flatter : kObject.with_dimensions(flatter.dimensions());
}

SlotType Subtyping::merge_classes(SlotType known, SlotType incoming) {
  if (known == incoming) return known;
  if (known == kObject || incoming == kObject) return kObject;
  if (nature_of(known) != Nature::Class || nature_of(incoming) != Nature::Class) return kObject;
  const auto found = common_superclasses_.find(pair_key(known, incoming));
  if (found != common_superclasses_.end()) return found->second;
  if (report_.failure() || !report_.spend(kStepsPerQuestion)) return kObject;
  const std::optional<Name> name = oracle_.common_superclass(types_.element_name(known), types_.element_name(incoming));
  if (!name) {
    report_.oracle_failed();
    return kObject;
  }
  return common_superclasses_[pair_key(known, incoming)] = types_.of_name(*name);
}

Subtyping::Nature Subtyping::nature_of(SlotType type) {
  if (natures_.size() <= type.element()) natures_.resize(size_t{2} * type.element(), Nature::Unknown);
  Nature& nature = natures_[type.element()];
  // After a failure the oracle has an exception pending, and must not be asked again.
  if (nature == Nature::Unknown && !report_.failure()) {
    if (const std::optional<ClassOracle::Facts> facts = oracle_.facts(types_.element_name(type))) {
      nature = facts->is_interface ? Nature::Interface : Nature::Class;
    } else {
      report_.oracle_failed();
    }
  }
  return nature;
}

}  // namespace ijen
