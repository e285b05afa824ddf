"""ABIs, and the platform's libraries and symbols by API level."""
