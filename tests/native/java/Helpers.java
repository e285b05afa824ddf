import static java.nio.charset.StandardCharsets.UTF_8;

public class Helpers {
  static native byte[] call(int kind, byte[] text);

  public static void main(String[] arguments) throws Exception {
    System.load(arguments[0]);
    for (int kind = 0; kind <= 6; kind++) {
      String said;
      try {
        said = new String(call(kind, "mod\u00e8le \ud83e\udd94".getBytes(UTF_8)), UTF_8);
      } catch (Throwable error) {
        said = error.toString();
      }
      System.out.write((said + "\n").getBytes(UTF_8));
    }
  }
}
