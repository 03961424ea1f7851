// Linking a site of ObjectMethods: the equals, hashCode or toString of a record. The results, and the order in which
// the components are asked, are those of the JDK's method handles.
#include <fmt/core.h>

#include <algorithm>

#include "classfile/class_writer.h"
#include "library/bootstraps.h"
#include "linking/bootstraps/call_site.h"
#include "linking/bootstraps/typed_methods.h"
#include "loading/initialize.h"
#include "loading/resolve.h"
#include "runtime/calls.h"
#include "runtime/fallback.h"
#include "runtime/strings.h"

namespace ijen {
namespace {

class RecordMethodWriter {
 public:
  RecordMethodWriter(MethodWriter& code, const ResolvedSite& site, std::span<const StaticArgument> getters)
      : code_(code), record_(site.host), file_(site.file), getters_(getters) {}

  void write_equals() {
    code_.load(BasicType::Reference, 0);
    code_.load(BasicType::Reference, 1);
    const size_t is_same = code_.branch(Op::if_acmpeq, 2);
    code_.load(BasicType::Reference, 1);
    code_.use_class(Op:: instanceof, record_.name.text());
    std::vector<size_t> differences{code_.branch(Op::ifeq, 1)};
    code_.load(BasicType::Reference, 1);
    code_.use_class(Op::checkcast, record_.name.text());
    code_.store(BasicType::Reference, 1);
    for (size_t i = getters_.size(); i-- > 0;) {
      load_component(0, i);
      differences.push_back(branch_if_different(load_component(1, i)));
    }
    code_.land(is_same);
    code_.emit(Op::iconst_1, 1);
    code_.return_value(BasicType::Boolean);
    for (const size_t difference : differences) code_.land(difference);
    code_.emit(Op::iconst_0, 1);
    code_.return_value(BasicType::Boolean);
  }

  void write_hash_code() {
    code_.emit(Op::iconst_0, 1);
    for (size_t i = 0; i < getters_.size(); ++i) {
      code_.push_int(31);
      code_.emit(Op::imul, -1);
      code_.call(methods_for(load_component(0, i)).hash_code);
      code_.emit(Op::iadd, -1);
    }
    code_.return_value(BasicType::Int);
  }

  void write_to_string() {
    code_.use_class(Op::new_, known::name_of(KnownClass::StringBuilder));
    code_.emit(Op::dup, 1);
    code_.push_class(record_.name.text());
    code_.call(KnownMethod::Class_getSimpleName);
    code_.call(KnownMethod::StringBuilder_new);
    for (size_t i = 0; i < getters_.size(); ++i) {
      append_text(text_before(i));
      const BasicType type = load_component(0, i);
      if (!is_primitive(type)) code_.call(methods_for(type).to_string);
      code_.call(methods_for(type).append);
    }
    append_text(getters_.empty() ? "[]" : "]");
    code_.call(KnownMethod::StringBuilder_toString);
    code_.return_value(BasicType::Reference);
  }

  // As a site of its own, so that a component's toString has the callers that it has in any concatenation.
  void write_concatenation(std::string recipe) {
    std::string descriptor = "(";
    for (size_t i = 0; i < getters_.size(); ++i) {
      recipe += text_before(i) + kRecipeParameter;
      descriptor += erased_descriptor(load_component(0, i));
    }
    code_.call_dynamic(KnownMethod::StringConcatFactory_makeConcatWithConstants, recipe + "]",
                       descriptor.append(")").append(jvms::kStringDescriptor));
    code_.return_value(BasicType::Reference);
  }

  static MemberRef field_of(const ClassFile& file, const StaticArgument& getter) {
    return file.member(file.method_handle(getter.index).member);
  }

 private:
  std::string text_before(size_t i) const {
    return fmt::format("{}{}=", i == 0 ? "[" : ", ", field_of(file_, getters_[i]).name.text());
  }

  BasicType load_component(int local, size_t i) {
    const MemberRef field = field_of(file_, getters_[i]);
    code_.load(BasicType::Reference, local);
    code_.use_field(Op::getfield, record_.name.text(), field.name.text(), field.descriptor.text());
    return getters_[i].signature.result->value_type();
  }

  size_t branch_if_different(BasicType type) {
    if (type == BasicType::Reference) {
      code_.call(KnownMethod::Objects_equals);
      return code_.branch(Op::ifeq, 1);
    }
    if (is_floating(type)) {
      code_.call(type == BasicType::Float ? KnownMethod::Float_compare : KnownMethod::Double_compare);
    } else if (type == BasicType::Long) {
      code_.emit(Op::lcmp, -3);
    } else {
      return code_.branch(Op::if_icmpne, 2);
    }
    return code_.branch(Op::ifne, 1);
  }

  void append_text(std::string_view text) {
    code_.push_string(text);
    code_.call(KnownMethod::StringBuilder_append_string);
  }

  MethodWriter& code_;
  const Class& record_;
  const ClassFile& file_;
  std::span<const StaticArgument> getters_;
};

// The method of Object that the site stands for, or None.
KnownMethod object_method_of(const ResolvedSite& site) {
  for (const KnownMethod id :
       {KnownMethod::Object_equals, KnownMethod::Object_hashCode, KnownMethod::Object_toString}) {
    if (site.name == known::name_of(id)) return id;
  }
  return KnownMethod::None;
}

// The JDK makes the names of a record and its components into a format or a recipe.
bool has_marks(std::string_view name) {
  return std::ranges::any_of(name, [](char c) { return c == '%' || c == kRecipeParameter || c == kRecipeConstant; });
}

// The record is the host, and its components have the names of their fields.
bool is_as_javac_writes_it(const ResolvedSite& site, KnownMethod method) {
  constexpr size_t kMostComponents = 200;
  const Class& host = site.host;
  if (site.arguments.size() < 2 || site.arguments.size() > kMostComponents || site.arguments[0].tag != Tag::Class ||
      site.arguments[0].klass != &host || site.arguments[1].tag != Tag::String) {
    return false;
  }
  std::string names;
  for (const StaticArgument& getter : std::span(site.arguments).subspan(2)) {
    if (getter.tag != Tag::MethodHandle || getter.method != nullptr) return false;
    names.append(names.empty() ? "" : ";").append(RecordMethodWriter::field_of(site.file, getter).name.text());
  }
  // The site takes the record, and then the parameters of the method.
  const std::string_view rest = known::descriptor_of(method).substr(1);
  return !has_marks(names) && !has_marks(host.name.text()) && site.file.text(site.arguments[1].index) == names &&
         site.signature.descriptor == fmt::format("({}{}", host.descriptor(), rest);
}

// The JDK's method handles would not need the host's loader to find these, so a refusal must not come later.
Throws<> resolve_every_class(Thread& thread, Class& klass) {
  for (size_t i = 1; i < klass.file->pool().size(); ++i) {
    const PoolIndex index{static_cast<uint16_t>(i)};
    if (klass.file->tag(index) == Tag::Class) TRY(resolve_class(thread, klass, index));
  }
  return {};
}

}  // namespace

Throws<Method*> link_record_method(Thread& thread, const ResolvedSite& site) {
  const KnownMethod id = object_method_of(site);
  if (id == KnownMethod::None || !is_as_javac_writes_it(site, id)) return leave_to_jdk(site, "an unusual record");
  const std::span<const StaticArgument> getters = std::span(site.arguments).subspan(2);
  const bool concatenates = id == KnownMethod::Object_toString && known::concatenates_records() && !getters.empty();
  std::string simple_name;
  if (concatenates) {
    simple_name = to_utf8(TRY(upcall(thread, KnownMethod::Class_getSimpleName, {mirror_of(site.host)})).ref());
    if (has_marks(simple_name) || 2 * getters.size() > kMostSiteSlots) return leave_to_jdk(site, "an unusual record");
  }
  constexpr uint16_t kFirstVersionWithDynamicCalls = 51;
  ClassWriter writer(fmt::format("{}$${}", site.host.name.text(), site.name.text()),
                     concatenates ? kFirstVersionWithDynamicCalls : kLastVersionWithoutFrames);
  {
    MethodWriter code(writer, acc::kPrivate | acc::kStatic, site.name.text(), site.signature.descriptor);
    code.force_inlining();
    RecordMethodWriter method(code, site, getters);
    if (id == KnownMethod::Object_equals) {
      method.write_equals();
    } else if (id == KnownMethod::Object_hashCode) {
      method.write_hash_code();
    } else if (concatenates) {
      method.write_concatenation(simple_name);
    } else {
      method.write_to_string();
    }
  }
  Class* klass = TRY(define_nestmate(thread, site.host, writer, writer.name()));
  if (klass != nullptr && resolve_every_class(thread, *klass).ok()) {
    TRY(initialize_class(thread, *klass));
    return &klass->methods()[0];
  }
  if (klass != nullptr && !drop_repeatable_failure(thread)) return Thrown{};
  return leave_to_jdk(site, "its class cannot be linked");
}

}  // namespace ijen
