// Calls routines as a C++ program written for gfortran's LAPACK does, and prints the results.
#include <complex>
#include <cstdio>
#include <cstring>

#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <blas.h>

extern "C" int ilaenv_(const int* what, const char* name, const char* options, const int* n1,
                       const int* n2, const int* n3, const int* n4, size_t name_length,
                       size_t options_length);

namespace {

const int kOne = 1, kTwo = 2;

void Print(const char* name, double real, double imaginary = 0) {
  std::printf("%s %.17g %.17g\n", name, real, imaginary);
}

template <typename T>
void PrintComplex(const char* name, T value) {
  Print(name, __real__ value, __imag__ value);
}

void SolveComplex() {
  std::complex<double> a[] = {{1, 1}, {3, 0}, {2, 0}, {4, -1}}, b[] = {{5, 2}, {6, -3}};
  int pivots[2], info = -1;
  zgesv_(&kTwo, &kOne, a, &kTwo, pivots, b, &kTwo, &info);
  Print("zgesv.info", info);
  Print("zgesv.x0", b[0].real(), b[0].imag());
  Print("zgesv.x1", b[1].real(), b[1].imag());
}

// A library with 64-bit integers reads each neighbour as part of the number, or overwrites it.
void SolveBetweenNeighbours() {
  struct {
    int n = 2, after_n = -1, count = 1, after_count = -1;
    int pivots[2], after_pivots = 77, info = -1, after_info = 77;
  } v;
  double a[] = {1, 3, 2, 4}, b[] = {5, 11};
  dgesv_(&v.n, &v.count, a, &v.n, v.pivots, b, &v.n, &v.info);
  Print("dgesv.info", v.info);
  Print("dgesv.x", b[0], b[1]);
  Print("dgesv.pivots", v.pivots[0], v.pivots[1]);
  Print("dgesv.neighbours", v.after_pivots, v.after_info);
}

template <typename T, typename Dot>
void ComplexDot(const char* name, Dot dot) {
  const std::complex<T> x[] = {{1, 2}, {3, 4}}, y[] = {{5, 6}, {7, 8}};
  PrintComplex(name, dot(&kTwo, x, &kOne, y, &kOne));
}

int Tuning(int what, const char* routine) {
  const int n = 1000;
  return ilaenv_(&what, routine, " ", &n, &kOne, &n, &n, std::strlen(routine), 1);
}

}  // namespace

int main() {
  SolveComplex();
  SolveBetweenNeighbours();
  for (const char* query : {"Epsilon", "precision", "Safe minimum", "Overflow"}) {
    const char name[] = {'l', 'a', 'm', 'c', 'h', '.', query[0], 0};
    Print(name, LAPACK_slamch(query), LAPACK_dlamch(query));
  }

  const float x[] = {1, 2}, y[] = {3, 4};
  const double wide_x[] = {1, 2}, wide_y[] = {3, 4};
  Print("sdot", sdot_(&kTwo, x, &kOne, y, &kOne));
  Print("ddot", ddot_(&kTwo, wide_x, &kOne, wide_y, &kOne));
  Print("slange", LAPACK_slange("F", &kTwo, &kOne, y, &kTwo, nullptr));
  ComplexDot<float>("cdotc", cdotc_);
  ComplexDot<float>("cdotu", cdotu_);
  ComplexDot<double>("zdotc", zdotc_);
  ComplexDot<double>("zdotu", zdotu_);

  Print("ilaenv.block", Tuning(1, "DGEQRF"), Tuning(1, "ZGETRI"));
  Print("ilaenv.accumulate", Tuning(16, "DLAQR0"));
}
