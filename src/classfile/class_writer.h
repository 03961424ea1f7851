// Writing the small classes that the VM makes itself. They have no stack map frames.
#pragma once

#include <string>
#include <vector>

#include "classfile/bytecodes.h"
#include "library/table.h"

namespace ijen {

// A number as a class file has it.
inline std::string big16(size_t value) { return {static_cast<char>(value >> 8), static_cast<char>(value)}; }
inline std::string big32(size_t value) { return big16(value >> 16) + big16(value); }

class ClassWriter {
 public:
  // It extends Object, and is final and synthetic.
  ClassWriter(std::string_view name, uint16_t major_version);

  std::string_view name() const { return name_; }
  void add_interface(std::string_view name);
  void add_field(uint16_t flags, std::string_view name, std::string_view descriptor);
  std::vector<uint8_t> finish();
  // Whether a text or a method was too long for a class file, so that the result is of no use.
  bool has_overflowed() const { return has_overflowed_; }

 private:
  friend class MethodWriter;

  uint16_t pool_entry(Tag tag, std::string_view payload);
  uint16_t utf8(std::string_view text);
  uint16_t class_entry(std::string_view name);
  uint16_t string_entry(std::string_view text);
  uint16_t name_and_type_entry(std::string_view name, std::string_view descriptor);
  uint16_t member_entry(Tag tag, std::string_view holder, std::string_view name, std::string_view descriptor);

  struct Section {
    uint16_t count = 0;
    std::string bytes;
  };

  std::string name_;
  uint16_t major_version_;
  std::vector<std::pair<std::string, uint16_t>> pool_;  // Each entry's bytes and index.
  uint16_t next_index_ = 1;
  Section interfaces_, fields_, methods_, bootstrap_methods_;
  bool has_overflowed_ = false;
};

// Adds its method to the class when it goes out of scope. Local variables have indexes below 256.
class MethodWriter {
 public:
  MethodWriter(ClassWriter& owner, uint16_t flags, std::string_view name, std::string_view descriptor);
  ~MethodWriter();
  MethodWriter(const MethodWriter&) = delete;
  MethodWriter& operator=(const MethodWriter&) = delete;

  // It counts only in a privileged class.
  void force_inlining();
  void declare_exception(std::string_view name);

  // One without operands. `growth` is in slots of the operand stack.
  void emit(Op op, int growth);
  void load(BasicType type, int local);
  void store(BasicType type, int local);
  void return_value(BasicType type);
  void push_int(int32_t value);
  void push_long(int64_t value);
  void push_string(std::string_view text);
  void push_class(std::string_view name);
  // new, anewarray, checkcast or instanceof.
  void use_class(Op op, std::string_view name);
  // getfield, putfield, getstatic or putstatic.
  void use_field(Op op, std::string_view holder, std::string_view name, std::string_view descriptor);
  void invoke(Op op, std::string_view holder, std::string_view name, std::string_view descriptor,
              bool is_in_interface = false);
  // Invokes a method of one of the JDK's classes, with the instruction that suits it.
  void call(KnownMethod id);
  // An invokedynamic whose bootstrap method takes one string.
  void call_dynamic(KnownMethod bootstrap, std::string_view argument, std::string_view descriptor);
  // A branch that pops `operands` slots and goes forward, to where land() is called with the result.
  size_t branch(Op op, int operands);
  void land(size_t branch);
  size_t position() const { return code_.size(); }
  // Starts a handler here for the code from `start` to here. The exception is on the stack.
  void start_handler(size_t start, KnownClass caught);

 private:
  void emit(Op op, int growth, uint16_t operand);
  void use_local(Op for_int, BasicType type, int local, int growth);
  void add_attribute(std::string_view name, std::string_view body);

  ClassWriter& owner_;
  std::string header_;
  std::string code_;
  ClassWriter::Section handlers_, attributes_;
  int depth_ = 0;
  int max_stack_ = 0;
  int max_locals_;
};

}  // namespace ijen
