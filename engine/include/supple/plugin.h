// Engine plugins.
#ifndef SUPPLE_PLUGIN_H_
#define SUPPLE_PLUGIN_H_

#endif  // SUPPLE_PLUGIN_H_
