#include "baseline/baseline.h"

#include <algorithm>
#include <unordered_map>

#include "base/flags.h"
#include "base/log.h"
#include "base/os.h"
#include "baseline/cached_code.h"
#include "baseline/compiled_methods.h"
#include "baseline/reports.h"
#include "cache/store.h"
#include "classfile/descriptor.h"
#include "code/cells.h"
#include "code/compile_log.h"
#include "code/frame_layout.h"
#include "loading/written_parts.h"
#include "object/observer.h"
#include "templates/tier.h"
#include "thread/stack_walk.h"
#include "verify/frame_map.h"
#include "x64/assembler/sequences.h"
#include "x64/stubs/debugging_stubs.h"

namespace ijen {
namespace x64 {
namespace {

// The code depends on the class file alone: never on what has been loaded, resolved or initialized.
class BaselineCompiler final : public Tier {
 public:
  BaselineCompiler(Assembler& assembler, const ClassFile& file, const MethodInfo& method, const FrameMap& map)
      : Tier(assembler, rbp, frame::slot_offset(frame::operand_slot(method, 0))),
        file_(file),
        method_(method),
        map_(map),
        code_(file.code(method)) {
    for (size_t i = 0; i < map.blocks().size(); ++i) block_labels_.push_back(as.new_label());
  }

  void compile() {
    write_prologue();
    for (block_ = 0; block_ < map_.blocks().size(); ++block_) write_block();
    write_deferred();
  }

  std::span<const Site> sites() const { return sites_; }
  std::span<const EntryPoint> entries() const { return entries_; }
  std::span<const ProfileCell> profile_cells() const { return profile_cells_; }
  uint32_t word_count() const { return word_count_; }
  uint32_t inline_cache_count() const { return inline_cache_count_; }

 private:
  Instruction instruction() const { return {code_.data(), bci_}; }
  const PoolEntry::Use& use() const { return file_.use(instruction().pool_index()); }
  bool is(uint16_t flag) const { return (method_.flags & flag) != 0; }

  Bci block_end() const {
    return block_ + 1 < map_.blocks().size() ? map_.blocks()[block_ + 1].start : static_cast<Bci>(code_.size());
  }

  Label label_at(Bci bci) {
    const auto blocks = map_.blocks();
    const auto found = std::partition_point(blocks.begin(), blocks.end(),
                                            [&](const FrameMap::Block& block) { return block.start < bci; });
    if (found != blocks.end() && found->start == bci) return block_labels_[found - blocks.begin()];
    return defer([this] { as.ud2(); });  // Only in code that was not verified.
  }

  void write_prologue() {
    const int size = frame::size_of(method_);
    as.push(rbp);
    as.mov(rbp, rsp);
    if (size > static_cast<int>(kPageSize)) {
      as.mov(rax, rcx);
      refuse_huge_frame(as, rsp - size);
      as.mov(rcx, rax);
    }
    as.sub(rsp, size);
    as.mov(eax, dword[rbx + offsetof(Method, extras_if_any)]);
    as.mov(kContext.cvt32(), dword[rax + offsetof(MethodExtras, cells)]);
    as.mov(dword[rbp + frame::kMethod], ebx);
    as.mov(dword[rbp + frame::kContext], kContext.cvt32());

    if (code_is_debuggable) as.mov(dword[rbp + frame::kAttention], 0);
    int slot = 0;
    auto store_argument = [&](int slots) {
      if (slot >= Thread::kRegisterArguments) as.mov(rax, qword[extra_argument(slot)]);
      as.mov(qword[rbp + frame::slot_offset(FrameSlot{slot})],
             slot < Thread::kRegisterArguments ? kArguments[slot] : rax);
      slot += slots;
    };
    if (!is(acc::kStatic)) store_argument(1);
    for (const std::string_view type : Parameters(file_.utf8(method_.descriptor).text())) {
      store_argument(slot_count(basic_type_of(type[0])));
    }
    write_entry_check(*this);
    if (is(acc::kSynchronized)) write_method_lock(*this, is(acc::kStatic));
    if (profiles_) count_and_report(kCallCountCell, call_report_period(), [this] { call_vm(Stub::HotCall); });
  }

  static RegExp cell_at(int word) { return kContext + word * static_cast<int>(sizeof(uint32_t)); }

  int add_profile_cell(ProfileCell::Kind kind, int words) {
    profile_cells_.push_back({static_cast<int32_t>(word_count_), kind, bci_});
    return static_cast<int>(std::exchange(word_count_, word_count_ + words));
  }

  void count_and_report(int word, uint32_t period, std::function<void()> report) {
    const Label done = as.new_label();
    as.mov(eax, dword[cell_at(word)]);
    as.inc(eax);
    as.mov(dword[cell_at(word)], eax);
    as.test(eax, period - 1);
    as.jump_if(Condition::Equal, defer([this, report = std::move(report), done] {
                 report();
                 as.jump(done);
               }));
    as.bind(done);
  }

  void count_block(const FrameMap::Block& block) {
    if (block.start == 0 && !block.is_loop_header)
      return profile_cells_.push_back({kCallCountCell, ProfileCell::Kind::Block, kFirstBci});
    const int word = add_profile_cell(ProfileCell::Kind::Block, 1);
    if (!block.is_loop_header) return as.inc(dword[cell_at(word)]);
    count_and_report(word, loop_report_period(), [this] {
      call_vm(Stub::HotLoop);
      as.test(rax, rax);
      const Skip stays = as.skip_if(Condition::Equal);
      as.jmp(rax);
      as.land(stays);
    });
  }

  RegExp seen_types() {
    const bool has_one = profile_cells_.back().bci == bci_ && profile_cells_.back().kind == ProfileCell::Kind::Types;
    return cell_at(has_one ? profile_cells_.back().word
                           : add_profile_cell(ProfileCell::Kind::Types, sizeof(SeenTypes) / sizeof(uint32_t)));
  }

  void note_whether_null(const Reg& reference) override {
    if (!profiles_) return;
    static_assert(SeenTypes::kNull == 1);
    as.test(reference, reference);
    as.sete(al);
    as.movzx(eax, al);
    as.or_(dword[seen_types() + offsetof(SeenTypes, ones)], eax);
  }

  void note_class(const Reg32& klass) override {
    if (!profiles_) return;
    as.or_(dword[seen_types() + offsetof(SeenTypes, ones)], klass);
    as.mov(ecx, klass);
    as.not_(ecx);
    as.or_(dword[seen_types() + offsetof(SeenTypes, zeros)], ecx);
  }

  static bool may_stop_at(Op op) {
    return (op >= Op::ldc && op <= Op::ldc2_w) || (op >= Op::getstatic && op <= Op::multianewarray);
  }

  // Wherever the thread may have been stopped since the last one. The interpreter takes the frame over.
  void write_attention_test() {
    stack.flush();
    as.cmp(dword[rbp + frame::kAttention], 0);
    as.jump_if(Condition::NotEqual, defer_throw(Stub::Attend));
  }

  void write_block() {
    const FrameMap::Block& block = map_.blocks()[block_];
    bci_ = block.start;
    stack.reset(block.stack_depth, [&](int position) { return map_.stack_holds_reference(block, position); });
    as.bind(block_labels_[block_]);
    if (block.is_handler || block.is_loop_header) entries_.push_back({static_cast<uint32_t>(bci_), as.position()});
    if (block.is_loop_header) write_poll(*this);
    if (code_is_debuggable) write_attention_test();
    if (profiles_) count_block(block);
    for (bool may_have_stopped = false; bci_ < block_end(); bci_ = instruction().next()) {
      if (may_have_stopped) write_attention_test();
      may_have_stopped = code_is_debuggable && may_stop_at(instruction().op());
      write_bytecode(*this, instruction().op());
      stack.end_instruction();
      if (info(instruction().op()).has(OpInfo::kEnds)) return;
    }
    stack.flush();
    if (bci_ >= static_cast<Bci>(code_.size())) as.ud2();
  }

  void before_call(const SiteState& /*state*/) override {}

  // The signal handler makes a fault look like a call that returns one byte into the faulting instruction.
  void check_null(const Reg& /*reference*/) override { record_site(as.position() + 1); }

  void push_immediate(Op /*op*/) override { stack.push_constant(Kind::Int, instruction().immediate()); }
  void push_local(Op /*op*/, Kind kind) override { stack.push_local(kind, instruction().local()); }

  RegExp local_to_write(Op /*op*/, Kind kind) override {
    const int index = instruction().local();
    stack.detach_from_local(index);
    if (is_wide(kind)) stack.detach_from_local(index + 1);
    return rbp + frame::slot_offset(FrameSlot{index});
  }

  void increment_local() override { as.add(dword[local_to_write(Op::iinc, Kind::Int)], instruction().increment()); }
  void load_own_class(const Reg32& to) override {
    as.mov(to, dword[rbp + frame::kMethod]);
    as.mov(to, dword[to.cvt64() + offsetof(Method, holder)]);
  }
  void load_constants(Label /*ask_vm*/) override { load_own_constants(); }
  void load_own_constants() {
    as.mov(eax, dword[cell_at(kVersionCell)]);
    as.mov(eax, dword[rax + offsetof(Class, constants)]);
  }
  void load_array_type(const Reg32& to) override { as.mov(to, instruction().byte(1)); }
  void drop_dimensions() override { stack.drop(instruction().byte(3)); }

  uint32_t slot_number() const {
    return instruction().op() == Op::invokedynamic ? file_.call_site_slot(method_, bci_) : use().number;
  }

  RegExp link_word(Link link) override {
    const Op op = instruction().op();
    const bool is_static_field = op == Op::getstatic || op == Op::putstatic;
    const bool is_static = is_static_field || op == Op::invokestatic;
    const uint32_t key = slot_number() << 5 | static_cast<uint32_t>(link) << 1 | (is_static ? 1 : 0);
    // A static field's holder follows `get` and comes before `put`, as in its slot.
    const auto [known, is_new] = words_.try_emplace(key, word_count_ + (op == Op::putstatic ? 1 : 0));
    if (is_new) word_count_ += is_static_field ? 2 : 1;
    return kContext + sizeof(uint32_t) * known->second;
  }

  void for_field_type(FunctionRef<void(BasicType)> write) override { write(use().type); }
  void for_int_result_type(FunctionRef<void(BasicType)> write) override { write(method_.result); }

  void for_constant(Op /*op*/, FunctionRef<void(ConstantKind, BasicType)> write) override {
    const Tag tag = file_.tag(instruction().pool_index());
    const BasicType type = use().type;
    if (tag == Tag::Class) return write(ConstantKind::Class, BasicType::Reference);
    if (type == BasicType::Reference) return write(ConstantKind::Object, type);
    write(tag == Tag::Dynamic ? ConstantKind::Computed : ConstantKind::Number, type);
  }

  void push_number(BasicType type) override {
    stack.push_constant(kind_of(type), static_cast<int64_t>(file_.number_bits(instruction().pool_index())));
  }

  static RegExp constant_place(uint32_t number) {
    return in_object(rax, static_cast<int>(Array::element_offset(BasicType::Reference, number)));
  }
  RegExp constant_place() override { return constant_place(use().number); }

  Certainty field_is_volatile() override {
    const MemberRef field = file_.member(instruction().pool_index());
    const int index = field.holder == file_.this_class() ? file_.find_field(field.name, field.descriptor) : -1;
    if (index < 0) return Certainty::Unknown;
    return (file_.fields()[index].flags & acc::kVolatile) != 0 ? Certainty::Yes : Certainty::No;
  }

  void branch(Op /*op*/, std::optional<Condition> condition) override {
    const Bci target = instruction().branch_target();
    if (!condition) return target != block_end() ? as.jump(label_at(target)) : void();
    as.jump_if(*condition, label_at(target));
    if (profiles_) as.inc(dword[cell_at(add_profile_cell(ProfileCell::Kind::Fallthrough, 1))]);
  }

  std::optional<Op> take_following_branch(bool allow_equality) override {
    const Bci next = instruction().next();
    if (next >= block_end()) return std::nullopt;
    const Op op{code_[next]};
    if (op < (allow_equality ? Op::ifeq : Op::iflt) || op > Op::ifle) return std::nullopt;
    bci_ = next;
    return op;
  }

  void switch_on(const Reg32& key) override {
    constexpr int kFewestForTable = 5;
    const Instruction at = instruction();
    const Label otherwise = label_at(at.default_target());
    if (at.op() == Op::lookupswitch || at.case_count() < kFewestForTable) {
      return search_cases(key, 0, at.case_count(), otherwise);
    }
    const Label table = as.new_label();
    as.sub(key, at.case_key(0));
    as.cmp(key, at.case_count());
    as.jump_if(Condition::AboveOrEqual, otherwise);
    as.load_address(rax, table);
    as.lea(rax, ptr[rax + key.cvt64() * 4 + 4]);
    as.movsxd(rcx, dword[rax - 4]);
    as.add(rax, rcx);
    as.jmp(rax);
    as.bind(table);
    for (int i = 0; i < at.case_count(); ++i) as.emit_distance_to(label_at(at.case_target(i)));
  }

  void search_cases(const Reg32& key, int first, int end, Label otherwise) {
    constexpr int kMostInARow = 3;
    const Instruction at = instruction();
    auto try_case = [&](int i) {
      as.cmp(key, at.case_key(i));
      as.jump_if(Condition::Equal, label_at(at.case_target(i)));
    };
    if (end - first <= kMostInARow) {
      for (int i = first; i < end; ++i) try_case(i);
      return as.jump(otherwise);
    }
    const int middle = (first + end) / 2;
    const Label upper = as.new_label();
    try_case(middle);
    as.jump_if(Condition::Greater, upper);
    search_cases(key, first, middle, otherwise);
    as.bind(upper);
    search_cases(key, middle + 1, end, otherwise);
  }

  void push_return_address(Op /*op*/) override { stack.push_constant(Kind::Int, instruction().next()); }

  // One chain of comparisons serves every ret, so the code stays in proportion to the method.
  void return_from_subroutine() override {
    as.mov(eax, dword[rbp + frame::slot_offset(instruction().local())]);
    if (subroutine_returns_) return as.jump(*subroutine_returns_);
    subroutine_returns_ = as.here();
    for (const FrameMap::Block& block : map_.blocks()) {
      if (!block.follows_jsr) continue;
      as.cmp(eax, block.start);
      as.jump_if(Condition::Equal, label_at(block.start));
    }
    as.ud2();
  }

  void for_method_locks(FunctionRef<void()> synchronized, FunctionRef<void()> locking) override {
    if (is(acc::kSynchronized)) return synchronized();
    if (map_.uses_monitors()) locking();
  }

  void load_receiver(const Reg32& to) override { stack.peek(to, use().argument_slots); }

  void dispatch(bool through_interface) override {
    const int word = -static_cast<int>(sizeof(InlineCache) / sizeof(uint32_t) * ++inline_cache_count_);
    const RegExp cache = cell_at(word);
    if (profiles_) profile_cells_.push_back({word, ProfileCell::Kind::Receivers, bci_});
    const Label done = as.new_label();
    as.mov(rbx, qword[cache + offsetof(InlineCache, entry)]);
    as.cmp(eax, ebx);
    as.jump_if(Condition::NotEqual, defer([this, cache, through_interface, done] {
                 as.lea(ebx, ptr[cache]);
                 call_vm(through_interface ? Stub::MissInterface : Stub::MissVirtual);
                 as.mov(ebx, eax);
                 as.jump(done);
               }));
    as.shr(rbx, 32);
    as.bind(done);
  }

  bool is_linked_call() const {
    const Op op = instruction().op();
    return op == Op::invokedynamic ||
           (op != Op::invokeinterface && op != Op::invokespecial && use().number >= file_.first_linked_call_slot());
  }

  bool prepare_linked_call(Op op) override {
    if (!is_linked_call()) return false;
    load_link(*this, Link::Direct, ebx);
    if (op == Op::invokevirtual) {
      load_receiver(eax);
      check_null(eax);
      as.cmp(eax, dword[in_object(rax, Object::kClassOffset)]);
    }
    load_own_constants();
    load_value(as, BasicType::Reference, eax, constant_place(file_.appendix_number(slot_number())));
    stack.push(Kind::Reference, eax);
    return true;
  }

  bool calls_object_constructor() override {
    if (instruction().op() != Op::invokespecial) return false;
    const MemberRef callee = file_.member(instruction().pool_index());
    return callee.name == "<init>" && callee.descriptor == "()V" &&
           file_.class_name(callee.holder) == "java/lang/Object";
  }

  void if_in_interface(FunctionRef<void()> write) override {
    if ((file_.flags() & acc::kInterface) != 0 && file_.member(instruction().pool_index()).name != "<init>") write();
  }

  void call(Op op) override {
    const bool has_receiver = op != Op::invokestatic && op != Op::invokedynamic;
    if (code_is_debuggable) stack.flush();  // For a debugger that has the call made again.
    stack.pop_arguments(use().argument_slots + (has_receiver ? 1 : 0) + (is_linked_call() ? 1 : 0));
    call_method(as);
    record_site(as.position(), !stack.has_copy_of_local());
    as.mov(kContext.cvt32(), dword[rbp + frame::kContext]);
    if (use().type != BasicType::Void) stack.push(kind_of(use().type), rax);
  }

  const ClassFile& file_;
  const MethodInfo& method_;
  const FrameMap& map_;
  Bytes code_;
  size_t block_ = 0;
  std::vector<Label> block_labels_;
  std::vector<EntryPoint> entries_;
  std::optional<Label> subroutine_returns_;
  std::unordered_map<uint32_t, uint32_t> words_;
  const bool profiles_ = optimizer_is_on();
  std::vector<ProfileCell> profile_cells_;
  uint32_t word_count_ = kFixedCells;
  uint32_t inline_cache_count_ = 0;
};

}  // namespace
}  // namespace x64

namespace {

// With the assembler's lease, which keeps two threads from doing this for one method.
const Code* give_baseline_code(Method& method, BaselineParts made, std::string_view remark) {
  const std::string name = flags.PerfMap ? code_name_of(method) : "";
  made.parts.name = name;
  made.parts.method = &method;
  Code* code = Code::install(made.parts);
  if (code == nullptr) return nullptr;

  // Code that was evicted has left its cells, and would be the same again.
  MethodExtras& extras = method.extras();
  if (extras.cells == nullptr) {
    Class& holder = *method.holder;
    const size_t caches_size = made.parts.inline_cache_count * sizeof(InlineCache);
    auto* cells = static_cast<uint8_t*>(
        arena_for(WrittenPart::Cells, holder).allocate(caches_size + made.word_count * sizeof(uint32_t)));
    extras.cells = reinterpret_cast<uint32_t*>(cells + caches_size);
    extras.cells.get()[kVersionCell] = Meta<Class>(&method.version()).bits();
  }
  extras.baseline.store(code);
  register_compiled_method(method, made.word_count);
  print_compilation(*code, remark);
  return code;
}

}  // namespace

const Code* baseline_code_of(Method& method) {
  MethodExtras& extras = method.extras();
  if (const Code* code = extras.baseline.load()) return code;
  const FrameMap& map = frame_map_of(method);
  const x64::Assembler::Lease lease;
  if (const Code* code = extras.baseline.load()) return code;

  const int64_t start = monotonic_nanos();
  x64::BaselineCompiler compiler(*lease, method.file(), *method.info, map);
  compiler.compile();
  const BaselineParts made{{CodeKind::Baseline, "", (*lease).instructions(), compiler.sites(), compiler.entries(),
                            nullptr, compiler.inline_cache_count(), compiler.profile_cells()},
                           compiler.word_count()};
  keep_baseline_code(method, made);
  const Code* code = give_baseline_code(method, made, "");
  (*lease).start_afresh();
  compile_nanos += monotonic_nanos() - start;
  return code;
}

const Code* cached_baseline_code_of(Method& method) {
  std::vector<uint8_t> storage;
  const std::optional<BaselineParts> cached = find_baseline_code(method, storage);
  if (!cached) return nullptr;
  const x64::Assembler::Lease lease;
  if (const Code* code = method.extras().baseline.load()) return code;
  const Code* code = give_baseline_code(method, *cached, "from the cache");
  if (code == nullptr) cache::note_refusal(cache::Kind::BaselineCode, code_name_of(method), "the code cache is full");
  return code;
}

}  // namespace ijen
