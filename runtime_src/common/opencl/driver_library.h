// Where a device keeps its OpenCL driver, and how one hands out its functions.
#ifndef OPENCL_DRIVER_LIBRARY_H_
#define OPENCL_DRIVER_LIBRARY_H_

#include <dlfcn.h>

#include <cstdlib>
#include <string>
#include <vector>

namespace opencl {

class DriverLibrary {
 public:
  // Never closed, even if it proves useless: drivers start threads as they load.
  explicit DriverLibrary(const std::string& name)
      : handle_(dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) return;
    // The library of Pixel phones must be switched on, and hands out its functions itself.
    const auto enable = reinterpret_cast<void (*)()>(dlsym(handle_, "enableOpenCL"));
    if (enable != nullptr) enable();
    load_ = reinterpret_cast<decltype(load_)>(dlsym(handle_, "loadOpenCLPointer"));
  }

  /*! \brief If not, dlerror() says why. */
  bool is_open() const { return handle_ != nullptr; }

  void* Find(const char* function) const {
    return load_ != nullptr ? load_(function) : dlsym(handle_, function);
  }

 private:
  void* handle_;
  void* (*load_)(const char*) = nullptr;
};

/*! \brief What to pass to dlopen, best first. */
inline std::vector<std::string> LibrariesToTry() {
  const char* chosen = std::getenv("ORCHESTRATE_OPENCL_LIBRARY");
  if (chosen != nullptr && *chosen != '\0') return {chosen};
#ifdef __ANDROID__
  // An app's linker namespace reaches a vendor's library only by its bare name.
  std::vector<std::string> libraries = {"libOpenCL.so",    "libOpenCL-pixel.so", "libOpenCL-car.so",
                                        "libGLES_mali.so", "libmali.so",         "libPVROCL.so"};
  // Paths serve programs that adb starts, and apps up to Android 6.
  for (const std::string vendor : {"/vendor", "/system/vendor"}) {
    for (const char* file : {"libOpenCL.so", "egl/libGLES_mali.so", "libPVROCL.so"}) {
      libraries.push_back(vendor + (sizeof(void*) == 8 ? "/lib64/" : "/lib/") + file);
    }
  }
  return libraries;
#else
  return {"libOpenCL.so.1", "libOpenCL.so"};
#endif
}

}  // namespace opencl

#endif  // OPENCL_DRIVER_LIBRARY_H_
