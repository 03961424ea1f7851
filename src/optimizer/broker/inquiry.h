// All that a compilation learns from the running program, as a list of questions that another run can ask again.
//
// A question is about a class or an object that an earlier answer gave, and names it by its number. An answer is kept
// as a description: of a class, its number, and when it is new its shape, its loader's number and the numbers of its
// supertypes; of an object, its number and its class; of a number, its bits. So if all descriptions agree, the
// two runs' classes and objects match one to one, with the same layouts, bytecode, subtyping and identities.
//
// A question that finds nothing is not kept: code that is built on such an answer leaves the case to the interpreter.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "object/class.h"
#include "thread/handle.h"

namespace ijen {

// The comments say what a question's operand is.
enum class Topic : uint8_t {
  // These have no subject.
  ClassWithMark,   // The shape of a ClassMark.
  Known,           // A KnownClass.
  PrimitiveArray,  // A BasicType.
  // These are about a class.
  Mirror,
  ArrayClass,
  IsLinked,
  IsInitialized,
  ClassInDescriptor,  // A NameInDescriptor.
  ResolvedClass,      // These five: a pool index.
  ResolvedField,
  ResolvedMethod,
  ReferencedClass,
  SpecialTarget,
  LinkedTarget,     // The slot's number.
  Constant,         // These two: the number among the class's constants.
  Appendix,         // It is asked only of a call that is linked, so null is an answer.
  IsNotOverridden,  // These two: the method's index.
  OnlyReads,
  // These are about an object.
  FinalField,  // These three: an ObjectPart.
  StableField,
  StableElement,
  Length,
  MirroredClass,
  HandleTarget,  // What a method handle's form runs at present.
  MemberTarget,
  CallSiteTarget,
};

enum class Subject : uint8_t { None, Class, Object };

constexpr Subject subject_of(Topic topic) {
  switch (topic) {
    case Topic::ClassWithMark:
    case Topic::Known:
    case Topic::PrimitiveArray: return Subject::None;
    case Topic::FinalField:
    case Topic::StableField:
    case Topic::StableElement:
    case Topic::Length:
    case Topic::MirroredClass:
    case Topic::HandleTarget:
    case Topic::MemberTarget:
    case Topic::CallSiteTarget: return Subject::Object;
    default: return Subject::Class;
  }
}

constexpr bool reads_object_part(Topic topic) {
  return topic == Topic::FinalField || topic == Topic::StableField || topic == Topic::StableElement;
}

// A field or an element, which an operand holds with the type in its lowest byte.
struct ObjectPart {
  static constexpr int kTypeBits = 8;

  BasicType type;
  uint64_t position;  // A field's offset, or an element's index.

  uint64_t encoded() const { return position << kTypeBits | static_cast<uint8_t>(type); }
  static ObjectPart decode(uint64_t operand) {
    return {BasicType{static_cast<uint8_t>(operand)}, operand >> kTypeBits};
  }
};

// A class's name within a descriptor, which an operand holds with the pool index in its lowest bits.
struct NameInDescriptor {
  static constexpr int kIndexBits = 16;

  PoolIndex descriptor;
  uint64_t offset;  // Of the 'L' before the name.

  uint64_t encoded() const { return offset << kIndexBits | static_cast<uint16_t>(descriptor); }
  static NameInDescriptor decode(uint64_t operand) {
    return {PoolIndex{static_cast<uint16_t>(operand)}, operand >> kIndexBits};
  }
};

struct Question {
  Topic topic : 8;
  uint64_t subject : 16;  // The number of a class or an object.
  uint64_t operand : 40;

  // No later question builds on such an answer, so it can be checked last.
  bool asks_for_number() const {
    if (reads_object_part(topic)) return ObjectPart::decode(operand).type != BasicType::Reference;
    return topic == Topic::Length;
  }
  PoolIndex pool_index() const { return PoolIndex{static_cast<uint16_t>(operand)}; }
};

struct Answer {
  bool exists = false;
  Class* klass = nullptr;  // Or the holder of the member.
  Method* method = nullptr;
  Field* field = nullptr;
  Ref<> object = {};
  uint64_t bits = 0;
};

struct Finding {
  Question question;
  std::string description;
  uint64_t bits = 0;                    // If the answer is a number.
  std::optional<uint32_t> object = {};  // Its number, if the answer is an object.
};

// The class of that name that the loader has, or is sure to take from the boot loader. Null if there is none.
Class* find_known_class(const Loader& loader, Name name);

// A method's index in its class, or a negative number for the methods that stand behind method handles.
int32_t portable_index_of(const Method& method);
Method& method_at_portable_index(Class& holder, int32_t index);

// It keeps alive all that it has numbered. Nothing here reaches a safepoint.
class Inquiry {
 public:
  static constexpr size_t kMostSubjects = UINT16_MAX;

  // `root` is class 0.
  Inquiry(Thread& thread, Class& root);

  // Asks, numbers what is new, and keeps the finding.
  Answer ask(Question question);
  // Keeps a finding without asking. It is for a question that may have several answers which are equally good.
  void suppose(Question question, Class& answer);
  // Asks, but numbers and keeps nothing.
  Answer look_up(Question question) const;
  std::span<const Finding> findings() const { return findings_; }
  void forbid_repeating() { can_be_repeated_ = false; }
  // False after that, or if it has had to number something that no question gave.
  bool can_be_repeated() const {
    return can_be_repeated_ && std::max(classes_.size(), objects_.size()) < kMostSubjects;
  }

  // Numbers what is new in the answer, and gives its description, which lasts until the next call. A run that checks
  // another's findings calls this after look_up().
  std::string_view take_in(const Answer& answer);
  std::string_view root_description() const { return root_description_; }
  // Of the files of all classes that it has numbered. Unlike their shapes, it cannot be had from descriptions.
  Digest digest_of_files() const;

  std::optional<uint32_t> find(const Class& klass) const;
  uint32_t number_of(Class& klass);
  uint32_t number_of(Ref<> object) const;  // The next number, if no answer has given it.
  Class& class_at(size_t number) const { return *classes_[number]; }
  Ref<> object_at(size_t number) const { return objects_[number]; }

 private:
  template <class T>
  void describe(const T& part) {
    description_.append(reinterpret_cast<const char*>(&part), sizeof part);
  }
  void take_in(Class& klass);
  void take_in(Ref<> object);
  template <class T>
  void describe_by_number(std::vector<T>& known, std::type_identity_t<T> item);

  HandleScope scope_;
  std::vector<Meta<Class>> classes_;
  std::vector<const Loader*> loaders_;
  std::vector<Handle<>> objects_;
  std::string description_;  // Of the latest answer.
  std::string root_description_;
  std::vector<Finding> findings_;
  std::unordered_map<uint64_t, std::string> last_descriptions_;  // By question, to keep each finding once.
  bool can_be_repeated_ = true;
};

}  // namespace ijen
