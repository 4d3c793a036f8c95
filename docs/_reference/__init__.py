"""The pages of the site that are generated from the code: packages, commands and settings."""
