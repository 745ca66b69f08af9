// Where errors, warnings and notes go.
#ifndef SUPPLE_LOG_H_
#define SUPPLE_LOG_H_

#include <supple/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum mjtLogLevel_ { mjLOG_DEBUG, mjLOG_INFO, mjLOG_WARNING, mjLOG_ERROR } mjtLogLevel;

// Subjects of notes. Supple itself writes only the time of a compilation.
typedef enum mjtLogTopic_ {
  mjTOPIC_NONE,
  mjTOPIC_TIME_STP,
  mjTOPIC_TIME_CMP,
  mjTOPIC_SLEEP,
  mjNTOPIC = 3
} mjtLogTopic;

// The name of topic t is at t - 1.
MJAPI extern const char* mjTOPICSTRING[mjNTOPIC];

typedef struct mjLogMessage_ {
  int level;           // mjtLogLevel
  int topic;           // mjtLogTopic
  char subject[1024];  // one line
  const char* body;    // more lines, or null
  const char* func;    // where it comes from, or null
  const char* file;
  int line;
  mjtBool timestamp;  // whether to print the time
} mjLogMessage;

// What is done with a message if there is no handler.
typedef struct mjLogConfig_ {
  mjtBool logto_console;
  mjtBool logto_file;  // off at first
  char logfile[1024];
  int topics;  // bit t - 1 lets the notes on topic t through
} mjLogConfig;

typedef void (*mjfLogHandler)(const mjLogMessage* message);

// Sends all messages to `handler`, in place of mju_user_error and mju_user_warning. Null restores
// those. Gives the handler that was in use.
MJAPI mjfLogHandler mju_setLogHandler(mjfLogHandler handler);
MJAPI mjLogConfig mju_getLogConfig(void);
MJAPI void mju_setLogConfig(mjLogConfig config);
// Passes a message to the handler.
MJAPI void mju_message(const mjLogMessage* msg);
// A note, formatted as by printf.
MJAPI void mju_info(int topic, const char* msg, ...) __attribute__((format(printf, 2, 3)));
// Appends the time and a message to the log file.
MJAPI void mju_writeLog(const char* type, const char* msg);

#ifdef __cplusplus
}
#endif

#endif  // SUPPLE_LOG_H_
