// The JDK's methods that become a few nodes.
#include "compiler/frontend/parser.h"
#include "compiler/unsafe_access.h"
#include "compiler/x64/cpu.h"
#include "object/known.h"
#include "runtime/callers.h"
#include "runtime/loading/loader.h"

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

bool Parser::result_is(Node* value) {
  if (value != nullptr && path_) push(value);
  return true;
}

bool Parser::try_number_intrinsic(std::string_view name, Type type, const Slots& arguments) {
  if (x64::cpu().has_avx2 && (name == "rint" || name == "floor" || name == "ceil")) {
    Node* rounded = graph_.make(Op::Round, type, {arguments[0]});
    rounded->value = name == "rint" ? 0 : name == "floor" ? 1 : 2;
    return result_is(add(rounded));
  }
  if (x64::cpu().has_avx2 && name == "fma") {
    const size_t slots = is_wide(type) ? 2 : 1;
    return result_is(add(Op::MultiplyAdd, type, {arguments[0], arguments[slots], arguments[2 * slots]}));
  }
  for (const NumberRow& row : kNumberRows) {
    if (row.name != name) continue;
    Node* a = arguments[0];
    if (row.op == Op::Abs && !is_floating(type)) return result_is(add(Op::Max, type, {a, add(Op::Neg, type, {a})}));
    if (row.op >= Op::BitCount && row.op <= Op::TrailingZeros && !x64::cpu().has_bit_instructions) return false;
    if (row.op >= Op::Neg) return result_is(add(row.op, type, {a}));
    return !is_floating(type) && result_is(add(row.op, type, {a, arguments[is_wide(type) ? 2 : 1]}));
  }
  return false;
}

bool Parser::try_boxing(Method& value_of, Node* number) {
  Class& box = *value_of.holder;
  const std::string_view name = box.name.text();
  const std::string cache_name = std::string(name) + '$' + std::string(name.substr(name.rfind('/') + 1)) + "Cache";
  const Class* holder = box.loader->find(Name(cache_name));
  if (holder == nullptr || !holder->is_initialized()) return false;
  const Field* field = holder->declared_field(Name("cache"), Name("[" + box.descriptor()));
  if (field == nullptr) return false;
  Node* cache = broker_.constant_field(broker_.object(holder->mirror), *field);
  Node* node = graph_.make(Op::Box, Type::Ref, {number, cache, load_length(cache)});
  node->memory_type = basic_type_of(value_of.descriptor().text()[1]);
  node->value = node->memory_type == BasicType::Char ? 0 : INT8_MIN;
  node->known = {&box, true, true};
  node->state = state_before();
  return result_is(append(node));
}

// Where the type of either array is known, the guards leave only the copying.
bool Parser::try_array_copy(const Slots& arguments) {
  Node* from = arguments[0];
  Node* to = arguments[2];
  Node* count = arguments[4];
  Class* klass = type_of(to).klass;
  if (klass == nullptr || !klass->is_array()) {
    klass = type_of(from).klass;
    if (klass == nullptr || klass->kind != ClassKind::PrimitiveArray) return false;
  }
  if (!may_guess(DeoptReason::Intrinsic)) return false;
  auto guess = [&](Test test, Node* a, Node* b) { guard(test, a, b, DeoptReason::Intrinsic); };
  const BasicType type = klass->element_type;
  for (Node* array : {from, to}) {
    guess(Relation::Ne, array, graph_.null());
    if (path_ && type != BasicType::Reference) guess(Relation::Eq, load_class(array), class_constant(*klass));
  }
  if (path_ && type == BasicType::Reference && from != to) guess(Relation::Subtype, load_class(from), load_class(to));
  if (!path_) return true;
  guess(Relation::Ge, add(Op::Or, Type::Int, {add(Op::Or, Type::Int, {arguments[1], arguments[3]}), count}),
        graph_.int_constant(0));
  for (const int side : {0, 2})
    guess(Relation::Le, count, add(Op::Sub, Type::Int, {load_length(arguments[side]), arguments[side + 1]}));
  copy_elements(type, arguments);
  return true;
}

void Parser::copy_elements(BasicType type, std::span<Node* const> operands) {
  Node* copy = graph_.make(Op::Copy, Type::Void, operands);
  copy->memory_type = type;
  copy->alias = alias::of_elements(type);
  append(copy);
}

bool Parser::try_array_clone(Node* array) {
  const KnownType known = type_of(array);
  if (!known.exact || !known.klass->is_array()) return false;
  Node* length = load_length(array);
  Node* clone = allocate_array(*known.klass, length);
  copy_elements(known.klass->element_type,
                std::array{array, graph_.int_constant(0), clone, graph_.int_constant(0), length});
  return result_is(clone);
}

// Only the first time does the VM have to choose one.
bool Parser::try_identity_hash(Method& target, const Slots& arguments) {
  std::vector<Path> results{split(Relation::Eq, arguments[0], graph_.null(), 0.01)};
  results[0].slots.push_back(graph_.int_constant(0));
  if (path_) {
    Node* word =
        access(Op::Load, Addressing::Field, BasicType::Int, alias::kUnstable, Object::kStatusOffset, {arguments[0]});
    Node* hash = add(Op::Ushr, Type::Int, {word, graph_.int_constant(status::kHashShift)});
    results.emplace_back(split(Relation::Ne, hash, graph_.int_constant(0), 0.98)).slots.push_back(hash);
    emit_call(target, Dispatch::Direct, arguments);
  }
  set_aside(results);
  merge(results);
  return true;
}

bool Parser::try_caller_class() {
  if (!method_.has_hint(hint::kCallerSensitive)) return false;
  const Parser* caller = caller_;
  while (caller != nullptr && is_go_between(caller->method_)) caller = caller->caller_;
  return caller != nullptr && result_is(broker_.object(caller->holder_.mirror));
}

Class* Parser::class_in_mirror(const Node* mirror) {
  return mirror->is(Op::Object) && mirror->known.klass->kind == ClassKind::Mirror
             ? &class_of_mirror(broker_.object_of(mirror))
             : nullptr;
}

Node* Parser::load_class_in_mirror(Node* mirror) {
  if (Class* klass = class_in_mirror(mirror)) return class_constant(*klass);
  if (mirror->is(Op::Load) && mirror->addressing == Addressing::Metadata) return (*mirror)[0];
  return access(Op::Load, Addressing::Field, BasicType::Int, alias::kImmutable, known::Class_vm_class.offset, {mirror});
}

bool Parser::try_class_intrinsic(std::string_view name, const Slots& arguments) {
  const Class* constant = class_in_mirror(arguments[0]);
  Node* yes = graph_.int_constant(1);
  Node* no = graph_.int_constant(0);
  if (name == "cast" && may_guess(DeoptReason::Check)) {
    check_cast(arguments[1], load_class_in_mirror(arguments[0]));
    return result_is(arguments[1]);
  }
  if (name == "isInstance") {
    std::vector<Path> instances;
    std::vector<Path> all;
    test_instance(arguments[1], load_class_in_mirror(arguments[0]), instances, all);
    for (Path& path : all) path.slots.push_back(no);
    for (Path& path : instances) all.emplace_back(std::move(path)).slots.push_back(yes);
    merge(all);
    return true;
  }
  if (name == "isAssignableFrom" && constant != nullptr && class_in_mirror(arguments[1]) != nullptr) {
    return result_is(class_in_mirror(arguments[1])->is_subtype_of(*constant) ? yes : no);
  }
  if (name == "isAssignableFrom" && may_guess(DeoptReason::Null)) {
    if (!guard(Relation::Ne, arguments[1], graph_.null(), DeoptReason::Null)) return true;
    Node* sub = load_class_in_mirror(arguments[1]);
    // A test against a known interface looks only among the supertypes.
    std::vector<Path> answers{split(Relation::Eq, sub, load_class_in_mirror(arguments[0]), 0.3)};
    if (path_) answers.push_back(split(Relation::Subtype, sub, load_class_in_mirror(arguments[0]), 0.5));
    for (Path& path : answers) path.slots.push_back(yes);
    push(no);
    set_aside(answers);
    merge(answers);
    return true;
  }
  if (name == "isArray") {
    if (constant != nullptr) return result_is(constant->is_array() ? yes : no);
    return result_is(select(Relation::Ne, load_metadata(load_class_in_mirror(arguments[0]), offsetof(Class, component)),
                            no, yes, no));
  }
  if (name == "isPrimitive") {
    if (constant != nullptr) return result_is(constant->is_primitive() ? yes : no);
    Node* kind = load_metadata(load_class_in_mirror(arguments[0]), offsetof(Class, kind), BasicType::Byte);
    return result_is(select(Relation::Eq, kind, graph_.int_constant(static_cast<int>(ClassKind::Primitive)), yes, no));
  }
  return name == "isInterface" && constant != nullptr && result_is(constant->is_interface() ? yes : no);
}

bool Parser::try_unsafe_intrinsic(Method& target, const Slots& arguments) {
  const std::string_view name = target.name().text();
  if (name == "loadFence" || name == "storeFence" || name == "fullFence") {
    append(graph_.make(Op::Fence, Type::Void))->value = name == "fullFence" ? 1 : 0;
    return true;
  }
  if (name == "allocateInstance") {
    Class* klass = class_in_mirror(arguments[1]);
    const bool is_plain =
        klass != nullptr && klass->kind == ClassKind::Instance && klass->is_initialized() && !klass->is(acc::kAbstract);
    return is_plain && result_is(allocate(*klass));
  }
  const std::optional<UnsafeAccess> unsafe = UnsafeAccess::of(target);
  if (!unsafe) return false;

  using enum UnsafeAccess::Operation;
  const BasicType type = unsafe->type;
  Node* base = arguments[1];
  Node* offset = arguments[2];
  Node* first = unsafe->operation != Get ? arguments[4] : nullptr;
  // Memory that has gone away is the program's fault, and the interpreter says so.
  auto raw = [&](Op op, uint32_t alias, std::initializer_list<Node*> inputs) {
    Node* node = access(op, Addressing::Raw, type, alias, 0, inputs);
    if (!type_of(base).non_null && type != BasicType::Reference) node->state = state_before();
    return node;
  };
  auto alias_within = [&](const Node* object) {
    const Class* klass = type_of(object).klass;
    if (object->is(Op::Constant)) return alias::kUnstable;
    return klass != nullptr && klass->kind == ClassKind::PrimitiveArray ? alias::of_elements(klass->element_type)
                                                                        : alias::kAnything;
  };
  if (is_floating(ir::type_of(type)) && unsafe->operation > Put) return false;
  switch (unsafe->operation) {
    case Get: {
      Node* value = raw(Op::Load, unsafe->is_ordered ? alias::kAnything : alias::kUnstable, {base, offset});
      Node* zero = graph_.int_constant(0);
      return result_is(type == BasicType::Boolean ? select(Relation::Ne, value, zero, graph_.int_constant(1), zero)
                                                  : value);
    }
    case Put:
      raw(Op::Store, unsafe->is_ordered ? alias::kAnything : alias_within(base), {base, offset, first});
      if (unsafe->is_volatile) append(graph_.make(Op::Fence, Type::Void))->value = 1;
      return true;
    case Swap: return result_is(raw(Op::Exchange, alias::kAnything, {base, offset, first}));
    case Add: return result_is(raw(Op::FetchAdd, alias::kAnything, {base, offset, first}));
    default: {
      Node* seen = raw(Op::CompareExchange, alias::kAnything, {base, offset, first, arguments[4 + slot_count(type)]});
      return result_is(unsafe->operation == Exchange
                           ? seen
                           : select(Relation::Eq, seen, first, graph_.int_constant(1), graph_.int_constant(0)));
    }
  }
}

bool Parser::try_intrinsic(Method& target, const Slots& arguments) {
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
  if (simple == "System" && name == "arraycopy") return try_array_copy(arguments);
  if (simple == "Math" || simple == "StrictMath" || simple == "Integer" || simple == "Long" || simple == "Float" ||
      simple == "Double") {
    return target.is_static() && try_number_intrinsic(name, result_type(), arguments);
  }
  if (simple == "Class") return !target.is_static() && try_class_intrinsic(name, arguments);
  if (simple == "Object" && name == "clone") return try_array_clone(arguments[0]);
  if ((simple == "Object" && name == "hashCode") || (simple == "System" && name == "identityHashCode"))
    return try_identity_hash(target, arguments);
  if (simple.starts_with("ref/") && name == "refersTo0") {
    Node* referent = access(Op::Load, Addressing::Field, BasicType::Reference, alias::kUnstable,
                            known::Reference_referent.offset, {arguments[0]});
    return result_is(select(Relation::Eq, referent, arguments[1], graph_.int_constant(1), graph_.int_constant(0)));
  }
  if (simple == "Object" && name == "getClass") {
    Node* klass = load_class(arguments[0]);
    if (klass->is(Op::Constant)) return result_is(broker_.object(class_of_constant(klass).mirror));
    Node* mirror = load_metadata(klass, offsetof(Class, mirror), BasicType::Reference);
    mirror->known = {loaded_class(KnownClass::Class), true, true};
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
    Node* thread =
        access(Op::Load, Addressing::Thread, BasicType::Reference, alias::kImmutable, offsetof(Thread, object), {});
    thread->known = {target.holder, false, true};
    return result_is(thread);
  }
  if (simple == "StringUTF16" && (name == "getChar" || name == "putChar")) {
    // Their callers have checked the bounds.
    constexpr uint32_t kAlias = alias::of_elements(BasicType::Byte);
    constexpr int kOffset = Array::data_offset(BasicType::Byte);
    if (!check_null(arguments[0])) return true;
    if (name == "getChar")
      return result_is(
          access(Op::Load, Addressing::Element, BasicType::Char, kAlias, kOffset, {arguments[0], arguments[1]}));
    access(Op::Store, Addressing::Element, BasicType::Char, kAlias, kOffset,
           {arguments[0], arguments[1], arguments[2]});
    return true;
  }
  if (simple == "reflect/Array" && name == "newArray") {
    const Class* element = class_in_mirror(arguments[0]);
    Class* array_class = element != nullptr ? element->array_class.acquire() : nullptr;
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
