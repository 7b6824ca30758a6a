noinst_LIBRARIES += libeval.a
libeval_a_SOURCES = src/eval/blame.c src/eval/crew.c src/eval/crew.h src/eval/evaluator.h src/eval/jobs.c \
	src/eval/jobs.h src/eval/pool.c src/eval/pool.h src/eval/pool_state.h src/eval/process.c src/eval/process.h \
	src/eval/schedule.c src/eval/reserve.c src/eval/reserve.h \
	src/eval/scratch.c src/eval/scratch.h src/eval/turns.c src/eval/turns.h
