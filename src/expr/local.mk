noinst_LIBRARIES += libexpr.a
libexpr_a_SOURCES = src/expr/arithmetic.c src/expr/arithmetic.h src/expr/evaluate.c src/expr/expression.c \
	src/expr/expression.h src/expr/frame.c src/expr/frame.h src/expr/function.c src/expr/function.h \
	src/expr/operand.h src/expr/parse.c src/expr/suggest.c src/expr/suggest.h src/expr/token.c \
	src/expr/token.h src/expr/tree.h src/expr/value.c src/expr/value.h
EXPR_ARCHIVES = libexpr.a
