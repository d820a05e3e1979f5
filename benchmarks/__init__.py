"""fastroc beside scikit-learn and the fast peers. Run with `make bench`."""
