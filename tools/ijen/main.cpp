// The command line of `ijen`. This is the only file that includes CLI11, which is slow to compile.
#include <CLI/CLI.hpp>
#include <cstdio>

#include "ijen/bad_input.h"

namespace ijen::tool {
namespace {

// What the command line has asked for. It returns the exit status.
using Action = std::function<int()>;

CLI::App& add_command(CLI::App& parent, const char* name, const char* summary, const std::string& examples,
                      Action& chosen, const Action& action) {
  CLI::App& command = *parent.add_subcommand(name, summary);
  command.footer("Examples:\n" + examples)->callback([&chosen, action] { chosen = action; });
  return command;
}

int run(int count, char** arguments) {
  CLI::App app("Explains class loading and memory in the Ijen virtual machine.", "ijen");
  Action chosen;
  add_command(app, "version", "Print the version", "  ijen version", chosen, [] {
    std::puts("ijen " IJEN_VERSION);
    return 0;
  });
  try {
    app.parse(count, arguments);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  }
  if (!chosen) throw BadInput("name a command; ijen --help lists them");
  return chosen();
}

}  // namespace
}  // namespace ijen::tool

int main(int count, char** arguments) {
  try {
    return ijen::tool::run(count, arguments);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ijen: %s\n", error.what());
    return ijen::tool::kBadInputStatus;
  }
}
