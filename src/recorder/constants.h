// The constants of a recording: the threads, classes, methods, stack traces and names that events refer to by id.
//
// A constant is written out at its first use in an *epoch*, and after that only its id is kept. So nothing here points
// at a class, and unloading and redefinition need no care. Each chunk begins a new epoch, which makes it readable
// alone. A reader takes an id that it has seen in the chunk before for the same constant, so no id is ever used for
// another.
//
// The caller holds the store's lock. Only the functions named `describe` read objects; the others suit any thread.
#pragma once

#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <variant>

#include "loading/loader.h"
#include "recorder/metadata.h"
#include "recorder/stack_trace.h"
#include "runtime/strings.h"

namespace ijen::recorder {

// For the field of that name, if this JDK's type has one. A field without a value is zero or null. One in a struct
// is named as in "heapSpace.start". For a field that is a constant, a number is its id and a text is its one field.
struct FieldValue {
  FieldValue(std::string_view field, std::integral auto number) : name(field), value(static_cast<int64_t>(number)) {}
  FieldValue(std::string_view field, double number) : name(field), value(number) {}
  FieldValue(std::string_view field, std::string_view text) : name(field), value(text) {}
  FieldValue(std::string_view field, const char* text) : name(field) {
    if (text != nullptr) value = std::string_view(text);
  }
  FieldValue(std::string_view field, Class* klass) : name(field), value(klass) {}
  FieldValue(std::string_view field, Method* method) : name(field), value(method) {}

  std::string_view name;
  std::variant<std::monostate, int64_t, double, std::string_view, Class*, Method*> value;
};
using FieldValues = std::initializer_list<FieldValue>;

// These ids are the same in every epoch. An event's class has its own as the id of its type, so they start above the
// VM's.
inline int64_t id_of_class(const Class& klass) { return int64_t{klass.serial} + 1000; }
inline int64_t id_of_loader(const Loader& loader) { return int64_t{loader.serial()} + 1; }
inline int64_t id_of_thread(Ref<> thread_object) { return thread_object ? known::Thread_tid.get(thread_object) : 0; }
int64_t id_of_platform_thread(const Thread& thread);  // Also of one that has no object.

class Constants {
 public:
  // The fields of `type`. `first` is looked in before `values`.
  void put_fields(std::string& out, const Type& type, FieldValues values, FieldValues first = {},
                  const std::string& prefix = {});

  int64_t use_class(Class& klass);
  int64_t use_stack_trace(const StackTrace& trace);
  void add_string(int64_t id, const StringText& text);  // Java code has chosen the id.
  // One that has been sampled. Unless it is described before the pools are next taken, it goes without its name.
  void use_virtual_thread(int64_t id);

  // Using a class does not describe its loader, so this is done for all loaders that have classes.
  void describe_loader(const Loader& loader);
  // `os_id` is 0 for a virtual thread, and for one that is not alive.
  int64_t describe_thread(Ref<> thread_object, int32_t os_id);
  int64_t describe_thread(const Thread& platform_thread);

  // What has been written since the pools were last taken.
  size_t pending_size() const { return pending_size_; }
  // As a checkpoint has them, with their number in front. Empty if there are none.
  std::string take_pools();
  void start_epoch();

 private:
  struct Pool {
    int64_t count = 0;
    std::string bytes;
  };

  void put_value(std::string& out, const TypeField& field, const FieldValue& given);
  int64_t id_of_constant(const Type& type, const FieldValue& given);
  void add(const Type& type, int64_t id, FieldValues values);
  void add_encoded(const Type& type, int64_t id, std::string_view fields);
  // The id of what `key` stands for among the constants of its type. `write` is called if it is new.
  int64_t use(const Type& type, std::string_view key, FunctionRef<void(int64_t id)> write);
  int64_t use_method(Method& method);
  int64_t use_package(Class& klass);
  int64_t use_module(const Module& module);
  int64_t use_group_of_virtual_threads();
  int64_t describe_group(Ref<> group);

  std::map<int64_t, Pool> pools_;  // By the id of their type.
  size_t pending_size_ = 0;
  int64_t last_id_ = 0;
  std::unordered_map<std::string, int64_t> ids_;
  std::unordered_set<int64_t> classes_, loaders_, threads_, nameless_threads_;
};

}  // namespace ijen::recorder
