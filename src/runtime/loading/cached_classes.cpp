#include "runtime/loading/cached_classes.h"

#include <cstdlib>

#include "base/checksum.h"
#include "base/fatal.h"
#include "base/flags.h"
#include "base/spare_memory.h"
#include "cache/store.h"
#include "classfile/lasting_blocks.h"

namespace ijen {
namespace {

// Parsing fewer bytes than this is as quick as finding them.
constexpr size_t kSmallestClassToLookUp = 768;

ParseOptions parse_options_of(const Loader& loader, std::string_view expected_name = {}) {
  return {.expected_name = expected_name, .trusted = !loader.verifies(), .preview_enabled = flags.EnablePreview};
}

bool is_lasting(const Loader& loader, bool is_hidden) { return loader.is_built_in() && !is_hidden; }

cache::Key key_of_class(const Digest& digest, const Loader& loader) {
  const ParseOptions options = parse_options_of(loader);
  const uint8_t choices[] = {options.trusted, options.preview_enabled};
  return {cache::Kind::Class, digest, checksum_of(choices)};
}

cache::Key key_of_place(const Digest& place) { return {cache::Kind::ClassPath, place}; }

}  // namespace

bool is_worth_caching(const Loader& loader, bool is_hidden) {
  constexpr uint64_t kMostLoaded = 50'000, kMostUnloaded = 2'000;
  if (!cache::has_entries() && !cache::is_recording()) return false;
  return is_lasting(loader, is_hidden) || (class_counts.loaded < kMostLoaded && class_counts.unloaded < kMostUnloaded);
}

OwnedClassFile find_cached_class(const Digest& digest, const Loader& loader, bool is_hidden) {
  OwnedClassFile file;
  const bool is_found = cache::read(key_of_class(digest, loader), [&](size_t size) {
    void* block = is_lasting(loader, is_hidden) ? allocate_lasting_block(size) : nullptr;
    if (block == nullptr) block = allocate_or_exit("a class file", [=] { return std::malloc(size); });
    file.reset(static_cast<const ClassFile*>(block));
    return static_cast<uint8_t*>(block);
  });
  return is_found ? std::move(file) : nullptr;
}

void keep_class_in_cache(const ClassFile& file, const Loader& loader) {
  if (!cache::is_recording()) return;
  cache::add(key_of_class(file.digest(), loader), {reinterpret_cast<const uint8_t*>(&file), file.block_size()});
}

std::variant<OwnedClassFile, ParseError> parse_for_loader(Bytes bytes, const Loader& loader,
                                                          std::string_view expected_name, bool is_hidden) {
  const bool uses_cache = bytes.size() >= kSmallestClassToLookUp && is_worth_caching(loader, is_hidden);
  ParseOptions options = parse_options_of(loader, expected_name);
  const Digest digest = Digest::of(bytes);
  options.digest = &digest;
  if (uses_cache) {
    if (OwnedClassFile cached = find_cached_class(digest, loader, is_hidden)) return cached;
  }
  auto parsed = parse_class_file(bytes, options);
  if (auto* file = std::get_if<OwnedClassFile>(&parsed)) {
    if (uses_cache) keep_class_in_cache(**file, loader);
    if (is_lasting(loader, is_hidden)) *file = make_lasting(std::move(*file));
  }
  return parsed;
}

OwnedClassFile find_cached_class_at(const Digest& place, const Loader& loader) {
  const auto digest = cache::find(key_of_place(place));
  return digest ? find_cached_class(load_unaligned<Digest>(digest->data()), loader) : nullptr;
}

void keep_place_of_class(const Digest& place, const ClassFile& file, const Loader& loader) {
  if (!cache::is_recording()) return;
  cache::add(key_of_place(place), {reinterpret_cast<const uint8_t*>(&file.digest()), sizeof(Digest)});
  keep_class_in_cache(file, loader);
}

}  // namespace ijen
