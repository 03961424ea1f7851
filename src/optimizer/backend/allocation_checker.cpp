#include "optimizer/backend/allocation_checker.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

namespace ijen::mir {
namespace {

// A place can hold several values at once, such as a phi and its input.
struct Fact {
  Place place;
  ValueId value;

  bool operator==(const Fact&) const = default;
  bool operator<(const Fact& other) const { return std::pair(place, value) < std::pair(other.place, other.value); }
};

bool has_fact(const std::vector<Fact>& facts, Fact fact) { return std::ranges::find(facts, fact) != facts.end(); }

// The register that an operand must have to itself, against the other operands.
bool must_be_apart(const Operand& written, const Operand& other) {
  if (written.role == Role::Result) return other.role != Role::Input;
  return !written.is_input();
}

class AllocationChecker {
 public:
  AllocationChecker(const Function& function, const RegisterFile& file)
      : function_(function), file_(file), entries_(function.graph.blocks.size()) {}

  // Facts are only ever lost, so whatever fails on the way would also fail at the end.
  std::string run() {
    entries_[0].emplace();
    for (bool has_changed = true; has_changed && fault_.empty();) {
      has_changed = false;
      for (const ir::Block* block : function_.graph.blocks) {
        block_ = block;
        facts_ = *entries_[block->id];
        for (const Instruction& instruction : function_[*block].instructions) follow(instruction);
        for (const ir::Block* successor : block->successors) {
          const bool has_lost_facts = flow_to(*successor);
          has_changed |= has_lost_facts && successor->id <= block->id;
        }
      }
    }
    return fault_;
  }

 private:
  void fail(std::string_view what) {
    if (fault_.empty()) fault_ = fmt::format("in b{}, {}", block_->id, what);
  }

  bool holds(Place place, ValueId value) const { return has_fact(facts_, {place, value}); }

  void expect(Place place, ValueId value) {
    if (!holds(place, value)) fail(fmt::format("place {} does not hold v{}", place, value));
  }

  // A slot reaches from its place toward the frame's base.
  void overwrite(Place place, Kind kind) {
    if (is_register(place)) return clobber(bit_of(place));
    if (words_below_base(place) < words_in_slot(kind) || words_below_base(place) > function_.frame_words)
      fail(fmt::format("place {} is outside the frame", place));
    std::erase_if(facts_, [&](const Fact& fact) {
      return fact.place > place - words_in_slot(kind) &&
             fact.place - words_in_slot(function_.kind_of(fact.value)) < place;
    });
  }

  void clobber(RegisterSet registers) {
    std::erase_if(facts_, [&](const Fact& fact) { return has(registers, fact.place); });
  }

  void lose_vectors() {
    std::erase_if(facts_, [&](const Fact& fact) {
      return is_register(fact.place) && is_vector_or_mask(function_.kind_of(fact.value));
    });
  }

  void follow(const Move& move) {
    if (move.from == kNowhere) {
      if (!function_.is_constant(move.value)) fail(fmt::format("v{} is made like a constant", move.value));
      overwrite(move.to, function_.kind_of(move.value));
      return facts_.push_back({move.to, move.value});
    }
    expect(move.from, move.value);
    if (move.is_swap) {
      for (Fact& fact : facts_) {
        if (fact.place == move.to || fact.place == move.from) fact.place = fact.place == move.to ? move.from : move.to;
      }
      return;
    }
    std::vector<Fact> copied;
    for (const Fact& fact : facts_) {
      if (fact.place == move.from) copied.push_back({move.to, fact.value});
    }
    overwrite(move.to, function_.kind_of(move.value));
    facts_.insert(facts_.end(), copied.begin(), copied.end());
  }

  void check_constraints(const Instruction& instruction, const Operand& operand) {
    if (!is_register(operand.place)) {
      if (!operand.may_be_in_slot) fail(fmt::format("v{} is not in a register", operand.value));
      return;
    }
    if (operand.is_fixed) return;
    if (!has(file_.registers_for(operand.kind) & operand.allowed & ~instruction.fixed_registers(), operand.place))
      fail(fmt::format("an operand may not be in place {}", operand.place));
    for (const Operand& other : instruction.operands) {
      if (&other != &operand && other.place == operand.place && must_be_apart(operand, other))
        fail(fmt::format("two operands share place {}", operand.place));
    }
  }

  void follow(const Instruction& instruction) {
    for (const Move& move : instruction.moves) follow(move);
    for (const Operand& operand : instruction.operands) {
      check_constraints(instruction, operand);
      if (operand.is_input()) expect(operand.place, operand.value);
    }

    // Only a fault is sure to come before the result is written.
    const Site* site = instruction.site;
    const bool may_fault = site != nullptr && site->form == Site::Form::Fault;
    RegisterSet written = instruction.is_call() ? kAnyRegister : instruction.fixed_registers();
    written |= bit_of(file_.spare) | bit_of(file_.spare_for_masks);
    for (const Operand& operand : instruction.operands) {
      if (!operand.is_input() && !(may_fault && operand.role == Role::Result)) written |= bit_of(operand.place);
    }
    clobber(written);
    if (instruction.loses_vectors) lose_vectors();
    if (site != nullptr) follow(*site);

    for (const Operand& operand : instruction.operands) {
      if (!operand.is_result()) continue;
      std::erase_if(facts_,
                    [&](const Fact& fact) { return fact.value == operand.value || fact.place == operand.place; });
      facts_.push_back({operand.place, operand.value});
    }
  }

  void follow(const Site& site) {
    std::vector<Fact> before = facts_;
    std::vector<Move> reloads;
    for (const Holding& holding : site.registers) {
      if (!is_vector_or_mask(function_.kind_of(holding.value))) continue;
      const Place slot = function_.values[holding.value].slot;
      follow(Move{slot, holding.place, holding.value});
      reloads.push_back({holding.place, slot, holding.value});
    }
    lose_vectors();
    if (site.may_collect()) collect(site);
    for (const ValueId value : site.values) expect(function_.place_at(site, value), value);
    for (const Move& reload : reloads) follow(reload);

    // Afterwards a fact must hold whether or not the site's own path was taken.
    if (!site.may_collect()) {
      facts_ = std::move(before);
    } else if (!reloads.empty()) {  // Nothing else has added facts.
      std::erase_if(facts_, [&](const Fact& fact) { return !has_fact(before, fact); });
    }
  }

  // A collection may move any object, and leaves behind each reference that it was not told of.
  void collect(const Site& site) {
    for (const Holding& reference : site.references) {
      expect(reference.place, reference.value);
      if (std::ranges::count(site.references, reference.place, &Holding::place) != 1)
        fail(fmt::format("place {} would be updated twice", reference.place));
    }
    std::erase_if(facts_, [&](const Fact& fact) {
      return function_.kind_of(fact.value) == Kind::Reference &&
             std::ranges::count(site.references, fact.place, &Holding::place) == 0;
    });
  }

  // Gives whether the successor has lost facts.
  bool flow_to(const ir::Block& successor) {
    const std::span<const Phi> phis = function_[successor].phis;
    std::vector<Fact> arriving;
    arriving.reserve(facts_.size() + phis.size());
    const size_t way_in = successor.index_of_predecessor(block_);
    for (const Fact& fact : facts_) {
      const bool is_outdated = std::ranges::count(phis, fact.value, &Phi::value) != 0;
      if (!is_outdated) arriving.push_back(fact);
      for (const Phi& phi : phis) {
        if (phi.inputs[way_in] == fact.value) arriving.push_back({fact.place, phi.value});
      }
    }
    std::sort(arriving.begin(), arriving.end());

    std::optional<std::vector<Fact>>& entry = entries_[successor.id];
    if (!entry) entry = arriving;
    return std::erase_if(*entry, [&](const Fact& fact) {
             return !std::binary_search(arriving.begin(), arriving.end(), fact);
           }) != 0;
  }

  const Function& function_;
  const RegisterFile& file_;
  std::vector<std::optional<std::vector<Fact>>> entries_;  // By block.
  const ir::Block* block_ = nullptr;
  std::vector<Fact> facts_;
  std::string fault_;
};

}  // namespace

std::string check_allocation(const Function& function, const RegisterFile& file) {
  return AllocationChecker(function, file).run();
}

}  // namespace ijen::mir
