"""Discovery in linear models: by score, by the shape of the noise, and by invariance."""
