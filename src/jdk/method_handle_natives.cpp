// The natives of java.lang.invoke.
//
// getMembers and copyOutBootstrapArguments are left out: nothing calls the one, and the other serves a form of static
// arguments that Ijen never passes.

#include "jdk/builtins.h"
#include "linking/members/member_names.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "tiering/installed/optimized_code.h"

namespace ijen {
namespace {

Throws<> require_member_name(Thread& thread, Handle<> member_name) {
  if (!member_name) return raise(thread, JavaError::Internal, "mname is null");
  return {};
}

Throws<> init(Thread& thread, Handle<> member_name, Handle<> reflected) {
  TRY(require_member_name(thread, member_name));
  if (!reflected) return raise(thread, JavaError::Internal, "target is null");
  return init_member_name(thread, member_name, reflected);
}

Throws<> expand(Thread& thread, Handle<> member_name) {
  TRY(require_member_name(thread, member_name));
  return expand_member_name(thread, member_name);
}

Throws<Ref<>> resolve(Thread& thread, Handle<> member_name, Class* caller, int32_t lookup_mode, bool speculative) {
  constexpr int32_t kUnconditional = 0x20;  // The public lookup, and the trusted one, speak for no loader.
  TRY(require_member_name(thread, member_name));
  const bool found =
      TRY(resolve_member_name(thread, member_name, caller, (lookup_mode & kUnconditional) == 0, speculative));
  return found ? member_name.get() : nullptr;
}

Throws<Field*> resolved_field(Thread& thread, Handle<> member_name, bool is_static) {
  if (!member_name || !is_resolved_member_name(member_name)) {
    return raise(thread, JavaError::Internal, "mname not resolved");
  }
  if (!is_field_kind(kind_of_member_name(member_name)) || field_of_member_name(member_name).is_static() != is_static) {
    return raise(thread, JavaError::Internal, is_static ? "static field required" : "non-static field required");
  }
  return &field_of_member_name(member_name);
}

Throws<int64_t> object_field_offset(Thread& thread, Handle<> member_name) {
  return TRY(resolved_field(thread, member_name, false))->offset;
}

Throws<int64_t> static_field_offset(Thread& thread, Handle<> member_name) {
  return TRY(resolved_field(thread, member_name, true))->offset;
}

Throws<Ref<>> static_member_base(Thread& thread, Handle<> member_name) {
  return TRY(resolved_field(thread, member_name, true))->holder->mirror;
}

// For the JDK's assertions: a field's offset and class, or a method's dispatch index and the MemberName itself.
Throws<Ref<>> member_vm_info(Thread& thread, Handle<> member_name) {
  if (!member_name || !is_resolved_member_name(member_name)) return nullptr;
  const RefKind kind = kind_of_member_name(member_name);
  int64_t index = Method::kNotDispatched;
  if (is_field_kind(kind)) {
    index = field_of_member_name(member_name).offset;
  } else if (kind == RefKind::InvokeVirtual || kind == RefKind::InvokeInterface) {
    index = method_of_member_name(member_name).dispatch_index;
  }
  const Handle<> boxed_index = make_handle(thread, TRY(box(thread, BasicType::Long, index)));
  const Ref<ObjectArray> info = TRY(new_object_array(thread, KnownClass::Object, 2));
  info->store(0, boxed_index);
  info->store(1, is_field_kind(kind) ? known::MemberName_clazz.get(member_name) : member_name.get());
  return info;
}

// The JDK's assertions compare their constants with those that the VM names, which are none.
int32_t named_constant(Thread& /*thread*/) { return 0; }

void set_target(Thread& thread, Handle<> call_site, Handle<> target) {
  known::CallSite_target.set(call_site, target);
  std::atomic_thread_fence(std::memory_order_seq_cst);
  invalidate_code_that_folded(thread, call_site);
}

// Every real call is linked elsewhere, so only reflection and JNI get here.
Value refuse_reflective_call(Thread& thread, Method& method, Value* /*arguments*/) {
  static_cast<void>(raise(thread, JavaError::UnsupportedOperation, "MethodHandle.{} cannot be invoked reflectively",
                          method.name().text()));
  return {};
}

constexpr BuiltinRow kMethodHandleNatives[] = {
    builtin<KnownMethod::MethodHandleNatives_registerNatives, no_effect>,
    builtin<KnownMethod::MethodHandleNatives_init, init>,
    builtin<KnownMethod::MethodHandleNatives_expand, expand>,
    builtin<KnownMethod::MethodHandleNatives_resolve, resolve>,
    builtin<KnownMethod::MethodHandleNatives_objectFieldOffset, object_field_offset>,
    builtin<KnownMethod::MethodHandleNatives_staticFieldOffset, static_field_offset>,
    builtin<KnownMethod::MethodHandleNatives_staticFieldBase, static_member_base>,
    builtin<KnownMethod::MethodHandleNatives_getMemberVMInfo, member_vm_info>,
    builtin<KnownMethod::MethodHandleNatives_getNamedCon, named_constant>,
    builtin<KnownMethod::MethodHandleNatives_setCallSiteTargetNormal, set_target>,
    builtin<KnownMethod::MethodHandleNatives_setCallSiteTargetVolatile, set_target>,
    builtin<KnownMethod::MethodHandleNatives_clearCallSiteContext, no_effect>,
    builtin<KnownMethod::MethodHandle_invoke, refuse_reflective_call>,
    builtin<KnownMethod::MethodHandle_invokeExact, refuse_reflective_call>,
};

}  // namespace

BuiltinTable method_handle_natives() { return kMethodHandleNatives; }

}  // namespace ijen
