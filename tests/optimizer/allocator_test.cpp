#include "optimizer/backend/allocator.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "optimizer/backend/allocation_checker.h"
#include "optimizer/graphs.h"
#include "optimizer/random_functions.h"

namespace ijen::mir {
namespace {

// Calls `spoil` on each instruction of random functions, until that gives true. Gives what the checker then says.
template <class Spoil>
std::string fault_after(Spoil spoil) {
  for (uint32_t seed = 0;; ++seed) {
    RandomFunction random(seed);
    Function& function = *random.function;
    allocate_registers(function, *random.layout, kSmallFile);
    for (const ir::Block* block : function.graph.blocks) {
      for (Instruction& instruction : function[*block].instructions) {
        const bool is_spoiled = spoil(function, instruction);
        if (is_spoiled) return check_allocation(function, kSmallFile);
      }
    }
  }
}

TEST(Allocator, EachOperandOfARandomFunctionFindsItsValue) {
  for (uint32_t seed = 0; seed < 500; ++seed) {
    RandomFunction random(seed);
    allocate_registers(*random.function, *random.layout, kSmallFile);
    ASSERT_EQ(check_allocation(*random.function, kSmallFile), "") << "seed " << seed << '\n'
                                                                  << to_text(*random.function);
  }
}

TEST(AllocationChecker, NoticesAMissingLoad) {
  const std::string fault = fault_after([](const Function& /*function*/, Instruction& instruction) {
    if (!instruction.is_call() || instruction.moves.empty() || instruction.moves.back().from < kRegisterCount)
      return false;
    instruction.moves = {};
    return true;
  });
  EXPECT_THAT(fault, testing::HasSubstr("does not hold"));
}

TEST(AllocationChecker, NoticesAReferenceThatTheCollectorIsNotToldOf) {
  const std::string fault = fault_after([](const Function& function, Instruction& instruction) {
    auto is_reference = [&](ValueId value) { return function.kind_of(value) == Kind::Reference; };
    if (!instruction.is_call() || std::ranges::none_of(instruction.site->values, is_reference)) return false;
    instruction.site->references = {};
    return true;
  });
  EXPECT_THAT(fault, testing::HasSubstr("does not hold"));
}

// A loop with two sides, in which each block is filled in by hand.
class AllocatorOnALoop : public testing::Test {
 protected:
  enum BlockNumber : uint8_t { kEntry, kHeader, kBody, kUsual, kRare, kLatch, kExit };

  void SetUp() override {
    ASSERT_EQ(test.read(R"(
entry: 1
  Goto -> header
header: 100 <- entry latch
  Branch.lt 0 1 -> body exit
body: 99 <- header
  Branch.lt 0 1 -> usual rare
usual: 98.9 <- body
  Goto -> latch
rare: 0.1 <- body
  Goto -> latch
latch: 99 <- usual rare
  Goto -> header
exit: 1 <- header
  Return)"),
              "");
    layout.emplace(test.graph);
    function.emplace(test.graph, 0);
    ASSERT_EQ(test.graph.blocks[kRare]->frequency, 0.1);
  }

  // Adds an instruction that reads `input`, if there is one. Gives its result.
  ValueId compute(BlockNumber block, ValueId input = kNoValue) {
    const ValueId result = function->new_value(Kind::Int32);
    if (input != kNoValue) function->add_operand({.role = Role::Input, .kind = Kind::Int32, .value = input});
    function->add_operand({.role = Role::Result, .kind = Kind::Int32, .value = result});
    instructions[block].push_back({.operands = function->take_operands()});
    return result;
  }

  void call(BlockNumber block) {
    Site* site = function->make<Site>(Site::Form::Call, nullptr, std::span<const ValueId>());
    instructions[block].push_back({.operands = {}, .site = site});
  }

  void add_phi(BlockNumber block, ValueId value, const std::vector<ValueId>& inputs) {
    phis[block].push_back({value, function->copy(inputs)});
  }

  // Gives the number of moves in each block.
  std::vector<size_t> allocate() {
    for (const ir::Block* block : test.graph.blocks) {
      instructions[block->id].emplace_back();
      function->set_contents(*block, phis[block->id], instructions[block->id]);
    }
    allocate_registers(*function, *layout, kSmallFile);
    EXPECT_EQ(check_allocation(*function, kSmallFile), "");
    std::vector<size_t> counts;
    for (const ir::Block* block : test.graph.blocks) {
      size_t& count = counts.emplace_back();
      for (const Instruction& instruction : (*function)[*block].instructions) count += instruction.moves.size();
    }
    return counts;
  }

  ir::TestGraph test;
  std::optional<ir::Layout> layout;
  std::optional<Function> function;
  std::vector<Instruction> instructions[kExit + 1];
  std::vector<Phi> phis[kExit + 1];
};

TEST_F(AllocatorOnALoop, ARareCallCostsTheUsualPathNothing) {
  const ValueId invariant = compute(kEntry);
  const ValueId counter = function->new_value(Kind::Int32);
  compute(kUsual, invariant);
  call(kRare);
  add_phi(kHeader, counter, {compute(kEntry), compute(kLatch, counter)});
  EXPECT_THAT(allocate(), testing::ElementsAre(0, 0, 0, 0, 4, 0, 0));
}

TEST_F(AllocatorOnALoop, AnInvariantIsStoredBeforeALoopThatCalls) {
  const ValueId invariant = compute(kEntry);
  call(kUsual);
  compute(kExit, invariant);
  EXPECT_THAT(allocate(), testing::ElementsAre(1, 0, 0, 0, 0, 0, 1));
}

TEST_F(AllocatorOnALoop, AVariableThatSeldomChangesStaysInOneSlot) {
  const ValueId at_header = function->new_value(Kind::Int32);
  const ValueId at_latch = function->new_value(Kind::Int32);
  call(kBody);
  add_phi(kLatch, at_latch, {at_header, compute(kRare, at_header)});
  add_phi(kHeader, at_header, {compute(kEntry), at_latch});
  EXPECT_THAT(allocate(), testing::ElementsAre(1, 0, 0, 0, 2, 0, 0));
  EXPECT_EQ(function->frame_words, 1);
}

}  // namespace
}  // namespace ijen::mir
