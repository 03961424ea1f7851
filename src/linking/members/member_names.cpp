// A MemberName's `clazz` is the member's holder or a subtype of it, and so always keeps the member alive.
#include "linking/members/member_names.h"

#include "base/imaged.h"
#include "classfile/descriptor.h"
#include "loading/access.h"
#include "loading/link.h"
#include "loading/load.h"
#include "object/dispatch.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"

namespace ijen {
namespace {

// MemberName.flags, above the modifiers.
constexpr int32_t kIsMethod = 0x1'0000, kIsConstructor = 0x2'0000, kIsField = 0x4'0000, kCallerSensitive = 0x10'0000,
                  kTrustedFinal = 0x20'0000;
constexpr int kKindShift = 24, kKindMask = 0xf;

struct PrimitiveRow {
  HandlePrimitive primitive;
  KnownMethod method;
};
constexpr PrimitiveRow kPrimitiveRows[] = {
    {HandlePrimitive::InvokeBasic, KnownMethod::MethodHandle_invokeBasic},
    {HandlePrimitive::LinkToStatic, KnownMethod::MethodHandle_linkToStatic},
    {HandlePrimitive::LinkToSpecial, KnownMethod::MethodHandle_linkToSpecial},
    {HandlePrimitive::LinkToVirtual, KnownMethod::MethodHandle_linkToVirtual},
    {HandlePrimitive::LinkToInterface, KnownMethod::MethodHandle_linkToInterface},
    {HandlePrimitive::LinkToNative, KnownMethod::MethodHandle_linkToNative},
};
constexpr int kMostArgumentSlots = 255;
IMAGED Meta<Method> primitives[std::size(kPrimitiveRows)][kMostArgumentSlots + 1];

void fill(Ref<> member_name, Class& klass, uint32_t target, int32_t member_flags, RefKind kind) {
  known::MemberName_clazz.set(member_name, klass.mirror);
  known::MemberName_flags.set(member_name, member_flags | static_cast<int32_t>(kind) << kKindShift);
  known::MemberName_target.set(member_name, target);
}

void set_method(Ref<> member_name, Method& method, Class& klass, RefKind kind) {
  fill(member_name, klass, Meta(&method).bits(), member_flags_of(method), kind);
}

// The kind says how the method is reached, whatever was asked for.
void set_dispatched_method(Ref<> member_name, Method& method, Class& referenced) {
  if (!method.is_dispatched()) return set_member_name(member_name, method);
  Class& holder = *method.holder;
  if (!holder.is_interface()) return set_method(member_name, method, holder, RefKind::InvokeVirtual);
  if (!referenced.is_interface()) return set_method(member_name, method, referenced, RefKind::InvokeVirtual);
  set_method(member_name, method, holder, RefKind::InvokeInterface);
}

void set_field(Ref<> member_name, Field& field, bool is_setter) {
  const bool trusted =
      field.is(acc::kFinal) && (field.is_static() || field.holder->has(trait::kHidden | trait::kRecord));
  const RefKind kind = field.is_static() ? (is_setter ? RefKind::PutStatic : RefKind::GetStatic)
                                         : (is_setter ? RefKind::PutField : RefKind::GetField);
  fill(member_name, *field.holder, Meta(&field).bits(), field.flags() | kIsField | (trusted ? kTrustedFinal : 0), kind);
}

// Of a MethodType, a Class or a String; empty for anything else.
std::string descriptor_of(Ref<> type) {
  if (is_instance(type, KnownClass::Class)) return class_of_mirror(type).descriptor();
  if (is_instance(type, KnownClass::String)) return to_utf8(type);
  if (!is_instance(type, KnownClass::MethodType)) return {};
  std::string descriptor = "(";
  const Ref<ObjectArray> parameters = known::MethodType_ptypes.get(type);
  for (int i = 0; i < parameters->length(); ++i) descriptor += class_of_mirror(parameters->at(i)).descriptor();
  return descriptor + ")" + class_of_mirror(known::MethodType_rtype.get(type)).descriptor();
}

// A signature-polymorphic method that is no primitive has a meaning only at a call site.
Throws<Method*> resolve_polymorphic(Thread& thread, const MemberQuery& query, Method& declared) {
  const HandlePrimitive primitive = primitive_of(declared);
  int slots = declared.is_static() ? 0 : 1;
  for (const std::string_view type : Parameters(query.descriptor.text())) slots += slot_count(basic_type_of(type[0]));
  if (slots > kMostArgumentSlots) return raise(thread, JavaError::IllegalArgument, "bad parameter count {}", slots);
  if (primitive == HandlePrimitive::None) {
    return raise(thread, JavaError::NoSuchMethod, "'{}'",
                 source_method_name(query.referenced.java_name(), query.name.text(), query.descriptor.text()));
  }
  if (query.from != nullptr) TRY(check_method_access(thread, *query.from, query.referenced, declared));
  return &method_handle_primitive(primitive, slots);
}

Throws<> resolve_member(Thread& thread, Handle<> member_name, const MemberQuery& query, RefKind kind) {
  if (is_field_kind(kind)) {
    Field* field = TRY(resolve_field(thread, query));
    set_field(member_name, *field, kind >= RefKind::PutField);
    return {};
  }
  Method* method = TRY(resolve_handle_target(thread, query, kind));
  if (kind == RefKind::InvokeVirtual || kind == RefKind::InvokeInterface) {
    set_dispatched_method(member_name, *method, query.referenced);
  } else {
    set_member_name(member_name, *method);
  }
  return {};
}

bool exists(const MemberQuery& query, RefKind kind) {
  if (is_field_kind(kind)) return lookup_field(query.referenced, query.name, query.descriptor) != nullptr;
  return lookup_method(query.referenced, query.name, query.descriptor) != nullptr ||
         find_polymorphic_method(query.referenced, query.name) != nullptr;
}

}  // namespace

int32_t member_flags_of(const Method& method) {
  return method.flags() | (method.is_constructor() ? kIsConstructor : kIsMethod) |
         (method.has_hint(hint::kCallerSensitive) ? kCallerSensitive : 0);
}

RefKind kind_of_member_name(Ref<> member_name) {
  return static_cast<RefKind>(known::MemberName_flags.get(member_name) >> kKindShift & kKindMask);
}

void set_member_name(Ref<> member_name, Method& method) {
  set_method(member_name, method, *method.holder, method.is_static() ? RefKind::InvokeStatic : RefKind::InvokeSpecial);
}

Throws<> init_member_name(Thread& thread, Handle<> member_name, Handle<> reflected) {
  if (is_instance(reflected, KnownClass::ReflectField)) {
    Class& holder = class_of_mirror(known::ReflectField_clazz.get(reflected));
    set_field(member_name, holder.fields()[known::ReflectField_slot.get(reflected)], false);
    return {};
  }
  const bool is_method = is_instance(reflected, KnownClass::ReflectMethod);
  if (!is_method && !is_instance(reflected, KnownClass::ReflectConstructor)) return {};
  Class& holder =
      class_of_mirror((is_method ? known::ReflectMethod_clazz : known::ReflectConstructor_clazz).get(reflected));
  Method& method =
      Meta<Method>::from_bits((is_method ? known::ReflectMethod_slot : known::ReflectConstructor_slot).get(reflected))
          ->current();
  if (find_polymorphic_method(holder, method.name()) == &method) return {};
  TRY(link_class(thread, holder));
  set_dispatched_method(member_name, method, holder);
  return {};
}

Throws<> expand_member_name(Thread& thread, Handle<> member_name) {
  if (!is_resolved_member_name(member_name)) return raise(thread, JavaError::Internal, "nothing to expand");
  auto names_of = [](const auto& member) { return std::pair(member.name(), member.descriptor()); };
  const auto [name, descriptor] = is_field_kind(kind_of_member_name(member_name))
                                      ? names_of(field_of_member_name(member_name))
                                      : names_of(method_of_member_name(member_name));
  if (!known::MemberName_name.get(member_name)) {
    const Ref<> text = TRY(intern(thread, name.text()));
    known::MemberName_name.set(member_name, text);
  }
  if (!known::MemberName_type.get(member_name)) {
    const Ref<> text = TRY(new_string(thread, descriptor.text()));
    known::MemberName_type.set(member_name, text);
  }
  return {};
}

Throws<bool> resolve_member_name(Thread& thread, Handle<> member_name, Class* caller, bool imposes_constraints,
                                 bool speculative) {
  const RefKind kind = kind_of_member_name(member_name);
  if (kind < RefKind::GetField || kind > RefKind::InvokeInterface) {
    return raise(thread, JavaError::Internal, "obsolete MemberName format");
  }
  if (!is_field_kind(kind) && is_resolved_member_name(member_name)) return true;
  const Ref<> mirror = known::MemberName_clazz.get(member_name);
  const Ref<> name_object = known::MemberName_name.get(member_name);
  const std::string descriptor = descriptor_of(known::MemberName_type.get(member_name));
  if (!mirror || !name_object || descriptor.empty()) {
    return raise(thread, JavaError::IllegalArgument, "nothing to resolve");
  }
  const std::string name = to_utf8(name_object);
  Class& named = class_of_mirror(mirror);
  Class& referenced = named.is_array() ? *named.super : named;
  // The JDK checks the access to fields itself.
  const MemberQuery query{caller, referenced, Name(name), Name(descriptor), !is_field_kind(kind), imposes_constraints};

  const bool is_reachable = !referenced.is_primitive() && name != "<clinit>";
  // The JDK often asks for lambda forms that were not made in advance, so a miss must not cost an exception.
  if (speculative && !(is_reachable && exists(query, kind))) return false;
  if (!is_reachable) {
    return is_field_kind(kind) ? raise(thread, JavaError::NoSuchField, "field resolution failed")
                               : raise(thread, JavaError::NoSuchMethod, "method resolution failed");
  }
  TRY(link_class(thread, referenced));
  if (resolve_member(thread, member_name, query, kind).ok()) return true;
  if (!speculative || !pending_is(thread, JavaError::Linkage)) return Thrown{};
  thread.exception = nullptr;
  return false;
}

Throws<Method*> resolve_handle_target(Thread& thread, const MemberQuery& query, RefKind kind) {
  Class& referenced = query.referenced;
  const bool expects_interface =
      kind == RefKind::InvokeInterface || (kind != RefKind::InvokeVirtual && referenced.is_interface());
  Method* polymorphic = find_polymorphic_method(referenced, query.name);
  Method* method = TRY(polymorphic != nullptr ? resolve_polymorphic(thread, query, *polymorphic)
                                              : resolve_method(thread, query, expects_interface));
  if (kind == RefKind::InvokeSpecial || kind == RefKind::NewInvokeSpecial) {
    return query.from != nullptr ? select_special(thread, *query.from, referenced, *method)
                                 : check_special(thread, referenced, *method);
  }
  if (method->is_static() == (kind == RefKind::InvokeStatic)) return method;
  const char* complaint = expected_staticness(kind == RefKind::InvokeStatic, kind == RefKind::InvokeVirtual);
  return raise(thread, JavaError::IncompatibleClassChange, "{} method '{}'", complaint, method->source_name());
}

Method* find_polymorphic_method(const Class& holder, Name name) {
  if (&holder != loaded_class(KnownClass::MethodHandle) && &holder != loaded_class(KnownClass::VarHandle)) {
    return nullptr;
  }
  for (Method& method : holder.methods()) {
    if (method.is(acc::kNative) && method.is(acc::kVarargs) && method.name() == name) return &method;
  }
  return nullptr;
}

HandlePrimitive primitive_of(const Method& polymorphic) {
  for (const PrimitiveRow& row : kPrimitiveRows) {
    if (is_method(polymorphic, row.method)) return row.primitive;
  }
  return HandlePrimitive::None;
}

Method& method_handle_primitive(HandlePrimitive primitive, int argument_slots) {
  const PrimitiveRow* row = std::ranges::find(kPrimitiveRows, primitive, &PrimitiveRow::primitive);
  Meta<Method>& kept = primitives[row - kPrimitiveRows][argument_slots];
  if (Method* existing = kept.acquire()) return *existing;

  Class& holder = *loaded_class(KnownClass::MethodHandle);
  auto* info = holder.arena->make<MethodInfo>(*declared_like(holder, row->method)->info);
  info->flags = (info->flags & acc::kStatic) | acc::kNative | acc::kSynthetic | acc::kFinal;
  info->argument_slots = static_cast<uint8_t>(argument_slots);
  auto* method = holder.arena->make<Method>();
  method->entry = Method::first_call_entry;
  method->info = info;
  method->holder = &holder;
  method->dispatch_index = Method::kNotDispatched;
  method->primitive = primitive;
  return *kept.publish(method);
}

}  // namespace ijen
