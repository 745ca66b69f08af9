// Saving, loading and printing models. A save that fails leaves the old file whole.
#ifndef SUPPLE_STORAGE_H_
#define SUPPLE_STORAGE_H_

#include <supple/data.h>
#include <supple/scene_types.h>
#include <supple/spec.h>

#ifdef __cplusplus
extern "C" {
#endif

// Writes a spec as MJCF. Gives 0, or -1 and fills `error`.
MJAPI int mj_saveXML(const mjSpec* s, const char* filename, char* error, int error_sz);
// The same into a buffer. If that is too small, gives the length of the text.
MJAPI int mj_saveXMLString(const mjSpec* s, char* xml, int xml_sz, char* error, int error_sz);
// Writes the model that mj_loadXML read last, with the edits made to `m`, which may be null. Gives
// 1, or 0 and fills `error`.
MJAPI int mj_saveLastXML(const char* filename, const mjModel* m, char* error, int error_sz);
// Frees what mj_loadXML keeps for mj_saveLastXML.
MJAPI void mj_freeLastXML(void);
// Carries the edits made to a model back to its spec. Gives 1, or 0 and sets mjs_getError.
MJAPI int mj_copyBack(mjSpec* s, const mjModel* m);

// Reads MJCF, URDF or an .mjz archive. `content_type` may be null.
MJAPI mjSpec* mj_parse(const char* filename, const char* content_type, const mjVFS* vfs,
                       char* error, int error_sz);
// The same, but a URDF keeps its visuals unless it says otherwise. An extension.
MJAPI mjSpec* mj_parseWithVisuals(const char* filename, const mjVFS* vfs, char* error,
                                  int error_sz);
// Writes an .xml, .mjz, .mjb or .txt file. One of `s` and `m` may be null. Gives the size of the
// file, or -1 and fills `error`.
MJAPI mjtSize mj_encode(const mjSpec* s, const mjModel* m, const char* filename,
                        const char* content_type, const mjVFS* vfs, char* error, int error_sz);
// Lists a model's file and all that it reads: includes, other models and assets.
MJAPI void mju_getXMLDependencies(const char* filename, mjStringVec* dependencies);
// Whether a buffer of this name is in memory.
MJAPI int mj_containsBufferVFS(mjVFS* vfs, const char* name);
// Whether this file is in memory. `directory` may be null.
MJAPI int mj_containsFileVFS(mjVFS* vfs, const char* directory, const char* filename);

// The bytes that mj_saveModel writes.
MJAPI mjtSize mj_sizeModel(const mjModel* m);
// Writes a model in binary form: to `buffer` if it is not null, and otherwise to the file.
MJAPI void mj_saveModel(const mjModel* m, const char* filename, void* buffer, mjtSize buffer_sz);
// Reads a binary model. On failure warns and gives null. `vfs` may be null.
MJAPI mjModel* mj_loadModel(const char* filename, const mjVFS* vfs);
// The same from memory.
MJAPI mjModel* mj_loadModelBuffer(const void* buffer, mjtSize buffer_sz);
// Points `data` to a texture's pixels, from the model or else from its file, for mju_free. Gives 0,
// or -1 and fills `error`. The other results may be null, and `colorspace` is an mjtColorSpace.
MJAPI int mj_loadTexture(const mjModel* m, int id, mjtByte** data, int* width, int* height,
                         int* colorspace, char* error, int error_sz);
// A copy of a model that holds the pixels of all its textures. On failure gives null and fills
// `error`.
MJAPI mjModel* mj_embedAssets(const mjModel* m, char* error, int error_sz);

// Writes every field of a model as text. A null `filename` is the standard output.
MJAPI void mj_printModel(const mjModel* m, const char* filename);
// The same, with a printf format for one real number, such as "%.17g".
MJAPI void mj_printFormattedModel(const mjModel* m, const char* filename, const char* float_format);
// Writes every field of the data as text. A null `filename` is the standard output.
MJAPI void mj_printData(const mjModel* m, const mjData* d, const char* filename);
// The same, with a printf format for one real number.
MJAPI void mj_printFormattedData(const mjModel* m, const mjData* d, const char* filename,
                                 const char* float_format);
// Writes the cameras, lights and shapes of a scene as text. A null `filename` is the standard
// output.
MJAPI void mj_printScene(const mjvScene* s, const char* filename);
// The same, with a printf format for one real number.
MJAPI void mj_printFormattedScene(const mjvScene* s, const char* filename,
                                  const char* float_format);
// Writes MJCF's elements and attributes to a file, a buffer or both. Gives the length of the text.
MJAPI int mj_printSchema(const char* filename, char* buffer, int buffer_sz, int flg_html,
                         int flg_pad);

#ifdef __cplusplus
}
#endif

#endif  // SUPPLE_STORAGE_H_
