// What the VM knows about a piece of optimized code: what it relies on, and what its frame holds at each site.
#pragma once

#include <bit>
#include <memory>
#include <span>
#include <vector>

#include "object/class.h"

namespace ijen {

// Which speculation was wrong. A site that has failed for a reason does not speculate so again.
enum class DeoptReason : uint8_t {
  Expected,  // No speculation: the interpreter just handles this case, and the code stays.
  Unlinked,
  Unreached,
  Null,
  Check,  // Bounds, a divisor, a cast or a store.
  Type,
  Hoisted,
  RangeHoisted,
  Exception,
  Intrinsic,
  LongLoop,  // It would run too long without a poll.
  Context,   // What this caller had never been seen to do, though others had.
  Count
};

// What a site asks of the VM. All but a Call come through one stub, which saves every register.
enum class SiteAction : uint8_t { Call, Deoptimize, EntryCheck, Poll, Allocate, MakeError, Lock, WakeSleeper, Throw };

struct ValueLocation {
  enum class Kind : uint8_t { Zero, General, Floating, Slot, Small, Number, Object, Eliminated };

  Kind kind = Kind::Zero;
  bool is_reference = false;
  // A register's number; a slot's distance below the frame's base, in words; the value itself, if it is Small; or an
  // index of the code's numbers or objects, or of the site's eliminated objects.
  uint32_t index = 0;

  uint64_t encoded() const { return uint64_t{index} << 4 | (is_reference ? 8 : 0) | static_cast<uint8_t>(kind); }
  static ValueLocation decode(uint64_t bits) {
    return {static_cast<Kind>(bits & 7), (bits & 8) != 0, static_cast<uint32_t>(bits >> 4)};
  }
};

// One of the Java frames that a site is in.
struct InlineScope {
  static constexpr int32_t kNone = -1;

  Meta<Method> method;
  int32_t caller;
  ShortBci bci;
  uint16_t lock_count;  // Its entries on the thread's lock stack.
};

// An eliminated box has its class's cache as a field at this offset, and as its length the index of 0 in that.
inline constexpr int32_t kBoxCacheOffset = 0;

// An eliminated object of the Vector API has its vector as a field at one of these, with the type of its lanes, and
// their number as its length. The vector is in a slot.
inline constexpr int32_t kVectorOffset = 2, kMaskOffset = 3;

// An eliminated throwable has one of these as an int field for each inlined frame of its stack trace, newest first.
struct TracedFrame {
  static constexpr int32_t kOffset = 1;

  uint16_t method_number;  // Among OptimizedInfo::parsed.
  ShortBci bci;

  int32_t encoded() const { return std::bit_cast<int32_t>(*this); }
  static TracedFrame decode(int32_t bits) { return std::bit_cast<TracedFrame>(bits); }
};

// Its description is a run of variable-length numbers, in which each list has its length in front:
//   the locations that hold references; the action's operands;
//   the eliminated objects, each the number of a class, a length, and a list of (offset, type, location);
//   for each scope from the innermost out, its slots and then its locks.
struct OptimizedSite {
  uint32_t pc_offset;
  uint32_t description;
  int32_t scope;
  uint32_t landing_offset : 24;  // Where an exception from the call goes; 0 to leave it to the interpreter.
  SiteAction action : 4;
  DeoptReason reason : 4;
};

class SiteReader {
 public:
  explicit SiteReader(const uint8_t* at) : at_(at) {}

  uint64_t number() {
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      value |= uint64_t{*at_ & 0x7fU} << shift;
      if (*at_++ < 0x80) return value;
    }
  }
  const uint8_t* position() const { return at_; }
  ValueLocation location() { return ValueLocation::decode(number()); }
  void skip_list() {
    for (uint64_t count = number(); count > 0; --count) number();
  }

 private:
  const uint8_t* at_;
};

// As SiteReader::number() reads it.
void append_number(std::vector<uint8_t>& bytes, uint64_t value);

// Hot code goes through these in turn; see tiering/reoptimizer.h.
enum class CodeStage : uint8_t { Quick, Profiling, Thorough };

struct OptimizedInfo {
  static constexpr Bci kWholeMethod{-1};

  enum class State : uint8_t {
    InUse,
    Retired,  // Gets no new calls, but is still right for those that are under way.
    Invalid,  // Each of its frames is deoptimized as soon as it would run again.
  };

  Bci osr_bci = kWholeMethod;
  uint32_t entry_offset = 0;
  uint32_t stub_offset = 0;  // What its sites call.
  uint32_t frame_size = 0;
  uint32_t hot_size = 0;  // Of the instructions, without the rare paths.
  std::atomic<State> state = State::InUse;
  CodeStage stage = CodeStage::Quick;
  bool has_frame = true;  // If not, it builds one only on its way to the VM.
  bool is_from_cache = false;
  bool is_replaced = false;  // It was retired for code of a later stage.
  bool is_last = false;      // No code of a later stage will be tried.
  uint16_t osr_locks = 0;
  uint32_t credit = 0;  // These two belong to tiering/sampling.cpp.
  uint32_t credited_since = 0;
  std::shared_ptr<const void> counters;  // What profiling code writes to.
  uint32_t failures_known = 0;           // The speculations that had failed when it was begun have numbers up to this.
  Code* next_osr = nullptr;              // Of the same method.

  std::vector<OptimizedSite> sites;  // In order of address.
  std::vector<InlineScope> scopes;
  std::vector<uint8_t> descriptions;
  std::vector<uint8_t> address_map;  // See code/address_map.h.
  std::vector<int64_t> numbers;
  std::vector<Meta<Class>> classes;  // Those that descriptions name.
  // In the code, which loads them from there; with the mirror of each class that it names and that could be unloaded.
  // They are weak, but for the code's frames: code that names a dead object is dropped.
  std::span<StoredRef> objects;
  // A weak reference to an old array of those. Each frozen frame of the code holds it, and so keeps them alive. While
  // it is not null, the code may have such frames.
  StoredRef keeper;
  std::vector<Meta<Method>> assumed_final;
  std::vector<Meta<Class>> assumed_initializing;
  std::vector<Meta<Method>> parsed;  // Those whose bytecode is part of it.
  std::vector<uint32_t> call_sites;  // Those of the objects whose targets it relies on.

  const OptimizedSite* site_at(uint32_t pc_offset) const;  // Null if there is none.
  SiteReader reader(const OptimizedSite& site) const { return SiteReader(descriptions.data() + site.description); }
  void write_number(uint64_t value) { append_number(descriptions, value); }
};

// Where a register or a slot is, for a frame whose call pushed its return address at `return_address`.
uint64_t* address_of(ValueLocation location, uint8_t* frame, const uint8_t** return_address);
// The same for a register, which the stub of the sites has saved. The processor's folder defines it.
uint64_t* address_of_saved_register(ValueLocation location, const uint8_t** return_address);

}  // namespace ijen
