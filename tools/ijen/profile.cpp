// `ijen profile`. The VM takes the samples, and the tool fetches them a few times a second.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "base/os.h"
#include "explain/spelling.h"
#include "ijen/flame_graph.h"
#include "ijen/input/bad_input.h"
#include "ijen/live_profile.h"
#include "ijen/output_file.h"
#include "ijen/report.h"

namespace ijen::tool {
namespace {

constexpr int64_t kNanosBetweenFetches = 500'000'000;

struct HotFrame {
  std::string name;
  int64_t samples = 0;  // In which it was the newest.
  int64_t self = 0;
  int64_t total = 0;  // With all that it calls.
  IJEN_FIELDS(IJEN_FIELD(name), IJEN_FIELD(samples), IJEN_FIELD(self), IJEN_FIELD(total))
};

struct HotSpots {
  std::string event;
  int64_t nanos = 0;  // For which the profile was taken.
  int64_t samples = 0;
  int64_t weight = 0;  // In nanoseconds or bytes, as are the figures of the frames.
  bool has_vm_ended = false;
  std::vector<HotFrame> methods;
  std::vector<HotFrame> classes;  // Of the objects or the locks.
  IJEN_FIELDS(IJEN_FIELD(event), IJEN_FIELD(nanos), IJEN_FIELD(samples), IJEN_FIELD(weight), IJEN_FIELD(has_vm_ended),
              IJEN_FIELD(methods), IJEN_FIELD(classes))
};

volatile sig_atomic_t is_interrupted = 0;

// A recording of Flight Recorder that lasts as long as the profile.
class Recording {
 public:
  Recording(const LiveVm& vm, const std::string& file, double seconds)
      : vm_(vm), name_(fmt::format("ijen-profile-{}", getpid())) {
    const std::string path = std::filesystem::absolute(file);
    // The JDK would fill in a % itself, and the command has no way to quote the others.
    if (path.find_first_of("\"%\n") != std::string::npos)
      throw BadInput(fmt::format("a recording's path cannot hold a double quote, a % or a line break: {}", path));
    // With a duration it ends even if this tool is killed.
    constexpr double kSecondsToSpare = 60;
    expect(fmt::format(R"(JFR.start name={} settings=profile duration={:.0f}s filename="{}")", name_,
                       seconds + kSecondsToSpare, path),
           "Started recording");
  }

  void stop() const { expect("JFR.stop name=" + name_, "Stopped recording"); }

 private:
  // The JDK reports a failure only in the words of its answer.
  void expect(const std::string& command, std::string_view success) const {
    const std::string answer = vm_.ask(command, "Recording");
    if (answer.find(success) == std::string::npos)
      throw BadInput("Flight Recorder says: " + answer.substr(0, answer.find('\n')));
  }

  const LiveVm& vm_;
  std::string name_;
};

// Gives the reason if the VM has ceased to answer. What has come until then is still worth showing.
std::optional<BadInput> collect_stacks(const LiveVm& vm, const Request& request, service::CallTree& tree) {
  std::optional<int64_t> interval;
  if (request.interval) interval = static_cast<int64_t>(*request.interval * (request.event == "alloc" ? 1024 : 1e6));
  LiveProfile profile(vm, request.event, interval);
  // A second signal ends the tool at once.
  struct sigaction interruption {};
  interruption.sa_handler = [](int /*number*/) { is_interrupted = 1; };
  interruption.sa_flags = SA_RESETHAND;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &interruption, nullptr);

  const int64_t end = monotonic_nanos() + static_cast<int64_t>(request.seconds * 1e9);
  Progress progress(fmt::format("Profiling for {} s, or until Ctrl-C", request.seconds));
  try {
    for (int64_t next_fetch = 0; monotonic_nanos() < end && is_interrupted == 0; progress.tick()) {
      if (monotonic_nanos() >= next_fetch) {
        add_stacks(tree, profile.fetch(), request.by_thread);
        next_fetch = monotonic_nanos() + kNanosBetweenFetches;
      }
      usleep(std::clamp<int64_t>((end - monotonic_nanos()) / 1000, 0, 100'000));
    }
    add_stacks(tree, profile.stop_and_fetch(), request.by_thread);
  } catch (const BadInput& failure) {
    return failure;
  }
  return std::nullopt;
}

std::vector<HotFrame> hottest(std::vector<HotFrame> frames, size_t top) {
  std::erase_if(frames, [](const HotFrame& frame) { return frame.total == 0; });
  std::ranges::stable_sort(frames, std::greater(),
                           [](const HotFrame& frame) { return std::pair(frame.self, frame.total); });
  frames.resize(std::min(frames.size(), top));
  return frames;
}

HotSpots find_hot_spots(const service::ProfileReport& stacks, size_t top) {
  HotSpots spots;
  spots.nanos = stacks.nanos;
  std::vector<HotFrame> methods(stacks.frames.size()), classes(stacks.frames.size());
  // A recursive method is in a stack many times, and counts once.
  std::vector<const service::ProfileNode*> last_counted(stacks.frames.size());
  for (const service::ProfileNode& leaf : stacks.nodes) {
    if (leaf.weight == 0) continue;
    spots.samples += leaf.samples;
    spots.weight += leaf.weight;
    bool is_newest = true;
    for (int64_t at = &leaf - stacks.nodes.data(); at != service::kNoParent; at = stacks.nodes[at].parent) {
      const int64_t number = stacks.nodes[at].frame;
      const service::ProfileFrame& frame = stacks.frames[number];
      const bool is_class = frame.kind == service::frame_kind::kClass;
      HotFrame& hot = (is_class ? classes : methods)[number];
      if (hot.name.empty()) hot.name = shown_name(frame);
      if (is_class || std::exchange(is_newest, false)) {
        hot.samples += leaf.samples;
        hot.self += leaf.weight;
      }
      if (std::exchange(last_counted[number], &leaf) != &leaf) hot.total += leaf.weight;
    }
  }
  spots.methods = hottest(std::move(methods), top);
  spots.classes = hottest(std::move(classes), top);
  return spots;
}

const char* measure_of(const std::string& event) {
  if (event == "cpu") return "of processor time";
  if (event == "wall") return "of the threads' time";
  return event == "alloc" ? "allocated" : "of waiting for locks";
}

void show_hot_spots(const HotSpots& spots, const Request& /*request*/) {
  auto amount = [&](int64_t weight) {
    return spots.event == "alloc" ? explain::bytes_text(weight) : time_text(weight);
  };
  auto share = [&](int64_t weight) {
    return fmt::format("{:.1f}%", 100.0 * static_cast<double>(weight) / static_cast<double>(spots.weight));
  };
  if (spots.has_vm_ended) print_line("The process has ended. Its last half second may be missing.");
  print_line(fmt::format("{} {} in {}, from {}", amount(spots.weight), measure_of(spots.event), time_text(spots.nanos),
                         explain::counted(spots.samples, "sample", "samples")));
  if (spots.methods.empty()) return;
  print_line();
  Table methods({">Self", ">Share", ">With callees", "Method"});
  for (const HotFrame& hot : spots.methods)
    methods.add({amount(hot.self), share(hot.self), share(hot.total), hot.name});
  methods.print();
  if (spots.classes.empty()) return;
  print_line();
  Table classes({">In all", ">Share", "Class"});
  for (const HotFrame& hot : spots.classes) classes.add({amount(hot.total), share(hot.total), hot.name});
  classes.print();
}

}  // namespace

int run_profile(const Request& request) {
  const LiveVm vm(request.target);
  const std::vector<std::string> files = {request.html_file, request.collapsed_file, request.recording_file};
  for (const std::string& file : files) {
    if (!file.empty()) check_writable(file);
  }
  const std::string title = fmt::format("{} {}", vm.pid(), command_of(vm.pid()));
  std::optional<Recording> recording;
  if (!request.recording_file.empty()) recording.emplace(vm, request.recording_file, request.seconds);
  service::CallTree tree;
  const std::optional<BadInput> failure = collect_stacks(vm, request, tree);

  HotSpots spots = find_hot_spots(tree.report, request.top);
  spots.event = request.event;
  spots.has_vm_ended = failure && vm.ends_soon();
  present(request, spots, show_hot_spots);
  if (!request.html_file.empty()) write_output(request.html_file, flame_page({title, request.event, tree.report}));
  if (!request.collapsed_file.empty()) write_output(request.collapsed_file, collapsed_stacks(tree.report));
  if (failure && !spots.has_vm_ended) throw BadInput(fmt::format("the profile was cut short: {}", failure->what()));
  // A VM that ends writes its recordings itself.
  if (recording && !failure) recording->stop();
  for (const std::string& file : files) {
    if (!file.empty() && !request.json) print_line(fmt::format("Wrote {}", file));
  }
  return 0;
}

}  // namespace ijen::tool
