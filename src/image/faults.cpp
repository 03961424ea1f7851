#include "image/faults.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "heap/heap.h"
#include "image/audit.h"
#include "library/packages.h"
#include "loading/packages.h"
#include "loading/unload.h"
#include "object/known.h"
#include "object/shape.h"

namespace ijen::image {
namespace {

// Empty if the object may be in the image.
std::string_view fault_of(Ref<> object) {
  if (object->klass().has(trait::kProvisional)) return "its class is not kept";
  if (object->klass().has(trait::kFinalizable)) return "it has a finalizer";
  if (object->size() > heap::kImagePartSize / 4) return "it is too large";
  if (is_instance(object, KnownClass::Thread)) return "it is a thread";
  if (is_instance(object, KnownClass::MemberName) && known::MemberName_clazz.get(object)) {
    const bool is_static = (known::MemberName_flags.get(object) & acc::kStatic) != 0;
    if (is_static && class_of_mirror(known::MemberName_clazz.get(object)).has(trait::kProvisional)) {
      return "it would not initialize its class";
    }
  }
  if (object->klass().kind != ClassKind::Mirror) return {};
  const Class& klass = class_of_mirror(object);
  if (klass.module != &java_base()) return "it is not of java.base";
  if (klass.state == ClassState::Initializing || klass.state == ClassState::Erroneous)
    return "its initializer has not finished";
  if (klass.file != nullptr && klass.is_initialized() && !klass.has(trait::kProvisional) &&
      has_provisional_supertype(klass)) {
    return "a supertype of it is not kept";
  }
  return {};
}

// Whether an initializer that runs again would come by the same object, or nobody could tell.
bool is_found_again(Ref<> object, const std::unordered_set<uint32_t>& in_kept_statics) {
  const Class& klass = object->klass();
  const bool is_box =
      klass.package() == packages::kJavaLang && klass.super != nullptr && klass.super->known_id == KnownClass::Number;
  return in_kept_statics.contains(object.bits()) || is_box || klass.kind == ClassKind::Mirror ||
         is_instance(object, KnownClass::String) || is_instance(object, KnownClass::ClassLoader) ||
         is_instance(object, KnownClass::Module) || is_instance(object, KnownClass::MethodType) ||
         is_instance(object, KnownClass::MethodHandle) || klass.has(trait::kHidden);
}

void audit_objects(const ObjectCopy& copy, std::span<const Dropped> dropped, std::vector<std::string>& faults) {
  std::unordered_set<const Class*> reported;
  std::unordered_set<uint32_t> in_kept_statics;
  for (const Ref<> object : copy.originals()) {
    const bool is_mirror = object->klass().kind == ClassKind::Mirror;
    const Class& subject = is_mirror ? class_of_mirror(object) : object->klass();
    if (const std::string_view fault = fault_of(object); !fault.empty() && reported.insert(&subject).second) {
      faults.push_back(fmt::format("{}: {}", copy.path_to(object), fault));
    }
    for (const Field& field : is_mirror ? subject.fields() : std::span<Field>()) {
      if (field.is_static() && field.type() == BasicType::Reference)
        in_kept_statics.insert(object->get<Ref<>>(field.offset).bits());
    }
  }
  const std::vector<Field*> taken_back = fields_with_rule(FieldRule::TakenBack);
  for (const auto& [field, object] : dropped) {
    if (!copy.copy_of(object) || is_found_again(object, in_kept_statics) || std::ranges::count(taken_back, field) != 0)
      continue;
    faults.push_back(fmt::format("{}: {}.{} would be another object", copy.path_to(object), field->holder->java_name(),
                                 field->name().text()));
  }
}

// A VM whose options ask for another module graph clears these places. Nothing else may lead to the old one.
void audit_other_ways_to_graph(std::vector<std::string>& faults) {
  std::vector<std::pair<StoredRef*, Ref<>>> cut;
  auto cut_off = [&](StoredRef* place) { cut.emplace_back(place, std::exchange(*place, nullptr)); };
  for (const Field* field : fields_with_rule(FieldRule::Graph))
    cut_off(field->holder->mirror->address_at<StoredRef>(field->offset));
  for_each_boot_class([&](const Class& klass) { cut_off(known::Class_module.address(klass.mirror)); });

  ObjectCopy rest(metaspace::kHighest, {});
  for_each_boot_class([&](const Class& klass) {
    if (is_permanent(klass)) rest.add_root(klass.mirror, "the boot loader");
  });
  const auto found = std::ranges::find_if(rest.originals(), [](Ref<> object) {
    return is_instance(object, KnownClass::ClassLoader) ||
           (is_instance(object, KnownClass::Module) && known::Module_vm_module.get(object) != 0);
  });
  if (found != rest.originals().end()) faults.push_back(rest.path_to(*found) + ": it is of the module graph");
  for (const auto& [place, object] : cut) *place = object;
}

// A reference is resolved only when it is used.
void audit_questions(const Class& klass, std::vector<std::string>& faults) {
  if (klass.file == nullptr || !klass.slots || klass.has(trait::kProvisional) || may_ask_questions(klass)) return;
  for (size_t i = 0; i < klass.file->pool().size(); ++i) {
    const auto index = static_cast<PoolIndex>(i);
    const Method* called = klass.file->tag(index) == Tag::MethodRef ? klass.slot(index).method.resolved : nullptr;
    if (called == nullptr || !is_question(*called)) continue;
    faults.push_back(
        fmt::format("{} has called {}.{}", klass.java_name(), called->holder->java_name(), called->name().text()));
  }
}

}  // namespace

std::vector<std::string> find_faults(const ObjectCopy& copy, std::span<const Dropped> dropped) {
  std::vector<std::string> faults;
  audit_objects(copy, dropped, faults);
  audit_other_ways_to_graph(faults);
  for_each_boot_class([&](const Class& klass) { audit_questions(klass, faults); });
  return faults;
}

}  // namespace ijen::image
