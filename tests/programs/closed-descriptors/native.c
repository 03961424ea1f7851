#include <fcntl.h>
#include <jni.h>
#include <unistd.h>

JNIEXPORT void JNICALL Java_Main_giveAllNumbersToOwnFile(JNIEnv *env, jclass self) {
  for (int descriptor = 3; descriptor < 256; descriptor++) close(descriptor);
  for (int i = 0; i < 16; i++) open("own", O_RDWR | O_CREAT, 0600);
}
