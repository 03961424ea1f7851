#include "loading/short_cut.h"

#include <map>
#include <set>

#include "base/flags.h"
#include "base/log.h"
#include "base/settings.h"
#include "classfile/descriptor.h"
#include "library/names.h"
#include "loading/class_sources.h"
#include "loading/define.h"
#include "loading/load.h"
#include "loading/packages.h"
#include "loading/replaced_methods.h"
#include "object/known.h"
#include "runtime/calls.h"
#include "runtime/fallback.h"
#include "runtime/strings.h"
#include "thread/stack_walk.h"

namespace ijen {
namespace {

// A class for which the JDK has made the package and the domain, and has checked seals and signers. None of that can
// change, so it holds for the other classes of its package from the same place.
struct Precedent {
  Class* klass;
  std::string source;
};

// With the mutex of the boot loader. The built-in loaders' classes never die.
struct ShortCutMemory {
  std::multimap<std::string_view, Precedent> precedents;  // By package.
  // Or else each level of a hierarchy would double the attempts to load a missing ancestor.
  std::set<std::string, std::less<>> failed;
};

ShortCutMemory& short_cut_memory() {
  static auto* memory = new ShortCutMemory;
  return *memory;
}

Ref<> url_of(const Class& klass) {
  return known::CodeSource_location.get_if_in(
      known::ProtectionDomain_codesource.get_if_in(known::Class_protectionDomain.get(klass.mirror)));
}

const Precedent* find_precedent(const Loader& loader, Name name, Ref<> url) {
  const Locked locked(Loader::boot().mutex());
  const auto [first, last] = short_cut_memory().precedents.equal_range(package_of(name.text()));
  const auto found = std::find_if(first, last, [&](const auto& row) {
    return row.second.klass->loader == &loader && url_of(*row.second.klass) == url;
  });
  return found != last ? &found->second : nullptr;
}

Throws<Class*> define_from(Thread& thread, Loader& loader, Name name, ClassSource& source, Handle<> domain,
                           std::string_view source_text) {
  Definition definition;
  if (source.cached != nullptr)
    definition.parsed = &source.cached;
  else
    definition.bytes = source.bytes;
  definition.name = name.text();
  definition.source = source_text;
  definition.protection_domain = domain;
  return define_class(thread, loader, definition);
}

Throws<Class*> define_precedent(Thread& thread, Loader& loader, Handle<> binary_name, Name name, ClassSource& source) {
  HandleScope scope(thread);
  const Handle<> object = loader.object();
  const std::string package = with_dots(package_of(name.text()));
  if (!source.is_in_module && !package.empty()) {
    const Handle<> manifest = scope.root(
        source.jar_file ? TRY(upcall(thread, KnownMethod::JarFile_getManifest, {source.jar_file})).ref() : nullptr);
    const Handle<> package_name = scope.root(TRY(new_string(thread, package)));
    TRY(upcall(thread, KnownMethod::BuiltinClassLoader_defineOrCheckPackage,
               {object, package_name, manifest, source.url}));
  }
  const Handle<> code_source =
      scope.root(TRY(upcall_constructor(thread, KnownMethod::CodeSource_new, {source.url, nullptr})));
  const Handle<> domain =
      scope.root(TRY(upcall(thread, KnownMethod::SecureClassLoader_getProtectionDomain, {object, code_source})).ref());
  TRY(upcall(thread, KnownMethod::ClassLoader_preDefineClass, {object, binary_name, domain}));
  const std::string source_text =
      to_utf8(TRY(upcall(thread, KnownMethod::ClassLoader_defineClassSourceLocation, {object, domain})).ref());
  Class* klass = TRY(define_from(thread, loader, name, source, domain, source_text));
  TRY(upcall(thread, KnownMethod::ClassLoader_postDefineClass, {object, mirror_of(*klass), domain}));

  if (url_of(*klass) == source.url.get() && find_precedent(loader, name, source.url) == nullptr) {
    log(LogTag::Cache, "Short cut for package '{}' from {}", package, source_text);
    const Locked locked(Loader::boot().mutex());
    short_cut_memory().precedents.emplace(klass->package(), Precedent{klass, source_text});
  }
  return klass;
}

Throws<Class*> find_and_define(Thread& thread, Loader& loader, Handle<> binary_name, Name name) {
  HandleScope scope(thread);
  std::optional<ClassSource> source = TRY(find_class_source(thread, scope, loader, binary_name, name));
  if (!source || !source->url || known::short_cut_lacks_field) return nullptr;
  const Precedent* precedent = find_precedent(loader, name, source->url);
  if (precedent == nullptr) return define_precedent(thread, loader, binary_name, name, *source);
  const Handle<> domain = scope.root(known::Class_protectionDomain.get(precedent->klass->mirror));
  return define_from(thread, loader, name, *source, domain, precedent->source);
}

// Any other caller only wants to know.
bool is_about_to_load(const Thread& thread) {
  JavaFrame frame = JavaFrame(thread.anchor).caller();
  if (frame) frame = frame.caller();
  return frame && is_method(frame.method(), KnownMethod::BuiltinClassLoader_loadClassOrNull);
}

bool is_short_cut_open() {
  static const bool is_wanted = flags.UseRunCache && !flags.MakeBootImage && !is_java_base_patched() &&
                                settings.property(known::kClassPathDebugProperty) == nullptr;
  return is_wanted && !loader_short_cut_is_closed && !known::short_cut_lacks_field && !has_security_manager() &&
         may_take_over(JdkWork::ShortCut);
}

bool has_failed_before(Name name) {
  const Locked locked(Loader::boot().mutex());
  return short_cut_memory().failed.contains(name.text());
}

}  // namespace

Throws<Class*> load_by_short_cut(Thread& thread, Loader& loader, Handle<> binary_name, Name name) {
  if (!loader.is_built_in() || loader.is_boot() || !is_short_cut_open() || !is_about_to_load(thread) ||
      !is_module_system_finished() || has_failed_before(name)) {
    return nullptr;
  }
  Throws<Class*> klass = find_and_define(thread, loader, binary_name, name);
  if (klass.ok() || !drop_repeatable_failure(thread)) return klass;
  // The loader's own code now meets the same fault, and reports it with the usual stack trace.
  const Locked locked(Loader::boot().mutex());
  short_cut_memory().failed.emplace(name.text());
  return nullptr;
}

}  // namespace ijen
