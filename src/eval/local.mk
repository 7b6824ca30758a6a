noinst_LIBRARIES += libeval.a
libeval_a_SOURCES = src/measure/blame.c src/measure/workers.c src/measure/workers.h src/measure/evaluator.h src/measure/jobs.c \
	src/measure/jobs.h src/measure/pool.c src/measure/pool.h src/measure/pool_state.h src/measure/process.c src/measure/process.h \
	src/measure/schedule.c src/measure/spare_workers.c src/measure/spare_workers.h \
	src/measure/scratch.c src/measure/scratch.h src/measure/turns.c src/measure/turns.h
