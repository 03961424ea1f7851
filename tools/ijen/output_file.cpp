#include "ijen/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cstring>
#include <filesystem>

#include "base/os.h"
#include "ijen/descriptor.h"
#include "ijen/input/bad_input.h"

namespace ijen::tool {
namespace {

[[noreturn]] void refuse_output(const std::string& path, int error) {
  throw BadInput(fmt::format("cannot write {}: {}", path, std::strerror(error)));
}

}  // namespace

void check_writable(const std::string& path) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) refuse_output(path, EISDIR);
  if (access(path.c_str(), W_OK) == 0) return;
  if (errno != ENOENT || access(std::filesystem::absolute(path).parent_path().c_str(), W_OK | X_OK) != 0)
    refuse_output(path, errno);
}

void write_output(const std::string& path, std::string_view contents) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file || !write_fully(file.get(), contents)) refuse_output(path, errno);
}

}  // namespace ijen::tool
