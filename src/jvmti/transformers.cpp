#include "jvmti/transformers.h"

#include <unordered_map>

#include "jvmti/events.h"
#include "library/packages.h"
#include "linking/bootstraps/direct_linking.h"
#include "loading/class_space.h"
#include "loading/loader.h"
#include "loading/modules.h"
#include "loading/short_cut.h"
#include "loading/versions.h"
#include "runtime/calls.h"

namespace ijen::jvmti {
namespace {

// With loading_mutex.
std::unordered_map<const Class*, std::vector<uint8_t>>& kept_bytes() {
  static auto* const bytes = new std::unordered_map<const Class*, std::vector<uint8_t>>;
  return *bytes;
}

// Before the module system is up, only for an agent that has said that it can cope.
bool sees_bytes(const Env& env, const Thread& thread) {
  return wants(env, thread, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK) &&
         (env.seen_phase() != JVMTI_PHASE_PRIMORDIAL ||
          (env.can(Can::EarlyClassHookEvents) && env.can(Can::AllClassHookEvents)));
}

std::vector<uint8_t> copy_of_bytes(Bytes bytes) { return {bytes.begin(), bytes.end()}; }

void run_transformer(Thread& thread, Env& env, ClassBytes& bytes, Class* redefined) {
  const Bytes given = bytes.transformed ? *bytes.transformed : bytes.given;
  const std::string name(bytes.name.value_or(""));
  jint length = 0;
  unsigned char* result = nullptr;
  post_to(env, &Callbacks::ClassFileLoadHook, thread, redefined != nullptr ? mirror_of(*redefined) : Handle<>(),
          bytes.loader.object(), bytes.name ? name.c_str() : nullptr, Handle<>(bytes.protection_domain),
          static_cast<jint>(given.size()), given.data(), &length, &result);
  if (result == nullptr) return;
  const Bytes changed(result, std::max(length, 0));
  if (!std::ranges::equal(changed, given)) {
    if (env.can(Can::RetransformClasses) && !bytes.to_retransform) bytes.to_retransform = copy_of_bytes(given);
    bytes.transformed = copy_of_bytes(changed);
  }
  std::free(result);
}

}  // namespace

void run_transformers(Thread& thread, ClassBytes& bytes, Class* redefined, Transformers which) {
  for (const bool retransforms : {false, true}) {
    if (!retransforms && which == Transformers::Retransforming) continue;
    for (Env* env : Environments()) {
      if (env->can(Can::RetransformClasses) == retransforms && sees_bytes(*env, thread))
        run_transformer(thread, *env, bytes, redefined);
    }
  }
}

void adopt_transformed_class(Thread& thread, Class& klass, ClassBytes& bytes) {
  keep_bytes_to_retransform(klass, std::move(bytes.to_retransform));
  if (klass.loader->is_boot()) {
    const auto original = parse_class_file(bytes.given, {.expected_name = {}, .trusted = true});
    if (const auto* file = std::get_if<OwnedClassFile>(&original)) mark_rewritten_methods(klass, **file);
  }
  prepare_for_agent_code(thread, klass);
}

void prepare_for_agent_code(Thread& thread, Class& klass) {
  if (klass.loader->is_boot()) {
    loader_short_cut_is_closed = true;
    if (packages::links_call_sites(klass.package())) direct_linking_is_closed = true;
  }
  if (phase != JVMTI_PHASE_LIVE || !klass.module->is_named()) return;
  // Once for each module, and noted first: the call may load and transform more of its classes.
  if (const Locked locked(loading_mutex); std::exchange(klass.module->has_agent_code, true)) return;
  HandleScope scope(thread);
  if (!upcall(thread, KnownMethod::Modules_transformedByAgent, {scope.root(klass.module->object())}).ok())
    thread.exception = nullptr;
}

std::vector<uint8_t> bytes_to_retransform(const Class& klass) {
  const Locked locked(loading_mutex);
  const auto found = kept_bytes().find(&klass);
  return found != kept_bytes().end() ? found->second : copy_of_bytes(klass.file->bytes());
}

void keep_bytes_to_retransform(const Class& klass, std::optional<std::vector<uint8_t>> bytes) {
  const Locked locked(loading_mutex);
  kept_bytes().erase(&klass);
  if (bytes) kept_bytes().emplace(&klass, std::move(*bytes));
}

void forget_bytes_of_dead_classes() {
  std::erase_if(kept_bytes(), [](const auto& row) { return row.first->has(trait::kDead); });
}

}  // namespace ijen::jvmti
