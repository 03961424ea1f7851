#include "ijen/doctor/likeness.h"

#include <fmt/core.h>

#include <set>
#include <string>

#include "classfile/bytecodes.h"

namespace ijen::doctor {
namespace {

// A dynamic constant may have itself among its arguments, so those of an argument are left out.
std::string entry_text(const ClassFile& file, PoolIndex index, bool is_argument = false) {
  switch (const Tag tag = file.tag(index)) {
    case Tag::Class: return std::string(file.class_name(index).text());
    case Tag::String:
    case Tag::MethodType: return fmt::format("'{}'", file.text(index).text());
    case Tag::Integer:
    case Tag::Float:
    case Tag::Long:
    case Tag::Double: return fmt::format("{}#{}", static_cast<int>(tag), file.number_bits(index));
    case Tag::FieldRef:
    case Tag::MethodRef:
    case Tag::InterfaceMethodRef: {
      const MemberRef member = file.member(index);
      return fmt::format("{}.{}{}", entry_text(file, member.holder), member.name.text(), member.descriptor.text());
    }
    case Tag::MethodHandle: return entry_text(file, file.method_handle(index).member);
    case Tag::Dynamic:
    case Tag::InvokeDynamic: {
      const DynamicRef site = file.dynamic(index);
      const BootstrapMethod bootstrap = file.bootstrap_method(site.bootstrap);
      std::string text =
          fmt::format("{}{} {}", site.name.text(), site.descriptor.text(), entry_text(file, bootstrap.handle));
      for (const PoolIndex argument : is_argument ? PoolIndexList() : bootstrap.arguments)
        text += " " + entry_text(file, argument, true);
      return text;
    }
    default: return {};
  }
}

std::string code_text(const ClassFile& file, const MethodInfo& method) {
  const Bytes code = file.code(method);
  std::string text;
  for_each_instruction(code, [&](const Instruction& instruction) {
    const OperandFormat format = info(instruction.op()).format;
    const bool has_index = names_pool_entry(format);
    const Bytes bytes = code.subspan(instruction.bci(), has_index ? 1 : instruction.length());
    text.append(bytes.begin(), bytes.end());
    if (has_index) text += entry_text(file, instruction.pool_index());
  });
  for (int i = 0; i < file.handler_count(method); ++i) {
    const ExceptionHandler handler = file.handler(method, i);
    text +=
        fmt::format(" {} {} {} {}", handler.start, handler.end, handler.handler, entry_text(file, handler.catch_type));
  }
  return text;
}

std::set<std::string> statements_of(const ClassFile& file) {
  std::set<std::string> all{fmt::format("{} {}", file.flags() & ~acc::kSuper, entry_text(file, file.super_class()))};
  for (const PoolIndex interface : file.interfaces()) all.insert(entry_text(file, interface));
  auto add = [&](const auto& member, const std::string& rest) {
    all.insert(fmt::format("{} {} {} {}", member.flags, file.utf8(member.name).text(),
                           file.utf8(member.descriptor).text(), rest));
  };
  for (const FieldInfo& field : file.fields()) add(field, entry_text(file, field.constant_value));
  for (const MethodInfo& method : file.methods()) add(method, code_text(file, method));
  return all;
}

}  // namespace

bool are_alike(const ClassFile& one, const ClassFile& other) { return statements_of(one) == statements_of(other); }

}  // namespace ijen::doctor
