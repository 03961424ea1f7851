// The immutable half of a class: a checked class file with an index.
//
// It is one flat block without pointers: this header, the rows of the pool, the original bytes unchanged, and the other
// tables. So it can be mapped from disk and shared between loaders. Every accessor may assume that the parser has
// checked what it reads.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/bits.h"
#include "base/digest.h"
#include "base/function_ref.h"
#include "base/typed_number.h"
#include "classfile/basic_type.h"
#include "classfile/name.h"

namespace ijen {

using Bytes = std::span<const uint8_t>;
// A bytecode index: the place of an instruction in its method's code, in bytes.
using Bci = TypedNumber<struct BciKind>;
using ShortBci = TypedNumber<BciKind, uint16_t>;  // For tables. No method has more than 65,535 bytes of code.
inline constexpr Bci kFirstBci{0};
// A place in a frame, counted in slots: the local variables, and after them the operand stack from its bottom.
using FrameSlot = TypedNumber<struct FrameSlotKind>;
enum class PoolIndex : uint16_t { None = 0 };

// JVMS 4.1, 4.5 and 4.6.
namespace acc {
inline constexpr uint16_t kPublic = 0x1, kPrivate = 0x2, kProtected = 0x4, kStatic = 0x8, kFinal = 0x10, kSuper = 0x20,
                          kSynchronized = 0x20, kVolatile = 0x40, kBridge = 0x40, kTransient = 0x80, kVarargs = 0x80,
                          kNative = 0x100, kInterface = 0x200, kAbstract = 0x400, kStrict = 0x800, kSynthetic = 0x1000,
                          kAnnotation = 0x2000, kEnum = 0x4000, kModule = 0x8000;
// The bits that have a meaning.
inline constexpr uint16_t kClassFlags = 0x7631, kFieldFlags = 0x50df, kMethodFlags = 0x1dff;
}  // namespace acc

// The JDK's annotations for the VM. The parser records them for any class; only privileged classes are obeyed.
namespace hint {
inline constexpr uint16_t kHidden = 0x1, kCallerSensitive = 0x2, kLambdaFormCompiled = 0x4, kForceInline = 0x8,
                          kDontInline = 0x10, kReservedStackAccess = 0x20, kIntrinsicCandidate = 0x40, kScoped = 0x80,
                          kStable = 0x100, kContended = 0x200, kChangesCurrentThread = 0x400, kHiddenFromAgents = 0x800;
// No annotation: the method is named <init>.
inline constexpr uint16_t kConstructor = 0x8000;
}  // namespace hint

enum class Tag : uint8_t {
  Unusable = 0,  // Entry 0, and the entry after a long or a double.
  Utf8 = 1,
  Integer = 3,
  Float,
  Long,
  Double,
  Class,
  String,
  FieldRef,
  MethodRef,
  InterfaceMethodRef,
  NameAndType,
  MethodHandle = 15,
  MethodType,
  Dynamic,
  InvokeDynamic,
};

enum class RefKind : uint8_t {
  GetField = 1,
  GetStatic,
  PutField,
  PutStatic,
  InvokeVirtual,
  InvokeStatic,
  InvokeSpecial,
  NewInvokeSpecial,
  InvokeInterface,
};

// The interpreter reads these rows.
struct PoolEntry {
  // What running code needs to know about an entry that is not text.
  struct Use {
    // For Class, FieldRef, MethodRef and InterfaceMethodRef: the entry's place among the class's slots. For String,
    // MethodHandle, MethodType and Dynamic: its place among the class's heap constants.
    uint16_t number;
    // Of the field, of the result of a method or call site, or of the constant (Reference for a Class).
    BasicType type;
    // Of a method or call site, without the receiver. More than 255, which can never link, counts as 255.
    uint8_t argument_slots;
  };

  uint32_t offset;  // Of the tag in the original bytes; 0 for an unusable entry.
  union {
    uint32_t hash;  // Utf8
    Use use;
  };
};

struct MemberRef {
  PoolIndex holder;  // A Class entry.
  Name name;
  Name descriptor;
};

struct DynamicRef {
  uint16_t bootstrap;  // An index for bootstrap_method().
  Name name;
  Name descriptor;
};

struct MethodHandleRef {
  RefKind kind;
  PoolIndex member;
};

// A run of big-endian pool indexes in the original bytes.
class PoolIndexList {
 public:
  PoolIndexList() = default;
  PoolIndexList(const uint8_t* first, size_t size) : first_(first), size_(size) {}

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  PoolIndex operator[](size_t i) const { return PoolIndex{load_big16(first_ + 2 * i)}; }

  struct Iterator {
    const uint8_t* at;
    PoolIndex operator*() const { return PoolIndex{load_big16(at)}; }
    void operator++() { at += 2; }
    bool operator==(const Iterator&) const = default;
  };
  Iterator begin() const { return {first_}; }
  Iterator end() const { return {first_ + 2 * size_}; }

 private:
  const uint8_t* first_ = nullptr;
  size_t size_ = 0;
};

struct BootstrapMethod {
  PoolIndex handle;
  PoolIndexList arguments;
};

// The offset of an attributes_count in the original bytes.
enum class AttributeTable : uint32_t { None = 0 };

struct FieldInfo {
  uint16_t flags;
  PoolIndex name;
  PoolIndex descriptor;
  PoolIndex constant_value;  // None unless the field is static and has one.
  uint16_t hints;
  BasicType type;
  AttributeTable attributes;
};

struct MethodInfo {
  uint16_t flags;
  PoolIndex name;
  PoolIndex descriptor;
  uint16_t hints;
  uint16_t max_stack;
  uint16_t max_locals;
  uint16_t code_length;    // 0 for a method without code.
  uint8_t argument_slots;  // With the receiver.
  BasicType result;
  uint32_t code_offset;  // In the original bytes. The exception table and the code's attributes follow the code.
  AttributeTable attributes;
};

struct ExceptionHandler {
  Bci start;
  Bci end;
  Bci handler;
  PoolIndex catch_type;  // None catches everything.

  bool covers(Bci bci) const { return start <= bci && bci < end; }
};

struct InnerClassInfo {
  PoolIndex inner;
  PoolIndex outer;
  PoolIndex simple_name;
  uint16_t flags;

  bool operator==(const InnerClassInfo&) const = default;
};

struct EnclosingMethod {
  PoolIndex holder;
  PoolIndex name_and_type;  // May be None.
};

struct RecordComponentInfo {
  PoolIndex name;
  PoolIndex descriptor;
  AttributeTable attributes;
};

class ClassFile {
 public:
  ClassFile(const ClassFile&) = delete;
  ClassFile& operator=(const ClassFile&) = delete;

  // The rows of pool() start this many bytes after the address of the ClassFile.
  static constexpr size_t pool_offset() { return sizeof(ClassFile); }
  // Where it finds the 32-bit distance from the ClassFile to bytes().
  static constexpr size_t bytes_start_offset() { return offsetof(ClassFile, bytes_.offset); }

  size_t block_size() const { return block_size_; }
  Bytes bytes() const { return rows(bytes_); }
  // What the run cache knows the class by.
  const Digest& digest() const { return digest_; }

  uint16_t major_version() const { return major_version_; }
  uint16_t minor_version() const { return minor_version_; }
  // Here and in members, flags are as the VM sees them: bits without a meaning are cleared.
  uint16_t flags() const { return flags_; }
  uint16_t hints() const { return hints_; }
  PoolIndex this_class() const { return this_class_; }
  PoolIndex super_class() const { return super_class_; }  // None for Object.
  Name name() const { return class_name(this_class_); }
  PoolIndexList interfaces() const { return counted_list(interfaces_); }

  // The constant pool. Only tag() takes any index: it gives Unusable for one that is out of range.
  std::span<const PoolEntry> pool() const { return rows(Table<PoolEntry>{pool_offset(), pool_size_}); }
  Tag tag(PoolIndex index) const {
    if (static_cast<uint16_t>(index) >= pool_size_ || entry(index).offset == 0) return Tag::Unusable;
    return Tag{*at(entry(index).offset)};
  }
  const PoolEntry::Use& use(PoolIndex index) const { return entry(index).use; }
  Name utf8(PoolIndex index) const {
    const uint8_t* length = payload(index);
    return {{reinterpret_cast<const char*>(length + 2), load_big16(length)}, entry(index).hash};
  }
  Name class_name(PoolIndex index) const { return utf8(first_link(index)); }
  Name text(PoolIndex string_or_method_type) const { return utf8(first_link(string_or_method_type)); }
  // An Integer or a Float is in the low half.
  uint64_t number_bits(PoolIndex index) const {
    return is_wide(use(index).type) ? load_big64(payload(index)) : load_big32(payload(index));
  }
  MemberRef member(PoolIndex index) const {
    const PoolIndex pair = second_link(index);
    return {first_link(index), utf8(first_link(pair)), utf8(second_link(pair))};
  }
  PoolIndex name_and_type_of(PoolIndex member_or_dynamic) const { return second_link(member_or_dynamic); }
  // Without a holder.
  MemberRef name_and_type(PoolIndex index) const {
    return {PoolIndex::None, utf8(first_link(index)), utf8(second_link(index))};
  }
  MethodHandleRef method_handle(PoolIndex index) const {
    return {RefKind{*payload(index)}, PoolIndex{load_big16(payload(index) + 1)}};
  }
  DynamicRef dynamic(PoolIndex dynamic_or_invoke_dynamic) const;
  BootstrapMethod bootstrap_method(uint16_t index) const;

  // What the mutable half must provide.
  //
  // A *linked call* goes to a method that the JDK picks, with one more argument, the appendix. There is one for each
  // MethodRef that names a signature-polymorphic method of MethodHandle or VarHandle (JVMS 2.9.3), and one for each
  // invokedynamic instruction. Their slots come last among the slots, and their appendixes last among the constants,
  // in the same order. MethodHandle's invokeBasic and linkTo methods count too, though they need no appendix.
  uint32_t slot_count() const { return first_call_site_slot_ + call_sites_.size; }
  uint32_t constant_count() const { return appendix_number(slot_count()); }
  uint32_t first_linked_call_slot() const { return first_linked_call_slot_; }
  uint32_t appendix_number(uint32_t linked_call_slot) const {
    return first_appendix_ + (linked_call_slot - first_linked_call_slot_);
  }
  bool is_signature_polymorphic(PoolIndex method_ref) const {
    return use(method_ref).number >= first_linked_call_slot_;
  }
  uint32_t call_site_slot(const MethodInfo& method, Bci invokedynamic) const;

  std::span<const FieldInfo> fields() const { return rows(fields_); }
  std::span<const MethodInfo> methods() const { return rows(methods_); }
  // An index into fields() or methods(), or -1. Constant time, however large the class.
  int find_field(Name name, Name descriptor) const;
  int find_method(Name name, Name descriptor) const;

  Bytes code(const MethodInfo& method) const { return {at(method.code_offset), method.code_length}; }
  int handler_count(const MethodInfo& method) const {
    return method.code_length == 0 ? 0 : load_big16(at(method.code_offset + method.code_length));
  }
  ExceptionHandler handler(const MethodInfo& method, int index) const {
    const uint8_t* row = at(method.code_offset + method.code_length + 2 + 8 * index);
    return {Bci{load_big16(row)}, Bci{load_big16(row + 2)}, Bci{load_big16(row + 4)}, PoolIndex{load_big16(row + 6)}};
  }
  AttributeTable code_attributes(const MethodInfo& method) const;
  int line_number(const MethodInfo& method, Bci bci) const;  // -1 if unknown.
  std::optional<Name> local_variable_name(const MethodInfo& method, FrameSlot local, Bci bci) const;
  PoolIndexList checked_exceptions(const MethodInfo& method) const;

  // The body of the first attribute of that name. One that this class file's version does not have is not found.
  AttributeTable attributes() const { return attributes_; }
  std::optional<Bytes> find_attribute(AttributeTable table, std::string_view name) const;
  // For those that may come several times, such as LineNumberTable.
  void for_each_attribute(AttributeTable table, std::string_view name, FunctionRef<void(Bytes body)> visit) const;
  std::optional<Name> generic_signature(AttributeTable table) const;
  std::optional<Name> source_file() const;
  PoolIndex nest_host() const { return nest_host_; }
  PoolIndexList nest_members() const { return counted_list(nest_members_); }
  std::optional<PoolIndexList> permitted_subclasses() const;
  int inner_class_count() const { return inner_classes_ == 0 ? 0 : load_big16(at(inner_classes_)); }
  InnerClassInfo inner_class(int index) const;
  std::optional<EnclosingMethod> enclosing_method() const;
  std::optional<int> record_component_count() const;
  RecordComponentInfo record_component(int index) const { return rows(record_components_)[index]; }

 private:
  friend class ClassParser;

  template <class Row>
  struct Table {
    uint32_t offset = 0;  // From the start of the block.
    uint32_t size = 0;
  };

  ClassFile() = default;

  template <class Row>
  std::span<const Row> rows(Table<Row> table) const {
    return {reinterpret_cast<const Row*>(reinterpret_cast<const uint8_t*>(this) + table.offset), table.size};
  }
  const uint8_t* at(uint32_t offset) const { return bytes().data() + offset; }
  PoolIndexList counted_list(uint32_t offset) const {
    return offset == 0 ? PoolIndexList() : PoolIndexList(at(offset + 2), load_big16(at(offset)));
  }
  const PoolEntry& entry(PoolIndex index) const { return pool()[static_cast<uint16_t>(index)]; }
  const uint8_t* payload(PoolIndex index) const { return at(entry(index).offset + 1); }
  PoolIndex first_link(PoolIndex index) const { return PoolIndex{load_big16(payload(index))}; }
  PoolIndex second_link(PoolIndex index) const { return PoolIndex{load_big16(payload(index) + 2)}; }

  Digest digest_;
  Table<uint8_t> bytes_;
  uint16_t pool_size_ = 0;
  uint16_t major_version_ = 0;
  uint16_t minor_version_ = 0;
  uint16_t flags_ = 0;
  uint16_t hints_ = 0;
  PoolIndex this_class_ = PoolIndex::None;
  PoolIndex super_class_ = PoolIndex::None;
  PoolIndex nest_host_ = PoolIndex::None;
  uint32_t block_size_ = 0;
  uint32_t first_linked_call_slot_ = 0;
  uint32_t first_call_site_slot_ = 0;
  uint32_t first_appendix_ = 0;

  Table<FieldInfo> fields_;
  Table<MethodInfo> methods_;
  Table<uint16_t> field_index_;  // See member_index.h.
  Table<uint16_t> method_index_;
  Table<uint32_t> call_sites_;                    // Where each invokedynamic is in the original bytes, ascending.
  Table<uint32_t> bootstrap_methods_;             // Where each is in the original bytes.
  Table<RecordComponentInfo> record_components_;  // The offset is 0 unless the class is a record.

  // Where these lists have their counts in the original bytes; 0 for one that is absent.
  AttributeTable attributes_ = AttributeTable::None;
  uint32_t interfaces_ = 0;
  uint32_t nest_members_ = 0;
  uint32_t inner_classes_ = 0;
};

}  // namespace ijen
