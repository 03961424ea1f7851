#include "tiering/cached/keys.h"

#include "base/checksum.h"
#include "base/flags.h"
#include "cache/seal.h"
#include "machine/cpu.h"
#include "object/barrier.h"
#include "object/known.h"
#include "object/observer.h"

namespace ijen {
namespace {

Digest digest_of_settings() {
  Digest digest;
  for (const int64_t number : std::initializer_list<int64_t>{
           cpu().has_vectors, cpu().has_bit_instructions, cpu().vector_size, cpu().variant, barrier::uses_satb,
           barrier::uses_load_barrier, ref_shift(), flags.OptimizeThreshold, flags.Reoptimize, flags.Inline,
           flags.MaxInlineLevel, flags.MaxInlineSize, flags.FreqInlineSize, flags.InlineSmallCode,
           flags.InlineSynchronizedMethods, flags.UseCondCardMark, flags.DeoptimizeEvery != 0, code_is_debuggable})
    digest = digest.with(number);
  for (const char* text : {flags.CompileCommand, flags.DisablePasses, flags.DisableIntrinsic})
    digest = digest.with(std::string_view(text != nullptr ? text : ""));
  return digest;
}

// Code knows where statics start in a mirror, and where a referent is, without naming these classes.
uint64_t checksum_of_circumstances() {
  static const uint64_t kSettings = digest_of_settings().start();
  const Class* reference = loaded_class(KnownClass::Reference);
  const uint64_t facts[] = {kSettings, is_observed(Notice::Exceptions), loaded_class(KnownClass::Class)->shape.start(),
                            reference != nullptr ? reference->shape.start() : 0};
  return checksum_of_value(facts);
}

// A shape may be on the disk, so it takes the file's own digest to keep the entry sealed.
Digest digest_of_holder(const Method& method) {
  return cache::made_secret(method.version().shape, method.file().digest());
}

}  // namespace

bool caches_optimized_code() {
  // -Xbatch is there to make runs repeat, and the other two to watch the compiler.
  return (flags.BackgroundCompilation || flags.RunCacheDir != nullptr) && flags.PrintIR == nullptr &&
         !flags.TimePasses && (cache::has_entries() || cache::is_recording());
}

cache::Key profile_key_of(const Method& method) {
  return {cache::Kind::Profile, digest_of_holder(method), static_cast<uint64_t>(method.index())};
}

cache::Key code_key_of(const OptimizeRequest& request) {
  // Each has bits of its own, and the top byte is left for the place of a version.
  const uint64_t entry = request.method->index() | uint64_t{static_cast<uint16_t>(request.osr_bci)} << 16 |
                         static_cast<uint64_t>(request.osr_locks) << 32;
  return {cache::Kind::OptimizedCode, digest_of_holder(*request.method), checksum_of_circumstances() ^ entry};
}

}  // namespace ijen
