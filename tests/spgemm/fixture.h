/* Runs products in the test's own process. */
#pragma once

#include "backend/workload/runner.h"
#include "kernels/spgemm/job.h"

extern SwtDevice device;
extern bool is_simulated; /* by Oclgrind, which needs small inputs */

/* A GPU, if there is one. */
void open_device(void);

/* Adds a test for each method, whose name it gets. */
void add_methods(const char *name, GTestDataFunc test);

/* Skips the test if not. The simulator plays a GPU, except to the method that is for processors. */
bool suits_device(const char *method);

typedef struct {
    SwtWorkload workload;
    SwtRunner *runner;
    SwtPlan *plan;
    SwtChoice *config;
} Product;

/* Takes over the matrices, and starts from the default configuration. */
void open_product(Product *product, SwtSparseMatrix *a, SwtSparseMatrix *b, const char *const *settings);
void clear_product(Product *product);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Product, clear_product)

/* From "A=1,B=2". */
void set_parameters(Product *product, const char *text);

/* Runs it and compares the result with the reference. */
bool run_product(Product *product, GError **error);
