"""One study's jobs on a Dask cluster."""
