#include "recorder/metadata.h"

#include <deque>
#include <unordered_map>

#include "classfile/class_file.h"
#include "library/recorder_names.h"
#include "loading/boot_files.h"
#include "loading/boot_loader.h"

namespace ijen::recorder {
namespace {

using Form = TypeField::Form;

struct Metadata {
  std::deque<Type> types;
  std::unordered_map<std::string_view, Type*> by_name;
  std::unordered_map<int64_t, Type*> by_id;
  Type missing;
};

constinit Metadata* metadata = nullptr;

// As java.io.DataInputStream. Past the end it gives zeros.
class DataReader {
 public:
  explicit DataReader(Bytes bytes) : rest_(bytes) {}

  bool is_damaged() const { return is_damaged_; }
  bool is_at_end() const { return rest_.empty(); }
  bool flag() { return number(1) != 0; }
  int64_t number(size_t size) {
    uint64_t value = 0;
    for (const uint8_t byte : take(size)) value = value << 8 | byte;
    return static_cast<int64_t>(value);
  }
  std::string_view text() {
    const Bytes letters = take(number(2));
    return {reinterpret_cast<const char*>(letters.data()), letters.size()};
  }
  void skip_flags(size_t count) { take(count); }
  void skip_texts(int count) {
    while (count-- > 0) text();
  }

 private:
  Bytes take(size_t size) {
    is_damaged_ |= size > rest_.size();
    if (is_damaged_) return {};
    return std::exchange(rest_, rest_.subspan(size)).first(size);
  }

  Bytes rest_;
  bool is_damaged_ = false;
};

Form form_of_value(std::string_view type) {
  if (type == "boolean" || type == "byte") return Form::Byte;
  if (type == "short" || type == "char") return Form::Short;
  if (type == "int") return Form::Int;
  if (type == "long") return Form::Long;
  if (type == "float") return Form::Float;
  if (type == "double") return Form::Double;
  return type == "String" ? Form::Text : Form::Struct;
}

// A field may name a type that comes later.
struct WrittenField {
  std::string_view name;
  std::string_view type;
  Form form;
};

WrittenField read_field(DataReader& reader) {
  const std::string_view name = reader.text();
  std::string_view type = reader.text();
  type.remove_prefix(type.rfind('.') + 1);
  reader.skip_texts(2);  // Its label and description.
  const bool is_constant = reader.flag();
  const bool is_array = reader.flag();
  reader.skip_flags(1);  // Unsigned.
  reader.skip_texts(3);  // Its annotations, transition and relation.
  reader.skip_flags(1);  // Experimental.
  if (is_array) return {name, type, Form::Array};
  return {name, type, is_constant ? Form::Constant : form_of_value(type)};
}

std::vector<WrittenField> read_type(DataReader& reader, Type& type) {
  std::vector<WrittenField> own;
  for (int64_t count = reader.number(4); count > 0 && !reader.is_damaged(); --count) own.push_back(read_field(reader));
  type.full_name = reader.text();
  reader.skip_texts(3);  // Its label, description and category.
  type.has_thread = reader.flag();
  const bool has_stack_trace = reader.flag();
  const bool is_timed = reader.flag();
  const bool is_periodic = !reader.text().empty();
  const bool has_cutoff = reader.flag();
  reader.skip_flags(1);                                // Throttled.
  reader.skip_texts(known::jdk_version < 25 ? 0 : 1);  // Its levels.
  reader.skip_flags(known::jdk_version < 21 ? 1 : 2);  // Experimental, and internal.
  type.id = reader.number(8);
  const bool is_event = reader.flag();
  reader.skip_flags(1);  // A relation.
  if (!is_event) return own;

  type.has_stack_trace = has_stack_trace && !is_periodic;
  std::vector<WrittenField> fields = {{"startTime", {}, Form::Long}};
  if ((is_timed && !is_periodic) || has_cutoff) fields.push_back({"duration", {}, Form::Long});
  if (type.has_thread) fields.push_back({"eventThread", "Thread", Form::Constant});
  if (type.has_stack_trace) fields.push_back({"stackTrace", "StackTrace", Form::Constant});
  fields.insert(fields.end(), own.begin(), own.end());
  return fields;
}

}  // namespace

bool load_metadata() {
  std::vector<uint8_t> bytes;
  if (!module_image().read(known::kRecorderModule, known::kRecorderMetadata, bytes)) return false;
  metadata = new Metadata;
  DataReader reader(bytes);
  std::vector<std::vector<WrittenField>> fields_of_types;
  for (int64_t count = reader.number(4); count > 0 && !reader.is_damaged(); --count) {
    Type& type = metadata->types.emplace_back();
    fields_of_types.push_back(read_type(reader, type));
    metadata->by_name[type.name()] = metadata->by_id[type.id] = &type;
  }
  for (size_t i = 0; i < fields_of_types.size(); ++i) {
    for (const WrittenField& field : fields_of_types[i])
      metadata->types[i].fields.push_back({std::string(field.name), field.form, &type_named(field.type)});
  }
  return !reader.is_damaged() && reader.is_at_end();
}

Type& type_named(std::string_view name) {
  const auto found = metadata->by_name.find(name);
  return found != metadata->by_name.end() ? *found->second : metadata->missing;
}

Type* type_with_id(int64_t id) {
  const auto found = metadata->by_id.find(id);
  return found != metadata->by_id.end() ? found->second : nullptr;
}

}  // namespace ijen::recorder
