// The instructions for guards, polls, branches and switches.
#include <algorithm>

#include "x64/backend/emitter.h"
#include "x64/backend/selections.h"

namespace ijen::x64 {
namespace {

using Cases = std::span<const ir::SwitchCase>;

// Finds a key's case by a binary search, which ends in a table where the keys are dense.
class SwitchWriter {
 public:
  SwitchWriter(Assembler& assembler, Emitter& out, const Node& node, Virtual key, Virtual index, Virtual temporary)
      : as(assembler), out_(out), node_(node), key_(key.r32()), index_(index.r64()), temporary_(temporary.r64()) {}

  void run() {
    // A case that is taken more often than not is worth a test of its own.
    for (const ir::SwitchCase& one : node_.cases) {
      if (target_of(one).frequency < node_.block->frequency / 2) continue;
      if (std::ranges::count(node_.cases, one.successor, &ir::SwitchCase::successor) == 1) try_case(one);
      break;
    }
    search(node_.cases, true);
  }

 private:
  const ir::Block& target_of(const ir::SwitchCase& one) const { return *node_.block->successors[one.successor]; }
  const ir::Block& otherwise() const { return *node_.block->successors[0]; }

  void try_case(const ir::SwitchCase& one) {
    as.cmp(key_, one.key);
    out_.jump_if(Condition::Equal, target_of(one));
  }

  void search(Cases cases, bool is_last) {
    constexpr size_t kMostInARow = 3, kFewestForTable = 5, kMostGapsForEach = 8;
    if (cases.size() <= kMostInARow) {
      for (const ir::SwitchCase& one : cases) try_case(one);
      if (is_last) return out_.go_to(otherwise());
      return out_.jump(otherwise());
    }
    const int64_t span = int64_t{cases.back().key} - cases[0].key + 1;
    if (cases.size() >= kFewestForTable && span <= static_cast<int64_t>(kMostGapsForEach * cases.size()))
      return look_up(cases, span);

    const size_t middle = cases.size() / 2;
    const Label upper = as.new_label();
    try_case(cases[middle]);
    as.jump_if(Condition::Greater, upper);
    search(cases.first(middle), false);
    as.bind(upper);
    search(cases.subspan(middle + 1), is_last);
  }

  void look_up(Cases cases, int64_t span) {
    const Label table = out_.defer([writer = *this, cases] { writer.write_table(cases); });
    const bool starts_at_zero = cases[0].key == 0;
    if (!starts_at_zero) as.lea(index_.cvt32(), ptr[key_.cvt64() + static_cast<int32_t>(0U - cases[0].key)]);
    const Reg64 position = starts_at_zero ? key_.cvt64() : index_;
    as.cmp(position.cvt32(), span);
    out_.jump_if(Condition::AboveOrEqual, otherwise());
    as.load_address(temporary_, table);
    as.movsxd(index_, dword[temporary_ + position * sizeof(int32_t)]);
    as.add(index_, temporary_);
    as.jmp(index_);
  }

  // It comes after all blocks, and has their distances from its start.
  void write_table(Cases cases) const {
    const uint32_t start = as.position();
    auto write_entry = [&](const ir::Block& target) { as.dd(as.position_of(out_.label_of(target)) - start); };
    int64_t next_key = cases[0].key;
    for (const ir::SwitchCase& one : cases) {
      for (; next_key < one.key; ++next_key) write_entry(otherwise());
      write_entry(target_of(one));
      ++next_key;
    }
  }

  Assembler& as;
  Emitter& out_;
  const Node& node_;
  const Reg32 key_;
  const Reg64 index_;
  const Reg64 temporary_;
};

}  // namespace

void select_guard(Selector& s, const Node& node) {
  const Condition holds = select_test(s, node);
  s.read_flags();
  const mir::Site* site = s.add_site(mir::Site::Form::Exit, &node);
  s.emit([=](Assembler& as, Emitter& out) {
    const Label exit = out.exit_for(*site);
    as.jump_if(opposite(holds), exit);
    if (!site->node->resumes_past_test) out.jump_if_stressed(exit);
  });
}

void select_poll(Selector& s, const Node& node) {
  const mir::Site* site = s.add_site(mir::Site::Form::Pause, &node);
  s.emit([=](Assembler& as, Emitter& out) {
    const bool checks_stack = site->node->is(Op::EntryCheck) && !out.is_osr();
    const Label done = as.new_label();
    const Label slow = out.slow_path(*site, checks_stack ? SiteAction::EntryCheck : SiteAction::Poll, done);
    as.cmp(rsp, qword[thread_field(offsetof(Thread, poll_limit))]);
    as.jump_if(Condition::BelowOrEqual, slow);
    out.jump_if_stressed(slow);
    as.bind(done);
  });
}

void select_goto(Selector& s, const Node& node) {
  s.emit([&node](Assembler& /*as*/, Emitter& out) { out.go_to(*node.block->successors[0]); });
}

void select_branch(Selector& s, const Node& node) {
  const Condition holds = select_test(s, node);
  s.read_flags();
  s.emit([holds, &node](Assembler& /*as*/, Emitter& out) {
    out.branch(holds, *node.block->successors[0], *node.block->successors[1]);
  });
}

void select_switch(Selector& s, const Node& node) {
  if (node.block->successors.size() == 1) return select_goto(s, node);
  const Virtual key = s.use(node[0]);
  const Virtual temporary = s.temporary(Kind::Int64);
  // As a result that nothing uses, it may take over the key's register.
  const Virtual index = s.define(s.new_value(Kind::Int64));
  s.emit([=, &node](Assembler& as, Emitter& out) { SwitchWriter(as, out, node, key, index, temporary).run(); });
}

void select_exit(Selector& s, const Node& node) {
  // The unwinder may collect before it has decided what becomes of the frame.
  const mir::Site* site =
      s.add_site(node.is(Op::Throw) ? mir::Site::Form::Pause : mir::Site::Form::Exit, &node, node.inputs);
  s.emit([=, &node](Assembler& /*as*/, Emitter& out) {
    if (node.is(Op::Deoptimize)) return out.leave_to_vm(*site, SiteAction::Deoptimize, {});
    const ValueLocation exception = out.sites().location_of(*site, node[0]);
    out.leave_to_vm(*site, SiteAction::Throw, {&exception, 1});
  });
}

}  // namespace ijen::x64
