#include "loading/open_jars.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/file_identity.h"
#include "object/known.h"
#include "runtime/allocation.h"
#include "runtime/calls.h"
#include "runtime/monitors.h"

namespace ijen {
namespace {
namespace zip {

// APPNOTE 4.3.12, an entry of the directory.
constexpr size_t kMethod = 10, kCrc = 16, kStoredSize = 20, kSize = 24, kNameLength = 28, kHeaderOffset = 42,
                 kName = 46;
constexpr uint16_t kStored = 0, kDeflated = 8;
// APPNOTE 4.3.7, the header before the data.
constexpr uint32_t kHeaderSignature = 0x04034b50;
constexpr size_t kHeaderNameLength = 26, kHeaderExtraLength = 28, kHeaderSize = 30;
// The directory may claim any size, and ours is not the heap's memory, which has a limit.
constexpr uint32_t kLargestEntry = 16 << 20;

}  // namespace zip

constexpr JarSearch kAbsentFromJar{JarSearch::Outcome::Absent}, kUnsureOfJar{JarSearch::Outcome::Unsure};

constexpr uint32_t kHashFactor = 31;

// That of a String, which goes on from the hash of what stands before the text.
constexpr uint32_t extend_hash(uint32_t hash, std::string_view text) {
  for (const char letter : text) hash = hash * kHashFactor + letter;
  return hash;
}

// The JDK hashes every name as if it were a folder's. Should that change, the short cut stands down.
uint32_t entry_hash(std::string_view name) { return extend_hash(extend_hash(0, name), "/"); }

JarSearch describe_entry(Ref<> source, Bytes row, std::string_view name) {
  if (row.size() < zip::kName + name.size() || load_unaligned<uint16_t>(&row[zip::kNameLength]) != name.size() ||
      std::memcmp(&row[zip::kName], name.data(), name.size()) != 0) {
    return kUnsureOfJar;
  }
  const auto method = load_unaligned<uint16_t>(&row[zip::kMethod]);
  const auto offset = load_unaligned<uint32_t>(&row[zip::kHeaderOffset]);
  const JarSearch entry{JarSearch::Outcome::Found,
                        method == zip::kDeflated,
                        known::ZipSource_locpos.get_if_in(source) + offset,
                        load_unaligned<uint32_t>(&row[zip::kStoredSize]),
                        load_unaligned<uint32_t>(&row[zip::kSize]),
                        load_unaligned<uint32_t>(&row[zip::kCrc])};
  const bool is_plain = (entry.is_deflated || (method == zip::kStored && entry.size == entry.stored_size)) &&
                        offset != UINT32_MAX && std::max(entry.size, entry.stored_size) <= zip::kLargestEntry;
  return is_plain && !known::ZipSource_signatureMetaNames.get_if_in(source) ? entry : kUnsureOfJar;
}

// The place in the directory of the first entry with that hash, or else one of these two.
constexpr int32_t kNoSuchHash = -1, kUnreadableTable = -2;
int32_t find_by_hash(Ref<> source, uint32_t hash) {
  const Ref<IntArray> buckets = known::ZipSource_table.get_if_in(source),
                      links = known::ZipSource_entries.get_if_in(source);
  if (!buckets || !links || buckets->length() == 0) return kUnreadableTable;
  for (int32_t at = buckets->data()[(hash & INT32_MAX) % buckets->length()]; at != -1; at = links->data()[at + 1]) {
    if (at < 0 || at >= links->length() - 2) return kUnreadableTable;
    if (static_cast<uint32_t>(links->data()[at]) != hash) continue;
    const int32_t place = links->data()[at + 2];
    return place >= 0 ? place : kUnreadableTable;
  }
  return kNoSuchHash;
}

JarSearch search_directory(Ref<> source, std::string_view name) {
  const int32_t place = find_by_hash(source, entry_hash(name));
  if (place == kNoSuchHash) return kAbsentFromJar;
  const Ref<ByteArray> directory = known::ZipSource_cen.get_if_in(source);
  if (!directory || place == kUnreadableTable || place >= directory->length()) return kUnsureOfJar;
  return describe_entry(source, directory->elements().subspan(place), name);
}

// Tries each version that a JarFile would. The hash of a path follows from those of its folder and its name.
bool may_have_version_of(Ref<> source, std::string_view name) {
  constexpr int kOldestVersion = 8;
  constexpr uint32_t kOfVersions = extend_hash(0, "META-INF/versions/");
  const uint32_t of_name = entry_hash(name);
  uint32_t weight_of_folder = kHashFactor;
  for (size_t i = 0; i < name.size(); ++i) weight_of_folder *= kHashFactor;
  for (int version = kOldestVersion; version <= known::jdk_version; ++version) {
    const uint32_t of_folder = extend_hash(extend_hash(kOfVersions, std::to_string(version)), "/");
    if (find_by_hash(source, of_folder * weight_of_folder + of_name) != kNoSuchHash) return true;
  }
  return false;
}

// Under the jar's lock. Negative if it is closed.
int descriptor_of(Ref<> jar_file) {
  const Ref<> descriptor = known::RandomAccessFile_fd.get_if_in(
      known::ZipSource_zfile.get_if_in(known::ZipResources_zsrc.get_if_in(known::ZipFile_res.get_if_in(jar_file))));
  const int number = known::FileDescriptor_fd.get_if_in(descriptor);
  return descriptor && !known::short_cut_lacks_field ? number : -1;
}

}  // namespace

JarSearch search_jar(Ref<> jar_file, std::string_view name) {
  if (!is_exactly(jar_file, KnownClass::JarFile) || !known::JarFile_hasCheckedSpecialAttributes.get_if_in(jar_file))
    return kUnsureOfJar;
  const Ref<> source = known::ZipResources_zsrc.get_if_in(known::ZipFile_res.get_if_in(jar_file));
  if (known::JarFile_isMultiRelease.get_if_in(jar_file) && may_have_version_of(source, name)) return kUnsureOfJar;
  const JarSearch entry = search_directory(source, name);
  return known::ZipFile_closeRequested.get_if_in(jar_file) ? kUnsureOfJar : entry;
}

std::optional<Digest> identity_of_entry(Thread& thread, Handle<> jar_file, const JarSearch& entry) {
  const Synchronized keeps_it_open(thread, jar_file);
  const int file = descriptor_of(jar_file);
  const Stopped stopped(thread);
  struct stat status {};
  const std::optional<Digest> identity = fstat(file, &status) == 0 ? identity_of(status) : std::nullopt;
  if (!identity) return std::nullopt;
  // The CRC is for file systems that are built with fixed times.
  const uint32_t facts[] = {static_cast<uint32_t>(entry.header_position),
                            static_cast<uint32_t>(entry.header_position >> 32),
                            entry.stored_size << 1 | entry.is_deflated, entry.size, entry.crc};
  return identity->with(Bytes(reinterpret_cast<const uint8_t*>(facts), sizeof facts));
}

bool read_stored_bytes(Thread& thread, Handle<> jar_file, const JarSearch& entry, std::vector<uint8_t>& bytes) {
  const Synchronized keeps_it_open(thread, jar_file);
  const int file = descriptor_of(jar_file);
  if (file < 0) return false;

  const Stopped stopped(thread);
  // The header's length is in the header, but one read nearly always gets both it and the data.
  constexpr size_t kUsualHeaderRoom = 256;
  bytes.resize(kUsualHeaderRoom + entry.stored_size);
  const ssize_t count = pread(file, bytes.data(), bytes.size(), entry.header_position);
  if (count < static_cast<ssize_t>(zip::kHeaderSize) || load_unaligned<uint32_t>(&bytes[0]) != zip::kHeaderSignature) {
    return false;
  }
  const ssize_t start = static_cast<ssize_t>(zip::kHeaderSize) +
                        load_unaligned<uint16_t>(&bytes[zip::kHeaderNameLength]) +
                        load_unaligned<uint16_t>(&bytes[zip::kHeaderExtraLength]);
  const bool has_data = start + entry.stored_size <= count;
  if (has_data) bytes.erase(bytes.begin(), bytes.begin() + start);
  bytes.resize(entry.stored_size);
  return has_data || pread(file, bytes.data(), bytes.size(), entry.header_position + start) == entry.stored_size;
}

// With one of the jar's own inflaters, so that the VM needs no zlib.
Throws<bool> inflate_in_place(Thread& thread, Handle<> jar_file, uint32_t size, std::vector<uint8_t>& bytes) {
  HandleScope scope(thread);
  const Handle<> resources = scope.root(known::ZipFile_res.get_if_in(jar_file));
  const Handle<> input = scope.root(TRY(new_byte_array(thread, bytes)));
  // With room to show that the data goes on past its size.
  const Handle<> output = scope.root(TRY(new_primitive_array(thread, BasicType::Byte, static_cast<int32_t>(size + 1))));
  const Handle<> inflater = scope.root(TRY(upcall(thread, KnownMethod::ZipResources_getInflater, {resources})).ref());
  TRY(upcall(thread, KnownMethod::Inflater_setInput, {inflater, input}));
  const auto count = TRY(upcall(thread, KnownMethod::Inflater_inflate, {inflater, output})).as<uint32_t>();
  const bool is_finished = TRY(upcall(thread, KnownMethod::Inflater_finished, {inflater})).as<bool>();
  TRY(upcall(thread, KnownMethod::ZipResources_releaseInflater, {resources, inflater}));
  const uint8_t* inflated = output.as<ByteArray>()->data();
  bytes.assign(inflated, inflated + size);
  return is_finished && count == size;
}

}  // namespace ijen
