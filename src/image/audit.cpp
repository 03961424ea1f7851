#include "image/audit.h"

#include <algorithm>

#include "library/other_programs.h"
#include "loading/initialize.h"
#include "loading/loader.h"
#include "loading/unload.h"

namespace ijen::image {
namespace {

struct Rule {
  enum class Kind : uint8_t { Kept, Except, Renewed, Field, Property, Question, Asks };

  Kind kind;
  std::string_view text;
  std::string_view member = {};
  FieldRule field_kind = {};
  Step step = {};
};

constexpr Rule kRules[] = {
#define KEPT(name) {Rule::Kind::Kept, name},
#define EXCEPT(name) {Rule::Kind::Except, name},
#define RENEWED(name, when) {.kind = Rule::Kind::Renewed, .text = (name), .step = Step::when},
#define FORGET(name, field) {Rule::Kind::Field, name, field, FieldRule::Forget},
#define RETAIN(name, field) {Rule::Kind::Field, name, field, FieldRule::Retain},
#define TAKEN_BACK(name, field) {Rule::Kind::Field, name, field, FieldRule::TakenBack},
#define GRAPH(name, field) {Rule::Kind::Field, name, field, FieldRule::Graph},
#define REGISTRY(name, field) {Rule::Kind::Field, name, field, FieldRule::Registry},
#define PROPERTY(prefix) {Rule::Kind::Property, prefix},
#define QUESTION(name, method) {Rule::Kind::Question, name, method},
#define ASKS(name) {Rule::Kind::Asks, name},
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

bool fits(std::string_view name, std::string_view pattern) {
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
}

bool has_rule(Rule::Kind kind, std::string_view name) {
  return std::ranges::any_of(kRules, [&](const Rule& rule) { return rule.kind == kind && fits(name, rule.text); });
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
  for (const Rule& rule : kRules) {
    if (rule.kind != Rule::Kind::Renewed || rule.step != step) continue;
    if (Class* klass = Loader::boot().find(Name(rule.text))) classes.push_back(klass);
  }
  return classes;
}

std::vector<Field*> fields_with_rule(FieldRule wanted) {
  std::vector<Field*> fields;
  for (const Rule& rule : kRules) {
    if (rule.kind != Rule::Kind::Field || rule.field_kind != wanted) continue;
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
  auto is_provisional = [](const Secondary& supertype) {
    return supertype.type->has(trait::kProvisional) && is_initialized_with_implementers(*supertype.type);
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
  return std::ranges::any_of(kRules, [&](const Rule& rule) {
    return rule.kind == Rule::Kind::Question && fits(method.holder->name.text(), rule.text) &&
           fits(method.name().text(), rule.member);
  });
}

bool may_ask_questions(const Class& klass) {
  const std::string_view name = klass.name.text();
  const bool keeps_state =
      has_rule(Rule::Kind::Kept, name) || has_rule(Rule::Kind::Kept, name.substr(0, name.find('$')));
  return !keeps_state || has_rule(Rule::Kind::Asks, name);
}

bool was_read_by_kept_class(std::string_view property_key) {
  return std::ranges::any_of(kRules, [&](const Rule& rule) {
    return rule.kind == Rule::Kind::Property && property_key.starts_with(rule.text);
  });
}

}  // namespace ijen::image
