#include "loading/load.h"

#include "classfile/descriptor.h"
#include "classfile/spelling.h"
#include "loading/boot_loader.h"
#include "loading/class_time.h"
#include "loading/constraints.h"
#include "loading/journal.h"
#include "loading/keep.h"
#include "loading/loading_clock.h"
#include "loading/loading_state.h"
#include "object/vm_events.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/fallback.h"
#include "runtime/monitors.h"
#include "runtime/strings.h"

namespace ijen {
namespace {

using Step = LoadingState::Step;

// The loader keeps the class alive, so its address is not reused.
uint64_t access_key(Ref<> domain, Class& klass) {
  static constinit std::atomic<uint32_t> last_serial = 0;
  const std::atomic_ref serial(*known::ProtectionDomain_serial.address(domain));
  if (uint32_t none = 0; serial == none) serial.compare_exchange_strong(none, ++last_serial);
  return uint64_t{serial} << 32 | Meta(&klass).bits();
}

Throws<> ask_security_manager(Thread& thread, Loader& loader, Class& klass, Handle<> domain) {
  const LoadingState state(thread, Step::CheckingPackage, loader, klass.name);
  TRY(upcall(thread, KnownMethod::ClassLoader_checkPackageAccess, {loader.object(), mirror_of(klass), domain}));
  return {};
}

// As in HotSpot, a domain that has reached a class once may do so for good, even if there was no manager then.
Throws<> check_package_access(Thread& thread, Loader& loader, Class& klass, Handle<> domain) {
  if (loader.approved_accesses().contains(access_key(domain, klass))) return {};
  if (has_security_manager()) [[unlikely]] {
    // The security manager's own code may need the very class that it is being asked about.
    if (LoadingState::is_under_way(thread, Step::CheckingPackage, loader, klass.name)) return {};
    TRY(ask_security_manager(thread, loader, klass, domain));
  }
  const Locked locked(loader.mutex());
  loader.approved_accesses().add(access_key(domain, klass));
  return {};
}

Throws<Class*> record_initiated(Thread& thread, Loader& loader, Class& klass) {
  if (loader.find(klass.name) != &klass) {
    HandleScope scope(thread);
    const Handle<> mirror = scope.root(klass.mirror);
    if (!loader.outlived_by(*klass.loader)) TRY(keep_with_loader(thread, loader, mirror));
    TRY(record_class(thread, loader, klass));
  }
  return &klass;
}

// JVMS 5.3.2. Null if the loader returns nothing, or not what it was asked for.
Throws<Class*> ask_loader(Thread& thread, Loader& loader, Name name) {
  const ClassWorkTimer<ClassWork::AskingLoader> timer;
  HandleScope scope(thread);
  const Handle<> object = scope.root(loader.object().get());
  const Synchronized synchronized(thread, loader.is_parallel_capable() ? nullptr : object);
  if (!loader.is_parallel_capable()) {
    if (Class* loaded_meanwhile = loader.find(name)) return loaded_meanwhile;
    if (LoadingState::is_under_way(thread, Step::AskingLoader, loader, name)) {
      return raise_text(thread, JavaError::ClassCircularity, name.text());
    }
  }
  const LoadingState state(thread, Step::AskingLoader, loader, name);
  const Unseen unseen(thread);
  const Handle<> binary_name = scope.root(TRY(new_string(thread, with_dots(name.text()))));
  const Ref<> mirror = TRY(upcall(thread, KnownMethod::ClassLoader_loadClass, {object, binary_name})).ref();
  if (!mirror) return nullptr;
  Class& klass = class_of_mirror(mirror);
  if (klass.name != name || klass.file == nullptr || klass.has(trait::kHidden)) return nullptr;
  return record_initiated(thread, loader, klass);
}

Throws<Class*> load_new_class(Thread& thread, Loader& loader, Name name) {
  if (name.empty() || name.text().size() > UINT16_MAX) return nullptr;
  if (LoadingState::is_under_way(thread, Step::LoadingSupertypes, loader, name)) {
    return raise_text(thread, JavaError::ClassCircularity, name.text());
  }
  const ClassWorkTimer<ClassWork::Any> timer;
  const LoadingClock clock(name);
  if (loader.is_boot()) return load_boot_class(thread, name);
  // For such a package the JDK's own loaders only pass the request to the boot loader, so no Java code need run.
  if (loader.is_built_in() && !has_security_manager() && is_in_boot_module(name)) {
    if (Class* klass = TRY(find_boot_class(thread, name))) return record_initiated(thread, loader, *klass);
  }
  return ask_loader(thread, loader, name);
}

Throws<Class*> load_and_report(Thread& thread, Loader& loader, Name name) {
  const int64_t start = events::start_of<events::ClassLoaded>();
  Class* klass = TRY(load_new_class(thread, loader, name));
  if (start != 0 && klass != nullptr) events::report(events::ClassLoaded{*klass, loader, start});
  return klass;
}

// Gives an array's name to `find_element` as that of its elements.
template <class FindElement>
Throws<Class*> find_by_name(Thread& thread, Name name, FindElement find_element) {
  const std::string_view text = name.text();
  if (!text.starts_with('[')) [[likely]] {
    return find_element(name);
  }
  if (scan_field_descriptor(text, NameRules::Any).fault != DescriptorShape::Fault::None) return nullptr;
  const size_t dimensions = text.find_first_not_of('[');
  const BasicType type = basic_type_of(text[dimensions]);
  Class* klass =
      is_primitive(type) ? &primitive_class(type) : TRY(find_element(Name(class_name_in(text.substr(dimensions)))));
  for (size_t i = 0; klass != nullptr && i < dimensions; ++i) klass = TRY(array_class_of(thread, *klass));
  return klass;
}

// Null if there is no such class and the loader threw nothing.
Throws<Class*> try_load(Thread& thread, Loader& asked, Name name, Handle<> domain) {
  Loader& loader = asked.resolver();
  return find_by_name(thread, name, [&](Name element) -> Throws<Class*> {
    Class* klass = loader.find(element);
    if (klass == nullptr) klass = TRY(load_and_report(thread, loader, element));
    if (klass != nullptr && domain && !loader.is_boot()) TRY(check_package_access(thread, loader, *klass, domain));
    return klass;
  });
}

Handle<> domain_of(HandleScope& scope, const Class* klass) {
  if (klass == nullptr || klass->loader->is_boot()) return nullptr;
  return scope.root(known::Class_protectionDomain.get(klass->mirror));
}

// An exception may be pending. Any but ClassNotFoundException stays as it is.
[[gnu::cold]] Thrown raise_no_class_def_found(Thread& thread, Name name) {
  if (!thread.has_exception()) return raise_text(thread, JavaError::NoClassDefFound, name.text());
  if (!pending_is(thread, JavaError::ClassNotFound)) return {};
  HandleScope scope(thread);
  return raise_caused(thread, JavaError::NoClassDefFound, name.text(), scope.root(thread.take_exception()));
}

}  // namespace

Throws<Class*> load_supertype(Thread& thread, Loader& loader, Name name, Handle<> protection_domain) {
  if (Class* klass = try_load(thread, loader, name, protection_domain).take()) return klass;
  return raise_no_class_def_found(thread, name);
}

Throws<Class*> load_class(Thread& thread, Loader& loader, Name name, Class* from) {
  checks::may_reach_safepoint();
  HandleScope scope(thread);
  Throws<Class*> klass = load_supertype(thread, loader, name, domain_of(scope, from));
  if (!klass.ok()) loading_journal->class_is_missing(thread, loader, name, {from});
  return klass;
}

Throws<Class*> load_class_for_name(Thread& thread, Loader& loader, Name name, Class* from) {
  HandleScope scope(thread);
  if (Class* klass = try_load(thread, loader, name, domain_of(scope, from)).take()) return klass;
  const Thrown thrown = thread.has_exception() ? Thrown{} : raise_text(thread, JavaError::ClassNotFound, name.text());
  loading_journal->class_is_missing(thread, loader, name, {from});
  return thrown;
}

Throws<Class*> find_boot_class(Thread& thread, Name name) { return try_load(thread, Loader::boot(), name, nullptr); }

Throws<Class*> find_loaded_class(Thread& thread, Loader& loader, Name name) {
  return find_by_name(thread, name, [&](Name element) -> Throws<Class*> { return loader.find(element); });
}

Throws<Class*> load_type(Thread& thread, Class& from, std::string_view descriptor) {
  const BasicType type = basic_type_of(descriptor[0]);
  if (type != BasicType::Reference) return &primitive_class(type);
  return load_class(thread, *from.loader, Name(class_name_in(descriptor)), &from);
}

Throws<> check_length_of_class_name(Thread& thread, std::string_view name) {
  if (name.size() <= UINT16_MAX) return {};
  return raise(thread, JavaError::NoClassDefFound, "Class name exceeds maximum length of {}: {}", UINT16_MAX, name);
}

Throws<Class*> known_class(Thread& thread, KnownClass id) {
  checks::may_reach_safepoint();
  if (Class* klass = loaded_class(id)) return klass;
  return load_class(thread, Loader::boot(), Name(known::name_of(id)));
}

}  // namespace ijen
