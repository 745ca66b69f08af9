// Sources of files other than the disk and memory, and the compiler's cache of assets.
#ifndef SUPPLE_RESOURCES_H_
#define SUPPLE_RESOURCES_H_

#include <supple/spec.h>

#ifdef __cplusplus
extern "C" {
#endif

// An open file.
typedef struct mjResource_ {
  char* name;                                  // its path or address
  void* data;                                  // the provider's own
  mjVFS* vfs;                                  // the files that it was opened among, or null
  char timestamp[512];                         // its version, as the provider tells it
  const struct mjpResourceProvider* provider;  // what opened it
  const char* args;                            // hints for the provider, or null
} mjResource;

// Gives 0 if the resource does not exist. It is then not closed.
typedef int (*mjfOpenResource)(mjResource* resource);
// Points `buffer` to the contents, and gives their size or -1.
typedef int (*mjfReadResource)(mjResource* resource, const void** buffer);
// Frees what opening and reading made.
typedef void (*mjfCloseResource)(mjResource* resource);
// Gives 0 to refuse the folder that the resource names.
typedef int (*mjfMountResource)(mjResource* resource);
// Frees what mounting made.
typedef int (*mjfUnmountResource)(mjResource* resource);
// Gives 0 if the resource has that timestamp, more if it is newer, and less if it is older.
typedef int (*mjfResourceModified)(const mjResource* resource, const char* timestamp);
// Gives the bytes written, or -1.
typedef mjtSize (*mjfWriteResource)(mjResource* resource, const void* buffer, mjtSize nbytes);

// Code that serves files. It needs open, read and close, and the rest may be null.
typedef struct mjpResourceProvider {
  const char* prefix;  // it serves the names that start with this and a colon, in any case
  mjfOpenResource open;
  mjfReadResource read;
  mjfCloseResource close;
  mjfMountResource mount;
  mjfUnmountResource unmount;
  mjfResourceModified modified;
  mjfWriteResource write;
  void* data;  // the provider's own
} mjpResourceProvider;

// Meshes that the compiler has prepared, kept for the next model that has them.
typedef struct mjCache_ {
  void* impl_;  // opaque
} mjCache;

// Clears every member.
MJAPI void mjp_defaultProvider(mjpResourceProvider* provider);
// Copies a provider into the registry, and gives its slot, from 1. On failure warns and gives -1.
MJAPI int mjp_registerProvider(const mjpResourceProvider* provider);
// How many providers are registered.
MJAPI int mjp_providerCount(void);
// The provider whose prefix a name starts with, or null.
MJAPI const mjpResourceProvider* mjp_findProvider(const char* resource_name);
// The provider in a slot, or null.
MJAPI const mjpResourceProvider* mjp_getProviderAtSlot(int slot);
// The names that those five have in MuJoCo 3.12.
#define mjp_defaultResourceProvider mjp_defaultProvider
#define mjp_registerResourceProvider mjp_registerProvider
#define mjp_resourceProviderCount mjp_providerCount
#define mjp_getResourceProvider mjp_findProvider
#define mjp_getResourceProviderAtSlot mjp_getProviderAtSlot
// Copies into the registry a provider that mounts archives. Its prefix lists their extensions, as
// in ".tar|.tgz".
MJAPI void mjp_registerArchiveProvider(const mjpResourceProvider* provider);
// The provider for the archive of this name, or null.
MJAPI const mjpResourceProvider* mjp_findArchiveProvider(const char* resource_name);
// How many providers of archives there are.
MJAPI int mjp_archiveProviderCount(void);
// Has a provider serve all files in a folder. Gives 0, or 2 if the folder is taken, or -1 if the
// provider is incomplete or refuses.
MJAPI int mj_mountVFS(mjVFS* vfs, const char* filepath, const mjpResourceProvider* provider);
// Undoes that. Gives 0, or -1 if nothing is mounted there.
MJAPI int mj_unmountVFS(mjVFS* vfs, const char* filename);

// Opens a file in memory, of a provider or on disk. On failure gives null and fills `error`.
// `dir` and `vfs` may be null.
MJAPI mjResource* mju_openResource(const char* dir, const char* name, const mjVFS* vfs, char* error,
                                   size_t nerror);
// Closes it. It may be null.
MJAPI void mju_closeResource(mjResource* resource);
// Points `buffer` to its contents, which last until it is closed. Gives their size, or -1.
MJAPI int mju_readResource(mjResource* resource, const void** buffer);
// Writes through a provider or to the disk. Gives the size, or -1 and fills `error`.
MJAPI mjtSize mju_writeResource(const char* name, const void* buffer, mjtSize nbytes,
                                const mjVFS* vfs, char* error, size_t nerror);
// The start and the length of the part of its name that is its folder.
MJAPI void mju_getResourceDir(mjResource* resource, const char** dir, int* ndir);
// Gives 0 if it has that timestamp, more if it is newer or cannot tell, and less if it is older.
MJAPI int mju_isModifiedResource(const mjResource* resource, const char* timestamp);
// Reads it as MJCF, URDF or an .mjz archive. On failure gives null and fills `error`.
MJAPI mjSpec* mju_decodeResource(mjResource* resource, const char* content_type, const mjVFS* vfs,
                                 char* error, int error_sz);

// The cache that all compilations share.
MJAPI mjCache* mj_getCache(void);
// The bytes that it holds.
MJAPI size_t mj_getCacheSize(const mjCache* cache);
// The most bytes that it holds.
MJAPI size_t mj_getCacheCapacity(const mjCache* cache);
// Sets that, and gives it. 0 turns the cache off.
MJAPI size_t mj_setCacheCapacity(mjCache* cache, size_t size);
// Empties it.
MJAPI void mj_clearCache(mjCache* cache);

#ifdef __cplusplus
}
#endif

#endif  // SUPPLE_RESOURCES_H_
