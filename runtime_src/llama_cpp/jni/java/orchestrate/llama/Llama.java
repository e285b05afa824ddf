package orchestrate.llama;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A GGUF model. Calls block, and take turns; any thread may cancel or close. */
public final class Llama implements Closeable {
  static {
    System.loadLibrary("llama");
  }

  /** Gets whole characters, on the thread that asked for them. */
  public interface Listener {
    void onText(String text);
  }

  /** Why the text stopped. */
  public enum Ending { FINISHED, TOKEN_LIMIT, CONTEXT_FULL, CANCELLED }

  public static final class Options {
    /** The tokens of a prompt and its answer together. Memory grows with it. */
    public int contextLength = 2048;
    /** The most to use; 0 is four. There are never more than the app has cores. */
    public int threads = 0;
    /** Needs a build with USE_OPENCL. See {@link Llama#isOnGpu}. */
    public boolean useGpu = false;
    /** 0 always takes the likeliest token. */
    public float temperature = 0;
    /** -1 is a new one for each answer. */
    public int seed = -1;
  }

  // `this` is held while the model runs; `state` only briefly, and after `this` if with it.
  private final Object state = new Object();
  private final float temperature;
  private final int seed;
  private final boolean isOnGpu;
  private long handle;
  private boolean isClosed;
  private boolean isRunning;
  private volatile boolean isCancelled;

  private Llama(long handle, Options options) {
    this.handle = handle;
    temperature = options.temperature;
    seed = options.seed;
    isOnGpu = nativeIsOnGpu(handle);
  }

  public static Llama load(File file) throws IOException {
    return load(file, new Options());
  }

  /** The file is mapped, so it must not change until {@link #close}. */
  public static Llama load(File file, Options options) throws IOException {
    if (options.contextLength < 1 || options.threads < 0 || options.threads > 512) {
      throw new IllegalArgumentException("contextLength must be positive, and threads 0 to 512");
    }
    byte[] path = file.getPath().getBytes(UTF_8);
    return new Llama(
        nativeLoad(path, options.contextLength, options.threads, options.useGpu), options);
  }

  /** False if no GPU was asked for, or if the phone has none that the build can use. */
  public boolean isOnGpu() {
    return isOnGpu;
  }

  /**
   * Answers the last message, through the model's own chat template. A message's text never
   * becomes a control token.
   *
   * @throws IllegalArgumentException if the template refuses the messages, such as a system one
   */
  public synchronized Ending chat(List<Message> messages, int maxTokens, Listener listener) {
    Objects.requireNonNull(listener, "listener");
    List<byte[]> words = new ArrayList<>();
    for (Message message : messages) {
      words.add(message.role.getBytes(UTF_8));
      words.add(message.text.getBytes(UTF_8));
    }
    begin();
    try {
      nativeStartChat(handle, words.toArray(new byte[0][]), temperature, seed);
      return stream(maxTokens, listener);
    } finally {
      end();
    }
  }

  /** Continues the text, in which the model's control tokens may be spelled. */
  public synchronized Ending complete(String prompt, int maxTokens, Listener listener) {
    Objects.requireNonNull(listener, "listener");
    begin();
    try {
      nativeStart(handle, prompt.getBytes(UTF_8), temperature, seed);
      return stream(maxTokens, listener);
    } finally {
      end();
    }
  }

  /** Ends the call that is running, even while it reads its prompt. Later calls are unaffected. */
  public void cancel() {
    synchronized (state) {
      if (isRunning) setCancelled(true);
    }
  }

  /** Cancels, waits, and frees the model. */
  @Override
  public void close() {
    synchronized (state) {
      isClosed = true;
      cancel();
    }
    synchronized (this) {
      // A listener that closes is still inside a call, whose end frees the model.
      if (!isRunning) end();
    }
  }

  private Ending stream(int maxTokens, Listener listener) {
    Pieces pieces = new Pieces();
    for (int count = 0; count < maxTokens; count++) {
      boolean wasFull = count > 0 && nativeIsFull(handle);
      byte[] piece = nativeNext(handle);
      if (isCancelled) return Ending.CANCELLED;
      if (piece == null) return wasFull ? Ending.CONTEXT_FULL : Ending.FINISHED;
      String text = pieces.add(piece);
      if (!text.isEmpty()) listener.onText(text);
    }
    return isCancelled ? Ending.CANCELLED : Ending.TOKEN_LIMIT;
  }

  private void begin() {
    synchronized (state) {
      if (isClosed) throw new IllegalStateException("the model is closed");
      if (isRunning) throw new IllegalStateException("a listener cannot run its own model");
      isRunning = true;
      setCancelled(false);
    }
  }

  private void end() {
    synchronized (state) {
      isRunning = false;
      if (isClosed && handle != 0) {
        nativeFree(handle);
        handle = 0;
      }
    }
  }

  private void setCancelled(boolean value) {
    isCancelled = value;
    nativeSetCancelled(handle, value);
  }

  private static native long nativeLoad(byte[] path, int length, int threads, boolean gpu)
      throws IOException;

  private static native boolean nativeIsOnGpu(long handle);

  private static native void nativeStartChat(
      long handle, byte[][] rolesAndTexts, float temperature, int seed);

  private static native void nativeStart(long handle, byte[] prompt, float temperature, int seed);

  private static native byte[] nativeNext(long handle);

  private static native boolean nativeIsFull(long handle);

  private static native void nativeSetCancelled(long handle, boolean isCancelled);

  private static native void nativeFree(long handle);
}
