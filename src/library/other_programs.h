// Names that belong to other programs than the JDK's library. The VM never relies on one being there.
#pragma once

#include <string_view>

namespace ijen::other_programs {

// javac adds this flag to a class that has assert statements.
inline constexpr std::string_view kAssertionsFlag = "$assertionsDisabled";

// Java EE's packages were renamed from the one prefix to the other, and libraries exist for both.
inline constexpr std::string_view kJavaEePrefix = "javax.", kJakartaPrefix = "jakarta.";

// The methods with which a loader looks for a class have this in their names, as loadClass and findClass do.
inline constexpr std::string_view kInNamesOfLoadingMethods = "Class";

// Agents look for the extensions of JVMTI under HotSpot's names.
inline constexpr char kGetVirtualThread[] = "com.sun.hotspot.functions.GetVirtualThread";
inline constexpr char kGetCarrierThread[] = "com.sun.hotspot.functions.GetCarrierThread";
inline constexpr char kMountEvent[] = "com.sun.hotspot.events.VirtualThreadMount";
inline constexpr char kUnmountEvent[] = "com.sun.hotspot.events.VirtualThreadUnmount";

// The rest is for the journal's reports. Its fields are found by name alone, in any class of an object.

// A boolean or an AtomicBoolean that a class loader sets when it is closed.
struct ClosedFlag {
  char via[12];  // The field of the loader that leads to the flag's object, or empty if the loader has the flag.
  char name[16];
};
inline constexpr ClosedFlag kClosedFlags[] = {
    {"m_wiring", "m_isDisposed"},  // Felix.
    // The names that other loaders commonly choose.
    {"", "closed"},
    {"", "isClosed"},
    {"", "stopped"},
    {"", "destroyed"},
    {"", "disposed"},
};

// Tomcat's loaders keep an enum in this field. A loader is closed if the constant has one of these names.
inline constexpr std::string_view kStateField = "state";
inline constexpr char kClosedStates[][12] = {"STOPPED", "DESTROYED", "CLOSED"};

// Where exceptions that are older than Throwable.cause keep theirs, as InvocationTargetException and RemoteException
// do.
inline constexpr char kCauseFields[][8] = {"target", "detail"};

}  // namespace ijen::other_programs
