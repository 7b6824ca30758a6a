/* Random expressions give what python3 gives. */
#include "tests/expr/random_expression.h"
#include "tests/expr/show.h"
#include "tests/support/command.h"

#include <stdbool.h>

enum { EXPRESSIONS = 20000 };

/* Prints each result; "beyond" where some part of it is an integer past 64 bits or a complex number. */
static const char script[] =
    "import ast, math, warnings\n"
    "warnings.simplefilter('ignore')\n"
    "class Beyond(Exception): pass\n"
    "def checked(value):\n"
    "    if type(value) is complex or type(value) is int and not -2**63 <= value < 2**63: raise Beyond\n"
    "    return value\n"
    "class Check(ast.NodeTransformer):\n"
    "    def visit_BinOp(self, node):\n"
    "        return ast.Call(ast.Name('checked', ast.Load()), [self.generic_visit(node)], [])\n"
    "    visit_Call = visit_UnaryOp = visit_BinOp\n"
    "for line in open('expressions'):\n"
    "    try: print(repr(eval(compile(ast.fix_missing_locations(\n"
    "        Check().visit(ast.parse(line, mode='eval'))), '', 'eval'))))\n"
    "    except ZeroDivisionError: print('division by zero')\n"
    "    except (Beyond, OverflowError): print('beyond')\n"
    "    except Exception: print('error')\n";

/* Exponents, shifts and repeats stay small, or Python would fill the memory. */
static const char *const forms[] = {
    "@ + @",
    "@ - @",
    "(@ + 0) * (@ + 0)",
    "@ * 3",
    "@ / @",
    "@ // @",
    "(@ + 0) % (@)",
    "(@ + @)",
    "(@ - @)",
    "(@ // @)",
    "(@ ** 2)",
    "((@) ** -1)",
    "(-(@) ** 3)",
    "(2 ** (int(@) % 70))",
    "((@) ** 0.5)",
    "(@ << (int(@) % 66))",
    "@ >> @",
    "@ & @",
    "@ | @",
    "@ ^ @",
    "-@",
    "+@",
    "~@",
    "not @",
    "(not @)",
    "@ and @",
    "@ or @",
    "(@ and @ or @)",
    "@ == @",
    "@ != @",
    "@ < @",
    "(@ <= @)",
    "@ > @",
    "(@ >= @)",
    "(@ < @ <= @)",
    "@ if @ else @",
    "(@ if @ else @)",
    "(@ in [@, @])",
    "(@ not in (@, @))",
    "[@, @][int(@) % 4 - 2]",
    "ProblemSize[@]",
    "([@] + [@, @])",
    "([@, @] < [@, @])",
    "([@] == [@])",
    "abs(@)",
    "int(@ + 0)",
    "float(@ + 0)",
    "bool(@)",
    "round(@)",
    "round(@, 1)",
    "round(@, -1)",
    "pow(@, 2)",
    "min(@, @)",
    "max(@, @, @)",
    "max([@, @])",
    "len([@] * 2)",
    "sum([@, 1])",
    "sorted([@, @, @])",
    "list(range(int(@) % 9, B, -3))",
    "[k * 2 + (@) for k in range(3) if @]",
    "[j - k for k in range(1, 3) for j in [k, @]]",
    "all(@ for k in [1, 2])",
    "any(k or 1 // (@) for k in [1, 0])",
    "sum(k > (@) for k in range(4))",
    "math.floor(@)",
    "math.ceil(@)",
    "math.sqrt(@)",
    "math.log2(@)",
    "math.sin(@)",
    "math.gcd(@, @)",
    "math.prod([@ + 0, 2])",
    "math.fmod(@, @)",
    "str(@ + 0)",
    "(MODE + 'x' > 'fast')",
    NULL,
};

static const char *const leaves[] = {
    "A",
    "B",
    "X",
    "Z",
    "A",
    "B",
    "0",
    "1",
    "2",
    "3",
    "7",
    "25",
    "1000003",
    "0x1f",
    "1_000",
    "0.1",
    "1.5",
    "0.0",
    "1e-7",
    "2.5e18",
    "True",
    "False",
    "9007199254740993",
    "9223372036854775807",
    "math.pi",
    NULL,
};

static bool agrees(const char *ours, const char *python)
{
    if (!g_str_has_prefix(ours, "error"))
        return g_str_equal(ours, python);
    if (g_str_equal(python, "beyond") || strstr(ours, "overflow"))
        return g_str_equal(python, "beyond") || g_str_equal(python, "error");
    return g_str_equal(python, "error") ||
           (g_str_equal(python, "division by zero") && g_str_has_suffix(ours, python));
}

static void test_agreement(void)
{
    g_autofree char *python = g_find_program_in_path("python3");
    if (!python) {
        g_test_skip("python3 is not installed");
        return;
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(GStrv) texts = g_new0(char *, EXPRESSIONS + 1);
    for (int index = 0; index < EXPRESSIONS; index++)
        texts[index] = test_random_expression(random, forms, leaves, 1 + index % 4);
    g_autofree char *lines = g_strjoinv("\n", texts);
    test_write("expressions", "%s\n", lines);
    test_write("check.py", "%s\n%s", test_variables, script);
    g_autofree char *output = NULL;
    g_assert_true(g_spawn_command_line_sync("python3 check.py", &output, NULL, NULL, NULL));
    g_auto(GStrv) answers = g_strsplit(output, "\n", -1);
    g_assert_cmpuint(g_strv_length(answers), ==, EXPRESSIONS + 1);

    int values = 0;
    for (int index = 0; index < EXPRESSIONS; index++) {
        g_autofree char *ours = test_evaluate(texts[index]);
        values += !g_str_has_prefix(ours, "error");
        if (!agrees(ours, answers[index])) {
            g_test_message("%s gives %s, but in Python %s", texts[index], ours, answers[index]);
            g_test_fail();
        }
    }
    g_assert_cmpint(values, >, EXPRESSIONS / 2);
}

int main(int count, char **words)
{
    test_init(&count, &words);
    test_add("/expression/agrees-with-python", test_agreement);
    return g_test_run();
}
