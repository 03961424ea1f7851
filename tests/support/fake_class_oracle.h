// A small fixed hierarchy for the verifier to ask about, which notes what it would have loaded.
//
// p/Base has the protected members `guarded` and <init>(I)V, and the subclasses p/Sibling and T. Object has the
// protected method clone.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "verify/verifier.h"

namespace ijen {

class FakeClassOracle final : public ClassOracle {
 public:
  std::optional<Facts> facts(Name class_name) override {
    const Row* row = load(class_name);
    if (row == nullptr) return std::nullopt;
    return Facts{row->is_interface, Name(row->super_name)};
  }

  std::optional<bool> extends(Name class_name, Name ancestor) override {
    const Row* row = load(class_name);
    if (row == nullptr) return std::nullopt;
    return descends(row, ancestor.text());
  }

  std::optional<Name> common_superclass(Name first, Name second) override {
    const Row* row = load(first);
    const Row* other = row == nullptr ? nullptr : load(second);
    if (other == nullptr) return std::nullopt;
    while (!descends(other, row->name)) row = find(row->super_name);
    return Name(row->name);
  }

  bool is_protected_elsewhere(Name holder, Name name, Name descriptor, bool /*is_method*/) override {
    if (holder == "p/Base") return name == "guarded" || (name == "<init>" && descriptor == "(I)V");
    return holder == kObject && name == "clone";
  }

  // In order, each once, without T.
  const std::vector<std::string>& loaded() const { return loaded_; }
  // A real oracle has an exception pending by then.
  bool was_asked_after_failing() const { return was_asked_after_failing_; }

 private:
  struct Row {
    std::string_view name;
    std::string_view super_name;
    bool is_interface;
  };
  static constexpr std::string_view kObject = "java/lang/Object";
  static constexpr Row kRows[] = {
      {kObject, "", false},
      {"java/lang/String", kObject, false},
      {"java/lang/Throwable", kObject, false},
      {"java/lang/Exception", "java/lang/Throwable", false},
      {"java/lang/Number", kObject, false},
      {"java/lang/Integer", "java/lang/Number", false},
      {"java/lang/Long", "java/lang/Number", false},
      {"java/lang/Runnable", kObject, true},
      {"java/lang/Cloneable", kObject, true},
      {"java/io/Serializable", kObject, true},
      {"p/Base", kObject, false},
      {"p/Sibling", "p/Base", false},
      {"T", "p/Base", false},
  };

  static const Row* find(std::string_view name) {
    const Row* row = std::find_if(std::begin(kRows), std::end(kRows), [&](const Row& at) { return at.name == name; });
    return row == std::end(kRows) ? nullptr : row;
  }

  static bool descends(const Row* row, std::string_view ancestor) {
    while (row != nullptr && row->name != ancestor) row = find(row->super_name);
    return row != nullptr;
  }

  const Row* load(Name name) {
    was_asked_after_failing_ |= has_failed_;
    if (name != "T" && std::find(loaded_.begin(), loaded_.end(), name.text()) == loaded_.end()) {
      loaded_.emplace_back(name.text());
    }
    const Row* row = find(name.text());
    has_failed_ |= row == nullptr;
    return row;
  }

  std::vector<std::string> loaded_;
  bool has_failed_ = false;
  bool was_asked_after_failing_ = false;
};

}  // namespace ijen
