// A forward dataflow analysis over the states of slot_state.h.
//
// A merge only takes knowledge away, so it ends. It also keeps the collector safe: a slot counts as a reference only if
// it has counted as one ever since it was written, so no collection in between can have left it stale.
#include "verify/frame_map.h"

#include <optional>
#include <utility>

#include "verify/handler_ranges.h"
#include "verify/slot_effect.h"
#include "verify/slot_state.h"

namespace ijen {

namespace {

// A block flows again only when it has lost a slot, and each instruction may feed every handler. A subroutine adds a
// set for each return address, and may return to every jsr.
bool is_surely_cheap(const ClassFile& file, const MethodInfo& method) {
  constexpr int kLastVersionWithSubroutines = 50;
  const double slots = method.max_locals + method.max_stack + 1;
  double steps_per_byte = slots * (1 + slots / 64) * (1 + file.handler_count(method));
  if (file.major_version() <= kLastVersionWithSubroutines) steps_per_byte *= 1 + method.code_length / 16.0;
  return steps_per_byte <= FrameMap::kStepsPerByte;
}

}  // namespace

struct FrameMap::Subroutines {
  struct Call {
    Bci return_address;
    Bci subroutine;
    std::optional<SlotState> state;  // Just before the jsr; absent if that is unreachable.
  };

  Call* find_call(Bci return_address) {
    const auto call = std::partition_point(calls.begin(), calls.end(),
                                           [&](const Call& other) { return other.return_address < return_address; });
    return call != calls.end() && call->return_address == return_address ? &*call : nullptr;
  }

  // Adds the references that the frame's actual callers left in slots that have not changed since.
  void add_callers_references(const SlotState& state, int slot_limit, FunctionRef<Bci(FrameSlot)> read,
                              SlotSet& references);

  std::vector<Call> calls;                   // In order.
  std::vector<HeldReturnAddresses> held_at;  // For each block.
};

class FrameMap::Analysis {
 public:
  struct Allowance {
    int64_t steps = INT64_MAX;
    int64_t words = INT64_MAX;

    bool is_spent() const { return steps < 0 || words < 0; }
  };

  // The map is useless if the allowance ends up spent.
  Analysis(FrameMap& map, Allowance& allowance)
      : map_(map), code_(map.file_.code(map.method_)), allowance_(allowance) {}

  void run() {
    if (code_.empty()) return;
    scan_instructions();
    make_blocks();
    if (allowance_.is_spent()) return;
    enter(kFirstBci, SlotState::at_entry(map_.file_, map_.method_));
    // Straight-line code has nothing to merge.
    if (jump_targets_.empty()) return;
    while (next_pending_ < progress_.size() && !allowance_.is_spent()) {
      const size_t block = next_pending_++;
      if (std::exchange(progress_[block].is_pending, false)) flow_through(block);
    }
    drop_unentered_blocks();
  }

 private:
  // What is known of each index in the code.
  struct Site {
    bool starts_instruction : 1;
    bool starts_block : 1;
    bool starts_handler_range : 1;
    uint16_t block;
  };
  struct Progress {
    bool is_reached;
    bool is_entered;  // Other than by falling through.
    bool is_pending;
    bool ends_in_ret;
  };

  bool is_instruction(Bci bci) const {
    return static_cast<size_t>(bci) < sites_.size() && sites_[bci].starts_instruction;
  }

  int64_t words_of(const HeldReturnAddresses& addresses) const {
    constexpr int64_t kWordsPerSet = sizeof(HeldReturnAddress) / sizeof(uint64_t);
    return std::ssize(addresses) * (map_.words_per_block_ + kWordsPerSet);
  }

  // Return addresses are matched pair by pair.
  void charge_for_copy(const SlotState& state) {
    constexpr int64_t kStepsPerCopy = 4;
    const HeldReturnAddresses& addresses = state.return_addresses();
    allowance_.steps -=
        kStepsPerCopy + map_.words_per_block_ + words_of(addresses) + std::ssize(addresses) * std::ssize(addresses);
  }

  void scan_instructions() {
    sites_.resize(code_.size());
    for_each_instruction(code_, [&](Instruction instruction) {
      sites_[instruction.bci()].starts_instruction = true;
      const Op op = instruction.op();
      if (op == Op::monitorenter || op == Op::monitorexit) map_.uses_monitors_ = true;
      for_each_jump_target(instruction, [&](Bci target) { jump_targets_.push_back(target); });
      if (!is_jsr(op)) return;
      if (!map_.subroutines_) map_.subroutines_ = std::make_unique<Subroutines>();
      map_.subroutines_->calls.push_back({instruction.next(), instruction.branch_target(), std::nullopt});
      jump_targets_.push_back(instruction.next());
    });
    handlers_.resize(map_.file_.handler_count(map_.method_));
    for (int i = 0; i < std::ssize(handlers_); ++i) {
      handlers_[i] = map_.file_.handler(map_.method_, i);
      sites_[handlers_[i].start].starts_handler_range = true;
      jump_targets_.push_back(handlers_[i].handler);
    }
    handler_ranges_.read(map_.file_, map_.method_);
  }

  void make_blocks() {
    std::vector<Block>& blocks = map_.blocks_;
    const auto add_block = [&](Bci start) {
      if (sites_[start].starts_block) return;
      sites_[start].starts_block = true;
      blocks.push_back({start, 0, false, false, false});
    };
    blocks.reserve(jump_targets_.size() + 1);
    add_block(kFirstBci);
    for (const Bci target : jump_targets_) {
      if (is_instruction(target)) add_block(target);
    }
    std::sort(blocks.begin(), blocks.end(), [](const Block& a, const Block& b) { return a.start < b.start; });
    for (size_t i = 0; i < blocks.size(); ++i) sites_[blocks[i].start].block = static_cast<uint16_t>(i);
    progress_.resize(blocks.size());
    allowance_.words -= std::ssize(blocks) * map_.words_per_block_;
    if (allowance_.is_spent()) return;
    map_.references_.resize(blocks.size() * map_.words_per_block_);
    if (map_.subroutines_) map_.subroutines_->held_at.resize(blocks.size());
  }

  void make_pending(size_t block) {
    progress_[block].is_pending = true;
    next_pending_ = std::min(next_pending_, block);
  }

  std::span<uint64_t> references_at(size_t block) {
    return std::span(map_.references_).subspan(block * map_.words_per_block_, map_.words_per_block_);
  }

  void merge(size_t block, const SlotState& state) {
    charge_for_copy(state);
    if (allowance_.is_spent()) return;
    Subroutines* subroutines = map_.subroutines_.get();
    const std::span<const uint64_t> references = state.references().words();
    if (!std::exchange(progress_[block].is_reached, true)) {
      std::copy(references.begin(), references.end(), references_at(block).begin());
      map_.blocks_[block].stack_depth = static_cast<uint16_t>(state.stack_depth());
      if (subroutines != nullptr) subroutines->held_at[block] = state.return_addresses();
      allowance_.words -= words_of(state.return_addresses());
      make_pending(block);
      return;
    }
    bool changed = SlotSet::intersect_words(references_at(block), references);
    if (subroutines != nullptr)
      changed |= merge_return_addresses(subroutines->held_at[block], state.return_addresses());
    if (changed) make_pending(block);
  }

  // Null if unverified code jumps to where no instruction starts.
  Block* enter(Bci start, const SlotState& state) {
    if (static_cast<size_t>(start) >= sites_.size() || !sites_[start].starts_block) return nullptr;
    const size_t block = sites_[start].block;
    progress_[block].is_entered = true;
    merge(block, state);
    return &map_.blocks_[block];
  }

  void flow_through(size_t block) {
    SlotState state = map_.state_at(block);
    charge_for_copy(state);
    bool handlers_need_state = true;
    for (Bci bci = map_.blocks_[block].start; is_instruction(bci) && !allowance_.is_spent();) {
      allowance_.steps -= 1 + words_of(state.return_addresses());
      if (handlers_need_state || sites_[bci].starts_handler_range) enter_handlers(bci, state);
      const Instruction instruction(code_.data(), bci);
      const Op op = instruction.op();
      if (is_jsr(op)) return call_subroutine(instruction, state);
      if (op == Op::ret) return return_from_subroutine(block, instruction, state);
      handlers_need_state = state.execute(map_.file_, instruction);
      for_each_jump_target(instruction, [&](Bci target) {
        if (Block* entered = enter(target, state); entered != nullptr && target <= bci) entered->is_loop_header = true;
      });
      bci = instruction.next();
      if (info(op).has(OpInfo::kEnds) || !is_instruction(bci)) return;
      if (sites_[bci].starts_block) return merge(sites_[bci].block, state);
      // Popping counts as a change for a return address that is held.
      handlers_need_state |= !state.return_addresses().empty();
    }
  }

  void enter_handlers(Bci bci, const SlotState& state) {
    if (handlers_.empty()) return;
    const std::span<const int> rows = handler_ranges_.covering(bci);
    allowance_.steps -= HandlerRanges::kStepsPerRow * (1 + std::ssize(rows));
    std::optional<SlotState> caught;
    for (const int row : rows) {
      if (!caught) {
        allowance_.steps -= state.stack_depth() * (1 + std::ssize(state.return_addresses()));
        caught.emplace(state).enter_handler();
      }
      if (Block* entered = enter(handlers_[row].handler, *caught)) entered->is_handler = true;
    }
  }

  void call_subroutine(Instruction jsr, SlotState& state) {
    std::optional<SlotState>& saved = map_.subroutines_->find_call(jsr.next())->state;
    if (!saved) allowance_.words -= map_.words_per_block_ + words_of(state.return_addresses());
    allowance_.steps -= std::ssize(rets_);
    saved = state;
    state.execute(map_.file_, jsr);
    enter(jsr.branch_target(), state);
    // The subroutine's own state may be as before, and still it has a new or poorer caller to return to.
    for (const auto& [block, subroutine] : rets_) {
      if (subroutine == jsr.branch_target()) make_pending(block);
    }
  }

  void return_from_subroutine(size_t block, Instruction ret, const SlotState& state) {
    const HeldReturnAddress* address = state.return_address_in(ret.local());
    if (address == nullptr) return;
    if (!std::exchange(progress_[block].ends_in_ret, true)) rets_.emplace_back(block, address->subroutine);
    allowance_.steps -= std::ssize(map_.subroutines_->calls);
    for (const Subroutines::Call& call : map_.subroutines_->calls) {
      if (call.subroutine != address->subroutine || !call.state || allowance_.is_spent()) continue;
      SlotState returned = state;
      returned.return_to(*call.state, address->changed);
      if (Block* entered = enter(call.return_address, returned)) entered->follows_jsr = true;
    }
  }

  // Those that only dead code jumps to.
  void drop_unentered_blocks() {
    size_t kept = 0;
    for (size_t block = 0; block < progress_.size(); ++block) {
      if (!progress_[block].is_entered) continue;
      if (kept != block) {
        map_.blocks_[kept] = map_.blocks_[block];
        std::copy_n(references_at(block).begin(), map_.words_per_block_, references_at(kept).begin());
        if (map_.subroutines_) map_.subroutines_->held_at[kept].swap(map_.subroutines_->held_at[block]);
      }
      ++kept;
    }
    map_.blocks_.resize(kept);
    map_.references_.resize(kept * map_.words_per_block_);
  }

  FrameMap& map_;
  Bytes code_;
  Allowance& allowance_;
  std::vector<Site> sites_;
  std::vector<Bci> jump_targets_;
  std::vector<ExceptionHandler> handlers_;
  HandlerRanges handler_ranges_;
  std::vector<Progress> progress_;
  size_t next_pending_ = 0;                   // No block before this one is pending.
  std::vector<std::pair<size_t, Bci>> rets_;  // Each block that ends in a ret, and the subroutine that it leaves.
};

FrameMap::FrameMap(const ClassFile& file, const MethodInfo& method)
    : file_(file),
      method_(method),
      words_per_block_(static_cast<uint16_t>((method.max_locals + method.max_stack + 63) / 64)) {}

FrameMap::~FrameMap() { delete liveness_.load(); }

std::unique_ptr<FrameMap> FrameMap::analyze(const ClassFile& file, const MethodInfo& method) {
  std::unique_ptr<FrameMap> map(new FrameMap(file, method));
  Analysis::Allowance unlimited;
  Analysis(*map, unlimited).run();
  return map;
}

std::optional<size_t> FrameMap::find_too_costly(const ClassFile& file) {
  Analysis::Allowance allowance{kBaseSteps + kStepsPerByte * std::ssize(file.bytes())};
  for (size_t i = 0; i < file.methods().size(); ++i) {
    const MethodInfo& method = file.methods()[i];
    if (method.code_length == 0 || is_surely_cheap(file, method)) continue;
    FrameMap map(file, method);
    allowance.words = kMaxWords;
    Analysis(map, allowance).run();
    if (allowance.is_spent()) return i;
  }
  return std::nullopt;
}

std::span<const uint64_t> FrameMap::references_at(size_t block) const {
  return std::span(references_).subspan(block * words_per_block_, words_per_block_);
}

SlotState FrameMap::state_at(size_t block) const {
  SlotState state(method_, references_at(block), blocks_[block].stack_depth);
  if (subroutines_) state.set_return_addresses(subroutines_->held_at[block]);
  return state;
}

bool FrameMap::stack_holds_reference(const Block& block, int position) const {
  if (position >= block.stack_depth) return false;
  const auto own = std::partition_point(blocks_.begin(), blocks_.end(),
                                        [&](const Block& other) { return other.start < block.start; });
  const int slot = method_.max_locals + position;
  return (references_at(own - blocks_.begin())[slot >> 6] >> (slot & 63) & 1) != 0;
}

std::optional<SlotState> FrameMap::run_to(Bci bci, FunctionRef<void(Instruction, const SlotState& after)> step) const {
  const auto after =
      std::partition_point(blocks_.begin(), blocks_.end(), [&](const Block& block) { return block.start <= bci; });
  if (after == blocks_.begin()) return std::nullopt;
  const size_t block = after - blocks_.begin() - 1;
  std::optional<SlotState> state = state_at(block);
  const Bytes code = file_.code(method_);
  for (Bci at = blocks_[block].start; at < bci;) {
    const int length = checked_instruction_length(code, at);
    const Instruction instruction(code.data(), at);
    if (length == 0 || info(instruction.op()).has(OpInfo::kEnds)) return std::nullopt;
    state->execute(file_, instruction);
    step(instruction, *state);
    at += length;
  }
  return state;
}

const LocalLiveness& FrameMap::liveness() const {
  const LocalLiveness* seen = liveness_.load(std::memory_order_acquire);
  if (seen != nullptr) return *seen;
  auto made = std::make_unique<LocalLiveness>(file_, method_);
  return liveness_.compare_exchange_strong(seen, made.get()) ? *made.release() : *seen;
}

LocalLiveness::Locals FrameMap::dead_locals(Bci bci, bool operands_are_lazy) const {
  if (!liveness().is_supported()) return {};
  LocalLiveness::Locals loaded;
  if (operands_are_lazy) {
    run_to(bci, [&](Instruction instruction, const SlotState& after) {
      if (is_local_load(instruction.op())) loaded[instruction.local()] = true;
      if (after.stack_depth() == 0) loaded.reset();
    });
  }
  return ~(liveness().live_at(bci) | loaded);
}

void FrameMap::for_each_reference(Bci bci, int stack_depth, FunctionRef<Bci(FrameSlot slot)> read,
                                  FunctionRef<void(FrameSlot slot)> visit) const {
  const std::optional<SlotState> reached = run_to(bci, [](Instruction /*step*/, const SlotState& /*after*/) {});
  if (!reached) return;
  const SlotState& state = *reached;
  const int slot_limit = method_.max_locals + std::min(stack_depth, state.stack_depth());
  if (state.return_addresses().empty()) {
    state.references().for_each_below(slot_limit, visit);
    return;
  }
  SlotSet references = state.references();
  subroutines_->add_callers_references(state, slot_limit, read, references);
  references.for_each_below(slot_limit, visit);
}

void FrameMap::Subroutines::add_callers_references(const SlotState& state, int slot_limit,
                                                   FunctionRef<Bci(FrameSlot)> read, SlotSet& references) {
  // A caller may itself be in a subroutine. One address can be found by several routes, and is followed again whenever
  // a route shows that fewer slots have changed.
  HeldReturnAddresses pending = state.return_addresses();
  HeldReturnAddresses followed;
  while (!pending.empty()) {
    HeldReturnAddress address = std::move(pending.back());
    pending.pop_back();
    if (address.slot >= slot_limit) continue;
    auto known = std::find_if(followed.begin(), followed.end(),
                              [&](const HeldReturnAddress& other) { return other.slot == address.slot; });
    if (known == followed.end()) {
      known = followed.insert(known, std::move(address));
    } else if (!known->changed.intersect(address.changed)) {
      continue;
    }

    const Call* call = find_call(read(FrameSlot{known->slot}));
    if (call == nullptr || !call->state) continue;
    references.add_except(call->state->references(), known->changed);
    for (const HeldReturnAddress& outer : call->state->return_addresses()) {
      if (known->changed.contains(outer.slot)) continue;
      pending.push_back(outer);
      pending.back().changed.add(known->changed);
    }
  }
}

}  // namespace ijen
