"""The meaning of each operator, once, with its guards. Every front end calls these."""
