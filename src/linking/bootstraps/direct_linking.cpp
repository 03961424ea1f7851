#include "linking/bootstraps/direct_linking.h"

#include "base/flags.h"
#include "base/log.h"
#include "cache/store.h"
#include "classfile/descriptor.h"
#include "library/bootstraps.h"
#include "linking/bootstraps/call_site.h"
#include "linking/members/member_names.h"
#include "loading/access.h"
#include "loading/define.h"
#include "loading/link.h"
#include "loading/load.h"
#include "loading/outcomes.h"
#include "loading/replaced_methods.h"
#include "object/observer.h"
#include "runtime/calls.h"
#include "runtime/fallback.h"
#include "runtime/strings.h"

namespace ijen {
namespace {

constexpr KnownMethod kLambda = KnownMethod::LambdaMetafactory_metafactory;
constexpr KnownMethod kAlternateLambda = KnownMethod::LambdaMetafactory_altMetafactory;
constexpr KnownMethod kConcatenation = KnownMethod::StringConcatFactory_makeConcatWithConstants;
constexpr KnownMethod kRecordMethod = KnownMethod::ObjectMethods_bootstrap;
constexpr KnownMethod kTypeSwitch = KnownMethod::SwitchBootstraps_typeSwitch;
constexpr KnownMethod kEnumSwitch = KnownMethod::SwitchBootstraps_enumSwitch;

bool is_direct_linking_wanted() {
  static const bool is_wanted = flags.UseRunCache && !is_java_base_patched() &&
                                std::ranges::none_of(settings.properties, [](const SystemProperty& property) {
                                  return known::steers_linking(property.key);
                                });
  return is_wanted && !direct_linking_is_closed && !has_security_manager();
}

JdkWork work_of(KnownMethod bootstrap) {
  switch (bootstrap) {
    case kConcatenation: return JdkWork::Concatenations;
    case kRecordMethod: return JdkWork::Records;
    case kTypeSwitch:
    case kEnumSwitch: return JdkWork::Switches;
    default: return JdkWork::Lambdas;
  }
}

// An agent can change only the classes that are loaded, and direct linking would never load these.
Throws<> show_replaced_classes_to_agents(Thread& thread, JdkWork work) {
  static constinit std::atomic<bool> was_shown[static_cast<size_t>(JdkWork::Count)] = {};
  if (!is_observed(Notice::ClassBytes) || was_shown[static_cast<size_t>(work)].exchange(true)) return {};
  for (const ReplacedMethods& row : replaced_methods()) {
    if (row.work == work) TRY(find_boot_class(thread, Name(known::name_of(row.holder))));
  }
  return {};
}

// The JDK reads these as it links its first lambda, so the program itself may have set them.
Throws<bool> has_lambda_property(Thread& thread) {
  if (flags.MakeBootImage != nullptr) return false;
  HandleScope scope(thread);
  for (const char* key : known::lambda_properties()) {
    const Handle<> name = scope.root(TRY(new_string(thread, key)));
    if (TRY(upcall(thread, KnownMethod::System_getProperty, {name})).ref()) return true;
  }
  return false;
}

// None unless the VM can link its sites.
KnownMethod find_bootstrap(const ClassFile& file, PoolIndex handle) {
  for (const KnownMethod id : {kLambda, kAlternateLambda, kConcatenation, kRecordMethod, kTypeSwitch, kEnumSwitch}) {
    if (is_handle_of(file, handle, id)) return id;
  }
  return KnownMethod::None;
}

Throws<Class*> resolve_site_type(Thread& thread, Class& host, std::string_view descriptor) {
  Class* type = TRY(load_type(thread, host, descriptor));
  TRY(check_class_access(thread, host, *type));
  return type;
}

// Or a field's type.
Throws<Signature> resolve_signature(Thread& thread, Class& host, std::string_view descriptor) {
  Signature signature{descriptor, {}};
  if (descriptor.starts_with('(')) {
    const Parameters parameters(descriptor);
    for (const std::string_view type : parameters)
      signature.parameters.push_back(TRY(resolve_site_type(thread, host, type)));
    descriptor = parameters.result();
  }
  signature.result = TRY(resolve_site_type(thread, host, descriptor));
  return signature;
}

// Loads what resolve_constant() would, in the same order. False if the JDK might fail before it loads any more.
Throws<bool> load_argument_classes(Thread& thread, ConstantPool host, StaticArgument& argument) {
  const ClassFile& file = host.file;
  if (argument.tag == Tag::MethodType) {
    argument.signature = TRY(resolve_signature(thread, host.owner, file.text(argument.index).text()));
    return true;
  }
  const MethodHandleRef handle = file.method_handle(argument.index);
  const MemberRef member = file.member(handle.member);
  argument.klass = TRY(resolve_class(thread, host, member.holder));
  if (argument.klass->is_array() ||
      argument.klass->is_interface() != (file.tag(handle.member) == Tag::InterfaceMethodRef)) {
    return false;
  }
  argument.signature = TRY(resolve_signature(thread, host.owner, member.descriptor.text()));
  return true;
}

// A failure to load a class is the entry's for good, as a second attempt would ask the loader again.
Throws<bool> resolve_types_of(Thread& thread, ConstantPool host, StaticArgument& argument) {
  const Attempt attempt = attempt_at(argument.index);
  TRY(repeat_failure(thread, host.version(), attempt));
  Throws<bool> loaded = load_argument_classes(thread, host, argument);
  if (loaded.ok()) return loaded;
  auto has_result = [&] { return static_cast<bool>(host.constants()->at(host.file.use(argument.index).number)); };
  TRY(settle_failure(thread, host.version(), attempt, has_result));
  return false;
}

Throws<bool> resolve_member_of(Thread& thread, ConstantPool host, StaticArgument& argument) {
  const MethodHandleRef handle = host.file.method_handle(argument.index);
  const MemberRef member = host.file.member(handle.member);
  if (is_field_kind(handle.kind)) {
    const Field* field =
        argument.klass == &host.owner ? host.owner.declared_field(member.name, member.descriptor) : nullptr;
    return handle.kind == RefKind::GetField && field != nullptr && !field->is_static();
  }
  if (find_polymorphic_method(*argument.klass, member.name) != nullptr) return false;
  if (link_class(thread, *argument.klass).ok()) {
    const MemberQuery query{&host.owner, *argument.klass, member.name, member.descriptor};
    argument.method = resolve_handle_target(thread, query, handle.kind).take();
  }
  if (argument.method == nullptr && !drop_repeatable_failure(thread)) return Thrown{};
  return argument.method != nullptr;
}

Throws<bool> resolve_argument(Thread& thread, ConstantPool host, StaticArgument& argument) {
  switch (argument.tag) {
    case Tag::Class: argument.klass = TRY(resolve_class(thread, host, argument.index)); return true;
    case Tag::MethodType: return resolve_types_of(thread, host, argument);
    case Tag::MethodHandle:
      return TRY(resolve_types_of(thread, host, argument)) && TRY(resolve_member_of(thread, host, argument));
    default: return argument.tag == Tag::String || argument.tag == Tag::Integer;
  }
}

Throws<Class*> define_and_link(Thread& thread, Class& host, const Definition& definition) {
  Class* klass = TRY(define_class(thread, *host.loader, definition));
  TRY(link_class(thread, *klass));
  return klass;
}

}  // namespace

int Signature::parameter_slots() const {
  int slots = 0;
  for (const Class* type : parameters) slots += slot_count(type->value_type());
  return slots;
}

bool is_handle_of(const ClassFile& file, PoolIndex index, KnownMethod method, Tag method_tag) {
  if (file.tag(index) != Tag::MethodHandle) return false;
  const MethodHandleRef handle = file.method_handle(index);
  if (handle.kind != RefKind::InvokeStatic || file.tag(handle.member) != method_tag) return false;
  const MemberRef member = file.member(handle.member);
  return member.name == known::name_of(method) && member.descriptor == known::descriptor_of(method) &&
         file.class_name(member.holder) == known::name_of(known::holder_of(method));
}

std::nullptr_t leave_to_jdk(const ResolvedSite& site, std::string_view reason) {
  if (log_enabled(LogTag::Cache)) {
    cache::note_refusal(cache::Kind::Lambda, fmt::format("{} at {}", site.host.java_name(), site.name.text()), reason);
  }
  return nullptr;
}

Throws<Class*> define_nestmate(Thread& thread, Class& host, ClassWriter& writer, std::string_view name) {
  const std::vector<uint8_t> bytes = writer.finish();
  if (writer.has_overflowed()) return nullptr;
  const std::string source = host.java_name();
  HandleScope scope(thread);
  Definition definition;
  definition.bytes = bytes;
  definition.name = name;
  definition.source = source;
  definition.protection_domain = scope.root(known::Class_protectionDomain.get(host.mirror));
  definition.lookup = &host;
  definition.hidden = definition.nestmate = definition.privileged = true;
  Throws<Class*> klass = define_and_link(thread, host, definition);
  return klass.ok() || !drop_repeatable_failure(thread) ? klass : nullptr;
}

Throws<Method*> link_directly(Thread& thread, ConstantPool host, PoolIndex call_site,
                              Handle<ObjectArray> appendix_out) {
  const DynamicRef dynamic = host.file.dynamic(call_site);
  const BootstrapMethod bootstrap = host.file.bootstrap_method(dynamic.bootstrap);
  const KnownMethod id = find_bootstrap(host.file, bootstrap.handle);
  if (id == KnownMethod::None || !is_direct_linking_wanted()) return nullptr;
  const JdkWork work = work_of(id);
  if (work == JdkWork::Switches && !known::has_final_pattern_switches()) return nullptr;
  for (const JdkWork needed : {JdkWork::CallSites, work}) {
    TRY(show_replaced_classes_to_agents(thread, needed));
    if (!may_take_over(needed)) return nullptr;
  }
  ResolvedSite site{host.owner, host.file, dynamic.name, {}, {}};
  // The JDK's linking reads properties as it starts, which a manager may forbid. The lambdas in this class's
  // initializer start it before there can be one.
  if (host.owner.known_id == KnownClass::SecurityManager) return leave_to_jdk(site, "a security manager may follow");
  if (work == JdkWork::Lambdas && TRY(has_lambda_property(thread)))
    return leave_to_jdk(site, "a property steers the JDK's linking");
  // Another class could not name it.
  if (host.owner.has(trait::kHidden) && id != kConcatenation) return leave_to_jdk(site, "a hidden host");

  StaticArgument handle{bootstrap.handle, Tag::MethodHandle, nullptr, {}};
  if (!TRY(resolve_types_of(thread, host, handle)) || !handle.klass->loader->is_boot()) return nullptr;
  site.signature = TRY(resolve_signature(thread, host.owner, dynamic.descriptor.text()));
  if (site.signature.parameter_slots() > kMostSiteSlots) return leave_to_jdk(site, "many parameters");
  for (const PoolIndex index : bootstrap.arguments) {
    StaticArgument& argument = site.arguments.emplace_back(StaticArgument{index, host.file.tag(index), nullptr, {}});
    // The linker of switches reads such a label from the class file, and so needs none of the objects that describe it.
    if (id == kTypeSwitch && is_enum_label(host.file, index)) continue;
    if (!TRY(resolve_argument(thread, host, argument))) return leave_to_jdk(site, "an unusual static argument");
  }
  switch (id) {
    case kConcatenation: return link_concatenation(thread, site);
    case kRecordMethod: return link_record_method(thread, site);
    case kTypeSwitch:
    case kEnumSwitch: return link_switch(thread, site, id == kEnumSwitch);
    default: return link_lambda(thread, site, id == kAlternateLambda, appendix_out);
  }
}

}  // namespace ijen
