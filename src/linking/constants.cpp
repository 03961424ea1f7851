#include "linking/constants.h"

#include "classfile/descriptor.h"
#include "linking/bootstraps/direct_linking.h"
#include "linking/members/member_names.h"
#include "loading/access.h"
#include "loading/initialize.h"
#include "loading/keep.h"
#include "loading/load.h"
#include "loading/outcomes.h"
#include "loading/resolve.h"
#include "runtime/allocation.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"

namespace ijen {
namespace {

Throws<Ref<>> resolve_field_type(Thread& thread, ConstantPool from, std::string_view descriptor) {
  Class* type = TRY(load_type(thread, from.owner, descriptor));
  TRY(check_class_access(thread, from.owner, *type));
  return type->mirror;
}

Throws<Ref<>> resolve_method_type(Thread& thread, ConstantPool from, Name descriptor) {
  HandleScope scope(thread);
  const Parameters parameters(descriptor.text());
  const Handle<ObjectArray> types = scope.root(TRY(new_object_array(thread, KnownClass::Class, parameters.count())));
  size_t count = 0;
  for (const std::string_view parameter : parameters) {
    const Ref<> type = TRY(resolve_field_type(thread, from, parameter));
    types->store(count++, type);
  }
  const Handle<> result = scope.root(TRY(resolve_field_type(thread, from, parameters.result())));
  return TRY(upcall(thread, KnownMethod::MethodHandleNatives_findMethodHandleType, {result, types})).ref();
}

Throws<Ref<>> resolve_type(Thread& thread, ConstantPool from, Name descriptor) {
  return descriptor.text().starts_with('(') ? resolve_method_type(thread, from, descriptor)
                                            : resolve_field_type(thread, from, descriptor.text());
}

Thrown raise_inconsistent_handle(Thread& thread, const MemberQuery& query, PoolIndex index) {
  const bool is_interface = query.referenced.is_interface();
  return raise(thread, JavaError::IncompatibleClassChange,
               "Inconsistent constant pool data in classfile for class {0}. Method '{1}' at index {2} is "
               "CONSTANT_{3}MethodRef and should be CONSTANT_{4}MethodRef",
               query.referenced.name.text(),
               source_method_name(query.referenced.java_name(), query.name.text(), query.descriptor.text()),
               static_cast<uint16_t>(index), is_interface ? "" : "Interface", is_interface ? "Interface" : "");
}

// JVMS 5.4.3.5 puts this before the classes of the descriptor. The JDK resolves it again, but rewords the errors.
Throws<> resolve_member_of_handle(Thread& thread, const MemberQuery& query, RefKind kind) {
  if (is_field_kind(kind)) {
    TRY(resolve_field(thread, query));
  } else if (find_polymorphic_method(query.referenced, query.name) == nullptr) {
    TRY(resolve_handle_target(thread, query, kind));
  }
  return {};
}

Throws<Ref<>> resolve_method_handle(Thread& thread, ConstantPool from, PoolIndex index) {
  const MethodHandleRef handle = from.file.method_handle(index);
  const MemberRef member = from.file.member(handle.member);
  Class* referenced = TRY(resolve_class(thread, from, member.holder));
  const MemberQuery query{&from.owner, *referenced, member.name, member.descriptor};
  const bool expects_interface = from.file.tag(handle.member) == Tag::InterfaceMethodRef;
  if (!is_field_kind(handle.kind) && referenced->is_interface() != expects_interface) {
    return raise_inconsistent_handle(thread, query, index);
  }
  TRY(resolve_member_of_handle(thread, query, handle.kind));
  HandleScope scope(thread);
  const Handle<> type = scope.root(TRY(resolve_type(thread, from, member.descriptor)));
  const Handle<> name = scope.root(TRY(intern(thread, member.name.text())));
  const auto kind = static_cast<int32_t>(handle.kind);
  return TRY(upcall(thread, KnownMethod::MethodHandleNatives_linkMethodHandleConstant,
                    {mirror_of(from.owner), kind, mirror_of(*referenced), name, type}))
      .ref();
}

// Null for none, and a single argument as it is, unless it could be taken for one of the other forms.
Throws<Ref<>> resolve_static_arguments(Thread& thread, ConstantPool from, PoolIndexList indexes) {
  if (indexes.empty()) return nullptr;
  HandleScope scope(thread);
  const auto count = static_cast<int32_t>(indexes.size());
  const Handle<ObjectArray> arguments = scope.root(TRY(new_object_array(thread, KnownClass::Object, count)));
  for (int32_t i = 0; i < count; ++i) {
    const Ref<> argument = TRY(resolve_constant(thread, from, indexes[i]));
    if (count == 1 && argument && !argument->klass().is_array()) return argument;
    arguments->store(i, argument);
  }
  return arguments.get();
}

// JVMS 5.4.3.6. A call site has `appendix_out`, and gives a MemberName; a constant has none, and gives its value.
Throws<Ref<>> run_bootstrap_method(Thread& thread, ConstantPool from, PoolIndex index, Handle<> appendix_out) {
  // A constant that depends on itself ends here, with the StackOverflowError that the specification asks for.
  TRY(check_stack(thread));
  const DynamicRef dynamic = from.file.dynamic(index);
  const BootstrapMethod bootstrap = from.file.bootstrap_method(dynamic.bootstrap);
  HandleScope scope(thread);
  const Handle<> handle = scope.root(TRY(resolve_constant(thread, from, bootstrap.handle)));
  const Handle<> name = scope.root(TRY(intern(thread, dynamic.name.text())));
  const Handle<> type = scope.root(TRY(resolve_type(thread, from, dynamic.descriptor)));
  const Handle<> arguments = scope.root(TRY(resolve_static_arguments(thread, from, bootstrap.arguments)));
  std::vector<Argument> all = {mirror_of(from.owner), handle, name, type, arguments};
  if (appendix_out) all.emplace_back(appendix_out);
  KnownMethod linker = appendix_out ? KnownMethod::MethodHandleNatives_linkCallSite
                                    : KnownMethod::MethodHandleNatives_linkDynamicConstant;
  if (!known::has(linker)) {
    linker = appendix_out ? KnownMethod::MethodHandleNatives_linkCallSite_withIndex
                          : KnownMethod::MethodHandleNatives_linkDynamicConstant_withIndex;
    all.insert(all.begin() + 1, static_cast<int32_t>(index));
  }
  Throws<Value> result = upcall(thread, linker, Arguments(all.data(), all.size()));
  if (result.ok()) return result.take().ref();
  return is_instance(thread.exception, KnownClass::Error) ? Thrown{} : wrap_pending(thread, JavaError::BootstrapMethod);
}

Throws<Ref<>> compute_constant(Thread& thread, ConstantPool from, PoolIndex index) {
  switch (from.file.tag(index)) {
    case Tag::MethodType: return resolve_method_type(thread, from, from.file.text(index));
    case Tag::MethodHandle: return resolve_method_handle(thread, from, index);
    default: return run_bootstrap_method(thread, from, index, nullptr);
  }
}

// These two need the mutex of the class's loader.
std::optional<Value> find_result(ConstantPool from, PoolIndex index) {
  if (const Ref<> object = from.constants()->at(from.file.use(index).number)) return object;
  const RareOutcomes* rare = find_rare_outcomes(from.version());
  if (rare == nullptr) return std::nullopt;
  const auto found = rare->plain_constants.find(index);
  return found != rare->plain_constants.end() ? std::optional(found->second) : std::nullopt;
}

void store_result(ConstantPool from, PoolIndex index, Ref<> result) {
  if (find_result(from, index)) return;
  const PoolEntry::Use& use = from.file.use(index);
  if (result && use.type == BasicType::Reference) {
    from.constants()->store(use.number, result);
  } else {
    rare_outcomes_of(from.version()).plain_constants.emplace(index, result ? unbox(result) : Value());
  }
}

// For the entries whose resolution runs Java code.
Throws<Ref<>> resolve_once(Thread& thread, ConstantPool from, PoolIndex index) {
  auto result_so_far = [&] {
    const Locked locked(from.version().loader->mutex());
    return find_result(from, index);
  };
  const BasicType type = from.file.use(index).type;
  if (const std::optional<Value> result = result_so_far()) return box(thread, type, *result);

  const Attempt attempt = attempt_at(index);
  TRY(repeat_failure(thread, from.version(), attempt));
  Throws<Ref<>> computed = compute_constant(thread, from, index);
  if (computed.ok()) {
    TRY(settle_success(thread, from.version(), attempt, [&] { store_result(from, index, computed.take()); }));
  } else {
    TRY(settle_failure(thread, from.version(), attempt, [&] { return find_result(from, index).has_value(); }));
  }
  return box(thread, type, *result_so_far());
}

Throws<Ref<>> resolve_string(Thread& thread, ConstantPool from, PoolIndex index) {
  const uint16_t number = from.file.use(index).number;
  if (const Ref<> known = from.constants()->at(number)) return known;
  const Ref<> string = TRY(intern(thread, from.file.text(index).text()));
  from.constants()->store(number, string);
  return string;
}

Method* linked_method(const MethodSlot& slot) {
  return Meta<Method>::from_bits(__atomic_load_n(&slot.direct, __ATOMIC_ACQUIRE));
}

void set_linked_method(MethodSlot& slot, Method& method) {
  __atomic_store_n(&slot.direct, static_cast<int32_t>(Meta(&method).bits()), __ATOMIC_RELEASE);
}

// Is given an array for the appendix.
using FindTarget = FunctionRef<Throws<Method*>(Handle<ObjectArray> appendix_out)>;

Throws<Method*> adopt_target(Thread& thread, ConstantPool from, Ref<> chosen_by_jdk) {
  HandleScope scope(thread);
  const Handle<> member_name = scope.root(chosen_by_jdk);
  Method& target = method_of_member_name(member_name);
  TRY(initialize_class(thread, *target.holder));
  TRY(keep_class_with_class(thread, from.owner, *target.holder));
  return &target;
}

Throws<Method*> link_once(Thread& thread, ConstantPool from, uint32_t slot_number, FindTarget find_target) {
  MethodSlot& slot = from.version().slots.get()[slot_number].method;
  if (Method* linked = linked_method(slot)) return linked;
  const Unseen unseen(thread);
  const Attempt attempt = attempt_at_call_site(slot_number);
  TRY(repeat_failure(thread, from.version(), attempt));

  HandleScope scope(thread);
  const Handle<ObjectArray> appendix_out = scope.root(TRY(new_object_array(thread, KnownClass::Object, 1)));
  if (Method* target = find_target(appendix_out).take()) {
    TRY(settle_success(thread, from.version(), attempt, [&] {
      if (linked_method(slot) != nullptr) return;
      from.constants()->store(from.file.appendix_number(slot_number), appendix_out->at(0));
      set_linked_method(slot, *target);
    }));
  } else {
    TRY(settle_failure(thread, from.version(), attempt, [&] { return linked_method(slot) != nullptr; }));
  }
  return linked_method(slot);
}

}  // namespace

Throws<Ref<>> resolve_constant(Thread& thread, ConstantPool from, PoolIndex index) {
  checks::may_reach_safepoint();
  switch (from.file.tag(index)) {
    case Tag::Class: return TRY(resolve_class(thread, from, index))->mirror;
    case Tag::String: return resolve_string(thread, from, index);
    case Tag::MethodType:
    case Tag::MethodHandle:
    case Tag::Dynamic: return resolve_once(thread, from, index);
    default: return box(thread, from.file.use(index).type, from.file.number_bits(index));
  }
}

Throws<Method*> link_call_site(Thread& thread, Method& caller, Bci invokedynamic) {
  const ConstantPool from(caller);
  const PoolIndex index{load_big16(caller.code().data() + invokedynamic + 1)};
  const uint32_t slot = from.file.call_site_slot(*caller.info, invokedynamic);
  return link_once(thread, from, slot, [&](Handle<ObjectArray> appendix_out) -> Throws<Method*> {
    if (Method* target = TRY(link_directly(thread, from, index, appendix_out))) return target;
    return adopt_target(thread, from, TRY(run_bootstrap_method(thread, from, index, appendix_out)));
  });
}

Throws<Method*> link_polymorphic_call(Thread& thread, ConstantPool from, PoolIndex method_ref) {
  const PoolEntry::Use& use = from.file.use(method_ref);
  MethodSlot& slot = from.slot(method_ref).method;
  if (Method* linked = linked_method(slot)) return linked;

  const MemberRef member = from.file.member(method_ref);
  Class* holder = TRY(resolve_class(thread, from, member.holder));
  Method* declared = find_polymorphic_method(*holder, member.name);
  if (declared == nullptr) {
    return raise(thread, JavaError::NoSuchMethod, "'{}'",
                 source_method_name(holder->java_name(), member.name.text(), member.descriptor.text()));
  }
  TRY(check_method_access(thread, from.owner, *holder, *declared));
  slot.referenced = holder;
  slot.resolved.release(declared);

  if (const HandlePrimitive primitive = primitive_of(*declared); primitive != HandlePrimitive::None) {
    const int slots = std::min(use.argument_slots + (declared->is_static() ? 0 : 1), UINT8_MAX);
    set_linked_method(slot, method_handle_primitive(primitive, slots));
    return linked_method(slot);
  }

  return link_once(thread, from, use.number, [&](Handle<ObjectArray> appendix_out) -> Throws<Method*> {
    HandleScope scope(thread);
    const Handle<> type = scope.root(TRY(resolve_method_type(thread, from, member.descriptor)));
    const Handle<> name = scope.root(TRY(intern(thread, member.name.text())));
    constexpr auto kKind = static_cast<int32_t>(RefKind::InvokeVirtual);
    const Value chosen = TRY(upcall(thread, KnownMethod::MethodHandleNatives_linkMethod,
                                    {mirror_of(from.owner), kKind, mirror_of(*holder), name, type, appendix_out}));
    return adopt_target(thread, from, chosen.ref());
  });
}

}  // namespace ijen
