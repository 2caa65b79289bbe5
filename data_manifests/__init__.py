"""The data that ships with the product, each file with a typed loader."""
