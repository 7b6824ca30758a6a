/* The logistic function and its loss, by series. On a processor the built-in exp and log take several times
 * as long as all the rest of a row. */
#if SCHEME_rows
#define SCORES_OF VECTOR_OF
#else
#define SCORES_OF(type) type
#endif
typedef SCORES_OF(real) Scores;

#if value_bytes == 8
#define BITS long
enum { MANTISSA_BITS = 52, EXP_TERMS = 14, LOG_TERMS = 17, LEAST_EXPONENT = -300 };
#define LOG2_E M_LOG2E
#define LN_2_HIGH M_LN2
#define LN_2_LOW 2.3190468138462996e-17
#else
#define BITS int
enum { MANTISSA_BITS = 23, EXP_TERMS = 8, LOG_TERMS = 7, LEAST_EXPONENT = -40 };
#define LOG2_E M_LOG2E_F
#define LN_2_HIGH M_LN2_F
#define LN_2_LOW -1.9046543e-9f
#endif

/* exp(x) for x <= 0. It levels off where it is far below rounding, so that no square of it is subnormal. */
INLINE Scores decay(Scores x)
{
    /* Adding this leaves a whole number in the last bits. */
    const real rounder = (real)(3L << (MANTISSA_BITS - 1));
    x = x < LEAST_EXPONENT ? LEAST_EXPONENT : x;
    Scores shifted = x * LOG2_E + rounder, halvings = rounder - shifted;
    Scores rest = halvings * LN_2_LOW + (halvings * LN_2_HIGH + x), square = rest * rest;
    real coefficients[EXP_TERMS] = {1};
#pragma unroll
    for (int term = 1; term < EXP_TERMS; term++)
        coefficients[term] = coefficients[term - 1] / term;
    Scores sum = coefficients[EXP_TERMS - 1] * rest + coefficients[EXP_TERMS - 2];
#pragma unroll
    for (int term = EXP_TERMS - 4; term >= 0; term -= 2)
        sum = sum * square + (coefficients[term + 1] * rest + coefficients[term]);
#define AS(type, value) JOIN(as_, SCORES_OF(type))(value)
    return AS(real, AS(BITS, sum) + (AS(BITS, shifted) << MANTISSA_BITS));
}

/* log(1 + x) for x from 0 to 1, which is 2 artanh(x / (2 + x)). */
INLINE Scores log_one_plus(Scores x)
{
    Scores ratio = x / (2 + x), square = ratio * ratio, sum = (real)2 / (2 * LOG_TERMS - 1);
#pragma unroll
    for (int term = LOG_TERMS - 2; term >= 0; term--)
        sum = sum * square + (real)2 / (2 * term + 1);
    return sum * ratio;
}

/* The probability less the label. */
INLINE Scores residual(Scores score, Scores label, Scores *loss)
{
    Scores small = decay(score < 0 ? score : -score);
    *loss = (score > 0 ? score : 0) - label * score + log_one_plus(small);
    return (score < 0 ? small : 1) / (1 + small) - label;
}
