"""Finding what a build read, so that the next one repeats only what changed."""
