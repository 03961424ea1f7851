// A piece of generated code, with the tables that say what its frames hold.
#pragma once

#include <span>
#include <string_view>

#include "base/arena.h"
#include "base/function_ref.h"
#include "classfile/class_file.h"

namespace ijen {

struct Method;
struct OptimizedInfo;

enum class CodeKind : uint8_t {
  Stub,               // Has no frame.
  CallStub,           // C++ calls Java through it.
  ContinuationEntry,  // A continuation's frames lie on top of its frame.
  NativeEntry,
  Interpreter,
  Baseline,
  Optimized,
};

constexpr bool is_compiled(CodeKind kind) { return kind == CodeKind::Baseline || kind == CodeKind::Optimized; }

// A return address at which the thread may be stopped.
struct Site {
  uint32_t pc_offset : 24;
  uint32_t reference_registers : 7;   // Which of the saved registers hold references.
  uint32_t operands_are_settled : 1;  // None still stands for the local that it was loaded from.
  // The interpreter keeps these two in its frame.
  ShortBci bci;
  uint16_t stack_depth;  // How many operand slots are in the frame.
};

// Where baseline code can be entered with all its values in the frame: a handler or a loop.
struct EntryPoint {
  uint32_t bci;
  uint32_t pc_offset;
};

// Where baseline code keeps what it has seen at an instruction.
struct ProfileCell {
  enum class Kind : uint8_t {
    Block,        // How often the instruction was reached, if it starts a block.
    Fallthrough,  // How often the branch was not taken.
    Receivers,    // An InlineCache.
    Types,        // SeenTypes.
  };

  int32_t word : 24;
  Kind kind : 8;
  Bci bci;
};

struct CodeParts {
  CodeKind kind;
  std::string_view name = {};  // Of a stub, for profilers.
  Bytes instructions;
  std::span<const Site> sites = {};          // In order of address.
  std::span<const EntryPoint> entries = {};  // In order of bci.
  Method* method = nullptr;
  uint32_t inline_cache_count = 0;
  std::span<const ProfileCell> profile_cells = {};  // In order of bci.
  OptimizedInfo* optimized_info = nullptr;          // The code owns it.
};

// The instructions follow it in the code cache, and the tables follow them.
class alignas(32) Code {
 public:
  static constexpr int kOptimizedInfoOffset = 0;  // For generated code.

  // Null if the code cache is full.
  static Code* install(const CodeParts& parts);
  // At a safepoint, when no frame uses it.
  void free();
  // Null unless `pc` is in the code cache. Safe in a signal handler.
  static const Code* containing(const void* pc);
  // The same for any word at all, which may also point at code that has been freed or at none.
  static const Code* containing_if_any(const void* pc);
  // At a safepoint: all that is installed, with the boot image's.
  static void for_each(FunctionRef<void(const Code&)> visit);

  CodeKind kind() const { return kind_; }
  Method* method() const { return method_; }
  uint32_t inline_cache_count() const { return inline_cache_count_; }
  const uint8_t* start() const { return reinterpret_cast<const uint8_t*>(this + 1); }
  // Where it is entered. Optimized code starts with its literals.
  const uint8_t* entry() const;
  size_t instruction_size() const { return instruction_size_; }

  size_t total_size() const { return stub_name().data() + name_size_ - reinterpret_cast<const char*>(this); }
  // Empty for the code of a method.
  std::string_view stub_name() const {
    return {reinterpret_cast<const char*>(profile_cells().data() + profile_cell_count_), name_size_};
  }
  std::span<const Site> sites() const {
    return {reinterpret_cast<const Site*>(start() + align_up(instruction_size_, 4)), site_count_};
  }
  std::span<const ProfileCell> profile_cells() const {
    return {reinterpret_cast<const ProfileCell*>(entries() + entry_count_), profile_cell_count_};
  }
  OptimizedInfo* optimized_info() const { return optimized_info_; }

  const Site* site_at(const uint8_t* return_address) const;  // Null if there is none.
  const uint8_t* entry_at(Bci bci) const;
  // Of baseline code: the bci of the nearest site or entry that is not after the address.
  ShortBci bci_near(const uint8_t* pc) const;

 private:
  static constexpr uint16_t kInstalled = 0xc0de;

  explicit Code(const CodeParts& parts);
  const EntryPoint* entries() const { return reinterpret_cast<const EntryPoint*>(sites().data() + site_count_); }

  OptimizedInfo* optimized_info_;
  Meta<Method> method_;
  uint32_t instruction_size_;
  uint32_t site_count_;
  uint32_t profile_cell_count_;
  uint16_t entry_count_;
  uint16_t inline_cache_count_;
  CodeKind kind_;
  uint8_t name_size_;
  uint16_t mark_ = 0;  // kInstalled, from when it is whole until it is freed.
};

}  // namespace ijen
