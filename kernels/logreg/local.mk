# The logreg workload.
