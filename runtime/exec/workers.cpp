#include "runtime/exec/workers.h"

#include <algorithm>
#include <utility>

#include "jit/abi/float_mode.h"
#include "jit/abi/race_detection.h"
#include "jit/compiler/stack_room.h"

namespace lanewise::exec {
namespace {

/// The caller gets no further ahead than this, which bounds the memory of tasks and the search for an open one.
constexpr Ticket kMostTasks = 64;

}  // namespace

Workers::Task::Task(Ticket number, const TaskPlan& given, Job body, unsigned workers)
    : ticket(number), plan(given), job(std::move(body)) {
  if (plan.keepsNearby) shares.emplace(workers, plan.jobs);
}

std::optional<uint32_t> Workers::Task::take(unsigned worker) {
  if (shares) return shares->take(worker);
  const uint64_t index = nextJob++;
  return index < plan.jobs ? std::optional<uint32_t>(index) : std::nullopt;
}

Workers::Workers(unsigned count) {
  workers_.emplace_back(0);
  for (unsigned index = 1; index < count; ++index) workers_.emplace_back(index);
  helpers_.reserve(workers_.size());
  try {
    for (unsigned index = 1; index < count; ++index) {
      helpers_.push_back(startThread("lanewise-worker", [this, index] { help(workers_[index]); }));
    }
  } catch (...) {
    stop();
    throw;
  }
}

Workers::~Workers() {
  abandon();
  stop();
}

void Workers::stop() {
  Lock lock(mutex_);
  stopping_ = true;
  lock.unlock();
  wake(count());
  for (std::thread& helper : helpers_) helper.join();
}

void Workers::abandon() noexcept {
  if (finished_ == last_ && !failed_) return abi::annotateAcquire(&finished_);
  failed_ = true;
  try {
    finish();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the caller has a failure of its own to report.
  }
}

bool Workers::runsAtOnce(const TaskPlan& plan) {
  if (plan.jobs == 0 || helpers_.empty()) return true;
  if (plan.jobs > 1 || plan.isLong || plan.after > finished_) return false;
  finishUpTo(plan.after);  // Which throws if it has failed.
  return true;
}

void Workers::runHere(uint32_t jobs, const Job& job) {
  const abi::RaceDetection hidden(false);
  const abi::FloatMode floatMode;
  compiler::withStackRoom([&] {
    for (uint32_t index = 0; index < jobs; ++index) job(index, workers_[0]);
  });
}

Ticket Workers::enqueue(const TaskPlan& plan, Job job) {
  finishUpTo(last_ - std::min(last_, kMostTasks));
  const abi::RaceDetection hidden(false);
  const compiler::TimedWork timed("start", {last_ + 1, plan.after});
  Lock lock(mutex_);
  const bool mayRun = isOpen(tasks_.emplace_back(last_ + 1, plan, std::move(job), count()));
  lock.unlock();
  if (mayRun) wake(plan.jobs);
  return ++last_;
}

void Workers::wake(uint64_t helpers) {
  if (helpers == 0) return;
  ++offers_;
  if (helpers + 1 >= count()) return offers_.notify_all();
  while (helpers-- != 0) offers_.notify_one();
}

void Workers::wait(compiler::TaskLinks awaited) {
  const Ticket latest = std::max(awaited.task, awaited.after);
  if (latest == 0 && !failed_) return;
  const compiler::TimedWork timed("wait", awaited);
  if (latest <= finished_ && !failed_) return abi::annotateAcquire(&finished_);
  const abi::RaceDetection hidden(false);
  const abi::FloatMode floatMode;
  Lock lock(mutex_);
  while (true) {
    if (failed_) awaited = {.after = last_};
    Task* wanted = find(awaited.task);
    if (awaited.after <= finished_ && (!wanted || wanted->isDone())) break;
    if (Task* task = wanted && isOpen(*wanted) ? wanted : oldestOpen()) {
      workOn(*task, workers_[0], lock);
      continue;
    }
    const uint32_t seen = ended_;
    lock.unlock();
    awaitChange(ended_, seen);
    lock.lock();
  }
  if (failed_.exchange(false) && failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Workers::help(Worker& worker) {
  const abi::RaceDetection hidden(false);
  const abi::FloatMode floatMode;
  Lock lock(mutex_);
  while (!stopping_) {
    if (Task* task = oldestOpen()) {
      workOn(*task, worker, lock);
      continue;
    }
    const uint32_t seen = offers_;
    lock.unlock();
    awaitChange(offers_, seen);
    lock.lock();
  }
}

Workers::Task* Workers::oldestOpen() {
  const auto found = std::ranges::find_if(tasks_, [this](const Task& task) { return isOpen(task); });
  return found != tasks_.end() ? &*found : nullptr;
}

void Workers::workOn(Task& task, Worker& worker, Lock& lock) {
  const bool isCaller = worker.index() == 0;
  const uint32_t endedBefore = ended_;
  ++task.inside;
  lock.unlock();
  compiler::setTimelineTask(task.ticket);
  bool isTaken = true;
  std::exception_ptr failure;
  try {
    // The caller leaves once another task ends, since it may have been waiting for that, with more tasks to start.
    isTaken = compiler::withStackRoom([&] {
      while (const std::optional<uint32_t> index = failed_ ? std::nullopt : task.take(worker.index())) {
        task.job(*index, worker);
        if (isCaller && ended_ != endedBefore) return false;
      }
      return true;
    });
  } catch (...) {
    failure = std::current_exception();
  }
  compiler::setTimelineTask(0);
  lock.lock();
  if (failure && !failed_.exchange(true)) failure_ = failure;
  task.isTaken |= isTaken;
  --task.inside;
  if (!task.isDone()) return;
  const uint64_t jobs = retire();
  ++ended_;
  lock.unlock();
  if (!isCaller) ended_.notify_one();
  wake(isCaller || jobs == 0 ? jobs : jobs - 1);  // A helper goes on to take one itself.
  lock.lock();
}

uint64_t Workers::retire() {
  const Ticket before = finished_;
  Ticket finished = before;
  for (; !tasks_.empty() && tasks_.front().isDone(); ++finished) tasks_.pop_front();
  abi::annotateRelease(&finished_);
  finished_ = finished;
  uint64_t jobs = 0;
  for (const Task& task : tasks_) jobs += task.plan.after > before && isOpen(task) ? task.plan.jobs : 0;
  return jobs;
}

}  // namespace lanewise::exec
