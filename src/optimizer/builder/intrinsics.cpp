// The JDK's methods that become a few nodes: those of numbers and objects, and the way to all others.
#include "loading/loader.h"
#include "machine/cpu.h"
#include "object/identity_hash.h"
#include "object/known.h"
#include "optimizer/builder/method_builder.h"

namespace ijen::ir {
namespace {

struct NumberRow {
  std::string_view name;
  Op op;
};

// Of Math, StrictMath and the boxes, for whichever types they have.
constexpr NumberRow kNumberRows[] = {
    {"min", Op::Min},
    {"max", Op::Max},
    {"multiplyHigh", Op::MulHigh},
    {"abs", Op::Abs},
    {"sqrt", Op::Sqrt},
    {"bitCount", Op::BitCount},
    {"numberOfLeadingZeros", Op::LeadingZeros},
    {"numberOfTrailingZeros", Op::TrailingZeros},
    {"reverseBytes", Op::ReverseBytes},
    {"rotateLeft", Op::RotateLeft},
    {"floatToRawIntBits", Op::Reinterpret},
    {"intBitsToFloat", Op::Reinterpret},
    {"doubleToRawLongBits", Op::Reinterpret},
    {"longBitsToDouble", Op::Reinterpret},
};

}  // namespace

bool MethodBuilder::result_is(Node* value) {
  if (value != nullptr && path_) push(value);
  return true;
}

bool MethodBuilder::try_number_intrinsic(std::string_view name, Type type, const Slots& arguments) {
  if (cpu().has_vectors && (name == "rint" || name == "floor" || name == "ceil")) {
    Node* rounded = graph_.make(Op::Round, type, {arguments[0]});
    rounded->value = name == "rint" ? 0 : name == "floor" ? 1 : 2;
    return result_is(add(rounded));
  }
  if (cpu().has_vectors && name == "fma") {
    const size_t slots = is_wide(type) ? 2 : 1;
    return result_is(add(Op::MultiplyAdd, type, {arguments[0], arguments[slots], arguments[2 * slots]}));
  }
  for (const NumberRow& row : kNumberRows) {
    if (row.name != name) continue;
    Node* a = arguments[0];
    if (row.op == Op::Abs && !is_floating(type)) return result_is(add(Op::Max, type, {a, add(Op::Neg, type, {a})}));
    if (row.op >= Op::BitCount && row.op <= Op::TrailingZeros && !cpu().has_bit_instructions) return false;
    if (row.op >= Op::Neg) return result_is(add(row.op, type, {a}));
    return !is_floating(type) && result_is(add(row.op, type, {a, arguments[is_wide(type) ? 2 : 1]}));
  }
  return false;
}

bool MethodBuilder::try_boxing(Method& value_of, Node* number) {
  Class& box = *value_of.holder;
  const std::string_view name = box.name.text();
  const std::string cache_name = std::string(name) + '$' + std::string(name.substr(name.rfind('/') + 1)) + "Cache";
  Class* holder = box.loader->find(Name(cache_name));
  if (holder == nullptr || !holder->is_initialized() || !broker_.is_initialized(broker_.adopt(*holder))) return false;
  const Field* field = holder->declared_field(Name("cache"), Name("[" + box.descriptor()));
  if (field == nullptr) return false;
  Node* cache = broker_.constant_field(broker_.mirror(*holder), *field);
  Node* node = graph_.make(Op::Box, Type::Ref, {number, cache, load_length(cache)});
  node->memory_type = basic_type_of(value_of.descriptor().text()[1]);
  node->value = node->memory_type == BasicType::Char ? 0 : INT8_MIN;
  node->known = {&box, true, true};
  node->state = state_before();
  return result_is(append(node));
}

// Only the first time does the VM have to choose one.
bool MethodBuilder::try_identity_hash(Method& target, const Slots& arguments) {
  std::vector<Path> results{split(Relation::Eq, arguments[0], graph_.null(), 0.01)};
  results[0].slots.push_back(graph_.int_constant(0));
  if (path_) {
    Node* word =
        access(Op::Load, Addressing::Field, BasicType::Int, alias::kUnstable, Object::kStatusOffset, {arguments[0]});
    Node* stored = add(Op::Ushr, Type::Int, {word, graph_.int_constant(status::kHashShift)});
    Node* spread = add(Op::Mul, Type::Int, {stored, graph_.int_constant(kHashSpreader)});
    Node* hash = add(Op::And, Type::Int, {spread, graph_.int_constant(kHashMask)});
    results.emplace_back(split(Relation::Ne, hash, graph_.int_constant(0), 0.98)).slots.push_back(hash);
    emit_call(target, Dispatch::Direct, arguments);
  }
  set_aside(results);
  merge(results);
  return true;
}

bool MethodBuilder::try_intrinsic(Method& target, const Slots& arguments) {
  if (!target.holder->loader->is_boot() || ir::type_of(target.info->result) != result_type()) return false;
  const std::string_view holder = target.holder->name.text();
  const std::string_view name = target.name().text();
  if (holder == "jdk/internal/misc/Unsafe") return try_unsafe_intrinsic(target, arguments);
  if ((holder == "jdk/internal/util/Preconditions" || holder == "java/lang/String") && name == "checkIndex" &&
      may_guess(DeoptReason::Intrinsic)) {
    Node* length = arguments[is_wide(arguments[0]->type) ? 2 : 1];
    guard(Relation::Ge, length, graph_.constant(length->type, 0), DeoptReason::Intrinsic);
    guard(Relation::Below, arguments[0], length, DeoptReason::Intrinsic);
    return result_is(result_type() != Type::Void ? arguments[0] : nullptr);
  }
  if (holder == "jdk/internal/reflect/Reflection" && name == "getCallerClass") return try_caller_class();
  if (!holder.starts_with("java/lang/")) return false;

  const std::string_view simple = holder.substr(std::string_view("java/lang/").size());
  if (name == "valueOf" && target.is_static() && arguments[0]->type != Type::Ref &&
      (simple == "Integer" || simple == "Long" || simple == "Character" || simple == "Short")) {
    return try_boxing(target, arguments[0]);
  }
  if (simple == "System" && name == "arraycopy") return try_array_copy(target, arguments);
  if (simple == "Math" || simple == "StrictMath" || simple == "Integer" || simple == "Long" || simple == "Float" ||
      simple == "Double") {
    return target.is_static() && try_number_intrinsic(name, result_type(), arguments);
  }
  if (simple == "Class") return !target.is_static() && try_class_intrinsic(name, arguments);
  if (simple == "Object" && name == "clone") return try_array_clone(target, arguments[0]);
  if ((simple == "Object" && name == "hashCode") || (simple == "System" && name == "identityHashCode"))
    return try_identity_hash(target, arguments);
  if (simple.starts_with("ref/") && name == "refersTo0") {
    Node* referent = access(Op::Load, Addressing::Field, BasicType::Reference, alias::kUnstable,
                            known::Reference_referent.offset, {arguments[0]});
    return result_is(select(Relation::Eq, referent, arguments[1], graph_.int_constant(1), graph_.int_constant(0)));
  }
  // As a leaf, its bytecode never runs and so is never linked.
  if (simple == "ref/Reference" && name == "get" && barrier::uses_satb) {
    const Field& referent = *target.holder->declared_field(Name("referent"), Name("Ljava/lang/Object;"));
    return result_is(load_field(arguments[0], referent));
  }
  if (simple == "Object" && name == "getClass") {
    Node* klass = load_class(arguments[0]);
    if (klass->is(Op::Constant)) return result_is(broker_.mirror(class_of_constant(klass)));
    Node* mirror = load_metadata(klass, offsetof(Class, mirror), BasicType::Reference);
    mirror->known = {&broker_.known_class(KnownClass::Class), true, true};
    return result_is(mirror);
  }
  if (simple == "Object" && name == "<init>") {
    const KnownType known = type_of(arguments[0]);
    if (known.exact) return !known.klass->has(trait::kFinalizable);
    if (!may_guess(DeoptReason::Intrinsic)) return false;
    Node* traits = load_metadata(load_class(arguments[0]), offsetof(Class, traits), BasicType::Char);
    guard(Relation::Eq, add(Op::And, Type::Int, {traits, graph_.int_constant(trait::kFinalizable)}),
          graph_.int_constant(0), DeoptReason::Intrinsic);
    return true;
  }
  if (simple == "Thread" && name == "currentThread") {
    Node* thread = access(Op::Load, Addressing::Thread, BasicType::Reference, alias::kImmutable,
                          offsetof(Thread, java.object), {});
    thread->known = {target.holder, false, true};
    return result_is(thread);
  }
  if (simple == "StringUTF16" && (name == "getChar" || name == "putChar")) {
    // Their callers have checked the bounds.
    constexpr uint32_t kAlias = alias::of_elements(BasicType::Byte);
    constexpr int kOffset = Array::data_offset(BasicType::Byte);
    if (!check_null(arguments[0])) return true;
    if (name == "getChar")
      return result_is(access(Op::Load, Addressing::Element, BasicType::Char, kAlias, kOffset,
                              {arguments[0], arguments[1]}, reached()));
    access(Op::Store, Addressing::Element, BasicType::Char, kAlias, kOffset,
           {arguments[0], arguments[1], arguments[2]});
    return true;
  }
  if (simple == "reflect/Array" && name == "newArray") {
    Class* element = class_in_mirror(arguments[0]);
    Class* array_class = element != nullptr ? broker_.array_class(*element) : nullptr;
    if (array_class == nullptr || !may_guess(DeoptReason::Intrinsic)) return false;
    guard(Relation::Ge, arguments[1], graph_.int_constant(0), DeoptReason::Intrinsic);
    return result_is(allocate_array(*array_class, arguments[1]));
  }
  if (simple == "ref/Reference" && name == "reachabilityFence") {
    append(graph_.make(Op::KeepAlive, Type::Void, {arguments[0]}));
    return true;
  }
  if (simple == "invoke/MethodHandleImpl" && name == "isCompileConstant") {
    return result_is(graph_.int_constant(arguments[0]->effect() == Effect::Floats ? 1 : 0));
  }
  return false;
}

}  // namespace ijen::ir
