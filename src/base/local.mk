EXPRESSION_SOURCES = \
	src/base/expression/arithmetic.c src/base/expression/arithmetic.h \
	src/base/expression/bounds.c src/base/expression/bounds.h \
	src/base/expression/evaluate.c \
	src/base/expression/expression.c src/base/expression/expression.h \
	src/base/expression/frame.c src/base/expression/frame.h \
	src/base/expression/function.c src/base/expression/function.h \
	src/base/expression/operand.h \
	src/base/expression/parse.c \
	src/base/expression/suggest.c src/base/expression/suggest.h \
	src/base/expression/token.c src/base/expression/token.h \
	src/base/expression/tree.h \
	src/base/expression/value.c src/base/expression/value.h

libengine_a_SOURCES += $(EXPRESSION_SOURCES) \
	src/base/array.c src/base/array.h \
	src/base/cache.c src/base/cache.h \
	src/base/clock.h \
	src/base/csv.c src/base/csv.h \
	src/base/csv_number.c src/base/csv_number.h \
	src/base/csv_text.c src/base/csv_text.h \
	src/base/device.h \
	src/base/environment.h \
	src/base/error.c src/base/error.h \
	src/base/feature_list.c src/base/feature_list.h \
	src/base/file.c src/base/file.h \
	src/base/gaussian.c src/base/gaussian.h \
	src/base/hash.c src/base/hash.h \
	src/base/json.h \
	src/base/json_read.c \
	src/base/json_write.c \
	src/base/installation.c src/base/installation.h \
	src/base/lines.c src/base/lines.h \
	src/base/option.c src/base/option.h \
	src/base/output.c src/base/output.h \
	src/base/parallel.c src/base/parallel.h \
	src/base/parameter.h \
	src/base/premises.h \
	src/base/record.c src/base/record.h \
	src/base/samples.c src/base/samples.h \
	src/base/terminal.c src/base/terminal.h \
	src/base/text_table.c src/base/text_table.h \
	src/base/tree.c src/base/tree.h \
	src/base/trial.c src/base/trial.h

