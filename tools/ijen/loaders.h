// `ijen loaders`: the tree of loaders.
#pragma once

#include "explain/fields.h"
#include "ijen/journal.h"

namespace ijen::tool {

struct SourceShare {
  std::string source;  // Empty for generated classes.
  int64_t classes = 0;
  int64_t bytes = 0;
  IJEN_FIELDS(IJEN_FIELD(source), IJEN_FIELD(classes), IJEN_FIELD(bytes))
};

// The figures are of the classes that are loaded, or that an unloaded loader had.
struct LoaderNode : explain::LoaderRecord {
  int64_t depth = 0;
  bool unloaded = false;
  bool is_like_previous = false;  // Reflection and script engines make such leaves by the thousand.
  int64_t classes = 0;
  int64_t bytes = 0;
  std::vector<SourceShare> sources = {};  // Largest first, and last the places of its path that gave no class.
  IJEN_FIELDS(LoaderRecord::fields(self, visit), IJEN_FIELD(depth), IJEN_FIELD(unloaded), IJEN_FIELD(is_like_previous),
              IJEN_FIELD(classes), IJEN_FIELD(bytes), IJEN_FIELD(sources))
};

struct LoaderTree {
  std::vector<LoaderNode> loaders;  // Each is followed by all that are below it.
  IJEN_FIELDS(IJEN_FIELD(loaders))
};

LoaderTree tree_of_loaders(const Journal& journal);

}  // namespace ijen::tool
