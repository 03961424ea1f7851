// Every call from a room to one that comes after it goes through an interface that the earlier one declares. This file
// connects them all, apart from three that come and go while the VM runs: the Observer, which is there once an agent
// is; SatbMarking, while G1 marks; and the function that cache::open_store() is given, which it calls at most once.
#pragma once

#include "heap/trace/client.h"

namespace ijen {

// Before anything else.
void connect_interfaces();
// For heap::initialize().
HeapClient& heap_client();

}  // namespace ijen
