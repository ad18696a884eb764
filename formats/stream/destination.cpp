#include "formats/stream/destination.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <random>
#include <thread>

#include "formats/stream/output.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace fs = std::filesystem;

namespace {

constexpr int kMostLinks = 40;
constexpr int kPipeBytes = 1 << 20;
constexpr int kLockMilliseconds = 5000;

// Such as /dev/stdout, which means the open file and not the name that it has.
bool names_a_descriptor(const fs::path& resolved) {
  return resolved.native().starts_with("/proc/");
}

fs::path hidden_name_beside(const fs::path& target) {
  std::random_device random;
  return target.parent_path() / fmt::format(".bnn-{:08x}{:08x}.part", random(), random());
}

}  // namespace

fs::path follow_links(const fs::path& path) {
  fs::path current = fs::absolute(path);
  for (int step = 0; step < kMostLinks; ++step) {
    std::error_code error;
    const fs::path folder = fs::canonical(current.parent_path(), error);
    if (error) break;
    current = folder / current.filename();
    const fs::path next = fs::read_symlink(current, error);
    if (error || names_a_descriptor(current)) break;
    current = folder / next;
  }
  return current;
}

Destination::Destination(const fs::path& path)
    : name_(path == "-" ? "standard output" : path.string()) {
  if (path.empty()) fail("an output file's name is empty; give a name, or - for standard output");
  struct stat earlier {};
  const bool exists = path != "-" && stat(path.c_str(), &earlier) == 0;
  if (path == "-") {
    std::fflush(stdout);
    file_ = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  } else if (!exists && errno != ENOENT) {
    fail_with(errno);
  } else if (exists && (!S_ISREG(earlier.st_mode) || names_a_descriptor(follow_links(path)))) {
    file_ = Descriptor(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  } else {
    if (exists && access(path.c_str(), W_OK) != 0) fail_with(errno);
    target_ = follow_links(path);
    open_unnamed();
    if (exists && file_.is_open()) fchmod(file_.get(), earlier.st_mode & ACCESSPERMS);
  }
  if (!file_.is_open()) fail_with(errno);
  // A larger pipe saves context switches; on anything else the call does nothing.
  fcntl(file_.get(), F_SETPIPE_SZ, kPipeBytes);
}

// NFS has no files without names, and naming one takes /proc: there it starts with a hidden name.
void Destination::open_unnamed() {
  if (access("/proc/self/fd", X_OK) == 0) {
    const fs::path folder = target_.parent_path();
    file_ = Descriptor(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE));
    if (file_.is_open()) return;
  }
  staging_ = hidden_name_beside(target_);
  file_ = Descriptor(open(staging_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, DEFFILEMODE));
}

Destination::~Destination() {
  if (!staging_.empty()) unlink(staging_.c_str());
}

void Destination::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(file_.get(), bytes.data(), bytes.size()));
    if (written < 0) fail_with(errno);
    bytes.remove_prefix(written);
  }
}

void Destination::settle() {
  if (!staging_.empty() && close(dup(file_.get())) != 0) fail_with(errno);
}

void Destination::publish() {
  if (!target_.empty()) {
    if (staging_.empty()) {
      staging_ = hidden_name_beside(target_);
      const std::string handle = fmt::format("/proc/self/fd/{}", file_.get());
      if (linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, staging_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
        fail_with(errno);
      }
    }
    if (rename(staging_.c_str(), target_.c_str()) != 0) fail_with(errno);
    staging_.clear();
  }
  file_ = Descriptor();
}

// A run holds the lock for two renames. Who holds it far longer is another program, such as a
// flock(1) around this one, and waiting on would never end.
Descriptor Destination::lock_folder() const {
  Descriptor folder(open(target_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  for (int waited = 0; folder.is_open() && waited < kLockMilliseconds; ++waited) {
    if (flock(folder.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return folder;
}

void Destination::fail_with(int error) const {
  if (error == EPIPE) throw ClosedPipe();
  fail("{}: cannot write it: {}", name_, std::strerror(error));
}

}  // namespace bnn
