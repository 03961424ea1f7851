#include "recorder/chunk_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"
#include "recorder/encoding.h"

namespace ijen::recorder {
namespace {

constexpr int64_t kMetadataEvent = 0, kCheckpointEvent = 1;
constexpr uint8_t kEndsFlush = 1, kHasHeader = 2;  // Bits of a checkpoint's purpose.

// The header's last word starts with its state. A reader believes the rest only if that is the same before and after.
constexpr size_t kStateOffset = 64;
constexpr uint8_t kFinished = 0, kBeingUpdated = 255;
constexpr uint8_t kHasCompressedNumbers = 1, kIsLastChunk = 2;

// Its type, time and duration.
std::string start_of_event(int64_t type, int64_t ticks) {
  std::string body;
  for (const int64_t number : {type, ticks, int64_t{0}}) put_number(body, number);
  return body;
}

}  // namespace

ChunkFile::ChunkFile(std::string path, Moment start)
    : path_(std::move(path)),
      start_(start),
      file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)) {
  if (!file_.is_open()) last_error_ = errno;
  // Java code has made it already.
  if (struct stat status{}; fstat(file_.descriptor(), &status) == 0 && S_ISREG(status.st_mode))
    fchmod(file_.descriptor(), 0600);
  write_at(0, header(published_, start_, Ending::MoreFollows));
}

std::string ChunkFile::header(const Extent& extent, Moment now, Ending ending) const {
  constexpr int kMajorVersion = 2, kMinorVersion = 1;
  constexpr int64_t kTicksPerSecond = 1'000'000'000;
  std::string out("FLR\0", 4);
  for (const int version : {kMajorVersion, kMinorVersion}) put_big_endian(out, version, 2);
  for (const size_t position : {extent.size, extent.last_checkpoint, extent.description})
    put_big_endian(out, position, 8);
  for (const int64_t time : {start_.wall_nanos, now.wall_nanos - start_.wall_nanos, start_.ticks, kTicksPerSecond})
    put_big_endian(out, time, 8);
  put_big_endian(out, ending == Ending::MoreFollows ? generation_ : kFinished, 1);
  put_big_endian(out, kHasCompressedNumbers | (ending == Ending::LastOfAll ? kIsLastChunk : 0), 3);
  return out;
}

std::string ChunkFile::checkpoint(std::string_view pools, uint8_t purpose, int64_t ticks) const {
  std::string body = start_of_event(kCheckpointEvent, ticks);
  put_number(body, written_.last_checkpoint != 0 ? written_.last_checkpoint - written_.size : 0);
  body += static_cast<char>(purpose);
  body += pools;
  std::string event;
  put_event(event, body);
  return event;
}

bool ChunkFile::write_at(size_t position, std::string_view bytes) {
  const int descriptor = file_.descriptor();
  if (lseek(descriptor, static_cast<off_t>(position), SEEK_SET) >= 0 && write_fully(descriptor, bytes)) return true;
  if (descriptor >= 0 || last_error_ == 0) last_error_ = errno;
  return false;
}

bool ChunkFile::write_next(std::string_view bytes) {
  if (!write_at(written_.size, bytes)) return false;
  written_.size += bytes.size();
  return true;
}

bool ChunkFile::write_checkpoint(const std::string& event) {
  written_.last_checkpoint = written_.size;
  return write_next(event);
}

bool ChunkFile::write_description(const Description& description, int64_t ticks) {
  if (written_.description_id == description.id) return true;
  std::string body = start_of_event(kMetadataEvent, ticks);
  put_number(body, description.id);
  std::string event;
  put_event(event, body + description.bytes);
  written_.description = written_.size;
  written_.description_id = description.id;
  return write_next(event);
}

// A client of the management bean gets the file as a stream, and so cannot look at its start again.
bool ChunkFile::write_copy_of_header(Moment now, Ending ending) {
  auto event_with = [&](const Extent& extent) {
    std::string pools;
    // One pool, with one constant of id 1, which is an array of bytes.
    for (const int64_t number :
         {int64_t{1}, type_named("ChunkHeader").id, int64_t{1}, int64_t{1}, int64_t{kHeaderSize}})
      put_number(pools, number);
    const uint8_t purpose = kHasHeader | (ending == Ending::MoreFollows ? kEndsFlush : 0);
    return checkpoint(pools + header(extent, now, ending), purpose, now.ticks);
  };
  Extent after = written_;
  after.last_checkpoint = written_.size;
  after.size += event_with(written_).size();
  return write_checkpoint(event_with(after));
}

bool ChunkFile::write_header(Moment now, Ending ending) {
  const std::string whole = header(written_, now, ending);
  return write_at(kStateOffset, std::string(1, static_cast<char>(kBeingUpdated))) &&
         write_at(0, whole.substr(0, kStateOffset)) && write_at(kStateOffset, whole.substr(kStateOffset));
}

void ChunkFile::go_back(size_t unwritten) {
  lost_ += written_.size - published_.size + unwritten;
  written_ = published_;
  [[maybe_unused]] const int result = ftruncate(file_.descriptor(), static_cast<off_t>(written_.size));
}

bool ChunkFile::append(const Batch& batch) {
  const size_t size_before = written_.size;
  if ((batch.pools.empty() || write_checkpoint(checkpoint(batch.pools, 0, uptime_nanos()))) && write_next(batch.events))
    return true;
  written_.size = size_before;
  go_back(batch.size());
  return false;
}

bool ChunkFile::publish(const Description& description, Moment now, Ending ending) {
  generation_ = generation_ % (kBeingUpdated - 1) + 1;
  if (write_description(description, now.ticks) && write_copy_of_header(now, ending) && write_header(now, ending)) {
    published_ = written_;
    return true;
  }
  go_back(0);
  if (ending == Ending::MoreFollows) return false;
  // A dump strings the files together, so one that would make no sense must be empty.
  if (published_.description == 0 || !write_header(now, ending)) {
    [[maybe_unused]] const int result = ftruncate(file_.descriptor(), 0);
  }
  return false;
}

}  // namespace ijen::recorder
