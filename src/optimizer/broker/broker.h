// The optimizer's only window on slots, states of classes, the class hierarchy and the heap. It records what the code
// comes to rely on, and keeps that alive meanwhile. It is used only while the compiler's thread is running.
//
// Whatever can differ between two runs with the same class files must be read here, or cached code would be stale.
#pragma once

#include <map>
#include <vector>

#include "base/function_ref.h"
#include "object/known.h"
#include "optimizer/broker/inquiry.h"
#include "optimizer/ir/graph.h"
#include "optimizer/profile/profile.h"

namespace ijen {

// A field, by the shape of the class that has it or of the object that it is in.
struct FieldMark {
  uint64_t shape;
  uint64_t place;  // An encoded ObjectPart.

  static FieldMark of(Ref<> holder, uint64_t place);
  bool operator==(const FieldMark&) const = default;
};

// How often agents have changed what the optimizer may do. It changes only at a safepoint.
inline constinit uint32_t interventions = 0;

class Broker {
 public:
  struct FoldedCallSite {
    const ir::Node* site;
    const ir::Node* target;
  };

  // Adds to a profile what earlier runs have seen.
  using CompleteProfile = FunctionRef<void(Method&, Profile&)>;

  Broker(Thread& thread, ir::Graph& graph, Class& root, bool folds_call_sites, CompleteProfile complete_profile)
      : thread_(thread),
        graph_(graph),
        inquiry_(thread, root),
        folds_call_sites_(folds_call_sites),
        complete_profile_(complete_profile) {}

  // These have other values in each run, so code that folded them could not be used again.
  void do_not_fold(std::vector<FieldMark> fields) { unfolded_ = std::move(fields); }
  const Inquiry& inquiry() const { return inquiry_; }

  // Lets a collection happen. Any class that has not come from the broker may be gone afterwards.
  // False if an agent has changed something meanwhile: then nothing more may be asked.
  bool poll() {
    thread_.poll();
    return !is_outdated();
  }
  bool is_outdated() const { return epoch_ != interventions; }

  // The code names the class, and must go when that does.
  Class& keep(Class& klass);
  // The same for a class that has not come from the broker. Another run may take a class that is just like it, so it
  // must be one that the code only speculates on, or one of the boot loader.
  Class& adopt(Class& klass);
  Class& known_class(KnownClass id) { return *inquiry_.ask({Topic::Known, 0, static_cast<uint64_t>(id)}).klass; }
  // Null unless it is initialized.
  Class* initialized_class(KnownClass id);
  Class& primitive_array(BasicType type) {
    return *inquiry_.ask({Topic::PrimitiveArray, 0, static_cast<uint64_t>(type)}).klass;
  }

  // Each of these is null or false until the program has got so far.
  Class* array_class(Class& element) { return ask(Topic::ArrayClass, element).klass; }
  bool is_linked(Class& klass) { return ask(Topic::IsLinked, klass).exists; }
  bool is_initialized(Class& klass) { return ask(Topic::IsInitialized, klass).exists; }
  Class* class_in_descriptor(Class& user, PoolIndex descriptor, size_t offset) {
    return ask(Topic::ClassInDescriptor, user, NameInDescriptor{descriptor, offset}.encoded()).klass;
  }
  Class* resolved_class(Class& user, PoolIndex index) { return ask(Topic::ResolvedClass, user, index).klass; }
  Field* resolved_field(Class& user, PoolIndex index) { return ask(Topic::ResolvedField, user, index).field; }
  Method* resolved_method(Class& user, PoolIndex index) { return ask(Topic::ResolvedMethod, user, index).method; }
  Class* referenced_class(Class& user, PoolIndex index) { return ask(Topic::ReferencedClass, user, index).klass; }
  Method* special_target(Class& user, PoolIndex index) { return ask(Topic::SpecialTarget, user, index).method; }
  Method* linked_target(Class& user, uint32_t slot) { return ask(Topic::LinkedTarget, user, slot).method; }
  ir::Node* constant(Class& user, uint32_t number);

  // Of a call that has a linked_target().
  ir::Node* appendix(Class& user, uint32_t slot) {
    return object(ask(Topic::Appendix, user, user.file->appendix_number(slot)).object);
  }
  // Whether it is an intrinsic that leaves the heap alone.
  bool only_reads(Method& method);
  const Profile& profile_of(Method& method);
  // Those whose bytecode is part of the code. This gives the method's place among them.
  size_t note_parsed(Method& method);
  const std::vector<Meta<Method>>& parsed() const { return parsed_; }

  ir::Node* mirror(Class& klass) { return object(ask(Topic::Mirror, klass).object); }
  size_t object_count() const { return objects_.size(); }
  // Whether the code must go when it dies, even if no node names it.
  bool is_needed(size_t number) const { return objects_[number].is_needed; }

  // Of nodes that are objects.
  Class& mirrored_class(const ir::Node* mirror) { return *ask(Topic::MirroredClass, mirror).klass; }
  int32_t length_of(const ir::Node* array) { return static_cast<int32_t>(ask(Topic::Length, array).bits); }
  // Null unless it is a method handle or a MemberName that has one.
  Method* handle_target(const ir::Node* handle) { return ask(Topic::HandleTarget, handle).method; }
  Method* member_target(const ir::Node* member) { return ask(Topic::MemberTarget, member).method; }

  // The value of a field or an element that can never change again, or null.
  ir::Node* constant_field(const ir::Node* holder, const Field& field);
  ir::Node* constant_element(const ir::Node* array, int64_t index, BasicType type);

  // Whether no linked class overrides it. If one comes to, the code is invalidated.
  bool assume_final(Method& method);
  const std::vector<Meta<Method>>& assumed_final() const { return assumed_final_; }

  // Whether some thread is running its initializer. The code is retired when that ends, and serves no other run.
  bool assume_initializing(Class& klass);
  const std::vector<Meta<Class>>& assumed_initializing() const { return assumed_initializing_; }
  // If one of these is given another target, the code is invalidated.
  const std::vector<FoldedCallSite>& call_sites() const { return call_sites_; }
  bool call_sites_are_unchanged() const;

 private:
  struct Kept {
    ir::Node* node = nullptr;
    bool is_needed = false;
  };

  Answer ask(Topic topic, Class& klass, uint64_t operand = 0) {
    return inquiry_.ask({topic, inquiry_.number_of(klass), operand});
  }
  Answer ask(Topic topic, Class& klass, PoolIndex index) { return ask(topic, klass, static_cast<uint16_t>(index)); }
  Answer ask(Topic topic, const ir::Node* object, uint64_t operand = 0) {
    return inquiry_.ask({topic, static_cast<uint64_t>(object->value), operand});
  }

  ir::Node* object(Ref<> value);
  ir::Node* fold_call_site(const ir::Node* site);
  Ref<> object_of(const ir::Node* node) const { return inquiry_.object_at(node->value); }
  ir::Node* constant(BasicType type, const Answer& answer, int stable_dimensions);

  Thread& thread_;
  ir::Graph& graph_;
  Inquiry inquiry_;
  bool folds_call_sites_;
  uint32_t epoch_ = interventions;
  CompleteProfile complete_profile_;
  std::vector<FieldMark> unfolded_;
  std::vector<FoldedCallSite> call_sites_;
  std::vector<Kept> objects_;  // By the inquiry's numbers.
  std::vector<Meta<Method>> assumed_final_;
  std::vector<Meta<Class>> assumed_initializing_;
  std::map<Method*, Profile> profiles_;
  std::vector<Meta<Method>> parsed_;
};

}  // namespace ijen
