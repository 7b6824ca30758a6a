# pip installs the package, through setup.py. Here it is only tested and distributed.
TEST_EXTENSIONS = .py
PY_LOG_COMPILER = $(srcdir)/tests/python/run
python_tests = tests/python/functions.py tests/python/kernels.py
TESTS += $(python_tests)
EXTRA_DIST += pyproject.toml setup.py python/swarmtune $(python_tests) tests/python/run \
	bench/scripts.py bench/scripts_record.py
