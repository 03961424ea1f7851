// How baseline code gathers the profile from which the optimizer speculates, and reports that it is hot.
//
// It counts each block and each branch that is not taken, and notes the classes that casts and stores see. The classes
// of receivers are in the inline caches.
#include "baseline/compiler.h"

namespace ijen::codegen {

// For the current instruction. Gives the number of its first word.
int BaselineCompiler::add_profile_cell(ProfileCell::Kind kind, size_t size) {
  const auto word = static_cast<int>(word_count_);
  profile_cells_.push_back({word, kind, bci_});
  word_count_ += size / sizeof(uint32_t);
  return word;
}

// The period is a power of two.
void BaselineCompiler::count_and_report(int word, uint32_t period, std::function<void()> report) {
  const Label done = as.new_label();
  const Label is_due = defer([this, report = std::move(report), done] {
    report();
    as.jump(done);
  });
  as.load(I32, kScratchA, cell_at(word));
  as.increment(kScratchA);
  as.store(I32, cell_at(word), kScratchA);
  as.branch_if({I32, kScratchA, HasNoBitOf, period - 1}, is_due);
  as.bind(done);
}

void BaselineCompiler::count_call() {
  count_and_report(kCallCountCell, call_report_period(), [this] { call_vm(Stub::HotCall); });
}

void BaselineCompiler::count_block(const FrameMap::Block& block) {
  // The first block runs once for each call, and those are counted already.
  if (block.start == 0 && !block.is_loop_header)
    return profile_cells_.push_back({kCallCountCell, ProfileCell::Kind::Block, kFirstBci});
  const int word = add_profile_cell(ProfileCell::Kind::Block, sizeof(uint32_t));
  if (!counts_) return;
  if (!block.is_loop_header) return as.increment(cell_at(word));
  count_and_report(word, loop_report_period(), [this] {
    // The VM may answer with optimized code that takes over the running frame. That is on-stack replacement (OSR).
    const Label stays = as.new_near_label();
    call_vm(Stub::HotLoop);
    as.branch_if({kPointer, kScratchA, Equal, 0}, stays);
    as.jump_to_address(kScratchA);
    as.bind(stays);
  });
}

void BaselineCompiler::count_fallthrough() {
  const int word = add_profile_cell(ProfileCell::Kind::Fallthrough, sizeof(uint32_t));
  if (counts_) as.increment(cell_at(word));
}

// Of the current instruction, which gets them when it first asks.
Address BaselineCompiler::seen_types() {
  const ProfileCell& last = profile_cells_.back();
  if (last.bci == bci_ && last.kind == ProfileCell::Kind::Types) return cell_at(last.word);
  return cell_at(add_profile_cell(ProfileCell::Kind::Types, sizeof(SeenTypes)));
}

void BaselineCompiler::note_whether_null(Register reference) {
  if (!profiles_) return;
  const Address seen = seen_types();
  if (!counts_) return;
  static_assert(SeenTypes::kNull == 1);
  as.set_if({kReference, reference, Equal, 0}, kScratchA);
  as.bit_or(I32, seen + offsetof(SeenTypes, ones), kScratchA);
}

void BaselineCompiler::note_class(Register klass) {
  if (!profiles_) return;
  const Address seen = seen_types();
  if (!counts_) return;
  as.bit_or(I32, seen + offsetof(SeenTypes, ones), klass);
  as.move(I32, kScratchC, klass);
  as.bit_xor(I32, kScratchC, -1);
  as.bit_or(I32, seen + offsetof(SeenTypes, zeros), kScratchC);
}

}  // namespace ijen::codegen
