#pragma once

#include <string>
#include <vector>

#include "core/completion/learned/examples.h"
#include "core/tables/cell_numbers.h"
#include "core/tables/records.h"

namespace harmonium::formats {

struct Question {
  absl::Status status;
  Values given;
  std::vector<uint32_t> unread;  // Features whose cells hold something that the model doesn't know.
  std::vector<std::string> notes;
};

// Matches records to a model's features by name. Both must outlive it.
class Questions {
 public:
  // `left_out` are columns that the model knows of, and has no use for.
  static absl::StatusOr<Questions> Create(const tables::Records& records,
                                          const completion::Features& features,
                                          const std::vector<completion::LeftOut>& left_out,
                                          Checkpoint& checkpoint);

  Question Read(size_t row) const;

  // About the columns.
  const std::vector<std::string>& notes() const { return notes_; }

  // The records' own name for a feature.
  const std::string& NameOf(uint32_t feature) const;

 private:
  struct Column {
    size_t index;
    uint32_t feature;
    tables::CellNumbers numbers;
  };

  Questions(const tables::Records& records, const completion::Features& features)
      : records_(records), features_(features), columns_of_(features.size(), -1) {}

  bool IsMarker(const Column& column, std::string_view text) const;
  void NoteMarkers(const Column& column);
  absl::StatusOr<int32_t> ValueOf(const Column& column, std::string_view text,
                                  Question& question) const;

  const tables::Records& records_;
  const completion::Features& features_;
  std::vector<Column> columns_;
  std::vector<int32_t> columns_of_;
  std::vector<std::string> notes_;
};

}  // namespace harmonium::formats
