#include "x64/backend/emitter.h"

#include <algorithm>

#include "base/fatal.h"
#include "base/flags.h"
#include "code/frame_layout.h"
#include "optimizer/ir/text.h"
#include "x64/assembler/sequences.h"
#include "x64/cpu.h"

namespace ijen {
namespace x64 {
namespace {

constexpr int kLoopAlignment = 32;
constexpr double kFewestIterationsToAlign = 6;

// Whether the code only ever leaves, so that a frame can wait until it deoptimizes.
bool can_do_without_frame(const ir::Graph& graph, const ir::Liveness& liveness) {
  constexpr int kMostValues = 7;  // Which leaves each node the registers that it works in.
  return graph.loops.empty() && std::all_of(graph.blocks.begin(), graph.blocks.end(), [&](const ir::Block* block) {
           return std::max(liveness.of(*block).pressure[0], liveness.of(*block).pressure[1]) <= kMostValues &&
                  std::none_of(block->nodes.begin(), block->nodes.end(), [](const ir::Node* node) {
                    return node->may_collect() || node->is(ir::Op::Unlock) || node->is(ir::Op::Copy) ||
                           node->is(ir::Op::OsrLocal);
                  });
         });
}

// A short header is written again after the loop's body, which saves each iteration a jump.
bool is_repeated(const ir::Block& block) {
  constexpr size_t kMostNodes = 8;
  return block.is_loop_header() && block.nodes.size() <= kMostNodes && block.last().is(ir::Op::Branch) &&
         block.loop->contains(block.successors[0]) != block.loop->contains(block.successors[1]) &&
         std::none_of(block.successors.begin(), block.successors.end(),
                      [&](const ir::Block* next) { return next == &block.loop->latch() && next->nodes.size() == 1; }) &&
         std::none_of(block.nodes.begin(), block.nodes.end(),
                      [](const ir::Node* node) { return node->is(ir::Op::Call); });
}

// For load_value() and store_value() with a register of either kind: the type of that size that has no barrier.
BasicType raw_bits_of(ir::Type type) { return is_wide(type) ? BasicType::Double : BasicType::Float; }

bool is_plain_edge_of_branch(const ir::Block& block) {
  return block.id != 0 && block.nodes.size() == 1 && block.last().is(ir::Op::Goto) && block.phis.empty() &&
         block.predecessors.size() == 1 && block.predecessors[0]->last().is(ir::Op::Branch);
}

}  // namespace

Emitter::Emitter(ir::Graph& graph, const CodeRequest& request, Assembler& assembler, OptimizedInfo& info)
    : graph_(graph),
      request_(request),
      as(assembler),
      info_(info),
      layout_(graph),
      liveness_(graph, layout_),
      move_writer_([this](const ir::Move& move) { write_move(move); }),
      allocator_(graph, layout_, liveness_, request.osr_words, move_writer_, flags.VerifyIR ? &checker_ : nullptr),
      object_numbers_(request.kept_objects.size(), -1),
      sites_(info, allocator_, object_numbers_),
      is_skipped_(graph.blocks.size()),
      stub_(as.new_label()),
      has_frame_(info.osr_bci != OptimizedInfo::kWholeMethod || !can_do_without_frame(graph, liveness_)) {
  if (has_jump_erratum()) as.keep_jumps_within_chunks();
  for (size_t i = 0; i < graph.blocks.size(); ++i) labels_.push_back(as.new_label());
}

Reg Emitter::register_at(Place place, Type type) {
  if (place >= ir::kFirstFloating) return Xmm(place - ir::kFirstFloating);
  return Reg64(place).changeBit(is_wide(type) ? 64 : 32);
}

Address Emitter::slot_at(Place place, Type type) {
  return (is_wide(type) ? qword : dword)[rbp - frame::kSlotSize * ir::words_below_base(place)];
}

std::optional<int32_t> Emitter::immediate(const Node* node) {
  const bool fits = node->is(Op::Constant) && !node->is_class && !is_floating(node->type) &&
                    node->value == static_cast<int32_t>(node->value);
  return fits ? std::optional<int32_t>(node->value) : std::nullopt;
}

void Emitter::move_address(const Operand& to, const Class& klass) {
  as.mov(to, Meta(&klass).bits());
  as.note_address(Relocation::Kind::Class);
}

void Emitter::move_address(const Operand& to, const Method& method) {
  as.mov(to, Meta(&method).bits());
  as.note_address(Relocation::Kind::Method);
}

void Emitter::compare_address(const Operand& with, const Class& klass) {
  as.cmp(with, Meta(&klass).bits());
  as.note_address(Relocation::Kind::Class);
}

Address Emitter::literal_at(uint32_t offset, const Xbyak::AddressFrame& size) const {
  return size[rip + (as.getCode() + offset)];
}

Address Emitter::literal(const Node* constant) const {
  if (constant->is(Op::Object)) return literal_at(object_numbers_[constant->value] * sizeof(StoredRef), dword);
  return literal_at(number_offsets_.find(constant->value)->second, is_wide(constant->type) ? qword : dword);
}

Emitter::Source Emitter::source(Node* input) {
  if (immediate(input) || input->is_class) return Source(use(input));
  if (!is_value(input)) return Source(literal(input));
  const Place place = allocator_.use_anywhere(input);
  return ir::is_register(place) ? Source(register_at(place, input->type)) : Source(slot_at(place, input->type));
}

void Emitter::copy(const Reg& to, const Reg& from, Type type) { copy_bits(as, is_wide(type), to, from); }

void Emitter::write_constant(const Reg& to, const Node* constant) {
  if (to.isXMM()) {
    if (constant->is_constant(0)) return as.xorps(as_xmm(to), to);
    return load_floating(as, !is_wide(constant->type), as_xmm(to), literal(constant));
  }
  if (constant->is_constant(0)) return as.xor_(to.cvt32(), to.cvt32());
  if (constant->is(Op::Object)) return as.mov(to, literal(constant));
  if (constant->is_class) return move_address(to.cvt32(), class_of_constant(constant));
  as.mov(to, is_wide(constant->type) ? static_cast<uint64_t>(constant->value) : static_cast<uint32_t>(constant->value));
}

// From one slot to another, a vector goes through ymm1.
void Emitter::write_vector_move(const ir::Move& move) {
  auto vector_at = [](Place place) { return Xbyak::Ymm(place - ir::kFirstFloating); };
  auto memory_at = [](Place place) { return ptr[slot_at(place, Type::Vector).getRegExp()]; };
  if (ir::is_register(move.to)) {
    if (ir::is_register(move.from)) return as.vmovdqa(vector_at(move.to), vector_at(move.from));
    return as.vmovdqu(vector_at(move.to), memory_at(move.from));
  }
  if (ir::is_register(move.from)) return as.vmovdqu(memory_at(move.to), vector_at(move.from));
  as.vmovdqu(ymm1, memory_at(move.from));
  as.vmovdqu(memory_at(move.to), ymm1);
}

void Emitter::load_scratch(Node* value) {
  write_move({rax.getIdx(), is_value(value) ? allocator_.place_of(value) : ir::kNowhere, value});
}

// A value that is in no register and goes to none passes through rax.
void Emitter::write_move(const ir::Move& move) {
  const Type type = move.value->type;
  if (type == Type::Vector) return write_vector_move(move);
  const Reg target = register_at(ir::is_register(move.to) ? move.to : rax.getIdx(), type);
  Reg value = target;
  if (move.from == ir::kNowhere) {
    if (!ir::is_register(move.to) && immediate(move.value))
      return as.mov(slot_at(move.to, type), *immediate(move.value));
    write_constant(target, move.value);
  } else if (!ir::is_register(move.from)) {
    load_value(as, raw_bits_of(type), target, slot_at(move.from, type).getRegExp());
  } else {
    value = register_at(move.from, type);
    if (ir::is_register(move.to)) copy(target, value, type);
  }
  if (!ir::is_register(move.to)) store_value(as, raw_bits_of(type), slot_at(move.to, type).getRegExp(), value);
}

Label Emitter::defer(std::function<void()> write) {
  return deferred_.emplace_back(Deferred{as.new_label(), std::move(write)}).entry;
}

void Emitter::call_vm(size_t site) {
  as.call_label(stub_);
  info_.sites[site].pc_offset = as.position();
}

Label Emitter::slow_path(const Node& node, SiteAction action, Label resume, std::span<const ValueLocation> operands) {
  if (action != SiteAction::WakeSleeper) fresh_objects_.clear();
  return defer([this, resume, site = sites_.add(node, action, operands)] {
    call_vm(site);
    as.jump(resume);
  });
}

Label Emitter::exit_for(const Node& node) {
  const size_t site = sites_.add(node, SiteAction::Deoptimize, {}, true);
  if (!last_exit_ || last_exit_->first != site) last_exit_ = {site, defer([this, site] { call_vm(site); })};
  return last_exit_->second;
}

// The signal handler makes a fault look like a call that returns one byte into the faulting instruction.
void Emitter::may_fault(const Node& node) {
  if (node.state != nullptr) info_.sites[sites_.add(node, SiteAction::Deoptimize)].pc_offset = as.position() + 1;
}

void Emitter::stress_exit(Label exit) {
  as.dec(dword[thread_field(offsetof(Thread, deoptimization_countdown))]);
  as.jump_if(Condition::Sign, exit);
}

// They come first, so that the instructions know how far back they are.
void Emitter::write_literals() {
  auto add_object = [&](size_t number) {
    if (object_numbers_[number] >= 0) return;
    object_numbers_[number] = static_cast<int>(table_.size());
    table_.push_back(static_cast<int>(number));
  };
  for (size_t number = 0; number < request_.kept_objects.size(); ++number) {
    if (request_.kept_objects[number]) add_object(number);
  }
  std::vector<int64_t> numbers;
  bool needs_masks = false;
  for (const Block* block : graph_.blocks) {
    for (const std::vector<Node*>* list : {&block->phis, &block->nodes}) {
      for (const Node* node : *list) {
        needs_masks |= (node->is(Op::Neg) || node->is(Op::Abs)) && is_floating(node->type);
        node->for_each_state_value([&](const Node* value) {
          if (value->is(Op::Object)) add_object(value->value);
        });
        for (const Node* input : node->inputs) {
          if (input->is(Op::Object)) add_object(input->value);
          if (!input->is(Op::Constant) || input->is_class || immediate(input)) continue;
          const bool is_new = number_offsets_.emplace(input->value, 0).second;
          if (is_new) numbers.push_back(input->value);
        }
      }
    }
  }

  for (size_t i = 0; i < align_up(table_.size(), 2); ++i) as.dd(0);
  for (const int64_t number : numbers) {
    number_offsets_[number] = as.position();
    as.dq(number);
  }
  as.align(16);
  auto write_mask = [&](uint64_t bits) {
    as.dq(bits);
    as.dq(0);
    return as.position() - 16;
  };
  if (!needs_masks) return;
  float_masks_.sign = write_mask(uint64_t{1} << 31);
  double_masks_.sign = write_mask(uint64_t{1} << 63);
  float_masks_.magnitude = write_mask(INT32_MAX);
  double_masks_.magnitude = write_mask(INT64_MAX);
}

void Emitter::write_prologue() {
  info_.entry_offset = as.position();
  if (has_frame_ && info_.osr_bci == OptimizedInfo::kWholeMethod) {
    as.push(rbp);
    as.mov(rbp, rsp);
  }
  if (has_frame_) {
    // The frame's size is known only at the end, so this leaves four bytes for it, which run() fills in.
    constexpr int kNeedsFourBytes = 0x1000;
    as.lea(rsp, ptr[rbp - kNeedsFourBytes]);
    frame_size_at_ = as.position() - sizeof(int32_t);
  }
  for (Node* node : graph_.blocks[0]->nodes) {
    if (!node->is(Op::Parameter) || node->value >= Thread::kRegisterArguments) continue;
    const Reg64& argument = kArguments[node->value];
    const Place place = is_floating(node->type) ? ir::kFirstFloating + kFirstStackXmm + static_cast<int>(node->value)
                                                : argument.getIdx();
    if (node->type != Type::Long) copy(register_at(place, node->type), argument, node->type);
    allocator_.receive(*node, place);
  }
}

// Only a hot innermost loop is worth the padding.
void Emitter::align_if_loop_starts(const Block& block) {
  const ir::Loop* loop = block.loop;
  if (loop == nullptr || !loop->is_innermost || layout_.rarity[block.id] != 0) return;
  if (loop->header->frequency < kFewestIterationsToAlign * loop->preheader().frequency) return;
  const Block* first_of_iteration = is_repeated(*loop->header) ? loop->blocks[1] : loop->header;
  if (&block == first_of_iteration) as.align(kLoopAlignment);
}

void Emitter::write_block(const Block& block) {
  // The last jump leads right here if the blocks between have turned out empty.
  const bool has_dropped_jump = block.id != 0 && as.drop_jump_to(label_of(block));
  const bool is_fallen_into = falls_through_ || has_dropped_jump;
  falls_through_ = false;
  align_if_loop_starts(block);
  const uint32_t start = as.position();

  allocator_.start_block(block);
  fresh_objects_.clear();
  if (block.id == 0) write_prologue();

  // An edge that needs no moves needs no code: its branch can go straight to its successor.
  if (!is_fallen_into && is_plain_edge_of_branch(block) && allocator_.can_skip(block, true)) {
    return as.redirect(label_of(block), label_of(*block.successors[0]));
  }
  as.bind_at(label_of(block), start);
  for (Node* node : block.nodes) {
    write_node(*node);
    if (node->effect() != ir::Effect::Ends) allocator_.finish(*node);
  }
  if (layout_.rarity[block.id] == 0) info_.hot_size = as.position() - info_.entry_offset;
}

void Emitter::repeat_header(const Block& header) {
  allocator_.start_block(header);
  fresh_objects_.clear();
  for (Node* node : std::span(header.nodes).first(header.nodes.size() - 1)) {
    write_node(*node);
    allocator_.finish(*node);
  }
  Node& branch = header.last();
  const auto jump_if = prepare_test(branch);
  const bool stays_if_true = header.loop->contains(header.successors[0]);
  const ir::Test stays = stays_if_true ? branch.test : !branch.test;
  const Block& body = *header.successors[stays_if_true ? 0 : 1];
  const Block& exit = *header.successors[stays_if_true ? 1 : 0];
  if (allocator_.is_in_place_for(body)) {
    jump_if(stays, label_of(body));
  } else {
    const Label leaves = as.new_label();
    jump_if(!stays, leaves);
    allocator_.flow_again_to(body);
    as.jump(label_of(body));
    as.bind(leaves);
  }
  allocator_.flow_again_to(exit);
  jump(exit);
}

void Emitter::write_node(Node& node) {
  const Block& block = *node.block;
  if (node.lanes != 0) return write_vector_node(node);
  switch (node.op) {
    case Op::EndVectors: return as.vzeroupper();
    case Op::Address: {
      const Reg object = use(node[0]);
      return as.lea(result(node), ptr[in_object(object, 0)]);
    }
    case Op::Parameter:
      if (node.value < Thread::kRegisterArguments) return;
      return load_value(as, raw_bits_of(node.type), result(node), extra_argument(static_cast<int>(node.value)));
    case Op::OsrLocal:
      return load_value(as, raw_bits_of(node.type), result(node), rbp + frame::slot_offset(FrameSlot{node.value}));
    case Op::Caught: return as.mov(result(node), eax);

    case Op::Div:
    case Op::Rem:
    case Op::MulHigh:
    case Op::UnsignedMulHigh:
      if (is_floating(node.type)) return write_floating_operation(node);
      return write_division(node);
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::Min:
    case Op::Max:
      if (is_floating(node.type)) return write_floating_operation(node);
      return write_integer_operation(node);
    case Op::Shl:
    case Op::Shr:
    case Op::Ushr:
    case Op::RotateLeft: return write_shift(node);
    case Op::CompressBits:
    case Op::ExpandBits: return write_masked_move(node);
    case Op::FromFloat16:
    case Op::ToFloat16: return write_float16(node);
    case Op::Convert: return write_conversion(node);
    case Op::Compare: return write_comparison(node);
    case Op::Select: return write_select(node);

    case Op::Load: return write_load(node);
    case Op::Store: write_store(node); return write_fence_after(node);
    case Op::CompareExchange:
    case Op::Exchange:
    case Op::FetchAdd: return write_atomic(node);
    case Op::Fence: return write_fence_after(node);
    case Op::Guard: return write_guard(node);
    case Op::New:
    case Op::NewArray:
      if (node.inputs.size() == 1 && is_value(node[0])) use(node[0]);
      return allocate(node, allocator_.result_apart(node), node.inputs);
    case Op::Box: return write_box(node);
    case Op::Copy: return write_copy(node);
    case Op::Lock: return write_lock(node);
    case Op::Unlock: return write_unlock(node);
    case Op::Poll:
    case Op::EntryCheck: return write_poll(node);
    case Op::Publish:
    case Op::Checkpoint:
    case Op::KeepAlive: return;
    case Op::Call: return write_call(node);

    case Op::Catch: allocator_.pass_to(*block.successors[1]); [[fallthrough]];
    case Op::Goto: {
      const Block& next = *block.successors[0];
      allocator_.flow_to(block);
      const bool is_back_edge = next.id <= block.id;
      if (is_back_edge && is_repeated(next)) return repeat_header(next);
      return jump(next);
    }
    case Op::Branch: return write_branch(node);
    case Op::Switch: return write_switch(node);
    case Op::Return: return write_return(node);
    case Op::Throw: {
      const ValueLocation exception = sites_.location_of(node[0]);
      return call_vm(sites_.add(node, SiteAction::Throw, {&exception, 1}));
    }
    case Op::Deoptimize: return call_vm(sites_.add(node, SiteAction::Deoptimize));
    default: return write_unary(node);
  }
}

std::vector<int> Emitter::run() {
  write_literals();
  for (; layout_index_ < layout_.order.size(); ++layout_index_) {
    if (!is_skipped_[layout_.order[layout_index_]->id]) write_block(*layout_.order[layout_index_]);
  }
  for (; !deferred_.empty(); deferred_.pop_front()) {
    as.bind(deferred_.front().entry);
    deferred_.front().write();
  }
  as.bind(stub_);
  info_.stub_offset = as.position();
  if (!has_frame_) {
    require(allocator_.frame_words() == 0, "code without a frame has spilled");
    // The VM expects a frame, so one is slipped in under the return address of the site.
    as.pop(rax);
    as.push(rbp);
    as.mov(rbp, rsp);
    as.push(rax);
  }
  as.jump_to_stub(Stub::ServeSite);
  if (!checker_.fault().empty()) fatal("register allocation is broken: {}\n{}", checker_.fault(), to_text(graph_));

  info_.frame_size = align_up(allocator_.frame_words() * frame::kSlotSize, 16);
  if (has_frame_) as.rewrite(frame_size_at_, -static_cast<int32_t>(info_.frame_size), sizeof(int32_t));
  for (const auto& [site, block] : landings_) info_.sites[site].landing_offset = as.position_of(label_of(*block));
  std::sort(info_.sites.begin(), info_.sites.end(),
            [](const OptimizedSite& a, const OptimizedSite& b) { return a.pc_offset < b.pc_offset; });
  return std::move(table_);
}

}  // namespace x64

std::vector<int> write_code(ir::Graph& graph, const CodeRequest& request, CodeBuffer& buffer, OptimizedInfo& info) {
  return x64::Emitter(graph, request, x64::Assembler::of(buffer), info).run();
}

}  // namespace ijen
