// Makes LAPACK refuse arguments, through the calls that the runtime's kernels use.
#include <lapack.h>

#include <cstdio>

#include "lapack_call.h"

template <typename Call>
void Report(Call call) {
  try {
    call();
    std::puts("accepted");
  } catch (const linalg::Failure& failure) {
    std::puts(failure.what());
  }
}

void Factorise(int rows) {
  double a[4] = {1, 2, 3, 4}, scales[2];
  const int two = 2;
  linalg::CallWithWorkspace<double>([&](double* work, int* size, int* info) {
    dgeqrf_(&rows, &two, a, &two, scales, work, size, info);
  });
}

// dgelsd passes the NaN on to dlascl, which is the one to refuse it.
void FitToNan() {
  double a[4] = {NAN, NAN, NAN, NAN}, b[2] = {1, 2}, values[2];
  const double cutoff = -1;
  const int one = 1, two = 2;
  int rank, indices[100];
  linalg::CallWithWorkspace<double>([&](double* work, int* size, int* info) {
    dgelsd_(&two, &two, &one, a, &two, b, &two, values, &cutoff, &rank, work, size, indices, info);
  });
}

int main() {
  Report([] { Factorise(-1); });
  Report(FitToNan);
  Report([] { Factorise(2); });
}
