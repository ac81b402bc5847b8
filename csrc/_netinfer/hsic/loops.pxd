from libc.stdint cimport uint64_t

cdef extern from "hsic/loops.h" nogil:
    void combine(int path, double* out, const double* base, double constant, const double* columns,
                 Py_ssize_t stride, const double* weights, int n_columns, int start, int stop)
    void add_distances(int path, double* out, const double* base, double weight,
                       const double* columns, Py_ssize_t stride, const double* own,
                       Py_ssize_t own_stride, int n_columns, int start, int stop)
    double largest(int path, const double* values, int start, int stop)
    void keep_marked(int path, double* values, const uint64_t* words, int start, int stop)
    int list_at_least(int path, const double* values, double floor, int start, int stop,
                      int* nodes, int limit)
    void add_by_degree(int path, double* potentials, const double* row, const double* degrees,
                       double lowest, const double* weights, int stop)
    double sum_by_degree(int path, const double* row, const double* degrees, double gained,
                         double lost, int stop)
