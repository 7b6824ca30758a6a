/* `predict --times TABLE --features FILE`. */
#include "tests/support/command.h"

#define PREDICT "predict --times t.csv --features f.csv --json"

static void write_times(void)
{
    test_write("t.csv", "input,tile,mode,time_ms\n"
                        "a,1,x,1\na,8,x,3\na,8,y,failed\nb,1,x,2\nb,8,x,5\nb,8,y,failed\n"
                        "c,1,x,90\nc,8,x,30\nc,8,y,failed\nd,1,x,200\nd,8,x,70\nlost,1,x,failed\n");
}

static void test_answers(void)
{
    write_times();
    static const char *const files[] = {"input,group,rows,share\na,,10,0.5\nb,,20,\nc,g,1000,0.5\nd,g,2000,0."
                                        "5\nlost,,5,1\nsmall,,15,0.5\nlarge,,1500,NA\n",
                                        "\xef\xbb\xbf"
                                        "Matrices\r\nRows;Share;INPUT\r\n15;0,5;small\r\n10;0,5;a\r\n20;;"
                                        "b\r\n\r\n1000;0,5;c\r\n2000;0,5;d\r\n1500;;large\r\n"};
    for (size_t index = 0; index < G_N_ELEMENTS(files); index++) {
        test_write("f.csv", "%s", files[index]);
        const TestResult *result = test_run(0, PREDICT);
        g_assert_cmpint(cJSON_GetArraySize(test_item(result->json, "predictions")), ==, 2);
        g_assert_cmpstr(test_text(result->json, "predictions.0.input"), ==, "small");
        g_assert_cmpfloat(test_number(result->json, "predictions.0.config.tile"), ==, 1);
        g_assert_cmpfloat(test_number(result->json, "predictions.1.config.tile"), ==, 8);
        g_assert_cmpint(cJSON_GetArraySize(test_item(result->json, "predictions.1.alternatives")), ==, 1);
        g_assert_null(strstr(result->output, "\"y\""));
        test_assert_contains(result->messages, "left out 1 input");
    }
    test_assert_contains(test_run(0, "train --times t.csv --features f.csv")->output, "nearest");
}

static void test_bad_files(void)
{
    static const char *const cases[][2] = {
        {"input,rows\na,1\na,2\n", "line 3, column 'input': 'a' has a row already"},
        {"input,rows\na,many\n", "line 2, column 'rows'"},
        {"input,rows\n,1\n", "the name is missing"},
        {"input,group\na,g\n", "names no feature"},
        {"input,rows\nz,1\n", "must name an input"},
    };
    write_times();
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        test_write("f.csv", "%s", cases[index][0]);
        test_assert_contains(test_run(2, PREDICT)->messages, cases[index][1]);
    }
    test_run(2, "predict --times t.csv");
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/tables/answers", test_answers);
    test_add("/tables/bad-files", test_bad_files);
    return g_test_run();
}
