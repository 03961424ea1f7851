#include "tiering/cached/findings.h"

#include <algorithm>

#include "base/log.h"
#include "tiering/cached/early_resolution.h"

namespace ijen {
namespace {

const char* describe_topic(Topic topic) {
  switch (topic) {
    case Topic::ClassWithMark: return "a class of its profile";
    case Topic::Known: return "a class of the JDK";
    case Topic::PrimitiveArray: return "an array class";
    case Topic::Mirror: return "the mirror";
    case Topic::ArrayClass: return "the array class";
    case Topic::IsLinked: return "the linking";
    case Topic::IsInitialized: return "the initialization";
    case Topic::ClassInDescriptor: return "a declared type";
    case Topic::ResolvedClass: return "a class reference";
    case Topic::ResolvedField: return "a field reference";
    case Topic::ResolvedMethod: return "a method reference";
    case Topic::ReferencedClass: return "an interface reference";
    case Topic::SpecialTarget: return "a special call";
    case Topic::LinkedTarget: return "a linked call";
    case Topic::Constant: return "a constant";
    case Topic::Appendix: return "an appendix";
    case Topic::IsNotOverridden: return "the overriding of a method";
    case Topic::OnlyReads: return "an intrinsic";
    case Topic::FinalField: return "a final field";
    case Topic::StableField: return "a stable field";
    case Topic::StableElement: return "an element";
    case Topic::Length: return "the length";
    case Topic::MirroredClass: return "the class";
    case Topic::HandleTarget: return "the form";
    case Topic::MemberTarget: return "the target";
    case Topic::CallSiteTarget: return "the target";
  }
  __builtin_unreachable();
}

CodeLoading::Outcome outcome_of_difference(Topic topic, const Answer& answer) {
  using enum CodeLoading::Outcome;
  if (!answer.exists) {
    // Any other question may find its answer once the program has got further.
    const bool is_final = topic == Topic::IsNotOverridden || topic == Topic::OnlyReads;
    return is_final ? OtherClass : TooEarly;
  }
  // These change as a program warms up, and may yet become what the code has.
  if (topic == Topic::HandleTarget || topic == Topic::CallSiteTarget) return TooEarly;
  const bool is_value_in_object = subject_of(topic) == Subject::Object && answer.klass == nullptr;
  return is_value_in_object ? OtherValue : OtherClass;
}

CodeLoading describe_difference(const Inquiry& inquiry, Question question, const Answer& answer) {
  CodeLoading difference{outcome_of_difference(question.topic, answer)};
  if (log_enabled(LogTag::Cache)) {
    const std::string text = describe_question(inquiry, question);
    const bool is_different = answer.exists || question.topic == Topic::IsNotOverridden;
    difference.reason = is_different ? text + " is different" : "it waits for " + text;
  }
  if (question.topic == Topic::FinalField && question.asks_for_number())
    difference.number = FieldMark::of(inquiry.object_at(question.subject), question.operand);
  return difference;
}

}  // namespace

std::string describe_question(const Inquiry& inquiry, Question question) {
  std::string topic = describe_topic(question.topic);
  if (subject_of(question.topic) == Subject::None) return topic;
  if (subject_of(question.topic) == Subject::Class)
    return topic + " of " + inquiry.class_at(question.subject).java_name();
  const Ref<> object = inquiry.object_at(question.subject);
  const Class& klass = object->klass().kind == ClassKind::Mirror ? class_of_mirror(object) : object->klass();
  return topic + " of " + klass.java_name();
}

void write_findings(RecordWriter& out, const Inquiry& inquiry, bool of_numbers) {
  auto is_wanted = [&](const Finding& finding) { return finding.question.asks_for_number() == of_numbers; };
  out.put<uint32_t>(std::ranges::count_if(inquiry.findings(), is_wanted));
  for (const Finding& finding : inquiry.findings()) {
    if (!is_wanted(finding)) continue;
    out.put(finding.question);
    out.put_text(finding.description);
  }
}

std::optional<CodeLoading> find_difference(Thread& thread, Inquiry& inquiry, RecordReader& in) {
  for (auto left = in.get<uint32_t>(); left > 0; --left) {
    const auto question = in.get<Question>();
    const std::string_view expected = in.get_text();
    Answer answer = inquiry.look_up(question);
    if (!answer.exists && subject_of(question.topic) == Subject::Class) {
      resolve_early(thread, inquiry.class_at(question.subject), question);
      answer = inquiry.look_up(question);
    }
    if (!answer.exists) return describe_difference(inquiry, question, answer);
    const std::string_view description = inquiry.take_in(answer);
    if (description != expected) return describe_difference(inquiry, question, answer);
  }
  return std::nullopt;
}

}  // namespace ijen
