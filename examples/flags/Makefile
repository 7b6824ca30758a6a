CFLAGS = -O2

bright: main.o smooth.o count.o
	$(CC) $^ -o $@
