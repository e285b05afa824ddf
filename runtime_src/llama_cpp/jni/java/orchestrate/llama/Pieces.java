package orchestrate.llama;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Turns tokens into text. A token may end inside a character.
 *
 * <p>A CharsetDecoder will not do: Android's keeps unfinished bytes, and the JDK's leaves them.
 */
final class Pieces {
  private byte[] unfinished = {};

  String add(byte[] piece) {
    byte[] all = Arrays.copyOf(unfinished, unfinished.length + piece.length);
    System.arraycopy(piece, 0, all, unfinished.length, piece.length);
    int end = endOfWholeCharacters(all);
    unfinished = Arrays.copyOfRange(all, end, all.length);
    return new String(all, 0, end, StandardCharsets.UTF_8);
  }

  private static int endOfWholeCharacters(byte[] bytes) {
    for (int have = 1; have <= Math.min(3, bytes.length); have++) {
      int lead = bytes[bytes.length - have] & 0xFF;
      if ((lead & 0xC0) == 0x80) continue;
      int need = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : lead >= 0xC0 ? 2 : 1;
      return have < need ? bytes.length - have : bytes.length;
    }
    return bytes.length;
  }
}
