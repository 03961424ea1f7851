#include "loading/constraints.h"

#include <map>
#include <memory>
#include <utility>

#include "library/packages.h"
#include "loading/access.h"
#include "loading/journal.h"
#include "runtime/exceptions.h"

namespace ijen {
namespace {

// Loaders that must agree on one name. Joined agreements form a tree, whose root speaks for all.
struct Agreement {
  Class* klass = nullptr;  // Once any of the loaders has it.
  std::shared_ptr<Agreement> joined;
};
using SharedAgreement = std::shared_ptr<Agreement>;
using Key = std::pair<Loader*, std::string>;
using KeyView = std::pair<Loader*, std::string_view>;

struct KeyOrder {
  using is_transparent = void;
  bool operator()(KeyView a, KeyView b) const { return a < b; }
};
using Agreements = std::map<Key, SharedAgreement, KeyOrder>;

constinit Mutex<LockRank::Constraints> agreements_mutex;

Agreements& agreements() {
  static auto* const all = new Agreements;
  return *all;
}

Agreement& root_of(SharedAgreement& agreement) {
  while (agreement->joined != nullptr) agreement = SharedAgreement(agreement->joined);
  if (agreement->klass != nullptr && is_being_unloaded(*agreement->klass)) agreement->klass = nullptr;
  return *agreement;
}

SharedAgreement& agreement_of(Loader& loader, Name name) {
  auto found = agreements().find(KeyView(&loader, name.text()));
  if (found == agreements().end()) {
    found = agreements().emplace(Key(&loader, name.text()), std::make_shared<Agreement>()).first;
    found->second->klass = loader.find(name);
  }
  root_of(found->second);
  return found->second;
}

// Only the JDK's own loaders may define such a class, so there is just one of each name.
bool is_unique(std::string_view class_name) { return packages::is_reserved(class_name); }

// Takes from the rest of a descriptor the next name that may stand for several classes; empty if there is none.
std::string_view take_ambiguous_name(std::string_view& rest) {
  for (size_t start = rest.find('L'); start != std::string_view::npos; start = rest.find('L')) {
    const size_t end = rest.find(';', start);
    if (end == std::string_view::npos) break;
    const std::string_view name = rest.substr(start + 1, end - start - 1);
    rest.remove_prefix(end + 1);
    if (!is_unique(name)) return name;
  }
  return {};
}

// From here on the loader records a class only with agreements_mutex.
void constrain(Loader& loader) {
  if (loader.is_constrained()) return;
  const Locked locked(loader.mutex());
  loader.is_constrained() = true;
}

// Gives the same class twice, or two nulls, unless the loaders already differ.
std::pair<const Class*, const Class*> impose(Loader& first, Loader& second, Name name) {
  const Class* first_class = first.find(name);
  const Class* second_class = second.find(name);
  if (first_class != nullptr && second_class != nullptr) return {first_class, second_class};

  constrain(first);
  constrain(second);
  const Locked locked(agreements_mutex);
  SharedAgreement* larger = &agreement_of(first, name);
  SharedAgreement* smaller = &agreement_of(second, name);
  if (*larger == *smaller) return {};
  if (larger->use_count() < smaller->use_count()) std::swap(larger, smaller);
  Class*& agreed = (*larger)->klass;
  if (agreed == nullptr) agreed = (*smaller)->klass;
  if ((*smaller)->klass != nullptr && (*smaller)->klass != agreed) return {agreed, (*smaller)->klass};
  (*smaller)->joined = *larger;
  *smaller = *larger;
  return {};
}

}  // namespace

bool needs_constraints(std::string_view descriptor) { return !take_ambiguous_name(descriptor).empty(); }

std::optional<std::string_view> impose_constraints(Loader& first, Loader& second, std::string_view descriptor) {
  if (&first.resolver() == &second.resolver()) return std::nullopt;
  for (std::string_view name; !(name = take_ambiguous_name(descriptor)).empty();) {
    const auto [one, other] = impose(first.resolver(), second.resolver(), Name(name));
    if (one == other) continue;
    loading_journal->constraint_is_violated(*Thread::current(), {one}, *other);
    return name;
  }
  return std::nullopt;
}

Class* try_record_class(Loader& loader, Class& klass) {
  if (Class* existing = loader.find(klass.name)) return existing != &klass ? existing : nullptr;
  if (!loader.is_constrained() || is_unique(klass.name.text())) {
    loader.add(klass);
    return nullptr;
  }
  const Locked locked(agreements_mutex);
  const auto found = agreements().find(KeyView(&loader, klass.name.text()));
  if (found != agreements().end()) {
    Class*& agreed = root_of(found->second).klass;
    if (agreed != nullptr && agreed != &klass) return agreed;
    agreed = &klass;
  }
  loader.add(klass);
  return nullptr;
}

Throws<> record_class(Thread& thread, Loader& loader, Class& klass, std::string_view source) {
  Class* obstacle = nullptr;
  {
    const Locked locked(loader.mutex());
    obstacle = try_record_class(loader, klass);
  }
  if (obstacle == nullptr) return {};
  if (loader.find(klass.name) == obstacle) return raise_duplicate_class(thread, loader, *obstacle);
  loading_journal->constraint_is_violated(thread, {&klass, source}, *obstacle);
  return raise(thread, JavaError::Linkage,
               "loader constraint violation: loader {} wants to load {} {}. A different {} with the same name was "
               "previously loaded by {}. ({})",
               loader.name_and_id(), describe_kind(klass), klass.java_name(), describe_kind(*obstacle),
               obstacle->loader->name_and_id(), describe_origin_and_parent(*obstacle));
}

Thrown raise_duplicate_class(Thread& thread, Loader& loader, Class& existing) {
  return raise(thread, JavaError::Linkage, "loader {} attempted duplicate {} definition for {}. ({})",
               loader.name_and_id(), describe_kind(existing), existing.java_name(),
               describe_origin_and_parent(existing));
}

void forget_dead_constraints() {
  const Locked locked(agreements_mutex);
  std::erase_if(agreements(), [](const auto& entry) { return entry.first.first->is_dead(); });
  for (auto& [key, agreement] : agreements()) root_of(agreement);  // It forgets a dead class.
}

}  // namespace ijen
