#include "recorder/constants.h"

#include <bit>

#include "base/os_thread.h"
#include "loading/packages.h"
#include "object/thread_fields.h"
#include "recorder/encoding.h"
#include "runtime/threads.h"
#include "runtime/virtual_threads.h"

namespace ijen::recorder {
namespace {

const FieldValue* find_value(std::string_view prefix, std::string_view name, FieldValues values) {
  for (const FieldValue& value : values) {
    if (value.name.starts_with(prefix) && value.name.substr(prefix.size()) == name) return &value;
  }
  return nullptr;
}

template <class T>
T value_as(const FieldValue& given) {
  const T* value = std::get_if<T>(&given.value);
  return value != nullptr ? *value : T();
}

std::string text_or_empty(Ref<> string) { return string ? to_utf8(string) : ""; }
const char* null_if_empty(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

template <class Number>
std::string key_of(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

// A method's memory may be that of one which has been unloaded, but then its class has another serial number.
uint64_t identity_of(Method& method) { return uint64_t{method.holder->serial} << 32 | Meta(&method).bits(); }

const char* name_of_tier(FrameTier tier) {
  switch (tier) {
    case FrameTier::Interpreted: return "Interpreted";
    case FrameTier::Baseline:
    case FrameTier::Optimized: return "JIT compiled";
    case FrameTier::Inlined: return "Inlined";
    case FrameTier::Native: break;
  }
  return "Native";
}

}  // namespace

int64_t id_of_platform_thread(const Thread& thread) {
  constexpr int64_t kFirstWithoutObject = int64_t{1} << 48;
  const int64_t id = id_of_thread(barrier::load(&thread.java.object));
  return id != 0 ? id : kFirstWithoutObject + thread.os_id;
}

void Constants::put_fields(std::string& out, const Type& type, FieldValues values, FieldValues first,
                           const std::string& prefix) {
  for (const TypeField& field : type.fields) {
    if (field.form == TypeField::Form::Struct) {
      put_fields(out, *field.type, values, first, prefix + field.name + ".");
      continue;
    }
    const FieldValue* given = find_value(prefix, field.name, first);
    if (given == nullptr) given = find_value(prefix, field.name, values);
    put_value(out, field, given != nullptr ? *given : FieldValue({}, 0));
  }
}

void Constants::put_value(std::string& out, const TypeField& field, const FieldValue& given) {
  using enum TypeField::Form;
  const auto number = value_as<int64_t>(given);
  switch (field.form) {
    case Byte: return out.push_back(static_cast<char>(number));
    case Short: return put_number(out, static_cast<uint16_t>(number));
    case Int: return put_number(out, static_cast<uint32_t>(number));
    case Long: return put_number(out, number);
    case Float: return put_big_endian(out, std::bit_cast<uint32_t>(static_cast<float>(value_as<double>(given))), 4);
    case Double: return put_big_endian(out, std::bit_cast<uint64_t>(value_as<double>(given)), 8);
    case Constant: return put_number(out, id_of_constant(*field.type, given));
    case Struct:
    case Array: return put_number(out, 0);
    case Text: break;
  }
  const auto* text = std::get_if<std::string_view>(&given.value);
  return text != nullptr ? put_text(out, *text) : put_null_text(out);
}

int64_t Constants::id_of_constant(const Type& type, const FieldValue& given) {
  if (auto* klass = value_as<Class*>(given)) return use_class(*klass);
  if (auto* method = value_as<Method*>(given)) return use_method(*method);
  const auto* text = std::get_if<std::string_view>(&given.value);
  if (text == nullptr) return value_as<int64_t>(given);
  return use(type, *text, [&](int64_t id) { add(type, id, {{type.fields.front().name, *text}}); });
}

void Constants::add(const Type& type, int64_t id, FieldValues values) {
  std::string fields;  // Apart, since they may add other constants to the same pool.
  put_fields(fields, type, values);
  add_encoded(type, id, fields);
}

void Constants::add_encoded(const Type& type, int64_t id, std::string_view fields) {
  Pool& pool = pools_[type.id];
  const size_t size_before = pool.bytes.size();
  put_number(pool.bytes, id);
  pool.bytes += fields;
  ++pool.count;
  pending_size_ += pool.bytes.size() - size_before;
}

int64_t Constants::use(const Type& type, std::string_view key, FunctionRef<void(int64_t id)> write) {
  const auto [entry, is_new] = ids_.try_emplace(key_of(static_cast<uint16_t>(type.id)).append(key), last_id_ + 1);
  const int64_t id = entry->second;
  if (is_new) write(++last_id_);
  return id;
}

int64_t Constants::use_class(Class& klass) {
  const int64_t id = id_of_class(klass);
  if (!classes_.insert(id).second) return id;
  add(type_named("Class"), id,
      {{"classLoader", id_of_loader(*klass.loader)},
       {"name", klass.name.text()},
       {"package", use_package(klass.innermost_element())},
       {"modifiers", klass.modifiers},
       {"hidden", klass.has(trait::kHidden)}});
  return id;
}

int64_t Constants::use_package(Class& klass) {
  if (klass.is_primitive() || klass.package().empty()) return 0;
  const Type& type = type_named("Package");
  return use(type, key_of(klass.loader->serial()).append(klass.package()), [&](int64_t id) {
    // The loader has had its table since it defined the class, and a search of it needs no lock.
    const Package* package = klass.loader->modules().find(klass.package());
    const Module& module = *klass.module;
    const bool is_exported = !module.is_named() || module.is_open() || (package != nullptr && package->exported_to_all);
    add(type, id, {{"name", klass.package()}, {"module", use_module(module)}, {"exported", is_exported}});
  });
}

int64_t Constants::use_module(const Module& module) {
  const Type& type = type_named("Module");
  return use(type, key_of(module.loader().serial()).append(module.name()), [&](int64_t id) {
    add(type, id,
        {{"name", null_if_empty(std::string(module.name()))},
         {"version", null_if_empty(std::string(module.version()))},
         {"location", null_if_empty(std::string(module.location()))},
         {"classLoader", id_of_loader(module.loader())}});
  });
}

int64_t Constants::use_method(Method& method) {
  const Type& type = type_named("Method");
  return use(type, key_of(identity_of(method)), [&](int64_t id) {
    add(type, id,
        {{"type", method.holder.get()},
         {"name", method.name().text()},
         {"descriptor", method.descriptor().text()},
         {"modifiers", method.flags()},
         {"hidden", method.has_hint(hint::kHidden) || method.holder->has(trait::kHidden)}});
  });
}

int64_t Constants::use_stack_trace(const StackTrace& trace) {
  if (trace.frames.empty()) return 0;
  std::vector<uint64_t> words = {trace.is_truncated ? 1U : 0U};
  words.reserve(2 * trace.frames.size() + 1);
  for (const SampledFrame& frame : trace.frames) {
    words.push_back(identity_of(*frame.method));
    words.push_back(static_cast<uint64_t>(frame.bci) << 8 | static_cast<uint8_t>(frame.tier));
  }
  const Type& type = type_named("StackTrace");
  return use(type, {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint64_t)}, [&](int64_t id) {
    const Type& frame_type = type_named("StackFrame");
    std::string fields(1, trace.is_truncated ? 1 : 0);
    put_number(fields, trace.frames.size());
    for (const SampledFrame& frame : trace.frames) {
      Method& method = *frame.method;
      const Bci bci{frame.bci};
      put_fields(fields, frame_type,
                 {{"method", &method},
                  {"lineNumber", method.is(acc::kNative) ? -1 : method.file().line_number(*method.info, bci)},
                  {"bytecodeIndex", static_cast<int32_t>(bci)},
                  {"type", name_of_tier(frame.tier)}});
    }
    add_encoded(type, id, fields);
  });
}

void Constants::add_string(int64_t id, const StringText& text) {
  std::string encoded;
  put_text(encoded, text);
  add_encoded(type_named("String"), id, encoded);
}

void Constants::use_virtual_thread(int64_t id) {
  if (!threads_.contains(id)) nameless_threads_.insert(id);
}

void Constants::describe_loader(const Loader& loader) {
  if (!loaders_.insert(id_of_loader(loader)).second) return;
  const Ref<> object = loader.peek_at_object();
  const std::string name = object ? text_or_empty(known::ClassLoader_name.get(object)) : "";
  add(type_named("ClassLoader"), id_of_loader(loader),
      {{"type", object ? &object->klass() : nullptr}, {"name", loader.is_boot() ? "bootstrap" : null_if_empty(name)}});
}

int64_t Constants::use_group_of_virtual_threads() {
  const Type& type = type_named("ThreadGroup");
  return use(type, {}, [&](int64_t id) { add(type, id, {{"name", "VirtualThreads"}}); });
}

// A reader can tell groups apart only by their names and parents, so those serve as the key.
int64_t Constants::describe_group(Ref<> group) {
  constexpr size_t kDeepest = 256;
  std::vector<std::string> names;
  for (; group && names.size() < kDeepest; group = known::ThreadGroup_parent.get(group))
    names.push_back(text_or_empty(known::ThreadGroup_name.get(group)));
  const Type& type = type_named("ThreadGroup");
  int64_t parent = 0;
  for (auto name = names.rbegin(); name != names.rend(); ++name) {
    parent = use(type, key_of(parent) + *name, [&](int64_t id) {
      add(type, id, {{"parent", parent}, {"name", *name}});
    });
  }
  return parent;
}

int64_t Constants::describe_thread(Ref<> thread_object, int32_t os_id) {
  const int64_t id = id_of_thread(thread_object);
  if (id == 0 || !threads_.insert(id).second) return id;
  const std::string name = text_or_empty(known::Thread_name.get(thread_object));
  const bool is_virtual_thread = is_virtual(thread_object);
  add(type_named("Thread"), id,
      {{"osName", is_virtual_thread ? nullptr : name.c_str()},
       {"osThreadId", os_id},
       {"javaName", name},
       {"javaThreadId", id},
       {"group",
        is_virtual_thread ? use_group_of_virtual_threads() : describe_group(known::thread_group.get(thread_object))},
       {"virtual", is_virtual_thread}});
  return id;
}

int64_t Constants::describe_thread(const Thread& platform_thread) {
  if (const int64_t id = describe_thread(barrier::load(&platform_thread.java.object), platform_thread.os_id)) return id;
  const int64_t id = id_of_platform_thread(platform_thread);
  if (threads_.insert(id).second)
    add(type_named("Thread"), id,
        {{"osName", name_of_os_thread(platform_thread.os_id)}, {"osThreadId", platform_thread.os_id}});
  return id;
}

std::string Constants::take_pools() {
  for (const int64_t id : std::exchange(nameless_threads_, {})) {
    if (!threads_.insert(id).second) continue;
    add(type_named("Thread"), id,
        {{"javaName", ""}, {"javaThreadId", id}, {"group", use_group_of_virtual_threads()}, {"virtual", true}});
  }
  std::string out;
  if (!pools_.empty()) put_number(out, pools_.size());
  for (const auto& [type_id, pool] : std::exchange(pools_, {})) {
    put_number(out, type_id);
    put_number(out, pool.count);
    out += pool.bytes;
  }
  pending_size_ = 0;
  return out;
}

void Constants::start_epoch() {
  const int64_t last_id = last_id_;
  *this = Constants();
  last_id_ = last_id;
}

}  // namespace ijen::recorder
