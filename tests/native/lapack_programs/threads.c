// threads ROUNDS: four threads run dgeev that often. Prints "wrong" at the first result that is not
// what one thread alone gets, else "same".
#include <lapack.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { kThreads = 4, kSize = 16, kWork = 64 * kSize };

typedef struct {
  double a[kSize * kSize], alone[kSize * kSize];
} Problem;

static int rounds;
static atomic_int wrong;

static void eigenvectors(const Problem* problem, double* vectors) {
  double a[kSize * kSize], real[kSize], imaginary[kSize], work[kWork];
  const int n = kSize, work_size = kWork;
  int info;
  memcpy(a, problem->a, sizeof a);
  LAPACK_dgeev("N", "V", &n, a, &n, real, imaginary, NULL, &n, vectors, &n, work, &work_size,
               &info);
  if (info != 0) wrong = 1;
}

static void* repeat(void* argument) {
  const Problem* problem = argument;
  double vectors[kSize * kSize];
  for (int round = 0; round < rounds && !wrong; ++round) {
    eigenvectors(problem, vectors);
    for (int i = 0; i < kSize * kSize; ++i) {
      if (!(fabs(vectors[i] - problem->alone[i]) < 1e-9)) wrong = 1;
    }
  }
  return NULL;
}

// Triangular but for 2x2 blocks of complex eigenvalues, so that much of the time goes into dlaln2.
static void fill(double* a) {
  for (int column = 0; column < kSize; ++column) {
    for (int row = 0; row <= column; ++row) a[column * kSize + row] = 1 + rand() % 1000 / 1000.0;
    if (column % 2 == 0) a[column * kSize + column + 1] = -1;
  }
}

int main(int argc, char** argv) {
  static Problem problems[kThreads];
  pthread_t threads[kThreads];
  if (argc != 2) return 2;
  rounds = atoi(argv[1]);
  for (int i = 0; i < kThreads; ++i) {
    fill(problems[i].a);
    eigenvectors(&problems[i], problems[i].alone);
  }
  for (int i = 0; i < kThreads; ++i) {
    if (pthread_create(&threads[i], NULL, repeat, &problems[i]) != 0) return 2;
  }
  for (int i = 0; i < kThreads; ++i) pthread_join(threads[i], NULL);
  puts(wrong ? "wrong" : "same");
  return 0;
}
