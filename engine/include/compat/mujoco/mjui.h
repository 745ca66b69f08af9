// Programs may include one part of the API. They get all of it.
#include <supple/supple.h>
