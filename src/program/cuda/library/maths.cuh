// The maths library of the built-in compiler. The functions are textbook reductions and series, about as long as
// nvcc's and on the same units. Their last bits may differ from a GPU's. Every ?: here is a selection, never a branch.
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_1_PI (1 / M_PI)
#define M_2_PI (2 / M_PI)
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 (M_SQRT2 / 2)
#define CUDART_PI M_PI
#define CUDART_PI_F 3.14159265f
#define FLT_MAX 3.40282347e38f
#define FLT_MIN 1.17549435e-38f
#define FLT_EPSILON 0x1p-23f
#define DBL_MAX 1.7976931348623157e308
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#define INFINITY __int_as_float(0x7f800000)
#define CUDART_INF_F INFINITY
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define NAN __int_as_float(0x7fffffff)

template <class A, class B> auto min(A a, B b) -> decltype(a + b)
{
    decltype(a + b) x = a, y = b;
    if constexpr (sizeof x == 4) return __extreme<decltype(x)>("min", x, y);
    else return y < x || x != x ? y : x;
}
template <class A, class B> auto max(A a, B b) -> decltype(a + b)
{
    decltype(a + b) x = a, y = b;
    if constexpr (sizeof x == 4) return __extreme<decltype(x)>("max", x, y);
    else return y > x || x != x ? y : x;
}
unsigned umin(unsigned a, unsigned b) { return min(a, b); }
unsigned umax(unsigned a, unsigned b) { return max(a, b); }
template <class T> auto abs(T x) -> decltype(+x)
{
    if constexpr (T(0.5) == 0.5) return __absolute<T>(x);
    else if constexpr (sizeof x == 8 || T(-1) > 0) return x < 0 ? -x : x;
    else return __is("constant", x) || __is("not negative", x) ? (x < 0 ? -x : x) : __pure<int>("IABS %, %", +x);
}
long labs(long x) { return abs(x); }
long llabs(long x) { return abs(x); }

// `name` for floats, doubles and integers, and `namef`, from a template `__name`.
#define __ONE(name) \
    float name##f(float x) { return __##name##_of(x); } float name(float x) { return __##name##_of(x); } \
    template <class T> double name(T x) { return __##name##_of((double)x); }
#define __TWO(name) \
    float name##f(float x, float y) { return __##name##_of(x, y); } float name(float x, float y) { return __##name##_of(x, y); } \
    template <class A, class B> double name(A x, B y) { return __##name##_of((double)x, (double)y); }
#define __DEFINE_ONE(name, value) template <class T> T __##name##_of(T x) { return value; } __ONE(name)
#define __DEFINE_TWO(name, value) template <class T> T __##name##_of(T x, T y) { return value; } __TWO(name)
#define __BY_SIZE(single, twice) (sizeof(T) == 4 ? (single) : (twice))

float fmaf(float a, float b, float c) { return __pure<float>("FFMA %, %, %, %", a, b, c); }
float fma(float a, float b, float c) { return fmaf(a, b, c); }
template <class A, class B, class C> double fma(A a, B b, C c) { return __pure<double>("DFMA %, %, %, %", (double)a, (double)b, (double)c); }
template <class T> bool isnan(T x) { return x != x; }
template <class T> bool isinf(T x) { return abs(x) == INFINITY; }
template <class T> bool isfinite(T x) { return abs(x) < INFINITY; }
bool signbit(float x) { return __bits<int>(x) < 0; }
bool signbit(double x) { return __high<int>(x) < 0; }
float __copysign_of(float x, float y) { return __bits<float>(__bits<int>(x) & INT_MAX | __bits<int>(y) & INT_MIN); }
double __copysign_of(double x, double y) { return __bits<double>(__double2loint(x), __high<int>(x) & INT_MAX | __high<int>(y) & INT_MIN); }
__TWO(copysign) __DEFINE_ONE(fabs, abs(x)) __DEFINE_TWO(fmin, min(x, y)) __DEFINE_TWO(fmax, max(x, y)) __DEFINE_TWO(fdim, x > y ? x - y : 0)
#define __ROUND(name, way) __DEFINE_ONE(name, __BY_SIZE(__pure<T>("FRND" way " %, %", x), __pure<T>("FRND.F64" way " %, %", x)))
__ROUND(floor, ".FLOOR") __ROUND(ceil, ".CEIL") __ROUND(trunc, ".TRUNC") __ROUND(rint, "") __ROUND(nearbyint, "")
__DEFINE_ONE(round, trunc(__BY_SIZE(__pure<T>("FADD.RZ %, %, %", x, copysign(T(0.5), x)), __pure<T>("DADD.RZ %, %, %", x, copysign(T(0.5), x)))))
long lroundf(float x) { return roundf(x); }
long lround(double x) { return round(x); }
long lrintf(float x) { return rintf(x); }
#define __ROUNDED(suffix, to_integer, to_real) \
    int __float2int_##suffix(float x) { return __pure<int>("F2I" to_integer " %, %", x); } \
    unsigned __float2uint_##suffix(float x) { return __pure<unsigned>("F2I.U32" to_integer " %, %", x); } \
    int __double2int_##suffix(double x) { return __pure<int>("F2I.F64" to_integer " %, %", x); } \
    float __int2float_##suffix(int x) { return __pure<float>("I2FP.F32.S32" to_real " %, %", x); } \
    float __uint2float_##suffix(unsigned x) { return __pure<float>("I2FP.F32.U32" to_real " %, %", x); } \
    float __fadd_##suffix(float a, float b) { return __pure<float>("FADD" to_real " %, %, %", a, b); } \
    float __fsub_##suffix(float a, float b) { return __fadd_##suffix(a, -b); } \
    float __fmul_##suffix(float a, float b) { return __pure<float>("FMUL" to_real " %, %, %", a, b); } \
    float __fmaf_##suffix(float a, float b, float c) { return __pure<float>("FFMA" to_real " %, %, %, %", a, b, c); }
__ROUNDED(rn, "", "") __ROUNDED(rz, ".TRUNC", ".RZ") __ROUNDED(rd, ".FLOOR", ".RM") __ROUNDED(ru, ".CEIL", ".RP")
float __saturatef(float x) { return __pure<float>("FADD.SAT %, %, RZ", x); }

// The special function unit takes denormals for zero, so they are scaled first.
float __reciprocal(float x) { return __pure<float>("MUFU.RCP %, %", x); }
float __fdividef(float a, float b) { float scale = abs(b) < FLT_MIN ? 0x1p24f : 1; return __reciprocal(b * scale) * (a * scale); }
float __exp2_of(float x) { float power = __pure<float>("MUFU.EX2 %, %", x < -126 ? x * 0.5f : x); return x < -126 ? power * power : power; }
float __log2f(float x) { return __pure<float>("MUFU.LG2 %, %", x < FLT_MIN ? x * 0x1p24f : x) - (x < FLT_MIN ? 24.0f : 0); }
float __rsqrt_of(float x) { return __pure<float>("MUFU.RSQ %, %", x < FLT_MIN ? x * 0x1p24f : x) * (x < FLT_MIN ? 0x1p12f : 1); }
float __expf(float x) { return __exp2_of(x * (float)M_LOG2E); }
float __exp10f(float x) { return __exp2_of(x * (float)(M_LN10 / M_LN2)); }
float __logf(float x) { return __log2f(x) * (float)M_LN2; }
float __log10f(float x) { return __log2f(x) * (float)(M_LN2 / M_LN10); }
float __powf(float x, float y) { return __exp2_of(y * __log2f(x)); }
float __sinf(float x) { return __pure<float>("MUFU.SIN %, %", __fmul_rz(x, 0.5 / M_PI)); }
float __cosf(float x) { return __pure<float>("MUFU.COS %, %", __fmul_rz(x, 0.5 / M_PI)); }
float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
void __sincosf(float x, float *s, float *c) { *s = __sinf(x); *c = __cosf(x); }

// Division and roots, by Newton's steps. Zeros and infinities make those steps give NaN, and keep the first estimate.
float __quotient(float a, float b)
{
    float scale = abs(b) < FLT_MIN ? 0x1p24f : abs(b) > 0x1p126f ? 0.25f : 1;
    float n = __fmul_rn(a, scale), d = __fmul_rn(b, scale), rough = __reciprocal(d), r = fmaf(rough, fmaf(-d, rough, 1), rough);
    float q = __fmul_rn(n, r), better = fmaf(fmaf(-d, q, n), r, q);
    return __pure<bool>("FCHK %, %, %", a, b) && !(abs(better) > 0) ? __fmul_rn(n, rough) : better;
}
double __quotient(double a, double b)
{
    double rough = __bits<double>(0, __pure<int>("MUFU.RCP64H %, %", __high<int>(b))), e = fma(-b, rough, 1);
    double r = fma(rough, fma(e, e, e), rough);
    r = fma(r, fma(-b, r, 1), r);
    double q = a * r, better = fma(fma(-b, q, a), r, q);
    return abs(better) > 0 ? better : a * rough;
}
float __sqrt_of(float x)
{
    float r = __rsqrt_of(x), root = x * r;
    return x == 0 || x == INFINITY ? x : fmaf(fmaf(-root, root, x), r * 0.5f, root);
}
double __rsqrt_of(double x)
{
    double rough = __bits<double>(0, __pure<int>("MUFU.RSQ64H %, %", __high<int>(x))), e = fma(-x, rough * rough, 1);
    return e == e ? fma(fma(e, 0.375, 0.5), rough * e, rough) : rough;
}
double __sqrt_of(double x)
{
    double r = __rsqrt_of(x), root = x * r;
    return x == 0 || x == INFINITY ? x : fma(fma(-root, root, x), r * 0.5, root);
}
__ONE(sqrt) __ONE(rsqrt)
float __fdiv_rn(float a, float b) { return a / b; }
float fdividef(float a, float b) { return a / b; }
float __frcp_rn(float x) { return 1 / x; }
float __fsqrt_rn(float x) { return sqrtf(x); }
float __frsqrt_rn(float x) { return rsqrtf(x); }

// The sum of x^k / (first + k * step)! for k below `terms`, and the same with plain divisors.
template <class T> T __factorial_series(T x, int first, int step, int terms)
{
    double factor = 1;
    for (int i = 2; i <= first + (terms - 1) * step; i++) factor /= i;
    T sum = factor;
    for (int k = terms - 1; k > 0; k--) {
        for (int i = 0; i < step; i++) factor *= first + k * step - i;
        sum = sum * x + T(factor);
    }
    return sum;
}
template <class T> T __odd_series(T x, int terms)
{
    T sum = T(1.0 / (2 * terms + 1));
    for (int k = terms - 1; k > 0; k--) sum = sum * x + T(1.0 / (2 * k + 1));
    return sum;
}

// Exponentials and logarithms
float __power_of_two(float, int n) { return __bits<float>(n + 127 << 23); }
double __power_of_two(double, int n) { return __bits<double>(0, n + 1023 << 20); }
template <class T> T __scaled(T x, int n) { return x * __power_of_two(x, n >> 1) * __power_of_two(x, n - (n >> 1)); }
float ldexpf(float x, int n) { return __scaled(x, min(max(n, -252), 254)); }
double ldexp(double x, int n) { return __scaled(x, min(max(n, -2044), 2046)); }
float __exp_of(float x)
{
    float whole = fmaf(min(max(x, -87.0f), 87.0f), M_LOG2E, 0x1.8p23f), n = whole - 0x1.8p23f;
    return __pure<float>("MUFU.EX2 %, %", fmaf(x, M_LOG2E - (float)M_LOG2E, fmaf(x, M_LOG2E, -n))) * __power_of_two(x, __bits<int>(whole));
}
double __exp_of(double x)
{
    double whole = fma(x, M_LOG2E, 0x1.8p52), n = whole - 0x1.8p52, rest = fma(n, -2.3190468138462996e-17, fma(n, -M_LN2, x));
    return x < -746 ? 0 : x > 710 ? HUGE_VAL : __scaled(__factorial_series(rest, 0, 1, 14), __double2loint(whole));
}
double __exp2_of(double x) { double n = rint(min(max(x, -1080.0), 1025.0)); return __scaled(__exp_of((x - n) * M_LN2), n); }
// x is `fraction` times 2 to the `exponent`, with the fraction between the roots of a half and of two.
float __split(float x, int &exponent)
{
    int bits = __bits<int>(x < FLT_MIN ? x * 0x1p24f : x), whole = bits - 0x3f3504f3 >> 23;
    exponent = whole - (x < FLT_MIN ? 24 : 0);
    return __bits<float>(bits - (whole << 23));
}
double __split(double x, int &exponent)
{
    double normal = x < DBL_MIN ? x * 0x1p54 : x;
    int whole = __high<int>(normal) - 0x3fe6a09e >> 20;
    exponent = whole - (x < DBL_MIN ? 54 : 0);
    return __bits<double>(__double2loint(normal), __high<int>(normal) - (whole << 20));
}
template <class T> T __logarithm(T x, T of_two, T of_e)
{
    int exponent;
    T f = __split(x, exponent) - 1, s = __BY_SIZE(f * __reciprocal(f + 2), f / (f + 2));
    T natural = f - s * (f - 2 * s * s * __odd_series(s * s, __BY_SIZE(4, 10)));
    return x > 0 && x < INFINITY ? exponent * of_two + natural * of_e : x == 0 ? -INFINITY : x < 0 ? NAN : x;
}
__ONE(exp) __ONE(exp2) __DEFINE_ONE(exp10, exp((double)x * M_LN10))
__DEFINE_ONE(log, __logarithm(x, T(M_LN2), T(1))) __DEFINE_ONE(log2, __logarithm(x, T(1), T(M_LOG2E))) __DEFINE_ONE(log10, __logarithm(x, T(M_LN2 / M_LN10), T(1 / M_LN10)))
__DEFINE_ONE(expm1, abs(x) < T(0.5) ? x * __factorial_series(x, 1, 1, __BY_SIZE(8, 15)) : exp(x) - 1)
template <class T> T __log1p_of(T x) { T u = 1 + x; return log(u) + (u > 0 && u < INFINITY ? (x - (u - 1)) * __BY_SIZE(__reciprocal(u), 1 / u) : 0); }
__ONE(log1p)
// The logarithm's whole part is multiplied apart from its fraction, so that a large power keeps its precision.
template <class T> T __pow_of(T x, T y)
{
    if (__is("constant", y) && (y == 1 || y == 2))
        return y == 1 ? x : x * x;
    int exponent;
    T size = abs(x), fraction = log2(__split(size, exponent)), whole = rint(y * (exponent + fraction));
    T power = __scaled(exp2(fma(y, fraction, fma(y, (T)exponent, -whole))), min(max(whole, T(__BY_SIZE(-252, -2044))), T(__BY_SIZE(254, 2046))));
    power = size == 0 || size == INFINITY || abs(whole) > T(__BY_SIZE(250, 2040)) ? (size > 1 == y > 0 ? INFINITY : 0) : power;
    power = y != trunc(y) ? (x < 0 ? NAN : power) : y * T(0.5) != trunc(y * T(0.5)) ? copysign(power, x) : power;
    return y == 0 || x == 1 ? 1 : x != x || y != y ? NAN : power;
}
__TWO(pow)
template <class T> T __cbrt_of(T x)
{
    T r = __BY_SIZE(__exp2_of(__log2f(abs(x)) * (1 / 3.0f)), exp2(log2(abs(x)) * (T(1) / 3)));
    return x == 0 || isinf(x) ? x : copysign(r - (r - abs(x) / (r * r)) * (T(1) / 3), x);
}
__ONE(cbrt) __DEFINE_TWO(hypot, sqrt((double)x * x + (double)y * y))
template <class T> T __fmod_of(T x, T y) { T rest = fma(-trunc(abs(x) / abs(y)), abs(y), abs(x)); return isinf(y) ? x : copysign(rest < 0 ? rest + abs(y) : rest, x); }
__TWO(fmod)
float modff(float x, float *whole) { *whole = truncf(x); return x - *whole; }

// Trigonometry. Angles are reduced to an eighth of a turn; large single ones in double precision, on a branch.
double __reduced(double x, int &quarter)
{
    double n = rint(x * M_2_PI);
    quarter = (long)n;
    return fma(n, -6.123233995736766e-17, fma(n, -M_PI_2, x));
}
float __reduced(float x, int &quarter)
{
    const float first = M_PI_2, second = M_PI_2 - first, third = M_PI_2 - first - second + 6.123233995736766e-17;
    quarter = __float2int_rn(x * (float)M_2_PI);
    float n = quarter, rest = fmaf(n, -third, fmaf(n, -second, fmaf(n, -first, x)));
    if (abs(x) > 0x1p17f) {
        __ordered("NOP");
        rest = __reduced((double)x, quarter);
    }
    return rest;
}
template <class T> T __sine(T rest, int quarter)
{
    T value = quarter & 1 ? __factorial_series(-rest * rest, 0, 2, __BY_SIZE(6, 9)) : rest * __factorial_series(-rest * rest, 1, 2, __BY_SIZE(5, 9));
    return quarter & 2 ? -value : value;
}
template <class T, class R> void sincos(T x, R *s, R *c) { int quarter; R rest = __reduced((R)x, quarter); *s = __sine(rest, quarter); *c = __sine(rest, quarter + 1); }
void sincosf(float x, float *s, float *c) { sincos(x, s, c); }
template <class T> T __sin_of(T x) { T s, c; sincos(x, &s, &c); return s; }
template <class T> T __cos_of(T x) { T s, c; sincos(x, &s, &c); return c; }
template <class T> T __tan_of(T x) { T s, c; sincos(x, &s, &c); return __BY_SIZE(s * __reciprocal(c), s / c); }
__ONE(sin) __ONE(cos) __ONE(tan)
__DEFINE_ONE(sinpi, __sine((x - rint(2 * x) / 2) * T(M_PI), (long)rint(2 * x))) __DEFINE_ONE(cospi, __sine((x - rint(2 * x) / 2) * T(M_PI), (long)rint(2 * x) + 1))
void sincospif(float x, float *s, float *c) { *s = sinpif(x); *c = cospif(x); }
template <class T> T __atan2_of(T y, T x)
{
    T low = min(abs(x), abs(y)), high = max(abs(x), abs(y));
    bool is_steep = low > high * T(M_SQRT2 - 1);
    T top = is_steep ? low - high : low, bottom = is_steep ? low + high : high, s = high == 0 ? 0 : __BY_SIZE(top * __reciprocal(bottom), top / bottom);
    T angle = s - s * s * s * __odd_series(-s * s, __BY_SIZE(8, 20)) + (is_steep ? T(M_PI_4) : 0);
    angle = abs(y) > abs(x) ? T(M_PI_2) - angle : angle;
    return x != x || y != y ? NAN : copysign(signbit(x) ? T(M_PI) - angle : angle, y);
}
__TWO(atan2) __DEFINE_ONE(atan, atan2(x, T(1))) __DEFINE_ONE(asin, atan2(x, sqrt((1 - x) * (1 + x)))) __DEFINE_ONE(acos, atan2(sqrt((1 - x) * (1 + x)), x))
template <class T> T __tanh_of(T x)
{
    if constexpr (sizeof x == 4) {
        float s = x * x, far = 1 - 2 * __reciprocal(__pure<float>("MUFU.EX2 %, %", abs(x) * (float)(2 * M_LOG2E)) + 1);
        return abs(x) < 0.3f ? x + x * s * (-1 / 3.0f + s * (2 / 15.0f + s * (-17 / 315.0f + s * (62 / 2835.0f)))) : copysign(far, x);
    } else {
        double grown = expm1(2 * min(abs(x), 20.0));
        return x != x ? x : copysign(grown / (grown + 2), x);
    }
}
__ONE(tanh) __DEFINE_ONE(sinh, copysign((expm1(abs(x)) + expm1(abs(x)) / exp(abs(x))) / 2, x)) __DEFINE_ONE(cosh, (exp(x) + exp(-x)) / 2)
__DEFINE_ONE(asinh, copysign(log1p(abs(x) + x * x / (1 + sqrt(1 + x * x))), x)) __DEFINE_ONE(acosh, log(x + sqrt((x - 1) * (x + 1)))) __DEFINE_ONE(atanh, (log1p(x) - log1p(-x)) / 2)

// Abramowitz and Stegun's formula 7.1.26, good to 1.5e-7 of 1, and the series near 0. Single precision only.
float erfcf(float x)
{
    float t = __reciprocal(1 + 0.3275911f * abs(x));
    float tail = t * (0.254829592f + t * (-0.284496736f + t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f)))) * __pure<float>("MUFU.EX2 %, %", x * x * (float)-M_LOG2E);
    return x < 0 ? 2 - tail : tail;
}
float erff(float x)
{
    float s = x * x;
    return abs(x) < 0.4f ? x * (float)M_2_SQRTPI * (1 + s * (-1 / 3.0f + s * (0.1f + s * (-1 / 42.0f + s * (1 / 216.0f))))) : copysign(1 - erfcf(abs(x)), x);
}
float normcdff(float x) { return 0.5f * erfcf(-x * (float)M_SQRT1_2); }
template <class T> T erf(T x) { static_assert(sizeof x == 4, "the built-in compiler has no erf of a double; nvcc has"); return erff(x); }
