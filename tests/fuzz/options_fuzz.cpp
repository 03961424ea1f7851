// Feeds the option parser. The first line of an input is JAVA_TOOL_OPTIONS, and each other line is an option.
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "base/fatal.h"
#include "base/flags.h"
#include "base/text.h"
#include "vm/options.h"

namespace {

int discard_output(FILE* /*stream*/, const char* /*format*/, va_list /*args*/) { return 0; }

// Options name files to read and to write. Without slashes, all of them are in the working folder.
std::string without_slashes(std::string text) {
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '/' && !std::string_view(text).substr(0, i).ends_with("-Xbootclasspath")) text[i] = '_';
  }
  return text;
}

class ScratchFolder {
 public:
  ScratchFolder() {
    std::filesystem::create_directory(path_);
    std::filesystem::current_path(path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::filesystem::current_path(origin_);
    std::filesystem::remove_all(path_);
  }

 private:
  std::filesystem::path origin_ = std::filesystem::current_path();
  std::filesystem::path path_ = std::filesystem::temp_directory_path() / fmt::format("ijen-options-fuzz-{}", getpid());
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string input = without_slashes({data, data + size});
  std::string_view rest = input;
  // setenv would keep every value that it was ever given.
  static std::string variable;
  unsetenv("JAVA_TOOL_OPTIONS");
  variable = fmt::format("JAVA_TOOL_OPTIONS={}", ijen::take_until(rest, '\n'));
  putenv(variable.data());

  std::vector<std::string> words;
  for (const std::string_view line : ijen::split(rest, '\n')) words.emplace_back(line);
  std::vector<JavaVMOption> options;
  options.reserve(words.size() + 1);
  for (std::string& word : words) options.push_back({word.data(), nullptr});
  options.push_back({const_cast<char*>("vfprintf"), reinterpret_cast<void*>(discard_output)});
  const JavaVMInitArgs args = {JNI_VERSION_10, static_cast<jint>(options.size()), options.data(), size % 2 == 0};

  const ScratchFolder scratch;
  if (const auto error = ijen::parse_options(args, IJEN_STOCK_JDK)) {
    ijen::require(!error->message.empty(), "a refusal says why");
  } else {
    ijen::require(ijen::flags.MaxHeapSize < 32 * ijen::GiB, "the heap can be addressed");
    ijen::require(ijen::flags.UseInterpreter || ijen::flags.UseCompiler, "something runs the code");
  }
  return 0;
}
