#include "ijen/doctor/references.h"

#include <fmt/core.h>

#include <set>

#include "classfile/descriptor.h"
#include "library/jvms.h"
#include "loading/resolve.h"
#include "loading/rules.h"
#include "object/dispatch.h"
#include "runtime/selection_errors.h"

namespace ijen::doctor {
namespace {

constexpr const char* kIncompatible = "IncompatibleClassChangeError";

std::string source_text(const Class& holder, Name name, Name descriptor) {
  if (descriptor.text().starts_with('(')) return source_method_name(holder.java_name(), name.text(), descriptor.text());
  return fmt::format("{} {}.{}", source_type_name(descriptor.text()), holder.java_name(), name.text());
}

template <class Member>
std::string source_text(const Member& member) {
  return source_text(*member.holder, member.name(), member.descriptor());
}

std::string conflict_text(const InterfaceMethods& defaults) {
  return fmt::format("inherits conflicting default methods from {} and {}", defaults.rival->holder->java_name(),
                     defaults.concrete->holder->java_name());
}

// Clojure's types implement only as much of an interface as they need.
bool may_be_partial(const ClassFile& file) {
  const std::string_view source = file.source_file().value_or(Name()).text();
  return source.ends_with(".clj") || source.ends_with(".cljc");
}

bool is_field_access(RefKind kind) { return kind <= RefKind::PutStatic; }

}  // namespace

void References::check_code(const Type& type) {
  const ClassFile& file = *type.file;
  for (const MethodInfo& method : file.methods()) {
    for_each_instruction(file.code(method), [&](const Instruction& instruction) {
      check_instruction({&type, &method, instruction.bci()}, instruction);
    });
    for (int i = 0; i < file.handler_count(method); ++i) {
      const PoolIndex caught = file.handler(method, i).catch_type;
      if (caught != PoolIndex::None) check_constant({&type, &method}, caught);
    }
  }
}

// The code is not verified, so an operand may be any index.
void References::check_instruction(const Site& site, const Instruction& instruction) {
  const ClassFile& file = *site.type->file;
  switch (instruction.op()) {
    case Op::getfield: return check_field(site, instruction.pool_index(), RefKind::GetField);
    case Op::putfield: return check_field(site, instruction.pool_index(), RefKind::PutField);
    case Op::getstatic: return check_field(site, instruction.pool_index(), RefKind::GetStatic);
    case Op::putstatic: return check_field(site, instruction.pool_index(), RefKind::PutStatic);
    case Op::invokevirtual: return check_method(site, instruction.pool_index(), RefKind::InvokeVirtual);
    case Op::invokespecial: return check_method(site, instruction.pool_index(), RefKind::InvokeSpecial);
    case Op::invokestatic: return check_method(site, instruction.pool_index(), RefKind::InvokeStatic);
    case Op::invokeinterface: return check_method(site, instruction.pool_index(), RefKind::InvokeInterface);
    case Op::invokedynamic:
    case Op::ldc:
    case Op::ldc_w:
    case Op::ldc2_w:
    case Op::anewarray:
    case Op::multianewarray:
    case Op::checkcast:
    case Op:: instanceof: return check_constant(site, instruction.pool_index());
    case Op::new_: {
      if (file.tag(instruction.pool_index()) != Tag::Class) return;
      const Type* type = resolve_class(site, file.class_name(instruction.pool_index()));
      if (type == nullptr || !type->klass->is(acc::kAbstract | acc::kInterface)) return;
      const char* kind = type->klass->is_interface() ? "an interface" : "abstract";
      return types_.fail(site, "InstantiationError", type->klass->java_name(),
                         fmt::format("in {} it is {}, but is instantiated", type->origin(), kind), *type);
    }
    default: return;
  }
}

void References::check_constant(const Site& site, PoolIndex index) {
  const ClassFile& file = *site.type->file;
  std::set<PoolIndex> followed;  // Dynamic constants can be each other's arguments.
  for (std::vector<PoolIndex> waiting{index}; !waiting.empty();) {
    const PoolIndex constant = waiting.back();
    waiting.pop_back();
    switch (file.tag(constant)) {
      case Tag::Class: resolve_class(site, file.class_name(constant)); break;
      case Tag::MethodType: check_descriptor(site, file.text(constant).text()); break;
      case Tag::MethodHandle: {
        const auto [kind, member] = file.method_handle(constant);
        if (is_field_access(kind)) {
          check_field(site, member, kind);
        } else {
          check_method(site, member, kind);
        }
        check_descriptor(site, file.member(member).descriptor.text());
        break;
      }
      case Tag::Dynamic:
      case Tag::InvokeDynamic: {
        if (!followed.insert(constant).second) break;
        const DynamicRef dynamic = file.dynamic(constant);
        const BootstrapMethod bootstrap = file.bootstrap_method(dynamic.bootstrap);
        check_descriptor(site, dynamic.descriptor.text());
        waiting.push_back(bootstrap.handle);
        for (const PoolIndex argument : bootstrap.arguments) waiting.push_back(argument);
        break;
      }
      default: break;
    }
  }
}

void References::check_descriptor(const Site& site, std::string_view descriptor) {
  auto check_type = [&](std::string_view type) {
    if (type.ends_with(';')) resolve_class(site, Name(class_name_in(type)));
  };
  if (!descriptor.starts_with('(')) return check_type(descriptor);
  for (const std::string_view parameter : Parameters(descriptor)) check_type(parameter);
  check_type(Parameters(descriptor).result());
}

const Type* References::resolve_class(const Site& site, Name name) {
  std::string_view text = name.text();
  if (!text.starts_with('[')) return types_.resolve(site, name);
  while (text.starts_with('[')) text.remove_prefix(1);
  if (text.ends_with(';') && types_.resolve(site, Name(class_name_in(text))) == nullptr) return nullptr;
  return &types_.load(Name(jvms::kObject));
}

const Class& References::nest_host_of(const Class& klass) {
  if (klass.file->nest_host() == PoolIndex::None) return klass;
  const Class* host = types_.load(klass.file->class_name(klass.file->nest_host())).klass;
  return host != nullptr && find_nest_fault(klass, *host) == nullptr ? *host : klass;
}

template <class Member>
bool References::check_use(const Site& site, const Type& referenced, const Member& member, bool wants_static) {
  const Class& from = *site.type->klass;
  const Class& holder = *member.holder;
  auto refuse = [&](const char* error, const char* problem) {
    const Type& culprit = types_.load(holder.name);
    types_.fail(site, error, source_text(member), fmt::format("in {} it is {}", culprit.origin(), problem), culprit);
    return false;
  };
  if (!is_open_without_nest(from, *referenced.klass, holder, member.flags()) &&
      !(member.is(acc::kPrivate) && &nest_host_of(from) == &nest_host_of(holder)) &&
      !types_.is_forgiven(*site.type, holder)) {
    return refuse("IllegalAccessError", member.is(acc::kPrivate)     ? "private"
                                        : member.is(acc::kProtected) ? "protected"
                                                                     : "package-private");
  }
  if (member.is_static() == wants_static) return true;
  return refuse(kIncompatible,
                wants_static ? "not static, but is used as if it were" : "static, but is used on an instance");
}

void References::check_field(const Site& site, PoolIndex index, RefKind kind) {
  constexpr int kFirstVersionWithStrictFinals = 53;
  const ClassFile& file = *site.type->file;
  if (file.tag(index) != Tag::FieldRef) return;
  const MemberRef wanted = file.member(index);
  const Type* referenced = resolve_class(site, file.class_name(wanted.holder));
  if (referenced == nullptr) return;
  const Field* field = lookup_field(*referenced->klass, wanted.name, wanted.descriptor);
  if (field == nullptr) {
    return types_.fail(site, "NoSuchFieldError", source_text(*referenced->klass, wanted.name, wanted.descriptor),
                       fmt::format("the class in {} has no such field", referenced->origin()), *referenced, &wanted);
  }
  if (!check_use(site, *referenced, *field, kind == RefKind::GetStatic || kind == RefKind::PutStatic)) return;
  if (!field->is(acc::kFinal) || kind == RefKind::GetField || kind == RefKind::GetStatic) return;
  const bool is_initializer = file.utf8(site.method->name) == (field->is_static() ? "<clinit>" : "<init>");
  if (field->holder == site.type->klass && (is_initializer || file.major_version() < kFirstVersionWithStrictFinals))
    return;
  const Type& holder = types_.load(field->holder->name);
  types_.fail(site, "IllegalAccessError", source_text(*field),
              fmt::format("in {} it is final, but is assigned", holder.origin()), holder);
}

void References::check_method(const Site& site, PoolIndex index, RefKind kind) {
  const ClassFile& file = *site.type->file;
  const Tag tag = file.tag(index);
  if (tag != Tag::MethodRef && tag != Tag::InterfaceMethodRef) return;
  const MemberRef wanted = file.member(index);
  const Name holder_name = file.class_name(wanted.holder);
  const Type* referenced = resolve_class(site, holder_name);
  if (referenced == nullptr || (holder_name.text().starts_with('[') && wanted.name == "clone")) return;
  if (tag == Tag::MethodRef && file.is_signature_polymorphic(index))
    return check_descriptor(site, wanted.descriptor.text());

  Class& klass = *referenced->klass;
  if (klass.is_interface() != (tag == Tag::InterfaceMethodRef)) {
    const char* problem =
        klass.is_interface() ? "an interface, but is called as a class" : "a class, but is called as an interface";
    return types_.fail(site, kIncompatible, klass.java_name(),
                       fmt::format("in {} it is {}", referenced->origin(), problem), *referenced);
  }
  Method* method = lookup_method(klass, wanted.name, wanted.descriptor);
  if (method == nullptr || (method->is_constructor() && method->holder != &klass)) {
    return types_.fail(site, "NoSuchMethodError", source_text(klass, wanted.name, wanted.descriptor),
                       fmt::format("the class in {} has no such method", referenced->origin()), *referenced, &wanted);
  }
  if (!check_use(site, *referenced, *method, kind == RefKind::InvokeStatic)) return;
  if (kind == RefKind::InvokeSpecial) return check_special_call(site, *referenced, *method);
  if (method->is_dispatched()) calls_[&klass].try_emplace(method, site);
}

// JVMS 6.5, invokespecial: a call of a superclass's method starts from the direct superclass.
void References::check_special_call(const Site& site, const Type& referenced, Method& resolved) {
  if (resolved.is_constructor()) return;
  const Class& from = *site.type->klass;
  const bool goes_up =
      &referenced != site.type && !referenced.klass->is_interface() && from.is_subtype_of(*referenced.klass);
  Class& start = goes_up ? *from.super : *referenced.klass;
  const Method& selected = *lookup_method(start, resolved.name(), resolved.descriptor());
  if (selected.is(acc::kAbstract)) {
    if ((site.method->flags & acc::kBridge) == 0) return report_abstract_super(site, selected);
    doomed_bridges_.emplace(&from, std::pair(site, &selected));
    return;
  }
  if (selected.holder == &start || !selected.holder->is_interface()) return;
  const InterfaceMethods defaults = find_interface_methods(start, resolved.name(), resolved.descriptor());
  if (defaults.rival == nullptr) return;
  types_.fail(site, kIncompatible, source_text(resolved), start.java_name() + " " + conflict_text(defaults),
              referenced);
}

void References::report_abstract_super(const Site& site, const Method& selected) {
  const Type& holder = types_.load(selected.holder->name);
  types_.fail(site, "AbstractMethodError", source_text(selected),
              fmt::format("in {} it is abstract, but is called through super", holder.origin()), holder);
}

void References::check_as_receiver(const Type& type) {
  if (type.klass->is(acc::kAbstract | acc::kInterface) || may_be_partial(*type.file)) return;
  for (const Class* klass = type.klass; klass != nullptr; klass = klass->super) check_calls_through(*klass, type);
  for (Class* above : type.klass->secondaries()) {
    if (above->is_interface()) check_calls_through(*above, type);
  }
}

void References::check_calls_through(const Class& referenced, const Type& receiver) {
  Class& klass = *receiver.klass;
  for (auto [at, end] = doomed_bridges_.equal_range(&referenced); at != end; ++at) {
    const auto& [site, target] = at->second;
    Method& bridge = referenced.methods()[site.method - referenced.file->methods().data()];
    if (select_method(klass, bridge) == &bridge) report_abstract_super(site, *target);
  }
  const auto calls = calls_.find(&referenced);
  if (calls == calls_.end()) return;
  for (const auto& [method, site] : calls->second) {
    if (select_method(klass, *method) != nullptr) continue;
    const Method* selected = find_override(klass, *method);
    const InterfaceMethods defaults = find_interface_methods(klass, method->name(), method->descriptor());
    const char* error = "AbstractMethodError";
    std::string problem = "does not implement it as declared in " + types_.load(method->holder->name).origin();
    if (selected != nullptr && method->holder->is_interface() && !selected->is(acc::kPublic)) {
      error = "IllegalAccessError";
      problem = "implements it with a method that is not public";
    } else if (selected == nullptr && defaults.rival != nullptr) {
      if (names_conflicting_defaults(referenced.is_interface())) error = kIncompatible;
      problem = conflict_text(defaults);
    }
    types_.fail(site, error, source_text(referenced, method->name(), method->descriptor()),
                fmt::format("{} in {} {}", klass.java_name(), receiver.origin(), problem), receiver);
  }
}

}  // namespace ijen::doctor
