"""Training and using the workspace's attribute models."""
