# A test's source has its name, unless a line here lists more. EXTRA_PROGRAMS are those that tests run or load.

check_PROGRAMS += tests/application/folder tests/application/objects tests/application/plan \
	tests/application/proofs tests/application/reach
tests_application_reach_SOURCES = tests/application/reach.c tests/layer/support.c tests/layer/support.h
tests_application_proofs_SOURCES = tests/application/proofs.c tests/layer/support.c tests/layer/support.h

check_PROGRAMS += tests/apriori/baskets tests/apriori/command tests/apriori/mining

check_PROGRAMS += tests/cli/help

check_PROGRAMS += tests/cuda/backend tests/cuda/files
tests_cuda_files_SOURCES = tests/cuda/files.c $(PROBLEM_TEST_SUPPORT)
tests_cuda_files_LDADD = libswarmtune.la $(LDADD)
EXTRA_PROGRAMS += tests/cuda/libcuda.so.1
tests_cuda_libcuda_so_1_SOURCES = tests/cuda/driver.c
tests_cuda_libcuda_so_1_CFLAGS = $(AM_CFLAGS) -fPIC
tests_cuda_libcuda_so_1_LDFLAGS = $(AM_LDFLAGS) -XCClinker -shared
tests_cuda_libcuda_so_1_LDADD =

check_PROGRAMS += tests/command/outputs tests/command/tuning
nobase_dist_doc_DATA += examples/command/blocked.c examples/command/blocked.json
nobase_dist_doc_DATA += examples/flags/Makefile examples/flags/picture.h examples/flags/main.c \
	examples/flags/smooth.c examples/flags/count.c

check_PROGRAMS += tests/compiler/builds

check_PROGRAMS += tests/db/commands tests/db/durability tests/db/identity tests/db/tuning
tests_db_identity_LDADD = libswarmtune.la $(LDADD)
EXTRA_DIST += tests/db/format-1

check_PROGRAMS += tests/device/drivers

check_PROGRAMS += tests/exchange/export tests/exchange/import

check_PROGRAMS += tests/expr/expression tests/expr/python
tests_expr_expression_SOURCES = tests/expr/expression.c tests/expr/show.c tests/expr/show.h
tests_expr_python_SOURCES = tests/expr/python.c tests/expr/show.c tests/expr/show.h \
	tests/expr/random_expression.c tests/expr/random_expression.h

check_PROGRAMS += tests/features/commands tests/features/counts tests/features/races tests/features/shape
FEATURE_TEST_SUPPORT = tests/features/support.c tests/features/support.h
tests_features_commands_SOURCES = tests/features/commands.c $(FEATURE_TEST_SUPPORT)
tests_features_counts_SOURCES = tests/features/counts.c $(FEATURE_TEST_SUPPORT)
tests_features_races_SOURCES = tests/features/races.c $(FEATURE_TEST_SUPPORT)
tests_features_shape_SOURCES = tests/features/shape.c $(FEATURE_TEST_SUPPORT)

check_PROGRAMS += tests/forecast/commands tests/forecast/learning

check_PROGRAMS += tests/io/large tests/io/printing

check_PROGRAMS += tests/layer/apply tests/layer/capture tests/layer/loaders tests/layer/promise \
	tests/layer/source
EXTRA_PROGRAMS += tests/layer/application tests/layer/launcher tests/layer/loaded
tests_layer_application_SOURCES = tests/layer/application.c tests/layer/host.c tests/layer/host.h
tests_layer_application_LDADD = $(OPENCL_LIBS)
BUILT_SOURCES += tests/layer/application.cl.inc
LAYER_TEST_SUPPORT = tests/layer/support.c tests/layer/support.h
tests_layer_apply_SOURCES = tests/layer/apply.c $(LAYER_TEST_SUPPORT)
tests_layer_capture_SOURCES = tests/layer/capture.c $(LAYER_TEST_SUPPORT)
tests_layer_source_SOURCES = tests/layer/source.c src/capture/layer/files.c src/capture/layer/source.c \
	src/capture/layer/macros.c
tests_layer_loaders_SOURCES = tests/layer/loaders.c $(LAYER_TEST_SUPPORT)
tests_layer_launcher_SOURCES = tests/layer/launcher.c tests/layer/launcher.h tests/layer/host.c tests/layer/host.h
tests_layer_launcher_LDADD = $(OPENCL_LIBS)
tests_layer_promise_SOURCES = tests/layer/promise.c tests/layer/launcher.h $(LAYER_TEST_SUPPORT)

check_PROGRAMS += tests/logreg/command tests/logreg/descent tests/logreg/table

check_PROGRAMS += tests/lookup/library
tests_lookup_library_SOURCES = tests/lookup/library.c tests/predict/stored.c tests/predict/stored.h
tests_lookup_library_LDADD = libswarmtune.la $(LDADD)

check_PROGRAMS += tests/predict/commands tests/predict/learning tests/predict/sizes tests/predict/tables
tests_predict_commands_SOURCES = tests/predict/commands.c tests/predict/stored.c tests/predict/stored.h
tests_predict_sizes_LDADD = libswarmtune.la $(LDADD)

check_PROGRAMS += tests/problem/data_test tests/problem/files_test tests/problem/load_test \
	tests/problem/program_test tests/problem/source_test
PROBLEM_TEST_SUPPORT = tests/problem/sample.c tests/problem/sample.h
tests_problem_load_test_SOURCES = tests/problem/load_test.c $(PROBLEM_TEST_SUPPORT)
tests_problem_data_test_SOURCES = tests/problem/data_test.c $(PROBLEM_TEST_SUPPORT)
tests_problem_source_test_SOURCES = tests/problem/source_test.c $(PROBLEM_TEST_SUPPORT)
tests_problem_program_test_SOURCES = tests/problem/program_test.c $(PROBLEM_TEST_SUPPORT)

check_PROGRAMS += tests/report/analysis tests/report/page

check_PROGRAMS += tests/search/contract tests/search/numerics tests/search/quality
SEARCH_TEST_SUPPORT = tests/search/support.c tests/search/support.h
tests_search_contract_SOURCES = tests/search/contract.c $(SEARCH_TEST_SUPPORT)
tests_search_quality_SOURCES = tests/search/quality.c $(SEARCH_TEST_SUPPORT)

check_PROGRAMS += tests/space/command tests/space/config tests/space/huge tests/space/properties
SPACE_TEST_SUPPORT = tests/space/make.c tests/space/make.h
tests_space_config_SOURCES = tests/space/config.c $(SPACE_TEST_SUPPORT)
tests_space_huge_SOURCES = tests/space/huge.c $(SPACE_TEST_SUPPORT)
tests_space_properties_SOURCES = tests/space/properties.c $(SPACE_TEST_SUPPORT) \
	tests/expr/random_expression.c tests/expr/random_expression.h

check_PROGRAMS += tests/spgemm/command tests/spgemm/market tests/spgemm/products
SPGEMM_FIXTURE = tests/spgemm/fixture.c tests/spgemm/fixture.h
SPGEMM_RANDOM = tests/spgemm/random_matrix.c tests/spgemm/random_matrix.h
tests_spgemm_products_SOURCES = tests/spgemm/products.c $(SPGEMM_FIXTURE) $(SPGEMM_RANDOM)
tests_spgemm_market_SOURCES = tests/spgemm/market.c $(SPGEMM_RANDOM)

check_PROGRAMS += tests/swarm/command tests/swarm/search

check_PROGRAMS += tests/table/reading tests/table/replay

check_PROGRAMS += tests/tune/answers tests/tune/assignment tests/tune/campaigns tests/tune/data \
	tests/tune/devices tests/tune/faults tests/tune/records tests/tune/reuse tests/tune/verification \
	tests/tune/winners tests/tune/engine
EXTRA_PROGRAMS += tests/tune/faulty.so tests/tune/mock_driver.so tests/tune/normalise.so
tests_tune_faulty_so_SOURCES = tests/tune/faulty_workload.c
tests_tune_faulty_so_CFLAGS = $(AM_CFLAGS) -fPIC
tests_tune_faulty_so_LDFLAGS = $(AM_LDFLAGS) -XCClinker -shared
tests_tune_mock_driver_so_SOURCES = tests/tune/mock_driver.c
tests_tune_mock_driver_so_CFLAGS = $(AM_CFLAGS) -fPIC
tests_tune_mock_driver_so_LDFLAGS = $(AM_LDFLAGS) -XCClinker -shared
tests_tune_normalise_so_SOURCES = examples/workload/normalise.c
tests_tune_normalise_so_CFLAGS = $(AM_CFLAGS) -fPIC
tests_tune_normalise_so_LDFLAGS = $(AM_LDFLAGS) -XCClinker -shared
