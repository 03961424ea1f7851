#include "loading/access.h"

#include "base/flags.h"
#include "classfile/descriptor.h"
#include "loading/loader.h"
#include "loading/outcomes.h"
#include "loading/packages.h"
#include "loading/resolve.h"
#include "loading/rules.h"
#include "object/known.h"
#include "runtime/exceptions.h"
#include "runtime/monitors.h"

namespace ijen {
namespace {

enum class ModuleVerdict : uint8_t { Allowed, NotRead, NotExported };

ModuleVerdict ask_modules(const Class& from, const Class& target) {
  if (from.module == target.module) return ModuleVerdict::Allowed;
  const Locked locked(from.loader->mutex());
  if (!from.module->reads(*target.module)) return ModuleVerdict::NotRead;
  if (!target.module->is_named()) return ModuleVerdict::Allowed;
  const Package* package = target.loader->modules().find(target.package());
  return package->is_exported_to(*from.module) ? ModuleVerdict::Allowed : ModuleVerdict::NotExported;
}

// HotSpot forgives old code within one trusted loader and one code source.
bool is_forgiven(const Class& from, const Class& target) {
  if (from.loader != target.loader || !(flags.RelaxAccessControlCheck || predate_strict_access(from, target)))
    return false;
  if (flags.BytecodeVerificationLocal || (flags.BytecodeVerificationRemote && !from.loader->is_built_in()))
    return false;
  return known::Class_protectionDomain.get(from.mirror) == known::Class_protectionDomain.get(target.mirror);
}

Throws<bool> may_use_member(Thread& thread, Class& from, Class& referenced, Class& holder, uint16_t member_flags) {
  if (is_open_without_nest(from, referenced, holder, member_flags)) return true;
  if ((member_flags & acc::kPrivate) != 0) {
    const Class* host = TRY(nest_host_of(thread, from));
    if (host == TRY(nest_host_of(thread, holder))) return true;
  }
  return is_forgiven(from, holder);
}

const char* visibility_word(uint16_t member_flags) {
  if ((member_flags & acc::kProtected) != 0) return "protected ";
  return (member_flags & acc::kPrivate) != 0 ? "private " : "";
}

// What goes in brackets after a refusal.
std::string explain_refusal(Class& from, Class& holder, uint16_t member_flags) {
  std::string origins = describe_origins(from, holder);
  if ((member_flags & acc::kPrivate) == 0) return origins;
  std::string nest_errors;
  const Locked locked(loading_mutex);
  for (const Class* klass : {&from, &holder}) {
    const RareOutcomes* rare = find_rare_outcomes(*klass);
    if (rare != nullptr && !rare->nest_error.empty())
      nest_errors += (nest_errors.empty() ? "" : ", ") + rare->nest_error;
  }
  return nest_errors.empty() ? origins : fmt::format("{}), ({}", origins, nest_errors);
}

Throws<Class*> determine_nest_host(Thread& thread, Class& klass) {
  const PoolIndex claim = klass.file->nest_host();
  Class* host = resolve_class(thread, klass, claim).take();
  std::string error;
  if (host == nullptr) {
    if (pending_is(thread, JavaError::VirtualMachine)) return Thrown{};
    error = fmt::format("Nest host resolution of {} with host {} failed: {}", klass.java_name(),
                        klass.file->class_name(claim).text(), describe_throwable(thread.take_exception()));
  } else if (const char* fault = find_nest_fault(klass, *host)) {
    error = fmt::format("Type {} (loader: {}) is not a nest member of type {} (loader: {}): {}", klass.java_name(),
                        klass.loader->name_and_id(), host->java_name(), host->loader->name_and_id(), fault);
  } else {
    return host;
  }
  const Locked locked(loading_mutex);
  rare_outcomes_of(klass).nest_error = std::move(error);
  return &klass;
}

// The JDK's own modules go without their versions.
bool shows_version(const Module& module) {
  if (module.version().empty() || module.location().starts_with("jrt:/java.")) return false;
  return !module.location().starts_with("jrt:/jdk.") || !(module.loader().is_boot() || module.loader().is_platform());
}

std::string describe_place(const Class& klass) {
  const Module& module = *klass.module;
  const std::string loader = klass.loader->name_and_id();
  if (!module.is_named()) return "unnamed module of loader " + loader;
  if (!shows_version(module)) return fmt::format("module {} of loader {}", module.name(), loader);
  return fmt::format("module {}@{} of loader {}", module.name(), module.version(), loader);
}

std::string describe_module(Thread& thread, const Module& module) {
  if (module.is_named()) return fmt::format("module {}", module.name());
  return fmt::format("unnamed module @0x{:x}", identity_hash(thread, module.object()));
}

}  // namespace

bool may_extend(Class& from, Class& supertype) {
  if (from.has(trait::kMagicAccessor)) return true;
  if (!supertype.is(acc::kPublic)) return from.in_same_package_as(supertype);
  return ask_modules(from, supertype) == ModuleVerdict::Allowed;
}

std::string module_refusal(Thread& thread, Class& from, Class& target) {
  const ModuleVerdict verdict = ask_modules(from, target);
  if (verdict == ModuleVerdict::Allowed) return {};
  const std::string reader = describe_module(thread, *from.module);
  const std::string owner = describe_module(thread, *target.module);
  const std::string reason = verdict == ModuleVerdict::NotRead ? fmt::format("{} does not read {}", reader, owner)
                                                               : fmt::format("{} does not export {} to {}", owner,
                                                                             with_dots(target.package()), reader);
  return fmt::format("class {} (in {}) cannot access class {} (in {}) because {}", from.java_name(), reader,
                     target.java_name(), owner, reason);
}

Throws<> check_class_access(Thread& thread, Class& from, Class& target) {
  Class& element = target.innermost_element();
  if (element.is_primitive() || may_extend(from, element)) return {};
  if (element.is(acc::kPublic)) {
    return raise_text(thread, JavaError::IllegalAccess, module_refusal(thread, from, element));
  }
  if (is_forgiven(from, element)) return {};
  return raise(thread, JavaError::IllegalAccess, "failed to access class {} from class {} ({})", element.java_name(),
               from.java_name(), describe_origins(element, from));
}

Throws<> check_field_access(Thread& thread, Class& from, Class& referenced, Field& field) {
  Class& holder = *field.holder;
  if (TRY(may_use_member(thread, from, referenced, holder, field.flags()))) return {};
  return raise(thread, JavaError::IllegalAccess, "class {} tried to access {}field {}.{} ({})", from.java_name(),
               visibility_word(field.flags()), holder.java_name(), field.name().text(),
               explain_refusal(from, holder, field.flags()));
}

Throws<> check_method_access(Thread& thread, Class& from, Class& referenced, Method& method) {
  // An array's clone is public (JLS 10.7).
  if (referenced.is_array() && is_method(method, KnownMethod::Object_clone)) return {};
  Class& holder = *method.holder;
  if (TRY(may_use_member(thread, from, referenced, holder, method.flags()))) return {};
  return raise(thread, JavaError::IllegalAccess, "class {} tried to access {}{}method '{}' ({})", from.java_name(),
               method.is(acc::kAbstract) ? "abstract " : "", visibility_word(method.flags()), method.source_name(),
               explain_refusal(from, holder, method.flags()));
}

Throws<Class*> nest_host_of(Thread& thread, Class& klass) {
  if (const ClassExtras* extras = klass.extras.acquire()) {
    if (Class* host = extras->nest_host.acquire()) return host;
  }
  if (klass.file == nullptr || klass.file->nest_host() == PoolIndex::None) return &klass;
  // A host that is accepted has the same loader, which keeps it.
  Class* host = TRY(determine_nest_host(thread, klass));
  return extras_of(klass).nest_host.publish(host);
}

std::string describe_origin(Class& klass) {
  return fmt::format("{} is in {}", klass.java_name(), describe_place(klass));
}

std::string describe_origins(Class& first, Class& second) {
  if (first.module != second.module) return describe_origin(first) + "; " + describe_origin(second);
  return fmt::format("{} and {} are in {}", first.java_name(), second.java_name(), describe_place(second));
}

std::string describe_origin_and_parent(Class& klass) {
  if (klass.loader->is_built_in()) return describe_origin(klass);
  const Loader& parent = Loader::of(known::ClassLoader_parent.get(klass.loader->object()));
  return describe_origin(klass) + ", parent loader " + parent.name_and_id();
}

}  // namespace ijen
