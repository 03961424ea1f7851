#include "loading/lambda_names.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/fatal.h"
#include "classfile/equivalence.h"
#include "classfile/parser.h"

namespace ijen {
namespace {

using Bodies = std::vector<const MethodInfo*>;

// javac's lambda$main$0, Kotlin's main$lambda$0 and main$lambda-0, and Scala's $anonfun$main$1.
bool is_named_like_a_body(std::string_view name) {
  return name.starts_with("lambda$") ||
         std::ranges::any_of(std::array{"$lambda$", "$lambda-", "$anonfun$"},
                             [&](const char* mark) { return name.find(mark) != std::string_view::npos; });
}

// What the bodies have in common among which a compiler may shift its numbers.
std::string without_digits(std::string_view name) {
  std::string rest(name);
  std::erase_if(rest, [](char letter) { return letter >= '0' && letter <= '9'; });
  return rest;
}

// The method of `file` that a reference to `method` of `other` would find.
const MethodInfo* find_namesake(const ClassFile& file, const ClassFile& other, const MethodInfo& method) {
  for (const MethodInfo& candidate : file.methods()) {
    if (file.utf8(candidate.name) == other.utf8(method.name) &&
        file.utf8(candidate.descriptor) == other.utf8(method.descriptor))
      return &candidate;
  }
  return nullptr;
}

// The bodies of a file's lambdas.
struct LambdaBodies {
  explicit LambdaBodies(const ClassFile& class_file) : file(class_file) {
    // Streams hold the name of a serializable lambda's body, which its class compares with a string constant.
    std::set<std::string_view> strings;
    for (size_t i = 1; i < file.pool().size(); ++i) {
      const auto index = static_cast<PoolIndex>(i);
      if (file.tag(index) == Tag::String) strings.insert(file.text(index).text());
    }
    for (const MethodInfo& method : file.methods()) {
      const std::string_view name = file.utf8(method.name).text();
      const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
      const bool is_body = (method.flags & acc::kSynthetic) != 0 && (method.flags & acc::kPrivate) != 0 &&
                           method.code_length != 0 && stem.starts_with("lambda$") && stem.ends_with('$') &&
                           stem != name;
      if (is_body && !strings.contains(name)) {
        by_stem[stem].push_back(&method);
        by_name[name] = &method;
      } else if (method.code_length != 0 && is_named_like_a_body(name)) {
        fixed_by_family[without_digits(name)].push_back(&method);
      }
    }
  }

  const MethodInfo* find(Name name) const {
    const auto found = by_name.find(name.text());
    return found != by_name.end() ? found->second : nullptr;
  }

  const ClassFile& file;
  std::map<std::string_view, Bodies> by_stem;  // lambda$main$3 has the stem lambda$main$.
  std::map<std::string_view, const MethodInfo*> by_name;
  std::map<std::string, Bodies> fixed_by_family;  // These may not be renamed, and are in neither of the others.
};

class LambdaNaming {
 public:
  LambdaNaming(const Class& klass, const ClassFile& next) : klass_(klass), old_(*klass.file), next_(next) {
    for (const Class* version = &klass; version != nullptr; version = version->previous_version) {
      for (const Method& method : version->methods()) past_names_.insert(method.name().text());
    }
    for (const auto& [stem, bodies] : next_.by_stem) name_bodies(stem, old_.by_stem[stem], bodies);
  }

  const std::map<PoolIndex, std::string>& changes() const { return changes_; }

  // A refusal if an object that exists might come to run another lambda's body, by a name that cannot be changed.
  std::optional<LastingNames> check_fixed_names() {
    for (const auto& [family, bodies] : next_.fixed_by_family) {
      const Bodies& old_bodies = old_.fixed_by_family[family];
      for (const MethodInfo* body : bodies) {
        if (!takes_anothers_name(*body, old_bodies, bodies)) continue;
        return LastingNames{
            .fault = bodies.size() < old_bodies.size() ? VersionFault::MethodDeleted : VersionFault::MethodAdded,
            .complaint = fmt::format("{} may be another lambda than before", next_.file.utf8(body->name).text())};
      }
    }
    return std::nullopt;
  }

 private:
  // Bodies that no compiler made may name one another without end.
  static constexpr int kDeepestNesting = 32;

  bool have_same_type(const MethodInfo* old, const MethodInfo* body) const {
    return old_.file.utf8(old->descriptor) == next_.file.utf8(body->descriptor) &&
           ((old->flags ^ body->flags) & acc::kStatic) == 0;
  }

  // A body names those of the lambdas inside it. Their numbers shift too, so they are compared by their code.
  bool is_unchanged(const MethodInfo* old, const MethodInfo* body, int depth = 0) {
    if (depth > kDeepestNesting || !have_same_type(old, body)) return false;
    auto names_match = [&](Name old_name, Name name) {
      const MethodInfo* old_inner = old_.find(old_name);
      const MethodInfo* inner = next_.find(name);
      if (old_inner == nullptr || inner == nullptr) return old_name == name;
      const auto [verdict, is_new] = inner_verdicts_.try_emplace({old_inner, inner}, false);
      if (is_new) verdict->second = is_unchanged(old_inner, inner, depth + 1);
      return verdict->second;
    };
    return have_same_code(old_.file, *old, next_.file, *body, names_match);
  }

  // The lists have the fixed bodies of its family.
  bool takes_anothers_name(const MethodInfo& body, const Bodies& old_bodies, const Bodies& bodies) {
    const MethodInfo* old = find_namesake(old_.file, next_.file, body);
    if (old == nullptr) return takes_a_removed_name(body);
    if (is_unchanged(old, &body)) return false;
    // It counts as an edit in place if no name comes or goes, and no code has moved to this name or from it.
    auto has_moved = [&](const MethodInfo* other) {
      const MethodInfo* other_old = find_namesake(old_.file, next_.file, *other);
      return other_old == nullptr ||
             (!is_unchanged(other_old, other) && (is_unchanged(other_old, &body) || is_unchanged(old, other)));
    };
    return old_bodies.size() != bodies.size() || std::ranges::any_of(bodies, has_moved);
  }

  // Objects may be left of a lambda that an earlier redefinition removed.
  bool takes_a_removed_name(const MethodInfo& body) const {
    for (const Class* version = klass_.previous_version; version != nullptr; version = version->previous_version) {
      if (const MethodInfo* removed = find_namesake(*version->file, next_.file, body))
        return !have_same_code(*version->file, *removed, next_.file, body);
    }
    return false;
  }

  // Both lists are in the order of the source. A body that has found its counterpart is made null in its list.
  void name_bodies(std::string_view stem, Bodies old_bodies, Bodies bodies) {
    auto pair_up = [&](const MethodInfo*& old, const MethodInfo*& body) {
      rename(*body, old_.file.utf8(old->name).text());
      old = body = nullptr;
    };
    auto pair_if_unchanged = [&](const MethodInfo*& old, const MethodInfo*& body) {
      if (old != nullptr && body != nullptr && is_unchanged(old, body)) pair_up(old, body);
    };
    // Of several with the same code, the one in the same place comes first.
    if (old_bodies.size() == bodies.size()) {
      for (size_t i = 0; i < bodies.size(); ++i) pair_if_unchanged(old_bodies[i], bodies[i]);
    }
    for (const MethodInfo*& body : bodies) {
      for (const MethodInfo*& old : old_bodies) pair_if_unchanged(old, body);
    }

    const bool rest_lines_up =
        std::ranges::equal(old_bodies, bodies, [&](const MethodInfo* old, const MethodInfo* body) {
          return old == nullptr || body == nullptr ? old == body : have_same_type(old, body);
        });
    for (size_t i = 0; i < bodies.size(); ++i) {
      if (bodies[i] == nullptr) continue;
      if (rest_lines_up) {
        pair_up(old_bodies[i], bodies[i]);
      } else if (past_names_.contains(next_.file.utf8(bodies[i]->name).text())) {
        rename(*bodies[i], unused_name(stem));
      }
    }
  }

  std::string unused_name(std::string_view stem) {
    for (;;) {
      std::string name = fmt::format("{}{}", stem, next_number_++);
      auto has_it = [&](const MethodInfo& method) { return next_.file.utf8(method.name).text() == name; };
      if (!past_names_.contains(name) && std::ranges::none_of(next_.file.methods(), has_it)) return name;
    }
  }

  void rename(const MethodInfo& body, std::string_view name) {
    if (next_.file.utf8(body.name).text() != name) changes_.emplace(body.name, name);
  }

  const Class& klass_;
  LambdaBodies old_;
  LambdaBodies next_;
  std::map<std::pair<const MethodInfo*, const MethodInfo*>, bool> inner_verdicts_;
  std::set<std::string_view> past_names_;
  std::map<PoolIndex, std::string> changes_;  // In the order of the pool, and so of the bytes.
  int next_number_ = 0;
};

}  // namespace

LastingNames with_lasting_lambda_names(const Class& klass, Bytes class_file) {
  const auto parsed = parse_class_file(class_file, {.expected_name = {}, .preview_enabled = true});
  const auto* file = std::get_if<OwnedClassFile>(&parsed);
  if (file == nullptr) return {};
  const ClassFile& next = **file;
  LambdaNaming naming(klass, next);
  if (std::optional<LastingNames> refusal = naming.check_fixed_names()) return std::move(*refusal);
  if (naming.changes().empty()) return {};
  // A method and the references to it share one Utf8 entry, whose text follows its length.
  std::vector<uint8_t> bytes;
  const uint8_t* copied = next.bytes().data();
  for (const auto& [index, name] : naming.changes()) {
    const std::string_view old_name = next.utf8(index).text();
    const auto* text = reinterpret_cast<const uint8_t*>(old_name.data());
    bytes.insert(bytes.end(), copied, text - sizeof(uint16_t));
    bytes.insert(bytes.end(), {static_cast<uint8_t>(name.size() >> 8), static_cast<uint8_t>(name.size())});
    bytes.insert(bytes.end(), name.begin(), name.end());
    copied = text + old_name.size();
  }
  bytes.insert(bytes.end(), copied, next.bytes().data() + next.bytes().size());
  return {.class_file = std::move(bytes)};
}

}  // namespace ijen
