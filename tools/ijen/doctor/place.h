// One jar or folder of a class path.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

struct zip;

namespace ijen::doctor {

// Whatever cannot be read is thrown as BadInput.
class Place {
 public:
  // `title` is the path as the user knows it.
  Place(std::filesystem::path path, std::string title);

  const std::filesystem::path& path() const { return path_; }
  const std::string& title() const { return title_; }

  // By names such as "p/A", each with the number of the jar's entry that this JDK takes for it.
  const std::map<std::string, uint64_t, std::less<>>& classes() const { return classes_; }
  std::vector<uint8_t> read_class(std::string_view name) const;
  // A class file or the manifest; false if it is not there.
  bool read(std::string_view resource, std::vector<uint8_t>& out) const;

 private:
  struct CloseJar {
    void operator()(zip* jar) const;
  };

  void open_jar();
  void list_jar();
  void list_folder(const std::string& package, std::vector<std::filesystem::path>& ancestors);
  std::vector<uint8_t> read_entry(uint64_t number) const;
  [[noreturn]] void refuse(std::string_view reason) const;

  std::filesystem::path path_;
  std::string title_;
  std::unique_ptr<zip, CloseJar> jar_;  // Null for a folder.
  std::map<std::string, uint64_t, std::less<>> classes_;
};

}  // namespace ijen::doctor
