// Lets a program written for MuJoCo compile against Supple unchanged.
#include <supple/supple.h>
