#include "jni/native_call.h"

#include <dlfcn.h>

#include "base/flags.h"
#include "base/log.h"
#include "classfile/descriptor.h"
#include "classfile/utf8.h"
#include "jdk/entry.h"
#include "jdk/libraries.h"
#include "jni/checks.h"
#include "loading/loader.h"
#include "machine/c_call.h"
#include "object/observer.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/monitors.h"
#include "runtime/strings.h"
#include "thread/bus_errors.h"

namespace ijen {
namespace {

std::string escape_of(char16_t unit) {
  switch (unit) {
    case '/': return "_";
    case '_': return "_1";
    case ';': return "_2";
    case '[': return "_3";
    default: return fmt::format("_0{:04x}", int{unit});
  }
}

// The JNI specification's spelling of a name as part of a C identifier.
std::string mangle(std::string_view text) {
  std::u16string units(utf16_length(text), u'\0');
  decode_utf8(text, units.data());
  std::string result;
  for (const char16_t unit : units) {
    if ((unit >= 'a' && unit <= 'z') || (unit >= 'A' && unit <= 'Z') || (unit >= '0' && unit <= '9')) {
      result += static_cast<char>(unit);
    } else {
      result += escape_of(unit);
    }
  }
  return result;
}

// From JDK 25 on, the JDK may warn that the method's module has no native access, or refuse it.
Throws<void*> find_in_libraries_of_loader(Thread& thread, const Method& method, const std::string& symbol) {
  HandleScope scope(thread);
  const Handle<> loader = method.holder->loader->object();
  const Handle<> text = scope.root(TRY(new_string(thread, symbol)));
  if (known::has(KnownMethod::ClassLoader_findNative))
    return reinterpret_cast<void*>(TRY(upcall(thread, KnownMethod::ClassLoader_findNative, {loader, text})).bits());
  const Handle<> name = scope.root(TRY(new_string(thread, method.name().text())));
  const Value address = TRY(upcall(thread, KnownMethod::ClassLoader_findNative_checkingAccess,
                                   {loader, mirror_of(*method.holder), text, name}));
  return reinterpret_cast<void*>(address.bits());
}

// Null if there is none.
Throws<void*> find_function_named(Thread& thread, Method& method, std::string_view method_name) {
  Loader& loader = *method.holder->loader;
  const std::string_view descriptor = method.descriptor().text();
  const std::string short_name = "Java_" + mangle(method.holder->name.text()) + "_" + mangle(method_name);
  const std::string long_name =
      short_name + "__" + mangle(descriptor.substr(1, descriptor.size() - Parameters(descriptor).result().size() - 2));
  for (const std::string* name : {&short_name, &long_name}) {
    if (void* function = loader.is_boot() ? dlsym(libjava(), name->c_str()) : nullptr) return function;
  }
  for (const std::string* name : {&short_name, &long_name}) {
    if (void* function = TRY(find_in_libraries_of_loader(thread, method, *name))) return function;
  }
  for (const std::string* name : {&short_name, &long_name}) {
    if (void* function = observer != nullptr ? observer->find_native(name->c_str()) : nullptr) return function;
  }
  return nullptr;
}

Throws<void*> find_function(Thread& thread, Method& method) {
  void* function = TRY(find_function_named(thread, method, method.name().text()));
  if (observer != nullptr) {
    for (const std::string& name : observer->unwrapped_names(*method.holder, method.name().text())) {
      // It may have been registered before a redefinition wrapped it.
      Method* wrapper = method.holder->declared_method(Name(name), method.descriptor());
      if (function == nullptr && wrapper != nullptr) function = wrapper->extras().jni_function;
      if (function == nullptr) function = TRY(find_function_named(thread, method, name));
    }
    if (function != nullptr) function = observer->binding_native(thread, method, function);
  }
  if (function != nullptr) return function;
  return raise(thread, JavaError::UnsatisfiedLink, "'{}'", method.source_name());
}

Value java_result(BasicType type, CCall::Result result) {
  switch (type) {
    case BasicType::Boolean: return static_cast<uint8_t>(result.general) != 0;
    case BasicType::Byte: return static_cast<int8_t>(result.general);
    case BasicType::Char: return static_cast<uint16_t>(result.general);
    case BasicType::Short: return static_cast<int16_t>(result.general);
    case BasicType::Float:
    case BasicType::Double: return result.floating;
    case BasicType::Reference:
      return result.general != 0 ? barrier::load_weak(place_of(reinterpret_cast<jobject>(result.general))) : Ref<>();
    default: return result.general;
  }
}

// The natives of CRC32 and Adler32 for direct buffers. They call nothing of JNI, and hold nothing.
bool sums_native_memory(const Method& method) {
  return method.has_hint(hint::kIntrinsicCandidate) && (is_method(method, KnownMethod::CRC32_updateByteBuffer0) ||
                                                        is_method(method, KnownMethod::Adler32_updateByteBuffer));
}

Value run_on_mapped_memory(Thread& thread, const CCall& call, void* function) {
  CCall::Result result{};
  thread.stop_running();
  const bool is_done = runs_without_bus_error([&] { result = call.run(function); });
  thread.start_running();
  if (!is_done) static_cast<void>(raise_text(thread, JavaError::Internal, kBusErrorMessage));
  return result.general;
}

}  // namespace

Value jni_native_body(Thread& thread, Method& method, Value* arguments) {
  std::atomic<void*>& bound = method.extras().jni_function;
  void* function = bound.load(std::memory_order_acquire);
  if (function == nullptr) [[unlikely]] {
    function = find_function(thread, method).take();
    if (function == nullptr) return {};
    bound.store(function, std::memory_order_release);
    log(LogTag::JniResolve, "[Dynamic-linking native method {}.{} ... JNI]", method.holder->java_name(),
        method.name().text());
  }

  const Handle<> self =
      method.is_static() ? mirror_of(*method.holder) : Handle<>(reinterpret_cast<StoredRef*>(arguments--));
  const Synchronized synchronized(thread, method.is(acc::kSynchronized) ? self : nullptr);
  CCall call;
  call.add_general(reinterpret_cast<uintptr_t>(env_of(thread)));
  call.add_general(reinterpret_cast<uintptr_t>(self.place()));
  for (const std::string_view parameter : Parameters(method.descriptor().text())) {
    const BasicType type = basic_type_of(parameter[0]);
    if (type == BasicType::Reference) {
      call.add_general(arguments->ref() ? reinterpret_cast<uintptr_t>(arguments) : 0);
    } else if (is_floating(type)) {
      call.add_floating(arguments->bits());
    } else {
      call.add_general(arguments->bits());
    }
    arguments -= slot_count(type);
  }

  if (sums_native_memory(method)) return run_on_mapped_memory(thread, call, function);
  const LocalFrame frame(thread);
  thread.stop_running();
  const CCall::Result result = call.run(function);
  thread.start_running();
  if (flags.CheckJNICalls) [[unlikely]] {
    const bool gives_object = method.info->result == BasicType::Reference;
    jni::check_return(thread, gives_object ? reinterpret_cast<jobject>(result.general) : nullptr);
  }
  return thread.has_exception() ? Value() : java_result(method.info->result, result);
}

}  // namespace ijen
