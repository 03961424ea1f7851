// The table's functions for the VM options of HotSpotDiagnosticMXBean.
#include "jdk/object_arrays.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"
#include "service/standard_utf8.h"
#include "service/table.h"
#include "service/vm_options.h"

namespace ijen::service {
namespace {

// With the layout that libmanagement_ext expects. A null name means that there is no such option.
struct OptionRecord {
  enum class Type : int32_t { Unknown, Boolean, String, Long, Double };
  static constexpr uint32_t kWritable = 1, kPublic = 2;

  jobject name;
  jvalue value;
  Type type;
  OptionOrigin origin;
  uint32_t traits;
  void* unused[2];
};

Throws<Ref<>> option_names(Thread& thread) {
  const std::vector<VmOption> options = all_options();
  return build_array(thread, KnownClass::String, options.size(),
                     [&](size_t i) { return new_string(thread, options[i].name); });
}

Throws<> fill_record(Thread& thread, OptionRecord& record, const VmOption& option) {
  record.name = new_local_ref(thread, TRY(new_string(thread, option.name)));
  record.origin = option.origin;
  record.traits = option.is_manageable ? OptionRecord::kWritable | OptionRecord::kPublic : 0;
  if (const bool* on = std::get_if<bool>(&option.value)) {
    record.type = OptionRecord::Type::Boolean;
    record.value.z = *on;
  } else if (const int64_t* integer = std::get_if<int64_t>(&option.value)) {
    record.type = OptionRecord::Type::Long;
    record.value.j = *integer;
  } else if (const double* number = std::get_if<double>(&option.value)) {
    record.type = OptionRecord::Type::Double;
    record.value.d = *number;
  } else {
    record.type = OptionRecord::Type::String;
    record.value.l = new_local_ref(thread, TRY(from_standard_utf8(thread, std::get<const char*>(option.value))));
  }
  return {};
}

// Null names ask for all. Gives how many it found.
Throws<int32_t> fill_records(Thread& thread, Handle<ObjectArray> names, std::span<OptionRecord> records) {
  std::vector<std::optional<VmOption>> options;
  if (names) {
    for (int32_t i = 0; i < names->length(); ++i) {
      if (!names->at(i)) return raise(thread, JavaError::NullPointer, "flag name is null.");
      options.push_back(find_option(to_utf8(names->at(i))));
    }
  } else {
    for (const VmOption& option : all_options()) options.emplace_back(option);
  }
  int32_t found = 0;
  for (size_t i = 0; i < records.size(); ++i) {
    records[i] = {};
    if (i >= options.size() || !options[i]) continue;
    TRY(fill_record(thread, records[i], *options[i]));
    ++found;
  }
  return found;
}

// Not through from_native, whose handle scope would take the records' local references with it.
jint describe_options(JNIEnv* env, jobject names, OptionRecord* records, jint count) {
  Thread& thread = thread_of(env);
  const Running running(thread);
  return fill_records(thread, handle_of(thread, names).as<ObjectArray>(), {records, static_cast<size_t>(count)}).take();
}

Throws<> set_option(Thread& thread, Handle<> name, jvalue value) {
  if (!name) return raise(thread, JavaError::NullPointer, "flag name is null.");
  const std::string text = to_utf8(name);
  const std::optional<VmOption> option = find_option(text);
  std::string wanted;
  if (option && std::holds_alternative<const char*>(option->value)) {
    const Handle<> string = handle_of(thread, value.l);
    if (!string) return raise(thread, JavaError::NullPointer);
    wanted = TRY(to_standard_utf8(thread, string));
  } else {
    wanted = std::to_string(option && std::holds_alternative<bool>(option->value) ? value.z : value.j);
  }
  const std::optional<std::string> refusal = change_option_to_text(thread, text, wanted, OptionOrigin::Management);
  if (refusal) return raise_text(thread, JavaError::IllegalArgument, *refusal);
  return {};
}

}  // namespace

void add_option_functions(ManagementTable& table) {
  table.set<option_names>(Entry::GetVMGlobalNames);
  table.set_c_function(Entry::GetVMGlobals, describe_options);
  table.set<set_option>(Entry::SetVMGlobal);
}

}  // namespace ijen::service
