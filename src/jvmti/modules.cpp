// Modules. The JDK's own code changes them, and tells the VM.
#include "loading/modules.h"

#include "jvmti/call.h"
#include "loading/class_space.h"
#include "loading/loader.h"
#include "loading/packages.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"

namespace ijen::jvmti {
namespace {

Error check_module(Handle<> module) {
  if (!module) return JVMTI_ERROR_NULL_POINTER;
  return is_instance(module, KnownClass::Module) ? kOk : JVMTI_ERROR_INVALID_MODULE;
}

Error change_module(Call& call, KnownMethod change, Handle<> module, Arguments arguments) {
  JVMTI_TRY(check_module(module));
  if (!known::Module_name.get(module) || upcall(call.thread, change, arguments).ok()) return kOk;
  return pending_is(call.thread, JavaError::IllegalArgument) ? JVMTI_ERROR_ILLEGAL_ARGUMENT : JVMTI_ERROR_INTERNAL;
}

Error get_all_modules(Call& call, jint& count, jobject*& out) {
  std::vector<Handle<>> modules;
  auto add = [&](Ref<> module) {
    if (module) modules.push_back(call.root(module));
  };
  const Locked locked(loading_mutex);
  Loader::for_each([&](Loader& loader) {
    const Handle<> object = loader.object();
    add(object             ? known::ClassLoader_unnamedModule.get(object)
        : loader.is_boot() ? loader.modules().unnamed.object()
                           : nullptr);
    for (const auto& module : loader.modules().named) add(module->object());
  });
  return call.give_objects(count, out, modules);
}

Error get_named_module(Call& call, Handle<> object, const char& package_name, jobject& out) {
  if (object && !is_instance(object, KnownClass::ClassLoader)) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  Loader& loader = Loader::of(object);
  const Locked locked(loading_mutex);
  const Package* package = loader.modules().find(&package_name);
  return call.give_object(out, package != nullptr && package->module->is_named() ? package->module->object() : nullptr);
}

Error add_module_reads(Call& call, Handle<> module, Handle<> other) {
  JVMTI_TRY(check_module(other));
  return change_module(call, KnownMethod::Modules_addReads, module, {module, other});
}

template <KnownMethod change>
Error share_package(Call& call, Handle<> module, const char& package, Handle<> other) {
  JVMTI_TRY(check_module(other));
  const Handle<> name = call.root(new_string(call.thread, &package).take());
  return name ? change_module(call, change, module, {module, name, other}) : JVMTI_ERROR_OUT_OF_MEMORY;
}

Error check_service(Handle<> mirror) {
  if (!mirror) return JVMTI_ERROR_NULL_POINTER;
  return is_instance(mirror, KnownClass::Class) ? kOk : JVMTI_ERROR_INVALID_CLASS;
}

Error add_module_uses(Call& call, Handle<> module, Handle<> service) {
  JVMTI_TRY(check_module(module));
  JVMTI_TRY(check_service(service));
  return change_module(call, KnownMethod::Modules_addUses, module, {module, service});
}

Error add_module_provides(Call& call, Handle<> module, Handle<> service, Handle<> provider) {
  JVMTI_TRY(check_module(module));
  JVMTI_TRY(check_service(service));
  JVMTI_TRY(check_service(provider));
  return change_module(call, KnownMethod::Modules_addProvides, module, {module, service, provider});
}

Error get_is_modifiable_module(Call& /*call*/, Handle<> module, jboolean& out) {
  JVMTI_TRY(check_module(module));
  return give(out, true);
}

}  // namespace

void bind_modules(Table& table) {
  bind<get_all_modules>(table.GetAllModules);
  bind<get_named_module>(table.GetNamedModule);
  bind<add_module_reads>(table.AddModuleReads);
  bind<share_package<KnownMethod::Modules_addExports>>(table.AddModuleExports);
  bind<share_package<KnownMethod::Modules_addOpens>>(table.AddModuleOpens);
  bind<add_module_uses>(table.AddModuleUses);
  bind<add_module_provides>(table.AddModuleProvides);
  bind<get_is_modifiable_module>(table.IsModifiableModule);
}

}  // namespace ijen::jvmti
