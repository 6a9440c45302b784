#include "harmonium/problem_file.h"

#include <archive.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <memory>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace harmonium {
namespace {

constexpr size_t kMostBytes = size_t{256} << 20;

// The server tells the format from it. A message may hold only UTF-8, and a name need not be.
std::string NameOf(const std::string& path) {
  return absl::CHexEscape(std::filesystem::path(path).filename().string());
}

absl::Status Unreadable(const std::string& path, const char* why) {
  return absl::InvalidArgumentError(
      absl::StrCat("can't read ", path, ": ", why != nullptr ? why : "it is damaged"));
}

absl::Status TooLarge(const std::string& path) {
  return absl::ResourceExhaustedError(absl::StrCat(path, " passes the limit of 256 MiB"));
}

// zlib passes any other file through. Unlike libarchive, it checks a gzip file's checksum.
absl::StatusOr<std::string> ReadThroughZlib(const std::string& path) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(
      path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"), gzclose);
  if (file == nullptr) return Unreadable(path, std::strerror(errno));
  std::string bytes;
  std::array<char, 1 << 16> block;
  for (int size = 0; (size = gzread(file.get(), block.data(), block.size())) > 0;) {
    bytes.append(block.data(), size);
    if (bytes.size() > kMostBytes) return TooLarge(path);
  }
  int code = Z_OK;
  gzerror(file.get(), &code);
  if (code != Z_OK) return Unreadable(path, code == Z_ERRNO ? std::strerror(errno) : nullptr);
  return bytes;
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  absl::StatusOr<std::string> packed = ReadThroughZlib(path);
  if (!packed.ok() || packed->empty()) return packed;
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(),
                                                                      archive_read_free);
  archive_read_support_filter_xz(reader.get());
  archive_read_support_filter_bzip2(reader.get());
  archive_read_support_format_raw(reader.get());
  archive_read_support_format_empty(reader.get());
  int state = archive_read_open_memory(reader.get(), packed->data(), packed->size());
  if (state == ARCHIVE_OK && archive_filter_code(reader.get(), 0) == ARCHIVE_FILTER_NONE)
    return packed;
  archive_entry* entry = nullptr;
  if (state == ARCHIVE_OK) state = archive_read_next_header(reader.get(), &entry);
  std::string bytes;
  while (state == ARCHIVE_OK) {
    const void* block = nullptr;
    size_t size = 0;
    la_int64_t offset = 0;
    state = archive_read_data_block(reader.get(), &block, &size, &offset);
    if (state == ARCHIVE_OK) bytes.append(static_cast<const char*>(block), size);
    if (bytes.size() > kMostBytes) return TooLarge(path);
  }
  if (state != ARCHIVE_EOF) return Unreadable(path, archive_error_string(reader.get()));
  return bytes;
}

absl::StatusOr<v1::CompletionModel> ReadModelFile(const std::string& path) {
  absl::StatusOr<std::string> bytes = ReadFile(path);
  if (!bytes.ok()) return bytes.status();
  v1::CompletionModel model;
  model.mutable_file()->set_name(NameOf(path));
  model.mutable_file()->set_data(*std::move(bytes));
  return model;
}

absl::StatusOr<v1::Problem> ReadProblemFile(const std::string& path, const std::string& format) {
  absl::StatusOr<std::string> bytes = ReadFile(path);
  if (!bytes.ok()) return bytes.status();
  v1::Problem problem;
  problem.mutable_file()->set_format(format);
  problem.mutable_file()->set_name(NameOf(path));
  problem.mutable_file()->set_data(*std::move(bytes));
  return problem;
}

}  // namespace harmonium
