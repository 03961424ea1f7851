#include "loading/cached_verification.h"

#include "cache/store.h"

namespace ijen {
namespace {

cache::Key key_of_verification(const ClassFile& file) { return {cache::Kind::Verification, file.digest()}; }

// A note is the question, a truth value, and names, each after its hash and its length.
class NoteReader {
 public:
  explicit NoteReader(Bytes notes) : at_(notes.data()), end_(at_ + notes.size()) {}

  bool is_done() const { return at_ == end_; }
  template <class T>
  T take() {
    return load_unaligned<T>(std::exchange(at_, at_ + sizeof(T)));
  }
  Name name() {
    const auto hash = take<uint32_t>();
    const auto size = take<uint32_t>();
    return {{reinterpret_cast<const char*>(std::exchange(at_, at_ + size)), size}, hash};
  }

 private:
  const uint8_t* at_;
  const uint8_t* end_;
};

}  // namespace

void RecordingOracle::note(Question question, bool answer, std::initializer_list<Name> names) {
  Noted noted{.hash = static_cast<uint32_t>(question), .start = static_cast<uint32_t>(notes_.size())};
  notes_ += {static_cast<char>(question), static_cast<char>(answer)};
  for (const Name name : names) {
    const uint32_t prefix[] = {name.hash(), static_cast<uint32_t>(name.text().size())};
    notes_.append(reinterpret_cast<const char*>(prefix), sizeof prefix).append(name.text());
    noted.hash = noted.hash * 31 + name.hash();
  }
  noted.size = notes_.size() - noted.start;
  Noted& earlier = recent_[noted.hash % recent_.size()];
  if (earlier.hash == noted.hash && notes_.compare(earlier.start, earlier.size, notes_, noted.start) == 0) {
    notes_.resize(noted.start);
  } else {
    earlier = noted;
  }
}

std::optional<ClassOracle::Facts> RecordingOracle::facts(Name class_name) {
  const std::optional<Facts> answer = oracle_.facts(class_name);
  if (answer) note(Question::Facts, answer->is_interface, {class_name, answer->super_name});
  return answer;
}

std::optional<bool> RecordingOracle::extends(Name class_name, Name ancestor) {
  const std::optional<bool> answer = oracle_.extends(class_name, ancestor);
  if (answer) note(Question::Extends, *answer, {class_name, ancestor});
  return answer;
}

std::optional<Name> RecordingOracle::common_superclass(Name first, Name second) {
  const std::optional<Name> answer = oracle_.common_superclass(first, second);
  // The oracle may now take the answer's name for another class than before, so no later question is a repeat.
  recent_ = {};
  if (answer) note(Question::CommonSuperclass, false, {first, second, *answer});
  return answer;
}

bool RecordingOracle::is_protected_elsewhere(Name holder, Name name, Name descriptor, bool is_method) {
  // This one fact answers for all the members of most holders, and finding it out loads nothing.
  if (oracle_.extends(file_.name(), holder) == false) {
    note(Question::NotSuperclass, false, {holder});
    return false;
  }
  const bool answer = oracle_.is_protected_elsewhere(holder, name, descriptor, is_method);
  note(is_method ? Question::ProtectedMethod : Question::ProtectedField, answer, {holder, name, descriptor});
  return answer;
}

void RecordingOracle::keep_success() const {
  cache::add(key_of_verification(file_), {reinterpret_cast<const uint8_t*>(notes_.data()), notes_.size()});
}

Replay replay_verification(const ClassFile& file, ClassOracle& oracle) {
  using Question = RecordingOracle::Question;
  const auto notes = cache::find(key_of_verification(file));
  if (!notes) return Replay::Undecided;
  for (NoteReader reader(*notes); !reader.is_done();) {
    const auto question = reader.take<Question>();
    const auto truth = reader.take<bool>();
    const Name subject = reader.name();
    const Name other = question != Question::NotSuperclass ? reader.name() : Name();
    std::optional<bool> is_same;
    if (question == Question::Facts) {
      if (const auto facts = oracle.facts(subject))
        is_same = facts->is_interface == truth && facts->super_name == other;
    } else if (question == Question::Extends) {
      if (const auto extends = oracle.extends(subject, other)) is_same = *extends == truth;
    } else if (question == Question::NotSuperclass) {
      is_same = oracle.extends(file.name(), subject) == false;
    } else if (question == Question::CommonSuperclass) {
      if (const auto common = oracle.common_superclass(subject, other)) is_same = *common == reader.name();
    } else {
      const bool is_method = question == Question::ProtectedMethod;
      is_same = oracle.is_protected_elsewhere(subject, other, reader.name(), is_method) == truth;
    }
    if (!is_same) return Replay::OracleFailed;
    if (*is_same) continue;
    cache::note_refusal(cache::Kind::Verification, file.name().text(), std::string(subject.text()) + " has changed");
    return Replay::Undecided;
  }
  return Replay::Verified;
}

}  // namespace ijen
