package orchestrate.tvm;

/** An error in the runtime or in a model. A model stays usable after one. */
public final class TvmException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String kind;

  /** Called from native code too. */
  TvmException(String kind, String message) {
    super(kind + ": " + message);
    this.kind = kind;
  }

  /** TVM's name for this sort of error, such as {@code ValueError}. */
  public String kind() {
    return kind;
  }
}
