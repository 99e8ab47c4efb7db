"""What the dashboard knows of the cluster, kept so that an open page costs few requests."""
