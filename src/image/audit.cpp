#include "image/audit.h"

#include <algorithm>

#include "library/columns.h"
#include "library/other_programs.h"
#include "library/rows.h"
#include "loading/initialize.h"
#include "loading/loader.h"
#include "loading/unload.h"

namespace ijen::image {
namespace {

struct Rule {
  enum class Kind : uint8_t { Kept, Except, Renewed, Field, Property, Question, Asks };
  Kind kind;
  known::Versions versions;
  std::string_view text;
  std::string_view member = {};
  FieldRule field_kind = {};
  Step step = {};
};

constexpr Rule kRules[] = {
#define KEPT(name, versions) {Rule::Kind::Kept, known::versions, name},
#define EXCEPT(name, versions) {Rule::Kind::Except, known::versions, name},
#define RENEWED(name, when, versions) {Rule::Kind::Renewed, known::versions, name, {}, {}, Step::when},
#define FORGET(name, field, versions) {Rule::Kind::Field, known::versions, name, field, FieldRule::Forget},
#define RETAIN(name, field, versions) {Rule::Kind::Field, known::versions, name, field, FieldRule::Retain},
#define TAKEN_BACK(name, field, versions) {Rule::Kind::Field, known::versions, name, field, FieldRule::TakenBack},
#define GRAPH(name, field, versions) {Rule::Kind::Field, known::versions, name, field, FieldRule::Graph},
#define REGISTRY(name, field, versions) {Rule::Kind::Field, known::versions, name, field, FieldRule::Registry},
#define PROPERTY(prefix, versions) {Rule::Kind::Property, known::versions, prefix},
#define QUESTION(name, method, versions) {Rule::Kind::Question, known::versions, name, method},
#define ASKS(name, versions) {Rule::Kind::Asks, known::versions, name},
#include "library/image_audit.def"
#undef KEPT
#undef EXCEPT
#undef RENEWED
#undef FORGET
#undef RETAIN
#undef TAKEN_BACK
#undef GRAPH
#undef REGISTRY
#undef PROPERTY
#undef QUESTION
#undef ASKS
};

// Of one kind, for the version that the VM runs. They are read from columns, which a start need not relocate.
std::vector<Rule> rules_of(Rule::Kind kind) {
  using known::kColumn, known::kTextColumn;
  std::vector<Rule> rules;
  for (size_t i = 0; i < std::size(kRules); ++i) {
    if (kColumn<kRules, &Rule::kind>[i] != kind) continue;
    const known::Versions versions = kColumn<kRules, &Rule::versions>[i];
    if (!versions.contain(known::jdk_version)) continue;
    rules.push_back({kind, versions, kTextColumn<kRules, &Rule::text>[i], kTextColumn<kRules, &Rule::member>[i],
                     kColumn<kRules, &Rule::field_kind>[i], kColumn<kRules, &Rule::step>[i]});
  }
  return rules;
}

bool fits(std::string_view name, std::string_view pattern) {
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
}

bool has_rule(Rule::Kind kind, std::string_view name) {
  return std::ranges::any_of(rules_of(kind), [&](const Rule& rule) { return fits(name, rule.text); });
}

// It has nothing but constants, and perhaps the flag that javac adds for assert statements.
bool is_stateless(const Class& klass) {
  constexpr size_t kLongestToSetFlag = 18;
  bool has_flag = false;
  for (const Field& field : klass.fields()) {
    if (!field.is_static() || (field.is(acc::kFinal) && field.info->constant_value != PoolIndex::None)) continue;
    if (field.name() != other_programs::kAssertionsFlag) return false;
    has_flag = true;
  }
  const Method* initializer = klass.static_initializer();
  return initializer == nullptr || (has_flag && initializer->code().size() <= kLongestToSetFlag);
}

}  // namespace

void for_each_boot_class(FunctionRef<void(Class&)> visit) {
  for_each_space([&](ClassSpace& space) {
    for (Class* klass = space.classes; klass != nullptr; klass = klass->next) {
      if (klass->loader->is_boot()) visit(*klass);
    }
  });
}

std::vector<Class*> renewed_at(Step step) {
  std::vector<Class*> classes;
  for (const Rule& rule : rules_of(Rule::Kind::Renewed)) {
    if (rule.step != step) continue;
    if (Class* klass = Loader::boot().find(Name(rule.text))) classes.push_back(klass);
  }
  return classes;
}

std::vector<Field*> fields_with_rule(FieldRule wanted) {
  std::vector<Field*> fields;
  for (const Rule& rule : rules_of(Rule::Kind::Field)) {
    if (rule.field_kind != wanted) continue;
    const Class* holder = Loader::boot().find(Name(rule.text));
    for (Field& field : holder != nullptr ? holder->fields() : std::span<Field>()) {
      if (fits(field.name().text(), rule.member)) fields.push_back(&field);
    }
  }
  return fields;
}

bool is_renewed(const Class& klass) { return has_rule(Rule::Kind::Renewed, klass.name.text()); }

bool has_provisional_supertype(const Class& klass) {
  if (klass.is_interface()) return false;
  auto is_provisional = [](const Class* supertype) {
    return supertype->has(trait::kProvisional) && is_initialized_with_implementers(*supertype);
  };
  return (klass.super != nullptr && klass.super->has(trait::kProvisional)) ||
         std::ranges::any_of(klass.secondaries(), is_provisional);
}

bool can_stay_initialized(const Class& klass) {
  if (!klass.loader->is_boot() || has_provisional_supertype(klass) || has_rule(Rule::Kind::Except, klass.name.text()))
    return false;
  return klass.has(trait::kHidden) || is_stateless(klass) || has_rule(Rule::Kind::Kept, klass.name.text()) ||
         is_renewed(klass);
}

bool is_question(const Method& method) {
  return std::ranges::any_of(rules_of(Rule::Kind::Question), [&](const Rule& rule) {
    return fits(method.holder->name.text(), rule.text) && fits(method.name().text(), rule.member);
  });
}

bool may_ask_questions(const Class& klass) {
  const std::string_view name = klass.name.text();
  const bool keeps_state =
      has_rule(Rule::Kind::Kept, name) || has_rule(Rule::Kind::Kept, name.substr(0, name.find('$')));
  return !keeps_state || has_rule(Rule::Kind::Asks, name);
}

bool was_read_by_kept_class(std::string_view property_key) {
  return std::ranges::any_of(rules_of(Rule::Kind::Property),
                             [&](const Rule& rule) { return property_key.starts_with(rule.text); });
}

}  // namespace ijen::image
