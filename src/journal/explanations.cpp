#include "journal/explanations.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/flags.h"
#include "base/log.h"
#include "base/mutex.h"
#include "base/text.h"
#include "explain/explanation.h"
#include "journal/describe.h"
#include "journal/faults.h"
#include "journal/journal.h"
#include "journal/requests.h"
#include "loading/boot_files.h"

namespace ijen {
namespace {

thread_local const UncaughtScope* uncaught_scope = nullptr;

// A pool's threads may die of one fault by the thousand.
bool is_first_mention(const explain::Fault& fault) {
  constexpr size_t kMostExplanations = 100;
  static constinit Mutex<LockRank::Explanations> mutex;
  static auto* const mentioned = new std::set<std::string>;
  const Locked locked(mutex);
  return mentioned->size() < kMostExplanations &&
         mentioned->insert(fault.kind + fault.subject.name + fault.member + fault.descriptor).second;
}

// Which loader of that type the caller has asked: its thread's, its own, or the only one. Null if there is no telling.
const Loader* likely_loader(const Thread& thread, const Class& caller, const Class& type) {
  auto is_of_type = [&](Ref<> object) { return object && object->klass().is_subtype_of(type); };
  if (const Ref<> context = known::Thread_contextClassLoader.get(thread.java.current); is_of_type(context))
    return &Loader::of(context);
  if (is_of_type(caller.loader->object())) return caller.loader;
  std::vector<const Loader*> candidates;
  const Locked locked(loading_mutex);
  Loader::for_each([&](const Loader& loader) {
    if (is_of_type(loader.object())) candidates.push_back(&loader);
  });
  return candidates.size() == 1 ? candidates.front() : nullptr;
}

// ClassLoader.loadClass and Class.cast throw without the VM's knowing, so only the stack trace tells of them.
std::optional<explain::Fault> infer_fault(Thread& thread, Ref<> throwable) {
  const std::span<const RecordedFrame> all = recorded_frames(throwable);
  const auto asker =
      std::ranges::find_if_not(all, [](RecordedFrame frame) { return only_passes_request_on(frame.method()); });
  if (asker == all.begin() || asker == all.end()) return std::nullopt;
  const Class& caller = *asker->method().holder;
  explain::Fault fault;
  fault.work.frames = describe_frames({&*asker, 1});
  const std::string message = message_of(throwable);
  std::string_view rest = message;
  if (is_exactly(throwable, KnownClass::ClassCastException) && consume_prefix(rest, "Cannot cast ")) {
    fault.kind = explain::fault::kSameName;
    fault.subject.name = take_until(rest, ' ');
    return rest == "to " + fault.subject.name ? std::optional(fault) : std::nullopt;
  }
  if (!is_exactly(throwable, KnownClass::ClassNotFoundException) || message.empty() ||
      message.find(' ') != std::string::npos)
    return std::nullopt;
  const Loader* asked = likely_loader(thread, caller, *all.front().method().holder);
  if (asked == nullptr) return std::nullopt;
  fault.kind = explain::fault::kMissingClass;
  fault.subject = describe_copy(message, *asked);
  fault.caller = describe_copy(caller);
  return fault;
}

bool may_have_explanation(Ref<> throwable) {
  return is_instance(throwable, KnownClass::LinkageError) ||
         is_instance(throwable, KnownClass::ClassNotFoundException) ||
         is_instance(throwable, KnownClass::ClassCastException) || is_instance(throwable, KnownClass::OutOfMemoryError);
}

std::optional<explain::Fault> fault_behind(Thread& thread, Ref<> throwable) {
  constexpr int kLongestChain = 64;
  std::optional<std::vector<explain::Fault>> faults;
  for (int depth = 0; throwable && depth < kLongestChain; throwable = cause_of(throwable), ++depth) {
    if (!may_have_explanation(throwable)) continue;
    if (!faults) faults = recent_faults();
    if (const explain::Fault* found =
            explain::find_fault(*faults, throwable->klass().java_name(), message_of(throwable)))
      return *found;
    if (std::optional<explain::Fault> inferred = infer_fault(thread, throwable)) return inferred;
    const std::vector<explain::Fault> requests = failed_requests();
    if (const explain::Fault* found =
            explain::find_fault(requests, throwable->klass().java_name(), message_of(throwable)))
      return *found;
  }
  return std::nullopt;
}

std::string explanation_in_vm(Thread& thread, const explain::Fault& fault) {
  if (fault.kind == explain::fault::kMetaspace) return plain_explanation(fault);
  const std::vector<explain::LoaderRecord> loaders = describe_loaders(thread, true);
  const std::vector<explain::Fault> faults = recent_faults();
  std::vector<explain::ClassRecord> copies;
  for (const Class* klass : published_classes()) {
    if (klass->java_name() == fault.subject.name) copies.push_back(describe_class(*klass));
  }

  const Stopped stopped(thread);
  std::map<std::string, JarOrFolder> opened;
  auto read = [&](const std::string& place, const std::string& name, std::vector<uint8_t>& out) {
    return opened.try_emplace(place, place).first->second.read(name, out);
  };
  return explain::explanation_of(fault, {loaders, copies, faults, read});
}

void print_explanation(Thread& thread, const explain::Fault& fault) {
  if (!is_first_mention(fault)) return;
  const std::string text = "\n" + explanation_in_vm(thread, fault);
  const Stopped stopped(thread);
  write_console(Console::Err, text);
}

}  // namespace

void explain_uncaught(Thread& thread, Handle<> throwable) {
  if (!flags.ExplainErrors) return;
  if (const std::optional<explain::Fault> fault = fault_behind(thread, throwable)) print_explanation(thread, *fault);
}

UncaughtScope::UncaughtScope(Thread& thread, Handle<> throwable) : thread_(thread), throwable_(throwable) {
  uncaught_scope = this;
}

UncaughtScope::~UncaughtScope() { explain_before_exit(thread_); }

void UncaughtScope::explain_before_exit(Thread& thread) {
  if (const UncaughtScope* scope = std::exchange(uncaught_scope, nullptr)) explain_uncaught(thread, scope->throwable_);
}

std::string plain_explanation(const explain::Fault& fault) {
  auto read_nothing = [](const std::string& /*place*/, const std::string& /*name*/, std::vector<uint8_t>& /*out*/) {
    return false;
  };
  return explain::explanation_of(fault, {{}, {}, {}, read_nothing});
}

}  // namespace ijen
