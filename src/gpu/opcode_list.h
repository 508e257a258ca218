// Every opcode that warpstep knows, as X(NAME, pipe, class, space, roles); see gpu/opcodes.h.
//
// The names are those of "Instruction Set Reference" in NVIDIA's CUDA Binary Utilities. Nsight Compute's
// profiling guide gives each pipe's classes of instruction; which opcode falls in which class is unverified
// beyond those that it names.
#pragma once

// clang-format off
#define OPCODE_LIST(X)                                                                                       \
    X(FADD, FMA, MATH, NONE, RESULT)            X(FADD32I, FMA, MATH, NONE, RESULT)                          \
    X(FMUL, FMA, MATH, NONE, RESULT)            X(FMUL32I, FMA, MATH, NONE, RESULT)                          \
    X(FFMA, FMA, MATH, NONE, RESULT)            X(FFMA32I, FMA, MATH, NONE, RESULT)                          \
    X(FADD2, FMA_HEAVY, MATH, NONE, RESULT)     X(FMUL2, FMA_HEAVY, MATH, NONE, RESULT)                      \
    X(FFMA2, FMA_HEAVY, MATH, NONE, RESULT)     X(FSWZADD, FMA, MATH, NONE, RESULT)                          \
    X(FMNMX, ALU, MATH, NONE, RESULT)           X(FMNMX3, ALU, MATH, NONE, RESULT)                           \
    X(FSEL, ALU, MATH, NONE, RESULT)            X(FSET, ALU, MATH, NONE, RESULT)                             \
    X(FSETP, ALU, MATH, NONE, TWO_RESULTS)      X(FCHK, XU, SPECIAL, NONE, RESULT)                           \
    X(MUFU, XU, SPECIAL, NONE, RESULT)          X(FRND, XU, SPECIAL, NONE, RESULT)                           \
    X(HADD2, FP16, MATH, NONE, RESULT)          X(HMUL2, FP16, MATH, NONE, RESULT)                           \
    X(HFMA2, FP16, MATH, NONE, RESULT)          X(HMNMX2, ALU, MATH, NONE, RESULT)                           \
    X(HSET2, FP16, MATH, NONE, RESULT)          X(HSETP2, FP16, MATH, NONE, TWO_RESULTS)                     \
    X(DADD, FP64, MATH, NONE, RESULT)           X(DMUL, FP64, MATH, NONE, RESULT)                            \
    X(DFMA, FP64, MATH, NONE, RESULT)           X(DSETP, FP64, MATH, NONE, TWO_RESULTS)                      \
    X(DMNMX, FP64, MATH, NONE, RESULT)                                                                       \
    X(IMAD, FMA_HEAVY, MATH, NONE, CARRY)       X(IMUL, FMA_HEAVY, MATH, NONE, RESULT)                       \
    X(IMUL32I, FMA_HEAVY, MATH, NONE, RESULT)   X(IDP, FMA_HEAVY, MATH, NONE, RESULT)                        \
    X(XMAD, FMA_HEAVY, MATH, NONE, RESULT)      X(VIADD, FMA_HEAVY, MATH, NONE, RESULT)                      \
    X(IADD, ALU, MATH, NONE, CARRY)             X(IADD3, ALU, MATH, NONE, CARRY)                             \
    X(IADD32I, ALU, MATH, NONE, CARRY)          X(ISCADD, ALU, MATH, NONE, RESULT)                           \
    X(IABS, ALU, MATH, NONE, RESULT)            X(IMNMX, ALU, MATH, NONE, PRED_RESULT)                       \
    X(VIMNMX, ALU, MATH, NONE, CARRY)           X(VIMNMX3, ALU, MATH, NONE, RESULT)                          \
    X(VIADDMNMX, ALU, MATH, NONE, RESULT)       X(VABSDIFF, ALU, MATH, NONE, RESULT)                         \
    X(VABSDIFF4, ALU, MATH, NONE, RESULT)       X(ISETP, ALU, MATH, NONE, TWO_RESULTS)                       \
    X(LEA, ALU, MATH, NONE, CARRY)              X(LOP, ALU, MATH, NONE, PRED_RESULT)                         \
    X(LOP3, ALU, MATH, NONE, PRED_RESULT)       X(LOP32I, ALU, MATH, NONE, RESULT)                           \
    X(SHF, ALU, MATH, NONE, RESULT)             X(SHL, ALU, MATH, NONE, RESULT)                              \
    X(SHR, ALU, MATH, NONE, RESULT)             X(BMSK, ALU, MATH, NONE, RESULT)                             \
    X(SGXT, ALU, MATH, NONE, RESULT)            X(BFE, ALU, MATH, NONE, RESULT)                              \
    X(BFI, ALU, MATH, NONE, RESULT)             X(PRMT, ALU, MATH, NONE, RESULT)                             \
    X(MOV, ALU, MATH, NONE, RESULT)             X(MOV32I, ALU, MATH, NONE, RESULT)                           \
    X(SEL, ALU, MATH, NONE, RESULT)             X(PLOP3, ALU, MATH, NONE, TWO_RESULTS)                       \
    X(PSETP, ALU, MATH, NONE, TWO_RESULTS)      X(P2R, ALU, MATH, NONE, RESULT)                              \
    X(R2P, ALU, MATH, NONE, RESULT)             X(CS2R, ALU, MATH, NONE, RESULT)                             \
    X(LEPC, ALU, MATH, NONE, RESULT)            X(VOTE, ALU, MATH, NONE, VOTE)                               \
    X(BREV, XU, SPECIAL, NONE, RESULT)          X(FLO, XU, SPECIAL, NONE, CARRY)                             \
    X(POPC, XU, SPECIAL, NONE, RESULT)          X(F2F, XU, SPECIAL, NONE, RESULT)                            \
    X(F2I, XU, SPECIAL, NONE, RESULT)           X(I2F, XU, SPECIAL, NONE, RESULT)                            \
    X(I2I, ALU, MATH, NONE, RESULT)             X(I2IP, ALU, MATH, NONE, RESULT)                             \
    X(I2FP, ALU, MATH, NONE, RESULT)            X(F2IP, ALU, MATH, NONE, RESULT)                             \
    X(F2FP, ALU, MATH, NONE, RESULT)                                                                         \
    X(HMMA, TENSOR, MATH, NONE, RESULT)         X(IMMA, TENSOR, MATH, NONE, RESULT)                          \
    X(DMMA, TENSOR, MATH, NONE, RESULT)         X(BMMA, TENSOR, MATH, NONE, RESULT)                          \
    X(QMMA, TENSOR, MATH, NONE, RESULT)         X(OMMA, TENSOR, MATH, NONE, RESULT)                          \
    X(HGMMA, TENSOR, GROUP_MMA, NONE, RESULT)   X(IGMMA, TENSOR, GROUP_MMA, NONE, RESULT)                    \
    X(QGMMA, TENSOR, GROUP_MMA, NONE, RESULT)   X(BGMMA, TENSOR, GROUP_MMA, NONE, RESULT)                    \
    X(WARPGROUP, NONE, GROUP_WAIT, NONE, NONE)                                                               \
    X(S2R, LSU, SPECIAL, NONE, RESULT)          X(S2UR, LSU, SPECIAL, NONE, RESULT)                          \
    X(B2R, LSU, SPECIAL, NONE, CARRY)           X(SHFL, LSU, SPECIAL, NONE, TWO_RESULTS)                     \
    X(MOVM, LSU, SPECIAL, NONE, RESULT)         X(MATCH, ADU, SPECIAL, NONE, PRED_RESULT)                    \
    X(REDUX, ADU, SPECIAL, NONE, RESULT)        X(CREDUX, ALU, MATH, NONE, RESULT)                           \
    X(ELECT, ALU, MATH, NONE, TWO_RESULTS)      X(QSPC, LSU, SPECIAL, NONE, PRED_RESULT)                     \
    X(LD, LSU, LOAD, GENERIC, PRED_RESULT)      X(ST, LSU, STORE, GENERIC, NONE)                             \
    X(LDG, LSU, LOAD, GLOBAL, PRED_RESULT)      X(STG, LSU, STORE, GLOBAL, NONE)                             \
    X(LDS, LSU, LOAD, SHARED, RESULT)           X(STS, LSU, STORE, SHARED, NONE)                             \
    X(LDL, LSU, LOAD, LOCAL, RESULT)            X(STL, LSU, STORE, LOCAL, NONE)                              \
    X(LDSM, LSU, LOAD, SHARED, RESULT)          X(STSM, LSU, STORE, SHARED, NONE)                            \
    X(STAS, LSU, STORE, SHARED, NONE)           X(LDGSTS, LSU, ASYNC_COPY, GLOBAL, NONE)                     \
    X(LDC, ADU, LOAD, CONSTANT, RESULT)         X(LDCU, ADU, LOAD, CONSTANT, RESULT)                         \
    X(ATOM, LSU, ATOMIC, GENERIC, PRED_RESULT)  X(ATOMG, LSU, ATOMIC, GLOBAL, PRED_RESULT)                   \
    X(ATOMS, LSU, ATOMIC, SHARED, PRED_RESULT)  X(RED, LSU, ATOMIC, GLOBAL, NONE)                            \
    X(REDG, LSU, ATOMIC, GLOBAL, NONE)                                                                       \
    X(TEX, TEX, LOAD, TEXTURE, TWO_RESULTS)     X(TLD, TEX, LOAD, TEXTURE, TWO_RESULTS)                      \
    X(TLD4, TEX, LOAD, TEXTURE, TWO_RESULTS)    X(TXD, TEX, LOAD, TEXTURE, TWO_RESULTS)                      \
    X(TXQ, TEX, LOAD, TEXTURE, TWO_RESULTS)     X(SULD, TEX, LOAD, TEXTURE, PRED_RESULT)                     \
    X(SUST, TEX, STORE, TEXTURE, NONE)          X(SUATOM, TEX, ATOMIC, TEXTURE, PRED_RESULT)                 \
    X(SURED, TEX, ATOMIC, TEXTURE, NONE)                                                                       \
    X(UTMALDG, TMA, BULK_COPY, NONE, NONE)      X(UTMASTG, TMA, BULK_COPY, NONE, NONE)                       \
    X(UTMAREDG, TMA, BULK_COPY, NONE, NONE)     X(UTMAPF, TMA, BULK_COPY, NONE, NONE)                        \
    X(UBLKCP, TMA, BULK_COPY, NONE, NONE)       X(UBLKRED, TMA, BULK_COPY, NONE, NONE)                       \
    X(UBLKPF, TMA, BULK_COPY, NONE, NONE)       X(UTMACMDFLUSH, TMA, BULK_COPY, NONE, NONE)                  \
    X(UTMACCTL, TMA, BULK_COPY, NONE, NONE)     X(SYNCS, LSU, SPECIAL, NONE, RESULT)                         \
    X(ARRIVES, LSU, SPECIAL, NONE, NONE)        X(CCTL, LSU, SPECIAL, NONE, NONE)                            \
    X(MEMBAR, LSU, FENCE, NONE, NONE)           X(FENCE, LSU, SPECIAL, NONE, NONE)                           \
    X(ERRBAR, NONE, NOP, NONE, NONE)            X(CGAERRBAR, NONE, NOP, NONE, NONE)                          \
    X(LDGDEPBAR, LSU, ASYNC_COMMIT, NONE, NONE) X(DEPBAR, NONE, SCOREBOARD_WAIT, NONE, NONE)                 \
    X(ULDC, UNIFORM, MATH, NONE, RESULT)        X(UMOV, UNIFORM, MATH, NONE, RESULT)                         \
    X(UIADD3, UNIFORM, MATH, NONE, CARRY)       X(UIMAD, UNIFORM, MATH, NONE, CARRY)                         \
    X(UISETP, UNIFORM, MATH, NONE, TWO_RESULTS) X(ULEA, UNIFORM, MATH, NONE, CARRY)                          \
    X(ULOP, UNIFORM, MATH, NONE, PRED_RESULT)   X(ULOP3, UNIFORM, MATH, NONE, PRED_RESULT)                   \
    X(UPLOP3, UNIFORM, MATH, NONE, TWO_RESULTS) X(USHF, UNIFORM, MATH, NONE, RESULT)                         \
    X(USHL, UNIFORM, MATH, NONE, RESULT)        X(USHR, UNIFORM, MATH, NONE, RESULT)                         \
    X(USEL, UNIFORM, MATH, NONE, RESULT)        X(UPRMT, UNIFORM, MATH, NONE, RESULT)                        \
    X(UBMSK, UNIFORM, MATH, NONE, RESULT)       X(UBREV, UNIFORM, MATH, NONE, RESULT)                        \
    X(UFLO, UNIFORM, MATH, NONE, CARRY)         X(UPOPC, UNIFORM, MATH, NONE, RESULT)                        \
    X(USGXT, UNIFORM, MATH, NONE, RESULT)       X(UP2UR, UNIFORM, MATH, NONE, RESULT)                        \
    X(UR2UP, UNIFORM, MATH, NONE, RESULT)       X(UIABS, UNIFORM, MATH, NONE, RESULT)                        \
    X(UIMNMX, UNIFORM, MATH, NONE, PRED_RESULT) X(UVIMNMX, UNIFORM, MATH, NONE, CARRY)                       \
    X(UVIADD, UNIFORM, MATH, NONE, RESULT)      X(ULEPC, UNIFORM, MATH, NONE, RESULT)                        \
    X(UFADD, UNIFORM, MATH, NONE, RESULT)       X(UFMUL, UNIFORM, MATH, NONE, RESULT)                        \
    X(UFFMA, UNIFORM, MATH, NONE, RESULT)       X(UFSETP, UNIFORM, MATH, NONE, TWO_RESULTS)                  \
    X(UFSEL, UNIFORM, MATH, NONE, RESULT)       X(UFMNMX, UNIFORM, MATH, NONE, RESULT)                       \
    X(UFRND, UNIFORM, MATH, NONE, RESULT)       X(UF2F, UNIFORM, MATH, NONE, RESULT)                         \
    X(UF2FP, UNIFORM, MATH, NONE, RESULT)       X(UF2I, UNIFORM, MATH, NONE, RESULT)                         \
    X(UI2F, UNIFORM, MATH, NONE, RESULT)        X(UI2FP, UNIFORM, MATH, NONE, RESULT)                        \
    X(CS2UR, UNIFORM, MATH, NONE, RESULT)       X(R2UR, UNIFORM, MATH, NONE, PRED_RESULT)                    \
    X(VOTEU, UNIFORM, MATH, NONE, VOTE)         X(USETMAXREG, NONE, NOP, NONE, RESULT)                       \
    X(UCGABAR_ARV, NONE, NOP, NONE, NONE)       X(UCGABAR_WAIT, NONE, NOP, NONE, NONE)                       \
    X(BRA, CBU, BRANCH, NONE, NONE)             X(BRX, CBU, BRANCH, NONE, NONE)                              \
    X(BRXU, CBU, BRANCH, NONE, NONE)            X(JMP, CBU, BRANCH, NONE, NONE)                              \
    X(JMX, CBU, BRANCH, NONE, NONE)             X(CALL, CBU, BRANCH, NONE, NONE)                             \
    X(RET, CBU, BRANCH, NONE, NONE)             X(EXIT, CBU, EXIT, NONE, NONE)                               \
    X(BPT, CBU, EXIT, NONE, NONE)               X(KILL, CBU, EXIT, NONE, NONE)                               \
    X(BSSY, CBU, CONVERGE, NONE, NONE)          X(BSYNC, CBU, CONVERGE, NONE, NONE)                          \
    X(BREAK, CBU, CONVERGE, NONE, NONE)         X(WARPSYNC, CBU, CONVERGE, NONE, NONE)                       \
    X(BMOV, CBU, CONVERGE, NONE, RESULT)        X(YIELD, CBU, CONVERGE, NONE, NONE)                          \
    X(ENDCOLLECTIVE, CBU, CONVERGE, NONE, NONE) X(NANOSLEEP, CBU, SLEEP, NONE, NONE)                         \
    X(BAR, LSU, BARRIER, NONE, NONE)            X(NOP, NONE, NOP, NONE, NONE)                                \
    X(PMTRIG, NONE, NOP, NONE, NONE)            X(ACQBULK, NONE, NOP, NONE, NONE)                            \
    X(PREEXIT, NONE, NOP, NONE, NONE)           X(USETSHMSZ, NONE, NOP, NONE, NONE)                          \
    X(REDAS, LSU, STORE, SHARED, NONE)
// clang-format on
