// What the commands Ijen.leaks, Ijen.memory and Ijen.profile answer, as JSON. The tool ijen reads them with this
// header.
#pragma once

#include "explain/fields.h"
#include "explain/records.h"

namespace ijen::service {

// One reference on the way from a root to a loader.
struct PathStep {
  std::string link;    // Such as "field next". The first step's is the root.
  std::string object;  // What it leads to.
  int64_t times = 1;   // As along a linked list.
  IJEN_FIELDS(IJEN_FIELD(link), IJEN_FIELD(object), IJEN_FIELD(times))
};

namespace held_by {
inline constexpr const char* kStaticField = "static field";
inline constexpr const char* kThreadLocal = "thread local";
inline constexpr const char* kRunningThread = "running thread";  // Its stack.
inline constexpr const char* kThreadField = "thread field";
inline constexpr const char* kOther = "other";
}  // namespace held_by

struct Leak {
  explain::LoaderRecord loader;
  std::string source;  // Of the first class that it defined, which tells loaders without names apart.
  int64_t classes = 0;
  int64_t bytes = 0;
  std::string held_by;
  std::string thread;  // Empty if the root is no thread's.
  std::vector<PathStep> path;
  IJEN_FIELDS(IJEN_FIELD(loader), IJEN_FIELD(source), IJEN_FIELD(classes), IJEN_FIELD(bytes), IJEN_FIELD(held_by),
              IJEN_FIELD(thread), IJEN_FIELD(path))
};

struct LeakReport {
  std::vector<Leak> leaks;  // Oldest first.
  int64_t objects = 0;      // That are strongly reachable.
  IJEN_FIELDS(IJEN_FIELD(leaks), IJEN_FIELD(objects))
};

inline constexpr int64_t kNoFigure = -1;

// In bytes.
struct MemoryArea {
  std::string id;
  std::string name;
  std::string part_of;  // The id of the area that includes it, if any.
  int64_t used = kNoFigure;
  int64_t total = kNoFigure;
  int64_t max = kNoFigure;
  int64_t count = kNoFigure;  // Of classes, buffers or threads.
  int64_t resident = kNoFigure;
  IJEN_FIELDS(IJEN_FIELD(id), IJEN_FIELD(name), IJEN_FIELD(part_of), IJEN_FIELD(used), IJEN_FIELD(total),
              IJEN_FIELD(max), IJEN_FIELD(count), IJEN_FIELD(resident))
};

struct CollectorWork {
  std::string name;
  int64_t count = 0;
  int64_t nanos = 0;
  IJEN_FIELDS(IJEN_FIELD(name), IJEN_FIELD(count), IJEN_FIELD(nanos))
};

struct MemoryReport {
  int64_t at = 0;  // Nanoseconds since the VM began.
  std::vector<MemoryArea> areas;
  int64_t resident = 0;  // The process's, which is the sum of the areas' that have a figure.
  int64_t budget = kNoFigure;
  std::vector<CollectorWork> collectors;
  int64_t classes_loaded = 0;  // Since the VM began.
  int64_t classes_unloaded = 0;
  IJEN_FIELDS(IJEN_FIELD(at), IJEN_FIELD(areas), IJEN_FIELD(resident), IJEN_FIELD(budget), IJEN_FIELD(collectors),
              IJEN_FIELD(classes_loaded), IJEN_FIELD(classes_unloaded))
};

// In the order of Profile::Event.
inline constexpr std::string_view kProfileEvents[] = {"cpu", "wall", "alloc", "lock"};

namespace frame_kind {
inline constexpr const char* kThread = "thread";  // The root of each stack.
inline constexpr const char* kJava = "java";
inline constexpr const char* kNative = "native";
inline constexpr const char* kVm = "vm";        // Its work for the frame above, or a remark.
inline constexpr const char* kClass = "class";  // Of the object that was made, or of the lock.
}  // namespace frame_kind

struct ProfileFrame {
  std::string name;
  std::string kind;
  IJEN_FIELDS(IJEN_FIELD(name), IJEN_FIELD(kind))
};

inline constexpr int64_t kNoParent = -1;

// A frame at the end of a path of calls.
struct ProfileNode {
  int64_t parent = kNoParent;  // An earlier node.
  int64_t frame = 0;
  int64_t samples = 0;  // These two are of the stacks that end here.
  int64_t weight = 0;   // In nanoseconds, or for allocation in bytes.
  IJEN_FIELDS(IJEN_FIELD(parent), IJEN_FIELD(frame), IJEN_FIELD(samples), IJEN_FIELD(weight))
};

struct ProfileReport {
  int64_t id = 0;     // Of a profile that has just been started.
  int64_t nanos = 0;  // In which the stacks were taken.
  std::vector<ProfileFrame> frames = {};
  std::vector<ProfileNode> nodes = {};
  IJEN_FIELDS(IJEN_FIELD(id), IJEN_FIELD(nanos), IJEN_FIELD(frames), IJEN_FIELD(nodes))
};

}  // namespace ijen::service
