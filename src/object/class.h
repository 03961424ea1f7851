// The mutable half of a class, with its fields and methods. It lives in metaspace, and generated code reads it.
//
// A class lives as long as its mirror. An object or a frame keeps the mirror of its class alive, and the mirror holds
// the loader, the statics and the constants, so a marking finds dead classes by ordinary tracing.
#pragma once

#include <atomic>
#include <span>
#include <string>

#include "base/arena.h"
#include "classfile/class_file.h"
#include "library/table.h"
#include "object/code_pointer.h"
#include "object/object.h"
#include "object/secondary_table.h"
#include "object/slot.h"

namespace ijen {

class Code;
class FrameMap;
class Loader;
class Module;
class Thread;
struct Class;
struct ClassExtras;
struct CStub;
struct FailedSpeculation;
struct Method;

struct Field {
  Meta<Class> holder;
  FieldOffset offset;  // In an instance, or for a static field in the holder's mirror.
  const FieldInfo* info;

  Name name() const;
  Name descriptor() const;
  BasicType type() const { return info->type; }
  uint16_t flags() const { return info->flags; }
  bool is(uint16_t flag) const { return (info->flags & flag) != 0; }
  bool is_static() const { return is(acc::kStatic); }
  int index() const;  // In the holder's fields().
};

// Runs a native method, whose frame is the thread's newest. Argument slot i is at arguments[-i], where the collector
// keeps it up to date. A failure is left pending on the thread.
using NativeBody = Value (*)(Thread& thread, Method& method, Value* arguments);

// Of a method whose class has been redefined. Each version of a class has methods of its own, which never change: a
// frame or a backtrace keeps the one that it has, and a call of one that is superseded is passed on.
struct MethodHistory {
  Meta<Method> first;  // The version that stands for all of them in JNI.
  // The rest is for one that is superseded.
  Meta<Class> version;
  Meta<Method> successor;  // Null if it was removed, and none is inherited in its place.
  bool is_obsolete;        // If not, the successor has the same bytecode.
};

// What only some methods come to need.
struct MethodExtras {
  std::atomic<const FrameMap*> frame_map;  // Owned.
  CodePointer baseline;                    // Owned.
  Meta<uint32_t> cells;                    // The baseline code's; see code/cells.h.
  Meta<FailedSpeculation> failed_speculations;
  std::atomic<NativeBody> native_body;
  std::atomic<void*> jni_function;

  // These belong to tiering/. The counts are rough, since threads race for them.
  std::atomic<Code*> optimized;  // That which calls go to.
  std::atomic<Code*> first_osr;
  uint32_t heat;
  union {
    uint32_t calls_at_last_loop;
    Meta<const CStub> jni_stub = {};  // Of a native method, which has no loops. It calls jni_function.
  };
  uint8_t loop_streak;
  uint8_t discards;
  uint8_t refusals;  // Bits.
  uint8_t queued;    // Bits.
  Meta<MethodHistory> history;
};

// The methods on which the JDK builds all method handles.
enum class HandlePrimitive : uint8_t {
  None,
  InvokeBasic,
  LinkToStatic,
  LinkToSpecial,
  LinkToVirtual,
  LinkToInterface,
  LinkToNative
};

struct Method {
  static constexpr int32_t kNotDispatched = -1;
  // Bits of `marks`: a linked class overrides it; optimized code relies on none doing so.
  static constexpr uint8_t kOverridden = 1, kAssumedFinal = 2;
  // Its class has a newer version; an agent has changed its bytecode; a debugger needs it interpreted; it came with a
  // redefinition, and so has no place of its own in the dispatch tables.
  static constexpr uint8_t kSuperseded = 4, kRewritten = 8, kWatched = 16, kAdded = 32;
  // A continuation may have a frame of its baseline code in the heap, so that code must stay.
  static constexpr uint8_t kWasFrozen = 64;
  // The entry of every new method. It picks the real one.
  static const void* first_call_entry;

  std::atomic<const void*> entry;
  const MethodInfo* info;
  Meta<Class> holder;
  // A class's method that can be overridden has a place of its own in the vtable, and an interface's has one in that
  // interface's itable.
  int32_t dispatch_index;
  Meta<MethodExtras> extras_if_any;
  int16_t countdown;  // Calls and back edges left until it is compiled.
  HandlePrimitive primitive;
  std::atomic<uint8_t> marks;

  MethodExtras& extras();
  bool has_mark(uint8_t mark) const { return (marks.load(std::memory_order_relaxed) & mark) != 0; }
  MethodHistory* history() const { return extras_if_any != nullptr ? extras_if_any->history.get() : nullptr; }
  // The record that has its file, slots and constants: the holder, unless it is superseded.
  Class& version() const { return has_mark(kSuperseded) ? *history()->version : *holder; }
  const ClassFile& file() const;
  // What a call of it runs. That is itself if it was removed.
  Method& current() {
    Method* method = this;
    while (method->has_mark(kSuperseded) && method->history()->successor != nullptr)
      method = method->history()->successor;
    return *method;
  }
  Method& first_version() { return history() != nullptr ? *history()->first : *this; }
  Name name() const;
  Name descriptor() const;
  Bytes code() const;
  uint16_t flags() const { return info->flags; }
  bool is(uint16_t flag) const { return (info->flags & flag) != 0; }
  bool is_static() const { return is(acc::kStatic); }
  bool is_constructor() const { return name() == "<init>"; }
  bool is_dispatched() const { return dispatch_index != kNotDispatched; }
  bool has_hint(uint16_t hint) const;  // Only in a privileged class.
  int index() const;                   // In its version's methods().
  // As error messages have it: "void p.Holder.name(int, long[])".
  std::string source_name() const;
};

enum class ClassKind : uint8_t { Instance, Mirror, Reference, ObjectArray, PrimitiveArray, Primitive };
enum class ReferenceKind : uint8_t { None, Soft, Weak, Final, Phantom };
enum class ClassState : uint8_t { Loaded, Linked, Initializing, Erroneous, Initialized };

namespace trait {
inline constexpr uint16_t kFinalizable = 0x1;     // It has or inherits a finalize() that is not empty.
inline constexpr uint16_t kCloneable = 0x2;       // Arrays too.
inline constexpr uint16_t kHidden = 0x4;          // Defined by Lookup.defineHiddenClass.
inline constexpr uint16_t kPrivileged = 0x8;      // The JDK's annotations for the VM count in it.
inline constexpr uint16_t kMagicAccessor = 0x10;  // Generated by reflection; not verified, and refused no access.
inline constexpr uint16_t kRecord = 0x20;
inline constexpr uint16_t kImaged = 0x8000;  // It came with the boot image.
inline constexpr uint16_t kDead = 0x200;     // Set when it is unloaded, shortly before it is freed.
// While a boot image is made: the image will not have it initialized, so no slot or cell may remember that it is.
inline constexpr uint16_t kProvisional = 0x80;
inline constexpr uint16_t kTransformed = 0x100;    // Its file is from an agent.
inline constexpr uint16_t kPadsContended = 0x400;  // @Contended counts in it, though it is not privileged.
// Threads may sleep on the monitors of its instances; see runtime/monitors.h. It is set at a safepoint, and for good.
inline constexpr uint16_t kHasSleepers = 0x800;
// Object.<init> must run its bytecode for its instances; see debugging/vital_methods.h.
inline constexpr uint16_t kRunsObjectConstructor = 0x40;
inline constexpr uint16_t kConstructsInVm = kFinalizable | kRunsObjectConstructor;  // Tested as a byte.
}  // namespace trait

// Adjacent reference fields of an instance.
struct ReferenceRun {
  uint32_t offset;
  uint32_t count;
};

// The vtable follows it in memory. An entry is null until a call needs it.
struct Class {
  static constexpr int kDisplaySize = 8;

  // Of an instance, in bytes and aligned; for Class, of a mirror without statics.
  uint32_t instance_size;
  ClassKind kind;
  std::atomic<ClassState> state;
  BasicType element_type;  // Of an array; for a primitive class, itself.
  ReferenceKind reference_kind;
  // Those inherited too, and in order. The referent of a Reference is left out; `discovered` is not.
  Meta<const ReferenceRun> runs;
  uint16_t run_count;
  uint16_t traits;

  // display[d] is the ancestor at depth d. A type that is in its own display has as check_offset the offset of that
  // entry within Class, and then T is a subtype of it exactly if T has it at the same offset. Other types have 0:
  // interfaces and deep classes, which are among their subtypes' secondaries, and most arrays of references.
  uint32_t check_offset;
  Meta<Class> display[kDisplaySize];
  // The supertypes that are not in the display: every superinterface, and the deep ancestors, but not the class itself.
  SecondaryTable secondary_table;
  Meta<Meta<Class>> secondary_list;  // The same, with the class's own interfaces last.
  uint32_t secondary_count;

  // The mirror and the constants are tenured, so a young collection need not look at them.
  StoredRef mirror;
  StoredRef constants;      // An ObjectArray, from linking on, if the class has any.
  Meta<Slot> slots;         // From linking on.
  Meta<Class> component;    // Of an array.
  Meta<Class> array_class;  // Null until it is asked for.
  const ClassFile* file;    // Null for an array or a primitive class.

  Meta<Class> super;  // Object for an interface or an array; null for Object and a primitive class.
  Meta<Meta<Class>> interface_list;
  uint16_t interface_count;
  uint16_t flags;  // As in the class file. An array's or a primitive class's are what Class.getModifiers gives.
  Meta<Field> field_list;
  Meta<Method> method_list;
  uint32_t vtable_length;  // For an interface, the length of its itables.
  uint32_t fields_end;     // Where a subclass's fields may start.
  // A copy of this record from before the last redefinition. It is no type, and only its file, methods, slots,
  // constants and extras count.
  Meta<Class> previous_version;
  std::atomic<Thread*> initializer;  // While its state is Initializing.

  // Stands for the class's file and privileges and those of all its supertypes, or for an array's component. Classes of
  // one shape have the same layout and dispatch indexes in every run, whichever loaders define them.
  Digest shape;

  Name name;       // With slashes. An array's is its descriptor, and a hidden class's ends in ".0x" and an address.
  Loader* loader;  // Never null: the boot loader has one too.
  Module* module;
  Arena* arena;              // Lives exactly as long as the class.
  Meta<ClassExtras> extras;  // Belongs to loading/.
  Meta<Class> next;          // In the list of the classes that share its arena.
  uint32_t serial;           // Tells it from the unloaded classes that had its memory.
  KnownClass known_id;       // Its row in the table of the JDK. Only a class of the boot loader can have one.
  uint16_t modifiers;        // What Class.getModifiers gives, once it has a mirror. See modifiers.h.

  bool has(uint16_t trait) const { return (traits & trait) != 0; }
  bool is(uint16_t flag) const { return (flags & flag) != 0; }
  bool is_interface() const { return is(acc::kInterface); }
  bool is_array() const { return kind == ClassKind::ObjectArray || kind == ClassKind::PrimitiveArray; }
  bool is_primitive() const { return kind == ClassKind::Primitive; }
  bool is_initialized() const { return state.load(std::memory_order_acquire) == ClassState::Initialized; }
  // How a value of this type is held.
  BasicType value_type() const { return is_primitive() ? element_type : BasicType::Reference; }

  std::span<const ReferenceRun> reference_runs() const { return {runs.get(), run_count}; }
  std::span<Meta<Class>> secondaries() const { return {secondary_list.get(), secondary_count}; }
  std::span<Meta<Class>> interfaces() const { return {interface_list.get(), interface_count}; }
  std::span<Field> fields() const { return {field_list.get(), file != nullptr ? file->fields().size() : 0}; }
  std::span<Method> methods() const { return {method_list.get(), file != nullptr ? file->methods().size() : 0}; }
  Meta<Method>* vtable() { return reinterpret_cast<Meta<Method>*>(this + 1); }
  Slot& slot(PoolIndex index) const { return slots.get()[file->use(index).number]; }

  // Declared in this very class, or null.
  Field* declared_field(Name field_name, Name descriptor) const;
  Method* declared_method(Name method_name, Name descriptor) const;
  Method* static_initializer() const;

  // Whether a value of this type can be assigned to `other`.
  bool is_subtype_of(const Class& other) const {
    if (other.check_offset != 0) {
      return load_unaligned<Meta<Class>>(reinterpret_cast<const uint8_t*>(this) + other.check_offset) == &other;
    }
    return this == &other || is_secondary_subtype_of(other);
  }
  bool is_secondary_subtype_of(const Class& other) const;

  Class& innermost_element();                         // Itself, unless it is an array.
  std::string_view package() const;                   // With slashes; an array's is that of its elements.
  bool in_same_package_as(const Class& other) const;  // The run-time package: loader and name.
  std::string java_name() const;                      // As Class.getName gives it.
  std::string descriptor() const;                     // "I", "Ljava/lang/String;" or "[I".
};

inline Name Field::name() const { return holder->file->utf8(info->name); }
inline Name Field::descriptor() const { return holder->file->utf8(info->descriptor); }
inline int Field::index() const { return static_cast<int>(this - holder->field_list); }

inline const ClassFile& Method::file() const { return *version().file; }
inline Name Method::name() const { return file().utf8(info->name); }
inline Name Method::descriptor() const { return file().utf8(info->descriptor); }
inline Bytes Method::code() const { return file().code(*info); }
inline int Method::index() const { return static_cast<int>(this - version().method_list); }
inline bool Method::has_hint(uint16_t hint) const {
  return (info->hints & hint) != 0 && holder->has(trait::kPrivileged);
}

// "interface", "abstract class" or "class".
const char* describe_kind(const Class& klass);

}  // namespace ijen
