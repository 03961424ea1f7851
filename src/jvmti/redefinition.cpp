// Redefining and retransforming classes: all of a request's, or none.
#include "jvmti/redefinition.h"

#include <algorithm>
#include <map>

#include "base/flags.h"
#include "base/log.h"
#include "execution/superseding.h"
#include "jvmti/breakpoints.h"
#include "jvmti/call.h"
#include "jvmti/transformers.h"
#include "loading/class_space.h"
#include "loading/lambda_names.h"
#include "loading/loader.h"
#include "loading/versions.h"
#include "thread/safepoint.h"

namespace ijen::jvmti {
namespace {

struct Request {
  Class* klass;
  std::optional<Bytes> bytes;  // None for a retransformation.
};

// One thread at a time works on a class, so that the transformers' last word is the one that stays. It may come back
// from within a transformer.
class [[nodiscard]] Claim {
 public:
  Claim(Thread& thread, std::span<const Request> requests) : thread_(thread), requests_(requests) {
    for (uint32_t seen = 0; seen = releases, !try_to_take();) {
      const Stopped stopped(thread);
      futex_wait(releases, seen);
    }
  }
  ~Claim() {
    {
      const Locked locked(loading_mutex);
      for (const Request& request : requests_) owners().erase(owners().find(request.klass));
    }
    ++releases;
    futex_wake(releases);
  }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

 private:
  static std::multimap<const Class*, const Thread*>& owners() {
    static auto* const map = new std::multimap<const Class*, const Thread*>;
    return *map;
  }

  bool try_to_take() {
    const Locked locked(loading_mutex);
    for (const Request& request : requests_) {
      const auto found = owners().find(request.klass);
      if (found != owners().end() && found->second != &thread_) return false;
    }
    for (const Request& request : requests_) owners().emplace(request.klass, &thread_);
    return true;
  }

  static inline constinit std::atomic<uint32_t> releases = 0;
  Thread& thread_;
  std::span<const Request> requests_;
};

bool is_modifiable(const Class& klass) { return klass.file != nullptr && !klass.has(trait::kHidden); }

Error error_of(VersionFault fault) {
  switch (fault) {
    case VersionFault::None: break;
    case VersionFault::Format: return JVMTI_ERROR_INVALID_CLASS_FORMAT;
    case VersionFault::ClassFileVersion: return JVMTI_ERROR_UNSUPPORTED_VERSION;
    case VersionFault::Name: return JVMTI_ERROR_NAMES_DONT_MATCH;
    case VersionFault::Verification: return JVMTI_ERROR_FAILS_VERIFICATION;
    case VersionFault::Memory: return JVMTI_ERROR_OUT_OF_MEMORY;
    case VersionFault::Hierarchy: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED;
    case VersionFault::ClassModifiers: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED;
    case VersionFault::ClassAttribute: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED;
    case VersionFault::Fields: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED;
    case VersionFault::MethodAdded: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED;
    case VersionFault::MethodDeleted: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED;
    case VersionFault::MethodModifiers: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED;
  }
  return kOk;
}

struct Change {
  NextVersion next;  // Without a file if the bytes are those that the class has.
  std::optional<std::vector<uint8_t>> to_retransform = {};
};

constinit std::atomic<LastTransformer> last_transformer = nullptr;

void run_last_transformer(Thread& thread, Class& klass, ClassBytes& bytes) {
  const LastTransformer transformer = last_transformer;
  const Bytes given = bytes.transformed ? *bytes.transformed : bytes.given;
  std::optional<std::vector<uint8_t>> result =
      transformer != nullptr ? transformer(thread, klass, given) : std::nullopt;
  if (!result) return;
  if (!bytes.to_retransform) bytes.to_retransform.emplace(given.begin(), given.end());
  bytes.transformed = std::move(result);
}

Error prepare_change(Thread& thread, const Request& request, Change& change) {
  Class& klass = *request.klass;
  const std::vector<uint8_t> original = request.bytes ? std::vector<uint8_t>() : bytes_to_retransform(klass);
  const Handle<> domain = make_handle(thread, known::Class_protectionDomain.get(klass.mirror));
  ClassBytes bytes{*klass.loader, klass.name.text(), domain.place(), request.bytes.value_or(original)};
  run_transformers(thread, bytes, &klass, request.bytes ? Transformers::All : Transformers::Retransforming);
  const bool is_agents_work = request.bytes || bytes.transformed;
  change.next.is_trusted = !is_agents_work && klass.loader->is_boot();
  run_last_transformer(thread, klass, bytes);
  change.to_retransform = std::move(bytes.to_retransform);
  const Bytes result = bytes.transformed ? *bytes.transformed : bytes.given;
  // Agents retransform thousands of classes to change a few, and the others keep their code.
  if (!request.bytes && std::ranges::equal(result, klass.file->bytes())) return kOk;
  const LastingNames names =
      flags.AllowEnhancedClassRedefinition ? with_lasting_lambda_names(klass, result) : LastingNames{};
  change.next.complaint = names.complaint;
  const VersionFault fault = names.fault != VersionFault::None
                                 ? names.fault
                                 : prepare_version(thread, change.next, names.class_file ? *names.class_file : result);
  if (!change.next.complaint.empty())
    log(LogTag::Redefinition, "refused {}: {}", klass.java_name(), change.next.complaint);
  if (fault == VersionFault::None && is_agents_work) prepare_for_agent_code(thread, klass);
  return error_of(fault);
}

// Reflection drops what it has cached of a class when this count changes.
void count_redefinition(std::span<Class* const> classes) {
  for_each_enlisted_class([&](Class& klass) {
    if (klass.mirror &&
        std::ranges::any_of(classes, [&](const Class* changed) { return klass.is_subtype_of(*changed); }))
      ++*known::Class_classRedefinedCount.address(klass.mirror);
  });
}

void commit_changes(std::span<Thread* const> threads, std::span<Change> changes) {
  std::vector<Class*> classes;
  for (Change& change : changes) {
    keep_bytes_to_retransform(*change.next.klass, std::move(change.to_retransform));
    if (change.next.file == nullptr) continue;
    install_version(change.next);
    classes.push_back(change.next.klass);
    if (log_enabled(LogTag::Redefinition))
      log(LogTag::Redefinition, "redefined name={}", change.next.klass->java_name());
  }
  if (classes.empty()) return;
  supersede_code(classes);
  count_redefinition(classes);
  review_redefined_classes(threads, classes);
}

Error serve_requests(Thread& thread, std::span<const Request> requests) {
  if (!std::ranges::all_of(requests, [](const Request& request) { return is_modifiable(*request.klass); }))
    return JVMTI_ERROR_UNMODIFIABLE_CLASS;
  if (!prepare_superseding()) return JVMTI_ERROR_OUT_OF_MEMORY;
  const Claim claim(thread, requests);
  std::vector<Change> changes;
  for (const Request& request : requests)
    JVMTI_TRY(prepare_change(thread, request, changes.emplace_back(Change{{request.klass}})));
  at_safepoint(thread, "RedefineClasses", [&](std::span<Thread* const> threads) { commit_changes(threads, changes); });
  return kOk;
}

Error redefine_classes(Call& call, jint count, const jvmtiClassDefinition& first) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  Error fault = kOk;
  std::vector<Request> requests;
  for (const jvmtiClassDefinition& given : std::span(&first, count)) {
    conversion::fail_if(given.class_bytes == nullptr, fault, JVMTI_ERROR_NULL_POINTER);
    requests.push_back(
        {call.class_from(given.klass, fault), Bytes(given.class_bytes, std::max(given.class_byte_count, 0))});
  }
  return fault != kOk ? fault : serve_requests(call.thread, requests);
}

Error retransform_classes(Call& call, jint count, const jclass& first) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  Error fault = kOk;
  std::vector<Request> requests;
  for (jclass given : std::span(&first, count)) requests.push_back({call.class_from(given, fault), std::nullopt});
  return fault != kOk ? fault : serve_requests(call.thread, requests);
}

Error get_is_modifiable(Call& /*call*/, Class& klass, jboolean& out) { return give(out, is_modifiable(klass)); }

}  // namespace

int retransform_with(Thread& thread, std::span<Class* const> classes, LastTransformer transformer) {
  last_transformer = transformer;
  const HandleScope scope(thread);
  std::vector<Request> requests;
  for (Class* klass : classes) requests.push_back({klass, std::nullopt});
  return serve_requests(thread, requests);
}

void bind_redefinition(Table& table) {
  bind<redefine_classes, Can::RedefineClasses>(table.RedefineClasses);
  bind<retransform_classes, Can::RetransformClasses>(table.RetransformClasses);
  bind<get_is_modifiable>(table.IsModifiableClass);
}

}  // namespace ijen::jvmti
