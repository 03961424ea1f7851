// What agents may know of methods and fields.
#include "jvmti/call.h"

namespace ijen::jvmti {
namespace {

const ClassFile& file_of(const Method& method) { return method.file(); }
const ClassFile& file_of(const Field& field) { return *field.holder->file; }

template <class Member>
Error get_member_name(Call& /*call*/, Member& member, char** name, char** descriptor, char** generic) {
  give_text(name, member.name().text());
  give_text(descriptor, member.descriptor().text());
  const std::optional<Name> text = file_of(member).generic_signature(member.info->attributes);
  give_text(generic, text ? std::optional(text->text()) : std::nullopt);
  return kOk;
}

template <class Member>
Error get_holder(Call& call, Member& member, jclass& out) {
  return call.give_object(out, member.holder->mirror);
}
template <class Member>
Error get_member_modifiers(Call& /*call*/, Member& member, jint& out) {
  return give(out, member.flags());
}
template <class Member>
Error get_is_synthetic(Call& /*call*/, Member& member, jboolean& out) {
  return give(out, member.is(acc::kSynthetic) || file_of(member).find_attribute(member.info->attributes, "Synthetic"));
}

// The functions of fields take a class too, which an address makes needless.
template <auto function, class... Rest>
Error of_field(Call& call, Class& /*klass*/, Field& field, Rest... rest) {
  return function(call, field, rest...);
}

Error check_not_native(const Method& method) { return method.is(acc::kNative) ? JVMTI_ERROR_NATIVE_METHOD : kOk; }

Error get_max_locals(Call& /*call*/, Method& method, jint& out) {
  JVMTI_TRY(check_not_native(method));
  return give(out, method.info->max_locals);
}

Error get_arguments_size(Call& /*call*/, Method& method, jint& out) {
  JVMTI_TRY(check_not_native(method));
  return give(out, method.info->argument_slots);
}

Error get_method_location(Call& /*call*/, Method& method, jlocation& start, jlocation& end) {
  JVMTI_TRY(check_not_native(method));
  end = jlocation{method.info->code_length} - 1;
  return give(start, std::min<jlocation>(end, 0));
}

Error get_bytecodes(Call& /*call*/, Method& method, jint& count, unsigned char*& out) {
  JVMTI_TRY(check_not_native(method));
  return give_array(count, out, method.code());
}

// Of all the code's attributes of that name.
void for_each_row(const Method& method, std::string_view name, size_t row_size,
                  FunctionRef<void(const uint8_t*)> visit) {
  method.file().for_each_attribute(method.file().code_attributes(*method.info), name, [&](Bytes table) {
    for (size_t row = 2; row + row_size <= table.size(); row += row_size) visit(&table[row]);
  });
}

Error get_line_numbers(Call& /*call*/, Method& method, jint& count, jvmtiLineNumberEntry*& out) {
  JVMTI_TRY(check_not_native(method));
  std::vector<jvmtiLineNumberEntry> lines;
  for_each_row(method, "LineNumberTable", 4, [&](const uint8_t* row) {
    lines.push_back({load_big16(row), load_big16(row + 2)});
  });
  return lines.empty() ? JVMTI_ERROR_ABSENT_INFORMATION : give_array(count, out, lines);
}

// javac leaves the table out of a method that has no variables, even with -g.
bool names_its_variables(const ClassFile& file) {
  return std::ranges::any_of(file.methods(), [&](const MethodInfo& method) {
    return method.code_length != 0 && file.find_attribute(file.code_attributes(method), "LocalVariableTable");
  });
}

Error get_local_variables(Call& /*call*/, Method& method, jint& count, jvmtiLocalVariableEntry*& out) {
  constexpr size_t kRowSize = 10;
  JVMTI_TRY(check_not_native(method));
  if (!names_its_variables(method.file())) return JVMTI_ERROR_ABSENT_INFORMATION;
  auto text_at = [&](const uint8_t* index) {
    const PoolIndex entry{load_big16(index)};
    return copy_of(method.file().tag(entry) == Tag::Utf8 ? method.file().utf8(entry).text() : "");
  };
  std::vector<jvmtiLocalVariableEntry> variables;
  for_each_row(method, "LocalVariableTable", kRowSize, [&](const uint8_t* row) {
    variables.push_back(
        {load_big16(row), load_big16(row + 2), text_at(row + 4), text_at(row + 6), nullptr, load_big16(row + 8)});
  });
  for_each_row(method, "LocalVariableTypeTable", kRowSize, [&](const uint8_t* row) {
    for (jvmtiLocalVariableEntry& variable : variables) {
      if (variable.start_location == load_big16(row) && variable.slot == load_big16(row + 8) &&
          variable.generic_signature == nullptr)
        variable.generic_signature = text_at(row + 6);
    }
  });
  return give_array(count, out, variables);
}

Error get_is_native(Call& /*call*/, Method& method, jboolean& out) { return give(out, method.is(acc::kNative)); }
Error get_is_obsolete(Call& /*call*/, Method& method, jboolean& out) {
  return give(out, method.has_mark(Method::kSuperseded));
}

}  // namespace

void bind_members(Table& table) {
  bind<of_field<get_member_name<Field>, char**, char**, char**>>(table.GetFieldName);
  bind<of_field<get_holder<Field>, jclass&>>(table.GetFieldDeclaringClass);
  bind<of_field<get_member_modifiers<Field>, jint&>>(table.GetFieldModifiers);
  bind<of_field<get_is_synthetic<Field>, jboolean&>, Can::GetSyntheticAttribute>(table.IsFieldSynthetic);
  bind<get_member_name<Method>>(table.GetMethodName);
  bind<get_holder<Method>>(table.GetMethodDeclaringClass);
  bind<get_member_modifiers<Method>>(table.GetMethodModifiers);
  bind<get_is_synthetic<Method>, Can::GetSyntheticAttribute>(table.IsMethodSynthetic);
  bind<get_max_locals>(table.GetMaxLocals);
  bind<get_arguments_size>(table.GetArgumentsSize);
  bind<get_method_location>(table.GetMethodLocation);
  bind<get_bytecodes, Can::GetBytecodes>(table.GetBytecodes);
  bind<get_line_numbers, Can::GetLineNumbers>(table.GetLineNumberTable);
  bind<get_local_variables, Can::AccessLocals>(table.GetLocalVariableTable);
  bind<get_is_native>(table.IsMethodNative);
  bind<get_is_obsolete>(table.IsMethodObsolete);
}

}  // namespace ijen::jvmti
