// What CUDA's headers give device code, but for the maths. The built-in compiler reads this before every source file.
// `__pure`, `__lanes`, `__ordered` and the like are its own: see intrinsics.c. In their formats each % is an operand,
// the result first.
#define __CUDACC__ 1
#define __NVCC__ 1
#define __cplusplus 201703L
#define __FILE__ ""
#define _Pragma(text)
#define NULL 0
#define assert(holds) ((holds) ? (void)0 : __trap())
#define __builtin_assume(holds) ((void)0)
#define __builtin_expect(value, likely) (value)
#define CHAR_BIT 8
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define LONG_MAX 9223372036854775807L
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MAX LONG_MAX
#define LLONG_MIN LONG_MIN
#define ULLONG_MAX ULONG_MAX
#define SIZE_MAX ULONG_MAX
#define UINT8_MAX UCHAR_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MAX INT_MAX
#define INT32_MIN INT_MIN
#define UINT32_MAX UINT_MAX
#define INT64_MAX LONG_MAX
#define UINT64_MAX ULONG_MAX
#define RAND_MAX INT_MAX

typedef signed char int8_t; typedef short int16_t; typedef int int32_t, cudaError_t; typedef long int64_t, ptrdiff_t, intptr_t, ssize_t, clock_t;
typedef unsigned char uint8_t; typedef unsigned short uint16_t, ushort; typedef unsigned uint32_t, uint; typedef unsigned long uint64_t, size_t, uintptr_t, ulong;
typedef void *cudaStream_t, *cudaEvent_t;

#define __VECTORS(name, T, align2, align4) \
    struct name##1 { T x; }; struct __align__(align2) name##2 { T x, y; }; struct name##3 { T x, y, z; }; struct __align__(align4) name##4 { T x, y, z, w; }; \
    name##1 make_##name##1(T x) { return {x}; } name##2 make_##name##2(T x, T y) { return {x, y}; } \
    name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
__VECTORS(char, signed char, 2, 4) __VECTORS(uchar, unsigned char, 2, 4) __VECTORS(short, short, 4, 8) __VECTORS(ushort, unsigned short, 4, 8)
__VECTORS(int, int, 8, 16) __VECTORS(uint, unsigned, 8, 16) __VECTORS(longlong, long, 16, 16) __VECTORS(ulonglong, unsigned long, 16, 16)
__VECTORS(float, float, 8, 16) __VECTORS(double, double, 16, 16)

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned a = 1, unsigned b = 1, unsigned c = 1) : x(a), y(b), z(c) {}
    dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
};

uint3 __threadIdx() { return {__pure<unsigned>("S2R %, SR_TID.X"), __pure<unsigned>("S2R %, SR_TID.Y"), __pure<unsigned>("S2R %, SR_TID.Z")}; }
uint3 __blockIdx() { return {__pure<unsigned>("S2R %, SR_CTAID.X"), __pure<unsigned>("S2R %, SR_CTAID.Y"), __pure<unsigned>("S2R %, SR_CTAID.Z")}; }
uint3 __blockDim() { return {__shape<unsigned>("block", 0), __shape<unsigned>("block", 1), __shape<unsigned>("block", 2)}; }
uint3 __gridDim() { return {__shape<unsigned>("grid", 0), __shape<unsigned>("grid", 1), __shape<unsigned>("grid", 2)}; }
int __warpSize() { return 32; }
unsigned __lane() { return __pure<unsigned>("S2R %, SR_LANEID"); }
long clock64() { return __ordered<long>("CS2R %, SR_CLOCKLO"); }
long clock() { return __ordered<int>("CS2R.32 %, SR_CLOCKLO"); }
void __trap() { __ordered("BPT.TRAP 0x1"); }
void __nanosleep(unsigned ns) { __ordered("NANOSLEEP %", ns); }

// Bits
int __float_as_int(float x) { return __bits<int>(x); }
unsigned __float_as_uint(float x) { return __bits<unsigned>(x); }
float __int_as_float(int x) { return __bits<float>(x); }
float __uint_as_float(unsigned x) { return __bits<float>(x); }
long __double_as_longlong(double x) { return __bits<long>(x); }
double __longlong_as_double(long x) { return __bits<double>(x); }
int __double2hiint(double x) { return __high<int>(x); }
int __double2loint(double x) { return __bits<long>(x); }
double __hiloint2double(int high, int low) { return __bits<double>(low, high); }
int __popc(unsigned x) { return __pure<int>("POPC %, %", x); }
int __popcll(unsigned long x) { return __popc(x) + __popc(x >> 32); }
int __clz(int x) { return 31 - __pure<int>("FLO.U32 %, %", x); }
int __clzll(long x) { return __high<int>(x) ? __clz(__high<int>(x)) : 32 + __clz(x); }
unsigned __brev(unsigned x) { return __pure<unsigned>("BREV %, %", x); }
unsigned long __brevll(unsigned long x) { return __bits<unsigned long>(__brev(x >> 32), __brev(x)); }
int __ffs(int x) { return __pure<int>("FLO.U32.SH %, %", __brev(x)) + 1; }
int __ffsll(long x) { return (int)x ? __ffs(x) : x ? 32 + __ffs(x >> 32) : 0; }
unsigned __umulhi(unsigned a, unsigned b) { return __pure<unsigned>("IMAD.HI.U32 %, %, %, RZ", a, b); }
int __mulhi(int a, int b) { return __pure<int>("IMAD.HI %, %, %, RZ", a, b); }
int __mul24(int a, int b) { return (a << 8 >> 8) * (b << 8 >> 8); }
unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
unsigned __byte_perm(unsigned a, unsigned b, unsigned s) { return __pure<unsigned>("PRMT %, %, %, %", a, s & 0x7777, b); }
unsigned __funnelshift_l(unsigned low, unsigned high, unsigned n) { return __pure<unsigned>("SHF.L.W.U32.HI %, %, %, %", low, n, high); }
unsigned __funnelshift_r(unsigned low, unsigned high, unsigned n) { return __pure<unsigned>("SHF.R.W.U32 %, %, %, %", low, n, high); }
unsigned __sad(int a, int b, unsigned c) { return __pure<unsigned>("VABSDIFF %, %, %, %", a, b, c); }
unsigned __usad(unsigned a, unsigned b, unsigned c) { return __pure<unsigned>("VABSDIFF.U32 %, %, %, %", a, b, c); }
int __dp4a(int a, int b, int c) { return __pure<int>("IDP.4A.S8.S8 %, %, %, %", a, b, c); }
unsigned __dp4a(unsigned a, unsigned b, unsigned c) { return __pure<unsigned>("IDP.4A.U8.U8 %, %, %, %", a, b, c); }
int __dp4a(char4 a, char4 b, int c) { return __dp4a(a.x & 255 | (a.y & 255) << 8 | (a.z & 255) << 16 | a.w << 24, b.x & 255 | (b.y & 255) << 8 | (b.z & 255) << 16 | b.w << 24, c); }
unsigned long __umul64hi(unsigned long a, unsigned long b)
{
    unsigned a0 = a, a1 = a >> 32, b0 = b, b1 = b >> 32;
    unsigned long first = (unsigned long)a1 * b0 + __umulhi(a0, b0), second = (unsigned long)a0 * b1 + (unsigned)first;
    return (unsigned long)a1 * b1 + (first >> 32) + (second >> 32);
}

// Integer division. The compiler calls these for / and %. A constant divisor becomes a product, as in Granlund and
// Montgomery (PLDI 1994); any other starts from a reciprocal that is a little too small, and refines it.
unsigned __quotient(unsigned n, unsigned d)
{
    if (__is("constant", d) && d) {
        int bits = 0;
        while (1UL << bits < d) bits++;
        unsigned long magic = ((1UL << 31 + bits) + d - 1) / d;
        if (__is("not negative", n) || magic * d - (1UL << 31 + bits) <= 1UL << bits >> 1)
            return __umulhi(n, magic) >> bits - 1;
        unsigned high = __umulhi(n, (((1UL << bits) - d) << 32) / d + 1);
        return high + (n - high >> 1) >> bits - 1;
    }
    float reciprocal = __pure<float>("MUFU.RCP %, %", __pure<float>("I2F.U32.RP %, %", d));
    unsigned scaled = __pure<unsigned>("F2I.U32.TRUNC %, %", __bits<float>(__bits<int>(reciprocal) + (32 << 23) - 2));
    unsigned q = __umulhi(n, scaled + __umulhi(scaled, -d * scaled)), r = n - q * d;
    return q + (r >= d) + (r >= d && r - d >= d);
}
int __quotient(int n, int d)
{
    if (__is("constant", d) && d > 0) {
        int bits = 0;
        while (1L << bits < d) bits++;
        if (1L << bits == d)
            return bits ? n + (int)((unsigned)(bits > 1 ? n >> 31 : n) >> 32 - bits) >> bits : n;
        return (n + __mulhi(n, (1UL << 31 + bits) / d + 1) >> bits - 1) - (n >> 31);
    }
    int q = (unsigned)abs(n) / (unsigned)abs(d);
    return (n ^ d) < 0 ? -q : q;
}
unsigned long __quotient(unsigned long n, unsigned long d)
{
    unsigned long inverse;
    if (__is("constant", d) && d) {
        inverse = -1UL / d;
    } else if (__high<unsigned>(n | d) < 1) {
        return (unsigned)n / (unsigned)d;
    } else {
        float reciprocal = __pure<float>("MUFU.RCP %, %", __pure<float>("I2F.U64.RP %, %", d));
        inverse = __pure<unsigned long>("F2I.U64.TRUNC %, %", __bits<float>(__bits<int>(reciprocal) + (64 << 23) - 2));
        inverse += __umul64hi(inverse, -d * inverse);
        inverse += __umul64hi(inverse, -d * inverse);
    }
    unsigned long q = __umul64hi(n, inverse), r = n - q * d;
    return q + (r >= d) + (!__is("constant", d) && r >= d && r - d >= d);
}
long __quotient(long n, long d)
{
    long q = (unsigned long)abs(n) / (unsigned long)abs(d);
    return (n ^ d) < 0 ? -q : q;
}
template <class T> T __remainder(T n, T d) { return n - n / d * d; }

// Asynchronous copies. As in CUDA's own header, one that the hardware cannot do is made at once.
void __pipeline_memcpy_async(void *to, const void *from, size_t size) {
#if __CUDA_ARCH__ >= 800
    if (__is("shared", to) && size == 4) return __ordered("LDGSTS.E [%], [%.64]", __shared_address<unsigned>(to), from);
    if (__is("shared", to) && size == 8) return __ordered("LDGSTS.E.64 [%], [%.64]", __shared_address<unsigned>(to), from);
    if (__is("shared", to) && size == 16) return __ordered("LDGSTS.E.BYPASS.128 [%], [%.64]", __shared_address<unsigned>(to), from);
#endif
    for (size_t i = 0; i < size / 4; i++) ((int *)to)[i] = ((const int *)from)[i];
}
#if __CUDA_ARCH__ >= 800
void __pipeline_commit() { __ordered("LDGDEPBAR"); }
void __pipeline_wait_prior(unsigned groups) { if (__is("constant", groups) && groups > 0) __ordered("DEPBAR.LE SB0, %", groups < 8 ? groups : 8); else __ordered("DEPBAR.LE SB0, 0x0"); }
#else
void __pipeline_commit() {}
void __pipeline_wait_prior(unsigned groups) {}
#endif

// Barriers and fences
void __syncthreads() { __ordered("BAR.SYNC.DEFER_BLOCKING 0x0"); }
int __syncthreads_count(int p) { __ordered("BAR.RED.POPC.DEFER_BLOCKING 0x0, %", p != 0); return __ordered<int>("B2R.RESULT %"); }
int __syncthreads_and(int p) { __ordered("BAR.RED.AND.DEFER_BLOCKING 0x0, %", p != 0); return __ordered<bool>("B2R.RESULT RZ, %"); }
int __syncthreads_or(int p) { __ordered("BAR.RED.OR.DEFER_BLOCKING 0x0, %", p != 0); return __ordered<bool>("B2R.RESULT RZ, %"); }
void __syncwarp(unsigned mask = ~0U) { __ordered("WARPSYNC %", mask); }
void __threadfence_block() { __ordered("MEMBAR.SC.CTA"); }
void __threadfence() { __ordered("MEMBAR.SC.GPU"); }
void __threadfence_system() { __ordered("MEMBAR.SC.SYS"); }

// Within a warp. A WARPSYNC is left out where the lanes cannot be apart.
#define __SHUFFLE(name, way, clamp) \
    template <class T> T name(unsigned mask, T value, int lane, int width = 32) \
    { \
        __syncwarp(mask); \
        if constexpr (sizeof(T) == 8) \
            return __bits<T>(name(mask, (int)__bits<long>(value), lane, width), name(mask, __high<int>(value), lane, width)); \
        else \
            return __bits<T>(__lanes<int>("SHFL." way " PT, %, %, %, %", __bits<int>(value), lane, 32 - width << 8 | clamp)); \
    }
__SHUFFLE(__shfl_sync, "IDX", 31) __SHUFFLE(__shfl_up_sync, "UP", 0) __SHUFFLE(__shfl_down_sync, "DOWN", 31) __SHUFFLE(__shfl_xor_sync, "BFLY", 31)
unsigned __activemask() { return __lanes<unsigned>("VOTE.ANY %, PT, PT"); }
unsigned __ballot_sync(unsigned mask, int p) { __syncwarp(mask); return __lanes<unsigned>("VOTE.ANY %, PT, %", p != 0); }
int __any_sync(unsigned mask, int p) { __syncwarp(mask); return __lanes<bool>("VOTE.ANY %, %", p != 0); }
int __all_sync(unsigned mask, int p) { __syncwarp(mask); return __lanes<bool>("VOTE.ALL %, %", p != 0); }
unsigned __match_any_sync(unsigned mask, int value) { __syncwarp(mask); return __lanes<unsigned>("MATCH.ANY %, %", value); }
#define __REDUCE(name, T, operation) T name(unsigned mask, T value) { __syncwarp(mask); return __lanes<T>("REDUX." operation " %, %", value); }
__REDUCE(__reduce_add_sync, int, "SUM") __REDUCE(__reduce_add_sync, unsigned, "SUM") __REDUCE(__reduce_min_sync, int, "MIN.S32") __REDUCE(__reduce_min_sync, unsigned, "MIN")
__REDUCE(__reduce_max_sync, int, "MAX.S32") __REDUCE(__reduce_max_sync, unsigned, "MAX") __REDUCE(__reduce_or_sync, unsigned, "OR") __REDUCE(__reduce_and_sync, unsigned, "AND")

// Atomics. Shared memory adds reals only by trying again until nobody has come between. Where all lanes add the same
// integer at one address, one adds for all.
template <class T, class V> T atomicAdd(T *at, V given)
{
    T value = given;
    if constexpr (T(0.5) != 0) {
        if (__is("shared", at)) {
            T old;
            do old = *(volatile T *)at;
            while (__bits<int>(__atomic<T>("CAST.SPIN", at, old, old + value)) == 0);
            return old;
        }
    } else if constexpr (sizeof(T) == 4) {
        if (__is("uniform", at) && __is("uniform", value) && !__is("shared", at)) {
            unsigned lanes = __activemask(), first = 31 - __clz(lanes);
            T old = 0;
            if (__lane() == first)
                old = __atomic<T>("ADD", at, value * __popc(lanes));
            return __lanes<T>("SHFL.IDX PT, %, %, %, 0x1f", old, first) + value * __popc(lanes & (1U << __lane()) - 1);
        }
    }
    return __atomic<T>("ADD", at, value);
}
template <class T, class V> T atomicSub(T *at, V value) { return atomicAdd(at, -(T)value); }
template <class T, class V> T atomicExch(T *at, V value) { return __atomic<T>("EXCH", at, (T)value); }
#define __ATOMIC(name, operation) \
    template <class T, class V> T name(T *at, V value) { static_assert(T(0.5) == 0, "this atomic takes only integers"); return __atomic<T>(operation, at, (T)value); }
__ATOMIC(atomicMin, "MIN") __ATOMIC(atomicMax, "MAX") __ATOMIC(atomicAnd, "AND") __ATOMIC(atomicOr, "OR") __ATOMIC(atomicXor, "XOR") __ATOMIC(atomicInc, "INC") __ATOMIC(atomicDec, "DEC")
template <class T, class V, class W> T atomicCAS(T *at, V expected, W value) { return __atomic<T>("CAS", at, (T)expected, (T)value); }
template <class T, class V> T atomicAdd_block(T *at, V value) { return atomicAdd(at, value); }
template <class T, class V> T atomicAdd_system(T *at, V value) { return atomicAdd(at, value); }

template <class T> T __ldg(const T *at) { return *at; }
template <class T> void swap(T &a, T &b) { T kept = a; a = b; b = kept; }
void *memset(void *to, int byte, size_t count) { for (size_t i = 0; i < count; i++) ((char *)to)[i] = byte; return to; }
void *memcpy(void *to, const void *from, size_t count) { for (size_t i = 0; i < count; i++) ((char *)to)[i] = ((const char *)from)[i]; return to; }
