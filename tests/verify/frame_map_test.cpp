#include "verify/frame_map.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <utility>

#include "support/parsed_class.h"

namespace ijen {
namespace {

using Slots = std::vector<int>;
constexpr int kStack = 8;  // The first slot of the operand stack, by MethodSpec's default.

class Mapped {
 public:
  explicit Mapped(const MethodSpec& method, ClassBuilder builder = ClassBuilder())
      : file_(parsed_class(builder.version(49).add_method(method))),
        map_(FrameMap::analyze(*file_, file_->methods()[0])) {}

  const FrameMap* operator->() const { return map_.get(); }

  Slots references(int bci, const std::map<int, int>& return_addresses = {}, int stack_depth = 8) const {
    Slots slots;
    map_->for_each_reference(
        Bci{bci}, stack_depth, [&](FrameSlot slot) { return Bci{return_addresses.at(slot)}; },
        [&](int slot) { slots.push_back(slot); });
    return slots;
  }

 private:
  OwnedClassFile file_;
  std::unique_ptr<FrameMap> map_;
};

Code& store_null(Code& code, int local) { return code.op(Op::aconst_null).op(Op::astore, local); }
Code& store_int(Code& code, int local) { return code.op(Op::iconst_0).op(Op::istore, local); }

bool is_too_costly(const MethodSpec& method) {
  return FrameMap::find_too_costly(*parsed_class(ClassBuilder().version(49).add_method(method))).has_value();
}

MethodSpec method_of_joins(int count, uint16_t max_locals) {
  constexpr int kToNext = 3;
  Code code;
  for (int i = 0; i < count; ++i) code.op(Op::goto_, kToNext);
  return {.max_locals = max_locals, .code = code.op(Op::return_)};
}

TEST(FrameMap, LimitsBlocksTimesSlots) {
  EXPECT_FALSE(is_too_costly(method_of_joins(20000, 1000)));
  EXPECT_FALSE(is_too_costly(method_of_joins(1000, 65535)));
  EXPECT_TRUE(is_too_costly(method_of_joins(20000, 65535)));
}

TEST(FrameMap, StartsWithTheArguments) {
  const Mapped map({.flags = 0, .descriptor = "(J[IILT;)V", .code = Code().op(Op::return_)});
  EXPECT_EQ(map.references(0), (Slots{0, 3, 5}));
  EXPECT_EQ(map->blocks().size(), 1U);
  EXPECT_FALSE(map->uses_monitors());
}

TEST(FrameMap, FollowsShufflesCallsAndWideStores) {
  ClassBuilder builder;
  const PoolIndex callee = builder.method_ref("T", "f", "(J)LT;");
  Code code = Code().op(Op::lconst_0).op(Op::aload_1).op(Op::dup_x2).op(Op::monitorenter);
  code.op(Op::dup2).op(Op::lstore_0).op(Op::invokevirtual, callee).op(Op::areturn);
  const Mapped map({.descriptor = "(ILT;)LT;", .code = code}, builder);
  EXPECT_EQ(map.references(3), (Slots{1, kStack, kStack + 3}));
  EXPECT_EQ(map.references(3, {}, 3), (Slots{1, kStack}));
  EXPECT_EQ(map.references(6), (Slots{kStack}));
  EXPECT_EQ(map.references(9), (Slots{kStack}));
  EXPECT_TRUE(map->uses_monitors());
}

TEST(FrameMap, ABackEdgeTakesAReferenceAway) {
  Code code = Code().op(Op::aload_0).op(Op::nop);
  store_int(code, 1).op(Op::goto_, -4).op(Op::goto_, -6);  // The last one is dead.
  const Mapped map({.descriptor = "(LT;LT;)V", .code = code});
  ASSERT_EQ(map->blocks().size(), 2U);
  const FrameMap::Block& loop = map->blocks()[1];
  EXPECT_EQ(loop.start, 1);
  EXPECT_EQ(loop.stack_depth, 1);
  EXPECT_TRUE(loop.is_loop_header);
  EXPECT_TRUE(map->stack_holds_reference(loop, 0));
  EXPECT_EQ(map.references(0), (Slots{0, 1}));
  EXPECT_EQ(map.references(2), (Slots{0, kStack}));
}

TEST(FrameMap, AHandlerSeesTheLocalsBeforeEachCoveredInstruction) {
  Code code;
  store_int(store_null(store_int(code, 0), 0), 1).op(Op::return_).op(Op::athrow);
  const Mapped map({.descriptor = "(LT;LT;)V", .code = code, .handlers = {{Bci{0}, Bci{9}, Bci{10}, PoolIndex::None}}});
  EXPECT_TRUE(map->blocks()[1].is_handler);
  EXPECT_EQ(map.references(10), (Slots{1, kStack}));
}

TEST(FrameMap, HandlesLargeFrames) {
  Code code;
  store_null(code, 999).op(Op::goto_, 3).op(Op::return_);
  EXPECT_EQ(Mapped({.max_locals = 1000, .code = code}).references(8), (Slots{999}));
}

TEST(FrameMap, NestedSubroutinesAskTheirActualCallers) {
  Code code = Code().op(Op::jsr, 13);                   // 0: local 0 is a reference
  store_int(code, 0).op(Op::jsr, 7);                    // 6: now it is not
  code.op(Op::jsr, 10).op(Op::return_);                 // 9: straight to the inner one
  code.op(Op::astore_1).op(Op::jsr, 5).op(Op::ret, 1);  // 13
  code.op(Op::astore_2).op(Op::nop).op(Op::ret, 2);     // 19
  const Mapped map({.descriptor = "(LT;)V", .code = code});
  EXPECT_EQ(map.references(13, {{kStack, 3}}), (Slots{0}));
  EXPECT_EQ(map.references(20, {{1, 3}, {2, 17}}), (Slots{0}));
  EXPECT_EQ(map.references(20, {{1, 9}, {2, 17}}), Slots{});
  EXPECT_EQ(map.references(20, {{1, 9}, {2, 12}}), Slots{});
  EXPECT_EQ(map.references(17, {{1, 3}, {2, 17}}), (Slots{0}));
  EXPECT_EQ(map.references(3, {{1, 3}, {2, 17}}), (Slots{0}));
  EXPECT_TRUE(map->blocks()[1].follows_jsr);
}

TEST(FrameMap, NothingFollowsASubroutineThatNeverReturns) {
  const Mapped map({.code = Code().op(Op::jsr, 4).op(Op::return_).op(Op::pop).op(Op::return_)});
  ASSERT_EQ(map->blocks().size(), 2U);
  EXPECT_EQ(map->blocks()[1].start, 4);
}

// A main routine and three subroutines, each calling only later ones, that store to locals 0 to 3 at random.
Code random_routines(std::mt19937& random) {
  constexpr int kRoutines = 4;
  constexpr int kRoutineSize = 64;
  Code code;
  for (int routine = 0; routine < kRoutines; ++routine) {
    if (routine > 0) code.op(Op::astore, 4 + routine);
    for (int statement = 0; statement < 6; ++statement) {
      if (random() % 3 == 0) code.op(Op::iconst_0).op(Op::ifeq, 6);  // Every statement has three bytes.
      const int callee = routine + 1 + static_cast<int>(random() % kRoutines);
      const int local = static_cast<int>(random() % 4);
      if (callee < kRoutines) {
        code.op(Op::jsr, callee * kRoutineSize - code.size());
      } else if (routine > 0 && random() % 4 != 0) {
        code.op(Op::nop).op(Op::nop).op(Op::nop);
      } else {
        random() % 3 == 0 ? store_int(code, local) : store_null(code, local);
      }
    }
    routine == 0 ? code.op(Op::return_) : code.op(Op::ret, 4 + routine);
    while (code.size() % kRoutineSize != 0) code.op(Op::nop);
  }
  return code;
}

// Runs the code with a moving collection before every instruction, which spoils each reference that it is not shown.
// Gives how many references were shown.
int run_with_collections(const Code& code, std::mt19937& random) {
  constexpr Bci kReference{-1};
  constexpr Bci kOther{-2};
  const Mapped map({.code = code});
  std::vector<Bci> frame(kStack, kOther);
  int shown = 0;
  for (Bci bci{0};;) {
    std::vector<Bci> moved = frame;
    std::replace(moved.begin(), moved.end(), kReference, kOther);
    const auto read = [&](int slot) {
      EXPECT_GE(frame.at(slot), 0) << "no return address at " << bci;
      return frame.at(slot);
    };
    map->for_each_reference(bci, 8, read, [&](int slot) {
      EXPECT_EQ(frame.at(slot), kReference) << "slot " << slot << " at " << bci;
      moved.at(slot) = kReference;
      ++shown;
    });
    frame = moved;

    const Instruction instruction(code.bytes().data(), bci);
    bci = instruction.next();
    switch (instruction.op()) {
      case Op::return_: return shown;
      case Op::aconst_null: frame.push_back(kReference); break;
      case Op::iconst_0: frame.push_back(kOther); break;
      case Op::jsr: frame.push_back(std::exchange(bci, instruction.branch_target())); break;
      case Op::ret: bci = frame[instruction.local()]; break;
      case Op::astore:
      case Op::istore:
        frame[instruction.local()] = frame.back();
        frame.pop_back();
        break;
      case Op::ifeq:
        frame.pop_back();
        if (random() % 2 == 0) bci = instruction.branch_target();
        break;
      default: break;
    }
  }
}

TEST(FrameMap, NeverShowsTheCollectorAStaleOrFalseReference) {
  std::mt19937 random(1);
  int shown = 0;
  for (int round = 0; round < 500 && !HasFailure(); ++round)
    shown += run_with_collections(random_routines(random), random);
  EXPECT_GT(shown, 10000);
}

TEST(FrameMap, StaysWithinTheFrameOnRandomCode) {
  std::mt19937 random(2);
  for (int round = 0; round < 3000; ++round) {
    Code code;
    for (int i = 0; i < 40; ++i) code.u1(static_cast<int64_t>(random() % (random() % 2 == 0 ? kOpCount : 6)));
    const Mapped map(
        {.max_stack = 3, .max_locals = 2, .code = code, .handlers = {{Bci{2}, Bci{30}, Bci{20}, PoolIndex::None}}});
    for (const FrameMap::Block& block : map->blocks()) {
      ASSERT_LE(block.stack_depth, 3);
      map->for_each_reference(
          block.start, 8, [](int) { return 3; }, [](int slot) { EXPECT_LT(slot, 5); });
    }
  }
}

}  // namespace
}  // namespace ijen
