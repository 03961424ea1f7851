#include "image/strip.h"

#include <algorithm>

#include "baseline/compiled_methods.h"
#include "heap/heap.h"
#include "image/audit.h"
#include "image/faults.h"
#include "intrinsics/intrinsics.h"
#include "loading/loader.h"
#include "loading/outcomes.h"
#include "loading/packages.h"
#include "loading/unload.h"
#include "runtime/calls.h"
#include "tiering/unloading.h"
#include "verify/frame_map.h"

namespace ijen::image {
namespace {

Throws<> reset_loader(Thread& thread, Handle<> loader) {
  for (Class* klass = &loader->klass(); klass != nullptr; klass = klass->super) {
    if (Method* reset = declared_like(*klass, KnownMethod::ClassLoader_resetArchivedStates))
      TRY(call_java(thread, *reset, {loader}));
  }
  known::ClassLoader_kept.set(loader, nullptr);
  return {};
}

void clear_static(const Field& field) { field.holder->mirror->set_value(field.type(), field.offset, {}); }

bool will_be_initialized_again(const Class& klass) { return klass.has(trait::kProvisional) || is_renewed(klass); }

void clear_registries() {
  for (const Field* field : fields_with_rule(FieldRule::Registry)) {
    const Ref<> entry = field->holder->mirror->get<Ref<>>(field->offset);
    if (!entry) continue;
    const std::string_view name = entry->klass().name.text();
    const Class* enclosing = Loader::boot().find(Name(name.substr(0, name.rfind('$'))));
    if (enclosing == nullptr || will_be_initialized_again(*enclosing)) clear_static(*field);
  }
}

std::vector<Dropped> clear_statics() {
  const std::vector<Field*> retained = fields_with_rule(FieldRule::Retain);
  std::vector<Dropped> dropped;
  for_each_boot_class([&](Class& klass) {
    if (!will_be_initialized_again(klass)) return;
    for (Field& field : klass.fields()) {
      if (!field.is_static() || field.info->constant_value != PoolIndex::None ||
          std::ranges::count(retained, &field) != 0)
        continue;
      if (field.type() == BasicType::Reference) dropped.push_back({&field, klass.mirror->get<Ref<>>(field.offset)});
      clear_static(field);
    }
  });
  for (const Field* field : fields_with_rule(FieldRule::Forget)) {
    if (field->is_static()) clear_static(*field);
  }
  clear_registries();
  return dropped;
}

// A handle that was made for an initialized class does not check that again, and a dynamic constant may be anything.
void clear_computed_constants(const Class& klass) {
  if (klass.file == nullptr || !klass.constants) return;
  for (size_t i = 0; i < klass.file->pool().size(); ++i) {
    const auto index = static_cast<PoolIndex>(i);
    const Tag tag = klass.file->tag(index);
    if (tag == Tag::MethodHandle || tag == Tag::Dynamic)
      klass.constants.as<ObjectArray>()->store(klass.file->use(index).number, nullptr);
  }
}

// The JDK holds a method type weakly, and with it the lambda forms that were spun for it.
std::vector<StoredRef> lasting_method_types(std::span<Thread* const> threads) {
  auto lasts = [](Ref<> mirror) {
    const Class& type = class_of_mirror(mirror);
    return type.loader->is_boot() && !type.has(trait::kHidden);
  };
  std::vector<StoredRef> types;
  heap::for_each_reachable(threads, [&](Ref<> object) {
    if (!is_instance(object, KnownClass::MethodType)) return;
    const Ref<ObjectArray> parameters = known::MethodType_ptypes.get(object);
    if (lasts(known::MethodType_rtype.get(object)) &&
        std::all_of(parameters->data(), parameters->data() + parameters->length(), lasts)) {
      types.push_back(object);
    }
  });
  return types;
}

void unload_classes_not_in(const ObjectCopy& copy) {
  auto is_alive = [&](Ref<> object) { return static_cast<bool>(copy.copy_of(object)); };
  // Their methods lie among the others (see written_parts.h), and would go on pointing at their files.
  std::vector<std::span<Method>> dead_methods;
  for_each_enlisted_class([&](const Class& klass) {
    if (is_dead(klass, is_alive)) dead_methods.push_back(klass.methods());
  });
  unload_classes(is_alive);
  for (const std::span<Method> methods : dead_methods) std::ranges::fill(std::as_writable_bytes(methods), std::byte{});
}

}  // namespace

Throws<> reset_built_in_loaders(Thread& thread) {
  HandleScope scope(thread);
  std::vector<Handle<>> loaders{scope.root(TRY(upcall(thread, KnownMethod::ClassLoaders_bootLoader)).ref())};
  {
    const Locked locked(loading_mutex);
    Loader::for_each([&](Loader& loader) {
      if (loader.is_built_in() && !loader.is_boot()) loaders.push_back(loader.object());
    });
  }
  // The JDK's reset wants a map of locks, which the boot loader's object lacks.
  known::ClassLoader_parallelLockMap.set(loaders.front(), known::ClassLoader_parallelLockMap.get(loaders.back()));
  for (const Handle<> loader : loaders) TRY(reset_loader(thread, loader));
  known::ClassLoader_parallelLockMap.set(loaders.front(), nullptr);
  return {};
}

ObjectCopy strip_objects(std::span<Thread* const> threads, uintptr_t address, std::vector<std::string>& faults) {
  const std::vector<StoredRef> method_types = lasting_method_types(threads);
  const std::vector<Dropped> dropped = clear_statics();
  for_each_boot_class([](const Class& klass) { clear_computed_constants(klass); });
  // BootLoader makes a new one.
  Loader::boot().modules().unnamed.root() = nullptr;

  ObjectCopy copy(address, fields_with_rule(FieldRule::Forget));
  for_each_boot_class([&](const Class& klass) {
    if (is_permanent(klass)) copy.add_root(klass.mirror, "the boot loader");
  });
  for (const Ref<> type : method_types) copy.add_root(type, "the method types");
  Loader::for_each_root([&](StoredRef*& root) {
    if (root != nullptr) copy.add_root(*root, "the module graph");
  });
  faults = find_faults(copy, dropped);
  if (!faults.empty()) return copy;

  auto for_each_other_loader = [](void (Loader::*change)()) {
    Loader::for_each([&](Loader& loader) {
      if (loader.is_built_in() && !loader.is_boot()) (loader.*change)();
    });
  };
  for_each_other_loader(&Loader::let_classes_die);
  unload_classes_not_in(copy);
  for_each_other_loader(&Loader::start_afresh);
  Loader::for_each([&](const Loader& loader) {
    if (!loader.is_built_in()) faults.push_back(copy.path_to(loader.object()) + ": it is not a built-in loader");
  });
  return copy;
}

void strip_class(Class& klass) {
  klass.traits |= trait::kImaged;
  if (klass.has(trait::kProvisional)) {
    klass.traits &= ~trait::kProvisional;
    klass.state = ClassState::Linked;
  }
  if (ClassExtras* extras = klass.extras) extras->rare = nullptr;
  for (Method& method : klass.methods()) {
    if (leaf_intrinsic_of(method)) method.entry = Method::first_call_entry;
    MethodExtras* extras = method.extras_if_any;
    if (extras == nullptr) continue;
    delete extras->frame_map.exchange(nullptr);
    extras->jni_function = nullptr;
    extras->baseline.make_relative();
  }
}

}  // namespace ijen::image
