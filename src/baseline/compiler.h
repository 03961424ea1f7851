// The baseline compiler's one pass over a method, which runs the template of each instruction in turn.
//
// The code depends on the class file alone: never on what has been loaded, resolved or initialized. It learns those
// things from its cells as it runs (see code/cells.h), so it holds no address, and a later run can use it as it is.
#pragma once

#include <unordered_map>
#include <vector>

#include "baseline/cached_code.h"
#include "baseline/reports.h"
#include "code/cells.h"
#include "templates/tier.h"
#include "verify/frame_map.h"

namespace ijen::codegen {

// Code that has stopped counting has the same cells as the code that it replaces, and leaves their profile as it is.
enum class Counting : uint8_t { On, Stopped };

class BaselineCompiler final : public Tier {
 public:
  BaselineCompiler(CodeBuffer& buffer, const ClassFile& file, const MethodInfo& method, const FrameMap& map,
                   Counting counting);

  // The result points into the compiler and its buffer.
  BaselineParts compile();

 private:
  Instruction instruction() const { return {code_.data(), bci_}; }
  const PoolEntry::Use& use() const { return file_.use(instruction().pool_index()); }
  bool method_is(uint16_t flag) const { return (method_.flags & flag) != 0; }
  static Address cell_at(int word) { return kContext + word * static_cast<int>(sizeof(uint32_t)); }

  // compiler.cpp: the method's entry, and the walk over its blocks.
  void write_prologue();
  void store_arguments();
  void write_block();
  void write_attention_test();
  Bci block_end() const;
  void before_call(const SiteState& /*state*/) override {}
  void check_null(Scaled object) override;

  // operands.cpp
  uint32_t slot_number() const;
  void load_constant(uint32_t number);
  void push_immediate(Op op) override;
  void push_local(Op op, Kind kind) override;
  Address local_to_write(Op op, Kind kind) override;
  void increment_local() override;
  void load_array_type(Register to) override;
  void drop_dimensions() override;
  Address link_word(Link link) override;
  Certainty field_is_volatile() override;
  void for_field_type(FunctionRef<void(BasicType)> write) override;
  void for_int_result_type(FunctionRef<void(BasicType)> write) override;
  void for_constant(Op op, FunctionRef<void(ConstantKind, BasicType)> write) override;
  void push_number(BasicType type) override;
  void load_constant_object(Label ask_vm) override;

  // profiling.cpp
  int add_profile_cell(ProfileCell::Kind kind, size_t size);
  void count_and_report(int word, uint32_t period, std::function<void()> report);
  void count_call();
  void count_block(const FrameMap::Block& block);
  void count_fallthrough();
  Address seen_types();
  void note_whether_null(Register reference) override;
  void note_class(Register klass) override;

  // control.cpp
  Label label_at(Bci bci);
  void search_cases(Register key, int first, int end, Label otherwise);
  void jump(Op op) override;
  void branch_if(const Condition& condition) override;
  std::optional<Op> take_following_branch(bool allow_equality) override;
  void switch_on(Register key) override;
  void push_return_address() override;
  void return_from_subroutine() override;
  void for_method_locks(FunctionRef<void()> synchronized, FunctionRef<void()> locking) override;
  bool may_be_constructor() override { return (method_.hints & hint::kConstructor) != 0; }

  // calls.cpp
  void load_receiver(Register to) override;
  void dispatch(bool through_interface) override;
  void dispatch_uncounted(Address cache, bool through_interface, Label done);
  bool is_linked_call(Op op) override;
  void prepare_linked_call(Op op) override;
  bool calls_object_constructor() override;
  void if_in_interface(FunctionRef<void()> write) override;
  void call(Op op) override;

  const CodeBuffer& buffer_;
  const ClassFile& file_;
  const MethodInfo& method_;
  const FrameMap& map_;
  const Bytes code_;
  const bool profiles_ = optimizer_is_on();  // Whether it has cells for a profile,
  const bool counts_;                        // and whether it writes them.

  size_t block_ = 0;  // The current one.
  std::vector<Label> block_labels_;
  std::vector<EntryPoint> entries_;
  std::optional<Label> subroutine_returns_;

  // The cells that the code needs, so far.
  uint32_t word_count_ = kFixedCells;
  uint32_t inline_cache_count_ = 0;
  std::unordered_map<uint32_t, uint32_t> link_cells_;
  std::vector<ProfileCell> profile_cells_;
};

}  // namespace ijen::codegen
