"""The experiments of Ito et al. (2017) and Vu (2016), their reports, and the benchmark."""
