"""A real Kafka broker without Docker, for `make kafka` and the tests. It is not part of the package."""
