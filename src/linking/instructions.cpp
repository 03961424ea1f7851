#include "linking/instructions.h"

#include "classfile/bytecodes.h"
#include "classfile/descriptor.h"
#include "code/cells.h"
#include "journal/faults.h"
#include "linking/constants.h"
#include "linking/members/member_names.h"
#include "loading/initialize.h"
#include "loading/load.h"
#include "loading/resolve.h"
#include "object/dispatch.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/selection_errors.h"
#include "thread/stack_walk.h"

namespace ijen {
namespace {

// The instruction that called the VM.
struct Caller {
  explicit Caller(Thread& thread)
      : frame(thread.anchor),
        method(frame.method()),
        klass(*method.holder),
        pool(method),
        instruction(method.code().data(), frame.bci()),
        op(instruction.op()) {}

  PoolIndex index() const { return instruction.pool_index(); }
  uint32_t slot_number() const {
    return op == Op::invokedynamic ? pool.file.call_site_slot(*method.info, instruction.bci())
                                   : pool.file.use(index()).number;
  }
  bool is_linked_call() const {
    return op == Op::invokedynamic ||
           ((op == Op::invokevirtual || op == Op::invokestatic) && slot_number() >= pool.file.first_linked_call_slot());
  }

  JavaFrame frame;
  Method& method;
  Class& klass;
  ConstantPool pool;
  Instruction instruction;
  Op op;
};

// What the instruction uses now, and what it may use from now on without asking; 0 if it must ask again.
struct Linked {
  int32_t value = 0;
  int32_t lasting = 0;
};

template <class T>
int32_t word_of(T* pointer) {
  return static_cast<int32_t>(Meta<T>(pointer).bits());
}

Linked for_ever(int32_t value) { return {value, value}; }

// While a class is being initialized, other threads must still wait for it. They cannot get into its static methods, so
// the cells of those need not ask again.
Linked once_initialized(const Caller& caller, const Class& klass, int32_t value, bool negated) {
  const bool is_own_cell = &caller.klass == &klass && caller.method.is_static() && caller.frame.is_compiled();
  if ((!klass.is_initialized() && !is_own_cell) || klass.has(trait::kProvisional)) return {value, 0};
  return {value, negated ? -value : value};
}

// For an error of the instruction's own checks, which is pending.
template <class Member>
Thrown blame(Thread& thread, const Caller& caller, Class& subject, const Member& member, Thrown pending = {}) {
  note_mismatch(thread, {&caller.klass}, subject, member.name(), member.descriptor());
  return pending;
}

Throws<> check_final_update(Thread& thread, const Caller& caller, const Field& field) {
  constexpr int kFirstStrictVersion = 53;
  const char* kind = field.is_static() ? "static" : "non-static";
  const char* initializer = field.is_static() ? "<clinit>" : "<init>";
  if (field.holder != &caller.klass) {
    return raise(
        thread, JavaError::IllegalAccess,
        "Update to {} final field {}.{} attempted from a different class ({}) than the field's declaring class", kind,
        field.holder->java_name(), field.name().text(), caller.klass.java_name());
  }
  if (caller.pool.file.major_version() >= kFirstStrictVersion && caller.method.name() != initializer) {
    return raise(
        thread, JavaError::IllegalAccess,
        "Update to {} final field {}.{} attempted from a different method ({}) than the initializer method {} ", kind,
        field.holder->java_name(), field.name().text(), caller.method.name().text(), initializer);
  }
  return {};
}

Throws<Linked> link_field(Thread& thread, const Caller& caller, int32_t* word) {
  const bool wants_static = caller.op == Op::getstatic || caller.op == Op::putstatic;
  const bool is_put = caller.op == Op::putstatic || caller.op == Op::putfield;
  Field& field = *TRY(resolve_field(thread, caller.pool, caller.index()));
  if (field.is_static() != wants_static) {
    const Class* referenced = TRY(resolve_class(thread, caller.pool, caller.pool.file.member(caller.index()).holder));
    return blame(thread, caller, *field.holder, field,
                 raise(thread, JavaError::IncompatibleClassChange, "Expected {} field {}.{}",
                       wants_static ? "static" : "non-static", referenced->java_name(), field.name().text()));
  }
  const bool is_final_update = is_put && field.is(acc::kFinal) && !caller.klass.has(trait::kMagicAccessor);
  if (is_final_update && !check_final_update(thread, caller, field).ok())
    return blame(thread, caller, *field.holder, field);

  Linked linked = for_ever(field.offset + (is_put && field.is(acc::kVolatile) ? FieldSlot::kFence : 0));
  if (wants_static) {
    TRY(initialize_class(thread, *field.holder));
    word[is_put ? -1 : 1] = word_of(field.holder.get());
    linked = once_initialized(caller, *field.holder, linked.value, true);
  }
  // A slot serves all the class's methods, but a cell only the one that has passed the check.
  if (is_final_update && !caller.frame.is_compiled()) linked.lasting = 0;
  return linked;
}

Throws<Linked> link_class_use(Thread& thread, const Caller& caller) {
  Class* klass = TRY(resolve_class(thread, caller.pool, caller.index()));
  if (caller.op == Op::anewarray) return for_ever(word_of(TRY(array_class_of(thread, *klass))));
  if (caller.op != Op::new_) return for_ever(word_of(klass));
  if (klass->is(acc::kInterface | acc::kAbstract)) {
    const Thrown pending = raise_text(thread, JavaError::Instantiation, klass->java_name());
    note_mismatch(thread, {&caller.klass}, *klass);
    return pending;
  }
  if (klass->kind == ClassKind::Mirror) return raise_text(thread, JavaError::IllegalAccess, klass->java_name());
  TRY(initialize_class(thread, *klass));
  return once_initialized(caller, *klass, word_of(klass), false);
}

Throws<> check_staticness(Thread& thread, const Caller& caller, const Method& method) {
  if (method.is_static() == (caller.op == Op::invokestatic)) return {};
  const char* expectation = expected_staticness(caller.op == Op::invokestatic, caller.op == Op::invokevirtual);
  return blame(thread, caller, *method.holder, method,
               raise(thread, JavaError::IncompatibleClassChange, "{} method '{}'", expectation, method.source_name()));
}

Throws<Method*> link_call(Thread& thread, const Caller& caller) {
  if (caller.op == Op::invokedynamic) return link_call_site(thread, caller.method, caller.instruction.bci());
  Method* target = TRY(link_polymorphic_call(thread, caller.pool, caller.index()));
  const Method& declared = *caller.pool.slot(caller.index()).method.resolved;
  // HotSpot finds no method at all here, and its error is a kind of IncompatibleClassChangeError.
  if (caller.op == Op::invokestatic && !declared.is_static()) {
    const MemberRef wanted = caller.pool.file.member(caller.index());
    return raise(thread, JavaError::NoSuchMethod, "'{}'",
                 source_method_name(declared.holder->java_name(), wanted.name.text(), wanted.descriptor.text()));
  }
  TRY(check_staticness(thread, caller, declared));
  return target;
}

Throws<Method*> resolve_callee(Thread& thread, const Caller& caller) {
  Method* method = TRY(resolve_method(thread, caller.pool, caller.index()));
  TRY(check_staticness(thread, caller, *method));
  return method;
}

Throws<Linked> link_direct_call(Thread& thread, const Caller& caller) {
  if (caller.is_linked_call()) {
    const int32_t target = word_of(TRY(link_call(thread, caller)));
    return Linked{target, caller.frame.is_compiled() ? target : 0};
  }
  Method* method = TRY(resolve_callee(thread, caller));
  if (caller.op == Op::invokespecial) {
    MethodSlot& slot = caller.pool.slot(caller.index()).method;
    Method* selected = select_special(thread, caller.klass, *slot.referenced, *method).take();
    if (selected == nullptr) return blame(thread, caller, *slot.referenced, *method);
    const int32_t target = word_of(selected);
    // The optimizer looks there, even if it was a cell that asked.
    __atomic_store_n(&slot.direct, target, __ATOMIC_RELEASE);
    return for_ever(target);
  }
  TRY(initialize_class(thread, *method->holder));
  return once_initialized(caller, *method->holder, word_of(method), true);
}

}  // namespace

Throws<Value> link_instruction(Thread& thread, int32_t* word) {
  const Caller caller(thread);
  auto link = [&] {
    if (is_field_instruction(caller.op)) return link_field(thread, caller, word);
    return is_invocation(caller.op) ? link_direct_call(thread, caller) : link_class_use(thread, caller);
  };
  const Linked linked = TRY(link());
  if (linked.lasting != 0) __atomic_store_n(word, linked.lasting, __ATOMIC_RELEASE);
  return linked.value;
}

Throws<Value> find_call_target(Thread& thread, Class* receiver, InlineCache* cache) {
  const Caller caller(thread);
  if (caller.is_linked_call()) {
    const uint64_t target = word_of(TRY(link_call(thread, caller)));
    const Ref<> appendix = caller.pool.constants()->at(caller.pool.file.appendix_number(caller.slot_number()));
    return target | uint64_t{appendix.bits()} << 32;
  }

  Method* resolved = TRY(resolve_callee(thread, caller));
  Slot& slot = caller.pool.slot(caller.index());
  slot.method.dispatched.release(resolved);
  const bool through_interface = caller.op == Op::invokeinterface;
  if (through_interface && !receiver->is_subtype_of(*slot.method.referenced)) {
    return blame(
        thread, caller, *receiver, *resolved,
        raise(thread, JavaError::IncompatibleClassChange, "Class {} does not implement the requested interface {}",
              receiver->java_name(), slot.method.referenced->java_name()));
  }
  Method* target = resolved->is_dispatched() ? select_method(*receiver, *resolved) : resolved;
  if (target == nullptr)
    return blame(thread, caller, *receiver, *resolved,
                 raise_selection_error(thread, *receiver, *resolved, through_interface));
  if (cache != nullptr) {
    cache->slot.release(&slot);
    if (!resolved->is_dispatched()) cache->only_target.release(target);
    // Last, since it says that the others are there.
    cache->entry = Meta<Class>(receiver).bits() | uint64_t{Meta<Method>(target).bits()} << 32;
  }
  return word_of(target);
}

Throws<Value> load_constant(Thread& thread) {
  const Caller caller(thread);
  const Ref<> value = TRY(resolve_constant(thread, caller.pool, caller.index()));
  return caller.pool.file.use(caller.index()).type == BasicType::Reference ? Value(value) : unbox(value);
}

Throws<Value> allocate_multi_array(Thread& thread, const Value* last_length) {
  const Caller caller(thread);
  Class* klass = TRY(resolve_class(thread, caller.pool, caller.index()));
  const size_t count = caller.instruction.byte(3);
  int32_t lengths[UINT8_MAX];
  for (size_t i = 0; i < count; ++i) lengths[i] = last_length[count - 1 - i].as<int32_t>();
  return TRY(new_multi_array(thread, *klass, {lengths, count}));
}

Throws<> link_dispatched_call(Thread& thread) {
  const Caller caller(thread);
  if (caller.op != Op::invokevirtual && caller.op != Op::invokeinterface) return {};
  TRY(caller.is_linked_call() ? link_call(thread, caller) : resolve_callee(thread, caller));
  return {};
}

}  // namespace ijen
