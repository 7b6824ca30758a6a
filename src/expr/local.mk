noinst_LIBRARIES += libexpr.a
libexpr_a_SOURCES = src/expr/arithmetic.c src/expr/arithmetic.h src/expr/bounds.c src/expr/bounds.h \
	src/expr/evaluate.c src/expr/expression.c \
	src/expr/expression.h src/expr/frame.c src/expr/frame.h src/expr/function.c src/expr/function.h \
	src/expr/operand.h src/expr/parse.c src/expr/suggest.c src/expr/suggest.h src/expr/token.c \
	src/expr/token.h src/expr/tree.h src/expr/value.c src/expr/value.h
EXPR_ARCHIVES = libexpr.a

check_PROGRAMS += tests/expr/expression tests/expr/python
tests_expr_expression_SOURCES = tests/expr/expression.c tests/expr/show.c tests/expr/show.h
tests_expr_expression_LDADD = libtestsupport.a $(EXPR_ARCHIVES)
tests_expr_python_SOURCES = tests/expr/python.c tests/expr/show.c tests/expr/show.h \
	tests/expr/random_expression.c tests/expr/random_expression.h
tests_expr_python_LDADD = libtestsupport.a $(EXPR_ARCHIVES)
EXTRA_DIST += docs/expressions.md
