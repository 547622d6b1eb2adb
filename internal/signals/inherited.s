//go:build unix && (amd64 || arm64)

#include "textflag.h"

DATA ·handlersAtStart(SB)/8, $runtime·fwdSig(SB)
GLOBL ·handlersAtStart(SB), NOPTR, $8
