"""What runs the flows: Prefect's server, the deployments and the workers."""
