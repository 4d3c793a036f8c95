"""What the website keeps in its database."""
