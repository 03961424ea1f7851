// Random functions of the machine IR, for a made-up processor that has few registers.
#pragma once

#include <algorithm>
#include <optional>
#include <random>
#include <vector>

#include "optimizer/backend/layout.h"
#include "optimizer/backend/machine_ir.h"

namespace ijen::mir {

// Eight general registers, six floating ones with two more for vectors, five masks, and the spares.
inline constexpr RegisterFile kSmallFile = {.general = 0xff,
                                            .floating = 0x3f00,
                                            .vectors = 0xff00,
                                            .masks = 0x1f0000,
                                            .spare = 30,
                                            .spare_for_masks = 31,
                                            .swappable = 0x0f};

class RandomFunction {
 public:
  explicit RandomFunction(uint32_t seed) : random_(seed) {
    ir::Block* last = add_statements(graph_.new_block(1), 0);
    last->append(graph_.make(ir::Op::Return, ir::Type::Void));
    graph_.analyze();
    layout.emplace(graph_);
    function.emplace(graph_, below(3));
    for (const Kind kind : kKinds)
      fallbacks_.push_back(function->new_value(kind, is_vector_or_mask(kind) ? nullptr : graph_.int_constant(0)));
    available_.resize(graph_.blocks.size());
    for (const ir::Block* block : graph_.blocks) fill(*block);
    for (const ir::Block* block : graph_.blocks) choose_inputs_of_phis(*block);
  }

  std::optional<ir::Layout> layout;
  std::optional<Function> function;

 private:
  static constexpr Kind kKinds[] = {Kind::Int32,  Kind::Int64,    Kind::Reference, Kind::Reference, Kind::Int32,
                                    Kind::Double, Kind::Vector16, Kind::Vector64,  Kind::Mask};

  int below(size_t limit) { return static_cast<int>(random_() % limit); }
  bool one_in(size_t count) { return below(count) == 0; }
  Kind any_kind() { return kKinds[below(std::size(kKinds))]; }

  // These three give the block in which control goes on.
  ir::Block* add_statements(ir::Block* block, int depth) {
    for (int left = depth > 3 ? 0 : below(depth == 0 ? 5 : 3); left > 0; --left)
      block = one_in(3) ? add_loop(*block, depth) : add_choice(*block, depth);
    return block;
  }

  ir::Block* add_choice(ir::Block& top, int depth) {
    const int count = one_in(4) ? 4 : 2;
    top.append(graph_.make(count == 2 ? ir::Op::Branch : ir::Op::Switch, ir::Type::Void));
    ir::Block* merge = graph_.new_block(top.frequency);
    for (int i = 0; i < count; ++i) {
      if (i == 0 && one_in(3)) {
        add_edge(top, *merge);
        continue;
      }
      ir::Block* side = graph_.new_block(top.frequency / (one_in(3) ? 1000 : count));
      add_edge(top, *side);
      graph_.add_goto(*add_statements(side, depth + 1), *merge);
    }
    return merge;
  }

  ir::Block* add_loop(ir::Block& preheader, int depth) {
    ir::Block* header = graph_.new_block(preheader.frequency * 10);
    graph_.add_goto(preheader, *header);
    ir::Block* test = add_statements(header, depth + 2);
    test->append(graph_.make(ir::Op::Branch, ir::Type::Void));
    ir::Block* body = graph_.new_block(header->frequency);
    ir::Block* exit = graph_.new_block(preheader.frequency);
    add_edge(*test, *body);
    add_edge(*test, *exit);
    graph_.add_goto(*add_statements(body, depth + 1), *header);
    return exit;
  }

  // Recent values are likelier, so that others stay alive for long without being used.
  ValueId pick(const std::vector<ValueId>& values, Kind kind) {
    std::vector<ValueId> fitting;
    auto fits = [&](ValueId value) { return function->kind_of(value) == kind; };
    std::ranges::copy_if(values, std::back_inserter(fitting), fits);
    if (fitting.empty() || one_in(12)) return *std::ranges::find_if(fallbacks_, fits);
    return fitting.end()[-1 - below(one_in(2) ? fitting.size() : std::min<size_t>(fitting.size(), 3))];
  }

  void add_site(Instruction& instruction, Site::Form form, const std::vector<ValueId>& values) {
    std::vector<ValueId> held;
    for (int left = below(6); left > 0; --left) held.push_back(pick(values, any_kind()));
    std::erase_if(held, [&](ValueId value) { return function->is_constant(value); });
    instruction.site = function->make<Site>(form, nullptr, function->copy(held));
  }

  Operand& add_input(const std::vector<ValueId>& values, Kind kind) {
    return function->add_operand({.role = Role::Input, .kind = kind, .value = pick(values, kind)});
  }

  Operand& add_result(std::vector<ValueId>& values, Kind kind) {
    values.push_back(function->new_value(kind));
    return function->add_operand({.role = Role::Result, .kind = kind, .value = values.back()});
  }

  static void fix(Operand& operand, Place reg) {
    operand.is_fixed = true;
    operand.place = reg;
  }

  // A floating argument goes in a general register.
  Instruction make_call(std::vector<ValueId>& values) {
    Instruction call;
    for (Place reg = below(7); reg > 0; --reg) fix(add_input(values, kKinds[below(6)]), reg);
    add_site(call, Site::Form::Call, values);
    if (one_in(2)) fix(add_result(values, kKinds[below(3)]), 0);
    return call;
  }

  Instruction make_operation(std::vector<ValueId>& values) {
    Instruction operation;
    if (one_in(8)) operation.clobbers = bit_of(2);
    if (one_in(8)) fix(add_input(values, kKinds[below(3)]), below(2));
    for (int left = below(4); left > 0; --left) {
      Operand& input = add_input(values, any_kind());
      input.may_be_in_slot = one_in(3);
      if (one_in(4)) input.role = Role::LateInput;
      if (input.kind == Kind::Vector64 && one_in(2)) input.allowed = kSmallFile.floating;
    }
    if (one_in(5)) function->add_operand({.role = Role::Temporary, .kind = any_kind()});
    if (one_in(3)) add_site(operation, one_in(2) ? Site::Form::Pause : any_form_that_leaves(), values);
    if (one_in(6)) return operation;
    const bool is_fixed = one_in(10);
    Operand& result = add_result(values, is_fixed ? Kind::Int32 : any_kind());
    if (is_fixed) fix(result, 0);
    if (!is_fixed && (one_in(4) || (operation.site != nullptr && operation.site->may_collect())))
      result.role = Role::ResultApart;
    return operation;
  }

  Site::Form any_form_that_leaves() { return one_in(2) ? Site::Form::Exit : Site::Form::Fault; }

  void fill(const ir::Block& block) {
    std::vector<ValueId>& values = available_[block.id];
    if (block.dominator != nullptr) values = available_[block.dominator->id];
    std::vector<Phi> phis(block.predecessors.size() > 1 ? below(6) : 0);
    for (Phi& phi : phis) phi.value = values.emplace_back(function->new_value(any_kind()));

    std::vector<Instruction> instructions;
    auto add = [&](Instruction instruction) {
      instruction.operands = function->take_operands();
      instructions.push_back(instruction);
    };
    for (const ValueId value : fallbacks_) {
      if (block.id != 0 || function->is_constant(value)) continue;
      function->add_operand({.role = Role::Result, .kind = function->kind_of(value), .value = value});
      add({});
    }
    for (int left = below(one_in(5) ? 30 : 6); left > 0; --left) {
      if (one_in(30)) add({.operands = {}, .loses_vectors = true});
      add(one_in(calls_one_in_) ? make_call(values) : make_operation(values));
    }
    if (block.successors.size() != 1) add_input(values, Kind::Int32);
    add({});
    function->set_contents(block, phis, instructions);
  }

  void choose_inputs_of_phis(const ir::Block& block) {
    for (Phi& phi : (*function)[block].phis) {
      std::vector<ValueId> inputs;
      for (const ir::Block* from : block.predecessors)
        inputs.push_back(pick(available_[from->id], function->kind_of(phi.value)));
      phi.inputs = function->copy(inputs);
    }
  }

  std::mt19937 random_;
  const size_t calls_one_in_ = one_in(2) ? 8 : 200;
  ir::Graph graph_;
  std::vector<ValueId> fallbacks_;  // One of each kind, which is a constant or else is defined at the entry.
  std::vector<std::vector<ValueId>> available_;  // By block: the values that are defined by its end.
};

}  // namespace ijen::mir
