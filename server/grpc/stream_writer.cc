#include "server/grpc/stream_writer.h"

namespace harmonium::rpc {

bool StreamWriter::CanWrite() const {
  const std::lock_guard lock(mutex_);
  return !writing_ && !broken_ && !ending_;
}

void StreamWriter::Write(grpc::ByteBuffer update) {
  update_.Swap(&update);
  {
    const std::lock_guard lock(mutex_);
    writing_ = true;
  }
  StartWrite(&update_);
}

void StreamWriter::WriteLast(std::vector<grpc::ByteBuffer> last_messages) {
  last_ = std::move(last_messages);
  EndWhenIdle(grpc::Status::OK);
}

void StreamWriter::EndWhenIdle(const grpc::Status& status) {
  {
    const std::lock_guard lock(mutex_);
    ending_ = status;
    if (writing_) return;
  }
  End(status);
}

void StreamWriter::OnWriteDone(bool ok) {
  std::unique_lock lock(mutex_);
  writing_ = false;
  broken_ = !ok;
  const std::optional<grpc::Status> ending = ending_;
  lock.unlock();
  if (ending) End(*ending);
}

void StreamWriter::End(const grpc::Status& status) {
  if (!status.ok()) {
    Finish(status);
  } else if (broken_) {
    Finish(grpc::Status::CANCELLED);
  } else if (last_sent_ + 1 < last_.size()) {
    StartWrite(&last_[last_sent_++]);
  } else {
    StartWriteAndFinish(&last_.back(), grpc::WriteOptions(), status);
  }
}

}  // namespace harmonium::rpc
