#include "optimizer/broker/inquiry.h"

#include <algorithm>
#include <bit>

#include "intrinsics/intrinsics.h"
#include "library/packages.h"
#include "linking/members/member_names.h"
#include "loading/load.h"
#include "loading/loader.h"
#include "loading/modules.h"
#include "object/known.h"
#include "optimizer/profile/class_marks.h"

namespace ijen {
namespace {

Answer answer_of(bool holds) { return {.exists = holds}; }
Answer answer_of(Class* klass) { return {.exists = klass != nullptr, .klass = klass}; }
Answer answer_of(Ref<> object) { return {.exists = static_cast<bool>(object), .object = object}; }
Answer answer_of(Method* method) {
  if (method != nullptr) method = &method->current();
  if (method == nullptr || method->has_mark(Method::kSuperseded)) return {};
  return {.exists = true, .klass = method->holder, .method = method};
}
Answer answer_of(Field* field) {
  return field != nullptr ? Answer{.exists = true, .klass = field->holder, .field = field} : Answer{};
}
Answer answer_of(BasicType type, Value value) {
  return type == BasicType::Reference ? Answer{.exists = true, .object = value.ref()}
                                      : Answer{.exists = true, .bits = value.bits()};
}

// A word that is not positive is that of a call which is not linked yet, or of a static one.
Method* direct_target_in(const Slot& slot) {
  const int32_t word = __atomic_load_n(&slot.method.direct, __ATOMIC_ACQUIRE);
  return word > 0 ? Meta<Method>::from_bits(word).get() : nullptr;
}

Class* class_in_descriptor(const Class& user, NameInDescriptor place) {
  const std::string_view after_letter = user.file->utf8(place.descriptor).text().substr(place.offset + 1);
  return find_known_class(*user.loader, Name(after_letter.substr(0, after_letter.find(';'))));
}

Method* target_of_member(Ref<> member) {
  if (!is_instance(member, KnownClass::MemberName)) return nullptr;
  return Meta<Method>::from_bits(known::MemberName_target.get(member));
}

Answer look_up_part(Ref<> object, Question question) {
  const auto [type, position] = ObjectPart::decode(question.operand);
  ObjectOffset offset{position};
  if (question.topic == Topic::StableElement) {
    if (position >= static_cast<uint64_t>(object.as<Array>()->length())) return {};
    offset = Array::element_offset(type, static_cast<int32_t>(position));
  }
  const Value value = object->get_value(type, offset);
  // What is only stable may still change while it is zero.
  const bool is_settled = question.topic == Topic::FinalField || value.bits() != 0;
  return is_settled ? answer_of(type, value) : Answer{};
}

Answer look_up_in_object(Ref<> object, Question question) {
  switch (question.topic) {
    case Topic::Length: return answer_of(BasicType::Int, object.as<Array>()->length());
    case Topic::MirroredClass: return answer_of(&class_of_mirror(object));
    case Topic::HandleTarget:
      if (!is_instance(object, KnownClass::MethodHandle)) return {};
      return answer_of(target_of_member(known::LambdaForm_vmentry.get(known::MethodHandle_form.get(object))));
    case Topic::MemberTarget: return answer_of(target_of_member(object));
    case Topic::CallSiteTarget: return answer_of(Ref<>(known::CallSite_target.get(object)));
    default: return look_up_part(object, question);
  }
}

// For the questions about what linking and resolution have found.
Answer look_up_in_slots(Class& klass, Question question) {
  if (klass.slots.acquire() == nullptr) return {};
  const PoolIndex index = question.pool_index();
  auto constant = [&] { return Ref<>(klass.constants.as<ObjectArray>()->at(question.operand)); };
  switch (question.topic) {
    case Topic::ResolvedClass: return answer_of(klass.slot(index).klass.resolved.acquire());
    case Topic::ResolvedField: return answer_of(klass.slot(index).field.resolved.acquire());
    case Topic::ResolvedMethod: return answer_of(klass.slot(index).method.resolved.acquire());
    case Topic::ReferencedClass: return answer_of(klass.slot(index).method.referenced.acquire());
    case Topic::SpecialTarget: return answer_of(direct_target_in(klass.slot(index)));
    case Topic::LinkedTarget: return answer_of(direct_target_in(klass.slots.get()[question.operand]));
    case Topic::Constant: return answer_of(constant());
    case Topic::Appendix: return answer_of(BasicType::Reference, constant());
    default: return {};
  }
}

Answer look_up_in_class(Class& klass, Question question) {
  auto method = [&]() -> Method& { return klass.methods()[question.operand]; };
  switch (question.topic) {
    case Topic::Mirror: return answer_of(klass.mirror);
    case Topic::ArrayClass: return answer_of(klass.array_class.acquire());
    case Topic::IsLinked: return answer_of(klass.slots.acquire() != nullptr);
    case Topic::IsInitialized: return answer_of(klass.is_initialized());
    case Topic::ClassInDescriptor:
      return answer_of(class_in_descriptor(klass, NameInDescriptor::decode(question.operand)));
    case Topic::IsNotOverridden: return answer_of((method().marks.load() & Method::kOverridden) == 0);
    case Topic::OnlyReads: return answer_of(leaf_intrinsic_of(method()).has(Leaf::kOnlyReads));
    default: return look_up_in_slots(klass, question);
  }
}

// A primitive of method handles exists once for each number of argument slots, which is less than this.
constexpr int32_t kPrimitiveVariants = 256;

}  // namespace

Class* find_known_class(const Loader& loader, Name name) {
  if (Class* klass = loader.find(name)) return klass;
  Class* klass = loader.is_built_in() && packages::is_reserved(name.text()) ? Loader::boot().find(name) : nullptr;
  // For one that was appended to the boot class path, the loader's own code runs.
  return klass != nullptr && klass->module->is_named() ? klass : nullptr;
}

int32_t portable_index_of(const Method& method) {
  if (method.primitive == HandlePrimitive::None) return method.index();
  return -(static_cast<int32_t>(method.primitive) * kPrimitiveVariants + method.info->argument_slots);
}

Method& method_at_portable_index(Class& holder, int32_t index) {
  if (index >= 0) return holder.methods()[index];
  return method_handle_primitive(static_cast<HandlePrimitive>(-index / kPrimitiveVariants),
                                 -index % kPrimitiveVariants);
}

Inquiry::Inquiry(Thread& thread, Class& root) : scope_(thread) { root_description_ = take_in(answer_of(&root)); }

Answer Inquiry::ask(Question question) {
  const Answer answer = look_up(question);
  if (!answer.exists) return answer;
  Finding finding{question, std::string(take_in(answer)), answer.bits};
  if (answer.object) finding.object = number_of(answer.object);
  // A question that is asked again is kept again only if its answer has changed. Taking the answer in once more gives
  // the description that it has when nothing in it is new.
  const auto [last, is_first] = last_descriptions_.try_emplace(std::bit_cast<uint64_t>(question), take_in(answer));
  if (is_first || last->second != finding.description) findings_.push_back(std::move(finding));
  return answer;
}

void Inquiry::suppose(Question question, Class& answer) {
  findings_.push_back({question, std::string(take_in(answer_of(&answer)))});
}

Answer Inquiry::look_up(Question question) const {
  switch (question.topic) {
    case Topic::ClassWithMark: return answer_of(ClassMark{question.operand, 0}.find(*classes_[0]->loader));
    case Topic::Known: return answer_of(loaded_class(static_cast<KnownClass>(question.operand)));
    case Topic::PrimitiveArray: return answer_of(&primitive_array_class(static_cast<BasicType>(question.operand)));
    default: break;
  }
  if (subject_of(question.topic) == Subject::Class) return look_up_in_class(class_at(question.subject), question);
  return look_up_in_object(object_at(question.subject), question);
}

std::string_view Inquiry::take_in(const Answer& answer) {
  description_.clear();
  if (answer.object) {
    take_in(answer.object);
  } else if (answer.klass != nullptr) {
    take_in(*answer.klass);
    if (answer.method != nullptr) describe(portable_index_of(*answer.method));
    if (answer.field != nullptr) describe(answer.field->index());
  } else if (answer.bits != 0) {
    describe(answer.bits);
  }
  return description_;
}

template <class T>
void Inquiry::describe_by_number(std::vector<T>& known, std::type_identity_t<T> item) {
  const size_t number = std::ranges::find(known, item) - known.begin();
  if (number == known.size()) known.push_back(item);
  describe(static_cast<uint16_t>(number));
}

// Describing a new class numbers its supertypes, and those that are new are described in their turn.
void Inquiry::take_in(Class& klass) {
  const size_t first_new = classes_.size();
  describe_by_number(classes_, &klass);
  for (size_t number = first_new; number < classes_.size(); ++number) {
    const Class& fresh = *classes_[number];
    if (!is_permanent(fresh)) scope_.root(fresh.mirror);
    describe(fresh.shape);
    describe(is_permanent(fresh));
    describe_by_number(loaders_, fresh.loader);
    if (fresh.super != nullptr) describe_by_number(classes_, fresh.super);
    if (fresh.component != nullptr) describe_by_number(classes_, fresh.component);
    for (const Meta<Class> direct : fresh.interfaces()) describe_by_number(classes_, direct);
  }
}

void Inquiry::take_in(Ref<> object) {
  const uint32_t number = number_of(object);
  describe(number);
  if (number < objects_.size()) return;
  objects_.push_back(scope_.root(object));
  take_in(object->klass());
}

Digest Inquiry::digest_of_files() const {
  std::vector<Digest> digests;
  digests.reserve(classes_.size());
  for (const Class* klass : classes_) {
    if (klass->file != nullptr) digests.push_back(klass->file->digest());
  }
  return Digest::of({reinterpret_cast<const uint8_t*>(digests.data()), digests.size() * sizeof(Digest)});
}

std::optional<uint32_t> Inquiry::find(const Class& klass) const {
  const auto found = std::find(classes_.begin(), classes_.end(), &klass);
  return found != classes_.end() ? std::optional<uint32_t>(found - classes_.begin()) : std::nullopt;
}

uint32_t Inquiry::number_of(Class& klass) {
  if (const std::optional<uint32_t> number = find(klass)) return *number;
  can_be_repeated_ = false;
  take_in(klass);
  return *find(klass);
}

uint32_t Inquiry::number_of(Ref<> object) const {
  return std::find_if(objects_.begin(), objects_.end(), [&](Handle<> known) { return known.get() == object; }) -
         objects_.begin();
}

}  // namespace ijen
