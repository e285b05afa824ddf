import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;

public final class Speech {
  static {
    System.loadLibrary("speech");
  }

  /** The samples are what AudioRecord gives: one channel, at 16 kHz. */
  public static String transcribe(File model, short[] samples) throws IOException {
    byte[] text = toText((model.getPath() + "\0").getBytes(UTF_8), samples);
    if (text == null) throw new IOException("cannot transcribe with " + model);
    return new String(text, UTF_8);
  }

  private static native byte[] toText(byte[] model, short[] samples);

  public static void main(String[] arguments) throws IOException {
    byte[] sound = Files.readAllBytes(new File(arguments[1]).toPath());
    short[] samples = new short[sound.length / 2];
    ByteBuffer.wrap(sound).order(ByteOrder.LITTLE_ENDIAN).asShortBuffer().get(samples);
    System.out.println(transcribe(new File(arguments[0]), samples));
  }
}
