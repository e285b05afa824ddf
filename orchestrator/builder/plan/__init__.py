"""What can be known of a build beforehand, and whether the cache already holds it."""
