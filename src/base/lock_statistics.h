// How often the VM's mutexes are taken, and how often they are found held, for -XX:+PrintLockStatistics.
#pragma once

namespace ijen {

// It prints a line for each rank that has been taken. Before any other thread starts.
void count_locking_and_print_at_exit();

}  // namespace ijen
