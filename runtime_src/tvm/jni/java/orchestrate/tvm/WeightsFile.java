package orchestrate.tvm;

import java.io.Closeable;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The stretch of a file that holds a model's weights. Close it once they are mapped. */
final class WeightsFile implements Closeable {
  private static final long TO_THE_END = -1;

  final File file;
  final long offset;
  final long size;
  private final boolean isCopy;

  private WeightsFile(File file, long offset, long size, boolean isCopy) {
    this.file = file;
    this.offset = offset;
    this.size = size;
    this.isCopy = isCopy;
  }

  static WeightsFile whole(File file) {
    return new WeightsFile(file, 0, TO_THE_END, false);
  }

  /** {@code library} has no folder if the loader found it by name. */
  static WeightsFile find(String name, File library) {
    File folder = library.getParentFile();
    File near = folder == null ? null : near(folder, name);
    if (near != null) {
      return whole(near);
    }
    // An app's APKs are its class path, so this needs no Context.
    String asset = "assets/" + name;
    URL url = WeightsFile.class.getClassLoader().getResource(asset);
    if (url == null) {
      // A desktop JVM has no assets, and takes its libraries from these folders.
      for (String path : System.getProperty("java.library.path", "").split(File.pathSeparator)) {
        near = new File(path, library.getName()).isFile() ? near(new File(path), name) : null;
        if (near != null) {
          return whole(near);
        }
      }
      String places = folder == null ? "" : "beside it, above it or ";
      throw new TvmException("OSError", "the weights of " + library + " are in " + name
          + ", which is not " + places + "among the app's assets");
    }
    try {
      if (url.getProtocol().equals("file")) {
        return whole(new File(url.toURI()));
      }
      if (!url.getProtocol().equals("jar")) {
        throw new IOException("it is neither a file nor in an archive");
      }
      URL archive = ((JarURLConnection) url.openConnection()).getJarFileURL();
      return inArchive(new File(archive.toURI()), asset);
    } catch (IOException | URISyntaxException error) {
      throw new TvmException("OSError", "cannot read the weights " + url + ": " + error);
    }
  }

  /** A mapping outlives its file's name. */
  @Override
  public void close() {
    if (isCopy) {
      file.delete();
    }
  }

  /** Where `compile` and `build` put it, from a library's folder; or null. */
  private static File near(File folder, String name) {
    for (String way : new String[] {"", "../", "../assets/"}) {
      File file = new File(folder, way + name);
      if (file.isFile()) {
        return file;
      }
    }
    return null;
  }

  private static WeightsFile inArchive(File archive, String asset) throws IOException {
    try (ZipFile zip = new ZipFile(archive)) {
      ZipEntry entry = zip.getEntry(asset);
      if (entry == null) {
        throw new IOException("it is not at the top of its archive");
      }
      if (entry.getMethod() == ZipEntry.STORED) {
        long offset = ZipDirectory.offsetOf(archive, asset);
        return new WeightsFile(archive, offset, entry.getSize(), false);
      }
      System.err.println(asset + " is compressed, so each load copies it out. Add"
          + " `androidResources { noCompress += \"weights\" }` to the app's build.gradle.");
      try (InputStream inflated = zip.getInputStream(entry)) {
        return copyOf(inflated, new File(asset).getName());
      }
    }
  }

  private static WeightsFile copyOf(InputStream from, String name) throws IOException {
    File copy = File.createTempFile("copy", "-" + name);
    try (OutputStream to = new FileOutputStream(copy)) {
      byte[] buffer = new byte[1 << 16];
      for (int count; (count = from.read(buffer)) >= 0; ) {
        to.write(buffer, 0, count);
      }
    } catch (IOException error) {
      copy.delete();
      throw error;
    }
    return new WeightsFile(copy, 0, TO_THE_END, true);
  }
}
