#include "cache/store.h"

namespace ijen::cache {

bool has_entries() { return false; }
bool is_recording() { return false; }
std::optional<std::vector<uint8_t>> find(Key /*key*/) { return std::nullopt; }
void add(Key /*key*/, std::span<const uint8_t> /*bytes*/) {}
void note_refusal(Kind /*kind*/, std::string_view /*subject*/, std::string_view /*reason*/) {}

}  // namespace ijen::cache
