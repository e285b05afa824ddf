package orchestrate.llama;

import java.util.Objects;

/** One turn of a conversation. */
public final class Message {
  final String role;
  final String text;

  private Message(String role, String text) {
    this.role = role;
    this.text = Objects.requireNonNull(text, "text");
  }

  public static Message system(String text) {
    return new Message("system", text);
  }

  public static Message user(String text) {
    return new Message("user", text);
  }

  public static Message assistant(String text) {
    return new Message("assistant", text);
  }
}
