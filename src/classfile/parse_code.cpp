// The Code attribute and its tables (JVMS 4.7.3 and 4.7.12 to 4.7.14). The instructions are the verifier's concern.
#include <algorithm>

#include "classfile/bytecodes.h"
#include "classfile/class_parser.h"

namespace ijen {
namespace {

// What identifies a row of a LocalVariableTable or a LocalVariableTypeTable.
uint64_t variable_key(uint64_t start, uint64_t length, uint64_t local, PoolIndex name) {
  return start << 48 | length << 32 | local << 16 | static_cast<uint16_t>(name);
}

PoolIndex variable_name(uint64_t key) { return PoolIndex{static_cast<uint16_t>(key)}; }

}  // namespace

bool ClassParser::parse_code(MethodInfo& method, const Attribute& code) {
  if (!need(8)) return false;
  method.max_stack = u2();
  method.max_locals = u2();
  const uint32_t length = u4();
  if (method.max_locals < method.argument_slots) return reject("Arguments can't fit into locals");
  if (length == 0 || length > UINT16_MAX) return reject("Invalid method Code length {}", length);
  if (!need(length + 2)) return false;
  method.code_offset = at_;
  method.code_length = static_cast<uint16_t>(length);
  at_ += length;
  if (has_invoke_dynamic_) find_call_sites(method);

  const auto parse_body = [&](const Attribute& attribute, AttributeSet& seen) {
    switch (attribute.kind) {
      case AttributeKind::LineNumberTable: return parse_line_numbers(method, attribute);
      case AttributeKind::LocalVariableTable:
      case AttributeKind::LocalVariableTypeTable: return parse_variables(method, attribute);
      case AttributeKind::StackMapTable: return check_single(Owner::Code, attribute, seen);
      default: return true;
    }
  };
  return parse_handlers(method) && parse_attribute_table(Owner::Code, parse_body) &&
         (at_ == code.end() || reject("Code segment has wrong length"));
}

void ClassParser::find_call_sites(const MethodInfo& method) {
  const Bytes code = file_->code(method);
  // Most methods do not hold the opcode at all, even as an operand.
  if (std::memchr(code.data(), static_cast<int>(Op::invokedynamic), code.size()) == nullptr) return;
  for_each_instruction(code, [&](Instruction instruction) {
    if (instruction.op() == Op::invokedynamic) call_sites_.push_back(method.code_offset + instruction.bci());
  });
}

bool ClassParser::parse_handlers(const MethodInfo& method) {
  const uint16_t count = u2();
  if (!need(uint64_t{8} * count)) return false;
  at_ += 8 * count;
  for (int i = 0; i < count; ++i) {
    const ExceptionHandler handler = file_->handler(method, i);
    if (handler.start >= handler.end || handler.end > method.code_length) {
      return reject("Illegal exception table range");
    }
    if (handler.handler >= method.code_length) return reject("Illegal exception table handler");
    if (!is_none_or(Tag::Class, handler.catch_type)) {
      return reject("Catch type in exception table has bad constant type");
    }
  }
  return true;
}

bool ClassParser::parse_line_numbers(const MethodInfo& method, const Attribute& attribute) {
  if (!need(2)) return false;
  const uint16_t count = u2();
  if (attribute.length != 2U + 4 * count) return reject("LineNumberTable attribute has wrong length");
  if (!need(uint64_t{4} * count)) return false;
  for (size_t i = 0; strict_ && i < count; ++i) {
    if (load_big16(&input_[at_ + 4 * i]) >= method.code_length) return reject("Invalid pc in LineNumberTable");
  }
  return true;
}

bool ClassParser::parse_variables(const MethodInfo& method, const Attribute& attribute) {
  if (!need(2)) return false;
  const uint16_t count = u2();
  if (attribute.length != 2U + 10 * count) return reject("{} has wrong length", attribute_name(attribute.kind));
  if (!need(uint64_t{10} * count)) return false;
  for (int i = 0; i < count; ++i) {
    if (!parse_variable(method, attribute.kind)) return false;
  }
  return true;
}

bool ClassParser::parse_variable(const MethodInfo& method, AttributeKind table) {
  const uint16_t start = u2();
  const uint16_t length = u2();
  const PoolIndex name = read_index();
  const PoolIndex type = read_index();
  const uint16_t local = u2();
  if (strict_ && start >= method.code_length) return reject("Invalid start_pc {} in {}", start, attribute_name(table));
  if (strict_ && start + length > method.code_length) {
    return reject("Invalid length {} in {}", length, attribute_name(table));
  }
  if (!is(Tag::Utf8, name)) {
    return reject("Name index {} in {} has bad constant type", number(name), attribute_name(table));
  }
  if (!is(Tag::Utf8, type)) {
    return reject("Signature index {} in {} has bad constant type", number(type), attribute_name(table));
  }
  if (!strict_) return true;

  const bool is_generic = table == AttributeKind::LocalVariableTypeTable;
  if (!check_field_name(name) || (!is_generic && !check_field_descriptor(name, type))) return false;
  const int slots = is_generic ? 1 : slot_count(facts(type).type);
  if (local + slots > method.max_locals) return reject("Invalid index {} in {}", local, attribute_name(table));
  if (version() >= 49)
    (is_generic ? generic_variables_ : variables_).push_back(variable_key(start, length, local, name));
  return true;
}

bool ClassParser::match_variables() {
  const auto has_no_twins = [&](std::vector<uint64_t>& keys, AttributeKind table) {
    std::sort(keys.begin(), keys.end());
    const auto twin = std::adjacent_find(keys.begin(), keys.end());
    return twin == keys.end() ||
           reject("Duplicated {} attribute entry for '{}'", attribute_name(table), text(variable_name(*twin)));
  };
  if (!variables_.empty()) {
    if (!has_no_twins(variables_, AttributeKind::LocalVariableTable)) return false;
    for (const uint64_t key : generic_variables_) {
      if (std::binary_search(variables_.begin(), variables_.end(), key)) continue;
      return fail("LVTT entry for '{}' in class file {} does not match any LVT entry", text(variable_name(key)),
                  class_name_);
    }
    if (!has_no_twins(generic_variables_, AttributeKind::LocalVariableTypeTable)) return false;
  }
  variables_.clear();
  generic_variables_.clear();
  return true;
}

}  // namespace ijen
