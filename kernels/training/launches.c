#include "kernels/training/launches.h"

#include <glib.h>

static const char common[] = {
#include "kernels/training/common.cl.inc"
};

static const char kernels[] = {
#include "kernels/training/kernels.inc"
};

/* A launch takes a processor about a millisecond or less. A GPU's are larger, or as small as they often are
 * in applications, where they cannot fill it. */
const SwtTrainingLaunch swt_training_launches[] = {
    {"scale", "float items, float 1", {{1 << 19}, 0}, {{1 << 23}, 0}},
    {"scale", "float items, float 1", {{2048}, 0}, {{4096}, 0}},
    {"triad", "double items, double items, double items", {{15360}, 0}, {{76800}, 0}},
    {"fill", "int items", {{1 << 16}, 0}, {{1 << 20}, 0}},
    {"blend", "float4 items, float4 items, float4 items", {{1 << 17}, 0}, {{1 << 21}, 0}},
    {"flag", "uchar items, uchar items, int items", {{1 << 16}, 9}, {{1 << 20}, 9}},
    {"records", "float items, float 6*items", {{40960}, 0}, {{655360}, 0}},
    {"column", "float items*length, float items", {{512}, 512}, {{2048}, 2048}},
    {"chunks", "double items*length, double items*length", {{64}, 2000}, {{16384}, 100}},
    {"chunks", "double items*length, double items*length", {{12}, 30000}, {{200}, 2000}},
    {"sweep", "float items*length, float items*length", {{4096}, 64}, {{1 << 17}, 64}},
    {"draws", "float items", {{256}, 400}, {{4096}, 1000}},
    {"functions", "float items, float items, float items", {{1 << 15}, 0}, {{1 << 21}, 0}},
    {"bodies", "float4 items, float4 items", {{1024}, 256}, {{1 << 15}, 1024}},
    {"gather", "float items, float items, int items", {{1 << 18}, 0}, {{1 << 22}, 0}},
    {"sparse_rows", "double items, double items*length, int items*length", {{7168}, 48}, {{14336}, 200}},
    {"neighbours", "float 4*items, float 4*items, int 4*items", {{24576}, 0}, {{196608}, 0}},
    {"bisect", "int items, float length, float items", {{1 << 14}, 4000}, {{1 << 17}, 100000}},
    {"nearest", "int items, float items*length, float 6*length", {{8192}, 24}, {{1 << 18}, 24}},
    {"row_products", "float items, float items*length, float length", {{1280}, 700}, {{10240}, 700}},
    {"row_totals", "float items, float items*length", {{1024}, 1024}, {{2048}, 2048}},
    {"column_products", "float items, float items*length, float length", {{1280}, 700}, {{10240}, 700}},
    {"column_totals", "float items, float items*length", {{1024}, 512}, {{2048}, 2048}},
    {"triangle", "float items*items, float items*length", {{256}, 32}, {{512}, 32}},
    {"row_recurrence", "float items*length, float items*length", {{512}, 256}, {{1024}, 1024}},
    {"row_recurrence", "float items*length, float items*length", {{18}, 400}, {{96}, 400}},
    {"filter", "float items, float items+length, float length", {{1 << 15}, 31}, {{1 << 20}, 31}},
    {"smooth", "float items, float items", {{4096}, 0}, {{1 << 15}, 0}},

    {"add", "float items, float items, float items", {{1024, 512}, 0}, {{2048, 2048}, 0}},
    {"add", "float items, float items, float items", {{32, 24}, 0}, {{128, 96}, 0}},
    {"add_across", "float items, float items", {{384, 512}, 0}, {{1536, 1024}, 0}},
    {"add_across", "float items, float items", {{200, 200}, 0}, {{400, 400}, 0}},
    {"transpose", "float items, float items", {{512, 512}, 0}, {{2048, 2048}, 0}},
    {"cross", "float items, float items", {{512, 512}, 0}, {{4096, 2048}, 0}},
    {"cross", "float items, float items", {{128, 128}, 0}, {{512, 512}, 0}},
    {"cross_across", "double items, double items", {{256, 256}, 0}, {{1024, 1024}, 0}},
    {"window", "float items, float items, float length*length", {{320, 240}, 5}, {{1920, 1080}, 5}},
    {"product", "float items, float height*length, float width*length", {{192, 96}, 100}, {{1280, 640}, 300}},
    {"product_in_place",
     "float items, float height*length, float width*length",
     {{256, 64}, 128},
     {{512, 512}, 512}},
    {"row_distances", "float items, float width*length", {{128, 64}, 256}, {{512, 256}, 512}},
    {"outer", "float items, float width, float height", {{512, 256}, 40}, {{1024, 1024}, 200}},
    {"standardise", "float items, float width, float width", {{256, 256}, 0}, {{2048, 1024}, 0}},
    {"escape", "int items", {{160, 120}, 50}, {{1280, 720}, 200}},
    {"threshold", "uchar4 items*length, uchar4 items*length", {{320, 180}, 4}, {{480, 270}, 4}},
    {"grey", "uchar items, uchar 3*items", {{640, 480}, 0}, {{1920, 1080}, 0}},
    {"warp", "uchar items, uchar items", {{480, 270}, 0}, {{1280, 720}, 0}},
    {"pillars", "double 4*items*length, double 4*items*length", {{32, 30}, 32}, {{64, 62}, 64}},
    {"pillars", "double 4*items*length, double 4*items*length", {{14, 12}, 40}, {{128, 96}, 32}},
    {"beams", "double items*length, double items*length", {{16, 12}, 60}, {{128, 100}, 100}},
    {"beams_across", "double items*length, double items*length", {{64, 96}, 100}, {{128, 128}, 64}},
    {"private_rows", "double items*length, double items*length", {{64, 48}, 60}, {{128, 96}, 60}},
    {"small_systems", "double 6*items, double 36*items", {{32, 22}, 4}, {{64, 64}, 16}},
    {"small_systems", "double 6*items, double 36*items", {{8, 8}, 4}, {{512, 256}, 2}},

    {"star", "float items, float items", {{128, 64, 32}, 0}, {{256, 256, 64}, 0}},
    {"cube", "double items, double items", {{32, 32, 32}, 0}, {{128, 128, 128}, 0}},
    {"update", "double length*items, double length*items", {{16, 12, 12}, 3}, {{64, 62, 62}, 3}},
    {"flux", "double 16*items, double 4*items", {{32, 24, 24}, 0}, {{64, 48, 48}, 0}},
    {"flux", "double 16*items, double 4*items", {{12, 10, 10}, 0}, {{32, 30, 30}, 0}},
    {"turn", "float items, float items", {{64, 64, 32}, 0}, {{256, 128, 128}, 0}},
    {"batch",
     "float items, float height*depth*length, float width*length",
     {{32, 32, 16}, 48},
     {{128, 128, 32}, 128}},

    {"tint", "image, image", {{320, 180}, 0}, {{1920, 1080}, 0}},
    {"edges", "image, image", {{176, 144}, 0}, {{640, 360}, 0}},
    {"blur", "image, image", {{128, 72}, 3}, {{1280, 720}, 5}},
    {"rotate", "image, image", {{256, 128}, 0}, {{1024, 1024}, 0}},
    {0},
};

char *swt_training_source(const SwtTrainingLaunch *launch)
{
    g_autofree char *head = g_strdup_printf("kernel void train_%s(", launch->kernel);
    const char *start = strstr(kernels, head), *end = strstr(start, "\n}\n");
    return g_strdup_printf("%s\n%.*s\n}\n", common, (int)(end - start), start);
}
