// Linking a site of LambdaMetafactory. The checks accept nothing that the JDK's would refuse.
#include <algorithm>

#include "library/bootstraps.h"
#include "library/packages.h"
#include "linking/bootstraps/conversions.h"
#include "linking/bootstraps/direct_linking.h"
#include "linking/bootstraps/lambda_class.h"
#include "loading/access.h"
#include "loading/initialize.h"
#include "loading/load.h"
#include "runtime/allocation.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/fallback.h"

namespace ijen {
namespace {

constinit std::atomic<uint32_t> lambda_count = 0;

// Takes the static arguments one after another. After one that is not as expected, it gives only null.
class LambdaArguments {
 public:
  explicit LambdaArguments(const ResolvedSite& site) : file_(site.file), rest_(site.arguments) {}

  const StaticArgument* take(Tag tag) {
    is_wrong_ |= rest_.empty() || rest_[0].tag != tag;
    if (is_wrong_) return nullptr;
    return &std::exchange(rest_, rest_.subspan(1))[0];
  }
  uint32_t take_number() {
    const StaticArgument* number = take(Tag::Integer);
    return number != nullptr ? static_cast<uint32_t>(file_.number_bits(number->index)) : 0;
  }
  // A count, and then so many.
  std::span<const StaticArgument> take_list(Tag tag) {
    const uint32_t count = take_number();
    const std::span<const StaticArgument> start = rest_;
    for (uint32_t i = 0; i < count && !is_wrong_; ++i) take(tag);
    return start.first(is_wrong_ ? 0 : count);
  }
  bool were_right() const { return !is_wrong_ && rest_.empty(); }

 private:
  const ClassFile& file_;
  std::span<const StaticArgument> rest_;
  bool is_wrong_ = false;
};

Throws<> read_alternate_arguments(Thread& thread, LambdaArguments& arguments, Lambda& lambda) {
  constexpr uint32_t kSerializable = 1, kMarkers = 2, kBridges = 4;
  const uint32_t options = arguments.take_number();
  if ((options & kMarkers) != 0) {
    for (const StaticArgument& marker : arguments.take_list(Tag::Class)) {
      if (std::ranges::count(lambda.interfaces, marker.klass) == 0) lambda.interfaces.push_back(marker.klass);
    }
  }
  if ((options & kBridges) != 0) {
    for (const StaticArgument& bridge : arguments.take_list(Tag::MethodType))
      lambda.methods.push_back(&bridge.signature);
  }
  lambda.is_serializable = (options & kSerializable) != 0;
  Class* serializable = TRY(known_class(thread, KnownClass::Serializable));
  auto has_it = [&](const Class* type) { return type->is_subtype_of(*serializable); };
  if (lambda.is_serializable && std::ranges::none_of(lambda.interfaces, has_it))
    lambda.interfaces.push_back(serializable);
  return {};
}

// The others need a method handle, or one that is bound to its caller.
bool can_call_by_name(const Lambda& lambda) {
  const Class& host = lambda.site.host;
  const Method& body = *lambda.body;
  if (lambda.kind == RefKind::InvokeSpecial && (lambda.referenced != &host || !body.is(acc::kPrivate))) return false;
  if (body.is(acc::kProtected) && !body.holder->in_same_package_as(host)) return false;
  return !body.has_hint(hint::kCallerSensitive) &&
         body.name() != known::name_of(KnownMethod::Thread_getContextClassLoader);
}

// The JDK also wants the body's own class to be accessible, and to mean the same classes by its descriptor.
Throws<bool> sees_body_alike(Thread& thread, const Lambda& lambda, const Signature& declared) {
  Class& holder = *lambda.body->holder;
  TRY(check_class_access(thread, lambda.site.host, holder));
  std::vector<Class*> types = declared.parameters;
  types.push_back(declared.result);
  for (Class* type : types) {
    const Class& element = type->innermost_element();
    if (element.is_primitive() || element.loader == holder.loader) continue;
    if (element.loader->is_boot() && known::trusts_reserved_packages() && packages::is_reserved(element.name.text()))
      continue;
    if (holder.loader->is_boot() || TRY(load_class_for_name(thread, *holder.loader, element.name)) != &element)
      return false;
  }
  return true;
}

Throws<bool> fits_interface_method(Thread& thread, const Signature& instantiated, const Signature& method) {
  auto is_kind_of = [](const Class* type, const Class* declared) {
    return type == declared || (!type->is_primitive() && !declared->is_primitive() && type->is_subtype_of(*declared));
  };
  if (!std::ranges::equal(instantiated.parameters, method.parameters, is_kind_of)) return false;
  if (instantiated.result->value_type() == BasicType::Void || method.result->value_type() == BasicType::Void) {
    return instantiated.result == method.result;
  }
  return is_adaptable(thread, *instantiated.result, *method.result, false);
}

Throws<bool> fits_body(Thread& thread, const Lambda& lambda) {
  std::vector<Class*> given = lambda.site.signature.parameters;
  const size_t captured = given.size();
  given.insert(given.end(), lambda.instantiated->parameters.begin(), lambda.instantiated->parameters.end());
  if (given.size() != lambda.call.parameters.size()) return false;
  const bool has_receiver = !lambda.body->is_static() && !lambda.body->is_constructor();
  for (size_t i = 0; i < given.size(); ++i) {
    Class& wanted = *lambda.call.parameters[i];
    bool fits = false;
    if (has_receiver && i == 0) {
      fits = !given[i]->is_primitive() && given[i]->is_subtype_of(wanted);
    } else if (i < captured) {
      fits = given[i] == &wanted;
    } else {
      fits = TRY(is_adaptable(thread, *given[i], wanted, false));
    }
    if (!fits) return false;
  }
  if (lambda.instantiated->result->value_type() == BasicType::Void) return true;
  Class& result = *lambda.call.result;
  if (result.value_type() == BasicType::Void) return false;
  // The JDK lets any reference stand for a box, and then unboxes it as what it is.
  for (const Signature* method : lambda.methods) {
    const bool is_unboxed = method->result->is_primitive() && !result.is_primitive();
    if (is_unboxed && !TRY(is_adaptable(thread, result, *method->result, true))) return false;
  }
  return is_adaptable(thread, result, *lambda.instantiated->result, true);
}

Throws<bool> is_sound(Thread& thread, const Lambda& lambda, const Signature& declared) {
  if (lambda.site.name.text().find_first_of(".;[/<>") != std::string_view::npos ||
      !std::ranges::all_of(lambda.interfaces, &Class::is_interface) || lambda.call.parameter_slots() > kMostSiteSlots) {
    return false;
  }
  for (const Signature* method : lambda.methods) {
    if (method->parameter_slots() > kMostSiteSlots) return false;
    if (!TRY(fits_interface_method(thread, *lambda.instantiated, *method))) return false;
  }
  return TRY(sees_body_alike(thread, lambda, declared)) && TRY(fits_body(thread, lambda));
}

Throws<Method*> link_to_one_instance(Thread& thread, Class& klass, Handle<ObjectArray> appendix_out) {
  // It gives back its argument, which here is the appendix, and is always inlined.
  Method* target = TRY(known_method(thread, KnownMethod::Objects_requireNonNull));
  TRY(initialize_class(thread, *target->holder));
  // Its constructor is empty.
  const Ref<> instance = TRY(new_instance(thread, klass));
  appendix_out->store(0, instance);
  return target;
}

Throws<Method*> define_lambda(Thread& thread, const Lambda& lambda, Handle<ObjectArray> appendix_out) {
  constexpr uint16_t kVersion = 59;
  Class& host = lambda.site.host;
  const std::string stem = fmt::format("{}$$Lambda", host.name.text());
  const bool is_numbered = known::numbers_lambda_classes();
  ClassWriter writer(is_numbered ? stem + "$0" : stem, kVersion);
  write_lambda_class(writer, lambda);
  const std::string name = is_numbered ? fmt::format("{}${}", stem, ++lambda_count) : stem;
  Class* klass = TRY(define_nestmate(thread, host, writer, name));
  if (klass == nullptr || klass->has(trait::kFinalizable)) return leave_to_jdk(lambda.site, "its class is unusual");
  // An interface's initializer may run, and LambdaMetafactory wraps what it throws.
  if (!initialize_class(thread, *klass).ok()) return wrap_pending(thread, JavaError::Internal);
  if (lambda.site.signature.parameters.empty()) return link_to_one_instance(thread, *klass, appendix_out);
  return &*std::ranges::find_if(klass->methods(), is_lambda_factory);
}

}  // namespace

Throws<Method*> link_lambda(Thread& thread, const ResolvedSite& site, bool is_alternate,
                            Handle<ObjectArray> appendix_out) {
  LambdaArguments arguments(site);
  const StaticArgument* method = arguments.take(Tag::MethodType);
  const StaticArgument* body = arguments.take(Tag::MethodHandle);
  const StaticArgument* instantiated = arguments.take(Tag::MethodType);
  if (instantiated == nullptr || body->method == nullptr) return leave_to_jdk(site, "wrong static arguments");
  Lambda lambda{.site = site,
                .interfaces = {site.signature.result},
                .methods = {&method->signature},
                .instantiated = &instantiated->signature,
                .is_serializable = false,
                .kind = site.file.method_handle(body->index).kind,
                .referenced = body->klass,
                .body = body->method,
                .call = body->signature};
  if (is_alternate) TRY(read_alternate_arguments(thread, arguments, lambda));
  if (!arguments.were_right()) return leave_to_jdk(site, "wrong static arguments");
  if (lambda.body->is_constructor()) {
    lambda.call.result = lambda.referenced;
  } else if (!lambda.body->is_static()) {
    lambda.call.parameters.insert(lambda.call.parameters.begin(), lambda.referenced);
  }
  if (!can_call_by_name(lambda)) return leave_to_jdk(site, "its body needs a method handle");
  Throws<bool> sound = is_sound(thread, lambda, body->signature);
  if (!sound.ok() && !drop_repeatable_failure(thread)) return Thrown{};
  return sound.take() ? define_lambda(thread, lambda, appendix_out) : leave_to_jdk(site, "its types do not fit");
}

}  // namespace ijen
