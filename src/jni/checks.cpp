#include "jni/checks.h"

#include <cstdlib>

#include "base/log.h"
#include "classfile/descriptor.h"
#include "classfile/utf8.h"
#include "jdk/thread_dump.h"
#include "jni/given_arguments.h"
#include "jni/member_ids.h"

namespace ijen::jni {
namespace {

// One that has run Java code, since the thread last asked whether there is an exception.
thread_local constinit const char* unchecked_function = nullptr;

constexpr std::string_view kFatalHeading = "FATAL ERROR in native method";

[[noreturn]] void fail_without_thread(std::string_view message) {
  write_console(Console::Out, fmt::format("{}: {}\n", kFatalHeading, message));
  abort_after_failure();
}

Thread& own_thread(JNIEnv* env, const char* function) {
  Thread* current = Thread::current();
  if (current == nullptr) fail_without_thread(fmt::format("{}: the thread is not attached to the VM", function));
  if (current == &thread_of(env)) return *current;
  const Running running(*current);
  fail_in_native_method(*current, fmt::format("{}: the JNIEnv belongs to another thread", function));
}

// A reference that has been deleted, or whose frame has been popped, is no longer of any kind.
bool is_valid(Thread& thread, jobject given) {
  return given == nullptr || reference_kind(thread, given) != JNIInvalidRefType;
}

void check_object_arguments(const CallCheck& check, const Method& method, GivenArguments given) {
  for (const std::string_view parameter : Parameters(method.descriptor().text())) {
    const BasicType type = basic_type_of(parameter[0]);
    const jvalue value = given.next(type);
    if (type == BasicType::Reference) check.reference(value.l);
  }
}

std::string_view static_or_not(bool is_static) { return is_static ? "static" : "not static"; }

}  // namespace

void fail_in_native_method(Thread& thread, std::string_view message) {
  write_console(Console::Out, fmt::format("{}: {}\n{}", kFatalHeading, message, describe_stack(thread)));
  // It is no fault of the VM's, so there is no crash report.
  abort_after_failure();
}

void check_return(Thread& thread, jobject result) {
  unchecked_function = nullptr;
  if (!thread.has_exception() && !is_valid(thread, result))
    fail_in_native_method(thread, "it returned a reference that is not valid");
}

CallCheck::CallCheck(JNIEnv* env, const char* function, Leave leave)
    : function_(function), thread_(own_thread(env, function)), running_(thread_) {
  if (thread_.mutator.critical_depth > 0 && leave != Leave::InCriticalRegion)
    warn(fmt::format("JNI call of {} made in a critical region", function));
  if (leave != Leave::Usual) return;
  if (thread_.has_exception()) warn("JNI call made with exception pending");
  if (const char* earlier = std::exchange(unchecked_function, nullptr))
    warn(fmt::format("JNI call made without checking exceptions when required to from {}", earlier));
}

void CallCheck::expect_exception_check(const char* after_function) { unchecked_function = after_function; }
void CallCheck::note_exception_check() { unchecked_function = nullptr; }

void CallCheck::warn(std::string_view message) const {
  write_console(Console::Out, fmt::format("WARNING in native method: {}\n{}", message, describe_stack(thread_)));
}

void CallCheck::fail(std::string_view problem) const {
  fail_in_native_method(thread_, fmt::format("{}: {}", function_, problem));
}

Ref<> CallCheck::reference(jobject given) const {
  if (!is_valid(thread_, given))
    fail("a reference is not valid: it was deleted, or is a local one of another call or thread");
  return given != nullptr ? barrier::peek_weak(place_of(given)) : Ref<>();
}

Ref<> CallCheck::object(jobject given) const {
  const Ref<> found = reference(given);
  if (!found) fail("an object is null");
  return found;
}

void CallCheck::instance(jobject given, KnownClass type) const {
  const Ref<> found = reference(given);
  if (is_instance(found, type)) return;
  fail(fmt::format("it needs a {}, and was given {}", with_dots(known::name_of(type)),
                   found ? "a " + found->klass().java_name() : "null"));
}

Class& CallCheck::class_of(jclass given) const {
  instance(given, KnownClass::Class);
  return class_of_mirror(reference(given));
}

Ref<Array> CallCheck::array(jarray given, std::optional<BasicType> element) const {
  const Class& klass = object(given)->klass();
  if (!klass.is_array()) fail(fmt::format("it needs an array, and was given a {}", klass.java_name()));
  if (element && klass.element_type != *element)
    fail(fmt::format("the array is a {}", source_type_name(klass.name.text())));
  return object(given).as<Array>();
}

void CallCheck::kind_of_reference(jobject given, jobjectRefType kind) const {
  reference(given);
  if (given != nullptr && reference_kind(thread_, given) != kind) fail("the reference is of another kind");
}

void CallCheck::class_name(const char* name) const {
  if (name == nullptr) return;
  const std::string_view text = name;
  if (!is_legal_utf8(text)) fail("the name is not in modified UTF-8");
  if (text.starts_with('L') && text.ends_with(';'))
    warn(fmt::format("{} was given the descriptor {} in place of a class name", function_, text));
}

Field& CallCheck::field(jfieldID id, const Class& holder, bool is_static, std::optional<BasicType> type) const {
  Field* found = living_field(id);
  if (found == nullptr) fail("the field ID is not valid");
  auto refuse = [&](std::string_view problem) {
    fail(fmt::format("the field {}.{} {}", found->holder->java_name(), found->name().text(), problem));
  };
  if (found->is_static() != is_static) refuse(fmt::format("is {}", static_or_not(found->is_static())));
  if (!holder.is_subtype_of(*found->holder)) refuse("is not in " + holder.java_name());
  if (type && found->type() != *type) refuse("has the type " + source_type_name(found->descriptor().text()));
  return *found;
}

Method& CallCheck::method(jmethodID id, const Class& holder, bool is_static) const {
  if (living_method(id) == nullptr) fail("the method ID is not valid");
  Method& found = method_of(id);
  auto refuse = [&](std::string_view problem) {
    fail(fmt::format("the method '{}' {}", found.source_name(), problem));
  };
  if (found.is_static() != is_static) refuse(fmt::format("is {}", static_or_not(found.is_static())));
  if (!holder.is_subtype_of(*found.holder)) refuse("is not in " + holder.java_name());
  return found;
}

void CallCheck::arguments(const Method& method, const jvalue* values) const {
  check_object_arguments(*this, method, values);
}

void CallCheck::arguments(const Method& method, va_list list) const {
  va_list copy;
  va_copy(copy, list);
  const EndList end{copy};
  check_object_arguments(*this, method, copy);
}

}  // namespace ijen::jni
