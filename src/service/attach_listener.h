// The attach mechanism, by HotSpot's protocol. Nothing of it exists until a tool asks.
//
// A tool that finds no socket /tmp/.java_pidPID makes the file .attach_pidPID and sends SIGQUIT. The VM then opens the
// socket and starts the thread "Attach Listener", which serves one request for each connection, from the VM's own user
// or from root. It waits for a tool only while it is stopped, and never at a safepoint.
#pragma once

#include "thread/thread.h"

namespace ijen::service {

// Whether a SIGQUIT that has just come is a tool's.
bool is_attach_requested();

// Opens the socket, anew if it has been deleted, and starts the thread. A failure draws a warning.
void start_attach_listener(Thread& thread);

// Requests wait until this is called, since most need the class library.
void allow_attach_requests();

// A killed process leaves its socket, and tools would take it for that of the next with the same id.
void remove_stale_attach_socket();

}  // namespace ijen::service
