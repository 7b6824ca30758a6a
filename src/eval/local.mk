noinst_LIBRARIES += libeval.a
libeval_a_SOURCES = src/eval/crew.c src/eval/crew.h src/eval/jobs.c src/eval/jobs.h src/eval/pool.c \
	src/eval/pool.h src/eval/process.c src/eval/process.h src/eval/scratch.c src/eval/scratch.h
