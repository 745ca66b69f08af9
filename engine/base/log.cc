// The path of a message. A handler may longjmp, so no object with a destructor lives on it.
#include "engine/base/log.h"

#include <supple/callbacks.h>
#include <supple/log.h>

#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "engine/base/error.h"
#include "engine/base/system.h"
#include "engine/base/user_code.h"

const char* mjTOPICSTRING[mjNTOPIC] = {"Step timing", "Compile timing", "Sleep/wake"};

namespace supple {
namespace {

mjLogConfig log_config{true, false, "MUJOCO_LOG.TXT", 0};
thread_local std::vector<std::string>* recorded = nullptr;
thread_local bool unprinted = false;

void printTime(std::FILE* stream) {
  const std::tm local = os::localTime(std::time(nullptr));
  char text[32];
  std::strftime(text, sizeof text, "%F %T ", &local);
  std::fputs(text, stream);
}

void handleByDefault(const mjLogMessage* message) {
  const bool error = message->level >= mjLOG_ERROR, warning = message->level == mjLOG_WARNING;
  if (error && mju_user_error) return mju_user_error(message->subject);
  if (warning && mju_user_warning) return mju_user_warning(message->subject);
  if (warning && unprinted) return;
  const int topic = message->topic;
  if (!error && !warning && topic > 0 &&
      (topic > mjNTOPIC || !(log_config.topics >> (topic - 1) & 1)))
    return;

  const char* type = error ? "ERROR" : warning ? "WARNING" : "INFO";
  if (log_config.logto_file) mju_writeLog(type, message->subject);
  if (log_config.logto_console) {
    if (message->timestamp) printTime(stderr);
    std::fprintf(stderr, "%s: %s\n", type, message->subject);
    if (message->body) std::fprintf(stderr, "%s\n", message->body);
  }
  if (error) std::exit(EXIT_FAILURE);
}

std::atomic<mjfLogHandler> log_handler = handleByDefault;

void send(mjtLogLevel level, const char* text, int topic = mjTOPIC_NONE) {
  mjLogMessage message{level, topic};
  copyMessage(text, message.subject, sizeof message.subject);
  runUserCode(mju_message, &message);
}

}  // namespace

WarningRecorder::WarningRecorder(std::vector<std::string>& list)
    : outer_(std::exchange(recorded, &list)) {}

WarningRecorder::~WarningRecorder() { recorded = outer_; }

UnprintedWarnings::UnprintedWarnings() : outer_(std::exchange(unprinted, true)) {}

UnprintedWarnings::~UnprintedWarnings() { unprinted = outer_; }

void reportError(const char* message) { send(mjLOG_ERROR, message); }

void reportWarning(const std::string& message) {
  if (recorded) recorded->push_back(message);
  send(mjLOG_WARNING, message.c_str());
}

}  // namespace supple

mjfLogHandler mju_setLogHandler(mjfLogHandler handler) {
  return supple::log_handler.exchange(handler ? handler : supple::handleByDefault);
}

mjLogConfig mju_getLogConfig() { return supple::log_config; }

void mju_setLogConfig(mjLogConfig config) {
  config.logfile[sizeof config.logfile - 1] = '\0';
  supple::log_config = config;
}

void mju_message(const mjLogMessage* msg) {
  if (msg) supple::log_handler.load()(msg);
}

void mju_info(int topic, const char* msg, ...) {
  char text[1024];
  va_list args;
  va_start(args, msg);
  std::vsnprintf(text, sizeof text, msg, args);
  va_end(args);
  supple::send(mjLOG_INFO, text, topic);
}

void mju_writeLog(const char* type, const char* msg) {
  std::FILE* file = std::fopen(supple::log_config.logfile, "a");
  if (!file) return;
  supple::printTime(file);
  std::fprintf(file, "%s: %s\n", type, msg);
  std::fclose(file);
}
