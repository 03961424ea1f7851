#include "runtime/loading/lambda_names.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/fatal.h"
#include "classfile/equivalence.h"
#include "classfile/parser.h"

namespace ijen {
namespace {

// lambda$main$3 has the stem lambda$main$. A serializable lambda has a hash there too, and streams hold its name.
std::optional<std::string_view> stem_of_body(const ClassFile& file, const MethodInfo& method) {
  const std::string_view name = file.utf8(method.name).text();
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  const bool is_body = (method.flags & acc::kSynthetic) != 0 && (method.flags & acc::kPrivate) != 0 &&
                       method.code_length != 0 && stem.starts_with("lambda$") && stem.ends_with('$') && stem != name;
  if (!is_body || std::ranges::count(stem, '$') > 2) return std::nullopt;
  return stem;
}

using Bodies = std::vector<const MethodInfo*>;

std::map<std::string_view, Bodies> bodies_by_stem(const ClassFile& file) {
  std::map<std::string_view, Bodies> bodies;
  for (const MethodInfo& method : file.methods()) {
    if (const std::optional<std::string_view> stem = stem_of_body(file, method)) bodies[*stem].push_back(&method);
  }
  return bodies;
}

class LambdaNaming {
 public:
  LambdaNaming(const Class& klass, const ClassFile& next) : old_(*klass.file), next_(next) {
    for (const Class* version = &klass; version != nullptr; version = version->previous_version) {
      for (const Method& method : version->methods()) past_names_.insert(method.name().text());
    }
    std::map<std::string_view, Bodies> old_bodies = bodies_by_stem(old_);
    for (const auto& [stem, bodies] : bodies_by_stem(next)) name_bodies(stem, old_bodies[stem], bodies);
  }

  const std::map<PoolIndex, std::string>& changes() const { return changes_; }

 private:
  bool have_same_type(const MethodInfo* old, const MethodInfo* body) const {
    return old_.utf8(old->descriptor) == next_.utf8(body->descriptor) &&
           ((old->flags ^ body->flags) & acc::kStatic) == 0;
  }

  void name_bodies(std::string_view stem, Bodies old_bodies, const Bodies& bodies) {
    Bodies changed;
    for (const MethodInfo* body : bodies) {
      const auto same = std::ranges::find_if(old_bodies, [&](const MethodInfo* old) {
        return have_same_type(old, body) && have_same_code(old_, *old, next_, *body);
      });
      if (same == old_bodies.end()) {
        changed.push_back(body);
        continue;
      }
      rename(*body, old_.utf8((*same)->name).text());
      old_bodies.erase(same);
    }
    const bool line_up = std::ranges::equal(
        old_bodies, changed, [&](const MethodInfo* old, const MethodInfo* body) { return have_same_type(old, body); });
    for (size_t i = 0; i < changed.size(); ++i) {
      if (line_up) {
        rename(*changed[i], old_.utf8(old_bodies[i]->name).text());
      } else if (past_names_.contains(next_.utf8(changed[i]->name).text())) {
        rename(*changed[i], unused_name(stem));
      }
    }
  }

  std::string unused_name(std::string_view stem) {
    for (;;) {
      std::string name = fmt::format("{}{}", stem, next_number_++);
      auto has_it = [&](const MethodInfo& method) { return next_.utf8(method.name).text() == name; };
      if (!past_names_.contains(name) && std::ranges::none_of(next_.methods(), has_it)) return name;
    }
  }

  void rename(const MethodInfo& body, std::string_view name) {
    if (next_.utf8(body.name).text() != name) changes_.emplace(body.name, name);
  }

  const ClassFile& old_;
  const ClassFile& next_;
  std::set<std::string_view> past_names_;
  std::map<PoolIndex, std::string> changes_;  // In the order of the pool, and so of the bytes.
  int next_number_ = 0;
};

}  // namespace

std::optional<std::vector<uint8_t>> with_lasting_lambda_names(const Class& klass, Bytes class_file) {
  const auto parsed = parse_class_file(class_file, {.expected_name = {}, .preview_enabled = true});
  const auto* file = std::get_if<OwnedClassFile>(&parsed);
  if (file == nullptr) return std::nullopt;
  const ClassFile& next = **file;
  const LambdaNaming naming(klass, next);
  if (naming.changes().empty()) return std::nullopt;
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
  return bytes;
}

}  // namespace ijen
