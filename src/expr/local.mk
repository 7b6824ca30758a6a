noinst_LIBRARIES += libexpr.a
libexpr_a_SOURCES = src/base/expression/arithmetic.c src/base/expression/arithmetic.h src/base/expression/bounds.c src/base/expression/bounds.h \
	src/base/expression/evaluate.c src/base/expression/expression.c \
	src/base/expression/expression.h src/base/expression/frame.c src/base/expression/frame.h src/base/expression/function.c src/base/expression/function.h \
	src/base/expression/operand.h src/base/expression/parse.c src/base/expression/suggest.c src/base/expression/suggest.h src/base/expression/token.c \
	src/base/expression/token.h src/base/expression/tree.h src/base/expression/value.c src/base/expression/value.h
EXPR_ARCHIVES = libexpr.a

check_PROGRAMS += tests/expr/expression tests/expr/python
tests_expr_expression_SOURCES = tests/expr/expression.c tests/expr/show.c tests/expr/show.h
tests_expr_expression_LDADD = libtestsupport.a $(EXPR_ARCHIVES)
tests_expr_python_SOURCES = tests/expr/python.c tests/expr/show.c tests/expr/show.h \
	tests/expr/random_expression.c tests/expr/random_expression.h
tests_expr_python_LDADD = libtestsupport.a $(EXPR_ARCHIVES)
EXTRA_DIST += docs/expressions.md
