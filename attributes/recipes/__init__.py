"""The recipes' computations. Each turns a band into the features of its eyes and of its brows."""
