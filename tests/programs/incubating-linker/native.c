#include <pthread.h>

typedef struct {
  long whole;
  double part;
} Mixed;

double narrow(signed char a, float b, short c, double d, int e) { return a + b + c + d + e; }
signed char low_byte(int value) { return (signed char)value; }
Mixed swap(Mixed given) { return (Mixed){(long)given.part, (double)given.whole}; }
long many(long a, long b, long c, long d, long e, long f, int g, long h) { return a + b + c + d + e + f + 10 * g + 100 * h; }

double call_narrow(double (*function)(signed char, float)) { return function(-3, 1.5f); }
long call_many(long (*function)(long, long, long, long, long, long, int, long)) { return function(1, 2, 3, 4, 5, 6, -7, 8); }

double call_swap(Mixed (*function)(Mixed)) {
  const Mixed result = function((Mixed){2, 30.0});
  return result.whole - result.part;
}

static void* run(void* function) {
  ((void (*)(void))function)();
  return 0;
}

void call_on_new_thread(void (*function)(void)) {
  pthread_t thread;
  pthread_create(&thread, 0, run, (void*)function);
  pthread_join(thread, 0);
}
