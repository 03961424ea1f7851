#include "linking/bootstraps/lambda_class.h"

#include <fmt/core.h>

#include <algorithm>

#include "classfile/descriptor.h"
#include "library/bootstraps.h"
#include "library/jvms.h"
#include "library/names.h"
#include "linking/bootstraps/conversions.h"
#include "linking/bootstraps/direct_linking.h"
#include "object/known.h"

namespace ijen {
namespace {

class LambdaClassWriter {
 public:
  LambdaClassWriter(ClassWriter& writer, const Lambda& lambda)
      : writer_(writer), lambda_(lambda), captured_(lambda.site.signature.parameters) {
    const std::string_view site = lambda.site.signature.descriptor;
    captured_list_ = site.substr(0, site.size() - Parameters(site).result().size());
  }

  void run() {
    for (const Class* interface : lambda_.interfaces) writer_.add_interface(interface->name.text());
    for (size_t i = 0; i < captured_.size(); ++i) {
      writer_.add_field(acc::kPrivate | acc::kFinal, field_name(i), captured_[i]->descriptor());
    }
    write_constructor();
    // Before the body is named: some libraries take the last method in the constant pool for it.
    if (!captured_.empty()) write_factory();
    for (const Signature* method : lambda_.methods) write_forwarder(*method);
    auto is_serializable = [](const Class* type) { return is_subclass(*type, KnownClass::Serializable); };
    if (lambda_.is_serializable) {
      write_replacer();
    } else if (std::ranges::any_of(lambda_.interfaces, is_serializable)) {
      write_refusal(known::kWriteObject);
      write_refusal(known::kReadObject);
    }
  }

 private:
  static std::string field_name(size_t i) { return fmt::format("arg${}", i + 1); }

  void load_captured(MethodWriter& code, size_t i) const {
    code.load(BasicType::Reference, 0);
    code.use_field(Op::getfield, writer_.name(), field_name(i), captured_[i]->descriptor());
  }

  static void start_new(MethodWriter& code, std::string_view name) {
    code.use_class(Op::new_, name);
    code.emit(Op::dup, 1);
  }

  void write_constructor() {
    MethodWriter code(writer_, acc::kPrivate, "<init>", captured_list_ + "V");
    code.load(BasicType::Reference, 0);
    code.call(KnownMethod::Object_new);
    int local = 1;
    for (size_t i = 0; i < captured_.size(); local += slot_count(captured_[i++]->value_type())) {
      code.load(BasicType::Reference, 0);
      code.load(captured_[i]->value_type(), local);
      code.use_field(Op::putfield, writer_.name(), field_name(i), captured_[i]->descriptor());
    }
    code.return_value(BasicType::Void);
  }

  void write_factory() {
    MethodWriter code(writer_, acc::kPrivate | acc::kStatic, kLambdaFactoryName,
                      captured_list_ + std::string(jvms::kObjectDescriptor));
    code.force_inlining();
    start_new(code, writer_.name());
    int local = 0;
    for (const Class* type : captured_) {
      code.load(type->value_type(), local);
      local += slot_count(type->value_type());
    }
    code.invoke(Op::invokespecial, writer_.name(), "<init>", captured_list_ + "V");
    code.return_value(BasicType::Reference);
  }

  void write_forwarder(const Signature& method) {
    const bool is_bridge = &method != lambda_.methods[0] && known::marks_lambda_bridges();
    MethodWriter code(writer_, is_bridge ? acc::kPublic | acc::kBridge : acc::kPublic, lambda_.site.name.text(),
                      method.descriptor);
    const Class& holder = lambda_.body->is_static() ? *lambda_.body->holder : *lambda_.referenced;
    if (lambda_.body->is_constructor()) start_new(code, holder.name.text());
    for (size_t i = 0; i < captured_.size(); ++i) load_captured(code, i);
    int local = 1;
    for (size_t i = 0; i < method.parameters.size(); ++i) {
      Class& type = *method.parameters[i];
      code.load(type.value_type(), local);
      local += slot_count(type.value_type());
      write_adaptation(code, type, *lambda_.instantiated->parameters[i],
                       *lambda_.call.parameters[captured_.size() + i]);
    }
    Op op = holder.is_interface() ? Op::invokeinterface : Op::invokevirtual;
    if (lambda_.body->is_static()) op = Op::invokestatic;
    if (lambda_.body->is_constructor()) op = Op::invokespecial;
    code.invoke(op, holder.name.text(), lambda_.body->name().text(), lambda_.call.descriptor, holder.is_interface());
    if (method.result->value_type() != BasicType::Void) {
      write_adaptation(code, *lambda_.call.result, *method.result, *method.result);
    }
    code.return_value(method.result->value_type());
  }

  // These two are as MethodHandleInfo has them, which the host's $deserializeLambda$ expects.
  const Class& declarer() const {
    const Class& holder = *lambda_.body->holder;
    const bool is_reached_through_class = holder.is_interface() && !lambda_.referenced->is_interface();
    return is_reached_through_class ? *lambda_.referenced : holder;
  }
  RefKind revealed_kind() const {
    if (lambda_.kind != RefKind::InvokeVirtual && lambda_.kind != RefKind::InvokeInterface) return lambda_.kind;
    return declarer().is_interface() ? RefKind::InvokeInterface : RefKind::InvokeVirtual;
  }

  void write_replacer() {
    MethodWriter code(writer_, acc::kPrivate | acc::kFinal, known::kWriteReplace.name, known::kWriteReplace.descriptor);
    start_new(code, known::name_of(KnownClass::SerializedLambda));
    code.push_class(lambda_.site.host.name.text());
    code.push_string(lambda_.interfaces[0]->name.text());
    code.push_string(lambda_.site.name.text());
    code.push_string(lambda_.methods[0]->descriptor);
    code.push_int(static_cast<int32_t>(revealed_kind()));
    code.push_string(declarer().name.text());
    code.push_string(lambda_.body->name().text());
    code.push_string(lambda_.call.descriptor);
    code.push_string(lambda_.instantiated->descriptor);
    code.push_int(static_cast<int32_t>(captured_.size()));
    code.use_class(Op::anewarray, jvms::kObject);
    for (size_t i = 0; i < captured_.size(); ++i) {
      code.emit(Op::dup, 1);
      code.push_int(static_cast<int32_t>(i));
      load_captured(code, i);
      write_boxing(code, captured_[i]->value_type());
      code.emit(Op::aastore, -3);
    }
    code.call(KnownMethod::SerializedLambda_new);
    code.return_value(BasicType::Reference);
  }

  void write_refusal(known::SerializationHook hook) {
    const std::string_view refusal = known::name_of(KnownClass::NotSerializableException);
    MethodWriter code(writer_, acc::kPrivate | acc::kFinal, hook.name, hook.descriptor);
    code.declare_exception(refusal);
    start_new(code, refusal);
    code.push_string("Non-serializable lambda");
    code.call(KnownMethod::NotSerializableException_new);
    code.emit(Op::athrow, -1);
  }

  ClassWriter& writer_;
  const Lambda& lambda_;
  const std::vector<Class*>& captured_;
  std::string captured_list_;  // "(IJ)"
};

}  // namespace

void write_lambda_class(ClassWriter& writer, const Lambda& lambda) { LambdaClassWriter(writer, lambda).run(); }

}  // namespace ijen
