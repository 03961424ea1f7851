#include "x64/backend/emitter.h"

#include <algorithm>

#include "base/backward.h"
#include "base/flags.h"
#include "code/code.h"
#include "code/frame_layout.h"
#include "machine/cpu.h"
#include "optimizer/backend/traces.h"
#include "x64/backend/moves.h"
#include "x64/backend/selector.h"
#include "x64/cpu.h"

namespace ijen::x64 {
namespace {

// The processor fetches decoded instructions by the line. Instructions start this far into one; see Code.
constexpr uint32_t kLineSize = 64, kStartInLine = sizeof(Code) % kLineSize;
constexpr uint32_t kLoopAlignment = 32;
constexpr uint32_t kLongJumpSize = 5, kShortJumpSize = 2;
constexpr double kFewestIterationsToAlign = 6;

bool has_vector_in_register(const mir::Function& function, const mir::Site& site) {
  return std::ranges::any_of(site.registers,
                             [&](const mir::Holding& held) { return is_vector_or_mask(function.kind_of(held.value)); });
}

Origin first_origin_in(const ir::Block& block) {
  const auto found = std::ranges::find_if(block.nodes, [](const ir::Node* node) { return node->origin.is_known(); });
  return found != block.nodes.end() ? (*found)->origin : Origin();
}

}  // namespace

Emitter::Emitter(const mir::Function& function, const ir::Layout& layout, Literals& literals, bool needs_frame,
                 Assembler& assembler, OptimizedInfo& info)
    : function_(function),
      layout_(layout),
      literals_(literals),
      as(assembler),
      info_(info),
      sites_(info, function, literals.object_numbers()),
      address_map_(function.graph.inlined_calls),
      upper_halves_(function),
      has_frame_(needs_frame || function.frame_words != 0 || is_osr()),
      blocks_(function.graph.blocks.size()) {
  info_.frame_size = align_up(function.frame_words * frame::kSlotSize, frame::kAlignment);
  info_.has_frame = has_frame_;
  as.set_uses_avx(cpu().has_vectors);
  if (has_jump_erratum()) as.keep_jumps_within_chunks();
}

void Emitter::run() {
  find_destinations();
  find_loops_to_align();
  // The padding that keeps jumps within chunks could grow the second time.
  if (!has_jump_erratum()) measure();
  write_blocks();
  write_paths_out_of_line();
  write_stub();
  for (const auto& [site, block] : landings_) info_.sites[site].landing_offset = as.position_of(label_of(*block));
  std::ranges::sort(info_.sites, {}, &OptimizedSite::pc_offset);
  info_.address_map = address_map_.finish();
}

// A loop's header is always its own destination, so only the edges to those lead backward.
void Emitter::find_destinations() {
  for (const ir::Block* block : function_.graph.blocks) blocks_[block->id].destination = block;
  for (const ir::Block* block : backward(function_.graph.blocks)) {
    const std::span<const mir::Instruction> instructions = function_[*block].instructions;
    const bool only_jumps = instructions.size() == 1 && block->successors.size() == 1 && instructions[0].moves.empty();
    if (only_jumps && block->id != 0 && !block->is_loop_header())
      blocks_[block->id].destination = &destination_of(*block->successors[0]);
  }
  for (const ir::Block* block : order_in_traces(function_.graph, layout_)) {
    if (&destination_of(*block) == block) order_.push_back(block);
  }
}

// Only a hot innermost loop is worth the padding.
void Emitter::find_loops_to_align() {
  for (const ir::Loop& loop : function_.graph.loops) {
    const ir::Block& header = *loop.header;
    if (!loop.is_innermost || layout_.rarity[header.id] != 0) continue;
    if (header.frequency < kFewestIterationsToAlign * loop.preheader().frequency) continue;
    const ir::Block* first_of_iteration = &header;
    if (is_repeated(header) && &destination_of(loop.latch()) != &header)
      first_of_iteration = &destination_of(*header.successors[loop.contains(header.successors[0]) ? 0 : 1]);
    blocks_[first_of_iteration->id].is_aligned = true;
  }
}

// Such a block is written again in place of a jump to it. For a short header that tests whether to leave its loop, that
// saves each iteration a jump.
bool Emitter::is_repeated(const ir::Block& block) const {
  constexpr size_t kMostForHeader = 10, kMostForReturn = 3;
  size_t size = 0;
  for (const mir::Instruction& instruction : function_[block].instructions) {
    size += 1 + instruction.moves.size();
    if (instruction.is_call() || size > kMostForHeader) return false;
  }
  if (block.last().is(Op::Return)) return size <= kMostForReturn;
  return block.is_loop_header() && block.last().is(Op::Branch) &&
         block.loop->contains(block.successors[0]) != block.loop->contains(block.successors[1]);
}

void Emitter::measure() {
  is_measuring_ = true;
  write_blocks();
  for (ForwardJump& jump : forward_jumps_)
    jump.is_short = as.position_of(label_of(*jump.target)) - jump.end <= INT8_MAX;
  for (BlockState& state : blocks_) {
    if (!state.is_aligned || state.loop_end == 0) continue;
    const uint32_t start = as.position_of(state.label);
    const auto shortened = std::ranges::count_if(forward_jumps_, [&](const ForwardJump& jump) {
      return jump.is_short && jump.end > start && jump.end <= state.loop_end;
    });
    state.loop_size = state.loop_end - start - shortened * (kLongJumpSize - kShortJumpSize);
  }
  is_measuring_ = false;
  as.start_afresh();
}

// A loop that fits in a line is kept from crossing into the next.
uint32_t Emitter::padding_before_loop(const BlockState& state) const {
  // So no distance is longer the second time.
  if (is_measuring_) return kLineSize - 1;
  const uint32_t room = kLineSize - (kStartInLine + as.position()) % kLineSize;
  if (state.loop_size > kLineSize) return room % kLoopAlignment;
  return state.loop_size <= room ? 0 : room;
}

void Emitter::write_blocks() {
  forward_jump_count_ = 0;
  stub_ = as.new_label();
  for (const ir::Block* block : order_) {
    BlockState& state = blocks_[block->id];
    state.label = as.new_label();
    state.near_label = as.new_near_label();
    state.is_written = false;
  }
  literals_.write(as);
  write_prologue();
  for (size_t i = 0; i < order_.size(); ++i) {
    const ir::Block& block = *order_[i];
    BlockState& state = blocks_[block.id];
    next_block_ = i + 1 < order_.size() ? order_[i + 1] : nullptr;
    if (state.is_aligned) as.nop(padding_before_loop(state));
    as.bind(state.label);
    as.bind(state.near_label);
    state.is_written = true;
    note_origin(as.position(), first_origin_in(block));
    write_instructions(block);
    if (layout_.rarity[block.id] == 0) info_.hot_size = as.position() - info_.entry_offset;
  }
}

// OSR takes over the frame of baseline code.
void Emitter::write_prologue() {
  info_.entry_offset = as.position();
  if (is_osr()) return as.lea(rsp, ptr[rbp - info_.frame_size]);
  if (!has_frame_) return;
  as.push(rbp);
  as.mov(rbp, rsp);
  if (info_.frame_size != 0) as.sub(rsp, info_.frame_size);
}

void Emitter::write_return() {
  if (has_frame_) as.leave();
  as.make_room_for_jump(1);
  as.ret();
}

void Emitter::write_instructions(const ir::Block& block) {
  bool uses_upper_halves = upper_halves_.are_used_at_entry(block);
  for (const mir::Instruction& instruction : function_[block].instructions) {
    // A signal comes when a slow instruction has ended, so the first byte of the next is still charged to that one.
    if (instruction.origin != nullptr)
      note_origin(as.position() + 1, instruction.origin->origin, instruction.loses_vectors);
    for (const mir::Move& move : instruction.moves)
      write_move(as, literals_, move, function_.values[move.value], instruction.reads_flags);
    uses_upper_halves |= upper_halves_.are_used_by(instruction);
    if (uses_upper_halves && UpperHalves::must_be_clear_for(instruction)) {
      as.vzeroupper();
      uses_upper_halves = false;
    }
    instruction.encoding->write(as, *this);
  }
}

void Emitter::note_origin(uint32_t offset, Origin origin, bool is_call) {
  if (is_measuring_ || !origin.is_known()) return;
  origin_ = origin;
  address_map_.add(offset, origin, is_call);
}

// The assembler knows the distance of a jump backward.
Label Emitter::label_for_jump_to(const ir::Block& block) {
  BlockState& state = blocks_[destination_of(block).id];
  if (state.is_written) {
    if (state.loop_end == 0) state.loop_end = as.position() + kShortJumpSize;
    return state.label;
  }
  // A conditional one is a byte longer, so its distance only seems the greater.
  if (is_measuring_) forward_jumps_.push_back({as.position() + kLongJumpSize, &block});
  const size_t number = forward_jump_count_++;
  return number < forward_jumps_.size() && forward_jumps_[number].is_short ? state.near_label : state.label;
}

void Emitter::jump(const ir::Block& to) { as.jump(label_for_jump_to(to)); }

void Emitter::jump_if(Condition condition, const ir::Block& to) { as.jump_if(condition, label_for_jump_to(to)); }

void Emitter::go_to(const ir::Block& to) {
  const ir::Block& destination = destination_of(to);
  if (&destination == next_block_) return;
  if (is_repeated(destination)) return write_instructions(destination);
  jump(destination);
}

// The conditional jump goes to the target that is not next, or else to the likelier one.
void Emitter::branch(Condition condition, const ir::Block& if_so, const ir::Block& if_not) {
  const bool is_so_next = &destination_of(if_so) == next_block_;
  const bool is_not_next = &destination_of(if_not) == next_block_;
  const bool jumps_if_so = is_not_next || (!is_so_next && if_so.frequency >= if_not.frequency);
  jump_if(jumps_if_so ? condition : opposite(condition), jumps_if_so ? if_so : if_not);
  if (!is_so_next && !is_not_next) jump(jumps_if_so ? if_not : if_so);
}

Label Emitter::defer(std::function<void()> write) {
  const Label entry = as.new_label();
  if (!is_measuring_) deferred_.push_back({entry, std::move(write), origin_});
  return entry;
}

Label Emitter::slow_path(const mir::Site& site, SiteAction action, Label resume,
                         std::span<const ValueLocation> operands) {
  const Label entry = as.new_label();
  if (!is_measuring_) paths_to_vm_.push_back({entry, &site, sites_.add(site, action, operands), resume});
  return entry;
}

// The guards of one bytecode often have the same frame, and then share their exit.
Label Emitter::exit_for(const mir::Site& site) {
  if (is_measuring_) return as.new_label();
  const size_t number = sites_.add(site, SiteAction::Deoptimize);
  if (!paths_to_vm_.empty() && !has_vector_in_register(function_, site)) {
    const bool is_shared = sites_.drop_last_if_like(paths_to_vm_.back().site_number);
    if (is_shared && !has_vector_in_register(function_, *paths_to_vm_.back().site)) return paths_to_vm_.back().entry;
  }
  paths_to_vm_.push_back({as.new_label(), &site, number, std::nullopt});
  return paths_to_vm_.back().entry;
}

void Emitter::leave_to_vm(const mir::Site& site, SiteAction action, std::span<const ValueLocation> operands) {
  call_vm(site, is_measuring_ ? 0 : sites_.add(site, action, operands));
}

// The signal handler makes a fault look like a call that returns one byte into the faulting instruction.
void Emitter::may_fault(const mir::Site* site) {
  if (site == nullptr || is_measuring_) return;
  const size_t number = sites_.add(*site, SiteAction::Deoptimize);
  info_.sites[number].pc_offset = as.position() + 1;
  as.keep_next_in_place();
}

void Emitter::note_return(const mir::Site& site, const ir::Block* landing) {
  if (!is_measuring_) {
    const size_t number = sites_.add(site, SiteAction::Call);
    info_.sites[number].pc_offset = as.position();
    if (landing != nullptr) landings_.emplace_back(number, landing);
  }
  if (flags.DeoptimizeEvery == 0) return;
  jump_if_stressed(defer([this, returned = as.here()] {
    as.load_address(rcx, returned);
    as.push(rcx);
    as.jump(stub_);
  }));
}

void Emitter::jump_if_stressed(Label label) {
  if (flags.DeoptimizeEvery == 0) return;
  as.dec(dword[thread_field(offsetof(Thread, deoptimization_countdown))]);
  as.jump_if(Condition::Sign, label);
}

// The VM's stub saves all other registers.
void Emitter::call_vm(const mir::Site& site, size_t site_number) {
  for (const mir::Holding& held : site.registers) {
    const mir::Value& value = function_.values[held.value];
    if (is_vector_or_mask(value.kind)) write_move(as, literals_, {value.slot, held.place, held.value}, value, false);
  }
  as.call_label(stub_);
  if (!is_measuring_) info_.sites[site_number].pc_offset = as.position();
}

void Emitter::reload_vectors(const mir::Site& site) {
  for (const mir::Holding& held : site.registers) {
    const mir::Value& value = function_.values[held.value];
    if (is_vector_or_mask(value.kind)) write_move(as, literals_, {held.place, value.slot, held.value}, value, false);
  }
}

void Emitter::write_paths_out_of_line() {
  for (; !deferred_.empty(); deferred_.pop_front()) {
    as.bind(deferred_.front().entry);
    note_origin(as.position(), deferred_.front().origin);
    deferred_.front().write();
  }
  // These are short and rare, and have their sites.
  note_origin(as.position(), {Origin::kRoot});
  for (const PathToVm& path : paths_to_vm_) {
    as.bind(path.entry);
    call_vm(*path.site, path.site_number);
    if (!path.resume) continue;
    reload_vectors(*path.site);
    as.jump(*path.resume);
  }
}

void Emitter::write_stub() {
  as.bind(stub_);
  info_.stub_offset = as.position();
  if (upper_halves_.are_ever_used()) as.vzeroupper();
  if (!has_frame_) {
    // The VM expects a frame, so one is slipped in under the return address of the site.
    as.push(qword[rsp]);
    as.mov(qword[rsp + sizeof(void*)], rbp);
    as.lea(rbp, ptr[rsp + sizeof(void*)]);
  }
  as.jump_to_stub(Stub::ServeSite);
}

}  // namespace ijen::x64
