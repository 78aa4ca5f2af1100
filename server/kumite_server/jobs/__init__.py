"""Playing one game between two entries as a job, in this process, a worker or a Dask cluster."""
