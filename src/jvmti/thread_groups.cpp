// Thread groups, read from the JDK's own objects.
#include "jvmti/call.h"
#include "object/barrier.h"
#include "object/thread_fields.h"
#include "runtime/monitors.h"
#include "runtime/strings.h"
#include "runtime/threads.h"

namespace ijen::jvmti {
namespace {

Error check_group(Handle<> group) {
  return is_instance(group, KnownClass::ThreadGroup) ? kOk : JVMTI_ERROR_INVALID_THREAD_GROUP;
}

Error get_top_groups(Call& call, jint& count, jthreadGroup*& out) {
  return call.give_objects(count, out, std::array{call.root(system_thread_group())});
}

Error get_group_info(Call& call, Handle<> group, jvmtiThreadGroupInfo& info) {
  JVMTI_TRY(check_group(group));
  const Ref<> name = known::ThreadGroup_name.get(group);
  info.name = name ? copy_of(to_utf8(name)) : nullptr;
  info.max_priority = known::ThreadGroup_maxPriority.get(group);
  info.is_daemon = known::ThreadGroup_daemon.get(group);
  return call.give_object(info.parent, known::ThreadGroup_parent.get(group));
}

// Without the group's monitor, which a suspended thread may hold. So an array may be in the middle of a change.
std::vector<Handle<>> members_of(Call& call, Ref<ObjectArray> array) {
  std::vector<Handle<>> members;
  for (int32_t i = 0; array && i < array->length(); ++i) {
    const Ref<> member = array->at(i);
    if (member && (members.empty() || members.back().get() != member)) members.push_back(call.root(member));
  }
  return members;
}

// From JDK 21 on, a group does not list its threads.
std::vector<Handle<>> threads_of(Call& call, Handle<> group) {
  if (known::ThreadGroup_threads.offset != 0) return members_of(call, known::ThreadGroup_threads.get(group));
  std::vector<Handle<>> members;
  const ThreadList list(&call.thread);
  for (const Thread* thread : list.threads()) {
    if (is_alive(*thread) && known::thread_group.get(thread->java.object) == group.get())
      members.push_back(call.root(thread->java.object));
  }
  return members;
}

// From JDK 21 on, a group holds the subgroups that a program has made by weak references.
std::vector<Handle<>> subgroups_of(Call& call, Handle<> group) {
  std::vector<Handle<>> members = members_of(call, known::ThreadGroup_groups.get(group));
  if (known::ThreadGroup_weaks.offset == 0) return members;
  for (const Handle<> weak : members_of(call, known::ThreadGroup_weaks.get(group))) {
    if (const Ref<> member = barrier::load_weak(known::Reference_referent.address(weak)))
      members.push_back(call.root(member));
  }
  return members;
}

Error get_group_children(Call& call, Handle<> group, jint& thread_count, jthread*& threads, jint& group_count,
                         jthreadGroup*& groups) {
  JVMTI_TRY(check_group(group));
  call.give_objects(thread_count, threads, threads_of(call, group));
  return call.give_objects(group_count, groups, subgroups_of(call, group));
}

}  // namespace

void bind_thread_groups(Table& table) {
  bind<get_top_groups>(table.GetTopThreadGroups);
  bind<get_group_info>(table.GetThreadGroupInfo);
  bind<get_group_children>(table.GetThreadGroupChildren);
}

}  // namespace ijen::jvmti
