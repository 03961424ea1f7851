#include "loading/build.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "base/flags.h"
#include "base/imaged.h"
#include "base/settings.h"
#include "classfile/hints.h"
#include "heap/heap.h"
#include "loading/layout.h"
#include "loading/loader.h"
#include "loading/modules.h"
#include "loading/written_parts.h"
#include "object/modifiers.h"
#include "runtime/exceptions.h"

namespace ijen {
namespace {

// Two cache lines, since processors fetch them in pairs.
constexpr uint32_t kContendedPadding = 128;

IMAGED Apart<std::atomic<uint32_t>> last_class_serial;
IMAGED bool mirrors_are_possible = false;

template <class T>
T* copy_to(Arena& arena, std::span<const T> items) {
  if (items.empty()) return nullptr;
  T* copy = arena.make_array<T>(items.size());
  std::copy(items.begin(), items.end(), copy);
  return copy;
}

// Overriding is left to selection, so a method gets an index of its own even where it overrides another.
Method* make_methods(Arena& arena, const ClassFile& file, uint32_t& vtable_length) {
  if (file.methods().empty()) return nullptr;
  auto* const methods = arena.make_array<Method>(file.methods().size());
  Method* method = methods;
  for (const MethodInfo& info : file.methods()) {
    method->entry.store(Method::first_call_entry, std::memory_order_relaxed);
    method->info = &info;
    method->dispatch_index = is_dispatched(file, info) ? static_cast<int32_t>(vtable_length++) : Method::kNotDispatched;
    ++method;
  }
  return methods;
}

void make_fields(Class& klass) {
  const std::span<const FieldInfo> infos = klass.file->fields();
  if (infos.empty()) return;
  klass.field_list = klass.arena->make_array<Field>(infos.size());
  for (size_t i = 0; i < infos.size(); ++i) klass.fields()[i] = {&klass, {}, &infos[i]};
}

void fill_display(Class& klass) {
  const Class* super = klass.super;
  if (super == nullptr) return add_to_display(klass, 0);
  std::copy_n(super->display, Class::kDisplaySize, klass.display);
  const auto depth = std::find(klass.display, std::end(klass.display), nullptr) - klass.display;
  if (!klass.is_interface() && depth < Class::kDisplaySize) add_to_display(klass, static_cast<int>(depth));
}

void list_secondaries(Class& klass) {
  Class* super = klass.super;
  if (super == nullptr) return;
  const bool super_is_deep = super->check_offset == 0;
  size_t most = super->secondary_count + (super_is_deep ? 1 : 0);
  for (const Class* direct : klass.interfaces()) most += direct->secondary_count + 1;
  if (most == 0) return;

  std::vector<Meta<Class>> backwards;
  backwards.reserve(most);
  // Open addressing, at most half full.
  std::vector<Meta<Class>> seen(std::bit_ceil(2 * most));
  auto add = [&](Meta<Class> type) {
    size_t at = type.bits() * uint64_t{0x9e3779b97f4a7c15} >> 32;
    for (; seen[at &= seen.size() - 1] != nullptr; ++at) {
      if (seen[at] == type) return;
    }
    backwards.push_back(seen[at] = type);
  };
  auto add_all = [&](std::span<const Meta<Class>> inherited) {
    for (size_t i = inherited.size(); i-- > 0;) add(inherited[i]);
  };
  for (Class* direct : klass.interfaces()) add(direct);
  for (const Class* direct : klass.interfaces()) add_all(direct->secondaries());
  if (super_is_deep) add(super);
  add_all(super->secondaries());

  klass.secondary_count = static_cast<uint32_t>(backwards.size());
  klass.secondary_list = klass.arena->make_array<Meta<Class>>(backwards.size());
  std::ranges::reverse_copy(backwards, klass.secondaries().begin());
}

// Copies the offsets of the declared fields that the table of the JDK has, either the static ones or the others.
void note_known_offsets(const Class& klass, bool statics) {
  known::for_each_field_of(klass.known_id, [&](const known::FieldRow& row) {
    if (row.kind == known::FieldKind::Hidden || row.is_static != statics) return;
    const Field* field = klass.declared_field(Name(row.name), Name(row.descriptor));
    if (field != nullptr && field->is_static() == statics) {
      known::offset_of(row.id) = field->offset;
    } else if (row.kind == known::FieldKind::Required) {
      fatal("this JDK's {} lacks the field {}", klass.java_name(), row.name);
    } else if (row.kind == known::FieldKind::ForShortCut) {
      known::short_cut_lacks_field = true;
    }
  });
}

// `places` are in order of offset, as far as references go.
void list_reference_runs(Class& klass, std::span<const FieldPlace> places, int32_t untraced_offset) {
  std::vector<ReferenceRun> runs;
  for (const FieldPlace& place : places) {
    if (place.type != BasicType::Reference || *place.offset == untraced_offset) continue;
    if (runs.empty()) runs.assign(klass.reference_runs().begin(), klass.reference_runs().end());
    const auto offset = static_cast<uint32_t>(*place.offset);
    if (!runs.empty() && runs.back().offset + runs.back().count * sizeof(StoredRef) == offset) {
      ++runs.back().count;
    } else {
      runs.push_back({offset, 1});
    }
  }
  if (runs.empty()) return;
  klass.runs = copy_to<ReferenceRun>(*klass.arena, runs);
  klass.run_count = static_cast<uint16_t>(runs.size());
}

// Fields that may share cache lines with one another, and with no others.
struct ContendedGroup {
  std::string_view name;
  std::vector<FieldPlace> places = {};
};

// A field whose group has no name is alone in it.
ContendedGroup& group_named(std::vector<ContendedGroup>& groups, std::string_view name) {
  const auto found = name.empty() ? groups.end() : std::ranges::find(groups, name, &ContendedGroup::name);
  return found != groups.end() ? *found : groups.emplace_back(ContendedGroup{name});
}

uint32_t first_field_offset(const Class& klass, std::span<const FieldPlace> places) {
  const uint32_t start = klass.super != nullptr ? klass.super->fields_end : Object::kHeaderSize;
  // Libraries find the hidden AccessibleObject.override, which is at 12, through a class with one boolean. Such an
  // object takes 16 bytes wherever that is.
  constexpr uint32_t kOverrideOffset = 12;
  const bool is_lone_flag = start == Object::kHeaderSize && places.size() == 1 &&
                            places[0].type == BasicType::Boolean && klass.known_id != KnownClass::Boolean;
  return is_lone_flag ? kOverrideOffset : start;
}

void lay_out_instance(Class& klass) {
  auto is_contended = [&](uint16_t hints) {
    return (hints & hint::kContended) != 0 && klass.has(trait::kPrivileged | trait::kPadsContended);
  };
  std::vector<FieldPlace> places;
  std::vector<ContendedGroup> contended;
  for (Field& field : klass.fields()) {
    if (field.is_static()) continue;
    if (places.empty()) places.reserve(klass.fields().size());
    std::vector<FieldPlace>& list = is_contended(field.info->hints)
                                        ? group_named(contended, contention_group(*klass.file, *field.info)).places
                                        : places;
    list.push_back({field.type(), &field.offset});
  }
  known::for_each_field_of(klass.known_id, [&](const known::FieldRow& row) {
    if (row.kind == known::FieldKind::Hidden)
      places.push_back({basic_type_of(row.descriptor[0]), &known::offset_of(row.id)});
  });

  const bool wholly_contended = is_contended(klass.file->hints());
  uint32_t end = first_field_offset(klass, places);
  end = pack_fields(places, wholly_contended ? end + kContendedPadding : end);
  for (const ContendedGroup& group : contended) {
    end = pack_fields(group.places, end + kContendedPadding);
    places.insert(places.end(), group.places.begin(), group.places.end());
  }
  if (wholly_contended || !contended.empty()) end += kContendedPadding;
  klass.fields_end = end;
  klass.instance_size = align_up(end, object_alignment());

  note_known_offsets(klass, false);
  list_reference_runs(klass, places, klass.known_id == KnownClass::Reference ? known::Reference_referent.offset : 0);
}

void inherit(Class& klass, const Class& super) {
  klass.kind = super.kind;
  klass.reference_kind = super.reference_kind;
  klass.runs = super.runs;
  klass.run_count = super.run_count;
  klass.traits |= super.traits & (trait::kFinalizable | trait::kMagicAccessor);
}

void note_special_role(Class& klass) {
  switch (klass.known_id) {
    case KnownClass::Class: klass.kind = ClassKind::Mirror; break;
    case KnownClass::Reference: klass.kind = ClassKind::Reference; break;
    case KnownClass::SoftReference: klass.reference_kind = ReferenceKind::Soft; break;
    case KnownClass::WeakReference: klass.reference_kind = ReferenceKind::Weak; break;
    case KnownClass::FinalReference: klass.reference_kind = ReferenceKind::Final; break;
    case KnownClass::PhantomReference: klass.reference_kind = ReferenceKind::Phantom; break;
    case KnownClass::MagicAccessorImpl: klass.traits |= trait::kMagicAccessor; break;
    default: break;
  }
}

bool only_returns(const Method& method) {
  constexpr uint8_t kReturn = 0xb1;
  return method.code().size() == 1 && method.code()[0] == kReturn;
}

void derive_traits(Class& klass) {
  static const Name finalize_name(known::name_of(KnownMethod::Object_finalize));
  static const Name finalize_descriptor(known::descriptor_of(KnownMethod::Object_finalize));
  const Method* finalize = klass.declared_method(finalize_name, finalize_descriptor);
  if (finalize != nullptr && !finalize->is_static() && !klass.is_interface() && settings.finalization_is_enabled) {
    klass.traits = only_returns(*finalize) ? klass.traits & ~trait::kFinalizable : klass.traits | trait::kFinalizable;
  }
  // An agent or a patch may have given it code. Every other class then inherits the trait.
  const Method* object_constructor = klass.super == nullptr ? declared_like(klass, KnownMethod::Object_new) : nullptr;
  if (object_constructor != nullptr && !only_returns(*object_constructor))
    klass.traits |= trait::kRunsObjectConstructor;
  if (is_subclass(klass, KnownClass::Cloneable)) klass.traits |= trait::kCloneable;
  if (klass.is(acc::kFinal) && klass.super == loaded_class(KnownClass::Record) &&
      klass.file->record_component_count()) {
    klass.traits |= trait::kRecord;
  }
}

Digest shape_of(const Class& klass) {
  const uint32_t choices = klass.traits << 2 | klass.loader->is_boot() << 1 | flags.AllowEnhancedClassRedefinition;
  Digest shape = klass.file->digest().with(choices);
  if (klass.super != nullptr) shape = shape.with(klass.super->shape);
  for (const Class* direct : klass.interfaces()) shape = shape.with(direct->shape);
  return shape;
}

Throws<> allocate_mirror(Thread& thread, Class& klass) {
  Class& class_class = *loaded_class(KnownClass::Class);
  std::vector<FieldPlace> statics;
  uint32_t reference_count = 0;
  for (Field& field : klass.fields()) {
    if (!field.is_static()) continue;
    if (statics.empty()) statics.reserve(klass.fields().size());
    statics.push_back({field.type(), &field.offset});
    if (field.type() == BasicType::Reference) ++reference_count;
  }
  const uint32_t size = align_up(pack_references_first(statics, class_class.instance_size), object_alignment());
  note_known_offsets(klass, true);

  auto* object = static_cast<Object*>(heap::allocate_slow(thread, size, Placement::Tenured));
  if (object == nullptr) return raise_out_of_memory(thread, "Java heap space");
  const Ref<> mirror(object);
  known::Class_mirror_size.set(mirror, size);
  known::Class_static_reference_count.set(mirror, reference_count);
  known::Class_vm_class.set(mirror, Meta(&klass).bits());
  object->set_class(class_class);
  known::Class_classLoader.set(mirror, klass.loader->object());
  if (klass.is_array()) known::Class_componentType.set(mirror, klass.component->mirror);
  klass.modifiers = source_modifiers(klass);
  if (known::has(KnownFieldId::Class_modifiers)) {
    known::Class_modifiers.set(mirror, klass.modifiers);
    known::Class_primitive.set(mirror, klass.is_primitive());
  }
  klass.mirror = mirror;
  return {};
}

}  // namespace

bool is_dispatched(const ClassFile& file, const MethodInfo& method) {
  if ((method.flags & (acc::kPrivate | acc::kStatic | acc::kFinal)) != 0) return false;
  return (file.flags() & acc::kFinal) == 0 && !file.utf8(method.name).text().starts_with('<');
}

void add_to_display(Class& klass, int depth) {
  klass.display[depth] = &klass;
  klass.check_offset = offsetof(Class, display) + depth * sizeof(Meta<Class>);
}

Class& build_class(const Class& draft) {
  Arena& arena = *draft.arena;
  const uint32_t reserved = flags.AllowEnhancedClassRedefinition ? kAddedMethodsIndex + 1 : 0;
  uint32_t vtable_length = draft.super != nullptr && !draft.is_interface() ? draft.super->vtable_length : reserved;
  Method* methods = make_methods(arena_for(WrittenPart::Methods, draft), *draft.file, vtable_length);
  const size_t vtable_size = draft.is_interface() ? 0 : vtable_length * sizeof(Meta<Method>);

  Class& klass = *new (arena.allocate(sizeof(Class) + vtable_size)) Class();
  klass.file = draft.file;
  klass.name = draft.name;
  klass.known_id = draft.known_id;
  klass.flags = draft.flags;
  klass.traits = draft.traits;
  if (!flags.RestrictContended && !klass.has(trait::kPrivileged)) klass.traits |= trait::kPadsContended;
  klass.loader = draft.loader;
  klass.module = draft.module;
  klass.arena = draft.arena;
  klass.super = draft.super;
  klass.interface_list = draft.interface_list;
  klass.interface_count = draft.interface_count;
  klass.element_type = BasicType::Reference;
  klass.vtable_length = vtable_length;
  klass.method_list = methods;
  for (Method& method : klass.methods()) method.holder = &klass;
  make_fields(klass);

  if (klass.super != nullptr) inherit(klass, *klass.super);
  note_special_role(klass);
  fill_display(klass);
  list_secondaries(klass);
  klass.secondary_table = SecondaryTable::of(klass.secondaries(), *klass.arena);
  lay_out_instance(klass);
  derive_traits(klass);
  klass.shape = shape_of(klass);
  return klass;
}

Throws<> create_mirror(Thread& thread, Class& klass) {
  if (mirrors_are_possible) TRY(allocate_mirror(thread, klass));
  // In one step, so that whoever defines java.base either finds the class or has finished.
  const Locked locked(klass.loader->mutex());
  if (klass.mirror) known::Class_module.set(klass.mirror, klass.module->object());
  if (klass.super != nullptr) klass.traits |= klass.super->traits & trait::kRunsObjectConstructor;
  klass.serial = ++last_class_serial.value;
  enlist_class(klass);
  return {};
}

Throws<> create_first_mirrors(Thread& thread) {
  // Oldest first, which puts a component before its array.
  std::vector<Class*> classes;
  for (Class* klass = Loader::boot().space().classes; klass != nullptr; klass = klass->next) classes.push_back(klass);
  std::reverse(classes.begin(), classes.end());
  for (Class* klass : classes) TRY(allocate_mirror(thread, *klass));
  mirrors_are_possible = true;
  return {};
}

}  // namespace ijen
