// Everything is read out of the frame first, since making objects may collect. The new frames are then built apart, and
// the stub copies them over the stack, where this code's own frames are.
#include "compiler/tiering/deoptimize.h"

#include <algorithm>

#include "classfile/bytecodes.h"
#include "code/frame_layout.h"
#include "compiler/stubs.h"
#include "compiler/tiering/optimized_code.h"
#include "runtime/allocation.h"
#include "runtime/monitors.h"
#include "thread/stack_walk.h"

namespace ijen {
namespace {

class Deoptimizer {
 public:
  explicit Deoptimizer(Thread& thread)
      : thread_(thread),
        anchor_(thread.anchor),
        frame_(anchor_),
        info_(*frame_.code().optimized_info()),
        site_(*frame_.optimized_site()),
        values_(info_, site_, anchor_),
        handles_(thread),
        exception_(handles_.root(thread.take_exception())) {}

  Resumption run() {
    // Code that makes no call checks no stack, but a handler that it leaves to the interpreter may call it again.
    if (reinterpret_cast<uintptr_t>(frame_.base()) < thread_.stack_limit) retire(frame_.code());
    read_site();
    if (!make_objects().ok()) return abandon_frame();
    take_method_lock();
    lay_out_frames();
    move_locks();
    thread_.exception = exception_;
    return write_frames();
  }

 private:
  struct Held {
    Value number = {};
    Handle<> object = {};
    bool is_reference = false;
    int eliminated = -1;
  };

  struct EliminatedField {
    int32_t offset;
    BasicType type;
    Held value;
  };

  struct Eliminated {
    Class* klass;
    int32_t length;
    std::vector<EliminatedField> fields = {};
    Handle<> made = {};

    bool is_box() const { return !fields.empty() && fields.back().offset == kBoxCacheOffset; }
  };

  struct Scope {
    Method& method;
    Bci bci;
    std::vector<Held> slots;
    std::vector<Held> locks;
    uint8_t* base = nullptr;

    Instruction instruction() const { return {method.code().data(), bci}; }
  };

  Held hold(Value value, bool is_reference) {
    return is_reference ? Held{{}, handles_.root(value.ref()), true} : Held{value};
  }

  Held read_value() {
    const ValueLocation location = values_.reader.location();
    if (location.kind == ValueLocation::Kind::Eliminated) return {{}, {}, true, static_cast<int>(location.index)};
    return hold(values_.value_at(location), location.is_reference);
  }

  std::vector<Held> read_values() {
    std::vector<Held> values(values_.reader.number());
    for (Held& value : values) value = read_value();
    return values;
  }

  Value value_of(const Held& held) const {
    return !held.is_reference ? held.number
                              : Value((held.eliminated >= 0 ? eliminated_[held.eliminated].made : held.object).get());
  }

  void read_site() {
    SiteReader& reader = values_.reader;
    reader.skip_list();
    for (uint64_t count = reader.number(); count > 0; --count) {
      Eliminated& object =
          eliminated_.emplace_back(Eliminated{info_.classes[reader.number()], static_cast<int32_t>(reader.number())});
      for (uint64_t fields = reader.number(); fields > 0; --fields) {
        object.fields.push_back(
            {static_cast<int32_t>(reader.number()), static_cast<BasicType>(reader.number()), read_value()});
      }
    }
    for (int32_t number = site_.scope; number != InlineScope::kNone; number = info_.scopes[number].caller) {
      scopes_.push_back({*info_.scopes[number].method, info_.scopes[number].bci, read_values(), read_values()});
    }
    if (site_.action != SiteAction::Call || exception_) return;
    const Scope& caller = scopes_[0];
    const BasicType type = caller.method.holder->file->use(caller.instruction().pool_index()).type;
    result_ = hold(values_.value_at({ValueLocation::Kind::General, false, 0}), type == BasicType::Reference);
  }

  Throws<> make_objects() {
    for (Eliminated& object : eliminated_) {
      object.made =
          handles_.root<Object>(object.klass->is_array() ? TRY(new_array(thread_, *object.klass, object.length))
                                                         : TRY(new_instance(thread_, *object.klass)));
    }
    for (const Eliminated& object : eliminated_) {
      if (object.is_box()) finish_box(object);
    }
    for (const Eliminated& object : eliminated_) {
      if (object.is_box()) continue;
      for (const EliminatedField& field : object.fields)
        object.made->set_value(field.type, field.offset, value_of(field.value));
    }
    return {};
  }

  void finish_box(const Eliminated& box) const {
    const EliminatedField& number = box.fields[0];
    const Value value = value_of(number.value);
    const uint64_t index = (number.type == BasicType::Long ? value.bits() : value.as<int32_t>()) + box.length;
    const Ref<ObjectArray> cache = value_of(box.fields[1].value).ref<ObjectArray>();
    index < static_cast<uint64_t>(cache->length()) ? box.made.set(cache->at(index))
                                                   : box.made->set_value(number.type, number.offset, value);
  }

  Resumption abandon_frame() {
    exit_monitors_of(thread_, frame_.id());
    thread_.anchor = frame_.caller_anchor();
    Resumption resumption{};
    unwind(thread_, resumption);
    return resumption;
  }

  // The interpreter has it before its first instruction.
  void take_method_lock() {
    Scope& scope = scopes_[0];
    if (site_.action != SiteAction::EntryCheck || !scope.method.is(acc::kSynchronized)) return;
    enter_monitor(thread_, scope.method.is_static() ? mirror_of(*scope.method.holder) : scope.slots[0].object,
                  frame_.id());
    scope.locks.emplace_back();
  }

  // The outermost keeps the base.
  void lay_out_frames() {
    uint8_t* base = frame_.base();
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      scope->base = base;
      stack_pointer_ = base - frame::size_of(*scope->method.info);
      base = stack_pointer_ - 2 * sizeof(void*);
    }
  }

  // Gives each entry to its new frame, and puts those of eliminated objects in between.
  void move_locks() {
    const LockEntry* end = thread_.lock_top + 1;
    while (thread_.lock_top->frame_id() == frame_.id()) --thread_.lock_top;
    const std::vector<LockEntry> held(static_cast<const LockEntry*>(thread_.lock_top + 1), end);
    auto next = held.begin();
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      for (const Held& lock : scope->locks) {
        LockEntry entry = lock.eliminated < 0 ? *next++ : LockEntry{value_of(lock).ref(), 0};
        if (lock.eliminated >= 0 && (entry.object->status().fetch_or(status::kHeld) & status::kHeld) != 0)
          entry.frame = LockEntry::kRecursive;
        entry.frame = (entry.frame & LockEntry::kRecursive) +
                      static_cast<uint32_t>(reinterpret_cast<uintptr_t>(scope->base)) + LockEntry::kFrameTag;
        if (thread_.lock_top == thread_.lock_last) thread_.grow_lock_stack();
        *++thread_.lock_top = entry;
      }
    }
  }

  static const void* return_address_in(const Scope& scope) {
    return shared_entries.interpreter_returns[scope.instruction().op() - Op::invokevirtual];
  }

  Resumption write_frames() {
    uint8_t* lowest = stack_pointer_ - (exception_ ? sizeof(void*) : 0);
    auto put = [&](const uint8_t* address, auto value) {
      store_unaligned(thread_.frame_image + (address - lowest), value);
    };
    for (size_t i = 0; i < scopes_.size(); ++i) {
      const Scope& scope = scopes_[i];
      const Class& holder = *scope.method.holder;
      put(scope.base + frame::kMethod, Meta(&scope.method));
      put(scope.base + frame::kContext, holder.slots);
      put(scope.base + frame::kBytecode, scope.method.code().data() + scope.bci);
      put(scope.base + frame::kClassFile, holder.file);
      put(scope.base + frame::kFreeSlot, frame::slot_offset(static_cast<int>(scope.slots.size())));
      for (int slot = 0; slot < std::ssize(scope.slots); ++slot)
        put(scope.base + frame::slot_offset(slot), value_of(scope.slots[slot]));
      if (i + 1 == scopes_.size()) break;
      put(scope.base, scopes_[i + 1].base);
      put(scope.base + frame::kReturnAddress, return_address_in(scopes_[i + 1]));
    }

    const void* pc =
        site_.action == SiteAction::Call ? return_address_in(scopes_[0]) : shared_entries.interpreter_resume;
    if (exception_) {
      // As if a call had thrown. Any of the interpreter's return addresses will do.
      put(lowest, shared_entries.interpreter_returns[0]);
      pc = address_of(Stub::Rethrow);
    }
    return {scopes_[0].base, lowest, pc, value_of(result_), static_cast<size_t>(frame_.base() - lowest)};
  }

  Thread& thread_;
  const Anchor anchor_;
  const JavaFrame frame_;
  const OptimizedInfo& info_;
  const OptimizedSite& site_;
  SiteValues values_;
  HandleScope handles_;
  const Handle<> exception_;
  Held result_;
  std::vector<Eliminated> eliminated_;
  std::vector<Scope> scopes_;  // From the innermost out.
  uint8_t* stack_pointer_ = nullptr;
};

}  // namespace

SiteValues::SiteValues(const OptimizedInfo& info, const OptimizedSite& site, Anchor anchor)
    : reader(info.reader(site)), info_(info), anchor_(anchor) {
  reader.skip_list();
}

Value SiteValues::value_at(ValueLocation location) const {
  switch (location.kind) {
    case ValueLocation::Kind::Zero: return {};
    case ValueLocation::Kind::Small: return location.index;
    case ValueLocation::Kind::Number: return info_.numbers[location.index];
    case ValueLocation::Kind::Object: return info_.objects[location.index];
    default: return *address_of(location);
  }
}

Resumption deoptimize(Thread& thread) { return Deoptimizer(thread).run(); }

}  // namespace ijen
