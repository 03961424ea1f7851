#include <fcntl.h>
#include <jni.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

JNIEXPORT void JNICALL Java_Main_giveAllNumbersToOwnFile(JNIEnv *env, jclass self) {
  for (int descriptor = 3; descriptor < 256; descriptor++) close(descriptor);
  for (int i = 0; i < 16; i++) open("own", O_RDWR | O_CREAT, 0600);
}

// The VM's end of a tool's connection has the name of the socket that accepted it, and does not listen.
static int is_connection_of_vm(int descriptor) {
  struct sockaddr_un address = {0};
  int listens = 0;
  socklen_t address_size = sizeof address - 1, flag_size = sizeof listens;
  return getsockname(descriptor, (struct sockaddr *)&address, &address_size) == 0 && address.sun_family == AF_UNIX &&
         strstr(address.sun_path, ".java_pid") != NULL &&
         getsockopt(descriptor, SOL_SOCKET, SO_ACCEPTCONN, &listens, &flag_size) == 0 && !listens;
}

// The VM sets a time limit just before it reads the request.
static int is_being_read(int descriptor) {
  struct timeval limit = {0};
  socklen_t size = sizeof limit;
  return getsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &limit, &size) == 0 && limit.tv_sec > 1;
}

JNIEXPORT jboolean JNICALL Java_Main_giveConnectionToOwnFile(JNIEnv *env, jclass self) {
  for (int descriptor = 3; descriptor < 256; descriptor++) {
    if (is_connection_of_vm(descriptor) && is_being_read(descriptor))
      return dup2(open("own", O_RDWR), descriptor) == descriptor;
  }
  return JNI_FALSE;
}
