#include "intrinsics/intrinsics.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/flags.h"
#include "base/log.h"
#include "base/text.h"
#include "intrinsics/entry_code.h"
#include "loading/replaced_methods.h"
#include "machine/stubs.h"

namespace ijen {
namespace {

// A row of table.def, without the columns that only the optimizer and the processor's folder can read.
struct IntrinsicRow {
  std::string_view names;
  bool has_stub = false;
  Leaf (*leaf)() = nullptr;
};

// A switch, since an array of pointers would have to be relocated at each start.
std::optional<IntrinsicRow> row_of(KnownMethod id) {
  switch (id) {
#define INTRINSIC(method, its_names, nodes, entry) \
  case KnownMethod::method:                        \
    return IntrinsicRow{.names = its_names, entry};
#define STUB(...) .has_stub = true
#define LEAF(name) .leaf = leaves::name
#define NONE
#include "intrinsics/table.def"
    default: return std::nullopt;
  }
}

bool is_disabled_by_flags(const Method& method) {
  if (flags.DisableIntrinsic == nullptr) return false;
  const KnownMethod id = id_of(method);
  const std::optional<IntrinsicRow> row = row_of(id);
  // As an ordinary method, reachabilityFence would be inlined, and then keep nothing alive.
  if (!row || id == KnownMethod::Reference_reachabilityFence) return false;

  static const auto* const disabled = new std::vector(split(flags.DisableIntrinsic, ", \n"));
  const std::vector<std::string_view> names = split(row->names, ' ');
  return std::ranges::any_of(*disabled, [&](std::string_view name) {
    const bool is_own_name = name.starts_with('_') && method.name() == name.substr(1);
    return name == "all" || is_own_name || std::ranges::count(names, name) != 0;
  });
}

Leaf leaf_in(const std::optional<IntrinsicRow>& row) { return row && row->leaf != nullptr ? row->leaf() : Leaf(); }

const void* make_entry(Method& method, const void* ordinary_entry) {
  if (is_vital_intrinsic(method) && must_run_its_bytecode(method)) return address_of(Stub::EnterVitalMethod);
  if (const Leaf leaf = leaf_intrinsic_of(method)) return entry_of_leaf(method, leaf, ordinary_entry);
  if (has_intrinsic(method)) return generate_intrinsic_stub(method, id_of(method), ordinary_entry);
  return nullptr;
}

}  // namespace

KnownMethod intrinsic_of(const Method& method) {
  const KnownMethod id = id_of(method);
  return row_of(id) && !must_run_its_bytecode(method) ? id : KnownMethod::None;
}

bool must_run_its_bytecode(const Method& method) {
  if (method.has_mark(Method::kRewritten | Method::kWatched)) return true;
  if (is_method(method, KnownMethod::Object_new)) return method.holder->has(trait::kRunsObjectConstructor);
  if (!may_take_over(method)) return true;
  return !is_vital_intrinsic(method) && is_disabled_by_flags(method);
}

bool is_vital_intrinsic(const Method& method) {
  return is_method(method, KnownMethod::Object_new) ||
         (barrier::uses_satb && is_method(method, KnownMethod::Reference_get));
}

// These two look at the row first, so that the code of a method which has no entry of its own is not judged in vain.
bool has_intrinsic(const Method& method) {
  const std::optional<IntrinsicRow> row = row_of(id_of(method));
  if (!row) return false;
  return is_vital_intrinsic(method) || ((row->has_stub || leaf_in(row)) && !must_run_its_bytecode(method));
}

Leaf leaf_intrinsic_of(const Method& method) {
  const Leaf leaf = leaf_in(row_of(id_of(method)));
  return leaf && !must_run_its_bytecode(method) ? leaf : Leaf();
}

const void* intrinsic_entry(Method& method, const void* ordinary_entry) {
  if (!row_of(id_of(method))) return nullptr;
  const void* entry = make_entry(method, ordinary_entry);
  if (entry != nullptr && flags.PrintIntrinsics)
    write_console(Console::Out, fmt::format("intrinsic: {}.{}\n", method.holder->java_name(), method.name().text()));
  return entry;
}

void forget_disabled_intrinsics() {
  if (flags.DisableIntrinsic == nullptr) return;
  forget_entries_of_replaced_methods(
      [](JdkWork /*work*/, const Method& method) { return is_disabled_by_flags(method); });
}

}  // namespace ijen
