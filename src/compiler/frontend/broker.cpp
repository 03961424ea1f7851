#include "compiler/frontend/broker.h"

#include <algorithm>

#include "object/known.h"
#include "runtime/loading/loader.h"

namespace ijen {
namespace {

// Reflection can write other final instance fields, and JNI writes those of System.
bool is_truly_final(const Field& field) {
  const Class& holder = *field.holder;
  if (!field.is(acc::kFinal)) return false;
  if (field.is_static()) return &holder != loaded_class(KnownClass::System) || field.type() != BasicType::Reference;
  if (holder.has(trait::kHidden | trait::kRecord)) return true;
  const std::string_view package = holder.package();
  return holder.loader->is_boot() &&
         (package == "java/lang" || package == "java/lang/invoke" || package.starts_with("sun/invoke") ||
          holder.name.text().ends_with("FieldUpdaterImpl"));
}

}  // namespace

Class& Broker::keep(Class& klass) {
  if (!is_permanent(klass)) objects_[object(klass.mirror)->value].is_needed = true;
  return klass;
}

ir::Node* Broker::object(Ref<> value) {
  if (!value) return graph_.null();
  for (const Kept& kept : objects_) {
    if (kept.handle.get() == value) return kept.node;
  }
  ir::Node* node = graph_.make(ir::Op::Object, ir::Type::Ref);
  node->value = static_cast<int64_t>(objects_.size());
  node->known = {&value->klass(), true, true};
  objects_.push_back({scope_.root(value), node});
  return node;
}

ir::Node* Broker::constant(BasicType type, Value value, int stable_dimensions) {
  if (type != BasicType::Reference) return graph_.constant(ir::type_of(type), value.as<int64_t>());
  ir::Node* node = object(value.ref());
  if (value.ref()) node->stable_dimensions = std::max<int>(node->stable_dimensions, stable_dimensions);
  return node;
}

ir::Node* Broker::constant_field(const ir::Node* holder, const Field& field) {
  if (!holder->is(ir::Op::Object)) return nullptr;
  const Ref<> owner = object_of(holder);
  // Code that can never run may ask for a field that the object lacks.
  if (!field.is_static() && !owner->klass().is_subtype_of(*field.holder)) return nullptr;
  const Value value = owner->get_value(field.type(), field.offset);
  const bool is_stable = (field.info->hints & hint::kStable) != 0 && field.holder->has(trait::kPrivileged);
  // A call site's target is final in name only.
  if (field.holder == loaded_class(KnownClass::CallSite) && !field.is_static() &&
      field.offset == known::CallSite_target.offset) {
    if (!folds_call_sites_ || !value.ref()) return nullptr;
    ir::Node* target = object(value.ref());
    objects_[holder->value].is_needed = true;
    call_sites_.push_back({holder, target});
    return target;
  }
  if (!is_truly_final(field) && !(is_stable && value.bits() != 0)) return nullptr;
  return constant(field.type(), value,
                  is_stable ? static_cast<int>(field.descriptor().text().find_first_not_of('[')) : 0);
}

ir::Node* Broker::constant_element(const ir::Node* array, int64_t index, BasicType type) {
  if (!array->is(ir::Op::Object) || array->stable_dimensions == 0) return nullptr;
  const Ref<Array> elements = object_of(array).as<Array>();
  if (!elements->klass().is_array() || elements->klass().element_type != type || index < 0 ||
      index >= elements->length())
    return nullptr;
  const Value value = elements->get_value(type, static_cast<ptrdiff_t>(Array::element_offset(type, index)));
  return value.bits() != 0 ? constant(type, value, array->stable_dimensions - 1) : nullptr;
}

bool Broker::call_sites_are_unchanged() const {
  return std::all_of(call_sites_.begin(), call_sites_.end(), [&](const FoldedCallSite& site) {
    return known::CallSite_target.get(object_of(site.site)) == object_of(site.target);
  });
}

bool Broker::assume_final(Method& method) {
  if (method.holder->is_interface() || method.is(acc::kAbstract) ||
      (method.overriding.load() & Method::kOverridden) != 0)
    return false;
  keep(*method.holder);
  if (std::find(assumed_final_.begin(), assumed_final_.end(), &method) == assumed_final_.end())
    assumed_final_.emplace_back(&method);
  return true;
}

}  // namespace ijen
