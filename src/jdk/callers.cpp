// Who is calling: the stack walks behind caller-sensitive methods, deserialization and the security manager.
#include <vector>

#include "jdk/builtins.h"
#include "jdk/exports.h"
#include "jdk/object_arrays.h"
#include "library/names.h"
#include "loading/loader.h"
#include "runtime/allocation.h"
#include "runtime/callers.h"
#include "runtime/exceptions.h"
#include "thread/stack_walk.h"

namespace ijen {
namespace {

// The newest frame is that of getCallerClass, and the next that of the method which asks.
Throws<Class*> caller_class(Thread& thread) {
  const JavaFrame asking = JavaFrame(thread.anchor).caller();
  if (!asking) return nullptr;
  if (!asking.method().has_hint(hint::kCallerSensitive)) {
    return raise(thread, JavaError::Internal, "CallerSensitive annotation expected at frame 1");
  }
  for (JavaFrame frame = asking.caller(); frame; frame = frame.caller()) {
    if (!is_go_between(frame.method())) return frame.method().holder.get();
  }
  return nullptr;
}

Throws<Ref<>> class_context(Thread& thread) {
  std::vector<Class*> classes;
  for (const JavaFrame& frame : JavaStack(thread)) {
    const Method& method = frame.method();
    if (!method.is(acc::kNative) && !is_go_between(method)) classes.push_back(method.holder);
  }
  return mirror_array(thread, classes);
}

Ref<> latest_user_loader(Thread& thread) {
  for (const JavaFrame& frame : JavaStack(thread)) {
    const Class& holder = *frame.method().holder;
    if (holder.loader->is_boot() || holder.loader->is_platform()) continue;
    if (is_subclass(holder, KnownClass::MethodAccessorImpl)) continue;
    if (!is_subclass(holder, KnownClass::ConstructorAccessorImpl)) return holder.loader->object();
  }
  return nullptr;
}

// What the stack says about permissions, down to the newest privileged action.
struct StackAuthority {
  std::vector<Handle<>> domains;
  bool is_privileged = false;
  Handle<> privileged_context;
};

StackAuthority authority_of_stack(Thread& thread) {
  // Of AccessController.executePrivileged(action, context, caller), which keeps them live for this walk.
  constexpr FrameSlot kContextLocal{1}, kCallerLocal{2};
  StackAuthority authority;
  for (JavaFrame frame(thread.anchor); frame && !authority.is_privileged; frame = frame.caller()) {
    const Method& method = frame.method();
    Ref<> mirror = method.holder->mirror;
    if (method.holder->known_id == KnownClass::AccessController && known::executes_privileged(id_of(method))) {
      authority.is_privileged = true;
      authority.privileged_context = make_handle(thread, frame.local(kContextLocal).ref());
      mirror = frame.local(kCallerLocal).ref();
    }
    const Ref<> domain = mirror ? known::Class_protectionDomain.get(mirror) : nullptr;
    if (domain && (authority.domains.empty() || authority.domains.back().get() != domain)) {
      authority.domains.push_back(make_handle(thread, domain));
    }
  }
  return authority;
}

// Null stands for privileged code of the system alone.
Throws<Ref<>> stack_access_context(Thread& thread) {
  const StackAuthority authority = authority_of_stack(thread);
  if (authority.domains.empty() && authority.is_privileged && !authority.privileged_context) return nullptr;
  const Handle<> context = make_handle(thread, TRY(new_instance(thread, KnownClass::AccessControlContext)));
  if (!authority.domains.empty()) {
    TRY(store_result(context, known::AccessControlContext_context,
                     array_of(thread, KnownClass::ProtectionDomain, authority.domains)));
  }
  known::AccessControlContext_isPrivileged.set(context, authority.is_privileged);
  known::AccessControlContext_privilegedContext.set(context, authority.privileged_context);
  known::AccessControlContext_isAuthorized.set(context, true);
  return context.get();
}

Ref<> inherited_access_context(Thread& thread) {
  return known::Thread_inheritedAccessControlContext.get(thread.java.object);
}

constexpr BuiltinRow kCallerNatives[] = {
    builtin<KnownMethod::Reflection_getCallerClass, caller_class>,
    builtin<KnownMethod::VM_latestUserDefinedLoader0, latest_user_loader>,
    builtin<KnownMethod::AccessController_getStackAccessControlContext, stack_access_context>,
    builtin<KnownMethod::AccessController_getInheritedAccessControlContext, inherited_access_context>,
    builtin<KnownMethod::AccessController_ensureMaterializedForStackWalk, no_effect>,
};

}  // namespace

BuiltinTable caller_natives() { return kCallerNatives; }

EXPORT(JVM_GetCallerClass, caller_class, 0)
EXPORT(JVM_GetClassContext, class_context, 0)
EXPORT(JVM_LatestUserDefinedLoader, latest_user_loader, 0)
EXPORT_STATIC(JVM_GetStackAccessControlContext, stack_access_context, 0)
EXPORT_STATIC(JVM_GetInheritedAccessControlContext, inherited_access_context, 0)

}  // namespace ijen
