// The commands that start something in a running VM: an agent of JVMTI, or the JDK's agent of JMX.
#include "base/flags.h"
#include "jdk/entry.h"
#include "jvmti/agents.h"
#include "library/names.h"
#include "object/observer.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"
#include "service/commands.h"
#include "service/late_agents.h"

namespace ijen::service {
namespace {

// The program may have been started without the module.
Throws<> need_module(Thread& thread, std::string_view name) {
  HandleScope scope(thread);
  TRY(upcall(thread, KnownMethod::Modules_loadModule, {scope.root(TRY(new_string(thread, name)))}));
  return {};
}

Throws<std::string> load_agent(Thread& thread, const CommandInput& input) {
  const std::string path = input.text("library path"), options = input.text("agent option");
  if (!path.ends_with(".jar")) return describe(TRY(load_agent_for_tool(thread, path, true, options)));
  return describe(TRY(load_agent_for_tool(thread, "instrument", false, options.empty() ? path : path + "=" + options)));
}

Throws<std::string> ask_agents_to_dump(Thread& thread, const CommandInput& /*input*/) {
  if (observer != nullptr) observer->dump_requested(thread);
  return std::string();
}

// For libjdwp under its option onjcmd=y. The function gives a complaint, or null.
Throws<std::string> start_debugging(Thread& thread, const CommandInput& /*input*/) {
  using Start = const char* (*)(JNIEnv*, jobject, const char**, const char**, jboolean*);
  const auto start = reinterpret_cast<Start>(jvmti::find_in_agents("debugInit_startDebuggingViaCommand"));
  const char* complaint = "the VM has no JDWP agent";
  const char* transport = nullptr;
  const char* address = nullptr;
  jboolean is_first_start = JNI_FALSE;
  if (start != nullptr) {
    const LocalFrame frame(thread);
    jobject self = new_local_ref(thread, thread.java.object);
    const Stopped stopped(thread);
    complaint = start(env_of(thread), self, &transport, &address, &is_first_start);
  }
  if (complaint != nullptr) return fmt::format("Debugging has not been started: {}\n", complaint);
  return fmt::format("Debugging {}.\nTransport : {}\nAddress : {}\n",
                     is_first_start ? "has been started" : "is already active",
                     transport != nullptr ? transport : "unknown", address != nullptr ? address : "unknown");
}

Throws<Value> call_jmx_agent(Thread& thread, KnownMethod method, Arguments arguments = {}) {
  TRY(need_module(thread, "jdk.management.agent"));
  return upcall(thread, method, arguments);
}

Throws<std::string> start_remote_jmx(Thread& thread, const CommandInput& input) {
  std::string properties;
  for (const auto& [parameter, given] : input.arguments) {
    if (!given) continue;
    properties +=
        fmt::format("{}{}.{}={}", properties.empty() ? "" : ",", known::kJmxAgentProperties, parameter->name, *given);
  }
  const Handle<> text = make_handle(thread, TRY(new_string(thread, properties)));
  TRY(call_jmx_agent(thread, KnownMethod::JmxAgent_startRemoteManagementAgent, {text}));
  return std::string();
}

Throws<std::string> start_local_jmx(Thread& thread, const CommandInput& /*input*/) {
  TRY(call_jmx_agent(thread, KnownMethod::JmxAgent_startLocalManagementAgent));
  return std::string();
}

Throws<std::string> stop_remote_jmx(Thread& thread, const CommandInput& /*input*/) {
  TRY(call_jmx_agent(thread, KnownMethod::JmxAgent_stopRemoteManagementAgent));
  return std::string();
}

Throws<std::string> jmx_status(Thread& thread, const CommandInput& /*input*/) {
  const Ref<> status = TRY(call_jmx_agent(thread, KnownMethod::JmxAgent_getManagementAgentStatus)).ref();
  return status ? to_utf8(status) + "\n" : "Error obtaining management agent status\n";
}

std::vector<CommandParameter> jmx_properties() {
  constexpr const char* kMeaning = "Sets the property of this name under com.sun.management.";
  std::vector<CommandParameter> parameters;
  for (const char* name :
       {"config.file", "jmxremote.host", "jmxremote.port", "jmxremote.rmi.port", "jmxremote.local.port",
        "jmxremote.ssl", "jmxremote.registry.ssl", "jmxremote.authenticate", "jmxremote.password.file",
        "jmxremote.access.file", "jmxremote.login.config", "jmxremote.ssl.enabled.cipher.suites",
        "jmxremote.ssl.enabled.protocols", "jmxremote.ssl.need.client.auth", "jmxremote.ssl.config.file",
        "jmxremote.autodiscovery", "jdp.address", "jdp.source_addr", "jdp.name"}) {
    parameters.push_back(text_option(name, kMeaning));
  }
  for (const char* name : {"jdp.port", "jdp.ttl", "jdp.pause"}) parameters.push_back(number_option(name, kMeaning));
  return parameters;
}

}  // namespace

Throws<LateAgentResult> load_agent_for_tool(Thread& thread, const std::string& library, bool is_absolute,
                                            const std::string& options) {
  if (!flags.EnableDynamicAgentLoading) {
    return LateAgentResult{
        -1, "Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading to launch target VM."};
  }

  if (library == "instrument") TRY(need_module(thread, "java.instrument"));
  return jvmti::load_agent_late(thread, {library, is_absolute, options});
}

std::string describe(const LateAgentResult& result) {
  return result.message.empty() ? fmt::format("return code: {}\n", result.code) : result.message + "\n";
}

// clang-format off
void add_agent_commands(CommandTable& table) {
  table.push_back({"JVMTI.agent_load", load_agent, "Loads a native agent, or a Java agent from a jar.", "Low", kToControl,
                   {required_word("library path", "The absolute path of the library or the jar."),
                    optional_word("agent option", "What the agent is given.")}});
  table.push_back({"JVMTI.data_dump", ask_agents_to_dump, "Asks native agents to write out their data.", "High", kToMonitor});
  table.push_back({"VM.start_java_debugging", start_debugging, "Starts a JDWP agent that has the option onjcmd=y.", "High", kToControl});
  table.push_back({"ManagementAgent.start", start_remote_jmx, "Starts the remote JMX agent.", "Low", {},
                   jmx_properties(), /*is_for_attach_only=*/true});
  table.push_back({"ManagementAgent.start_local", start_local_jmx, "Starts the local JMX agent.", "Low", {}, {},
                   /*is_for_attach_only=*/true});
  table.push_back({"ManagementAgent.status", jmx_status, "Shows which JMX agents run.", "Low", kToMonitor, {},
                   /*is_for_attach_only=*/true});
  table.push_back({"ManagementAgent.stop", stop_remote_jmx, "Stops the remote JMX agent.", "Low", {}, {},
                   /*is_for_attach_only=*/true});
}
// clang-format on

}  // namespace ijen::service
