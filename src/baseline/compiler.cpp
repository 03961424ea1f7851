#include "baseline/compiler.h"

#include "classfile/descriptor.h"
#include "object/observer.h"
#include "templates/steps.h"
#include "templates/templates.h"

namespace ijen::codegen {
namespace {

// A frame up to this size is taken before the stack is checked, since it fits in what is kept free past the limit.
constexpr int kLargestUncheckedFrame = 4 * KiB;

// Whether the instruction may call the VM or a method, and go on afterwards. They are ldc, and all from getstatic to
// multianewarray in the order of JVMS 7.
bool may_stop_at(Op op) { return is_ldc(op) || is_between(op, Op::getstatic, Op::multianewarray); }

}  // namespace

BaselineCompiler::BaselineCompiler(CodeBuffer& buffer, const ClassFile& file, const MethodInfo& method,
                                   const FrameMap& map, Counting counting)
    : Tier(buffer, address_of_local(frame::operand_slot(method, 0))),
      buffer_(buffer),
      file_(file),
      method_(method),
      map_(map),
      code_(file.code(method)),
      counts_(counting == Counting::On) {
  for (size_t i = 0; i < map.blocks().size(); ++i) block_labels_.push_back(as.new_label());
}

BaselineParts BaselineCompiler::compile() {
  write_prologue();
  for (block_ = 0; block_ < map_.blocks().size(); ++block_) write_block();
  write_deferred();
  return {.parts = {.kind = CodeKind::Baseline,
                    .name = "",
                    .instructions = buffer_.instructions(),
                    .sites = sites_,
                    .entries = entries_,
                    .inline_cache_count = inline_cache_count_,
                    .profile_cells = profile_cells_},
          .word_count = word_count_};
}

void BaselineCompiler::write_prologue() {
  const int size = frame::size_of(method_);
  as.enter_frame();
  if (size > kLargestUncheckedFrame) refuse_huge_frame(as, kStackPointer + -size, kScratchA);
  as.subtract(kPointer, kStackPointer, size);
  as.load(kMeta, kScratchA, kCallee + offsetof(Method, extras_if_any));
  as.load(kMeta, kContext, kScratchA + offsetof(MethodExtras, cells));
  as.store(kMeta, kFrame + frame::kMethod, kCallee);
  as.store(kMeta, kFrame + frame::kContext, kContext);
  if (code_is_debuggable) as.store(I32, kFrame + frame::kAttention, 0);
  store_arguments();

  write_entry_check(*this);
  if (method_is(acc::kSynchronized)) write_method_lock(*this, method_is(acc::kStatic));
  if (profiles_ && counts_) count_call();
}

void BaselineCompiler::store_arguments() {
  FrameSlot slot{0};
  auto store_next = [&](BasicType type) {
    if (slot < Thread::kRegisterArguments) {
      as.store(I64, address_of_local(slot), kArguments[slot]);
    } else {
      as.load(I64, kScratchA, extra_argument(slot));
      as.store(I64, address_of_local(slot), kScratchA);
    }
    slot += slot_count(type);
  };
  if (!method_is(acc::kStatic)) store_next(BasicType::Reference);
  for (const std::string_view parameter : Parameters(file_.utf8(method_.descriptor).text()))
    store_next(basic_type_of(parameter[0]));
}

// A block starts and ends with its whole operand stack in the frame, so it need not know where control came from.
void BaselineCompiler::write_block() {
  const FrameMap::Block& block = map_.blocks()[block_];
  bci_ = block.start;
  stack.reset(block.stack_depth, [&](int position) { return map_.stack_holds_reference(block, position); });
  as.bind(block_labels_[block_]);
  if (block.is_handler || block.is_loop_header) entries_.push_back({static_cast<uint32_t>(bci_), as.position()});
  if (block.is_loop_header) write_poll(*this);
  if (code_is_debuggable) write_attention_test();
  if (profiles_) count_block(block);

  bool may_have_stopped = false;
  for (; bci_ < block_end(); bci_ = instruction().next()) {
    if (may_have_stopped) write_attention_test();
    may_have_stopped = code_is_debuggable && may_stop_at(instruction().op());
    write_bytecode(*this, instruction().op());
    stack.end_instruction();
    if (info(instruction().op()).has(OpInfo::kEnds)) return;
  }
  stack.flush();
  if (bci_ >= static_cast<Bci>(code_.size())) as.trap();  // Only code that was not verified runs off its end.
}

// Goes wherever the thread may have been stopped since the last one. If a debugger has asked for the frame meanwhile,
// the interpreter takes it over.
void BaselineCompiler::write_attention_test() {
  stack.flush();
  as.branch_if({I32, kFrame + frame::kAttention, NotEqual, 0}, defer_throw(Stub::Attend));
}

Bci BaselineCompiler::block_end() const {
  return block_ + 1 < map_.blocks().size() ? map_.blocks()[block_ + 1].start : static_cast<Bci>(code_.size());
}

// It takes no code: the access faults, and the signal's handler finds this site and throws.
void BaselineCompiler::check_null(Scaled /*object*/) { record_site(as.position_of_next_fault()); }

}  // namespace ijen::codegen
