// The run cache as its users see it: entries of bytes under keys, kept from one run to the next.
//
// A key names everything that its entry was computed from, apart from the VM's build, which the store adds. So an entry
// is never out of date, only unused. Each is sealed under its key's digest (see seal.h), so nothing that a user puts
// here can be read without what that digest was made from.
//
// Any thread may call these, and none reaches a safepoint.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/digest.h"
#include "base/function_ref.h"

namespace ijen::cache {

enum class Kind : uint8_t {
  Class,
  Verification,
  BaselineCode,
  Profile,
  OptimizedCode,
  ClassPath,
  Lambda,
  JdkCode,

  Count
};

// Public is for what can be read from the program's files anyway, and saves the time that encrypting takes.
enum class Secrecy : uint8_t { Hidden, Public };

struct Key {
  Kind kind;
  Digest digest;
  uint64_t detail = 0;  // Tells apart the entries of one digest, which is quicker than making another.
};

// Whether find() can succeed, and whether add() keeps anything. They spare the work of making keys and entries.
bool has_entries();
bool is_recording();

// The entry, once it has passed its checksum.
std::optional<std::vector<uint8_t>> find(Key key);
// The same into memory that `place` gives, at most once. It must not use the store. The entry is at the start of that
// memory, which is a little larger. If this fails, the memory may hold anything.
bool read(Key key, FunctionRef<uint8_t*(size_t size)> place);
// For later runs, in place of any entry of that key. This run need not find it. Adding what is there costs no write.
void add(Key key, std::span<const uint8_t> bytes, Secrecy secrecy = Secrecy::Hidden);

// What this run has been served, for each kind that it has asked for.
struct Use {
  std::string_view kind;
  int64_t found, bytes, from_base_pack, refused, missing;
};
std::vector<Use> uses();

// For -Xlog:cache: an entry was found, and could not be used after all.
void note_refusal(Kind kind, std::string_view subject, std::string_view reason);

}  // namespace ijen::cache
