// Generates the interpreter from the templates.
//
// Between instructions the whole operand stack is in the frame, kFree points at its first free slot and kBytecode at
// the current instruction. Both are written to the frame before any call that may look at it.
#include "base/fatal.h"
#include "base/flags.h"
#include "code/attention_word.h"
#include "code/frame_layout.h"
#include "object/observer.h"
#include "templates/tier.h"
#include "x64/assembler/sequences.h"
#include "x64/assembler/vm_addresses.h"
#include "x64/stubs/debugging_stubs.h"

namespace ijen {
namespace x64 {
namespace {

constexpr Reg64 kFree{Operand::R12};
constexpr Reg64 kBytecode{Operand::R13};
// No template reaches deeper into the stack by itself.
constexpr int kVisibleSlots = 4;
constexpr int kTableSize = 256;
constexpr int kTypeOfUse = offsetof(PoolEntry, use) + offsetof(PoolEntry::Use, type);

int64_t switch_offset(const uint8_t* code, const uint8_t* at, int32_t key) {
  const Instruction instruction(code, static_cast<Bci>(at - code));
  int low = 0;
  for (int high = instruction.case_count(); low < high;) {
    const int middle = (low + high) / 2;
    instruction.case_key(middle) < key ? low = middle + 1 : high = middle;
  }
  const bool found = low < instruction.case_count() && instruction.case_key(low) == key;
  return (found ? instruction.case_target(low) : instruction.default_target()) - instruction.bci();
}

// Plain forms, wide forms, and in debuggable code the plain forms without their test for attention.
size_t table_count() { return code_is_debuggable ? 3 : 2; }

class InterpreterGenerator final : public Tier {
 public:
  explicit InterpreterGenerator(Assembler& assembler)
      : Tier(assembler, kFree, kVisibleSlots * frame::kSlotSize),
        table_(metaspace::permanent().make_array<const uint8_t*>(table_count() * kTableSize)),
        take_branch_(as.new_label()),
        attend_(as.new_label()) {}

  void generate() {
    std::vector<uint32_t> offsets(table_count() * kTableSize, as.position());
    as.ud2();
    const uint32_t entry = as.position();
    const uint32_t uncounted = write_entry();
    const uint32_t resume = as.position();
    restore_registers();
    dispatch_next(0);
    write_branch_taking();
    const uint32_t attended = code_is_debuggable ? write_attending() : resume;
    for (int code = 0; code < kOpCount; ++code) {
      const auto op = static_cast<Op>(code);
      offsets[code] = write_template(op, false);
      if (code_is_debuggable) offsets[2 * kTableSize + code] = attended_;
      const OperandFormat format = info(op).format;
      if (format == OperandFormat::Local || format == OperandFormat::Increment)
        offsets[kTableSize + code] = write_template(op, true);
    }

    const Code* code =
        as.install({.kind = CodeKind::Interpreter, .name = "interpreter", .instructions = {}, .sites = sites_});
    require(code != nullptr, "the code cache has no room for the interpreter");
    for (size_t i = 0; i < offsets.size(); ++i) table_[i] = code->start() + offsets[i];
    shared_entries.interpreter = code->start() + entry;
    shared_entries.interpreter_uncounted = code->start() + uncounted;
    shared_entries.interpreter_resume = code->start() + resume;
    shared_entries.interpreter_attended = code->start() + attended;
    for (size_t i = 0; i < std::size(returns_); ++i)
      shared_entries.interpreter_returns[i] = code->start() + returns_[i];
  }

 private:
  void start_instruction() {
    stack.reset(kVisibleSlots, [](int /*position*/) { return false; });
    finished_ = false;
  }

  // Keeps the flags.
  void move_free_pointer() {
    stack.flush();
    if (stack.depth() != kVisibleSlots) as.lea(kFree, ptr[kFree - frame::kSlotSize * (stack.depth() - kVisibleSlots)]);
    start_instruction();
  }

  void dispatch_next(int length, int table = 0) {
    as.movzx(eax, byte[kBytecode + length]);
    if (length != 0 && table == 0) as.add(kBytecode, length);
    as.jmp(qword[rax * sizeof(void*) + reinterpret_cast<uintptr_t>(table_ + table)]);
  }

  int length() const { return wide_ ? 2 * info(op_).length : info(op_).length; }

  void finish_instruction() {
    if (!finished_ && !info(op_).has(OpInfo::kEnds)) {
      move_free_pointer();
      dispatch_next(length());
    }
    finished_ = true;
  }

  uint32_t write_template(Op op, bool wide) {
    op_ = op;
    wide_ = wide;
    start_instruction();
    as.align(16);
    const uint32_t start = as.position();
    if (code_is_debuggable && !wide) {
      as.test(byte[rbp + frame::kAttention], debugging::attention_before(op));
      as.jump_if(Condition::NotEqual, attend_);
      attended_ = as.position();
    }
    if (op == Op::wide) {
      dispatch_next(1, kTableSize);
    } else {
      write_bytecode(*this, op);
      finish_instruction();
    }
    write_deferred();
    return start;
  }

  // Gives the position at which the instruction then runs.
  uint32_t write_attending() {
    start_instruction();
    as.bind(attend_);
    as.mov(eax, dword[rbp + frame::kAttention]);
    as.and_(eax, ~debugging::kLowBits);
    const Skip is_for_all = as.skip_if(Condition::Equal);
    load_code_start(rcx);
    as.sub(rax, rcx);
    as.cmp(byte[rax + kBytecode], 0);
    const Skip is_a_stop = as.skip_if(Condition::NotEqual);
    dispatch_next(0, 2 * kTableSize);
    as.land(is_for_all);
    as.land(is_a_stop);
    call_vm(Stub::Attend);
    const uint32_t attended = as.position();
    restore_registers();
    dispatch_next(0, 2 * kTableSize);
    return attended;
  }

  void write_first_attention() {
    as.movzx(eax, byte[rbx + offsetof(Method, marks)]);
    as.and_(eax, Method::kWatched);
    as.or_(al, byte[thread_field(offsetof(Thread, java.debug.is_interpreted))]);
    as.neg(eax);
    as.sbb(eax, eax);
    as.and_(eax, debugging::kAtEntry);
    as.mov(dword[rbp + frame::kAttention], eax);
  }

  void load_method(const Reg32& to) { as.mov(to, dword[rbp + frame::kMethod]); }
  void load_method_info(const Reg64& to) {
    load_method(to.cvt32());
    as.mov(to, qword[to + offsetof(Method, info)]);
  }
  // Adds the address of the class file's original bytes. Changes rdx.
  void add_bytes_start(const Reg64& to) {
    as.mov(rdx, qword[rbp + frame::kClassFile]);
    as.add(to, rdx);
    as.mov(edx, dword[rdx + ClassFile::bytes_start_offset()]);
    as.add(to, rdx);
  }
  void load_code_start(const Reg64& to) {
    load_method_info(to);
    as.mov(to.cvt32(), dword[to + offsetof(MethodInfo, code_offset)]);
    add_bytes_start(to);
  }

  void load_big16(const Reg32& to, int offset, bool is_signed) {
    as.movzx(to, word[kBytecode + offset]);
    as.bswap(to);
    is_signed ? as.sar(to, 16) : as.shr(to, 16);
  }

  // The instruction's row of the constant pool, based on rcx.
  RegExp pool_row() {
    op_ == Op::ldc ? as.movzx(ecx, byte[kBytecode + 1]) : load_big16(ecx, 1, false);
    as.shl(ecx, std::countr_zero(sizeof(PoolEntry)));
    as.add(rcx, qword[rbp + frame::kClassFile]);
    return rcx + ClassFile::pool_offset();
  }
  void load_use_number() {
    as.movzx(ecx, word[pool_row() + offsetof(PoolEntry, use) + offsetof(PoolEntry::Use, number)]);
  }
  void load_argument_slots() {
    as.movzx(ecx, byte[pool_row() + offsetof(PoolEntry, use) + offsetof(PoolEntry::Use, argument_slots)]);
  }

  // Gives the position of the entry that does not count.
  uint32_t write_entry() {
    start_instruction();
    if (flags.UseCompiler) {
      as.dec(word[rbx + offsetof(Method, countdown)]);
      as.jump_if(Condition::Sign, defer([this] { as.jump_to_stub(Stub::CompileAndEnter); }));
    }
    const uint32_t uncounted = as.position();
    as.push(rbp);
    as.mov(rbp, rsp);
    store_any_arguments(as);
    as.movzx(eax, word[rdi + offsetof(MethodInfo, max_locals)]);
    as.neg(rax);
    as.lea(kFree, ptr[rbp + rax * frame::kSlotSize + frame::kFirstSlot]);
    as.movzx(eax, word[rdi + offsetof(MethodInfo, max_stack)]);
    as.neg(rax);
    as.lea(rax, ptr[kFree + rax * frame::kSlotSize]);
    as.and_(rax, -16);
    refuse_huge_frame(as, rax);
    as.mov(rsp, rax);

    as.mov(eax, dword[rbx + offsetof(Method, holder)]);
    as.mov(kContext.cvt32(), dword[rax + offsetof(Class, slots)]);
    as.mov(rax, qword[rax + offsetof(Class, file)]);
    as.mov(dword[rbp + frame::kMethod], ebx);
    as.mov(dword[rbp + frame::kContext], kContext.cvt32());
    as.mov(qword[rbp + frame::kClassFile], rax);
    if (code_is_debuggable) write_first_attention();
    as.mov(kBytecode.cvt32(), dword[rdi + offsetof(MethodInfo, code_offset)]);
    add_bytes_start(kBytecode);
    write_entry_check(*this);

    const Label locked = as.new_label();
    const Address method_flags = word[rdi + offsetof(MethodInfo, flags)];
    as.test(method_flags, acc::kSynchronized);
    as.jump_if(Condition::NotEqual, defer([this, locked, method_flags] {
                 as.test(method_flags, acc::kStatic);
                 const Skip is_static = as.skip_if(Condition::NotEqual);
                 write_method_lock(*this, false);
                 as.jump(locked);
                 as.land(is_static);
                 write_method_lock(*this, true);
                 as.jump(locked);
               }));
    as.bind(locked);
    dispatch_next(0);
    write_deferred();
    return uncounted;
  }

  void restore_registers() {
    as.mov(kBytecode, qword[rbp + frame::kBytecode]);
    as.movsxd(kFree, dword[rbp + frame::kFreeSlot]);
    as.add(kFree, rbp);
    as.mov(kContext.cvt32(), dword[rbp + frame::kContext]);
  }

  // By the offset in rax. A loop polls, and counts toward compilation.
  void write_branch_taking() {
    start_instruction();
    as.bind(take_branch_);
    as.add(kBytecode, rax);
    as.test(rax, rax);
    const Skip backward = as.skip_if(Condition::LessOrEqual);
    dispatch_next(0);
    as.land(backward);
    write_poll(*this);
    const Label go_on = as.new_label();
    if (flags.UseCompiler) {
      load_method(ebx);
      as.dec(word[rbx + offsetof(Method, countdown)]);
      as.jump_if(Condition::Sign, defer([this, go_on] {
                   call_vm(Stub::EnterLoop);
                   as.test(rax, rax);
                   as.jump_if(Condition::Equal, go_on);
                   as.mov(kContext.cvt32(), dword[rbp + frame::kContext]);
                   as.jmp(rax);
                 }));
    }
    as.bind(go_on);
    dispatch_next(0);
    write_deferred();
  }

  void before_call(const SiteState& state) override {
    as.mov(qword[rbp + frame::kBytecode], kBytecode);
    as.lea(ecx, ptr[kFree - frame::kSlotSize * (state.depth_in_frame - kVisibleSlots)]);
    as.sub(ecx, ebp);
    as.mov(dword[rbp + frame::kFreeSlot], ecx);
  }

  void check_null(const Reg& reference) override {
    as.test(reference, reference);
    as.jump_if(Condition::Equal, defer_throw(Stub::ThrowNullPointer));
  }

  void push_immediate(Op op) override {
    const Reg32 value = stack.allocate(Kind::Int).cvt32();
    op == Op::bipush ? as.movsx(value, byte[kBytecode + 1]) : load_big16(value, 1, true);
    stack.push(Kind::Int, value);
  }

  RegExp local_to_write(Op op, Kind /*kind*/) override {
    if (info(op).format == OperandFormat::None) {
      return rbp + frame::slot_offset(FrameSlot{(op - (op < Op::istore ? Op::iload_0 : Op::istore_0)) % 4});
    }
    wide_ ? load_big16(eax, 2, false) : as.movzx(eax, byte[kBytecode + 1]);
    as.neg(rax);
    return rbp + rax * frame::kSlotSize + frame::kFirstSlot;
  }

  void push_local(Op op, Kind kind) override {
    const Kind bits = is_wide(kind) ? Kind::Long : Kind::Int;
    const Reg value = stack.allocate(bits);
    as.mov(value, ptr[local_to_write(op, kind)]);
    stack.push(bits, value);
  }

  void increment_local() override {
    wide_ ? load_big16(ecx, 4, true) : as.movsx(ecx, byte[kBytecode + 2]);
    as.add(dword[local_to_write(Op::iinc, Kind::Int)], ecx);
  }

  void load_own_class(const Reg32& to) override {
    load_method(to);
    as.mov(to, dword[to.cvt64() + offsetof(Method, holder)]);
  }

  // The class has those of its newest version, so for any other the VM is asked.
  void load_constants(Label ask_vm) override {
    load_method(eax);
    as.test(byte[rax + offsetof(Method, marks)], Method::kSuperseded);
    as.jump_if(Condition::NotEqual, ask_vm);
    as.mov(eax, dword[rax + offsetof(Method, holder)]);
    as.mov(eax, dword[rax + offsetof(Class, constants)]);
  }

  void load_array_type(const Reg32& to) override { as.movzx(to, byte[kBytecode + 1]); }

  void drop_dimensions() override {
    as.movzx(ecx, byte[kBytecode + 3]);
    as.lea(kFree, ptr[kFree + rcx * frame::kSlotSize]);
  }

  RegExp link_word(Link link) override {
    load_use_number();
    as.add(ecx, ecx);
    static_assert(sizeof(Slot) == 2 * 8);
    return kContext + rcx * 8 + static_cast<int>(link);
  }

  // One case of several, taken if the flags say "equal".
  void write_case(bool is_last, FunctionRef<void()> write) {
    const VirtualStack before = stack;
    const Label next = as.new_label();
    if (!is_last) as.jump_if(Condition::NotEqual, next);
    finished_ = false;
    write();
    finish_instruction();
    stack = before;
    as.bind(next);
  }

  // On the type in eax.
  void for_types(std::initializer_list<BasicType> types, FunctionRef<void(BasicType)> write) {
    for (const BasicType& type : types) {
      const bool is_last = &type == types.end() - 1;
      if (!is_last) as.cmp(eax, static_cast<int>(type));
      write_case(is_last, [&] { write(type); });
    }
  }

  void for_field_type(FunctionRef<void(BasicType)> write) override {
    using enum BasicType;
    as.movzx(eax, byte[pool_row() + kTypeOfUse]);
    for_types({Reference, Int, Boolean, Long, Byte, Char, Double, Float, Short}, write);
  }

  void for_int_result_type(FunctionRef<void(BasicType)> write) override {
    using enum BasicType;
    load_method_info(rax);
    as.movzx(eax, byte[rax + offsetof(MethodInfo, result)]);
    for_types({Int, Boolean, Char, Byte, Short}, write);
  }

  // Leaves the address of the entry's tag in rbx, for push_number().
  void for_constant(Op op, FunctionRef<void(ConstantKind, BasicType)> write) override {
    const BasicType number = op == Op::ldc2_w ? BasicType::Long : BasicType::Int;
    const RegExp row = pool_row();
    as.mov(ebx, dword[row + offsetof(PoolEntry, offset)]);
    add_bytes_start(rbx);
    if (op != Op::ldc2_w) {
      as.cmp(byte[rbx], static_cast<int>(Tag::Class));
      write_case(false, [&] { write(ConstantKind::Class, BasicType::Reference); });
      as.cmp(byte[row + kTypeOfUse], static_cast<int>(BasicType::Reference));
      write_case(false, [&] { write(ConstantKind::Object, BasicType::Reference); });
    }
    as.cmp(byte[rbx], static_cast<int>(Tag::Dynamic));
    write_case(false, [&] { write(ConstantKind::Computed, number); });
    write_case(true, [&] { write(ConstantKind::Number, number); });
  }

  void push_number(BasicType type) override {
    const Reg value = stack.allocate(kind_of(type));
    as.mov(value, ptr[rbx + 1]);
    as.bswap(Xbyak::Reg32e(value.getIdx(), static_cast<int>(value.getBit())));
    stack.push(kind_of(type), value);
  }

  RegExp constant_place() override {
    load_use_number();
    as.shl(rax, kRefShift);
    return rax + rcx * sizeof(StoredRef) + Array::data_offset(BasicType::Reference);
  }

  Certainty field_is_volatile() override { return Certainty::Unknown; }

  void branch(Op op, std::optional<Condition> condition) override {
    move_free_pointer();
    if (condition) {
      const Skip taken = as.skip_if(*condition);
      dispatch_next(length());
      as.land(taken);
    }
    if (info(op).format == OperandFormat::Branch16) {
      load_big16(eax, 1, true);
    } else {
      as.mov(eax, dword[kBytecode + 1]);
      as.bswap(eax);
    }
    as.cdqe();
    if (op == Op::jsr || op == Op::jsr_w) {
      as.add(kBytecode, rax);
      dispatch_next(0);
    } else {
      as.jump(take_branch_);
    }
    finished_ = true;
  }

  std::optional<Op> take_following_branch(bool /*allow_equality*/) override { return std::nullopt; }

  void switch_on(const Reg32& key) override {
    move_free_pointer();
    as.mov(ecx, key);
    load_code_start(rdi);
    as.mov(rsi, kBytecode);
    as.mov(edx, ecx);
    call_vm_function(as, switch_offset);
    as.jump(take_branch_);
  }

  void push_return_address(Op /*op*/) override {
    load_code_start(rcx);
    as.lea(eax, ptr[kBytecode + length()]);
    as.sub(eax, ecx);
    stack.push(Kind::Int, eax);
  }

  void return_from_subroutine() override {
    as.mov(eax, dword[local_to_write(Op::ret, Kind::Int)]);
    load_code_start(kBytecode);
    as.add(kBytecode, rax);
    dispatch_next(0);
  }

  void for_method_locks(FunctionRef<void()> synchronized, FunctionRef<void()> locking) override {
    load_method_info(rax);
    as.test(word[rax + offsetof(MethodInfo, flags)], acc::kSynchronized);
    const Skip plain = as.skip_if(Condition::Equal);
    synchronized();
    as.land(plain);
    locking();
  }

  void load_receiver(const Reg32& to) override {
    load_argument_slots();
    as.mov(to, dword[kFree + rcx * frame::kSlotSize + frame::kSlotSize]);
  }

  // The slot of a signature-polymorphic method never says where to dispatch, so the VM answers every such call.
  void dispatch(bool through_interface) override {
    as.lea(ebx, ptr[link_word(Link::Resolved)]);
    call_vm(through_interface ? Stub::DispatchInterface : Stub::DispatchVirtual);
    as.mov(rbx, rax);
  }

  // A static one has no appendix, and is called like any static method.
  bool prepare_linked_call(Op op) override {
    if (op != Op::invokedynamic) return false;
    call_vm(Stub::ResolveCall);
    as.mov(rbx, rax);
    return true;
  }

  bool calls_object_constructor() override { return false; }

  void if_in_interface(FunctionRef<void()> write) override {
    load_own_class(ecx);
    as.test(word[rcx + offsetof(Class, flags)], acc::kInterface);
    const Skip in_class = as.skip_if(Condition::Equal);
    as.mov(rcx, qword[rbx + offsetof(Method, info)]);
    as.test(word[rcx + offsetof(MethodInfo, hints)], hint::kConstructor);
    const Skip is_constructor = as.skip_if(Condition::NotEqual);
    write();
    as.land(in_class);
    as.land(is_constructor);
  }

  // Every call passes an appendix, which the VM leaves in the high half of rbx. Most callees do not look at it.
  void call(Op op) override {
    load_argument_slots();
    if (op != Op::invokestatic && op != Op::invokedynamic) as.inc(ecx);
    if (op == Op::invokevirtual || op == Op::invokedynamic) {
      as.mov(rax, rbx);
      as.shr(rax, 32);
      as.mov(qword[kFree], rax);
      as.mov(ebx, ebx);
    }
    as.lea(kFree, ptr[kFree + rcx * frame::kSlotSize]);
    const Label passed = as.new_label();
    as.cmp(ecx, Thread::kRegisterArguments);
    as.jump_if(Condition::AboveOrEqual, defer([this, passed] {
                 const Label next = as.here();
                 as.mov(rax, rcx);
                 as.neg(rax);
                 as.mov(rax, qword[kFree + rax * frame::kSlotSize]);
                 as.mov(qword[extra_argument(0) + rcx * 8], rax);
                 as.dec(ecx);
                 as.cmp(ecx, Thread::kRegisterArguments);
                 as.jump_if(Condition::AboveOrEqual, next);
                 as.jump(passed);
               }));
    as.bind(passed);
    before_call(state());
    for (int i = 0; i < Thread::kRegisterArguments; ++i) as.mov(kArguments[i], qword[kFree - frame::kSlotSize * i]);
    call_method(as);
    record_site(as.position());
    returns_[op - Op::invokevirtual] = as.position();
    restore_registers();

    // Two bits for each type: how many slots it takes.
    uint32_t slot_counts = 0;
    for (auto type = static_cast<int>(BasicType::Boolean); type <= static_cast<int>(BasicType::Void); ++type) {
      slot_counts |= slot_count(static_cast<BasicType>(type)) << 2 * type;
    }
    as.mov(qword[kFree], rax);
    as.movzx(ecx, byte[pool_row() + kTypeOfUse]);
    as.add(ecx, ecx);
    as.mov(eax, slot_counts);
    as.shr(eax, cl);
    as.and_(eax, 3);
    as.shl(eax, std::countr_zero<uint32_t>(frame::kSlotSize));
    as.sub(kFree, rax);
  }

  const uint8_t** table_;  // In metaspace, so that its address fits in an instruction.
  Label take_branch_;
  Label attend_;
  uint32_t attended_ = 0;  // Where the last template goes on after its test for attention.
  uint32_t returns_[std::size(shared_entries.interpreter_returns)] = {};
  Op op_ = Op::nop;
  bool wide_ = false;
  bool finished_ = false;
};

}  // namespace
}  // namespace x64

void generate_interpreter() {
  const x64::Assembler::Lease lease;
  x64::InterpreterGenerator(*lease).generate();
}

}  // namespace ijen
