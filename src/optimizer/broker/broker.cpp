#include "optimizer/broker/broker.h"

#include <algorithm>

#include "library/packages.h"
#include "loading/loader.h"
#include "object/known.h"

namespace ijen {
namespace {

// Reflection can write other final instance fields, and JNI writes those of System.
bool is_truly_final(const Field& field) {
  const Class& holder = *field.holder;
  if (!field.is(acc::kFinal)) return false;
  if (field.is_static()) return &holder != loaded_class(KnownClass::System) || field.type() != BasicType::Reference;
  if (holder.has(trait::kHidden | trait::kRecord)) return true;
  return holder.loader->is_boot() && packages::has_trusted_finals(holder.package(), holder.name.text());
}

}  // namespace

FieldMark FieldMark::of(Ref<> holder, uint64_t place) {
  const bool has_statics = holder->klass().kind == ClassKind::Mirror;
  const Class& klass = has_statics ? class_of_mirror(holder) : holder->klass();
  return {klass.shape.start(), place};
}

Class& Broker::keep(Class& klass) {
  inquiry_.number_of(klass);
  if (!is_permanent(klass)) objects_[mirror(klass)->value].is_needed = true;
  return klass;
}

Class& Broker::adopt(Class& klass) {
  if (inquiry_.find(klass)) return keep(klass);
  const ClassMark mark = ClassMark::of(&klass);
  inquiry_.suppose({Topic::ClassWithMark, 0, mark.shape}, klass.innermost_element());
  // For an array, a question for each dimension leads from the element to it.
  Class* reached = &klass.innermost_element();
  while (reached != &klass) reached = array_class(*reached);
  return keep(klass);
}

ir::Node* Broker::constant(Class& user, uint32_t number) {
  const Answer answer = ask(Topic::Constant, user, number);
  return answer.exists ? object(answer.object) : nullptr;
}

bool Broker::only_reads(Method& method) {
  return method.primitive == HandlePrimitive::None && ask(Topic::OnlyReads, *method.holder, method.index()).exists;
}

const Profile& Broker::profile_of(Method& method) {
  const auto [found, is_new] = profiles_.try_emplace(&method, method);
  if (is_new) complete_profile_(method, found->second);
  return found->second;
}

Class* Broker::initialized_class(KnownClass id) {
  const Class* klass = loaded_class(id);
  return klass != nullptr && klass->is_initialized() && is_initialized(known_class(id)) ? &known_class(id) : nullptr;
}

size_t Broker::note_parsed(Method& method) {
  const size_t number = std::find(parsed_.begin(), parsed_.end(), &method) - parsed_.begin();
  if (number == parsed_.size()) parsed_.emplace_back(&method);
  return number;
}

ir::Node* Broker::object(Ref<> value) {
  if (!value) return graph_.null();
  const uint32_t number = inquiry_.number_of(value);
  if (number >= objects_.size()) objects_.resize(number + 1);
  ir::Node*& node = objects_[number].node;
  if (node == nullptr) {
    node = graph_.make(ir::Op::Object, ir::Type::Ref);
    node->value = number;
    node->known = {&value->klass(), true, true};
  }
  return node;
}

ir::Node* Broker::constant(BasicType type, const Answer& answer, int stable_dimensions) {
  if (type != BasicType::Reference) return graph_.constant(ir::type_of(type), static_cast<int64_t>(answer.bits));
  ir::Node* node = object(answer.object);
  if (answer.object) node->stable_dimensions = std::max<int>(node->stable_dimensions, stable_dimensions);
  return node;
}

// A call site's target is final in name only, so the code is invalidated if it changes.
ir::Node* Broker::fold_call_site(const ir::Node* site) {
  if (!folds_call_sites_) return nullptr;
  const Answer answer = ask(Topic::CallSiteTarget, site);
  if (!answer.exists) return nullptr;
  ir::Node* target = object(answer.object);
  objects_[site->value].is_needed = true;
  call_sites_.push_back({site, target});
  return target;
}

ir::Node* Broker::constant_field(const ir::Node* holder, const Field& field) {
  if (!holder->is(ir::Op::Object)) return nullptr;
  // Code that can never run may ask for a field that the object lacks.
  if (!field.is_static() && !holder->known.klass->is_subtype_of(*field.holder)) return nullptr;
  if (field.is_static() && !field.holder->is_initialized()) return nullptr;  // Its initializer may yet write it.
  const bool is_call_site_target = field.holder == loaded_class(KnownClass::CallSite) && !field.is_static() &&
                                   field.offset == known::CallSite_target.offset;
  if (is_call_site_target) return fold_call_site(holder);
  const bool is_stable = (field.info->hints & hint::kStable) != 0 && field.holder->has(trait::kPrivileged);
  const bool is_final = is_truly_final(field);
  if (!is_final && !is_stable) return nullptr;
  const uint64_t place = ObjectPart{field.type(), static_cast<uint64_t>(field.offset)}.encoded();
  if (std::find(unfolded_.begin(), unfolded_.end(), FieldMark::of(object_of(holder), place)) != unfolded_.end())
    return nullptr;
  const Answer answer = ask(is_final ? Topic::FinalField : Topic::StableField, holder, place);
  if (!answer.exists) return nullptr;
  // @Stable on a field of an array type also holds for the elements, in each dimension.
  const auto dimensions = static_cast<int>(field.descriptor().text().find_first_not_of('['));
  return constant(field.type(), answer, is_stable ? dimensions : 0);
}

ir::Node* Broker::constant_element(const ir::Node* array, int64_t index, BasicType type) {
  if (!array->is(ir::Op::Object) || array->stable_dimensions == 0) return nullptr;
  if (!array->known.klass->is_array() || array->known.klass->element_type != type || index < 0) return nullptr;
  const Answer answer = ask(Topic::StableElement, array, ObjectPart{type, static_cast<uint64_t>(index)}.encoded());
  return answer.exists ? constant(type, answer, array->stable_dimensions - 1) : nullptr;
}

bool Broker::call_sites_are_unchanged() const {
  return std::all_of(call_sites_.begin(), call_sites_.end(), [&](const FoldedCallSite& site) {
    return known::CallSite_target.get(object_of(site.site)) == object_of(site.target);
  });
}

bool Broker::assume_final(Method& method) {
  if (method.holder->is_interface() || method.is(acc::kAbstract) || method.has_mark(Method::kSuperseded)) return false;
  if (!ask(Topic::IsNotOverridden, *method.holder, method.index()).exists) return false;
  keep(*method.holder);
  if (std::find(assumed_final_.begin(), assumed_final_.end(), &method) == assumed_final_.end())
    assumed_final_.emplace_back(&method);
  return true;
}

bool Broker::assume_initializing(Class& klass) {
  if (klass.state != ClassState::Initializing) return false;
  inquiry_.forbid_repeating();
  if (std::ranges::count(assumed_initializing_, Meta(&klass)) == 0) assumed_initializing_.emplace_back(&keep(klass));
  return true;
}

}  // namespace ijen
