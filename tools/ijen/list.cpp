// `ijen list`: this user's running VMs.
#include "ijen/process.h"
#include "ijen/report.h"

namespace ijen::tool {
namespace {

struct ListedVm {
  int64_t pid = 0;
  std::string command;
  IJEN_FIELDS(IJEN_FIELD(pid), IJEN_FIELD(command))
};

struct VmList {
  std::vector<ListedVm> vms;
  IJEN_FIELDS(IJEN_FIELD(vms))
};

void show_vms(const VmList& list, const Request& /*request*/) {
  if (list.vms.empty()) return print_line("You have no running Ijen VM.");
  Table table({">PID", "Running Ijen VM"});
  for (const ListedVm& vm : list.vms) table.add({std::to_string(vm.pid), vm.command});
  table.print();
}

}  // namespace

int run_list(const Request& request) {
  VmList list;
  for (const int pid : running_vms()) list.vms.push_back({pid, command_of(pid)});
  present(request, list, show_vms);
  return 0;
}

}  // namespace ijen::tool
