// Lets a program written for MuJoCo compile against Supple unchanged.
#include <supple/supple.h>

// MuJoCo MPC calls these, which MuJoCo 4 has dropped.
#define mju_error_i mju_error
#define mju_error_s mju_error
