// Reading from the jars and folders that a journal names, as they are now.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

struct zip;

namespace ijen::tool {

// An explain::ReadResource. It keeps the last jar open.
class Resources {
 public:
  bool operator()(const std::string& place, const std::string& name, std::vector<uint8_t>& out);

 private:
  std::string jar_path_;
  std::shared_ptr<zip> jar_;  // Null if that is no jar.
};

}  // namespace ijen::tool
