import java.util.Arrays;

public final class Solver {
  static {
    System.loadLibrary("solver");
  }

  /** Solves a x = b. A number is its real and its imaginary part; a is stored by columns. */
  public static double[] solve(double[] a, double[] b) {
    int n = b.length / 2;
    if (n == 0 || a.length != 2L * n * n) throw new IllegalArgumentException("a is not n by n");
    double[] x = b.clone();
    if (solve(a.clone(), x, new int[n]) != 0) throw new ArithmeticException("a is singular");
    return x;
  }

  private static native int solve(double[] a, double[] b, int[] pivots);

  public static void main(String[] arguments) {
    // [2 i] x = [-2 + 7i]
    // [0 1]     [ 3 + 4i]
    double[] a = {2, 0, 0, 0, 0, 1, 1, 0};
    System.out.println(Arrays.toString(solve(a, new double[] {-2, 7, 3, 4})));
  }
}
